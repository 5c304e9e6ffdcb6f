"""Readings that rest on what the agent has found out in the level."""

import math

from hyperheur.plugin import (
    MOVABLES,
    NOBODY,
    NPCS,
    SHOTS,
    WALL,
    View,
    avatar_of,
    category_of,
    cell_of,
    count_of,
    first_of,
    is_harmful,
    is_rewarding,
    level_size,
    manhattan,
    next_of,
    path_to_least_visited,
    path_to_nearest,
    template,
    type_count,
    visits_to,
)

_STEPS_FOR_A_VISIT = 20


@template
def visits(view: View) -> float:
    """How many ticks the avatar has spent in its cell before."""
    column, row = cell_of(view, avatar_of(view))
    return visits_to(view, column, row)


@template(reads="position")
def path_to_unvisited(view: View) -> float:
    """The path length to the nearest cell where the avatar has not been; each visit makes a cell 20 steps farther."""
    return path_to_least_visited(view, _STEPS_FOR_A_VISIT)


@template(reads="position")
def effort_to_collect(view: View) -> float:
    """effort_to_clear, over all the types that have paid when they were touched or shot."""
    columns, rows = level_size(view)
    nearest, count = math.inf, 0
    for target in range(type_count(view)):
        if is_rewarding(view, target) and count_of(view, target):
            nearest = min(nearest, path_to_nearest(view, avatar_of(view), target))
            count += count_of(view, target)
    return nearest + count * (columns + rows) if count else 0.0


@template(reads="position")
def danger(view: View) -> float:
    """The sum of 10 / (1 + Manhattan distance) over the NPCs and movables of types that have done harm."""
    threat = 0.0
    for harmful in range(WALL + 1, type_count(view)):
        sprite = first_of(view, harmful) if is_harmful(view, harmful) else NOBODY
        category = category_of(view, sprite)
        while category in (NPCS, MOVABLES, SHOTS):
            if category != SHOTS:
                threat += 10 / (1 + manhattan(view, avatar_of(view), sprite))
            sprite = next_of(view, sprite)
            category = category_of(view, sprite)
    return threat
