"""The forward model behind a user's observations. It remembers a level as the built-in agents' models do."""

import math
import operator
import random
import threading
from functools import lru_cache
from typing import Any

import numpy as np

from hyperheur.compiling.jit import Entry, pointer_to
from hyperheur.engine.game import Game, State
from hyperheur.model.distances import NO_PATH
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import UNLIMITED, Cell, Meter, Observation
from hyperheur.model.queries import distance_between, fill_grid, follow_walls, key_of, last_success_of, value_of
from hyperheur.model.records import CONTACT_STATISTICS, IMPASSABLE

_STATISTICS = np.dtype(
    [
        *((name, "f4") for name in ("pays", "harms", "blocks", "pays_when_shot")),
        *(("seen", "?"), ("is_pushed", "?"), ("directions", "u1"), ("speed", "f4")),
    ]
)


class LevelMemory:
    """Visits and walls are followed at no calls. The survey costs calls, so it starts only once it is needed."""

    def __init__(self, first: Observation, seed: int) -> None:
        self._model, self._size = ForwardModel(first, seed, surveys=True), first.size
        self._lock = threading.Lock()  # An agent's threads share the model's scratch.
        self._is_surveying, self._calls_owed = False, 0
        self._unsurveyed: Observation | None = None  # this move's, with its whole budget

    @staticmethod
    def prepare() -> None:
        """Compile, before any clock runs."""
        Entry.load_beside(ForwardModel, LevelMemory)

    def attach(self, observation: Observation) -> None:
        """Let an observation, and its copies, ask this memory."""
        observation._memory, self._unsurveyed = self, None

    def begin_move(self, observation: Observation) -> None:
        """Attach the real game's observation, and learn from it."""
        self.attach(observation)
        with self._lock:
            if self._is_surveying:
                self._model.observe(observation)
                observation.meter.calls += self._calls_owed
                self._calls_owed = 0
            else:
                self._model.observe(observation._metered_by(Meter(limit=0)))
                self._unsurveyed = observation._metered_by(Meter(limit=observation.meter.left))

    def _start_surveying(self) -> None:
        """The first survey is paid for in the next move, since the agent may have counted on this one's calls."""
        self._is_surveying = True
        if self._unsurveyed:
            visits = self._model.visits.copy()
            self._model.observe(self._unsurveyed)
            self._model.visits[:] = visits  # This tick's visit was counted already.
            self._calls_owed = self._unsurveyed.meter.calls

    def _follow(self, state: State) -> None:
        """The level graph is the real game's, whichever copy asks."""

    def value(self, evaluator: Evaluator, state: State, meter: Meter | None) -> float:
        model = self._model
        with self._lock:
            if not self._is_surveying:
                self._start_surveying()
            self._follow(state)
            before = model.calls
            value = value_of.call(model.address, state.packed, evaluator.address, meter.left if meter else UNLIMITED)
            if meter:
                meter.calls += model.calls - before
            return value

    def key(self, state: State) -> int:
        with self._lock:
            return key_of.call(self._model.address, state.packed)

    def last_successful_action(self, state: State) -> int:
        with self._lock:
            return last_success_of.call(self._model.address, state.packed)

    def grid(self, state: State) -> np.ndarray[Any, Any]:
        grid = np.zeros((*self._size, len(state.game.type_names)), np.int32)
        with self._lock:
            fill_grid.call(self._model.address, state.packed, pointer_to(grid))
        return grid

    def path_length(self, state: State, cell: Cell, other: Cell) -> float:
        (columns, rows), (x, y), (to_x, to_y) = self._size, map(operator.index, cell), map(operator.index, other)
        if not (0 <= x < columns and 0 <= to_x < columns and 0 <= y < rows and 0 <= to_y < rows):
            return math.inf
        with self._lock:
            self._follow(state)
            length = distance_between.call(self._model.address, y * columns + x, to_y * columns + to_x, columns * rows)
        return math.inf if length == NO_PATH else float(length)

    def visits(self) -> np.ndarray[Any, Any]:
        return self._by_column(self._model.visits.copy())

    def cell_costs(self, state: State) -> np.ndarray[Any, Any]:
        with self._lock:
            self._follow(state)
            costs = self._by_column(self._model.memory.cell_costs)
        return np.where(costs == IMPASSABLE, math.inf, costs)

    def contact_statistics(self) -> np.recarray[Any, Any]:
        with self._lock:
            if not self._is_surveying:
                self._start_surveying()
            memory = self._model.memory
        contacts = np.frombuffer(memory.contact_statistics, CONTACT_STATISTICS)
        seen = np.isin(np.arange(len(contacts)), memory.seen_types)
        columns = [seen if name == "seen" else contacts[name] for name in _STATISTICS.names or ()]
        return np.rec.fromarrays(columns, _STATISTICS)

    def _by_column(self, cells: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        return cells.reshape(self._size[::-1]).T


class _BlankMemory(LevelMemory):
    """For states outside a game: no visits, no contacts, and the walls of the state that asks."""

    def _follow(self, state: State) -> None:
        follow_walls.call(self._model.address, state.packed)


@lru_cache(maxsize=8)
def blank_memory(game: Game) -> LevelMemory:
    return _BlankMemory(Observation(game.start(), random.Random(0), Meter()), 0)


def situation_of(subject: Observation | State) -> tuple[LevelMemory, State, Meter | None]:
    """What an evaluator needs to value either."""
    if isinstance(subject, Observation):
        return subject._level, subject._state, subject.meter
    if isinstance(subject, State):
        return blank_memory(subject.game), subject, None
    raise TypeError(f"a tree takes an Observation or a State, not {type(subject).__name__}")
