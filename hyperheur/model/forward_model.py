"""One agent's forward model of one level, as Python sees it: it takes observations, and grants searches their calls."""

import ctypes
import random
import struct
from dataclasses import dataclass
from typing import Annotated, Any

import networkx as nx
import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of, copy_bytes, start_of
from hyperheur.compiling.jit import Block, Entry, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.cpu_time import thread_seconds
from hyperheur.engine.pool import bit
from hyperheur.engine.tick import tick
from hyperheur.model.distances import adopt_new_costs
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import evaluate, observe, unpack
from hyperheur.model.level_graph import level_graph, neighbour_table
from hyperheur.model.observation import UNLIMITED, Observation
from hyperheur.model.observe import MOVABLES, WALL, avatar_of, cell_count, cell_of, is_in_cell
from hyperheur.model.records import CONTACT_STATISTICS, MAX_DISTANCES, MODEL, EvaluatorRecord, Model, SimState, rules_in
from hyperheur.model.survey import find_cell_costs, note_visit, survey

# A built-in runs no bytecode, so Ctrl-C cannot be raised, and lost, inside this callback.
_THREAD_TIME = ctypes.CFUNCTYPE(ctypes.c_double)(thread_seconds)
_CLOCK = ctypes.cast(_THREAD_TIME, ctypes.c_void_p).value
_STRETCH_KEPT = 0.9  # from move to move, so that one slow step is forgotten
_STATISTICS_BYTES = CONTACT_STATISTICS.itemsize

MEMORY = record(visits="i8", cell_costs="i8", contact_statistics="i8")  # the addresses of a `Memory`'s arrays
MemoryRecord = Annotated[Any, record_type(MEMORY)]


@dataclass(frozen=True)
class Memory:
    """What an agent has found out in a level so far."""

    visits: np.ndarray[Any, Any]  # ticks spent in each cell
    seen_types: tuple[int, ...]
    cell_costs: np.ndarray[Any, Any]
    contact_statistics: np.ndarray[Any, Any]

    @property
    def addresses(self) -> tuple[int, ...]:
        return tuple(array.ctypes.data for array in (self.visits, self.cell_costs, self.contact_statistics))


class ForwardModel:
    """With `surveys`, observing a state also tries the moves at hand, and the level graph follows what they show."""

    def __init__(self, observation: Observation, seed: int, surveys: bool = False) -> None:
        self._game, self._surveys = observation._state.game, surveys
        self._block = Block(MODEL)
        self._record = model = self._block.record
        self.address = self._block.address
        self._calls, self._call_limit = self._block.field("calls"), self._block.field("call_limit")
        self._exhausted, self._is_late = self._block.field("exhausted"), self._block.field("is_late")
        columns, rows = self._size = observation.size
        cells = columns * rows
        model["rules"], model["tick"] = self._game.rules.address, tick.address
        model["draws"], model["call_limit"] = random.Random(seed).getrandbits(62), UNLIMITED
        model["neighbours"][:cells], model["distance_rows"] = neighbour_table(columns, rows), MAX_DISTANCES // cells
        self.visits, self._costs = model["visits"][:cells], model["cell_costs"][:cells]
        self._contacts = model["contacts"][: len(self._game.type_names)].view(np.uint8)
        _begin_level.call(self.address, observation._state.packed)

    @property
    def calls(self) -> int:
        return int(self._calls.value)

    @property
    def is_exhausted(self) -> bool:
        """Whether the last search ran out of calls."""
        return bool(self._exhausted.value)

    @property
    def graph(self) -> nx.Graph:
        return level_graph(self._costs.reshape(self._size[::-1]))

    @property
    def memory(self) -> Memory:
        seen_types = tuple(np.flatnonzero(self._record["seen"]).tolist())
        return Memory(self.visits.copy(), seen_types, self._costs.copy(), self._contacts.copy())

    def is_for(self, observation: Observation) -> bool:
        """Whether the observation is of this model's level."""
        return observation._state.game is self._game

    def observe(self, observation: Observation, memory: Memory | None = None) -> None:
        """Make this the state to search from. It adds to the memory, unless the memory comes with it."""
        if memory:
            _recall.call(self.address, observation._state.packed, struct.pack("3q", *memory.addresses))
            return
        before = self.calls
        self.run(_observe, observation.meter.left // 2, observation._state.packed, self._surveys)
        observation.meter.calls += self.calls - before

    def run(self, entry: Entry, calls: int, *arguments: Any) -> Any:
        """Call an entry of (the model, *arguments), which may make this many simulated steps."""
        self._call_limit.value = self._calls.value + (0 if self._is_late.value else calls)
        self._exhausted.value = False
        return entry.call(self.address, *arguments)

    def stop_within(self, seconds: float) -> None:
        """Kernels run out of calls before the thread has used this much more CPU time."""
        model, now = self._record, thread_seconds()
        model["clock"], model["deadline"], model["clock_read_at"] = _CLOCK, now + seconds, now
        model["is_late"], model["effort"] = False, 0
        model["longest_stretch"] *= _STRETCH_KEPT

    def value(self, evaluator: Evaluator, calls: int = UNLIMITED) -> float:
        """Of the observed state."""
        return float(self.run(_value, calls, evaluator.address))


@Entry
def _begin_level(model: Model, packed: SimState) -> None:
    rules = rules_in(model)
    for sprite_type in range(rules.type_count):
        if not rules.kinds[sprite_type].hidden:
            model.is_visible[sprite_type], model.visible_types[model.visible_count] = True, sprite_type
            model.type_salts[sprite_type] = scramble(sprite_type + 1) | 1
            model.visible_count += 1
            model.movable_types[model.movable_count] = sprite_type
            model.movable_count += rules.kinds[sprite_type].category == MOVABLES
    for place in range(rules.update_count):
        model.mobile_types[model.mobile_count] = rules.update_order[place]
        if model.is_visible[rules.update_order[place]]:
            model.mobile_shots |= bit(model.mobile_count) if rules.shot_types & bit(rules.update_order[place]) else 0
            model.mobile_count += 1
    model.present.model = model.future.model = address_of(model)
    model.future.world, model.future.is_future = address_of(model.imagined), True
    unpack(model, model.root, address_of(packed))
    view = observe(model, model.root)
    column, row = cell_of(view, avatar_of(view))
    # Type 0 is the wall by convention, unless the avatar starts on it: then it is the floor.
    model.walls_block = not is_in_cell(view, WALL, column, row)
    find_cell_costs(model, model.root)
    adopt_new_costs(model, cell_count(view))


@Entry
def _observe(model: Model, packed: SimState, surveys: int) -> None:
    unpack(model, model.root, address_of(packed))
    note_visit(model, model.root)
    if surveys:
        survey(model, model.root)


@kernel
def recall(model: Model, memory: MemoryRecord) -> None:
    cells = cell_count(model.present)
    copy_bytes(start_of(model.visits), memory.visits, 4 * cells)
    copy_bytes(start_of(model.new_costs), memory.cell_costs, cells)
    copy_bytes(start_of(model.contacts), memory.contact_statistics, _STATISTICS_BYTES * rules_in(model).type_count)
    adopt_new_costs(model, cells)


@Entry
def _recall(model: Model, packed: SimState, memory: MemoryRecord) -> None:
    unpack(model, model.root, address_of(packed))
    recall(model, memory)


@Entry
def _value(model: Model, evaluator: EvaluatorRecord) -> float:
    return evaluate(model, evaluator, model.root)
