"""The record of one agent's forward model, and the views through which searches and templates see a state."""

from typing import Annotated, Any, cast

import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of, record_at
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import list_type, record, record_type
from hyperheur.engine.copying import world_at
from hyperheur.engine.layout import WORLD, Rules, World
from hyperheur.engine.own_part import OWN_PART
from hyperheur.engine.pool import bit
from hyperheur.vgdl.actions import Action
from hyperheur.vgdl.limits import MAX_CELLS, MAX_TYPES

ACTION_COUNT = len(Action)
MAX_LIST_LENGTH = 1 << 17
MAX_DISTANCES = 1 << 23
IMPASSABLE = 255
MAX_MATCHED = 12
ANSWERS_KEPT, READINGS_KEPT = 2048, 256
SCENES_INDEXED, SCENE_BYTES = 256, 8 << 20

# A world as a search holds it: of the same size, but with only the fields that every agent may read.
_PUBLIC = {name: cast(Any, WORLD.fields)[name] for name in ("score", "tick", "outcome")}
SIM_STATE = np.dtype(
    {
        "names": list(_PUBLIC),
        "formats": [dtype for dtype, _ in _PUBLIC.values()],
        "offsets": [offset for _, offset in _PUBLIC.values()],
        "itemsize": WORLD.itemsize,
    },
    align=True,
)
VIEW = record(model="i8", world="i8", is_future="?")
LIST = record(count="i8", items=("f8", MAX_LIST_LENGTH))
EVALUATOR = record(function="i8")  # the address of an entry of (evaluator, view), which gives a state's value
# What contact with a type has done lately, each from 0 (never) to 1 (always).
CONTACT_STATISTICS = record(
    pays="f4",
    harms="f4",
    blocks="f4",
    pays_when_shot="f4",
    known="u1",
    # How its sprites have been seen to move.
    is_pushed="?",
    directions="u1",  # by themselves: bits for up, left, down and right
    speed="f4",
)
# Memory that is filled from `next` on, and where the latest scenes lie in it.
STORE = record(next="i8", end="i8", scenes=(record(name="i8", address="i8"), SCENES_INDEXED))
ANSWER = record(key="i8", value="f8")
_MATCHING = record(
    costs=("f8", (MAX_MATCHED + 1) ** 2),
    **dict.fromkeys(("row_potentials", "column_potentials", "slack"), ("f8", MAX_MATCHED + 1)),
    **dict.fromkeys(("owners", "way", "cells"), ("i8", MAX_MATCHED + 1)),
)

MODEL = record(
    rules="i8",
    tick="i8",  # the address of the engine's tick
    draws="i8",  # the state of the agent's own generator
    calls="i8",
    call_limit="i8",
    exhausted="?",  # a step has been refused since calls were last granted
    clock="i8",  # the address of a function that reads the thread's CPU time, or 0 with no deadline
    deadline="f8",
    is_late="?",  # no more calls fit before the deadline
    clock_read_at="f8",
    longest_stretch="f8",  # the longest recent gap between two readings of the clock, in seconds
    effort="i8",  # a rough measure of the work since the last check-in
    scenes_named="i8",
    scenes_kept="i8",  # since `next_scenes` was last emptied
    present=VIEW,
    future=VIEW,
    # Whatever reads sprites goes by these, which are the only trace of the rules' `hidden`.
    visible_count="i8",
    visible_types=("i4", MAX_TYPES),
    type_salts=("i8", MAX_TYPES),  # a random number for each type, for hashing
    mobile_count="i8",
    mobile_types=("i4", MAX_TYPES),  # the visible ones that can be in the pool
    movable_count="i8",
    movable_types=("i4", MAX_TYPES),  # the visible ones of that category
    mobile_shots="i8",  # a bit for each place in `mobile_types` that holds one of the avatar's own shots
    is_visible=("u1", MAX_TYPES),
    # What the agent has found out.
    revision="i8",  # grows whenever any of this may have changed
    seen=("u1", MAX_TYPES),
    contacts=(CONTACT_STATISTICS, MAX_TYPES),
    visits=("i4", MAX_CELLS),
    # Scenes that ticks have led to, each after its footprint.
    next_scenes=STORE,
    before_solo=OWN_PART,
    scene_memory=("u1", SCENE_BYTES + 2 * WORLD.itemsize),
    # The level graph.
    walls_block="?",
    cell_costs=("u1", MAX_CELLS),  # the extra length of a path through each cell, or IMPASSABLE
    new_costs=("u1", MAX_CELLS),
    neighbours=("i4", (MAX_CELLS, 4)),  # padded with -1
    distance_rows="i8",
    row_owners=("i4", MAX_CELLS),  # source cell + 1 of each cached row
    queue=("i4", MAX_CELLS),
    distances=("u2", MAX_DISTANCES),
    graph_changes="i8",
    answers=(ANSWER, ANSWERS_KEPT),  # the latest, to questions that a search asks again and again
    readings=(ANSWER, READINGS_KEPT),  # the same for whole measures of a tree
    move_row_owners=("i4", MAX_CELLS),
    move_distances=("u2", MAX_DISTANCES),
    matching=_MATCHING,
    # Where a numerous type's pool sprites are, by its bit in a mask: in the cells with the latest census's number.
    censuses=(record(key="i8", number="i8"), 64),
    occupied=("i8", (64, MAX_CELLS)),
    root=SIM_STATE,  # the state last observed
    imagined=SIM_STATE,  # for templates that simulate
    surveyed=(SIM_STATE, 2),
)

Model = Annotated[Any, record_type(MODEL)]
SimState = Annotated[Any, record_type(SIM_STATE)]
View = Annotated[Any, record_type(VIEW)]
Answer = Annotated[Any, record_type(ANSWER)]
Store = Annotated[Any, record_type(STORE)]
List = Annotated[Any, list_type(LIST)]
EvaluatorRecord = Annotated[Any, record_type(EVALUATOR)]

_rules_at, _model_at = record_at(Rules), record_at(Model)


@inlined
def model_of(view: View) -> Model:
    return _model_at(view.model)


@inlined
def rules_of(view: View) -> Rules:
    return _rules_at(model_of(view).rules)


@inlined
def world_of(view: View) -> World:
    return world_at(view.world)


@inlined
def rules_in(model: Model) -> Rules:
    return _rules_at(model.rules)


@inlined
def world_in(state: SimState) -> World:
    return world_at(address_of(state))


@inlined
def scene_name(model: Model, world: World) -> int:
    """A scene with no name yet gets a new one. Names hold within one model."""
    if not world.scene_name:
        model.scenes_named += 1
        world.scene_name = scramble(model.scenes_named)
    return int(world.scene_name)


@inlined
def is_of_scene(rules: Rules, sprite_type: int) -> bool:
    """Whether its sprites are the same in all worlds with one scene."""
    return not rules.own_types & bit(sprite_type)


@inlined
def answer_at(model: Model, key: int) -> Answer:
    """Where the answer to a hashed question is kept. It is there if the record has that key."""
    return model.answers[key & (ANSWERS_KEPT - 1)]
