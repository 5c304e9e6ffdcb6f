"""How the sprites of one type stand to those of another: on them, beside them, or some moves away."""

import math

from hyperheur.plugin import (
    NOBODY,
    UNREACHABLE,
    SpriteType,
    View,
    avatar_of,
    cell_of,
    cheapest_matching,
    cost_of_cell,
    count_of,
    first_of,
    is_in_cell,
    kernel,
    movable_in_cell,
    moves_by_itself,
    moves_to_nearest,
    next_of,
    path_length,
    path_to_cell,
    position_of,
    speed_seen,
    template,
)

_MOST = 16  # Only a type's oldest sprites are read, since each costs a pass over another type.
_SIDES = ((0, -1), (-1, 0), (0, 1), (1, 0))
_FAR_OFF = 10.0  # ticks


@kernel
def _is_on(view: View, sprite: int, target: int) -> bool:
    column, row = cell_of(view, sprite)
    return is_in_cell(view, target, column, row)


@kernel
def _is_taken(view: View, column: int, row: int) -> bool:
    return cost_of_cell(view, column, row) > 0 or movable_in_cell(view, column, row) != NOBODY


@kernel
def _is_barred(view: View, column: int, row: int, dx: int, dy: int) -> bool:
    """Whether either side along an axis has an obstacle, or a movable that cannot give way sideways."""
    for side in (-1, 1):
        x, y = column + side * dx, row + side * dy
        if cost_of_cell(view, x, y) > 0:
            return True
        if _is_taken(view, x, y) and (_is_taken(view, x + dy, y + dx) or _is_taken(view, x - dy, y - dx)):
            return True
    return False


@template(reads="scene")
def placed(view: View, sprite_type: SpriteType, target: SpriteType) -> float:
    """How many of a type's 16 oldest sprites share a cell with one of another type."""
    count, sprite = 0, first_of(view, sprite_type)
    for _ in range(min(count_of(view, sprite_type), _MOST)):
        count, sprite = count + _is_on(view, sprite, target), next_of(view, sprite)
    return count


@template(reads="scene")
def beside(view: View, sprite_type: SpriteType, other: SpriteType) -> float:
    """How many of the cells beside a type's 16 oldest sprites hold one of another type."""
    count, sprite = 0, first_of(view, sprite_type)
    for _ in range(min(count_of(view, sprite_type), _MOST)):
        column, row = cell_of(view, sprite)
        for dx, dy in _SIDES:
            count += is_in_cell(view, other, column + dx, row + dy)
        sprite = next_of(view, sprite)
    return count


@template(reads="scene")
def stuck(view: View, sprite_type: SpriteType, target: SpriteType) -> float:
    """How many of a type's 16 oldest sprites are on no target, and barred on both axes by obstacles or jams."""
    count, sprite = 0, first_of(view, sprite_type)
    for _ in range(min(count_of(view, sprite_type), _MOST)):
        x, y = cell_of(view, sprite)
        is_wedged = _is_barred(view, x, y, 1, 0) and _is_barred(view, x, y, 0, 1)
        count, sprite = count + (is_wedged and not _is_on(view, sprite, target)), next_of(view, sprite)
    return count


@template(reads="scene")
def moves_to_bring(view: View, sprite_type: SpriteType, target: SpriteType) -> float:
    """The moves that take each of a type's 16 oldest sprites to its nearest target, as that type is seen to move."""
    moves, sprite = 0.0, first_of(view, sprite_type)
    for _ in range(min(count_of(view, sprite_type), _MOST)):
        column, row = cell_of(view, sprite)
        moves, sprite = moves + moves_to_nearest(view, sprite_type, column, row, target), next_of(view, sprite)
    return moves


@template(reads="scene")
def moves_to_match(view: View, sprite_type: SpriteType, target: SpriteType) -> float:
    """As moves_to_bring, but each target takes one sprite: the cheapest matching of the 12 oldest of each type."""
    return cheapest_matching(view, sprite_type, target)


@template(reads="position")
def path_to_unplaced(view: View, sprite_type: SpriteType, target: SpriteType) -> float:
    """The path length from the avatar to the nearest of a type's 16 oldest sprites that is on no target; or 0."""
    least, sprite = math.inf, first_of(view, sprite_type)
    for _ in range(min(count_of(view, sprite_type), _MOST)):
        if not _is_on(view, sprite, target):
            least = min(least, path_length(view, avatar_of(view), sprite))
        sprite = next_of(view, sprite)
    return least if least < math.inf else 0.0


@template(reads="position")
def path_to_push(view: View, sprite_type: SpriteType, target: SpriteType) -> float:
    """The path length to the nearest cell from which a push takes a sprite of a type nearer to a target; or 0."""
    least, sprite, (column, row) = math.inf, first_of(view, sprite_type), cell_of(view, avatar_of(view))
    for _ in range(min(count_of(view, sprite_type), _MOST)):
        x, y = cell_of(view, sprite)
        moves = moves_to_nearest(view, sprite_type, x, y, target)
        for dx, dy in _SIDES:
            may_be_nearest = abs(x - dx - column) + abs(y - dy - row) < least and not cost_of_cell(view, x - dx, y - dy)
            if may_be_nearest and moves_to_nearest(view, sprite_type, x + dx, y + dy, target) < moves:
                path = path_to_cell(view, avatar_of(view), x - dx, y - dy)
                least = least if path == UNREACHABLE else min(least, path)
        sprite = next_of(view, sprite)
    return least if least < math.inf else 0.0


@template(reads="position")
def time_to_collision(view: View, sprite_type: SpriteType) -> float:
    """The ticks until a sprite of a type could reach the avatar by a straight move that it makes; up to 10."""
    (x, y), least, speed = position_of(view, avatar_of(view)), _FAR_OFF, speed_seen(view, sprite_type)
    sprite = first_of(view, sprite_type) if speed else NOBODY
    while sprite != NOBODY:
        from_x, from_y = position_of(view, sprite)
        dx, dy = x - from_x, y - from_y
        if abs(dy) < 1 and moves_by_itself(view, sprite_type, 1 if dx > 0 else -1, 0):
            least = min(least, abs(dx) / speed)
        if abs(dx) < 1 and moves_by_itself(view, sprite_type, 0, 1 if dy > 0 else -1):
            least = min(least, abs(dy) / speed)
        sprite = next_of(view, sprite)
    return least
