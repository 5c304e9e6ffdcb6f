"""One agent's workbench for one level: it loads observations and trees, and runs the compiled searches on them."""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperheur.engine.copying import unpack_world, world_at
from hyperheur.engine.game import OUTCOMES
from hyperheur.engine.jit import Block, Entry
from hyperheur.engine.layout import WORLD, World
from hyperheur.engine.tick import tick
from hyperheur.heuristics.context import CONTEXT, FIRST_LIST_REGISTER, FIRST_NODE_REGISTER, MAX_LISTS, Context, rules_at
from hyperheur.heuristics.level_graph import level_graph, store_graph
from hyperheur.heuristics.lookahead import look_ahead
from hyperheur.heuristics.observation import UNLIMITED, Observation
from hyperheur.heuristics.observe import WALL, avatar_of, cell_number, count_of
from hyperheur.heuristics.program import Program, evaluate
from hyperheur.heuristics.rollout import Rollout, play_on
from hyperheur.vgdl.actions import Action

_ROLLOUT_FIELDS = (
    "steps",
    "horizon",
    "score",
    "early_score",
    "novelty",
    "contacts",
    "changes",
    "first_value",
    "last_value",
)


@dataclass(frozen=True)
class Search:
    """How a lookahead is made."""

    depth: int = 3
    merge: bool = False
    mean_backup: bool = False
    path_weight: float = 0.0


@dataclass(frozen=True)
class Memory:
    """What an agent has gathered in a level so far."""

    visits: np.ndarray[Any, Any]  # ticks spent in each cell
    seen_types: tuple[int, ...]
    walls: np.ndarray[Any, Any]  # column and row of each cell that the level graph leaves out


def load_kernels() -> None:
    """Compile or load everything that a simulator calls, so that no clock is running meanwhile."""
    for entry in (tick, _observe, _value, look_ahead, play_on):
        entry.load()


def _walls_of(observation: Observation) -> np.ndarray[Any, Any]:
    """Type 0 is the wall by convention, unless the avatar starts on it: then it is the floor."""
    sprites, avatar = observation.sprites(), observation.avatar
    walls = sprites[sprites["type"] == WALL]
    if np.any((walls["x"] == avatar.x) & (walls["y"] == avatar.y)):
        walls = walls[:0]
    return np.column_stack([walls["x"], walls["y"]]) // observation.block_size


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
        self._walls = memory.walls if memory else _walls_of(observation)
        self.graph = level_graph(columns, rows, map(tuple, self._walls.tolist()))
        store_graph(self.graph, columns, rows, context)

    @property
    def calls(self) -> int:
        return int(self._context["calls"])

    @property
    def memory(self) -> Memory:
        return Memory(self._visits.copy(), tuple(np.flatnonzero(self._context["seen"]).tolist()), self._walls)

    def is_for(self, observation: Observation) -> bool:
        """Whether the observation is of this simulator's level."""
        return observation._state.game is self._game

    def observe(self, observation: Observation, memory: Memory | None = None) -> None:
        """Make this the state to think from. It adds to the memory, unless the memory comes with it."""
        _observe.call(self.address, observation._state.packed)
        if memory:
            self._visits[:] = memory.visits

    def load(self, program: Program) -> None:
        context = self._context
        context["instruction_count"] = len(program.instructions)
        context["instructions"][: len(program.instructions)] = program.instructions
        context["registers"][FIRST_NODE_REGISTER : FIRST_NODE_REGISTER + len(program.registers)] = program.registers

    def allow(self, calls: int) -> None:
        """Let the kernels make this many more calls."""
        self._context["call_limit"], self._context["exhausted"] = self.calls + calls, False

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

    def begin_rollout(self, seed: int, horizon: int) -> None:
        trial = self._context["trial"]
        for name in _ROLLOUT_FIELDS:
            trial[name] = 0
        trial["seed"], trial["horizon"] = seed, horizon
        self._context["search"]["depth"] = self.search.depth
        self.allow(UNLIMITED)
        self._trial_visits[:] = 0

    def continue_rollout(self, calls: int) -> Rollout | None:
        """Play on until the rollout ends, or until the step in which `calls` more have been spent."""
        if not play_on.call(self.address, look_ahead.address, self.calls + calls):
            return None
        trial = self._context["trial"]
        self._trial_visits[:] = 0
        return Rollout(OUTCOMES[trial["outcome"]], *(trial[name].item() for name in _ROLLOUT_FIELDS))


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
