"""A resumable best-first search for a win under one run of luck, with duplicates removed and its memory bounded.

States are taken by how rarely their facts have been seen, in steps of a power of two, and then by the tree's value.
A fact is a type in a cell, among states with the same counts of sprites. A state in which only the avatar has moved is
as rare as its parent, so that the avatar can walk round what it has just pushed.
"""

from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of, lowest_bit, record_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import pack_world, unpack_world, world_at
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import LOSS, NONE, WIN, WORLD, World
from hyperheur.engine.pool import legal_actions
from hyperheur.model.forward_model import Simulator
from hyperheur.model.keys import avatar_key, inventory_key, joined_key, scene_key
from hyperheur.model.observe import avatar_of, cell_number, spend_call, try_action
from hyperheur.model.records import ACTION_COUNT, Context, rules_at
from hyperheur.search.plan_replay import LONGEST_PLAN
from hyperheur.search.ranking import PLACE, RANKING, pop, push
from hyperheur.trees.program import evaluate

SEARCHING, SOLVED, FAILED, FULL = range(4)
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
    stamp="i8",  # slots with another are free
    store="i8",
    stored="i8",
    store_size="i8",
    counts_time="?",
    luck="i8",
    parents_scene="i8",
    parents_key="i8",
    plan_length="i8",
    plan=("u1", LONGEST_PLAN),
    ranking=RANKING,
    facts=("u2", _FACTS),
)
SearchRecord = Annotated[Any, record_type(_SEARCH)]
Node = Annotated[Any, record_type(_NODE)]
_node_at, _NODE_SIZE = record_at(Node), _NODE.itemsize
_slot_at = record_at(Annotated[Any, record_type(_SLOT)])
_BYTES_PER_NODE = 2 * (_NODE.itemsize + PLACE.itemsize + 4 * _SLOT.itemsize)  # half of the memory holds states


class BestFirst:
    def __init__(self, simulator: Simulator, memory: int) -> None:
        self._simulator, self._block = simulator, Block(_SEARCH)
        self._search = search = self._block.record
        self._capacity = capacity = memory // _BYTES_PER_NODE
        byte = np.dtype([("byte", "u1")])
        self._parts = nodes, places, slots, store = (
            Block(_NODE, capacity),
            Block(PLACE, capacity),
            Block(_SLOT, 4 * capacity),
            Block(byte, memory // 2 + WORLD.itemsize + _ALIGNMENT),
        )
        search["nodes"], search["ranking"]["places"], search["slots"] = nodes.address, places.address, slots.address
        search["store"], search["store_size"] = store.address, memory // 2

    @staticmethod
    def load_kernels() -> None:
        for entry in (_begin, _search):
            entry.load()

    def begin(self, root: Block, luck: int, expected_calls: int, counts_time: bool) -> None:
        """Step n is seeded from `luck` + n.

        With `counts_time`, states at different ticks are never duplicates: timers cannot be observed.
        """
        search = self._search
        search["luck"] = luck - int(root.record["tick"])
        search["most_nodes"] = most_nodes = min(self._capacity, max(2 * expected_calls, 1000))
        search["slot_mask"] = (1 << (2 * most_nodes).bit_length()) - 1
        search["stamp"], search["counts_time"] = search["stamp"] + 1, counts_time
        search["facts"][:] = 0
        _begin.call(self._simulator.address, self._block.address, root.address)

    def search(self, calls: int) -> int:
        """A slice of work. It has FAILED if there is no win."""
        self._simulator.allow(calls)
        return int(_search.call(self._simulator.address, self._block.address))

    @property
    def plan(self) -> bytes:
        """From the root to the win."""
        return bytes(self._search["plan"][: self._search["plan_length"]][::-1])


@inlined
def _node(search: SearchRecord, number: int) -> Node:
    return _node_at(search.nodes + number * _NODE_SIZE)


@Entry
def _begin(context: Context, search: SearchRecord, root: World) -> None:
    search.node_count = search.stored = search.ranking.count = 0
    _add(context, search, root, NONE, 0, False)
    _store(context, search, _node(search, 0), root)


@Entry
def _search(context: Context, search: SearchRecord) -> int:
    # The first slices are short, while the cost of a call is not yet known.
    rules, pause_at = rules_at(context.rules), context.calls + min(search.node_count, _SLICE_CALLS)
    world, child = world_at(context.frames[1].world), world_at(context.frames[2].world)
    while search.ranking.count:
        if search.node_count + ACTION_COUNT > search.most_nodes:
            return FULL
        if context.calls >= pause_at:
            return SEARCHING
        number = pop(search.ranking)
        _restore(context, search, number, world)
        search.parents_scene = scene_key(rules, world)
        search.parents_key = joined_key(search.parents_scene, avatar_key(rules, world))
        todo, has_effect = legal_actions(rules, world), False
        while todo and not context.exhausted:
            action, todo = lowest_bit(todo), todo & (todo - 1)
            try_action(context, child, world, action, scramble(search.luck + world.tick))
            if child.outcome == WIN:
                search.plan[0], search.plan_length = action, 1
                _list_actions(search, number, True)
                return SOLVED
            if child.outcome != LOSS and not context.exhausted:
                # Where no action shows any effect, an unseen timer may be running.
                has_effect |= _add(context, search, child, number, action, not todo and not has_effect)
        if context.exhausted:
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
def _restore(context: Context, search: SearchRecord, number: int, world: World) -> None:
    search.plan_length = 0
    ancestor = _node(search, _list_actions(search, number, False))
    unpack_world(rules_at(context.rules), world, world_at(search.store + ancestor.stored_at * _ALIGNMENT))
    for step in range(search.plan_length - 1, -1, -1):
        reseed(world, scramble(search.luck + world.tick))
        spend_call(context, world, search.plan[step])
    # The fuller the store, the longer the stretches that are played again.
    if search.plan_length * (search.store_size - search.stored) >= 2 * search.store_size and not context.exhausted:
        _store(context, search, _node(search, number), world)


@inlined
def _store(context: Context, search: SearchRecord, node: Node, world: World) -> None:
    node.stored_at = search.stored // _ALIGNMENT
    size = pack_world(rules_at(context.rules), world_at(search.store + search.stored), world)
    search.stored += (size + _ALIGNMENT - 1) // _ALIGNMENT * _ALIGNMENT


@kernel
def _add(context: Context, search: SearchRecord, world: World, parent: int, action: int, is_stalled: bool) -> bool:
    """Returns whether the state looks different from its parent, whose keys the search holds."""
    rules = rules_at(context.rules)
    scene = scene_key(rules, world)
    key = joined_key(scene, avatar_key(rules, world))
    is_new = _is_new(search, key)
    if is_new or ((search.counts_time or is_stalled) and _is_new(search, scramble(key + world.tick))):
        _queue(context, search, world, parent, action, is_new and parent != NONE and scene == search.parents_scene)
    return bool(key != search.parents_key)


@inlined
def _queue(context: Context, search: SearchRecord, world: World, parent: int, action: int, is_walk: bool) -> None:
    node = _node(search, search.node_count)
    node.parent, node.stored_at, node.action = parent, NONE, action
    value, census = evaluate(context, world), _census(context, world)
    node.rarity = _node(search, parent).rarity if is_walk else _rarity_of_scene(context, search, world, census)
    own = _rarity(search, census + cell_number(context.present, avatar_of(context.present)))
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
def _census(context: Context, world: World) -> int:
    rules = rules_at(context.rules)
    census = inventory_key(rules, world)
    for sprite_type in range(rules.type_count):
        census = census * 1_000_003 + (0 if rules.kinds[sprite_type].hidden else world.groups[sprite_type].count)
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
def _rarity_of_scene(context: Context, search: SearchRecord, world: World, census: int) -> int:
    rules, view = rules_at(context.rules), context.present
    view.world = address_of(world)
    rarest = _rarity(search, census - 1)
    for sprite_type in range(rules.type_count):
        kind = rules.kinds[sprite_type]
        handle = NONE if kind.hidden or kind.is_avatar else world.groups[sprite_type].head
        while handle != NONE:
            rarest = min(rarest, _rarity(search, scramble(census + sprite_type + 1) + cell_number(view, handle)))
            handle = world.sprites[handle].next
    return rarest
