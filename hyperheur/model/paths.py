"""Lengths of paths over the level graph, in cells."""

import math

import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import TERRAIN
from hyperheur.engine.pool import sprite_of
from hyperheur.model.distances import NO_PATH, distance_row
from hyperheur.model.guards import NOBODY, Handle, TypeNumber
from hyperheur.model.observe import avatar_cell, avatar_of, cell_count, cell_number, count_of, is_inside, manhattan
from hyperheur.model.records import Model, View, answer_at, model_of, rules_of, world_of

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
def _path_to_terrain(view: View, start: int, sprite_type: int) -> float:
    """Terrain can run to thousands of pieces, so its bits are read directly."""
    world, kind = world_of(view), rules_of(view).kinds[sprite_type]
    row, least = _row_from(view, start), math.inf
    for word in range(kind.first_piece >> 6, (kind.last_piece + 63) >> 6):
        bits = world.standing[word]
        while bits:
            least = min(least, _path_along(view, row, start, TERRAIN + 64 * word + lowest_bit(bits)))
            bits &= bits - 1
    return least


@inlined
def _kept_path_to_terrain(view: View, start: int, sprite_type: int) -> float:
    """A search asks the same again and again, since terrain seldom changes."""
    model, group = model_of(view), world_of(view).groups[sprite_type]
    sprite = sprite_of(rules_of(view), world_of(view), start if start >= 0 else avatar_of(view))
    terrain = scramble((group.razed << 32) + (model.graph_changes << 8) + sprite_type + 1)
    key = scramble(terrain + (sprite.x << 32) + sprite.y)
    kept = answer_at(model, key)
    if kept.key != key:
        kept.key, kept.value = key, _path_to_terrain(view, start, sprite_type)
    return float(kept.value)


@inlined
def path_to_nearest(view: View, start: Handle, sprite_type: TypeNumber) -> float:
    """The least `path_length` from a sprite to one of the type; 0 if there is none."""
    if not count_of(view, sprite_type):
        return 0.0
    world = world_of(view)
    least = (
        _kept_path_to_terrain(view, start, sprite_type) if rules_of(view).kinds[sprite_type].last_piece else math.inf
    )
    sprite = world.groups[sprite_type].head
    row = _row_from(view, start) if sprite != NOBODY else 0
    while sprite != NOBODY:
        least = min(least, _path_along(view, row, start, sprite))
        sprite = world.sprites[sprite].next
    return least


@inlined
def _is_unvisited(model: Model, cell: int) -> bool:
    return bool(not model.visits[cell] and not model.cell_costs[cell])


@kernel
def path_to_least_visited(view: View, per_visit: int) -> float:
    """Over the reachable cells with no cost, the least of the path's length plus `per_visit` for each visit."""
    model, own = model_of(view), avatar_cell(view)
    if per_visit >= 0 and _is_unvisited(model, own):
        return 0.0
    # 32-bit numbers let the loop be vectorised.
    row, least, price = _row_from(view, avatar_of(view)), np.int32(NO_PATH), np.int32(per_visit)
    for cell in range(cell_count(view)):
        length = model.distances[row + cell] + price * model.visits[cell] + NO_PATH * model.cell_costs[cell]
        least = min(least, np.int32(length))
    return float(least) if least < NO_PATH else 0.0
