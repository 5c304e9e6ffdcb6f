"""A smaller tree with the same values: constants folded, like terms collected, dead branches dropped.

Every node's value is clamped, so terms are regrouped only where no clamp can act. That rests on one assumption: a
built-in template reads at most ORDINARY_READING. Regrouping also rounds differently, so it is not done in a condition,
a divisor or an argument of a user's member, where the last digit could change the result by any amount.
"""

import math
from collections.abc import Hashable
from functools import reduce
from typing import Any, cast

from hyperheur.trees.branches import Branch
from hyperheur.trees.gp_types import BOOL, MEASURE, WEIGHT
from hyperheur.trees.registry import Member, built_in_declarations
from hyperheur.trees.tree import LARGEST_VALUE, MAX_HEIGHT, Tree, UsersNode, constant_node, is_constant, member_node

ORDINARY_READING = 1e6
_UNBOUNDED = ("product", "quotient")  # aggregations that reach LARGEST_VALUE in ordinary games
_SIMULATING = ("score_after",)  # two readings of one state may differ
_FOLDED = ("add", "multiply", "divide", "smaller", "larger", "less", "both", "either", "negation")
_DIGITS = 13  # of a collected weight, so that 0.1 + 0.2 is 0.3

_Term = tuple[float, Branch | None]  # a factor, and the measure or number that it scales; None is 1


def simplify(tree: Tree) -> Tree:
    """It runs no user's code, and the result is never larger."""
    root = Branch.of(tree)
    regrouped = _simplified(root, may_round=True).tree
    return regrouped if regrouped.height <= MAX_HEIGHT else _simplified(root, may_round=False).tree


def _built_in(name: str) -> Member:
    return cast(Member, built_in_declarations()[name])


def _apply(name: str, *children: Branch) -> Branch:
    return Branch(member_node(_built_in(name)), children)


def _weight(value: float) -> Branch:
    return Branch(constant_node(WEIGHT, min(max(value, -LARGEST_VALUE), LARGEST_VALUE) + 0.0))


def _number(value: float) -> Branch:
    return _apply("constant", _weight(value))


def _truth(value: bool) -> Branch:
    """Trees have no Bool constants."""
    return _apply("less", _number(0), _number(value))


def _known(branch: Branch) -> float | None:
    """The value of a simplified branch, if it is the same in every state."""
    if branch.name == "constant":
        return float(branch.children[0].node.value)
    if branch.name == "less" and all(child.name == "constant" for child in branch.children):
        return _computed(branch)
    return None


def _computed(branch: Branch) -> float:
    return cast(Any, _built_in(branch.name).function)(*map(_known, branch.children))


def _second_goal_bonus() -> float:
    return cast(Any, _built_in("first_while").function)(False, 0.0, 0.0)


def _is_users(branch: Branch) -> bool:
    return isinstance(branch.node, UsersNode)


def _identity(branch: Branch) -> Hashable:
    """Equal for branches that are sure to have equal values. A user's template may simulate."""
    may_vary = any(_is_users(each) or each.name in _SIMULATING for each in _below(branch))
    return object() if may_vary else branch.tree.key


def _simplified(branch: Branch, may_round: bool) -> Branch:
    is_smooth = may_round and branch.node.ret is not BOOL and not _is_users(branch)
    children = [
        _simplified(child, is_smooth and (branch.name, place) != ("divide", 1))
        for place, child in enumerate(branch.children)
    ]
    branch = _pruned(Branch(branch.node, tuple(children)))
    if may_round and branch.name in ("add", "multiply") and _reach(branch) < LARGEST_VALUE:
        return min(_collected(branch), branch, key=lambda each: len(each.tree))
    return branch


def _pruned(branch: Branch) -> Branch:
    """The rules that change no bit of the value."""
    if _is_users(branch):
        return branch
    children = branch.children
    known = [_known(child) for child in children]
    if branch.name in _FOLDED and None not in known:
        return _truth(bool(_computed(branch))) if branch.node.ret is BOOL else _number(_computed(branch))
    match branch.name, known:
        case "weighted", _ if children[0].node.value == 0:
            return _number(0)
        case ("multiply", [0, _] | [_, 0]):
            return _number(0)
        case "divide", [_, 0]:
            return _number(1)
        case ("add" | "either", [_, 0]) | ("multiply" | "divide" | "both", [_, 1]):
            return children[0]
        case ("add" | "either", [0, _]) | ("multiply" | "both", [1, _]) | ("if_else", [1, _, _]):
            return children[1]
        case "if_else", [0, _, _]:
            return children[2]
        case "first_while", [1, _, _]:
            return children[1]
        case "first_while", [0, _, _]:
            return _pruned(_apply("add", children[2], _number(_second_goal_bonus())))
        case ("both", [0, _] | [_, 0]) | ("either", [1, _] | [_, 1]):
            return _truth(branch.name == "either")
        case "negation", _ if children[0].name == "negation":
            return children[0].children[0]
        case "if_else", _:
            return _pruned_choice(*children)
        case "smaller" | "larger" | "both" | "either", _ if _are_equal(*children):
            return children[0]
        case "divide", _ if _are_equal(*children):
            return _number(1)  # also for 0 / 0
        case "less", _ if _are_equal(*children):
            return _truth(False)
    return branch


def _are_equal(one: Branch, other: Branch) -> bool:
    return _identity(one) == _identity(other)


def _pruned_choice(condition: Branch, then: Branch, otherwise: Branch) -> Branch:
    if condition.name == "negation":
        condition, then, otherwise = condition.children[0], otherwise, then
    if then.name == "if_else" and _are_equal(condition, then.children[0]):
        then = then.children[1]
    if otherwise.name == "if_else" and _are_equal(condition, otherwise.children[0]):
        otherwise = otherwise.children[2]
    return then if _are_equal(then, otherwise) else _apply("if_else", condition, then, otherwise)


def _reach(branch: Branch) -> float:
    """A bound on the size of its value, were it not clamped."""
    if is_constant(branch.node):
        return abs(float(branch.node.value))
    match branch.name:
        case "add":
            return sum(map(_reach, branch.children))
        case "constant" | "weighted" | "multiply":
            return math.prod(min(_reach(child), LARGEST_VALUE) for child in branch.children)
        case "smaller" | "larger" | "if_else":
            return max(map(_reach, branch.children[-2:]))
        case "first_while" if not _is_users(branch):
            return max(map(_reach, branch.children[-2:])) + _second_goal_bonus()
    is_wild = branch.name in ("divide", *_UNBOUNDED) or any(map(_is_users, _below(branch)))
    return LARGEST_VALUE if is_wild else ORDINARY_READING


def _below(branch: Branch) -> list[Branch]:
    return [branch, *(each for child in branch.children for each in _below(child))]


def _scaled_terms(branch: Branch, factor: float) -> list[_Term]:
    # A branch that may be clamped at LARGEST_VALUE is not split into terms, as that would change its value.
    match branch.name if _reach(branch) < LARGEST_VALUE else "", branch.children:
        case "add", children:
            return [term for child in children for term in _scaled_terms(child, factor)]
        case "constant", [value]:
            return [(factor * value.node.value, None)]
        case "weighted", [weight, measure]:
            return [(factor * weight.node.value, measure)]
        case "multiply", children:
            for one, other in (children, children[::-1]):
                if (scale := _known(one)) is not None:
                    return _scaled_terms(other, factor * scale)
    return [(factor, branch)]


def _collected(branch: Branch) -> Branch:
    alike: dict[Hashable, list[_Term]] = {}
    for term in _scaled_terms(branch, 1.0):
        alike.setdefault(term[1] and _identity(term[1]), []).append(term)
    terms = []
    for group in alike.values():
        factors, scaled = [factor for factor, _ in group], group[0][1]
        largest = max(map(abs, factors))
        factor = round(math.fsum(factors), _DIGITS - math.ceil(math.log10(largest))) if largest else 0.0
        if abs(factor) > LARGEST_VALUE:
            return branch
        if factor:
            terms.append(_term(factor, scaled))
    return reduce(lambda total, term: _apply("add", total, term), terms) if terms else _number(0)


def _term(factor: float, scaled: Branch | None) -> Branch:
    if scaled is None:
        return _number(factor)
    if scaled.node.ret is MEASURE:
        return _apply("weighted", _weight(factor), scaled)
    return scaled if factor == 1 else _apply("multiply", _number(factor), scaled)
