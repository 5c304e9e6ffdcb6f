"""The networkx graph that defines path distances. Kernels search a table of its edges."""

from functools import lru_cache
from typing import Any

import networkx as nx
import numpy as np

from hyperheur.model.records import IMPASSABLE


@lru_cache(maxsize=8)
def _grid(columns: int, rows: int) -> nx.Graph:
    return nx.grid_2d_graph(columns, rows)


@lru_cache(maxsize=8)
def neighbour_table(columns: int, rows: int) -> np.ndarray[Any, Any]:
    """For each cell in reading order, the numbers of those that it is joined to, padded with -1."""
    joined = _grid(columns, rows).adj
    numbers = [[y * columns + x for x, y in joined[column, row]] for row in range(rows) for column in range(columns)]
    return np.array([around + [-1] * (4 - len(around)) for around in numbers])


def level_graph(cell_costs: np.ndarray[Any, Any]) -> nx.Graph:
    """A node (column, row) for each passable cell. A path is longer by the `cost` of each node that it leaves."""
    rows, columns = cell_costs.shape
    graph = _grid(columns, rows).copy()
    nx.set_node_attributes(graph, {(column, row): int(cell_costs[row, column]) for column, row in graph}, "cost")
    graph.remove_nodes_from([cell for cell, cost in graph.nodes(data="cost") if cost == IMPASSABLE])
    return graph
