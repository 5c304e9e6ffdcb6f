"""Drawing the cases on which a tree must show that it knows a whole level."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace

from hyperheur.evolution.cases import Case, Judge
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.search.rollout import QUICK, Manner
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action

_EARLY_ROUNDS, _HARDEST_OF = 3, 3
_LATER_LEGS = 0.5  # of the early rounds' cases
_LONGEST_WANDER, _TURNING_CHANCE = 150, 0.3


class LevelCases:
    """Without `whole_levels`, every case is a rollout of `horizon` steps from any state of a demonstration."""

    def __init__(self, settings: GPSettings, lessons: Lessons, judge: Judge, seed: int) -> None:
        self._settings, self._lessons, self._judge = settings, lessons, judge
        self._generator = random.Random(seed)
        self._levels, self._quick = self._level_order(), replace(QUICK, stride=settings.stride)
        # Cases grow from round to round, so on whole levels a race needs more of them.
        self.racing = settings.model_copy(update={"states": settings.states * (2 if settings.whole_levels else 1)})

    def fixed(self) -> Iterator[Case]:
        """The levels' starts in turn, so that every tree can be measured alike."""
        return self._starts(self._quick) if self._settings.whole_levels else self.varied()

    def of_round(self, number: int, leader: Tree | None) -> Case:
        """Many trees play a race's first rounds, so those are short, and are the hardest of a few for the leader."""
        level, is_early = next(self._levels), number < _EARLY_ROUNDS
        manner = self._handicapped(
            replace(self._quick, horizon=min(self._settings.horizon << min(number, 11), QUICK.horizon))
        )
        if not (leader and is_early and self._settings.whole_levels):
            return self._case(level, manner, is_early)
        cases = [self._case(level, manner, True) for _ in range(_HARDEST_OF)]
        return min(cases, key=lambda case: self._judge.fitness(self._judge.play_out(leader, case)))

    def varied(self, manner: Manner | None = None) -> Iterator[Case]:
        """Each level's start once, and then cases as a race's last rounds have them."""
        manner = manner or self._quick
        if self._settings.whole_levels:
            yield from itertools.islice(self._starts(manner), len(self._lessons.starts))
        while True:
            yield self._case(next(self._levels), self._handicapped(manner), False)

    def _level_order(self) -> Iterator[int]:
        """Every level in turn, so that the rounds of a race are on different ones."""
        count = len(self._lessons.starts)
        while True:
            yield from self._generator.sample(range(count), count)

    def _starts(self, manner: Manner) -> Iterator[Case]:
        for start in itertools.cycle(self._generator.sample(self._lessons.starts, len(self._lessons.starts))):
            yield Case(start, self._generator.getrandbits(48), manner, self._settings.weight_noise)

    def _handicapped(self, manner: Manner) -> Manner:
        """A tree that wins with a shorter lookahead has something to spare for harder levels."""
        return replace(manner, handicap=int(self._generator.random() < self._settings.handicap))

    def _case(self, level: int, manner: Manner, may_be_later: bool) -> Case:
        draw, settings = self._generator, self._settings
        snapshot, seed = draw.choice(self._lessons.later[level]), draw.getrandbits(48)
        if not settings.whole_levels:
            return Case(snapshot, seed, Manner(settings.horizon, settings.coast, stride=settings.stride))
        if not may_be_later or draw.random() >= _LATER_LEGS:
            snapshot = self._lessons.starts[level]
        if draw.random() < settings.wandering:
            snapshot = self._wandered(snapshot)
        return Case(snapshot, seed, manner, settings.weight_noise)

    def _wandered(self, snapshot: Snapshot) -> Snapshot:
        """A few levels are soon learnt by heart, so some cases begin where random moves have led."""
        draw, observation, action = self._generator, snapshot.observation, Action.NIL
        for _ in range(round(_LONGEST_WANDER ** draw.uniform(0.4, 1))):
            if self._judge.calls >= self._judge.limit or not observation.actions:
                break
            if not action or draw.random() < _TURNING_CHANCE:
                action = draw.choice(observation.actions)
            following = observation.copy()
            following.advance(action)
            self._judge.calls += 1
            observation = observation if following.outcome or not following.actions else following
        return Snapshot(observation, snapshot.memory)
