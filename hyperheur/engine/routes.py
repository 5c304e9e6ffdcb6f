"""The paths that path chasers follow.

Java searches from the chaser's cell, and breaks ties as its binary heap does, so only that same search can settle a
tie. It is avoided where there is no tie, and remembered where there is.

Cells are numbered with a blocked border, so that a neighbour is one addition away.
"""

from hyperheur.compiling.intrinsics import trunc
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import MAX_ROUTE_BYTES, NONE, Rules
from hyperheur.engine.movement import EAST, NO_DIRECTION, NORTH, SOUTH, WEST

# A search marks each cell with the first step towards it, or with one of these. Marks are stored two to a byte.
_BLOCKED, _UNSEEN = 4, 5
_LOOK_BEYOND = 8  # cells past the goal, since prey moves
_EFFORT_OF_A_FLOODED_CELL, _EFFORT_OF_A_SEARCHED_CELL = 2, 6


@kernel
def has_path(rules: Rules, x: int, y: int, goal_x: int, goal_y: int) -> bool:
    """Whether a path of at least one step joins two pixel positions."""
    work = rules.work
    if not work.regions_ready:
        _find_regions(rules)
    start, goal = _cell_at(rules, x, y), _cell_at(rules, goal_x, goal_y)
    return bool(start != goal and work.regions[start] != NONE and work.regions[start] == work.regions[goal])


@kernel
def first_step(rules: Rules, x: int, y: int, goal_x: int, goal_y: int) -> int:
    """The direction in which the path between two pixel positions sets out, or NO_DIRECTION."""
    if not has_path(rules, x, y, goal_x, goal_y):
        return NO_DIRECTION
    work, start, goal = rules.work, _cell_at(rules, x, y), _cell_at(rules, goal_x, goal_y)
    direction = _remembered_step(rules, start, goal)
    if direction != _UNSEEN:
        return direction
    # One flood fill from the goal is worth its cost only if several chasers seek that goal. The first chaser
    # runs its own search, which is cached, so that in time a small level needs no searches at all.
    if work.sought_goal == goal and work.route_epoch == work.epoch:
        if work.flooded_goal != goal:
            _clear_distances(rules)
            _flood(rules, goal)
            work.flooded_goal = goal
        direction = _only_shortest_step(rules, start)
        if direction != NO_DIRECTION:
            return direction
    work.sought_goal = goal
    _search(rules, start, goal)
    _remember(rules, start)
    return int(work.marks[goal])


@inlined
def search_effort(rules: Rules) -> int:
    """What finding paths cost in the last tick, in the units of `work.effort`. It is no reason for a fault."""
    return int(rules.work.route_effort) if rules.work.route_epoch + 1 == rules.work.epoch else 0


@inlined
def _charge(rules: Rules, effort: int) -> None:
    work = rules.work
    if work.route_epoch != work.epoch:
        work.route_epoch, work.route_effort = work.epoch, 0
    work.route_effort += effort


@inlined
def _cell(rules: Rules, column: int, row: int) -> int:
    return int((row + 1) * (rules.columns + 1) + column)


@inlined
def _cell_count(rules: Rules) -> int:
    return _cell(rules, 0, rules.rows + 1)


@inlined
def _cell_at(rules: Rules, x: int, y: int) -> int:
    """Off the map, it is a cell of the border."""
    scale = 1.0 / rules.block
    column, row = trunc(x * scale), trunc(y * scale)
    return _cell(rules, column, row) if 0 <= column < rules.columns and 0 <= row < rules.rows else 0


@inlined
def _neighbours(rules: Rules, cell: int) -> tuple[tuple[int, int], tuple[int, int], tuple[int, int], tuple[int, int]]:
    """Each with its direction, in Java's order."""
    stride = rules.columns + 1
    return (cell - stride, NORTH), (cell + stride, SOUTH), (cell - 1, WEST), (cell + 1, EAST)


@kernel
def _find_regions(rules: Rules) -> None:
    work = rules.work
    for cell in range(_cell_count(rules)):
        work.blank_marks[cell], work.regions[cell] = _BLOCKED, NONE
    for row in range(rules.rows):
        for column in range(rules.columns):
            if not rules.obstacles[row * rules.columns + column]:
                work.blank_marks[_cell(rules, column, row)] = _UNSEEN
    _clear_distances(rules)
    for cell in range(_cell_count(rules)):
        if work.distances[cell] == NONE:
            for place in range(_flood(rules, cell)):
                work.regions[work.frontier[place]] = cell
    work.regions_ready = True


@inlined
def _clear_distances(rules: Rules) -> None:
    """Blocked cells start as visited, with an impossible distance, so that the flood fill never enters them."""
    count = _cell_count(rules)
    for cell in range(count):
        rules.work.distances[cell] = NONE if rules.work.blank_marks[cell] == _UNSEEN else count


@kernel
def _flood(rules: Rules, source: int) -> int:
    """Give every cell of a region its distance from the source, list them in `frontier`, and return how many."""
    queue, distances = rules.work.frontier, rules.work.distances
    queue[0], distances[source] = source, 0
    done, count = 0, 1
    while done < count:
        cell = queue[done]
        done += 1
        for neighbour, _ in _neighbours(rules, cell):
            if distances[neighbour] == NONE:
                queue[count], distances[neighbour] = neighbour, distances[cell] + 1
                count += 1
    _charge(rules, count * _EFFORT_OF_A_FLOODED_CELL)
    return count


@inlined
def _only_shortest_step(rules: Rules, start: int) -> int:
    """Towards the flood's source, or NO_DIRECTION for a tie."""
    found, count = NO_DIRECTION, 0
    for neighbour, direction in _neighbours(rules, start):
        if rules.work.distances[neighbour] < rules.work.distances[start]:
            found, count = direction, count + 1
    return found if count == 1 else NO_DIRECTION


@kernel
def _search(rules: Rules, start: int, goal: int) -> None:
    """Java's search, up to a little past the goal. A heap entry is a distance in the high 32 bits, then a cell."""
    heap, marks = rules.work.frontier, rules.work.marks
    count = _cell_count(rules)
    for cell in range(count):
        marks[cell] = rules.work.blank_marks[cell]
    heap[0], marks[start] = start, _BLOCKED
    size, searched, reach = 1, 0, count
    while size and heap[0] >> 32 < reach:
        distance, cell = heap[0] >> 32, heap[0] & 0xFFFFFFFF
        if cell == goal:
            reach = distance + _LOOK_BEYOND
        size, searched, mark = size - 1, searched + 1, int(marks[cell])
        _sink_last(rules, size, distance)
        for neighbour, direction in _neighbours(rules, cell):
            if marks[neighbour] == _UNSEEN:
                marks[neighbour] = mark if distance else direction
                heap[size] = (distance + 1) << 32 | neighbour
                size += 1
    _charge(rules, searched * _EFFORT_OF_A_SEARCHED_CELL + count // 8)


@inlined
def _sink_last(rules: Rules, size: int, distance: int) -> None:
    """The heap holds only this distance and the next, so a far cell sinks past near ones, the left one first."""
    heap, far = rules.work.frontier, (distance + 1) << 32
    last, place = heap[size], 0
    if last >= far:
        # The last cell is still at `size`, and is far, so a right child needs no test of its own against the size.
        while 2 * place + 1 < size:
            child = 2 * place + 1
            child += heap[child] >= far
            if heap[child] >= far:
                break
            heap[place], place = heap[child], child
    heap[place] = last


@inlined
def _row_bytes(rules: Rules) -> int:
    return (_cell_count(rules) + 1) // 2


@inlined
def _remembered_step(rules: Rules, start: int, goal: int) -> int:
    work, row = rules.work, rules.work.route_rows[start]
    if work.route_owners[row] != start:
        return _UNSEEN
    return int(work.routes[row * _row_bytes(rules) + (goal >> 1)] >> 4 * (goal & 1) & 15)


@kernel
def _remember(rules: Rules, start: int) -> None:
    """Keep the marks of a search. When the cache is full, the oldest search is dropped."""
    work, size = rules.work, _row_bytes(rules)
    if work.route_owners[work.route_rows[start]] != start:
        work.route_rows[start], work.route_owners[work.next_route_row] = work.next_route_row, start
        work.next_route_row = (work.next_route_row + 1) % min(MAX_ROUTE_BYTES // size, _cell_count(rules))
    offset = work.route_rows[start] * size
    for place in range(size):
        work.routes[offset + place] = work.marks[2 * place] | work.marks[2 * place + 1] << 4
