"""The states that trees are tried from."""

from dataclasses import dataclass
from typing import Literal

from hyperheur.model.forward_model import Memory
from hyperheur.model.observation import Observation

# What the agent needs of a tree: play from step to step, a way forward when play has long brought nothing, or a shorter
# search while it stands still.
Need = Literal["play", "progress", "search"]


@dataclass(frozen=True)
class Snapshot:
    """A state to learn from."""

    observation: Observation
    memory: Memory
    need: Need = "play"
