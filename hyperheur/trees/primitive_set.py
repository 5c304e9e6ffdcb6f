"""A strongly typed DEAP primitive set, and the growing of random trees from it."""

import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deap import gp

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.trees.gp_types import (
    CATEGORY,
    CATEGORY_NAMES,
    CONSTANT_TYPES,
    CORNER,
    CORNER_NAMES,
    NUMBER,
    SPRITE_TYPE,
    WEIGHT,
)
from hyperheur.trees.registry import Hook, Member
from hyperheur.trees.tree import LARGEST_VALUE, constant_node, member_node

_SIGNIFICANT_DIGITS = 3
_LARGEST_GROWTH = 200


class PrimitiveSet(gp.PrimitiveSetTyped):
    """What evolution may build trees from. Its random choices come from `random`, as DEAP's own do."""

    def __init__(
        self,
        name: str,
        summary: str,
        catalogue: Mapping[str, Member | Hook],
        odds: Mapping[str, float],
        signs: Mapping[str, float],
        ranges: Mapping[str, tuple[float, float]],
        files: Sequence[Path] = (),
    ) -> None:
        super().__init__(name, [], NUMBER)
        self.summary, self.odds, self.ranges = summary, dict(odds), dict(ranges)
        self.signs = dict(signs)  # the chance that a new term of that member has a positive weight
        self.files = tuple(files)  # the user's own, from which it was read
        # A typed or saved tree may use anything in the catalogue, not only the set's members.
        self.catalogue = {key: declared for key, declared in catalogue.items() if isinstance(declared, Member)}
        self.hooks = {key: declared for key, declared in catalogue.items() if isinstance(declared, Hook)}
        self.members = [self.catalogue[key] for key in odds]
        for member in self.members:
            self.addPrimitive(member.function, list(member.arguments), member.result, member.name)
        self.least_heights = _least_heights(self.members)
        self._choices: dict[tuple[Any, int], tuple[list[Member], list[float]]] = {}
        self._refuse_dead_ends()

    def compile_members(self) -> None:
        for member in self.members:
            member.entry.load()

    def hook(self, role: str, name: str, others: Sequence[str] = ()) -> Any:
        """The plug-in's function of that role and name. `others` are also valid, and are offered in the error."""
        functions = {key: hook.function for key, hook in self.hooks.items() if hook.role == role}
        if name not in functions:
            raise HyperheurError(f"unknown {role} {name!r}. {suggestion(name, [*functions, *others])}")
        return functions[name]

    def grow(self, kind: Any, height: int, sprite_types: Sequence[int]) -> list[Any]:
        """The nodes of a random subtree, no higher than `height` unless its type needs more.

        DEAP's generators fail on a type that lacks terminals or primitives; this one knows each type's least height.
        """
        nodes: list[Any] = []
        pending = [(kind, height)]
        while pending:
            kind, room = pending.pop()
            if kind in CONSTANT_TYPES:
                nodes.append(self.random_constant(kind, sprite_types))
                continue
            room = max(room if len(nodes) < _LARGEST_GROWTH else 0, self.least_heights[kind])
            (member,) = random.choices(*self._fitting(kind, room))
            if member.name in self.signs and nodes and nodes[-1].ret is WEIGHT:
                sign = 1 if random.random() < self.signs[member.name] else -1
                nodes[-1] = weight_node(math.copysign(nodes[-1].value, sign))
            nodes.append(member_node(member))
            pending += [(argument, room - 1) for argument in reversed(member.arguments)]
        return nodes

    def random_constant(self, kind: Any, sprite_types: Sequence[int]) -> gp.Terminal:
        if kind is WEIGHT:
            low, high = self.ranges["weight"]
            return weight_node(random.choice((-1, 1)) * low * (high / low) ** random.random())
        if kind is SPRITE_TYPE:
            return constant_node(kind, random.choice(sprite_types))
        if kind is CATEGORY:
            return constant_node(kind, random.randrange(1, len(CATEGORY_NAMES)))
        if kind is CORNER:
            return constant_node(kind, random.randrange(len(CORNER_NAMES)))
        low, high = self.ranges[kind.__name__.lower()]
        return constant_node(kind, random.randint(int(low), int(high)))

    def _fitting(self, kind: Any, room: int) -> tuple[list[Member], list[float]]:
        if (kind, room) not in self._choices:
            members = [m for m in self.members if m.result is kind and _height(m, self.least_heights) <= room]
            self._choices[kind, room] = members, [self.odds[member.name] for member in members]
        return self._choices[kind, room]

    def _refuse_dead_ends(self) -> None:
        needs = [(member.name, kind) for member in self.members for kind in member.arguments]
        missing = [(user, kind) for user, kind in [*needs, ("every tree", NUMBER)] if kind not in self.least_heights]
        if not missing:
            return
        # Name the root cause: a type that nothing makes, before those that only depend on it.
        user, kind = min(missing, key=lambda need: any(member.result is need[1] for member in self.members))
        makers = [name for name, member in self.catalogue.items() if member.result is kind and name not in self.odds]
        advice = f" Add one of: {', '.join(makers)}." if makers else ""
        raise HyperheurError(
            f"primitive set {self.name!r}: no finite tree has the type {kind}, which {user} needs.{advice}"
        )


def weight_node(value: float) -> gp.Terminal:
    """Evolved weights keep few digits, so that formulas stay readable."""
    return constant_node(WEIGHT, float(f"{max(-LARGEST_VALUE, min(value, LARGEST_VALUE)):.{_SIGNIFICANT_DIGITS}g}"))


def _height(member: Member, least_heights: Mapping[Any, int]) -> float:
    return max((1 + least_heights.get(kind, math.inf) for kind in member.arguments), default=0)


def _least_heights(members: list[Member]) -> dict[Any, int]:
    heights = dict.fromkeys(CONSTANT_TYPES, 0)
    while lower := [m for m in members if _height(m, heights) < heights.get(m.result, math.inf)]:
        lowest = min(lower, key=lambda member: _height(member, heights))
        heights[lowest.result] = int(_height(lowest, heights))
    return heights
