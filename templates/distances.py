"""Straight distances, in cells."""

import math

from hyperheur.plugin import (
    NOBODY,
    NumbersOut,
    Object,
    Objects,
    SpriteType,
    View,
    append,
    avatar_of,
    count_of,
    first_of,
    kernel,
    manhattan,
    next_of,
    position_of,
    template,
)


@kernel
def _centre(view: View, sprite_type: int) -> tuple[float, float]:
    sum_x = sum_y = 0.0
    sprite = first_of(view, sprite_type)
    while sprite != NOBODY:
        x, y = position_of(view, sprite)
        sum_x, sum_y, sprite = sum_x + x, sum_y + y, next_of(view, sprite)
    return sum_x / count_of(view, sprite_type), sum_y / count_of(view, sprite_type)


@template(reads="scene")
def distance_between_types(view: View, one: SpriteType, other: SpriteType) -> float:
    """The Manhattan distance between the mean positions of two types; 0 if either has no sprites."""
    if not count_of(view, one) or not count_of(view, other):
        return 0.0
    (x, y), (other_x, other_y) = _centre(view, one), _centre(view, other)
    return abs(x - other_x) + abs(y - other_y)


@template(reads="position")
def manhattan_distances(view: View, out: NumbersOut, reference: Object, sprites: Objects) -> None:
    """The Manhattan distance from one sprite to each of a list; empty if the one does not exist."""
    for index in range(sprites.count if reference != NOBODY else 0):
        append(out, manhattan(view, reference, int(sprites.items[index])))


@template(reads="position")
def distance_to(view: View, target: SpriteType) -> float:
    """The Manhattan distance from the avatar to the nearest sprite of a type; 0 if there is none."""
    least, sprite = math.inf, first_of(view, target)
    while sprite != NOBODY:
        least, sprite = min(least, manhattan(view, avatar_of(view), sprite)), next_of(view, sprite)
    return least if count_of(view, target) else 0.0


@template(reads="position")
def closeness(view: View, target: SpriteType) -> float:
    """1 on the nearest sprite of a type, fading with Manhattan distance; 0 if there is none."""
    return 1 / (1 + distance_to(view, target)) if count_of(view, target) else 0.0


@template(reads="position")
def line_of_fire(view: View, target: SpriteType) -> float:
    """How far the avatar is from the row or column of a sprite of a type; 0 if there is none."""
    (x, y), least, sprite = position_of(view, avatar_of(view)), math.inf, first_of(view, target)
    while sprite != NOBODY:
        target_x, target_y = position_of(view, sprite)
        least, sprite = min(least, abs(target_x - x), abs(target_y - y)), next_of(view, sprite)
    return least if count_of(view, target) else 0.0
