"""GP that can be paused after any step of an evaluation. Where its states come from is the caller's affair."""

import math
import random
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.cases import Case, Judge
from hyperheur.evolution.individual import Individual
from hyperheur.evolution.ranking import Ranking
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.own_random import drawing_from, numpy_bits
from hyperheur.search.rollout import Manner
from hyperheur.search.rollout_result import Rollout
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.tree import Tree


@dataclass
class Progress:
    calls: int = 0
    steps: int = 0  # really played in evaluations, each after a lookahead
    evaluations: int = 0
    generations: int = 0


@dataclass(frozen=True)
class Champion:
    tree: Tree
    fitness: float | None  # None for a tree that was not evolved
    generation: int | None


@dataclass(frozen=True)
class Generation:
    number: int
    population: list[Individual]  # best first
    mean_fitness: float  # in the first round, in which every tree plays
    evaluations: int  # since the learner began

    @property
    def best_fitness(self) -> float:
        return float(self.population[0].fitness.values[1])


News = Champion | Generation


class Learner:
    """Each generation is a race: all trees play one case, and the better ones go on to the next.

    New trees refer to `sprite_types`, or else to those that had been seen in the generation's first case.
    """

    def __init__(
        self,
        settings: GPSettings,
        primitives: PrimitiveSet,
        seed: int,
        next_case: Callable[[int], Case],
        judge: Judge,
        seeds: Iterable[Tree] = (),
        ranking: Ranking | None = None,
        sprite_types: Sequence[int] = (),
    ) -> None:
        self.population = [Individual(tree) for tree in seeds]
        self.progress = Progress()
        self._settings, self._next_case, self._judge, self._sprite_types = settings, next_case, judge, sprite_types
        self._seed, self._generator = seed, random.Random(seed)
        self._breeder, self._ranking = Breeder(settings, primitives, ranking), ranking
        self._unfinished: Generator[None] | None = None
        self._pause_at: float = 0
        self._news: list[News] = []
        self._last_snapshot: Snapshot | None = None

    @property
    def is_done(self) -> bool:
        return self._settings.generations is not None and self.progress.generations >= self._settings.generations

    def work_until(self, calls: float) -> list[News]:
        """Go on until `progress.calls` reaches `calls`, which the last step may pass by one lookahead."""
        self._pause_at = calls
        while self.progress.calls < calls and not self.is_done:
            self._resume()
        return self._take_news()

    def finish_generation(self) -> Generation:
        self._pause_at = math.inf
        self._resume()
        return next(news for news in self._take_news() if isinstance(news, Generation))

    def close(self) -> None:
        """Release the forward models now; the paused generation refers to the learner, and would hold them."""
        self._unfinished = None
        del self._judge

    def _resume(self) -> None:
        if not self._unfinished:
            self._unfinished, self._bits = self._run_generation(), numpy_bits(self._seed, self.progress.generations)
        with drawing_from(self._generator, self._bits):
            try:
                next(self._unfinished)
            except StopIteration:
                self._unfinished = None

    def _take_news(self) -> list[News]:
        news, self._news = self._news, []
        return news

    def _run_generation(self) -> Generator[None]:
        settings, number = self._settings, self.progress.generations
        case = yield from self._pick_case(0)
        trees = self._breed(self._sprite_types or case.snapshot.memory.seen_types)
        distinct = {tree.key: tree for tree in trees}
        results: dict[object, list[float]] = {key: [] for key in distinct}
        objectives: dict[object, list[tuple[float, ...]]] = {key: [] for key in distinct}
        racing, survivors = list(distinct), 1 if self._breeder.selection.needs_every_case else settings.survivors
        for round_number in range(settings.states):
            if round_number:
                case = yield from self._pick_case(round_number)
                racing = racing[: max(math.ceil(len(racing) * survivors), 2)]
                # The champion runs the whole race, so that one unlucky round does not unseat it.
                if number and settings.elites and trees[0].key not in racing:
                    racing.append(trees[0].key)
            case = replace(case, seed=case.seed or random.getrandbits(48))
            for key in racing:
                rollout = yield from self._roll_out(distinct[key], case)
                case = case.after(rollout)
                objectives[key].append(self._judge.objectives(rollout))
                results[key].append(objectives[key][-1][0])
                self.progress.evaluations += 1
                # On a small allowance, the very first round lasts long enough to lose a game.
                if not number and not round_number and max(results.values()) == results[key]:
                    self._news.append(Champion(Tree(distinct[key]), results[key][0], number))
            racing.sort(key=lambda key: (-fmean(results[key]), len(key)))
            if number == 0 or round_number == settings.states - 1:
                leader = max(racing, key=lambda key: (len(results[key]), fmean(results[key])))
                self._news.append(Champion(Tree(distinct[leader]), fmean(results[leader]), number))

        for tree in trees:
            tree.results = objectives[tree.key]
            tree.fitness.values = (len(results[tree.key]), fmean(results[tree.key]), len(tree))
        self.population = sorted(trees, key=lambda tree: tree.fitness, reverse=True)
        self.progress.generations += 1
        first_round = fmean(results[tree.key][0] for tree in trees)
        self._news.append(Generation(number, self.population, first_round, self.progress.evaluations))

    def _breed(self, sprite_types: Sequence[int]) -> list[Individual]:
        """Ranking a term that simulates takes calls, and they come out of those that the judge has left."""
        judge, ranking = self._judge, self._ranking
        if not ranking:
            return self._breeder.breed(self.population, sprite_types)
        ranking.calls_left = judge.limit - judge.calls
        trees = self._breeder.breed(self.population, sprite_types)
        judge.limit = judge.calls + ranking.calls_left
        return trees

    def _pick_case(self, round_number: int) -> Generator[None, None, Case]:
        """Skip a state in which the game is all but over: any tree does well there, so good ones would be lost."""
        case, earlier, endgame = self._next_case(round_number), self._last_snapshot, self._settings.endgame
        is_same_level = earlier and earlier.observation._state.game is case.snapshot.observation._state.game
        if endgame and earlier and is_same_level and self.population and not case.manner.is_whole:
            probe = yield from self._roll_out(
                self.population[0], Case(case.snapshot, random.getrandbits(48), Manner(endgame))
            )
            if probe.outcome == "win" or (probe.outcome and probe.steps <= self._settings.depth):
                return replace(case, snapshot=earlier)
        self._last_snapshot = case.snapshot
        return case

    def _roll_out(self, tree: Tree, case: Case) -> Generator[None, None, Rollout]:
        judge, rollout = self._judge, None
        judge.begin(tree, case)
        while rollout is None:
            if self.progress.calls >= self._pause_at:
                yield
            before = judge.calls
            rollout = judge.play(self._pause_at - self.progress.calls)
            self.progress.calls += judge.calls - before
        self.progress.steps += rollout.steps
        return rollout
