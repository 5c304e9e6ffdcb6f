"""Asking of levels whether they can be won, in how many calls of search, and by which moves."""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hyperheur.engine.game import Game
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import UNLIMITED, Meter, Observation
from hyperheur.runs.arguments import checked_seed, listed
from hyperheur.runs.heuristic import Heuristic
from hyperheur.runs.reuse import TreeSource, move_trees
from hyperheur.search.best_first import FAILED, FULL, SEARCHING, SOLVED, Reach
from hyperheur.search.level_search import LevelSearch
from hyperheur.studies.plan import checked_count
from hyperheur.studies.plan_games import read_stages
from hyperheur.studies.proof import obstacle_to_proof
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.vgdl.actions import LETTERS
from hyperheur.vgdl.library import Location, find_game

Verdict = Literal["solved", "no win", "undecided"]
Progress = Callable[[int, Reach], None]  # with the calls so far

USUAL_HEURISTIC, USUAL_MEMORY, _MOST_MEMORY = "score", 1000, 64_000
_FIRST_SLICE, _SLICE_SECONDS = 1000, 0.1


@dataclass(frozen=True)
class Solution:
    """What the search of one level found."""

    level: int | str
    seed: int
    verdict: Verdict
    reason: str  # why it is undecided; otherwise empty
    actions: str  # a letter for each tick of the win, which `game.start(seed)` plays again
    calls: int
    states: int

    @property
    def solved(self) -> bool:
        return self.verdict == "solved"


class LevelSolver:
    """One tree and one memory, for any number of levels. `memory` is in megabytes."""

    def __init__(self, evaluator: TreeEvaluator, memory: int) -> None:
        self._evaluator, self._memory = evaluator, memory
        self._search: LevelSearch | None = None

    def solve(self, game: Game, level: int | str, seed: int, calls: int, progress: Progress | None = None) -> Solution:
        observation = Observation(game.start(seed), random.Random(seed), Meter(limit=calls))
        observation._state = game.start(seed)  # Unlike an agent, it foresees chance, so that the plan replays.
        model = ForwardModel(observation, seed, surveys=True)
        model.observe(observation)
        search = self._search = self._search or LevelSearch(model, self._evaluator, self._memory * 10**6)
        search.begin(model, calls)
        status = _run(search, calls, progress)
        obstacle = obstacle_to_proof(game, search.best_first.reach.latest_tick) if status == FAILED else None
        if obstacle and not search.counts_time:
            search.begin(model, calls, counts_time=True)
            status = _run(search, calls, progress)
        reason = {
            SEARCHING: "the calls ran out",
            FULL: f"{self._memory:,} MB of memory are full",
            FAILED: obstacle and f"no state that looks different wins, but {obstacle}",
        }.get(status)
        verdict: Verdict = "solved" if status == SOLVED else "undecided" if reason else "no win"
        actions = "".join(LETTERS[action] for action in search.best_first.plan) if status == SOLVED else ""
        states = search.best_first.reach.states if search.has_begun else 0
        return Solution(level, seed, verdict, reason or "", actions, model.calls, states)


def _run(search: LevelSearch, calls: int, progress: Progress | None) -> int:
    """In slices of about a tenth of a second, which change nothing in what is found."""
    model, status, size = search.best_first.model, SEARCHING, _FIRST_SLICE
    while status == SEARCHING and model.calls < calls:
        began = time.perf_counter()
        status = search.search(min(size, calls - model.calls))
        size *= 2 if time.perf_counter() - began < _SLICE_SECONDS / 2 else 1
        if progress and status == SEARCHING and search.has_begun:
            progress(model.calls, search.best_first.reach)
    return status


def solve(
    game: Location,
    level: int | Location | Sequence[int | Location] = (),
    *,
    heuristic: TreeSource | None = None,
    primitives: Location | None = None,
    bind: Mapping[str, str] | None = None,
    calls: int | None = None,
    memory: int = USUAL_MEMORY,
    seed: int = 0,
    games: Location | None = None,
    progress: Progress | None = None,
) -> Iterator[Solution]:
    """Do what `hyperheur solve` does. The arguments are checked at once, and each level is searched as it is asked for."""
    seed, memory = checked_seed(seed), checked_count("memory", memory, _MOST_MEMORY)
    allowed = UNLIMITED // 4 if calls is None else checked_count("calls", calls, UNLIMITED // 4)
    stages = read_stages(find_game(game, games), listed(level), Path())
    members = load_primitive_set(
        str(primitives or (heuristic.primitives if isinstance(heuristic, Heuristic) else "default"))
    )
    (tree,), _ = move_trees(USUAL_HEURISTIC if heuristic is None else heuristic, None, stages[0].load(), members, bind)
    solver = LevelSolver(TreeEvaluator(members.catalogue, tree), memory)
    return (solver.solve(stage.load(), stage.level, seed, allowed, progress) for stage in stages)
