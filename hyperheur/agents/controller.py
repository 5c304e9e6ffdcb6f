"""The repeated, averaged lookahead."""

import random
from functools import partial

from hyperheur.agents.budget import Clock
from hyperheur.agents.method import Chooser, Method
from hyperheur.evolution.settings import GPSettings
from hyperheur.model.forward_model import Simulator
from hyperheur.model.observation import Meter, Observation
from hyperheur.search.pace import Pace
from hyperheur.vgdl.actions import Action


def lookahead_method(settings: GPSettings) -> Method:
    """The lookahead that the learner's evaluations use."""
    return Method(settings.search, Controller)


class Controller(Chooser):
    def __init__(self, simulator: Simulator, repeats: bool = True) -> None:
        self._simulator, self._pace, self._repeats = simulator, Pace(simulator), repeats

    def choose(self, observation: Observation, clock: Clock, generator: random.Random) -> Action:
        values = self.action_values(observation.meter, clock) or {Action.NIL: 0.0}
        best = max(values.values())
        return generator.choice([action for action, value in values.items() if value == best])

    def action_values(self, meter: Meter, clock: Clock) -> dict[Action, float]:
        """Each action's mean value over as many passes as fit; empty if not even one step could be looked at.

        The first passes deepen by one step each, so a budget that is too small gives all actions the same lesser depth.
        """
        self._pace.begin_move(meter, clock)
        totals: dict[Action, float] = {}
        depth, passes, full_depth = 0, 0, self._simulator.search.depth
        while depth < full_depth or self._repeats:
            values = self._pace.spend(partial(self._simulator.look_ahead, depth + 1))
            if values is None:
                break
            if depth < full_depth:
                depth, passes, totals = depth + 1, 1, values
            else:
                passes, totals = passes + 1, {action: totals[action] + value for action, value in values.items()}
        return {action: total / passes for action, total in totals.items()}
