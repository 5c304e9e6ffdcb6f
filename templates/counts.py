"""How many sprites there are, in all and around the avatar."""

from hyperheur.plugin import (
    IMMOVABLES,
    NOBODY,
    NPCS,
    WALL,
    Radius,
    SpriteType,
    View,
    avatar_facing,
    avatar_of,
    cell_of,
    count_in,
    count_of,
    first_in,
    is_in_cell,
    manhattan,
    next_in,
    position_of,
    template,
)


@template
def count(view: View, sprite_type: SpriteType) -> float:
    """How many sprites of a type there are."""
    return count_of(view, sprite_type)


@template
def any_left(view: View, sprite_type: SpriteType) -> bool:
    """Whether there is a sprite of this type."""
    return count_of(view, sprite_type) > 0


@template
def immovable_count(view: View) -> float:
    """How many immovables there are, walls left out."""
    return count_in(view, IMMOVABLES)


@template
def npc_count(view: View) -> float:
    """How many NPCs there are."""
    return count_in(view, NPCS)


@template(reads="position")
def nearby_npcs(view: View, radius: Radius) -> float:
    """How many NPCs are at less than this Manhattan distance from the avatar."""
    nearby, npc = 0, first_in(view, NPCS)
    while npc != NOBODY:
        nearby += manhattan(view, avatar_of(view), npc) < radius
        npc = next_in(view, npc)
    return nearby


@template
def facing_npc(view: View) -> float:
    """1 if an NPC overlaps the cell directly ahead of the avatar, else -1."""
    (x, y), (dx, dy) = position_of(view, avatar_of(view)), avatar_facing(view)
    npc = first_in(view, NPCS) if dx != 0 or dy != 0 else NOBODY
    while npc != NOBODY:
        npc_x, npc_y = position_of(view, npc)
        if abs(npc_x - x - dx) < 1 and abs(npc_y - y - dy) < 1:
            return 1.0
        npc = next_in(view, npc)
    return -1.0


@template
def touching_walls(view: View) -> float:
    """How many of the four cells beside the avatar hold a wall."""
    column, row = cell_of(view, avatar_of(view))
    walls = 0
    for dx, dy in ((0, -1), (-1, 0), (0, 1), (1, 0)):
        walls += is_in_cell(view, WALL, column + dx, row + dy)
    return walls
