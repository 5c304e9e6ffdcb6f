"""Lengths of paths over the level graph, in cells."""

from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import TERRAIN
from hyperheur.model.distances import NO_PATH, distance_row
from hyperheur.model.guards import NOBODY, Handle, TypeNumber
from hyperheur.model.observe import avatar_of, cell_count, cell_number, count_of, is_inside, manhattan
from hyperheur.model.records import View, model_of, rules_of, world_of

UNREACHABLE = -1.0


@inlined
def _row_from(view: View, sprite: int) -> int:
    return distance_row(model_of(view), cell_number(view, sprite), cell_count(view))


@kernel
def path_to_cell(view: View, sprite: Handle, column: int, row: int) -> float:
    """The length of the shortest path over the level graph, or UNREACHABLE."""
    if not is_inside(view, column, row):
        return UNREACHABLE
    length = model_of(view).distances[_row_from(view, sprite) + row * rules_of(view).columns + column]
    return UNREACHABLE if length == NO_PATH else float(length)


@inlined
def _path_along(view: View, row: int, sprite: int, target: int) -> float:
    length = model_of(view).distances[row + cell_number(view, target)]
    if length == NO_PATH:
        return float(manhattan(view, sprite, target) + rules_of(view).columns + rules_of(view).rows)
    return float(length)


@inlined
def path_length(view: View, sprite: Handle, target: Handle) -> float:
    """The length of the shortest path; with no path, the Manhattan distance plus the level's width and height."""
    return _path_along(view, _row_from(view, sprite), sprite, target)


@kernel
def path_to_nearest(view: View, start: Handle, sprite_type: TypeNumber) -> float:
    """The least `path_length` from a sprite to one of the type; 0 if there is none."""
    if not count_of(view, sprite_type):
        return 0.0
    world, kind = world_of(view), rules_of(view).kinds[sprite_type]
    row, least = _row_from(view, start), 1e18
    # Terrain can run to thousands of pieces, so its bits are read directly.
    for word in range(kind.first_piece >> 6, (kind.last_piece + 63) >> 6):
        bits = world.standing[word]
        while bits:
            least = min(least, _path_along(view, row, start, TERRAIN + 64 * word + lowest_bit(bits)))
            bits &= bits - 1
    sprite = world.groups[sprite_type].head
    while sprite != NOBODY:
        least = min(least, _path_along(view, row, start, sprite))
        sprite = world.sprites[sprite].next
    return least


@kernel
def path_to_least_visited(view: View, per_visit: int) -> float:
    """Over the reachable cells with no cost, the least of the path's length plus `per_visit` for each visit."""
    model, row, least = model_of(view), _row_from(view, avatar_of(view)), NO_PATH
    for cell in range(cell_count(view)):
        visits = model.visits[cell]
        least = min(least, model.distances[row + cell] + per_visit * visits + NO_PATH * model.cell_costs[cell])
    return float(least) if least < NO_PATH else 0.0
