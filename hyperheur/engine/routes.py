"""The paths that path chasers follow. Java's search breaks ties as its binary heap does, so this one has that heap."""

from hyperheur.engine.intrinsics import trunc
from hyperheur.engine.jit import inlined, kernel
from hyperheur.engine.layout import MAX_ROUTE_BYTES, NONE, Rules
from hyperheur.engine.movement import DOWN, LEFT, NO_DIRECTION, RIGHT, UP, vector_of


@kernel
def first_step(rules: Rules, x: int, y: int, goal_x: int, goal_y: int) -> int:
    """The direction in which the path between two pixel positions sets out, or NO_DIRECTION."""
    scale = 1.0 / rules.block
    start = _free_cell(rules, trunc(x * scale), trunc(y * scale))
    goal = _free_cell(rules, trunc(goal_x * scale), trunc(goal_y * scale))
    if start == NONE or goal == NONE:
        return NO_DIRECTION
    cells = rules.columns * rules.rows
    row = start % (MAX_ROUTE_BYTES // cells)
    if rules.work.route_owners[row] != start + 1:
        rules.work.route_owners[row] = start + 1
        _search(rules, start, row * cells)
    return int(rules.work.routes[row * cells + goal])


@inlined
def _free_cell(rules: Rules, column: int, row: int) -> int:
    inside = 0 <= column < rules.columns and 0 <= row < rules.rows
    return int(row * rules.columns + column) if inside and not rules.obstacles[row * rules.columns + column] else NONE


@kernel
def _search(rules: Rules, start: int, offset: int) -> None:
    work = rules.work
    for cell in range(rules.columns * rules.rows):
        work.routes[offset + cell], work.route_costs[cell] = NO_DIRECTION, NONE
    work.route_costs[start], work.frontier[0] = 0, start
    size = 1
    while size:
        cell = work.frontier[0]
        size -= 1
        _sink_last(rules, size)
        for direction in (UP, DOWN, LEFT, RIGHT):
            dx, dy = vector_of(direction)
            neighbour = _free_cell(rules, cell % rules.columns + int(dx), cell // rules.columns + int(dy))
            if neighbour != NONE and work.route_costs[neighbour] == NONE:
                work.route_costs[neighbour] = work.route_costs[cell] + 1
                work.routes[offset + neighbour] = direction if cell == start else work.routes[offset + cell]
                work.frontier[size] = neighbour
                size += 1


@inlined
def _sink_last(rules: Rules, size: int) -> None:
    heap, costs = rules.work.frontier, rules.work.route_costs
    last, place = heap[size], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and costs[heap[child + 1]] < costs[heap[child]]:
            child += 1
        if costs[last] <= costs[heap[child]]:
            break
        heap[place], place = heap[child], child
    heap[place] = last
