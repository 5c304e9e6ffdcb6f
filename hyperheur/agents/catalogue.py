"""The agents by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.evolution.settings import PAPER_SETTINGS, GPSettings


@dataclass(frozen=True)
class AgentKind:
    summary: str
    defaults: Mapping[str, Any] = field(default_factory=dict)


AGENTS = {
    "gp": AgentKind("A 3-step lookahead on trees that are ranked by what they really achieve."),
    "gp-paper": AgentKind("As published: weighted sums, ranked by the rise in their own value.", PAPER_SETTINGS),
}


def agent_settings(name: str, overrides: Mapping[str, Any]) -> GPSettings:
    if name not in AGENTS:
        raise HyperheurError(f"unknown agent {name!r}. {suggestion(name, AGENTS)}")
    return GPSettings.checked({**AGENTS[name].defaults, **overrides}, f"settings of {name}")
