"""Lengths of shortest paths over the level graph, in cells."""

from hyperheur.plugin import (
    IMMOVABLES,
    MOVABLES,
    NOBODY,
    NPCS,
    PORTALS,
    RESOURCES,
    SHOTS,
    UNREACHABLE,
    Corner,
    NumbersOut,
    Object,
    SpriteType,
    View,
    append,
    avatar_of,
    count_of,
    first_in,
    first_of,
    kernel,
    level_size,
    next_in,
    next_of,
    path_length,
    path_to_cell,
    path_to_nearest,
    position_of,
    template,
)

_MOST_CARRIED = 8  # each costs a pass over all the targets


@template(reads="position")
def path_to(view: View, target: SpriteType) -> float:
    """The path length from the avatar to the nearest sprite of a type; 0 if there is none."""
    return path_to_nearest(view, avatar_of(view), target)


@template(reads="position")
def effort_to_clear(view: View, target: SpriteType) -> float:
    """path_to, plus the level's width and height for each sprite of the type, so that removing one is progress."""
    columns, rows = level_size(view)
    return path_to(view, target) + count_of(view, target) * (columns + rows)


@template(reads="scene")
def effort_to_bring(view: View, carried: SpriteType, target: SpriteType) -> float:
    """The sum of the path lengths from each of a type's eight oldest sprites to the nearest of another type."""
    effort, sprite = 0.0, first_of(view, carried)
    for _ in range(min(count_of(view, carried), _MOST_CARRIED)):
        effort, sprite = effort + path_to_nearest(view, sprite, target), next_of(view, sprite)
    return effort


@template
def distance_from_corner(view: View, corner: Corner) -> float:
    """The path length from the avatar to a corner cell, or the Manhattan distance if there is no path."""
    columns, rows = level_size(view)
    column, row = (columns - 1) * (corner & 1), (rows - 1) * (corner >> 1)
    length = path_to_cell(view, avatar_of(view), column, row)
    x, y = position_of(view, avatar_of(view))
    return abs(x - column) + abs(y - row) if length == UNREACHABLE else length


@kernel
def _list_paths(view: View, out: NumbersOut, start: int, category: int) -> None:
    sprite = first_in(view, category) if start != NOBODY else NOBODY
    while sprite != NOBODY:
        append(out, path_length(view, start, sprite))
        sprite = next_in(view, sprite)


@template(reads="position")
def paths_from_movables(view: View, out: NumbersOut, target: Object) -> None:
    """The path length between one sprite and each movable; empty if the one does not exist."""
    _list_paths(view, out, target, MOVABLES)


@template(reads="position")
def paths_to_npcs(view: View, out: NumbersOut) -> None:
    """The path length from the avatar to each NPC."""
    _list_paths(view, out, avatar_of(view), NPCS)


@template(reads="position")
def paths_to_immovables(view: View, out: NumbersOut) -> None:
    """The path length from the avatar to each immovable, walls left out."""
    _list_paths(view, out, avatar_of(view), IMMOVABLES)


@template(reads="position")
def paths_to_portals(view: View, out: NumbersOut) -> None:
    """The path length from the avatar to each portal."""
    _list_paths(view, out, avatar_of(view), PORTALS)


@template(reads="position")
def paths_to_resources(view: View, out: NumbersOut) -> None:
    """The path length from the avatar to each resource."""
    _list_paths(view, out, avatar_of(view), RESOURCES)


@template(reads="position")
def paths_to_movables(view: View, out: NumbersOut) -> None:
    """The path length from the avatar to each movable."""
    _list_paths(view, out, avatar_of(view), MOVABLES)


@template
def paths_to_shots(view: View, out: NumbersOut) -> None:
    """The path length from the avatar to each of its own shots."""
    _list_paths(view, out, avatar_of(view), SHOTS)
