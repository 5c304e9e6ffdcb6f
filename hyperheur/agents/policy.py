"""What a built-in agent chooses its moves by, and how it is entered in the catalogue."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from hyperheur.evolution.snapshots import Need
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Observation
from hyperheur.search.pace import Pace
from hyperheur.search.reason import Reason
from hyperheur.settings import Settings
from hyperheur.vgdl.actions import Action


@dataclass(frozen=True)
class Resources:
    """What an agent lends its policy for one level."""

    model: ForwardModel
    evaluator: Evaluator  # the score, or the tree in force
    pace: Pace
    generator: random.Random


class Policy(ABC):
    """Plays one level. Its constructor takes `Resources` and the agent's settings."""

    searches: ClassVar[tuple[type, ...]] = ()  # Their kernels are compiled before any clock starts.
    reason: Reason | None = None  # for the last move, if `choose` notes one

    @abstractmethod
    def __init__(self, given: Resources, settings: Any) -> None: ...

    @abstractmethod
    def choose(self, observation: Observation) -> Action:
        """The model has observed the state, and the pace has begun the move."""

    @property
    def need(self) -> Need:
        """While it is "search", a search goes on from the last move, so that a new tree has to wait."""
        return "play"


@dataclass(frozen=True)
class AgentKind:
    """An entry of the `AGENTS` of a module in this package."""

    summary: str
    policy: type[Policy] | None
    settings: type[Settings] = Settings
    defaults: Mapping[str, Any] = field(default_factory=dict)
    gp_prefix: str | None = None  # what stands before the keys of GP's settings; None for an agent without trees
