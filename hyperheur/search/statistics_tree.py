"""An open-loop tree of visits and summed rewards, by sequence of actions. UCB1 is from Auer et al., 2002."""

import math
from typing import Annotated, Any

from hyperheur.compiling.bits import random_member
from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.forward import (
    draw,
)
from hyperheur.model.records import ACTION_COUNT, Model

MAX_PLAN_LENGTH = 2001
MAX_TREE_NODES = 1 << 20  # once it is full, the tree counts on but stops growing
BY_MEAN, BY_UCB1, BY_VISITS = range(3)
NO_NODE = 0
_NOISE = 1e-6 / (1 << 32)

NODE = record(children=("i4", ACTION_COUNT), visits="f8", total="f8")
# The nodes lie in one half of the array, and move to the other at each new root, which leaves the rest behind.
TREE = record(root="i8", size="i8", exploration="f8", least="f8", greatest="f8", nodes=(NODE, 1 + 2 * MAX_TREE_NODES))
GENES = record(actions=("u1", MAX_PLAN_LENGTH))

StatisticsTree = Annotated[Any, record_type(TREE)]
Node = Annotated[Any, record_type(NODE)]
Genes = Annotated[Any, record_type(GENES)]


@inlined
def _new_node(tree: StatisticsTree) -> int:
    number = tree.root + tree.size
    tree.size += 1
    node = tree.nodes[number]
    node.visits = node.total = 0.0
    for action in range(ACTION_COUNT):
        node.children[action] = NO_NODE
    return number


@Entry
def clear_tree(tree: StatisticsTree) -> None:
    tree.root, tree.size, tree.least, tree.greatest = 1, 0, math.inf, -math.inf
    _new_node(tree)


@kernel
def add_plan(tree: StatisticsTree, plan: Genes, length: int, reward: float, new_nodes: int) -> None:
    """Count a reward at the root and along the plan, making at most `new_nodes` nodes."""
    tree.least, tree.greatest = min(tree.least, reward), max(tree.greatest, reward)
    node = tree.nodes[tree.root]
    for step in range(length + 1):
        node.visits += 1
        node.total += reward
        if step == length:
            return
        if node.children[plan.actions[step]] == NO_NODE:
            if new_nodes == 0 or tree.size == MAX_TREE_NODES:
                return
            node.children[plan.actions[step]] = _new_node(tree)
            new_nodes -= 1
        node = tree.nodes[node.children[plan.actions[step]]]


@Entry
def follow_move(tree: StatisticsTree, action: int, decay: float) -> None:
    """Make the played child the root, and multiply all visits and rewards by `decay`."""
    kept = tree.nodes[tree.root].children[action]
    tree.root, tree.size = 1 + MAX_TREE_NODES if tree.root == 1 else 1, 0
    _new_node(tree)
    if kept == NO_NODE:
        return
    # Until its turn comes, a new node's first child holds the number of the old node that it is to copy.
    tree.nodes[tree.root].children[0] = kept
    copied = 0
    while copied < tree.size:
        node = tree.nodes[tree.root + copied]
        old = tree.nodes[node.children[0]]
        node.visits, node.total, node.children[0] = old.visits * decay, old.total * decay, NO_NODE
        for child in range(ACTION_COUNT):
            if old.children[child] != NO_NODE:
                node.children[child] = _new_node(tree)
                tree.nodes[node.children[child]].children[0] = old.children[child]
        copied += 1


@inlined
def _merit(tree: StatisticsTree, node: Node, child: Node, policy: int) -> float:
    if policy == BY_VISITS:
        return child.visits
    mean = child.total / child.visits
    if policy == BY_MEAN:
        return mean
    scaled = (mean - tree.least) / (tree.greatest - tree.least) if tree.greatest > tree.least else 0.0
    return scaled + tree.exploration * math.sqrt(2 * math.log(max(node.visits, 1.0)) / child.visits)


@inlined
def _pick(model: Model, tree: StatisticsTree, node: Node, legal: int, policy: int) -> int:
    """UCB1 tries an unvisited action first; the other policies take one only if all are."""
    best, chosen, unvisited = -math.inf, -1, 0
    while legal:
        action = lowest_bit(legal)
        legal &= legal - 1
        child = tree.nodes[node.children[action]]
        if child.visits > 0:
            merit = _merit(tree, node, child, policy) + (draw(model) & 0xFFFFFFFF) * _NOISE
            if merit > best:
                best, chosen = merit, action
        else:
            unvisited |= 1 << action
    return random_member(unvisited, draw(model)) if chosen < 0 or (unvisited and policy == BY_UCB1) else chosen


@kernel
def descend(model: Model, tree: StatisticsTree, plan: Genes, length: int, legal: int, policy: int) -> None:
    """Write the plan that a policy follows down the tree; below the tree's edge, its actions are random."""
    number = tree.root
    for step in range(length):
        if number == NO_NODE:
            plan.actions[step] = random_member(legal, draw(model))
        else:
            plan.actions[step] = _pick(model, tree, tree.nodes[number], legal, policy)
            number = tree.nodes[number].children[plan.actions[step]]
