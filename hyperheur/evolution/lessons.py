"""What demonstrations give GP: states from every leg of each level, and examples of good choices."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hyperheur.evolution.snapshots import Snapshot
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Observation
from hyperheur.search.examples import STEPS, LevelExamples

_STATES_OF_A_DEMONSTRATION = 30
_EXAMPLE_BYTES = 150_000_000


@dataclass(frozen=True)
class Demonstration:
    """One episode. `replay` gives the state before each action, for as long as the avatar lived."""

    replay: Callable[[], Iterator[Observation]]
    actions: bytes
    has_won: bool


class Lessons:
    """`decisions` is the most examples in all."""

    def __init__(self, levels: Sequence[Sequence[Demonstration]], surveys: bool, decisions: int, seed: int) -> None:
        self.starts: list[Snapshot] = []
        self.later: list[list[Snapshot]] = []  # of each level
        self.examples: list[LevelExamples] = []
        self.seen_types: set[int] = set()
        self.calls = 0
        self._surveys, self._generator = surveys, random.Random(seed)
        has_any_win = any(each.has_won for level in levels for each in level)
        for level in levels:
            model = ForwardModel(next(level[0].replay()), seed)
            examples = LevelExamples(model, _EXAMPLE_BYTES // len(levels))
            # Before a first win, the way to points and to new places has to serve.
            shown = [each for each in level if each.has_won] or level
            wanted = decisions // (len(levels) * len(shown)) if shown[0].has_won or not has_any_win else 0
            rows = [self._follow(each, examples, wanted) for each in shown]
            self.starts.append(rows[0][0])
            self.later.append([snapshot for row in rows for snapshot in row])
            self.examples += [examples] if len(examples.sizes) else []
            self.calls += model.calls

    def _follow(self, demonstration: Demonstration, examples: LevelExamples, wanted: int) -> list[Snapshot]:
        """Gather the memory that an agent would have had at each state."""
        actions = demonstration.actions
        # Standing still says little: a solver does it while it searches.
        moving = [tick for tick, action in enumerate(actions) if action]
        if not demonstration.has_won:
            moving = moving[: len(moving) // 2]
        ticks = [tick for tick in moving if tick + STEPS <= len(actions)]
        chosen = set(self._generator.sample(ticks, min(wanted, len(ticks))))
        kept = {0, *moving[:: len(moving) // _STATES_OF_A_DEMONSTRATION + 1]}
        model, snapshots, has_moved = ForwardModel(next(demonstration.replay()), 0, self._surveys), [], True
        for tick, observation in zip(range(max(chosen | kept) + 1), demonstration.replay(), strict=False):
            self.calls += 1
            if has_moved or actions[tick]:
                model.observe(observation)
            has_moved = bool(actions[tick])
            if tick in kept:
                snapshots.append(Snapshot(observation, model.memory))
            if tick in chosen:
                examples.model.observe(observation, model.memory)
                examples.add(actions[tick : tick + STEPS])
        self.seen_types.update(model.memory.seen_types)
        self.calls += model.calls
        return snapshots
