"""One agent's workbench for one level: it loads observations and trees, and runs the compiled searches on them."""

import ctypes
import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperheur.compiling.jit import Block, Entry
from hyperheur.cpu_time import thread_seconds
from hyperheur.engine.copying import unpack_world, world_at
from hyperheur.engine.layout import WORLD, World
from hyperheur.engine.tick import tick
from hyperheur.model.level_graph import LevelGraph
from hyperheur.model.observation import UNLIMITED, Observation
from hyperheur.model.observe import WALL, avatar_of, cell_number, cell_of, count_of, is_in_cell
from hyperheur.model.records import CONTEXT, FIRST_LIST_REGISTER, FIRST_NODE_REGISTER, MAX_LISTS, Context, rules_at
from hyperheur.model.survey import chart, survey
from hyperheur.search.lookahead import look_ahead
from hyperheur.search.rollout import Rollout, play_on
from hyperheur.trees.program import Program, evaluate
from hyperheur.vgdl.actions import Action

# A built-in runs no bytecode, so Ctrl-C cannot be raised, and lost, inside a kernel.
_THREAD_TIME = ctypes.CFUNCTYPE(ctypes.c_double)(thread_seconds)
_CLOCK = ctypes.cast(_THREAD_TIME, ctypes.c_void_p).value
_STRETCH_KEPT = 0.9  # from move to move, so that one slow step is forgotten
_CELLS_REDRAWN = 64  # of the level graph in one tick, so that a sweeping change cannot make a move late


@dataclass(frozen=True)
class Search:
    """How a lookahead is made."""

    depth: int = 3
    merge: bool = False
    mean_backup: bool = False
    path_weight: float = 0.0
    surveys: bool = False  # whether observing a state also tries the moves at hand, and redraws the level graph


@dataclass(frozen=True)
class Memory:
    """What an agent has gathered in a level so far."""

    visits: np.ndarray[Any, Any]  # ticks spent in each cell
    seen_types: tuple[int, ...]
    tolls: np.ndarray[Any, Any]  # of each cell in the level graph
    lore: bytes  # what contact with each type has done


def load_kernels() -> None:
    """Compile or load everything that a simulator calls, so that no clock is running meanwhile."""
    for entry in (tick, _begin_level, _observe, survey, chart, _value, look_ahead, play_on):
        entry.load()


class Simulator:
    def __init__(self, observation: Observation, search: Search, seed: int, memory: Memory | None = None) -> None:
        self._game = observation._state.game
        self.search = search
        self._block = Block(CONTEXT)
        self._worlds = [Block(WORLD) for _ in range(search.depth + 3)]
        root, future, trial, *levels = (world.address for world in self._worlds)
        self._context = context = self._block.record
        self.address, self._root = self._block.address, root
        context["rules"], context["tick"], context["root"] = self._game.rules.address, tick.address, root
        context["noise"], context["call_limit"] = random.Random(seed).getrandbits(62), UNLIMITED
        context["present"], context["future"] = (self.address, root, False), (self.address, future, True)
        context["search"] = (search.depth, search.merge, search.mean_backup, search.path_weight)
        context["frames"]["world"][1 : search.depth + 1] = levels
        context["trial"]["world"] = trial
        lists = [context["lists"][index:].ctypes.data for index in range(MAX_LISTS)]
        context["registers"][0] = self.address + CONTEXT.fields["present"][1]  # type: ignore[index]
        context["registers"][FIRST_LIST_REGISTER:FIRST_NODE_REGISTER] = lists

        columns, rows = observation.size
        self._visits, self._trial_visits = (context[name][: columns * rows] for name in ("visits", "trial_visits"))
        self._charted, self._lore = context["charted"][: columns * rows], context["lore"].view(np.uint8)
        _begin_level.call(self.address, observation._state.packed)
        if not memory:
            chart.call(self.address)
        self._level = LevelGraph(columns, rows, memory.tolls if memory else self._charted, context)
        self.graph = self._level.graph

    @property
    def calls(self) -> int:
        return int(self._context["calls"])

    @property
    def memory(self) -> Memory:
        seen_types = tuple(np.flatnonzero(self._context["seen"]).tolist())
        return Memory(self._visits.copy(), seen_types, self._level.tolls.copy(), self._lore.tobytes())

    def is_for(self, observation: Observation) -> bool:
        """Whether the observation is of this simulator's level."""
        return observation._state.game is self._game

    def observe(self, observation: Observation, memory: Memory | None = None) -> None:
        """Make this the state to think from. It adds to the memory, unless the memory comes with it."""
        _observe.call(self.address, observation._state.packed)
        if memory:
            self._visits[:], self._lore[:] = memory.visits, np.frombuffer(memory.lore, np.uint8)
            self._level.follow(memory.tolls)
        elif self.search.surveys:
            before = self.calls
            self.allow(observation.meter.left // 2)
            survey.call(self.address)
            observation.meter.calls += self.calls - before
            chart.call(self.address)
            self._level.follow(self._charted, _CELLS_REDRAWN)

    def load(self, program: Program) -> None:
        context = self._context
        context["instruction_count"] = len(program.instructions)
        context["instructions"][: len(program.instructions)] = program.instructions
        context["registers"][FIRST_NODE_REGISTER : FIRST_NODE_REGISTER + len(program.registers)] = program.registers

    def allow(self, calls: int) -> None:
        """Let the kernels make this many more calls."""
        context = self._context
        context["call_limit"], context["exhausted"] = self.calls + (0 if context["is_late"] else calls), False

    def stop_within(self, seconds: float) -> None:
        """Kernels run out of calls before the thread has used this much more CPU time."""
        context, now = self._context, thread_seconds()
        context["clock"], context["deadline"], context["clock_read_at"] = _CLOCK, now + seconds, now
        context["is_late"], context["effort"] = False, 0
        context["longest_stretch"] *= _STRETCH_KEPT

    def value(self) -> float:
        """The loaded tree's value of the observed state."""
        self.allow(UNLIMITED)
        return float(_value.call(self.address))

    def look_ahead(self, depth: int, calls: int = UNLIMITED) -> dict[Action, float] | None:
        """One pass, to at most the search's depth: each action's value, or None if the calls ran out."""
        context = self._context
        context["search"]["depth"] = min(depth, self.search.depth)
        self.allow(calls)
        look_ahead.call(self.address, self._root)
        if context["exhausted"]:
            return None
        return {
            action: value
            for action, value in zip(Action, context["action_values"].tolist(), strict=True)
            if value > -math.inf
        }

    def begin_rollout(self, seed: int, horizon: int, coast: int = 0) -> None:
        trial = self._context["trial"]
        trial["seed"], trial["horizon"], trial["coast"], trial["steps"] = seed, horizon, coast, 0
        self._context["search"]["depth"] = self.search.depth
        self.allow(UNLIMITED)
        self._trial_visits[:] = 0

    def continue_rollout(self, calls: int) -> Rollout | None:
        """Play on until the rollout ends, or until the step in which `calls` more have been spent."""
        if not play_on.call(self.address, look_ahead.address, self.calls + calls):
            return None
        self._trial_visits[:] = 0
        return Rollout.of(self._context["trial"])


@Entry
def _begin_level(context: Context, packed: World) -> None:
    """Type 0 is the wall by convention, unless the avatar starts on it: then it is the floor."""
    view = context.present
    unpack_world(rules_at(context.rules), world_at(context.root), packed)
    column, row = cell_of(view, avatar_of(view))
    context.walls_block = not is_in_cell(view, WALL, column, row)


@Entry
def _observe(context: Context, packed: World) -> None:
    rules, view = rules_at(context.rules), context.present
    unpack_world(rules, world_at(context.root), packed)
    view.world = context.root
    context.visits[cell_number(view, avatar_of(view))] += 1
    context.seen[world_at(context.root).sprites[avatar_of(view)].type] = True
    for sprite_type in range(rules.type_count):
        context.seen[sprite_type] |= count_of(view, sprite_type) > 0


@Entry
def _value(context: Context) -> float:
    return evaluate(context, world_at(context.root))
