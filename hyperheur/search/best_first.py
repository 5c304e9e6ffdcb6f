"""A resumable best-first search for a win under one sequence of seeds, with duplicates removed and its memory bounded.

Two open lists take turns (Röger and Helmert, ICAPS 2010). One is ordered by the tree's value, and has most of the turns
while the best value keeps rising. The other is ordered by novelty, so that a bad tree cannot stall the search. Each
breaks its ties as the other would. A state in which only the avatar has moved is as novel as its parent, so that the
avatar can walk round what it has just pushed.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import lowest_bit, record_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.branching import branch_on
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import LOSS, NIL, PLAYING, WIN, evaluate, legal_actions, reseed, step
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.keys import avatar_key, joined_key, scene_key
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, STORE, EvaluatorRecord, Model, SimState
from hyperheur.model.store import ALIGNMENT, OVERRUN, empty, forget_scene, has_room, put_away, take_out
from hyperheur.search.futile_moves import FUTILITY, forget_futility, is_worth_trying, kind_of_move, note_result
from hyperheur.search.novelty import NOVELTY, census_of, forget_facts, sight_avatar, sight_scene
from hyperheur.search.plan_replay import LONGEST_PLAN
from hyperheur.search.ranking import PLACE, RANKING, first_rank, pop, push

SEARCHING, SOLVED, FAILED, FULL = range(4)
NONE = -1
_SLICE_CALLS = 1000  # between two looks at the clock: new pages make some slices much slower than others
_FIRST_SLICE_CALLS = 50
MOST_ATTEMPTS = _STAMP_BITS = 0xFF
_LONGEST_WAIT = 250
_LAST = 0xFF  # a rank after any novelty's
# Novelty has one turn in so many, until the best value has stood for `_PATIENCE` expansions and for half of the search.
_WHILE_RISING, _WHILE_STALLED, _PATIENCE = 16, 2, 2000

# A node's state is played again from the nearest ancestor that has one stored.
_NODE = record(
    parent="i4",
    stored_at="i4",
    action="u1",
    wait="u1",  # steps of standing still after the action
    novelty="u1",
    untried="u1",  # a bit for each action
    is_walk="?",  # It differs from its parent only in the avatar.
    is_put_off="?",  # Its untried moves seemed futile, and wait until nothing else is left.
    has_effect="?",  # Some action has changed what is seen.
)
_SLOT = record(key="i8")
_SEARCH = record(
    nodes="i8",
    node_count="i8",
    most_nodes="i8",
    slots="i8",
    slot_mask="i8",
    stamp="i8",  # A slot with another stamp is free, so a new stamp empties the table.
    store_start="i8",
    store_size="i8",
    counts_time="?",
    settles="?",
    waited="i8",  # by the newest child
    reseeds="?",
    seed="i8",
    expanding="i8",  # the node at which the calls ran out, or NONE
    expansions="i8",
    best_value="f8",
    rose_at="i8",  # the expansion that found the best value
    first_score="f8",
    best_gain="f8",
    gained_at="i8",
    latest_tick="i8",
    parents_scene="i8",
    parents_key="i8",
    plan_length="i8",
    plan=("u1", LONGEST_PLAN),
    by_value=RANKING,
    by_novelty=RANKING,
    futility=FUTILITY,
    novelty=NOVELTY,
    store=STORE,
    parent=SIM_STATE,
    child=SIM_STATE,
)
SearchRecord = Annotated[Any, record_type(_SEARCH)]
Node = Annotated[Any, record_type(_NODE)]
_node_at, _NODE_SIZE = record_at(Node), _NODE.itemsize
_slot_at = record_at(Annotated[Any, record_type(_SLOT)])
_BYTES_PER_NODE = 3 * (_NODE.itemsize + 3 * PLACE.itemsize + 4 * _SLOT.itemsize) // 2  # A third holds states.


@dataclass(frozen=True)
class Reach:
    """How far a search has come."""

    states: int
    expansions: int
    censuses: int  # the different counts of sprites and holdings among its states
    best_gain: float  # in score
    gained_at: int  # the expansion that found it
    latest_tick: int


class BestFirst:
    """`model` and `evaluator` may be replaced between searches, so that one memory serves them all."""

    def __init__(self, model: ForwardModel, evaluator: Evaluator, memory: int) -> None:
        self.model, self.evaluator, self._block = model, evaluator, Block(_SEARCH)
        self._search = search = self._block.record
        self._capacity = capacity = memory // _BYTES_PER_NODE
        byte = np.dtype([("byte", "u1")])
        self._parts = nodes, by_value, by_novelty, store = (
            Block(_NODE, capacity),
            Block(PLACE, capacity),
            Block(PLACE, 2 * capacity),  # A node returns to it with its futile moves.
            Block(byte, memory // 3 + OVERRUN),
        )
        search["nodes"], search["store_start"], search["store_size"] = nodes.address, store.address, memory // 3
        search["by_value"]["places"], search["by_novelty"]["places"] = by_value.address, by_novelty.address
        search["by_value"]["is_by_value"] = True

    def begin(
        self, root: Block, seed: int | None, expected_calls: int, counts_time: bool, settles: bool = False
    ) -> None:
        """Step n is seeded from `seed` + n. With None, chance follows from the root's own generator.

        With `counts_time`, states at different ticks are never duplicates: timers cannot be observed.
        One that `settles` stands still after each action until the scene is at rest, and so meets far fewer states.
        """
        search = self._search
        search["reseeds"], search["seed"] = seed is not None, (seed or 0) - int(root.record["tick"])
        search["settles"] = settles
        search["most_nodes"] = most_nodes = min(self._capacity, max(2 * expected_calls, 1000))
        search["slot_mask"] = (1 << (2 * most_nodes).bit_length()) - 1
        search["stamp"], search["counts_time"] = search["stamp"] % _STAMP_BITS + 1, counts_time
        if search["stamp"] == 1:
            self._slots = Block(_SLOT, 4 * self._capacity)
            search["slots"] = self._slots.address
        forget_facts(search["novelty"], most_nodes)
        self.model.run(_begin, 0, self.evaluator.address, self._block.address, root.address)

    def search(self, calls: int) -> int:
        """A slice of work. It has FAILED if no state that it can tell from the others leads to a win."""
        return int(self.model.run(_search, calls, self.evaluator.address, self._block.address))

    @property
    def plan(self) -> bytes:
        """From the root to the win."""
        return bytes(self._search["plan"][: self._search["plan_length"]][::-1])

    @property
    def reach(self) -> Reach:
        search = self._search
        counts = (search["node_count"], search["expansions"], search["novelty"]["censuses"])
        rest = (search["best_gain"], search["gained_at"], search["latest_tick"])
        return Reach(*(value.item() for value in (*counts, *rest)))


@inlined
def _node(search: SearchRecord, number: int) -> Node:
    return _node_at(search.nodes + number * _NODE_SIZE)


@Entry
def _begin(model: Model, evaluator: EvaluatorRecord, search: SearchRecord, root: SimState) -> None:
    search.node_count = search.waited = search.by_value.count = search.by_novelty.count = 0
    search.expansions = search.rose_at = search.gained_at = search.best_gain = 0
    search.expanding = NONE
    search.best_value, search.first_score, search.latest_tick = -np.inf, root.score, root.tick
    forget_futility(search.futility)
    forget_scene(search.parent)
    forget_scene(search.child)
    empty(search.store, search.store_start, search.store_size)
    _add(model, evaluator, search, root, NONE, 0)


@Entry
def _search(model: Model, evaluator: EvaluatorRecord, search: SearchRecord) -> int:
    # The first slices are short, while the cost of a call is not yet known.
    pause_at = model.calls + min(_FIRST_SLICE_CALLS + search.node_count, _SLICE_CALLS)
    while search.by_novelty.count or search.expanding != NONE:
        if search.node_count + ACTION_COUNT > search.most_nodes:
            return FULL
        if model.calls >= pause_at:
            return SEARCHING
        if search.expanding == NONE:
            search.expanding = _choose(search)
        elif _expand(model, evaluator, search, search.expanding):
            return SOLVED
        elif model.exhausted:
            return SEARCHING
        else:
            search.expanding, search.expansions = NONE, search.expansions + 1
    return FAILED


@inlined
def _choose(search: SearchRecord) -> int:
    """The node whose turn it is, or NONE if the other list has had it already."""
    is_rising = search.expansions < 2 * search.rose_at + _PATIENCE
    if search.by_value.count and (search.expansions + 1) % (_WHILE_RISING if is_rising else _WHILE_STALLED):
        is_last_resort, number = False, pop(search.by_value)
    else:
        is_last_resort, number = first_rank(search.by_novelty) == _LAST, pop(search.by_novelty)
    node = _node(search, number)
    return number if node.untried and node.is_put_off == is_last_resort else NONE


@inlined
def _expand(model: Model, evaluator: EvaluatorRecord, search: SearchRecord, number: int) -> bool:
    """Returns whether a child has won."""
    node, state, child = _node(search, number), search.parent, search.child
    _restore(model, search, number, state)
    search.parents_scene = scene_key(model, state)
    search.parents_key = joined_key(search.parents_scene, avatar_key(model, state))
    _seed_next_step(search, state)
    todo = int(node.untried)
    while todo and not model.exhausted:
        action, todo = lowest_bit(todo), todo & (todo - 1)
        kind = kind_of_move(model, state, action, node.action if node.is_walk else NONE)
        if not node.is_put_off and not is_worth_trying(search.futility, kind):
            continue
        branch_on(model, child, state, action)
        search.waited = _settle(model, search, child) if search.settles and not model.exhausted else 0
        if model.exhausted:
            return False
        node.untried &= ~(1 << action)
        search.latest_tick = max(search.latest_tick, child.tick)
        if child.outcome == WIN:
            search.plan_length = 0
            _list_move(search, action, search.waited)
            _list_actions(search, number, True)
            return True
        if child.outcome != LOSS:
            note_result(search.futility, kind, _add(model, evaluator, search, child, number, action))
    if node.untried and not model.exhausted:
        node.is_put_off = True
        push(search.by_novelty, number, _LAST, 0.0)
    return False


@inlined
def _seed_next_step(search: SearchRecord, state: SimState) -> None:
    if search.reseeds:
        reseed(state, scramble(search.seed + state.tick))


@inlined
def _step(model: Model, search: SearchRecord, state: SimState, action: int) -> None:
    _seed_next_step(search, state)
    step(model, state, action)


@kernel
def _settle(model: Model, search: SearchRecord, state: SimState) -> int:
    """Stand still until the scene stops changing; returns for how many steps."""
    earlier, scene, waited = search.parents_scene, scene_key(model, state), 0
    while scene != earlier and state.outcome == PLAYING and waited < _LONGEST_WAIT and not model.exhausted:
        _step(model, search, state, NIL)
        earlier, scene, waited = scene, scene_key(model, state), waited + 1
    return waited


@inlined
def _list_move(search: SearchRecord, action: int, wait: int) -> None:
    for _ in range(wait):
        search.plan[search.plan_length], search.plan_length = NIL, search.plan_length + 1
    search.plan[search.plan_length], search.plan_length = action, search.plan_length + 1


@kernel
def _list_actions(search: SearchRecord, number: int, from_root: bool) -> int:
    """Append a node's actions to the plan, last first, back to the root or to a stored state; returns that node."""
    while _node(search, number).parent != NONE if from_root else _node(search, number).stored_at == NONE:
        _list_move(search, _node(search, number).action, _node(search, number).wait)
        number = _node(search, number).parent
    return number


@kernel
def _restore(model: Model, search: SearchRecord, number: int, state: SimState) -> None:
    search.plan_length = 0
    ancestor = _node(search, _list_actions(search, number, False))
    take_out(model, state, search.store_start + ancestor.stored_at * ALIGNMENT)
    for place in range(search.plan_length - 1, -1, -1):
        _step(model, search, state, search.plan[place])
    # Store the state if replaying it took long. As the store fills up, it must have taken longer.
    if 2 * search.plan_length * (search.store.end - search.store.next) >= search.store_size and not model.exhausted:
        _store(model, search, _node(search, number), state)


@inlined
def _store(model: Model, search: SearchRecord, node: Node, state: SimState) -> None:
    node.stored_at = (put_away(model, search.store, state) - search.store_start) // ALIGNMENT


@kernel
def _add(
    model: Model, evaluator: EvaluatorRecord, search: SearchRecord, state: SimState, parent: int, action: int
) -> bool:
    """Returns whether the state is kept. The search holds its parent's keys."""
    scene = scene_key(model, state)
    key, is_stalled = joined_key(scene, avatar_key(model, state)), False
    if parent != NONE:
        # If no action changes what is seen, keep the last child anyway: an unseen timer may be running.
        _node(search, parent).has_effect |= key != search.parents_key
        is_stalled = not _node(search, parent).has_effect and not _node(search, parent).untried
    is_new, timed_key = _is_new(search, key), scramble(key + 2 * state.tick + is_stalled)
    if not is_new and not ((search.counts_time or is_stalled) and _is_new(search, timed_key)):
        return False
    node = _node(search, search.node_count)
    node.parent, node.stored_at, node.action, node.untried = parent, NONE, action, legal_actions(model, state)
    node.is_walk = is_new and parent != NONE and scene == search.parents_scene
    node.is_put_off = node.has_effect = False
    node.wait = search.waited
    # A state that was seen at another tick waits for novelty's turn, or the tree would take it again and again.
    _queue(model, evaluator, search, state, is_new or is_stalled)
    return True


@inlined
def _queue(model: Model, evaluator: EvaluatorRecord, search: SearchRecord, state: SimState, by_value: bool) -> None:
    number, value, census = search.node_count, evaluate(model, evaluator, state), census_of(model, state)
    node, novelty = _node(search, number), search.novelty
    node.novelty = _node(search, node.parent).novelty if node.is_walk else sight_scene(model, novelty, state, census)
    rank = min(sight_avatar(model, novelty, state, census), node.novelty)
    push(search.by_novelty, number, rank, value)
    if by_value:
        push(search.by_value, number, rank, value)
    if value > search.best_value:
        search.best_value, search.rose_at = value, search.expansions
    if state.score - search.first_score > search.best_gain:
        search.best_gain, search.gained_at = state.score - search.first_score, search.expansions
    if _is_worth_storing(search, node):
        _store(model, search, node, state)
    search.node_count += 1


@inlined
def _is_worth_storing(search: SearchRecord, node: Node) -> bool:
    """While there is room, no step need be played twice. A search that settles keeps the room for its waits."""
    if search.settles and node.parent != NONE:
        return bool(node.wait and has_room(search.store))
    return bool(4 * (search.store.next - search.store_start) < search.store_size)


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
