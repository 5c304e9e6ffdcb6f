"""Playing plans out from the observed state. A plan is worth the evaluator's value at its end, or a win or a loss.

For RHEA (Gorshkova, MSc dissertation, Maynooth 2020) and open-loop MCTS (Perez et al., GECCO 2015).
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from hyperheur.compiling.bits import random_member
from hyperheur.compiling.intrinsics import address_of, lowest_bit, record_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import (
    PLAYING,
    WIN,
    copy,
    draw,
    evaluate,
    legal_actions,
    reseed,
    step,
    try_action,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.records import SIM_STATE, EvaluatorRecord, Model, SimState
from hyperheur.search.statistics_tree import (
    BY_UCB1,
    GENES,
    TREE,
    Genes,
    StatisticsTree,
    add_plan,
    clear_tree,
    descend,
    follow_move,
)
from hyperheur.trees.tree import LARGEST_VALUE
from hyperheur.vgdl.actions import Action

MAX_PLANS = 10_001
WIN_REWARD = 10 * LARGEST_VALUE
_SEARCH_SLICE = 500  # calls between two looks at the clock

_SCRATCH = record(evaluator="i8", rewards=("f8", MAX_PLANS), played=SIM_STATE, tried=SIM_STATE, best=SIM_STATE)
Scratch = Annotated[Any, record_type(_SCRATCH)]
_genes_at, _evaluator_at = record_at(Genes), record_at(EvaluatorRecord)


class Planner:
    """With `keeps_statistics`, every plan that is played out is added to the statistics tree."""

    def __init__(
        self, model: ForwardModel, evaluator: Evaluator, length: int, exploration: float, keeps_statistics: bool
    ) -> None:
        self._model, self._evaluator, self._length = model, evaluator, length
        self._new_nodes = length if keeps_statistics else -1
        self.tree, self._genes, self._scratch = Block(TREE), Block(GENES), Block(_SCRATCH)
        self._scratch.record["evaluator"] = evaluator.address
        self.tree.record["exploration"] = exploration
        self._values, self._written = self._scratch.record["rewards"], self._genes.record["actions"][:length]
        self.clear()

    def clear(self) -> None:
        clear_tree.call(self.tree.address)

    def follow(self, action: Action, decay: float) -> None:
        follow_move.call(self.tree.address, action, decay)

    def rewards(self, plans: Sequence[bytes | bytearray], calls: int) -> list[float]:
        """Of as many of the plans, in order, as the calls suffice for."""
        arguments = (self.tree.address, b"".join(plans), len(plans), self._length, self._new_nodes)
        finished = self._model.run(_play_plans, calls, self._scratch.address, *arguments)
        return self._values[:finished].tolist()

    def suggestion(self, policy: int) -> bytes:
        self._model.run(_suggest, 0, self.tree.address, self._genes.address, self._length, policy)
        return self._written.tobytes()

    def grow_tree(self, calls: int) -> bool:
        """A slice of open-loop MCTS; returns whether there are calls left for more."""
        return bool(
            self._model.run(
                _grow_tree, calls, self._scratch.address, self.tree.address, self._genes.address, self._length
            )
        )

    def greedy_plan(self, calls: int) -> bytes:
        """Each action is the best one step ahead; past the end of the game or of the calls, they are random."""
        self._model.run(_plan_greedily, calls, self._scratch.address, self._genes.address, self._length)
        return self._written.tobytes()


@inlined
def _copy_of_root(model: Model, scratch: Scratch) -> SimState:
    state = scratch.played
    copy(model, state, model.root)
    reseed(state, draw(model))
    return state


@inlined
def _reward(model: Model, scratch: Scratch, state: SimState) -> float:
    if state.outcome == PLAYING:
        return evaluate(model, _evaluator_at(scratch.evaluator), state)
    return WIN_REWARD if state.outcome == WIN else -WIN_REWARD


@inlined
def _legal_at_root(model: Model) -> int:
    return legal_actions(model, model.root)


@kernel
def _play_out(model: Model, scratch: Scratch, tree: StatisticsTree, plan: Genes, length: int, new_nodes: int) -> float:
    """The reward means nothing if the calls ran out. A negative `new_nodes` leaves the tree alone."""
    state, played = _copy_of_root(model, scratch), 0
    while played < length and state.outcome == PLAYING and not model.exhausted:
        step(model, state, plan.actions[played])
        played += 1
    reward = _reward(model, scratch, state)
    if new_nodes >= 0 and not model.exhausted:
        add_plan(tree, plan, played, reward, new_nodes)
    return reward


@Entry
def _play_plans(
    model: Model, scratch: Scratch, tree: StatisticsTree, plans: Genes, count: int, length: int, new_nodes: int
) -> int:
    for index in range(count):
        plan = _genes_at(address_of(plans) + index * length)
        scratch.rewards[index] = _play_out(model, scratch, tree, plan, length, new_nodes)
        if model.exhausted:
            return index
    return count


@Entry
def _suggest(model: Model, tree: StatisticsTree, plan: Genes, length: int, policy: int) -> None:
    descend(model, tree, plan, length, _legal_at_root(model), policy)


@Entry
def _grow_tree(model: Model, scratch: Scratch, tree: StatisticsTree, plan: Genes, length: int) -> int:
    pause_at = model.calls + _SEARCH_SLICE
    while model.calls < pause_at and not model.exhausted:
        descend(model, tree, plan, length, _legal_at_root(model), BY_UCB1)
        _play_out(model, scratch, tree, plan, length, 1)
    return not model.exhausted


@Entry
def _plan_greedily(model: Model, scratch: Scratch, plan: Genes, length: int) -> None:
    state = _copy_of_root(model, scratch)
    trial, best_state = scratch.tried, scratch.best
    for place in range(length):
        plan.actions[place] = random_member(_legal_at_root(model), draw(model))
        if state.outcome != PLAYING or model.exhausted:
            continue
        todo, best, ties = _legal_at_root(model), -math.inf, 0
        while todo and not model.exhausted:
            try_action(model, trial, state, lowest_bit(todo), draw(model))
            reward = _reward(model, scratch, trial)
            if reward >= best and not model.exhausted:
                ties = ties + 1 if reward == best else 1
                if draw(model) % ties == 0:
                    best, plan.actions[place] = reward, lowest_bit(todo)
                    copy(model, best_state, trial)
            todo &= todo - 1
        state, best_state = best_state, state
