"""The states that trees are tried from."""

from dataclasses import dataclass

from hyperheur.model.forward_model import Memory
from hyperheur.model.observation import Observation


@dataclass(frozen=True)
class Snapshot:
    """A state to learn from."""

    observation: Observation
    memory: Memory
    is_solving: bool = False  # The agent stands still here, and searches for a win.
