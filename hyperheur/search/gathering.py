"""Playing for the competition's order, which is a win, then score, then time: a win in hand waits for more points."""

import math
from collections.abc import Mapping, Set

from hyperheur.search.beam import DIED_OUT, Beam, Win
from hyperheur.search.pace import Pace
from hyperheur.search.reason import Reason
from hyperheur.vgdl.actions import Action

_PATIENCE = 100  # moves without a new best score; some imagined future always promises a point
_STAKE = 0.02  # the sum of the risks that it takes for points in one level
_REACH = 0.75  # share of the beam's length within which the win must stay; the rest is slack for bad luck


class Gatherer:
    """It spends what is left of a move's budget, and only ever proposes a line that ends in a win."""

    def __init__(self, beam: Beam, pace: Pace) -> None:
        self._beam, self._pace = beam, pace
        self._best_score, self._fruitless_moves, self._risk_taken = -math.inf, 0, 0.0

    def improve_sure_win(self, win: Win, legal: Set[Action]) -> Reason | None:
        """In a deterministic game, any line that wins with more points is better."""
        self._beam.sweep(self._pace, legal, len(legal), win.plan, gathers=True)
        return self._better_than(win)

    def improve_likely_win(
        self, win: Win, score: float, safe_risks: Mapping[Action, float], branching: int, hint: bytes
    ) -> Reason | None:
        """In a game with chance, the win was only imagined, so it is put off only while that looks safe."""
        if score > self._best_score:
            self._best_score, self._fruitless_moves = score, 0
        affordable = {action for action, risk in safe_risks.items() if self._risk_taken + risk <= _STAKE}
        if self._fruitless_moves >= _PATIENCE or not affordable:
            return None
        # If no line goes on to the beam's full length, the game's time may be running out.
        is_time_short = self._beam.sweep(self._pace, affordable, branching, hint, gathers=True) == DIED_OUT
        if is_time_short or len(win.plan) > _REACH * self._beam.length or not (better := self._better_than(win)):
            return None
        self._fruitless_moves += 1
        self._risk_taken += safe_risks[Action(better.plan[0])]
        return better

    def _better_than(self, win: Win) -> Reason | None:
        found = self._beam.best_win
        return Reason("gathering", self._beam.win_scores(), found.plan) if found and found.score > win.score else None
