"""Asking of a level whether it can be won, in how many calls of search, and by which moves."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hyperheur.engine.game import Game
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Meter, Observation
from hyperheur.runs.proof import obstacle_to_proof
from hyperheur.search.best_first import FAILED, FULL, SEARCHING, SOLVED, Reach
from hyperheur.search.level_search import LevelSearch
from hyperheur.trees.program import TreeEvaluator
from hyperheur.vgdl.actions import LETTERS

Verdict = Literal["solved", "no win", "undecided"]
Progress = Callable[[int, Reach], None]  # with the calls so far

USUAL_HEURISTIC, USUAL_MEMORY = "score", 1000
_SLICE_CALLS = 1000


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
    model, status = search.best_first.model, SEARCHING
    while status == SEARCHING and model.calls < calls:
        status = search.search(_SLICE_CALLS, calls - model.calls)
        if progress and status == SEARCHING and search.has_begun:
            progress(model.calls, search.best_first.reach)
    return status
