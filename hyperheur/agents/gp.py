"""The agents that play by a repeated, averaged lookahead."""

from hyperheur.agents.policy import AgentKind, Policy, Resources
from hyperheur.evolution.settings import PAPER_SETTINGS, GPSettings
from hyperheur.model.observation import Observation
from hyperheur.search.lookahead import Lookahead, LookaheadSettings
from hyperheur.search.reason import Reason
from hyperheur.settings import Settings
from hyperheur.vgdl.actions import Action


class Controller(Policy):
    searches = (Lookahead,)

    def __init__(self, given: Resources, settings: GPSettings) -> None:
        self._given, self._repeats = given, True
        self._lookahead = Lookahead(given.model, given.evaluator, settings.lookahead)

    def choose(self, observation: Observation) -> Action:
        values = self._lookahead.mean_values(self._given.pace, self._repeats)
        self.reason = Reason("lookahead", values)
        values = values or {Action.NIL: 0.0}
        best = max(values.values())
        return self._given.generator.choice([action for action, value in values.items() if value == best])


class OneStep(Controller):
    def __init__(self, given: Resources, settings: Settings) -> None:
        self._given, self._repeats = given, False
        self._lookahead = Lookahead(given.model, given.evaluator, LookaheadSettings(depth=1))


AGENTS = {
    "gp": AgentKind(
        "A 3-step lookahead on trees that are ranked by what they really achieve.", Controller, GPSettings, gp_prefix=""
    ),
    "gp-paper": AgentKind(
        "As published: weighted sums, ranked by the rise in their own value.",
        Controller,
        GPSettings,
        PAPER_SETTINGS,
        "",
    ),
    "one-step": AgentKind("The action with the best score one step on.", OneStep),
}
