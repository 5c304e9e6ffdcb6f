"""Telling a mistyped word from a different word."""

from collections.abc import Iterable

_MOST_SLIPS = 2
_SHORT_WORD = 3  # Two slips would turn it into nearly any other.


def meant_word(word: str, valid: Iterable[str], most: int = _MOST_SLIPS) -> str | None:
    """The valid word that this one is, but for letter case and at most `most` slips."""
    counts = {name: _slips(word.lower(), name.lower()) for name in valid if abs(len(name) - len(word)) <= most}
    near = [name for name, count in counts.items() if count <= (most if len(name) > _SHORT_WORD else 1)]
    return min(near, key=counts.__getitem__, default=None)


def _slips(typed: str, meant: str) -> int:
    """Letters added, dropped, changed or swapped with a neighbour: the optimal string alignment distance."""
    costs = [[i + j for j in range(len(meant) + 1)] for i in range(len(typed) + 1)]
    for i, letter in enumerate(typed, 1):
        for j, other in enumerate(meant, 1):
            costs[i][j] = min(costs[i - 1][j] + 1, costs[i][j - 1] + 1, costs[i - 1][j - 1] + (letter != other))
            if i > 1 and j > 1 and (typed[i - 2], letter) == (other, meant[j - 2]):
                costs[i][j] = min(costs[i][j], costs[i - 2][j - 2] + 1)
    return costs[-1][-1]
