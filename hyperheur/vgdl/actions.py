"""The player's moves."""

from enum import IntEnum

LETTERS = "NULDRX"


class Action(IntEnum):
    """One tick's input."""

    NIL = 0
    UP = 1
    LEFT = 2
    DOWN = 3
    RIGHT = 4
    USE = 5

    @property
    def letter(self) -> str:
        """The letter that stands for this action in traces and run folders."""
        return LETTERS[self]

    @classmethod
    def from_letter(cls, letter: str) -> Action:
        return cls(LETTERS.index(letter))
