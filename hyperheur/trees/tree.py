"""A heuristic: a DEAP tree, in prefix order, that returns a Number."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from deap import gp

from hyperheur.displayable import Displayable
from hyperheur.trees.gp_types import NUMBER
from hyperheur.trees.registry import Member

MAX_HEIGHT, MAX_NODES = 64, 1024
LARGEST_VALUE = 1e9  # every node's value is held within plus and minus this, and NaN becomes 0


class Tree(gp.PrimitiveTree, Displayable):
    """Its primitives are named after members, and its terminals are constants."""

    type_names: tuple[str, ...] = ()  # of its game, where a user may look at it

    def __init__(self, nodes: Iterable[Any] = ()) -> None:
        super().__init__(nodes)

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for equal trees, and hashable."""
        return tuple(node.value if is_constant(node) else node.name for node in self)

    @property
    def is_well_typed(self) -> bool:
        wanted = [NUMBER]
        for node in self:
            if not wanted or getattr(node, "ret", None) is not wanted.pop():
                return False
            wanted += reversed(getattr(node, "args", ()))
        return not wanted

    def prunings(self) -> Iterator[Tree]:
        """Every tree that comes of replacing one operator on numbers by one of those numbers."""
        for place, node in enumerate(self):
            whole, start = self.searchSubtree(place), place + 1
            while node.ret is NUMBER and start < whole.stop:
                operand = self.searchSubtree(start)
                if self[start].ret is NUMBER:
                    yield Tree([*self[:place], *self[operand], *self[whole.stop :]])
                start = operand.stop

    def fold[Value](self, combine: Callable[[Any, list[Value]], Value]) -> Value:
        """Combine each node with what its children gave, from the leaves up."""
        stack: list[Value] = []
        for node in reversed(self):
            stack.append(combine(node, [stack.pop() for _ in range(node.arity)]))
        return stack.pop()

    def __repr__(self) -> str:
        return f"<Tree of {len(self)} nodes>"


def constant_node(kind: Any, value: float) -> gp.Terminal:
    return gp.Terminal(value, False, kind)


class UsersNode(gp.Primitive):
    """Of a member about which nothing may be assumed, whatever its name."""


@cache
def member_node(member: Member) -> gp.Primitive:
    return (gp.Primitive if member.is_built_in else UsersNode)(member.name, list(member.arguments), member.result)


def is_constant(node: Any) -> bool:
    return isinstance(node, gp.Terminal)
