"""Path lengths over the level graph. A row of the table is filled when it is first needed."""

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE
from hyperheur.model.records import IMPASSABLE, Model

NO_PATH = 0xFFFF
_ONE_WAIT = 1 << 20  # above the cell's number, a queue entry counts how long it has waited


@inlined
def distance_row(model: Model, source: int, cells: int) -> int:
    """Where in `model.distances` the lengths of the paths from a cell start; valid until the next call."""
    row = source if source < model.distance_rows else source % model.distance_rows
    if model.row_owners[row] != source + 1:
        model.row_owners[row] = source + 1
        model.effort += cells
        _search(model, source, row * cells, cells)
    return int(row * cells)


@kernel
def _search(model: Model, source: int, offset: int, cells: int) -> None:
    """Breadth first; a cell goes round the queue once more for each unit of its cost."""
    for cell in range(cells):
        model.distances[offset + cell] = NO_PATH
    model.distances[offset + source], model.queue[0] = 0, source
    front, back, queued = 0, 1 % cells, int(model.cell_costs[source] != IMPASSABLE)
    while queued:
        entry = model.queue[front]
        cell, waited = entry % _ONE_WAIT, entry // _ONE_WAIT
        front, queued = front + 1 if front + 1 < cells else 0, queued - 1
        is_held = waited < model.cell_costs[cell] and cell != source
        for side in range(1 if is_held else 4):
            follower = entry + _ONE_WAIT if is_held else model.neighbours[cell, side]
            if not is_held:
                if follower == NONE or model.cell_costs[follower] == IMPASSABLE:
                    continue
                if model.distances[offset + follower] != NO_PATH:
                    continue
                model.distances[offset + follower] = min(model.distances[offset + cell] + 1 + waited, NO_PATH - 1)
            model.queue[back] = follower
            back, queued = back + 1 if back + 1 < cells else 0, queued + 1


@kernel
def adopt_new_costs(model: Model, cells: int) -> None:
    """Any change makes the cached distances void."""
    changed = 0
    for cell in range(cells):
        changed |= model.cell_costs[cell] ^ model.new_costs[cell]
    model.graph_changes += changed != 0
    model.revision += 1
    for cell in range(cells if changed else 0):
        model.cell_costs[cell] = model.new_costs[cell]
        model.row_owners[cell] = model.move_row_owners[cell] = 0
