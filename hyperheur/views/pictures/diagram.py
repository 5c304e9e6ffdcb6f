"""A tree as labelled boxes, laid out from left to right: long names then make it taller, not wider."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rich.cells import cell_len

from hyperheur.trees.branches import Branch
from hyperheur.trees.gp_types import BOOL
from hyperheur.trees.text import node_label
from hyperheur.trees.tree import Tree, is_constant
from hyperheur.views.terminal.console import plain

# Lengths are in points, for a fixed-width font.
FONT_SIZE, BOX_HEIGHT = 10.0, 17.0
TIMES = "\N{MULTIPLICATION SIGN}"
INK, LINE = "#1b1f27", "#6b7280"
_CHARACTER, _PADDING, _ROW, _GAP, _MARGIN = 0.602 * FONT_SIZE, 6.0, 22.0, 20.0, 2.0
_OPERATOR, _READING, _CONDITION, _CONSTANT = "#e8eaee", "#d6e6fb", "#fdecc8", "#ffffff"
_SYMBOLS = {
    "add": "+",
    "multiply": TIMES,
    "divide": "/",
    "less": "<",
    "both": "and",
    "either": "or",
    "negation": "not",
    "if_else": "if",
}
_CHOICE_EDGES = ("", "then", "else")

Point = tuple[float, float]


@dataclass(eq=False)
class Box:
    label: str
    colour: str
    children: list[Box] = field(default_factory=list)
    edge_label: str = ""  # on the edge from its parent
    x: float = 0.0  # its left side
    y: float = 0.0  # its middle, from the top
    width: float = 0.0

    @property
    def edge_label_x(self) -> float:
        """The middle of that label."""
        return self.x - _text_width(self.edge_label) / 2 - _PADDING / 2

    @property
    def is_weight(self) -> bool:
        return len(self.children) == 1 and self.label.endswith(TIMES)

    def walk(self) -> Iterator[Box]:
        yield self
        for child in self.children:
            yield from child.walk()


class Diagram:
    """Unless `every_node` is set, a sum is one box and constants stand in the box of the member that takes them."""

    def __init__(self, tree: Tree, type_names: Sequence[str], every_node: bool = False) -> None:
        self._type_names, self._every_node, self._rows = type_names, every_node, 0
        self.root = self._box(Branch.of(tree))
        self._place(self.root, _MARGIN, _text_width(self.root.label))
        self.boxes = list(self.root.walk())
        self.width = max(box.x + box.width for box in self.boxes) + _MARGIN
        self.height = max(box.y for box in self.boxes) + BOX_HEIGHT / 2 + _MARGIN

    def edges(self) -> Iterator[list[Point]]:
        """The corners of each line from a box to a child."""
        for box in self.boxes:
            side = box.x + box.width
            for child in box.children:
                yield [(side, box.y), (side + _GAP / 2, box.y), (side + _GAP / 2, child.y), (child.x, child.y)]

    def _label(self, branch: Branch) -> str:
        return plain(node_label(branch.node, self._type_names))

    def _box(self, branch: Branch) -> Box:
        label, children = self._label(branch), list(branch.children)
        constants = [self._label(child) for child in children if is_constant(child.node)]
        if self._every_node:
            pass
        elif branch.name == "constant":
            return Box(constants[0], _CONSTANT)
        elif branch.name == "weighted":
            label, children = f"{constants[0]} {TIMES}", children[1:]
        elif branch.name in _SYMBOLS:
            label, children = _SYMBOLS[branch.name], list(branch.terms()) if branch.name == "add" else children
        elif constants and len(constants) == len(children):
            label, children = f"{label}({', '.join(constants)})", []
        boxes = [self._box(child) for child in children]
        for box, edge_label in zip(boxes, _CHOICE_EDGES if branch.name == "if_else" else (), strict=False):
            box.edge_label = edge_label
        return Box(label, _colour(branch), boxes)

    def _place(self, box: Box, x: float, label_width: float) -> None:
        box.x, box.width = x, label_width + 2 * _PADDING
        # The weights of one sum get one width, so that what they weigh lines up.
        weight = max((_text_width(child.label) for child in box.children if child.is_weight), default=0)
        edge_label = max((_text_width(child.edge_label) for child in box.children), default=0)
        for child in box.children:
            self._place(
                child, x + box.width + _GAP + edge_label, weight if child.is_weight else _text_width(child.label)
            )
        if box.children:
            box.y = (box.children[0].y + box.children[-1].y) / 2
        else:
            box.y = _MARGIN + BOX_HEIGHT / 2 + self._rows * _ROW
            self._rows += 1


def _colour(branch: Branch) -> str:
    if is_constant(branch.node):
        return _CONSTANT
    if branch.node.ret is BOOL:
        return _CONDITION
    return _OPERATOR if branch.name in (*_SYMBOLS, "weighted", "constant", "smaller", "larger") else _READING


def _text_width(text: str) -> float:
    return cell_len(text) * _CHARACTER
