"""Evolving a tree that lasts: one that plays whole levels from their start, frozen."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

from hyperheur.evolution.cases import Case, Judge, OutOfWork
from hyperheur.evolution.learner import Generation, Learner
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.ranking import Ranking
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.own_random import seeded
from hyperheur.search.rollout import QUICK, THOROUGH, Manner
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.simplify import simplify
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action

_FIXED_CASES, _PRUNING_CASES = 6, 24
_EARLY_ROUNDS, _LONGEST_WANDER = 3, 150
_PRUNINGS_PLANNED_FOR = 5
_FIXED_SHARE = 0.08
_FINALISTS, _LATEST = 8, 4
_FINAL_SHARE, _PRUNING_SHARE = 0.12, 0.05
_MOST_ROUNDS_OF_A_HEAT = 24
_NEGLIGIBLE = 0.002  # of the fitness, which pruning a term may cost


@dataclass(frozen=True)
class Step:
    """One generation, with its winner's fitness on the fixed cases."""

    generation: Generation
    fixed_fitness: float


class LastingSearch:
    """Iterate over `generations`, then take the `champion`. `calls` bounds the two together."""

    def __init__(
        self,
        settings: GPSettings,
        primitives: PrimitiveSet,
        lessons: Lessons,
        seed: int,
        seeds: Sequence[Tree],
        calls: float,
    ) -> None:
        self._settings, self._lessons, self._calls = settings, lessons, calls
        self._generator, seeds = random.Random(seed), [*seeds, *settings.given_trees(primitives)]
        self._judge = Judge(settings, primitives)
        ranking = Ranking(lessons.examples, primitives.catalogue) if lessons.examples else None
        self._before = sum(level.model.calls for level in lessons.examples)
        self._levels = self._level_order()
        types = sorted(lessons.seen_types)
        racing = settings.model_copy(update={"states": settings.level_rounds, "survivors": settings.level_survivors})
        self._learner = Learner(racing, primitives, seed, self._next_case, self._judge, seeds, ranking, types)
        self._fixed = list(itertools.islice(self._starts(), max(_FIXED_CASES, min(len(lessons.starts), 30))))
        self._known: dict[object, tuple[float, Tree]] = {}
        self._latest: list[Tree] = list(seeds)

    @property
    def calls(self) -> int:
        """Templates that simulate also make calls as their values are cached."""
        return self._judge.calls + self._caching_calls

    @property
    def _caching_calls(self) -> int:
        return sum(level.model.calls for level in self._lessons.examples) - self._before

    def generations(self) -> Iterator[Step]:
        fitness, calls_on_fixed = 0.0, 0
        while True:
            self._judge.limit = self._calls * (1 - _FINAL_SHARE - _PRUNING_SHARE) - self._caching_calls
            try:
                generation = self._learner.finish_generation()
                winner = generation.population[0]
                if winner.key not in self._known and calls_on_fixed <= _FIXED_SHARE * (before := self._judge.calls):
                    self._known[winner.key] = self._mean(winner, self._fixed), Tree(winner)
                    calls_on_fixed += self._judge.calls - before
            except OutOfWork:
                return
            self._latest = list(generation.population)
            fitness = self._known.get(winner.key, (fitness,))[0]
            yield Step(generation, fitness)

    def champion(self) -> Tree:
        """The winner of a race over whole levels, played as the controller plays; pruned to what matters."""
        best = [tree for _, tree in sorted(self._known.values(), key=lambda pair: (-pair[0], len(pair[1])))]
        latest = list({tree.key: tree for tree in self._latest}.values())[:_LATEST]
        finalists = list({tree.key: Tree(tree) for tree in best[:_FINALISTS] + latest}.values())
        end = self._calls - self._caching_calls
        winner = self._race(finalists, end - self._calls * _PRUNING_SHARE if math.isfinite(end) else end)
        self._judge.limit = end
        return simplify(self._pruned(simplify(winner)))

    def _level_order(self) -> Iterator[int]:
        """Every level in turn, so that the rounds of a race are on different ones."""
        count = len(self._lessons.starts)
        while True:
            yield from self._generator.sample(range(count), count)

    def _starts(self, manner: Manner = QUICK) -> Iterator[Case]:
        for start in itertools.cycle(self._generator.sample(self._lessons.starts, len(self._lessons.starts))):
            yield Case(start, self._generator.getrandbits(48), manner, self._settings.weight_noise)

    def _next_case(self, round_number: int) -> Case:
        """Many trees play a race's first rounds, so those are short, and are the hardest of a few for the leader."""
        horizon = min(self._settings.first_horizon << round_number, QUICK.horizon)
        is_early = round_number < _EARLY_ROUNDS
        count = self._settings.candidate_cases if is_early and self._learner.population else 1
        level, manner = next(self._levels), replace(QUICK, horizon=horizon, handicap=self._handicap())
        cases = [
            Case(self._snapshot(level, is_early), self._generator.getrandbits(48), manner, self._settings.weight_noise)
            for _ in range(count)
        ]
        return min(cases, key=lambda case: self._mean(self._learner.population[0], [case])) if count > 1 else cases[0]

    def _handicap(self) -> int:
        """A tree that wins with a shorter lookahead has something to spare for harder levels."""
        return int(self._generator.random() < self._settings.handicap)

    def _varied_cases(self, manner: Manner) -> Iterator[Case]:
        """Each level's start once, and then cases as the race draws them."""
        yield from itertools.islice(self._starts(manner), len(self._lessons.starts))
        while True:
            snapshot = self._snapshot(next(self._levels), False)
            yield Case(
                snapshot,
                self._generator.getrandbits(48),
                replace(manner, handicap=self._handicap()),
                self._settings.weight_noise,
            )

    def _snapshot(self, level: int, is_early: bool) -> Snapshot:
        draw, lessons = self._generator, self._lessons
        is_later = is_early and draw.random() < self._settings.later_states
        snapshot = draw.choice(lessons.later[level]) if is_later else lessons.starts[level]
        if draw.random() >= self._settings.wandering:
            return snapshot
        # A few levels are soon learnt by heart, so some cases begin where random moves have led.
        observation, action = snapshot.observation, Action.NIL
        for _ in range(round(_LONGEST_WANDER ** draw.uniform(0.4, 1))):
            following = observation.copy()
            action = draw.choice(observation.actions) if draw.random() < 0.3 or not action else action
            following.advance(action)
            self._judge.calls += 1
            observation = observation if following.outcome or not following.actions else following
        return Snapshot(observation, snapshot.memory)

    def _mean(self, tree: Tree, cases: Sequence[Case]) -> float:
        with seeded(0):  # A user's fitness function may draw.
            return fmean(self._judge.objectives(self._judge.play_out(tree, case))[0] for case in cases)

    def _race(self, trees: list[Tree], end: float) -> Tree:
        """Successive halving: each heat has an equal share of the calls, and only whole rounds count."""
        totals, cases = {tree.key: 0.0 for tree in trees}, self._varied_cases(THOROUGH)
        rounds = _MOST_ROUNDS_OF_A_HEAT if math.isfinite(end) else len(self._fixed) // 2
        for heats_left in range(math.ceil(math.log2(len(trees))), 0, -1):
            self._judge.limit, heat_end = end, self._judge.calls + (end - self._judge.calls) / heats_left
            try:
                for case in itertools.islice(cases, rounds):
                    results = [self._mean(tree, [case]) for tree in trees]
                    for tree, result in zip(trees, results, strict=True):
                        totals[tree.key] += result
                    if self._judge.calls >= heat_end:
                        break
            except OutOfWork:
                break
            trees = sorted(trees, key=lambda tree: -totals[tree.key])[: math.ceil(len(trees) / 2)]
        return max(trees, key=lambda tree: totals[tree.key])

    def _pruned(self, tree: Tree) -> Tree:
        """Each operator in turn gives way to an operand, if that costs next to nothing."""
        cases = list(itertools.islice(self._varied_cases(QUICK), len(self._lessons.starts) + _PRUNING_CASES))
        tried: set[object] = set()
        with suppress(OutOfWork):
            results, stop_at = [], self._judge.calls + (self._judge.limit - self._judge.calls) / _PRUNINGS_PLANNED_FOR
            while len(results) < len(cases) and (
                self._judge.calls < stop_at or len(results) < len(self._lessons.starts)
            ):
                results.append(self._mean(tree, [cases[len(results)]]))
            while smaller := min((each for each in tree.prunings() if each.key not in tried), key=len, default=None):
                tried.add(smaller.key)
                loss, allowed = 0.0, _NEGLIGIBLE * sum(map(abs, results))
                for case, result in zip(cases, results, strict=False):
                    if (loss := loss + result - self._mean(smaller, [case])) > allowed:
                        break
                else:
                    tree = smaller
        return tree
