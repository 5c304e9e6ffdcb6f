"""The records in which one agent does its thinking. Templates see only a `View`, through the observation kernels."""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import record_at
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import list_type, record, record_type
from hyperheur.engine.copying import world_at
from hyperheur.engine.layout import Rules, World
from hyperheur.vgdl.limits import MAX_CELLS, MAX_TYPES

MAX_DEPTH = 8
MAX_NODES = 1024
MAX_ARGUMENTS = 6
MAX_LISTS = 16
MAX_LIST_LENGTH = 1 << 17
MAX_DISTANCES = 1 << 23
MEMO_SIZE = 1 << 12
ACTION_COUNT = 6
IMPASSABLE = 255
# Registers: the view's address, then each list's, then one for each node of the tree.
FIRST_LIST_REGISTER, FIRST_NODE_REGISTER = 1, 1 + MAX_LISTS

VIEW = record(context="i8", world="i8", is_future="?")
LIST = record(count="i8", items=("f8", MAX_LIST_LENGTH))
INSTRUCTION = record(address="i8", shape="i2", result="i2", fills="i2", arguments=("i2", MAX_ARGUMENTS))
FRAME = record(world="i8", seed="i8", key="i8", todo="i8", action="i8", own="f8", best="f8", total="f8", seen="i8")
MEMO = record(key="i8", pass_number="i8", value="f8")
SEARCH = record(depth="i8", merge="?", mean_backup="?", path_weight="f8")
TRIAL = record(
    world="i8",
    seed="i8",
    horizon="i8",
    coast="i8",
    steps="i8",
    outcome="i8",
    score="f8",
    early_score="f8",
    novelty="f8",
    contacts="i8",
    changes="i8",
    first_value="f8",
    last_value="f8",
    first_health="i8",
    last_health="i8",
    cleared="f8",
    coasted="i8",
    later_outcome="i8",
    later_score="f8",
)
# What contact with a type has done lately, each from 0 (never) to 1 (always).
LORE = record(pays="f4", harms="f4", blocks="f4", pays_when_shot="f4", known="u1")

CONTEXT = record(
    rules="i8",
    tick="i8",  # the address of the engine's tick
    root="i8",  # the address of the world last observed
    noise="i8",  # the agent's own generator
    calls="i8",
    call_limit="i8",
    exhausted="?",
    clock="i8",  # the address of a function that reads the thread's CPU time, or 0 with no deadline
    deadline="f8",
    is_late="?",  # no more calls fit before the deadline
    clock_read_at="f8",
    longest_stretch="f8",  # of late, in seconds between two readings of the clock
    effort="i8",  # a rough measure of the work since the last check-in
    pass_number="i8",
    instruction_count="i8",
    present=VIEW,
    future=VIEW,
    search=SEARCH,
    trial=TRIAL,
    action_values=("f8", ACTION_COUNT),
    frames=(FRAME, MAX_DEPTH + 1),
    seen=("u1", MAX_TYPES),
    lore=(LORE, MAX_TYPES),
    registers=("f8", FIRST_NODE_REGISTER + MAX_NODES),
    instructions=(INSTRUCTION, MAX_NODES),
    memo=(MEMO, MEMO_SIZE),
    visits=("i4", MAX_CELLS),
    trial_visits=("i4", MAX_CELLS),
    walls_block="?",
    charted=("u1", MAX_CELLS),  # the tolls as last observed; the level graph catches up with them
    tolls=("u1", MAX_CELLS),  # the extra length of a path through each cell, or IMPASSABLE
    neighbours=("i4", (MAX_CELLS, 4)),  # in the level graph, padded with NONE
    distance_rows="i8",
    row_owners=("i4", MAX_CELLS),  # source cell + 1 of each cached row
    queue=("i4", MAX_CELLS),
    distances=("u2", MAX_DISTANCES),
    lists=(LIST, MAX_LISTS),
)

Context = Annotated[Any, record_type(CONTEXT)]
View = Annotated[Any, record_type(VIEW)]
List = Annotated[Any, list_type(LIST)]

rules_at, _context_at = record_at(Rules), record_at(Context)


@inlined
def context_of(view: View) -> Context:
    return _context_at(view.context)


@inlined
def rules_of(view: View) -> Rules:
    return rules_at(context_of(view).rules)


@inlined
def world_of(view: View) -> World:
    return world_at(view.world)
