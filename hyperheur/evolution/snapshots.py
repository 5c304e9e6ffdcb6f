"""The states that trees are tried from, and a simulator for each level that they come from."""

from collections import deque
from dataclasses import dataclass

from hyperheur.model.forward_model import Memory, Search, Simulator
from hyperheur.model.observation import Observation

_LEVELS_KEPT = 8


@dataclass(frozen=True)
class Snapshot:
    """A state to learn from."""

    observation: Observation
    memory: Memory


class Simulators:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._kept: deque[Simulator] = deque(maxlen=_LEVELS_KEPT)

    def at(self, snapshot: Snapshot) -> Simulator:
        """One that has just observed the snapshot."""
        simulator = next((kept for kept in self._kept if kept.is_for(snapshot.observation)), None)
        if simulator is None:
            simulator = Simulator(snapshot.observation, self._search, 0, snapshot.memory)
            self._kept.append(simulator)
        simulator.observe(snapshot.observation, snapshot.memory)
        return simulator

    @property
    def calls(self) -> int:
        return sum(simulator.calls for simulator in list(self._kept))

    def clear(self) -> None:
        self._kept.clear()
