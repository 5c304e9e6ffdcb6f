"""Playing plans out from the observed state. A plan is worth the loaded tree's value at its end, or a win or a loss."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from hyperheur.compiling.bits import random_member
from hyperheur.compiling.intrinsics import address_of, lowest_bit, record_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import copy_world, world_at
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import PLAYING, WIN, World
from hyperheur.engine.pool import legal_actions
from hyperheur.model.forward_model import Search, Simulator
from hyperheur.model.observe import draw, spend_call, try_action
from hyperheur.model.records import Context, rules_at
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
from hyperheur.trees.program import evaluate
from hyperheur.trees.tree import LARGEST_VALUE
from hyperheur.vgdl.actions import Action

MAX_PLANS = 10_001
SEARCH = Search(depth=2)  # for the two scratch worlds that a planner needs
ENDING = 10 * LARGEST_VALUE
_SEARCH_SLICE = 500  # calls between two looks at the clock

_REWARDS = record(values=("f8", MAX_PLANS))
Rewards = Annotated[Any, record_type(_REWARDS)]
_genes_at = record_at(Genes)


class Planner:
    """With `keeps_statistics`, every plan that is played out is added to the statistics tree."""

    def __init__(self, simulator: Simulator, length: int, exploration: float, keeps_statistics: bool) -> None:
        self._simulator, self._length = simulator, length
        self._new_nodes = length if keeps_statistics else -1
        self.tree, self._genes, self._rewards = Block(TREE), Block(GENES), Block(_REWARDS)
        self.tree.record["exploration"] = exploration
        self._values, self._written = self._rewards.record["values"], self._genes.record["actions"][:length]
        self.clear()

    @staticmethod
    def load_kernels() -> None:
        for entry in (clear_tree, follow_move, _play_plans, _suggest, _grow_tree, _plan_greedily):
            entry.load()

    def clear(self) -> None:
        clear_tree.call(self.tree.address)

    def follow(self, action: Action, decay: float) -> None:
        follow_move.call(self.tree.address, action, decay)

    def rewards(self, plans: Sequence[bytes | bytearray], calls: int) -> list[float]:
        """Of as many of the plans, in order, as the calls suffice for."""
        self._simulator.allow(calls)
        addresses = (self._simulator.address, self.tree.address, self._rewards.address)
        finished = _play_plans.call(*addresses, b"".join(plans), len(plans), self._length, self._new_nodes)
        return self._values[:finished].tolist()

    def suggestion(self, policy: int) -> bytes:
        _suggest.call(self._simulator.address, self.tree.address, self._genes.address, self._length, policy)
        return self._written.tobytes()

    def grow_tree(self, calls: int) -> bool:
        """A slice of open-loop MCTS; returns whether there are calls left for more."""
        self._simulator.allow(calls)
        return bool(_grow_tree.call(self._simulator.address, self.tree.address, self._genes.address, self._length))

    def greedy_plan(self, calls: int) -> bytes:
        """Each action is the best one step ahead; past the end of the game or of the calls, they are random."""
        self._simulator.allow(calls)
        _plan_greedily.call(self._simulator.address, self._genes.address, self._length)
        return self._written.tobytes()


@inlined
def _copy_of_root(context: Context) -> World:
    world = world_at(context.trial.world)
    copy_world(rules_at(context.rules), world, world_at(context.root))
    reseed(world, draw(context))
    return world


@inlined
def _reward(context: Context, world: World) -> float:
    return evaluate(context, world) if world.outcome == PLAYING else ENDING if world.outcome == WIN else -ENDING


@inlined
def _legal_at_root(context: Context) -> int:
    return legal_actions(rules_at(context.rules), world_at(context.root))


@kernel
def _play_out(context: Context, tree: StatisticsTree, plan: Genes, length: int, new_nodes: int) -> float:
    """The reward means nothing if the calls ran out. A negative `new_nodes` leaves the tree alone."""
    world, played = _copy_of_root(context), 0
    while played < length and world.outcome == PLAYING and not context.exhausted:
        spend_call(context, world, plan.actions[played])
        played += 1
    reward = _reward(context, world)
    if new_nodes >= 0 and not context.exhausted:
        add_plan(tree, plan, played, reward, new_nodes)
    return reward


@Entry
def _play_plans(
    context: Context, tree: StatisticsTree, rewards: Rewards, plans: Genes, count: int, length: int, new_nodes: int
) -> int:
    for index in range(count):
        plan = _genes_at(address_of(plans) + index * length)
        rewards.values[index] = _play_out(context, tree, plan, length, new_nodes)
        if context.exhausted:
            return index
    return count


@Entry
def _suggest(context: Context, tree: StatisticsTree, plan: Genes, length: int, policy: int) -> None:
    descend(context, tree, plan, length, _legal_at_root(context), policy)


@Entry
def _grow_tree(context: Context, tree: StatisticsTree, plan: Genes, length: int) -> int:
    pause_at = context.calls + _SEARCH_SLICE
    while context.calls < pause_at and not context.exhausted:
        descend(context, tree, plan, length, _legal_at_root(context), BY_UCB1)
        _play_out(context, tree, plan, length, 1)
    return not context.exhausted


@Entry
def _plan_greedily(context: Context, plan: Genes, length: int) -> None:
    world = _copy_of_root(context)
    trial, best_world = world_at(context.frames[1].world), world_at(context.frames[2].world)
    for step in range(length):
        plan.actions[step] = random_member(_legal_at_root(context), draw(context))
        if world.outcome != PLAYING or context.exhausted:
            continue
        todo, best, ties = _legal_at_root(context), -math.inf, 0
        while todo and not context.exhausted:
            try_action(context, trial, world, lowest_bit(todo), draw(context))
            reward = _reward(context, trial)
            if reward >= best and not context.exhausted:
                ties = ties + 1 if reward == best else 1
                if draw(context) % ties == 0:
                    best, plan.actions[step] = reward, lowest_bit(todo)
                    copy_world(rules_at(context.rules), best_world, trial)
            todo &= todo - 1
        world, best_world = best_world, world
