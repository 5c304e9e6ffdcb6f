"""Path lengths over the level graph. A row of the table is filled when it is first needed."""

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE
from hyperheur.model.records import Context

NO_PATH = 0xFFFF
_ONE_WAIT = 1 << 20  # above the cell's number, a queue entry counts how long it has waited


@inlined
def distance_row(context: Context, source: int, cells: int) -> int:
    """Where in `context.distances` the lengths of the paths from a cell start; valid until the next call."""
    row = source if source < context.distance_rows else source % context.distance_rows
    if context.row_owners[row] != source + 1:
        context.row_owners[row] = source + 1
        context.effort += cells
        _search(context, source, row * cells, cells)
    return int(row * cells)


@kernel
def _search(context: Context, source: int, offset: int, cells: int) -> None:
    """Breadth first; a cell goes round the queue once more for each unit of its toll."""
    for cell in range(cells):
        context.distances[offset + cell] = NO_PATH
    context.distances[offset + source], context.queue[0] = 0, source
    front, back, queued = 0, 1 % cells, 1
    while queued:
        entry = context.queue[front]
        cell, waited = entry % _ONE_WAIT, entry // _ONE_WAIT
        front, queued = front + 1 if front + 1 < cells else 0, queued - 1
        is_held = waited < context.tolls[cell] and cell != source
        for side in range(1 if is_held else 4):
            follower = entry + _ONE_WAIT if is_held else context.neighbours[cell, side]
            if not is_held:
                if follower == NONE or context.distances[offset + follower] != NO_PATH:
                    continue
                context.distances[offset + follower] = min(context.distances[offset + cell] + 1 + waited, NO_PATH - 1)
            context.queue[back] = follower
            back, queued = back + 1 if back + 1 < cells else 0, queued + 1
