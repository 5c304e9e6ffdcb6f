"""GP that can be paused after any step of an evaluation. Where its states come from is the caller's affair."""

import math
import random
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from statistics import fmean

from hyperheur.errors import HyperheurError
from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.individual import Individual
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import RolloutPlayers, Snapshot
from hyperheur.own_random import drawing_from, numpy_bits
from hyperheur.search.rollout import RolloutPlayer
from hyperheur.search.rollout_result import Rollout
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.program import TreeEvaluator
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
    """Each generation is a race: all trees play from one state and seed, and the better ones go on to the next."""

    def __init__(
        self,
        settings: GPSettings,
        primitives: PrimitiveSet,
        seed: int,
        next_snapshot: Callable[[], Snapshot],
        seeds: Iterable[Tree] = (),
        follows_game: bool = False,
    ) -> None:
        # Between two generations, these three are the whole state.
        self.generator = random.Random(seed)
        self.population = [Individual(tree) for tree in seeds]
        self.progress = Progress()

        self._settings, self._primitives, self._next_snapshot = settings, primitives, next_snapshot
        self._seed, self._objective_count = seed, 0
        self._breeder = Breeder(settings, primitives)
        self._fitness = primitives.hook("fitness", settings.fitness)
        self._evaluator = TreeEvaluator(primitives.catalogue)
        self._players = RolloutPlayers(self._evaluator, settings.lookahead)
        self._unfinished: Generator[None, None, None] | None = None
        self._pause_at: float = 0
        self._news: list[News] = []
        self._endgame = settings.endgame if follows_game else 0
        self._last_snapshot: Snapshot | None = None

    @property
    def is_done(self) -> bool:
        return self._settings.generations is not None and self.progress.generations >= self._settings.generations

    @property
    def pulse(self) -> int:
        """Changes for as long as simulated steps are made. Another thread may read it."""
        return self.progress.calls + self._players.calls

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
        del self._players, self._evaluator

    def _resume(self) -> None:
        if not self._unfinished:
            self._unfinished, self._bits = self._run_generation(), numpy_bits(self._seed, self.progress.generations)
        with drawing_from(self.generator, self._bits):
            try:
                next(self._unfinished)
            except StopIteration:
                self._unfinished = None

    def _take_news(self) -> list[News]:
        news, self._news = self._news, []
        return news

    def _run_generation(self) -> Generator[None, None, None]:
        settings, number = self._settings, self.progress.generations
        snapshot = yield from self._pick_snapshot()
        trees = self._breeder.breed(self.population, snapshot.memory.seen_types)
        distinct = {tree.key: tree for tree in trees}
        results: dict[object, list[float]] = {key: [] for key in distinct}
        objectives: dict[object, list[tuple[float, ...]]] = {key: [] for key in distinct}
        racing, survivors = list(distinct), 1 if self._breeder.selection.needs_every_case else settings.survivors
        for round_number in range(settings.states):
            if round_number:
                snapshot = yield from self._pick_snapshot()
                racing = racing[: max(math.ceil(len(racing) * survivors), 2)]
                # The champion runs the whole race, so that one unlucky round does not unseat it.
                if number and settings.elites and trees[0].key not in racing:
                    racing.append(trees[0].key)
            player, seed = self._players.at(snapshot), random.getrandbits(48)
            for key in racing:
                rollout = yield from self._roll_out(player, distinct[key], seed, settings.horizon, settings.coast)
                objectives[key].append(self._judge(rollout))
                results[key].append(objectives[key][-1][0])
                self.progress.evaluations += 1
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

    def _pick_snapshot(self) -> Generator[None, None, Snapshot]:
        """The newest state, unless the game is all but over: any tree does well there, so good ones would be lost."""
        snapshot, earlier = self._next_snapshot(), self._last_snapshot
        if self._endgame and earlier and self.population:
            player = self._players.at(snapshot)
            if player.model.is_for(earlier.observation):
                probe = yield from self._roll_out(player, self.population[0], random.getrandbits(48), self._endgame)
                if probe.outcome == "win" or (probe.outcome and probe.steps <= self._settings.depth):
                    return earlier
        self._last_snapshot = snapshot
        return snapshot

    def _roll_out(
        self, player: RolloutPlayer, tree: Tree, seed: int, horizon: int, coast: int = 0
    ) -> Generator[None, None, Rollout]:
        self._evaluator.load(tree)
        player.begin(seed, horizon, coast, len(tree))
        rollout = None
        while rollout is None:
            if self.progress.calls >= self._pause_at:
                yield
            before = player.model.calls
            rollout = player.play(int(min(self._pause_at - self.progress.calls, 1 << 40)))
            self.progress.calls += player.model.calls - before
        self.progress.steps += rollout.steps
        return rollout

    def _judge(self, rollout: Rollout) -> tuple[float, ...]:
        """Every objective. The first is the fitness, by which trees race."""
        name = f"the fitness function {self._settings.fitness!r}"
        try:
            given = self._fitness(rollout)
            result = tuple(map(float, given if isinstance(given, Iterable) else [given]))
        except (Exception, SystemExit) as error:
            raise HyperheurError(f"{name} failed: {error!r}") from error
        if not result or not all(map(math.isfinite, result)):
            raise HyperheurError(f"{name} gave {given}, not a finite number")
        self._objective_count = self._objective_count or len(result)
        if len(result) != self._objective_count:
            raise HyperheurError(f"{name} must give as many numbers each time")
        return result
