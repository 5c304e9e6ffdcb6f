"""Ways to name one sprite, or a list of them, that stay defined as sprites come and go."""

import math

from hyperheur.plugin import (
    NOBODY,
    Category,
    Object,
    ObjectsOut,
    Rank,
    SpriteType,
    View,
    append,
    avatar_of,
    count_of,
    first_in,
    first_of,
    manhattan,
    next_in,
    next_of,
    template,
)


@template(reads="position")
def avatar(view: View) -> Object:
    """The avatar."""
    return avatar_of(view)


@template(reads="scene")
def oldest(view: View, sprite_type: SpriteType, rank: Rank) -> Object:
    """The n-th oldest sprite of a type, or the youngest if there are fewer."""
    sprite = first_of(view, sprite_type)
    for _ in range(min(rank, count_of(view, sprite_type)) - 1):
        sprite = next_of(view, sprite)
    return sprite


@template(reads="position")
def nearest(view: View, sprite_type: SpriteType, rank: Rank) -> Object:
    """The n-th nearest sprite of a type (Manhattan; older first), or the farthest if there are fewer."""
    chosen, passed = NOBODY, (-1.0, 0)
    for _ in range(min(rank, count_of(view, sprite_type))):
        sprite, age, least = first_of(view, sprite_type), 0, (math.inf, 0)
        while sprite != NOBODY:
            place = (manhattan(view, avatar_of(view), sprite), age)
            if passed < place < least:
                chosen, least = sprite, place
            sprite, age = next_of(view, sprite), age + 1
        passed = least
    return chosen


@template(reads="scene")
def all_of(view: View, out: ObjectsOut, sprite_type: SpriteType) -> None:
    """The sprites of a type."""
    sprite = first_of(view, sprite_type)
    while sprite != NOBODY:
        append(out, sprite)
        sprite = next_of(view, sprite)


@template
def all_in(view: View, out: ObjectsOut, category: Category) -> None:
    """The sprites of a category, walls left out."""
    sprite = first_in(view, category)
    while sprite != NOBODY:
        append(out, sprite)
        sprite = next_in(view, sprite)
