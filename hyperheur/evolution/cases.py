"""The cases that trees are tried on, and playing and judging one."""

import math
import random
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from hyperheur.compiling.jit import Entry
from hyperheur.errors import HyperheurError
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import UNLIMITED
from hyperheur.own_random import seeded
from hyperheur.search.level_search import SearchPlayer
from hyperheur.search.rollout import Manner, RolloutPlayer
from hyperheur.search.rollout_result import Rollout
from hyperheur.trees.gp_types import WEIGHT
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.tree import Tree, constant_node

_LEVELS_KEPT = 32
_CALLS_BETWEEN_CLOCKS = 1000
_SLACK, _SPARE_STEPS = 2, 30
_SEARCH_SLACK, _SPARE_CALLS = 4, 500
_SEARCH_MEMORY = 300_000_000


class OutOfWork(Exception):
    """The judge's `limit` or `deadline` is reached."""


@dataclass(frozen=True)
class Case:
    """Trees that are compared play the same one."""

    snapshot: Snapshot
    seed: int
    manner: Manner
    noise: float = 0.0  # Each weight is multiplied by e to the power of a normal draw of this spread.
    is_cut: bool = False  # A search's calls are cut only once, so that all later trees fail at the same point.

    def after(self, rollout: Rollout) -> Case:
        """Once a tree has won a whole level, the others have only some times as long."""
        if not rollout.is_whole or rollout.outcome != "win":
            return self
        if rollout.searched:
            calls = min(self.manner.search_calls, _SEARCH_SLACK * rollout.searched + _SPARE_CALLS)
            return self if self.is_cut else replace(self, manner=replace(self.manner, search_calls=calls), is_cut=True)
        horizon = min(self.manner.horizon, _SLACK * rollout.steps + _SPARE_STEPS)
        return replace(self, manner=replace(self.manner, horizon=horizon))


class Judge:
    """Plays one tree on one case at a time, and gives what it achieved to the fitness function."""

    def __init__(self, settings: GPSettings, primitives: PrimitiveSet) -> None:
        Entry.load_beside(ForwardModel, RolloutPlayer)
        self.calls = 0
        self.limit = math.inf  # of `calls`
        self.deadline = math.inf  # by `time.perf_counter`
        self._settings, self._fitness = settings, primitives.hook("fitness", settings.fitness)
        self._evaluator = TreeEvaluator(primitives.catalogue)
        self._players: deque[RolloutPlayer] = deque(maxlen=_LEVELS_KEPT)
        self._searcher: SearchPlayer | None = None
        self._objective_count = 0

    @property
    def pulse(self) -> int:
        """Changes for as long as simulated steps are made. Another thread may read it."""
        return sum(player.model.calls for player in list(self._players))

    def begin(self, tree: Tree, case: Case) -> None:
        observation, settings = case.snapshot.observation, self._settings
        player = next((kept for kept in self._players if kept.model.is_for(observation)), None)
        if player is None:
            player = RolloutPlayer(ForwardModel(observation, 0), self._evaluator, settings.lookahead, settings.survey)
            self._players.append(player)
        self._player: RolloutPlayer | SearchPlayer = player
        if case.manner.search_calls:
            self._searcher = self._searcher or SearchPlayer(player.model, self._evaluator, _SEARCH_MEMORY)
            self._player, self._searcher.model = self._searcher, player.model
        self._evaluator.load(_disturbed(tree, case) if case.noise else tree)
        player.model.observe(observation, case.snapshot.memory)
        self._player.begin(case.seed, case.manner, len(tree))

    def require_work(self) -> None:
        if self.calls >= self.limit or time.perf_counter() >= self.deadline:
            raise OutOfWork

    def play(self, calls: float) -> Rollout | None:
        """Go on until the rollout ends, or at most until the step in which `calls` more have been spent."""
        if math.isfinite(self.deadline):
            self.require_work()
            calls = min(calls, _CALLS_BETWEEN_CLOCKS)
        player, before = self._player, self._player.model.calls
        rollout = player.play(
            int(min(calls, UNLIMITED // 2)), int(max(min(self.limit - self.calls, UNLIMITED // 2), 0))
        )
        self.calls += player.model.calls - before
        # A search's model is also exhausted at the end of the case's own calls.
        if player.model.is_exhausted and not (rollout and rollout.searched):
            raise OutOfWork
        return rollout

    def play_out(self, tree: Tree, case: Case) -> Rollout:
        self.begin(tree, case)
        while not (rollout := self.play(math.inf)):
            pass
        return rollout

    def fitness(self, rollout: Rollout) -> float:
        with seeded(0):  # A user's fitness function may draw.
            return self.objectives(rollout)[0]

    def objectives(self, rollout: Rollout) -> tuple[float, ...]:
        """The first is the fitness, by which trees race."""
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


def _disturbed(tree: Tree, case: Case) -> Tree:
    """In a game without chance, a tree can owe a win to the last digit of a weight, which no other level repays."""
    draw = random.Random(case.seed)
    return Tree(
        constant_node(WEIGHT, node.value * math.exp(draw.gauss(0, case.noise))) if node.ret is WEIGHT else node
        for node in tree
    )
