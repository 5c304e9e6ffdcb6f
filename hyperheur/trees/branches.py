"""A tree as nested branches, for code that walks it from the root down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from hyperheur.trees.registry import Member, built_in_declarations
from hyperheur.trees.tree import Tree, is_constant, member_node


@dataclass(frozen=True, eq=False)
class Branch:
    node: Any
    children: tuple[Branch, ...] = ()

    @classmethod
    def of(cls, tree: Tree) -> Branch:
        return tree.fold(lambda node, children: cls(node, tuple(children)))

    @property
    def name(self) -> str:
        """Its member's name; a constant has none."""
        return "" if is_constant(self.node) else str(self.node.name)

    @cached_property
    def tree(self) -> Tree:
        return Tree([self.node, *(node for child in self.children for node in child.tree)])

    @cached_property
    def key(self) -> tuple[Any, ...]:
        return self.tree.key

    def terms(self) -> Iterator[Branch]:
        """What it adds up, from left to right; itself if it is no sum."""
        if self.name == "add":
            for child in self.children:
                yield from child.terms()
        else:
            yield self


def summed(terms: Sequence[Branch]) -> Branch:
    """The sum is balanced, which leaves room under the height limit."""
    half = len(terms) // 2
    add = member_node(cast(Member, built_in_declarations()["add"]))
    return Branch(add, (summed(terms[:half]), summed(terms[half:]))) if half else terms[0]


def distinct_terms(terms: Sequence[Branch]) -> list[Branch]:
    """The last term of each measure."""
    return list({(term.children[1] if term.name == "weighted" else term).key: term for term in terms}.values())
