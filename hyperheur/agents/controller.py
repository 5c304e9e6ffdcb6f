"""The repeated, averaged lookahead."""

import math
from dataclasses import dataclass

from hyperheur.agents.budget import Clock
from hyperheur.heuristics.observation import Meter
from hyperheur.heuristics.simulator import Simulator
from hyperheur.vgdl.actions import Action

_USABLE_SHARE = 0.85  # of a time budget; the rest absorbs a slow last pass
_RESERVE_SECONDS = 0.0003


@dataclass
class Controller:
    simulator: Simulator
    seconds_per_call: float = 1e-5  # measured as it goes

    def action_values(self, meter: Meter, clock: Clock) -> dict[Action, float]:
        """Each action's mean value over as many passes as fit; empty if not even one step could be looked at.

        The first passes deepen by one step each, so a budget that is too small gives all actions the same lesser depth.
        """
        totals: dict[Action, float] = {}
        depth, passes = 0, 0
        while (values := self._look(depth + 1, meter, clock)) is not None:
            if depth < self.simulator.search.depth:
                depth, passes, totals = depth + 1, 1, values
            else:
                passes, totals = passes + 1, {action: totals[action] + value for action, value in values.items()}
        return {action: total / passes for action, total in totals.items()}

    def _look(self, depth: int, meter: Meter, clock: Clock) -> dict[Action, float] | None:
        calls, started, before = meter.left, clock.spent, self.simulator.calls
        if clock.allowed < math.inf:
            seconds = _USABLE_SHARE * clock.allowed - _RESERVE_SECONDS - started
            # Some calls are always tried on a new move, or one hiccup would leave the estimate too high for ever.
            calls = min(calls, max(int(seconds / self.seconds_per_call), len(Action) if depth == 1 else 0))
        values = self.simulator.look_ahead(depth, calls) if calls > 0 else None
        spent = self.simulator.calls - before
        meter.calls += spent
        if spent:
            self.seconds_per_call = max((clock.spent - started) / spent, 0.5 * self.seconds_per_call)
        return values
