"""Path lengths over the level graph. A row of the table is filled when it is first needed."""

from hyperheur.engine.jit import inlined, kernel
from hyperheur.heuristics.context import Context

NO_PATH = 0xFFFF


@inlined
def distance_row(context: Context, source: int, cells: int) -> int:
    """Where in `context.distances` the lengths of the paths from a cell start; valid until the next call."""
    row = source if source < context.distance_rows else source % context.distance_rows
    if context.row_owners[row] != source + 1:
        context.row_owners[row] = source + 1
        _search(context, source, row * cells, cells)
    return int(row * cells)


@kernel
def _search(context: Context, source: int, offset: int, cells: int) -> None:
    for cell in range(cells):
        context.distances[offset + cell] = NO_PATH
    context.distances[offset + source], context.queue[0] = 0, source
    taken, queued = 0, 1
    while taken < queued:
        cell = context.queue[taken]
        taken += 1
        for index in range(context.first_neighbour[cell], context.first_neighbour[cell + 1]):
            neighbour = context.neighbours[index]
            if context.distances[offset + neighbour] == NO_PATH:
                context.distances[offset + neighbour] = context.distances[offset + cell] + 1
                context.queue[queued] = neighbour
                queued += 1
