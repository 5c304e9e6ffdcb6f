"""Drawing the cases on which a tree must show that it shortens a best-first search."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hyperheur.evolution.cases import Case, Judge
from hyperheur.evolution.lessons import Demonstration
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Observation
from hyperheur.search.rollout import QUICK, Manner
from hyperheur.trees.tree import Tree

_ROUNDS_OF_A_HEAT = 4  # One search says little, so a race thins out, and doubles its calls, only this often.
_MOST_DOUBLINGS, _FINAL_DOUBLINGS = 5, 4
_MOST_CALLS = 1_000_000  # of one search, which must fit the judge's memory
_PROBES, _SCREENED = 3, 150
_LATER_STATES = 0.5
_ENOUGH_LEVELS = 30  # With fewer, weights are disturbed so that no tree can learn the levels by heart.


class SearchCases:
    """`levels` has a win for each level that was solved, and no actions for the others.

    `calls` is what a search may take in a race's first round.
    """

    def __init__(
        self, settings: GPSettings, levels: Sequence[Demonstration], calls: int, seed: int, judge: Judge
    ) -> None:
        self._settings, self._levels, self._calls, self._judge = settings, levels, calls, judge
        self._generator = random.Random(seed)
        self._order = self._level_order()
        rounds, survivors = 2 * _ROUNDS_OF_A_HEAT * settings.states, settings.survivors ** (1 / _ROUNDS_OF_A_HEAT)
        screened = _SCREENED if settings.screened is None else settings.screened
        self.racing = settings.model_copy(update={"states": rounds, "survivors": survivors, "screened": screened})

    def fixed(self) -> Iterator[Case]:
        """The levels' starts in turn, so that every tree can be measured alike."""
        return (self._case(level, 0, _FINAL_DOUBLINGS) for level in itertools.cycle(self._levels))

    def of_round(self, number: int, leader: Tree | None) -> Case:
        """Trees that all fail are hard to tell apart, so a case that the leader fails moves nearer to a known win."""
        doublings, level = min(number // _ROUNDS_OF_A_HEAT, _MOST_DOUBLINGS), next(self._order)
        tick = self._any_tick(level)
        for _ in range(_PROBES if leader and len(self._levels) < _ENOUGH_LEVELS else 0):
            assert leader
            if self._judge.play_out(leader, self._case(level, tick, doublings)).outcome:
                break
            level = level if level.has_won else next(self._order)
            tick = (tick + len(level.actions)) // 2 if level.has_won else 0
        return self._case(level, tick, doublings)

    def varied(self, manner: Manner | None = None) -> Iterator[Case]:
        """Cases as a race's last rounds have them. A search has no use for a rollout's manner."""
        return (self._case(level, self._any_tick(level), _FINAL_DOUBLINGS) for level in self._order)

    def _level_order(self) -> Iterator[Demonstration]:
        while True:
            yield from self._generator.sample(self._levels, len(self._levels))

    def _any_tick(self, level: Demonstration) -> int:
        is_later = level.has_won and self._generator.random() < _LATER_STATES
        return self._generator.randrange(len(level.actions) // 2 + 1) if is_later else 0

    def _case(self, level: Demonstration, tick: int, doublings: int) -> Case:
        observation = next(itertools.islice(level.replay(), tick, None))
        self._judge.calls += tick
        manner = replace(QUICK, search_calls=min(self._calls << doublings, _MOST_CALLS))
        noise = self._settings.weight_noise if len(self._levels) < _ENOUGH_LEVELS else 0.0
        return Case(self._surveyed(observation), self._generator.getrandbits(48), manner, noise)

    def _surveyed(self, observation: Observation) -> Snapshot:
        """With only what a solver would know, which has stood still so far."""
        model = ForwardModel(observation, 0, self._settings.survey)
        model.observe(observation)
        self._judge.calls += model.calls
        return Snapshot(observation, model.memory)
