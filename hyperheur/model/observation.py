"""The state as an agent is handed it."""

import operator
import random
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hyperheur.engine.events import Event
from hyperheur.engine.game import Avatar, Outcome, State
from hyperheur.errors import HyperheurError
from hyperheur.model.events import History, Step, events_in
from hyperheur.vgdl.actions import Action

if TYPE_CHECKING:
    from hyperheur.model.level_memory import LevelMemory

UNLIMITED = 1 << 62

Cell = tuple[int, int]  # column and row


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

    def __init__(self, state: State, generator: random.Random, meter: Meter, history: History = ()) -> None:
        self._state, self._generator, self.meter = state.copy(), generator, meter
        self._history = history
        self._memory: LevelMemory | None = None
        self._state.reseed(generator.getrandbits(48))

    def copy(self) -> Observation:
        """A copy with a new seed, so that its chance events differ from this one's."""
        copy = Observation(self._state, self._generator, self.meter, self._history)
        copy._memory = self._memory
        return copy

    def reseed(self, seed: int) -> None:
        """From now on its chance events follow from `seed`, and so do the new seeds of its copies, in turn."""
        self._generator = random.Random(operator.index(seed) % (1 << 64))
        # Not the seed itself, with which a guess at the real game's seed would foretell that game.
        self._state.reseed(self._generator.getrandbits(48))

    def advance(self, action: Action) -> None:
        if self.meter.left <= 0:
            raise OutOfCalls("the call budget of this move is spent")
        self.meter.calls += 1
        step = Step(self._history, self._state.copy(), action)
        self._state.advance(action)
        self._history = step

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
    def last_successful_action(self) -> Action:
        """The last one that moved or turned the avatar, or made a sprite."""
        return Action(self._level.last_successful_action(self._state))

    @property
    def health_limit(self) -> int:
        """The health beyond which the avatar cannot be healed."""
        return int(self._state.game.rules.record["kinds"]["limit_health_points"][self.avatar.type])

    @property
    def key(self) -> int:
        """A hash of the avatar, the score and the visible sprites, by which the built-in searches merge states."""
        return self._level.key(self._state)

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
        """The type, x, y, category and id of the visible sprites, by type and then by age."""
        return self._state._sprites(with_hidden=False)

    def grid(self) -> np.ndarray[Any, Any]:
        """`grid[column, row, type]` counts the visible sprites in a cell. One between cells is in two or four."""
        return self._level.grid(self._state)

    def events(self) -> tuple[Event, ...]:
        """The collisions of the avatar and its shots, oldest first: the real game's, then those of this copy."""
        self._history = events = events_in(self._history)
        return events

    def path_length(self, cell: Cell, other: Cell) -> float:
        """The length of the shortest path over the level graph, or infinity if there is none. It costs no calls."""
        return self._level.path_length(self._state, cell, other)

    def cell_costs(self) -> np.ndarray[Any, Any]:
        """By column and row, what a cell adds to a path through it: infinity for a wall."""
        return self._level.cell_costs(self._state)

    def visits(self) -> np.ndarray[Any, Any]:
        """By column and row, the ticks that the avatar has spent there in the real game."""
        return self._level.visits()

    def contact_statistics(self) -> np.recarray[Any, Any]:
        """By type, what contact does and how its sprites move. Asking starts the survey, which costs calls."""
        return self._level.contact_statistics()

    @property
    def _level(self) -> LevelMemory:
        if self._memory is None:
            from hyperheur.model.level_memory import blank_memory  # That module builds on this one.

            self._memory = blank_memory(self._state.game)
        return self._memory

    def _metered_by(self, meter: Meter) -> Observation:
        """A copy with the same seed, which draws nothing from the generator."""
        copy = object.__new__(Observation)
        vars(copy).update(self.__getstate__(), _state=self._state.copy(), meter=meter)
        return copy

    def __getstate__(self) -> dict[str, Any]:
        """The learner is sent an observation every tick, so the growing history and the level's memory stay behind."""
        return {**vars(self), "_history": (), "_memory": None}
