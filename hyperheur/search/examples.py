"""The states that a lookahead would choose among, stored with the one that a demonstration went on to.

After Chrestien et al., "Optimize Planning Heuristics to Rank, not to Estimate Cost-to-Goal", NeurIPS 2023.
"""

from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.intrinsics import lowest_bit, start_of
from hyperheur.compiling.jit import Block, Entry, inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import PLAYING, copy, draw, evaluate, legal_actions, pack, reseed, step, unpack
from hyperheur.model.forward_model import MEMORY, ForwardModel, Memory, recall
from hyperheur.model.keys import state_key
from hyperheur.model.observation import UNLIMITED
from hyperheur.model.records import SIM_STATE, EvaluatorRecord, Model, SimState

STEPS = 3
_MOST_DECISIONS, _MOST_STATES, _MOST_RIVALS = 1024, 1 << 15, 216
_ROOM_TO_EXPAND = 1 << 23

_EXAMPLES = record(
    store="i8",
    store_size="i8",
    stored="i8",
    decision_count="i8",
    state_count="i8",
    decisions=(record(memory=MEMORY, stop="i8"), _MOST_DECISIONS),
    places=("i8", _MOST_STATES),  # of the packed states
    values=("f8", _MOST_STATES),
    seeds=("i8", STEPS),
    layer_sizes=("i8", 2),
    layers=(record(key="i8", place="i8"), 2 * _MOST_RIVALS),
    scratch=SIM_STATE,
    passing=("u1", _ROOM_TO_EXPAND + SIM_STATE.itemsize),  # the packed states of the first two steps
)
ExamplesRecord = Annotated[Any, record_type(_EXAMPLES)]


class LevelExamples:
    """Decisions on one level. Of each decision's states, the first is the demonstration's."""

    def __init__(self, model: ForwardModel, most_bytes: int) -> None:
        self.model, self._block = model, Block(_EXAMPLES)
        self._store = Block(np.dtype([("byte", "u1")]), most_bytes + SIM_STATE.itemsize)
        self._record = self._block.record
        self._record["store"], self._record["store_size"] = self._store.address, most_bytes
        self._memories: list[Memory] = []  # The record holds their addresses.

    def add(self, actions: bytes) -> None:
        """From the state that the model has observed. A decision with no rival, or with no room, is left out."""
        memory, count = self.model.memory, int(self._record["decision_count"])
        plan = sum(action << 3 * place for place, action in enumerate(actions))
        if count < _MOST_DECISIONS and self.model.run(_add, UNLIMITED, self._block.address, plan):
            self._record["decisions"][count]["memory"] = memory.addresses
            self._memories.append(memory)

    @property
    def sizes(self) -> np.ndarray[Any, Any]:
        """How many states each decision has."""
        return np.diff(self._record["decisions"]["stop"][: len(self._memories)], prepend=0)

    def values(self, evaluator: Evaluator, calls: int = UNLIMITED) -> np.ndarray[Any, Any]:
        """Of every state, with the memory of its decision. The array is valid until the next call.

        Templates that simulate may make `calls`; if they want more, the model is exhausted.
        """
        self.model.run(_evaluate_all, calls, evaluator.address, self._block.address)
        return self._record["values"][: self._record["state_count"]]


@inlined
def _keep(model: Model, examples: ExamplesRecord, state: SimState) -> bool:
    if examples.stored >= examples.store_size or examples.state_count == _MOST_STATES:
        return False
    examples.places[examples.state_count] = examples.store + examples.stored
    examples.stored += pack(model, examples.store + examples.stored, state)
    examples.state_count += 1
    return True


@inlined
def _is_new(examples: ExamplesRecord, layer: int, key: int) -> bool:
    for index in range(examples.layer_sizes[layer]):
        if examples.layers[layer * _MOST_RIVALS + index].key == key:
            return False
    examples.layers[layer * _MOST_RIVALS + examples.layer_sizes[layer]].key = key
    examples.layer_sizes[layer] += 1
    return True


@Entry
def _add(model: Model, examples: ExamplesRecord, plan: int) -> int:
    state, first, stored = examples.scratch, examples.state_count, examples.stored
    copy(model, state, model.root)
    for depth in range(STEPS):
        examples.seeds[depth] = draw(model)
        reseed(state, examples.seeds[depth])
        step(model, state, plan >> 3 * depth & 7)
    if state.outcome != PLAYING or not _keep(model, examples, state):
        return False
    chosen, passing = state_key(model, state), start_of(examples.passing)
    examples.layer_sizes[0], examples.layers[0].place = 1, passing
    used = pack(model, passing, model.root)
    for depth in range(STEPS):
        parents, children = depth & 1, ~depth & 1
        examples.layer_sizes[children] = 0
        for index in range(examples.layer_sizes[parents]):
            place = examples.layers[parents * _MOST_RIVALS + index].place
            unpack(model, state, place)
            todo = legal_actions(model, state)
            while todo and used < _ROOM_TO_EXPAND:
                unpack(model, state, place)
                reseed(state, examples.seeds[depth])
                step(model, state, lowest_bit(todo))
                todo, key = todo & (todo - 1), state_key(model, state)
                if state.outcome != PLAYING or not _is_new(examples, children, key):
                    continue
                if depth < STEPS - 1:
                    examples.layers[children * _MOST_RIVALS + examples.layer_sizes[children] - 1].place = passing + used
                    used += pack(model, passing + used, state)
                elif key != chosen:
                    _keep(model, examples, state)
    if examples.state_count == first + 1:
        examples.state_count, examples.stored = first, stored
        return False
    examples.decisions[examples.decision_count].stop = examples.state_count
    examples.decision_count += 1
    return True


@Entry
def _evaluate_all(model: Model, evaluator: EvaluatorRecord, examples: ExamplesRecord) -> None:
    start = 0
    for number in range(examples.decision_count):
        decision = examples.decisions[number]
        recall(model, decision.memory)
        for index in range(start, decision.stop):
            unpack(model, examples.scratch, examples.places[index])
            examples.values[index] = evaluate(model, evaluator, examples.scratch)
        start = decision.stop
