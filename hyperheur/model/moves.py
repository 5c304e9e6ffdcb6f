"""How far sprites are from their targets, by the moves that their types have been seen to make."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import inlined, kernel, outlined
from hyperheur.model.distances import NO_PATH
from hyperheur.model.guards import NOBODY, TypeNumber
from hyperheur.model.observe import (
    cell_count,
    cell_number,
    cell_of,
    count_of,
    first_of,
    level_size,
    movable_in_cell,
    next_of,
)
from hyperheur.model.records import (
    IMPASSABLE,
    MAX_MATCHED,
    Model,
    View,
    answer_at,
    is_of_scene,
    model_of,
    rules_of,
    scene_name,
    world_of,
)

_PUSHED = 16  # above the four bits of the directions
_MOVES = ((0, -1), (-1, 0), (0, 1), (1, 0))  # in the order of those bits


@inlined
def direction_bit(dx: int, dy: int) -> int:
    return int(dy < 0) | int(dx < 0) << 1 | int(dy > 0) << 2 | int(dx > 0) << 3


@inlined
def moves_by_itself(view: View, sprite_type: TypeNumber, dx: int, dy: int) -> bool:
    """Whether a sprite of this type has been seen to go that way unpushed."""
    return bool(sprite_type >= 0 and model_of(view).contacts[sprite_type].directions & direction_bit(dx, dy))


@inlined
def speed_seen(view: View, sprite_type: TypeNumber) -> float:
    """In cells a tick, when a sprite of this type last moved by itself; 0 if none has."""
    return float(model_of(view).contacts[sprite_type].speed) if sprite_type >= 0 else 0.0


@inlined
def cost_of_cell(view: View, column: int, row: int) -> int:
    """0 for an open cell, 8 for one whose content has blocked or harmed the avatar, and 255 for a wall or outside."""
    columns, rows = level_size(view)
    is_inside = 0 <= column < columns and 0 <= row < rows
    return int(model_of(view).cell_costs[row * columns + column]) if is_inside else IMPASSABLE


@inlined
def _moves_of(model: Model, sprite_type: int) -> int:
    """A type that has not been seen to move is taken to be pushed."""
    statistics = model.contacts[sprite_type]
    return int(statistics.directions | (_PUSHED if statistics.is_pushed or not statistics.directions else 0))


@inlined
def _row_of_moves(view: View, sprite_type: int, source: int) -> int:
    """As `distance_row`."""
    model, cells = model_of(view), cell_count(view)
    moves = _moves_of(model, sprite_type)
    row, owner = source % model.distance_rows, (moves << 20) + source + 1
    if model.move_row_owners[row] != owner:
        model.move_row_owners[row] = owner
        _search(view, source, moves, row * cells)
    return int(row * cells)


@kernel
def _search(view: View, source: int, moves: int, offset: int) -> None:
    """Breadth first. A push needs an open cell behind the sprite."""
    model, columns = model_of(view), level_size(view)[0]
    model.effort += cell_count(view)
    for cell in range(cell_count(view)):
        model.move_distances[offset + cell] = NO_PATH
    model.move_distances[offset + source], model.queue[0] = 0, source
    front, back = 0, 1
    while front < back:
        cell, front = model.queue[front], front + 1
        column, row = cell % columns, cell // columns
        for dx, dy in _MOVES:
            is_possible = moves & direction_bit(dx, dy) or (
                moves & _PUSHED and not cost_of_cell(view, column - dx, row - dy)
            )
            following = cell + dy * columns + dx
            if not is_possible or cost_of_cell(view, column + dx, row + dy) == IMPASSABLE:
                continue
            if model.move_distances[offset + following] == NO_PATH:
                model.move_distances[offset + following] = model.move_distances[offset + cell] + 1
                model.queue[back], back = following, back + 1


@inlined
def _length(view: View, row: int, target: int) -> float:
    length = model_of(view).move_distances[row + cell_number(view, target)]
    return 2.0 * (level_size(view)[0] + level_size(view)[1]) if length == NO_PATH else float(length)


@inlined
def moves_to_nearest(view: View, sprite_type: TypeNumber, column: int, row: int, target_type: TypeNumber) -> float:
    """The fewest moves that take a sprite of a type from a cell to one of another type.

    With no way there, it is twice the level's width and height; with no target, 0.
    """
    columns, rows = level_size(view)
    if not count_of(view, target_type) or sprite_type < 0:
        return 0.0
    if not (0 <= column < columns and 0 <= row < rows):
        return 2.0 * (columns + rows)
    model, source = model_of(view), row * columns + column
    question = (model.graph_changes << 40) + (source << 24) + (_moves_of(model, sprite_type) << 16) + target_type
    key = scramble(scene_name(model, world_of(view)) + question)
    kept = answer_at(model, key)
    if kept.key != key or not is_of_scene(rules_of(view), target_type):
        kept.key, kept.value = key, _least_moves(view, sprite_type, source, target_type)
    return float(kept.value)


@outlined
def _least_moves(view: View, sprite_type: int, source: int, target_type: int) -> float:
    least, target = 2.0 * (level_size(view)[0] + level_size(view)[1]), first_of(view, target_type)
    distances = _row_of_moves(view, sprite_type, source)
    model_of(view).effort += count_of(view, target_type)  # so that the clock is read sooner
    while target != NOBODY:
        least, target = min(least, _length(view, distances, target)), next_of(view, target)
    return least


@kernel
def cheapest_matching(view: View, sprite_type: TypeNumber, target_type: TypeNumber) -> float:
    """The fewest moves that bring sprites of a type to targets, one to each, among the 12 oldest of either type.

    A movable of a third type that stands on a target takes part too, since games often change what has been placed.
    """
    model, work = model_of(view), model_of(view).matching
    sprites, targets = min(count_of(view, sprite_type), MAX_MATCHED), min(count_of(view, target_type), MAX_MATCHED)
    sprite, target = first_of(view, sprite_type), first_of(view, target_type)
    for one in range(sprites):
        work.cells[one], sprite = cell_number(view, sprite), next_of(view, sprite)
    for _ in range(targets if sprites else 0):
        column, row = cell_of(view, target)
        holder = movable_in_cell(view, column, row)
        if sprites < targets and holder != NOBODY and holder != sprite_type and holder != target_type:
            work.cells[sprites], sprites = cell_number(view, target), sprites + 1
        target = next_of(view, target)
    for one in range(1, sprites + 1 if targets else 0):
        row, target = _row_of_moves(view, sprite_type, work.cells[one - 1]), first_of(view, target_type)
        for other in range(1, targets + 1):
            few, many = (one, other) if sprites <= targets else (other, one)
            work.costs[few * (MAX_MATCHED + 1) + many] = _length(view, row, target)
            target = next_of(view, target)
    return _assign(model, min(sprites, targets), max(sprites, targets))


@kernel
def _assign(model: Model, rows: int, columns: int) -> float:
    """The Hungarian method, with potentials. Rows and columns count from 1, and column 0 holds the row being added."""
    work = model.matching
    for index in range(columns + 1):
        work.row_potentials[index] = work.column_potentials[index] = work.owners[index] = 0
    for row in range(1, rows + 1):
        work.owners[0], column, used = row, 0, 0
        for index in range(columns + 1):
            work.slack[index] = 1e18
        while work.owners[column]:
            used |= 1 << column
            owner, least, following = work.owners[column], 1e18, 0
            for other in range(1, columns + 1):
                if not used >> other & 1:
                    cost = work.costs[owner * (MAX_MATCHED + 1) + other]
                    reduced = cost - work.row_potentials[owner] - work.column_potentials[other]
                    if reduced < work.slack[other]:
                        work.slack[other], work.way[other] = reduced, column
                    if work.slack[other] < least:
                        least, following = work.slack[other], other
            for other in range(columns + 1):
                if used >> other & 1:
                    work.row_potentials[work.owners[other]] += least
                    work.column_potentials[other] -= least
                else:
                    work.slack[other] -= least
            column = following
        while column:
            work.owners[column], column = work.owners[work.way[column]], work.way[column]
    return float(-work.column_potentials[0]) + 0.0
