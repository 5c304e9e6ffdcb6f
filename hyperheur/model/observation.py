"""The state as an agent is handed it."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperheur.engine.game import Avatar, Outcome, State
from hyperheur.errors import HyperheurError
from hyperheur.vgdl.actions import Action

UNLIMITED = 1 << 62


class OutOfCalls(HyperheurError):
    """An agent tried to advance a state after its call budget was spent."""


@dataclass
class Meter:
    """Counts an agent's forward-model calls."""

    calls: int = 0
    limit: int = UNLIMITED

    @property
    def left(self) -> int:
        return self.limit - self.calls


class Observation:
    """What a GVGAI agent gets: no rules, no names, no hidden sprites, and never the real game's generator."""

    def __init__(self, state: State, generator: random.Random, meter: Meter) -> None:
        self._state, self._generator, self.meter = state.copy(), generator, meter
        self._state.reseed(generator.getrandbits(48))

    def copy(self) -> "Observation":
        """A copy with a new seed, so that its chance events differ from this one's."""
        return Observation(self._state, self._generator, self.meter)

    def advance(self, action: Action) -> None:
        if self.meter.left <= 0:
            raise OutOfCalls("the call budget of this move is spent")
        self.meter.calls += 1
        self._state.advance(action)

    @property
    def tick(self) -> int:
        return self._state.tick

    @property
    def score(self) -> float:
        return self._state.score

    @property
    def outcome(self) -> Outcome | None:
        return self._state.outcome

    @property
    def actions(self) -> tuple[Action, ...]:
        return self._state.actions

    @property
    def last_action(self) -> Action:
        """As the game took it: NIL if it came late."""
        return self._state.last_action

    @property
    def avatar(self) -> Avatar:
        return self._state.avatar

    @property
    def size(self) -> tuple[int, int]:
        """Columns and rows."""
        return self._state.game.columns, self._state.game.rows

    @property
    def block_size(self) -> int:
        return self._state.game.block_size

    def sprites(self) -> np.recarray[Any, Any]:
        """ "type", "x" and "y" of the visible sprites."""
        sprites = self._state.sprites()
        hidden = self._state.game.rules.record["kinds"]["hidden"]
        return sprites[~hidden[sprites["type"]]]
