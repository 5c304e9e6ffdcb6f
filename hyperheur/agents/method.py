"""What a searching agent chooses its moves by."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from hyperheur.agents.budget import Clock
from hyperheur.model.forward_model import Search, Simulator
from hyperheur.model.observation import Observation
from hyperheur.vgdl.actions import Action


class Chooser(ABC):
    @abstractmethod
    def choose(self, observation: Observation, clock: Clock, generator: random.Random) -> Action:
        """The simulator has already observed the state."""

    @property
    def keeps_tree(self) -> bool:
        """Whether a search goes on from the last move, so that a new tree has to wait."""
        return False


@dataclass(frozen=True)
class Method:
    """A way to choose moves by whatever tree a simulator has loaded."""

    search: Search
    chooser_for: Callable[[Simulator], Chooser]
    load_kernels: Callable[[], None] = lambda: None
