"""The graph that defines path distances, and the compiled table that kernels read them from."""

from collections.abc import Iterable
from typing import Any

import networkx as nx
import numpy as np

Cell = tuple[int, int]


def level_graph(columns: int, rows: int, blocked: Iterable[Cell]) -> nx.Graph:
    """A node (column, row) for each cell that the avatar can stand on, joined to its four neighbours."""
    graph = nx.grid_2d_graph(columns, rows)
    graph.remove_nodes_from(blocked)
    return graph


def store_graph(graph: nx.Graph, columns: int, rows: int, context: Any) -> None:
    """Write the graph's adjacency into a context, and forget the distances cached there."""
    adjacency = dict(graph.adjacency())
    cells = [adjacency.get((column, row), ()) for row in range(rows) for column in range(columns)]
    neighbours = [row * columns + column for around in cells for column, row in around]
    context["first_neighbour"][1 : len(cells) + 1] = np.cumsum([len(around) for around in cells])
    context["neighbours"][: len(neighbours)] = neighbours
    context["distance_rows"] = len(context["distances"]) // len(cells)
    context["row_owners"][: len(cells)] = 0
