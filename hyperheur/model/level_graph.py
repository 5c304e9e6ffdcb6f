"""The graph that defines path distances, and the arrays that kernels read it from."""

from collections.abc import Iterable
from typing import Any

import networkx as nx
import numpy as np

from hyperheur.engine.layout import NONE
from hyperheur.model.records import IMPASSABLE

Cell = tuple[int, int]


class LevelGraph:
    """`graph` has a node (column, row) for each cell that is not a wall, joined to its four neighbours.

    A path is longer by the `toll` of each node that it passes through.
    """

    def __init__(self, columns: int, rows: int, tolls: np.ndarray[Any, Any], context: Any) -> None:
        self._columns, self._context = columns, context
        self.tolls = context["tolls"][: columns * rows]
        self.tolls[:] = tolls
        self.graph = nx.grid_2d_graph(columns, rows)
        cells = list(self.graph)
        self.graph.remove_nodes_from(map(self._cell, np.flatnonzero(tolls == IMPASSABLE).tolist()))
        self.graph.add_nodes_from(self._node(number) for number in np.flatnonzero(tolls % IMPASSABLE).tolist())
        context["distance_rows"] = len(context["distances"]) // len(cells)
        self._store(cells)

    def follow(self, tolls: np.ndarray[Any, Any], most: int | None = None) -> None:
        """Bring up to `most` cells up to date."""
        affected: set[Cell] = set()
        for number in np.flatnonzero(tolls != self.tolls)[:most].tolist():
            self.tolls[number] = tolls[number]
            column, row = cell = self._cell(number)
            around = [(column + dx, row + dy) for dx, dy in ((0, -1), (-1, 0), (0, 1), (1, 0))]
            around = [other for other in around if other in self.graph]
            if tolls[number] == IMPASSABLE:
                self.graph.remove_node(cell)
            else:
                self.graph.add_nodes_from([self._node(number)])
                self.graph.add_edges_from((cell, other) for other in around)
            affected |= {cell, *around}
        if affected:
            self._store(affected)

    def _cell(self, number: int) -> Cell:
        return number % self._columns, number // self._columns

    def _node(self, number: int) -> tuple[Cell, dict[str, int]]:
        return self._cell(number), {"toll": int(self.tolls[number])}

    def _store(self, cells: Iterable[Cell]) -> None:
        """Write these cells' neighbours into the context, and forget the distances cached there."""
        numbers, neighbours = [], []
        for cell in cells:
            around = [row * self._columns + column for column, row in self.graph.adj.get(cell, ())]
            numbers.append(cell[1] * self._columns + cell[0])
            neighbours.append(around + [NONE] * (4 - len(around)))
        self._context["neighbours"][numbers] = neighbours
        self._context["row_owners"][: len(self.tolls)] = 0
