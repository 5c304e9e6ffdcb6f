"""A resumable best-first search for a win under one sequence of seeds, with duplicates removed and its memory bounded.

States are taken by how rarely their facts have been seen, in steps of a power of two, and then by the tree's value.
A fact is a type in a cell, among states with the same counts of sprites. A state in which only the avatar has moved is
as rare as its parent, so that the avatar can walk round what it has just pushed.

After best-first width search (Lipovetzky and Geffner, AAAI 2017), with counts in place of first sightings.
"""

from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import lowest_bit, record_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import LOSS, WIN, evaluate, legal_actions, observe, pack, reseed, step, try_action, unpack
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.guards import NOBODY
from hyperheur.model.keys import avatar_key, inventory_key, joined_key, scene_key
from hyperheur.model.observe import (
    avatar_cell,
    cell_number,
    count_of,
    first_mobile,
    is_avatar_type,
    next_of,
    type_count,
)
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, EvaluatorRecord, Model, SimState
from hyperheur.search.plan_replay import LONGEST_PLAN
from hyperheur.search.ranking import PLACE, RANKING, pop, push

SEARCHING, SOLVED, FAILED, FULL = range(4)
NONE = -1
_FACTS = 1 << 21
_ALIGNMENT = 64
_SLICE_CALLS = 1000  # between two looks at the clock: new pages make some slices much slower than others
MOST_ATTEMPTS = _STAMP_BITS = 0xFF

# A node's state is played again from the nearest ancestor that has one stored.
_NODE = record(parent="i4", stored_at="i4", action="u1", rarity="u1")
_SLOT = record(key="i8")
_SEARCH = record(
    nodes="i8",
    node_count="i8",
    most_nodes="i8",
    slots="i8",
    slot_mask="i8",
    stamp="i8",  # A slot with another stamp is free, so a new stamp empties the table.
    store="i8",
    stored="i8",
    store_size="i8",
    counts_time="?",
    seed="i8",
    parents_scene="i8",
    parents_key="i8",
    plan_length="i8",
    plan=("u1", LONGEST_PLAN),
    ranking=RANKING,
    facts=("u2", _FACTS),
    parent=SIM_STATE,
    child=SIM_STATE,
)
SearchRecord = Annotated[Any, record_type(_SEARCH)]
Node = Annotated[Any, record_type(_NODE)]
_node_at, _NODE_SIZE = record_at(Node), _NODE.itemsize
_slot_at = record_at(Annotated[Any, record_type(_SLOT)])
_BYTES_PER_NODE = 2 * (_NODE.itemsize + PLACE.itemsize + 4 * _SLOT.itemsize)  # half of the memory holds states


class BestFirst:
    def __init__(self, model: ForwardModel, evaluator: Evaluator, memory: int) -> None:
        self._model, self._evaluator, self._block = model, evaluator, Block(_SEARCH)
        self._search = search = self._block.record
        self._capacity = capacity = memory // _BYTES_PER_NODE
        byte = np.dtype([("byte", "u1")])
        self._parts = nodes, places, slots, store = (
            Block(_NODE, capacity),
            Block(PLACE, capacity),
            Block(_SLOT, 4 * capacity),
            Block(byte, memory // 2 + SIM_STATE.itemsize + _ALIGNMENT),
        )
        search["nodes"], search["ranking"]["places"], search["slots"] = nodes.address, places.address, slots.address
        search["store"], search["store_size"] = store.address, memory // 2

    def begin(self, root: Block, seed: int, expected_calls: int, counts_time: bool) -> None:
        """Step n is seeded from `seed` + n.

        With `counts_time`, states at different ticks are never duplicates: timers cannot be observed.
        """
        search = self._search
        search["seed"] = seed - int(root.record["tick"])
        search["most_nodes"] = most_nodes = min(self._capacity, max(2 * expected_calls, 1000))
        search["slot_mask"] = (1 << (2 * most_nodes).bit_length()) - 1
        search["stamp"], search["counts_time"] = search["stamp"] + 1, counts_time
        search["facts"][:] = 0
        self._model.run(_begin, 0, self._evaluator.address, self._block.address, root.address)

    def search(self, calls: int) -> int:
        """A slice of work. It has FAILED if there is no win."""
        return int(self._model.run(_search, calls, self._evaluator.address, self._block.address))

    @property
    def plan(self) -> bytes:
        """From the root to the win."""
        return bytes(self._search["plan"][: self._search["plan_length"]][::-1])


@inlined
def _node(search: SearchRecord, number: int) -> Node:
    return _node_at(search.nodes + number * _NODE_SIZE)


@Entry
def _begin(model: Model, evaluator: EvaluatorRecord, search: SearchRecord, root: SimState) -> None:
    search.node_count = search.stored = search.ranking.count = 0
    _add(model, evaluator, search, root, NONE, 0, False)
    _store(model, search, _node(search, 0), root)


@Entry
def _search(model: Model, evaluator: EvaluatorRecord, search: SearchRecord) -> int:
    # The first slices are short, while the cost of a call is not yet known.
    pause_at = model.calls + min(search.node_count, _SLICE_CALLS)
    state, child = search.parent, search.child
    while search.ranking.count:
        if search.node_count + ACTION_COUNT > search.most_nodes:
            return FULL
        if model.calls >= pause_at:
            return SEARCHING
        number = pop(search.ranking)
        _restore(model, search, number, state)
        search.parents_scene = scene_key(model, state)
        search.parents_key = joined_key(search.parents_scene, avatar_key(model, state))
        todo, has_effect = legal_actions(model, state), False
        while todo and not model.exhausted:
            action, todo = lowest_bit(todo), todo & (todo - 1)
            try_action(model, child, state, action, scramble(search.seed + state.tick))
            if child.outcome == WIN:
                search.plan[0], search.plan_length = action, 1
                _list_actions(search, number, True)
                return SOLVED
            if child.outcome != LOSS and not model.exhausted:
                # If no action changes what is seen, keep the last child anyway: an unseen timer may be running.
                has_effect |= _add(model, evaluator, search, child, number, action, not todo and not has_effect)
        if model.exhausted:
            push(search.ranking, number, NONE, 0.0)
            return SEARCHING
    return FAILED


@kernel
def _list_actions(search: SearchRecord, number: int, from_root: bool) -> int:
    """Append a node's actions to the plan, last first, back to the root or to a stored state; returns that node."""
    while _node(search, number).parent != NONE if from_root else _node(search, number).stored_at == NONE:
        search.plan[search.plan_length] = _node(search, number).action
        search.plan_length, number = search.plan_length + 1, _node(search, number).parent
    return number


@kernel
def _restore(model: Model, search: SearchRecord, number: int, state: SimState) -> None:
    search.plan_length = 0
    ancestor = _node(search, _list_actions(search, number, False))
    unpack(model, state, search.store + ancestor.stored_at * _ALIGNMENT)
    for place in range(search.plan_length - 1, -1, -1):
        reseed(state, scramble(search.seed + state.tick))
        step(model, state, search.plan[place])
    # Store the state if replaying it took long. As the store fills up, it must have taken longer.
    if search.plan_length * (search.store_size - search.stored) >= 2 * search.store_size and not model.exhausted:
        _store(model, search, _node(search, number), state)


@inlined
def _store(model: Model, search: SearchRecord, node: Node, state: SimState) -> None:
    node.stored_at = search.stored // _ALIGNMENT
    size = pack(model, search.store + search.stored, state)
    search.stored += (size + _ALIGNMENT - 1) // _ALIGNMENT * _ALIGNMENT


@kernel
def _add(
    model: Model,
    evaluator: EvaluatorRecord,
    search: SearchRecord,
    state: SimState,
    parent: int,
    action: int,
    is_stalled: bool,
) -> bool:
    """Returns whether the state looks different from its parent, whose keys the search holds."""
    scene = scene_key(model, state)
    key = joined_key(scene, avatar_key(model, state))
    is_new = _is_new(search, key)
    if is_new or ((search.counts_time or is_stalled) and _is_new(search, scramble(key + state.tick))):
        _queue(
            model, evaluator, search, state, parent, action, is_new and parent != NONE and scene == search.parents_scene
        )
    return bool(key != search.parents_key)


@inlined
def _queue(
    model: Model,
    evaluator: EvaluatorRecord,
    search: SearchRecord,
    state: SimState,
    parent: int,
    action: int,
    is_walk: bool,
) -> None:
    node = _node(search, search.node_count)
    node.parent, node.stored_at, node.action = parent, NONE, action
    value, census = evaluate(model, evaluator, state), _census(model, state)
    node.rarity = _node(search, parent).rarity if is_walk else _rarity_of_scene(model, search, state, census)
    own = _rarity(search, census + avatar_cell(observe(model, state)))
    push(search.ranking, search.node_count, min(own, node.rarity), value)
    search.node_count += 1


@inlined
def _is_new(search: SearchRecord, key: int) -> bool:
    stamped, place = key & ~_STAMP_BITS | search.stamp, key >> 8
    while True:
        slot = _slot_at(search.slots + 8 * (place & search.slot_mask))
        if slot.key & _STAMP_BITS != search.stamp:
            slot.key = stamped
            return True
        if slot.key == stamped:
            return False
        place += 1


@inlined
def _census(model: Model, state: SimState) -> int:
    """A hash of what the avatar holds, and of how many sprites each type has."""
    view, census = observe(model, state), inventory_key(model, state)
    for sprite_type in range(type_count(view)):
        census = census * 1_000_003 + count_of(view, sprite_type)
    return scramble(census)


@inlined
def _rarity(search: SearchRecord, fact: int) -> int:
    """Count the fact once more; returns the bit length of its earlier count."""
    place, length = fact & (_FACTS - 1), 0
    count = int(search.facts[place])
    search.facts[place] = min(count + 1, 0xFFFF)
    while count >> length:
        length += 1
    return length


@inlined
def _rarity_of_scene(model: Model, search: SearchRecord, state: SimState, census: int) -> int:
    view, rarest = observe(model, state), _rarity(search, census - 1)
    for sprite_type in range(type_count(view)):
        sprite = NOBODY if is_avatar_type(view, sprite_type) else first_mobile(view, sprite_type)
        while sprite != NOBODY:
            rarest = min(rarest, _rarity(search, scramble(census + sprite_type + 1) + cell_number(view, sprite)))
            sprite = next_of(view, sprite)
    return rarest
