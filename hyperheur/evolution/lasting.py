"""Evolving a tree that lasts: one that plays whole levels from their start, frozen."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from hyperheur.evolution.cases import Case, Judge, OutOfWork
from hyperheur.evolution.learner import Generation, Learner
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.level_cases import LevelCases
from hyperheur.evolution.ranking import Ranking
from hyperheur.evolution.search_cases import SearchCases
from hyperheur.evolution.settings import GPSettings
from hyperheur.search.rollout import THOROUGH, Manner
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.simplify import simplify
from hyperheur.trees.tree import Tree

_MOST_FIXED_CASES = 30
_PRUNINGS_PLANNED_FOR = 5
_FINALISTS, _LATEST = 8, 4
_FIXED_SHARE = 0.08  # of the calls so far, which may have gone on the fixed cases


@dataclass(frozen=True)
class Effort:
    """What a search may spend, and the shares of it by which breeding and the finalists' race must have ended."""

    calls: float
    seconds: float = math.inf
    breeding: float = 0.83
    racing: float = 0.95
    fixed_cases: int = 6  # at least
    final_cases: int = 24  # at most, in each heat of that race and in pruning
    final_manner: Manner = THOROUGH
    negligible: float = 0.002  # of the fitness, which pruning a term may cost


@dataclass(frozen=True)
class Step:
    """One generation, with its winner's fitness on the fixed cases."""

    generation: Generation
    fixed_fitness: float


def _says_something(tree: Tree) -> bool:
    """A constant plays at random, which can outlive trees that try something."""
    return simplify(tree)[0].name != "constant"


class LastingSearch:
    """Iterate over `generations`, then take the `champion`. Without `make_cases`, trees are judged by rollouts."""

    def __init__(
        self,
        settings: GPSettings,
        primitives: PrimitiveSet,
        lessons: Lessons,
        seed: int,
        seeds: Sequence[Tree],
        effort: Effort,
        make_cases: Callable[[Judge], SearchCases] | None = None,
    ) -> None:
        self._lessons, self._effort, self._began = lessons, effort, time.perf_counter()
        self.judge = Judge(settings, primitives)
        self._cases = make_cases(self.judge) if make_cases else LevelCases(settings, lessons, self.judge, seed)
        self._cached_before = sum(level.model.calls for level in lessons.examples)
        ranking = Ranking(lessons.examples, primitives.catalogue) if lessons.examples else None
        racing, types = self._cases.racing, sorted(lessons.seen_types)
        self._learner = Learner(racing, primitives, seed, self._next_case, self.judge, seeds, ranking, types)
        count = max(effort.fixed_cases, min(len(lessons.starts), _MOST_FIXED_CASES))
        self._fixed = list(itertools.islice(self._cases.fixed(), count))
        self._measured: dict[object, tuple[float, Tree]] = {}
        self._latest: list[Tree] = list(seeds)
        self.has_winner = False  # Some tree has won every fixed case, with no death taken back.

    @property
    def calls(self) -> int:
        return self.judge.calls + self._caching_calls

    @property
    def _caching_calls(self) -> int:
        """Templates that simulate also make calls as their values are cached."""
        return sum(level.model.calls for level in self._lessons.examples) - self._cached_before

    def allow(self, share: float) -> None:
        """Let the judge work until this share of the effort is spent."""
        self.judge.limit = self._effort.calls * share - self._caching_calls
        self.judge.deadline = self._began + self._effort.seconds * share

    def measure(self, tree: Tree) -> float:
        """Its mean fitness on the fixed cases. The best trees that were measured are finalists."""
        if tree.key not in self._measured:
            rollouts = [self.judge.play_out(tree, case) for case in self._fixed]
            self._measured[tree.key] = fmean(map(self.judge.fitness, rollouts)), Tree(tree)
            self.has_winner |= all(each.outcome == "win" and not each.mishaps for each in rollouts)
        return self._measured[tree.key][0]

    def generations(self) -> Iterator[Step]:
        """A winner that there are no calls to measure repeats the last figure."""
        fitness, calls_on_fixed = 0.0, 0
        with suppress(OutOfWork):
            while True:
                self.allow(self._effort.breeding)
                self.judge.require_work()
                generation = self._learner.finish_generation()
                self._latest, before = list(generation.population), self.judge.calls
                if self._latest[0].key in self._measured or calls_on_fixed <= _FIXED_SHARE * before:
                    fitness = self.measure(self._latest[0])
                    calls_on_fixed += self.judge.calls - before
                yield Step(generation, fitness)

    def champion(self) -> Tree:
        """The winner of a race among the best and the latest trees, pruned to the terms that matter."""
        best = [tree for _, tree in sorted(self._measured.values(), key=lambda pair: (-pair[0], len(pair[1])))]
        latest = list({tree.key: tree for tree in self._latest}.values())[:_LATEST]
        finalists = list({tree.key: Tree(tree) for tree in best[:_FINALISTS] + latest}.values())
        self.allow(self._effort.racing)
        winner = self._race(list(filter(_says_something, finalists)) or finalists)
        self.allow(1)
        return simplify(self._pruned(simplify(winner)))

    def _next_case(self, round_number: int) -> Case:
        return self._cases.of_round(round_number, next(iter(self._learner.population), None))

    def _race(self, trees: list[Tree]) -> Tree:
        """Successive halving: each heat has an equal share of the calls, and only whole rounds count."""
        judge, totals = self.judge, {tree.key: 0.0 for tree in trees}
        cases = self._cases.varied(self._effort.final_manner)
        rounds = self._effort.final_cases if math.isfinite(judge.limit) else len(self._fixed) // 2
        with suppress(OutOfWork):
            for heats_left in range(math.ceil(math.log2(len(trees))), 0, -1):
                heat_end = judge.calls + (judge.limit - judge.calls) / heats_left
                for case in itertools.islice(cases, rounds):
                    for tree, result in zip(trees, list(self._results(trees, case)), strict=True):
                        totals[tree.key] += result
                    if judge.calls >= heat_end:
                        break
                trees = sorted(trees, key=lambda tree: -totals[tree.key])[: math.ceil(len(trees) / 2)]
        return max(trees, key=lambda tree: totals[tree.key])

    def _results(self, trees: Sequence[Tree], case: Case) -> Iterator[float]:
        for tree in trees:
            rollout = self.judge.play_out(tree, case)
            case = case.after(rollout)
            yield self.judge.fitness(rollout)

    def _pruned(self, tree: Tree) -> Tree:
        """Each operator in turn gives way to an operand, if that costs next to nothing."""
        judge, levels = self.judge, len(self._lessons.starts)
        enough = judge.calls + (judge.limit - judge.calls) / _PRUNINGS_PLANNED_FOR
        results: list[tuple[Case, float]] = []
        tried: set[object] = set()
        with suppress(OutOfWork):
            for case in itertools.islice(self._cases.varied(), levels + self._effort.final_cases):
                if judge.calls >= enough and len(results) >= levels:
                    break
                rollout = judge.play_out(tree, case)
                results.append((case.after(rollout), judge.fitness(rollout)))
            allowed = self._effort.negligible * sum(abs(result) for _, result in results)
            while untried := [each for each in tree.prunings() if each.key not in tried and _says_something(each)]:
                tried.add((smaller := min(untried, key=len)).key)
                losses = (result - judge.fitness(judge.play_out(smaller, case)) for case, result in results)
                tree = smaller if all(loss <= allowed for loss in itertools.accumulate(losses)) else tree
        return tree
