"""One best-first search for a win, from the observed state and under that state's own generator."""

from dataclasses import fields
from typing import Any

from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward_model import ForwardModel
from hyperheur.search.best_first import FAILED, SEARCHING, SOLVED, BestFirst
from hyperheur.search.plan_replay import PlanReplay
from hyperheur.search.rollout import Manner
from hyperheur.search.rollout_result import Rollout

_PROBE_LENGTH = 20


class LevelSearch:
    """It first stands still for some steps. If anything changes meanwhile, time counts as part of a state."""

    def __init__(self, model: ForwardModel, evaluator: Evaluator, memory: int) -> None:
        self.best_first = BestFirst(model, evaluator, memory)

    def begin(self, model: ForwardModel, expected_calls: int, counts_time: bool = False) -> None:
        self.best_first.model, self._expected_calls, self.counts_time = model, expected_calls, counts_time
        self._probe: PlanReplay | None = PlanReplay(model)
        self._probe.begin(bytes(0 if counts_time else _PROBE_LENGTH), 0)
        self._root = PlanReplay(model)
        self._root.begin(b"", 0)

    def search(self, pause: int, limit: int) -> int:
        """Go on for about `pause` calls, which changes nothing in what is found, and for at most `limit`."""
        model, status = self.best_first.model, SEARCHING
        pause_at, stop_at = model.calls + min(pause, limit), model.calls + limit
        if self._probe:
            if not self._probe.play(limit):
                return SEARCHING
            self.counts_time, self._probe = self.counts_time or self._probe.has_changed, None
            self.best_first.begin(self._root.state, None, self._expected_calls, self.counts_time)
        while status == SEARCHING:
            status = self.best_first.search(stop_at - model.calls)
            if model.calls >= pause_at or model.is_exhausted:
                break
        return status

    @property
    def has_begun(self) -> bool:
        return not self._probe


class SearchPlayer:
    """As `RolloutPlayer`, but a tree is tried by the search that it leads."""

    def __init__(self, model: ForwardModel, evaluator: Evaluator, memory: int) -> None:
        self.model, self._search = model, LevelSearch(model, evaluator, memory)

    def begin(self, seed: int, manner: Manner, size: int) -> None:
        self._search.begin(self.model, manner.search_calls)
        self._manner, self._size, self._spent = manner, size, 0

    def play(self, calls: int, limit: int) -> Rollout | None:
        before, allowed = self.model.calls, self._manner.search_calls
        status = self._search.search(calls, min(limit, allowed - self._spent))
        self._spent += self.model.calls - before
        if status == SEARCHING and self._spent < allowed:
            return None
        search = self._search.best_first
        reach, has_won = search.reach, status == SOLVED
        unused: dict[str, Any] = {field.name: 0 for field in fields(Rollout)} | {"later_outcome": None}
        found: dict[str, Any] = {
            "outcome": "win" if has_won else None,
            "steps": len(search.plan) if has_won else reach.latest_tick,
            "horizon": self._manner.horizon,
            "score": reach.best_gain,
            "early_score": reach.best_gain * (1 - reach.gained_at / max(reach.expansions, 1)),
            "changes": max(reach.censuses, 1),
            "size": self._size,
            "is_whole": True,
            "searched": allowed if status == FAILED else max(self._spent, 1),
        }
        return Rollout(**unused | found)
