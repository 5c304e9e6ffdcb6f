"""What can be seen of the game, the avatar and the sprites: what a GVGAI agent sees, and no more. Lengths are in cells.

A sprite is the handle of a visible one, or NOBODY. Every function here takes NOBODY, as a sprite or a type.
"""

from typing import Annotated

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import Guard, inlined, kernel, outlined
from hyperheur.engine import layout
from hyperheur.engine.events import contacts_of
from hyperheur.engine.layout import FROM_AVATAR, MAX_HANDLES, MOVABLE, TERRAIN, Sprite
from hyperheur.engine.pool import held, is_standing, oldest, sprite_category, sprite_of, younger
from hyperheur.model.guards import NOBODY, CategoryNumber, Handle, TypeNumber, require_room
from hyperheur.model.records import (
    MAX_LIST_LENGTH,
    List,
    View,
    answer_at,
    is_of_scene,
    model_of,
    rules_of,
    scene_name,
    world_of,
)

WALL = 0
_NUMEROUS = 6
AVATARS, RESOURCES, PORTALS, NPCS = layout.AVATAR, layout.RESOURCE, layout.PORTAL, layout.NPC
IMMOVABLES, SHOTS, MOVABLES = layout.IMMOVABLE, FROM_AVATAR, MOVABLE


@inlined
def append(out: List, value: Annotated[float, Guard(require_room)]) -> None:
    """Add to the list that a function was given to fill."""
    if out.count < MAX_LIST_LENGTH:
        out.count += 1
        out.items[out.count - 1] = value


@inlined
def score_of(view: View) -> float:
    return float(world_of(view).score)


@inlined
def tick_of(view: View) -> int:
    return int(world_of(view).tick)


@inlined
def has_won(view: View) -> bool:
    return bool(world_of(view).outcome == layout.WIN)


@inlined
def has_lost(view: View) -> bool:
    return bool(world_of(view).outcome == layout.LOSS)


@inlined
def level_size(view: View) -> tuple[int, int]:
    """Columns and rows."""
    return rules_of(view).columns, rules_of(view).rows


@inlined
def avatar_of(view: View) -> int:
    return int(world_of(view).avatar)


@inlined
def _avatar(view: View) -> Sprite:
    return world_of(view).sprites[world_of(view).avatar]


@inlined
def avatar_health(view: View) -> int:
    return int(_avatar(view).health)


@inlined
def avatar_facing(view: View) -> tuple[float, float]:
    """A unit vector with y downwards, or zero for an avatar that faces nowhere."""
    return _avatar(view).facing_x, _avatar(view).facing_y


@inlined
def avatar_holds(view: View, resource: TypeNumber) -> int:
    return held(rules_of(view), world_of(view), _avatar(view), resource) if _exists(view, resource) else 0


@kernel
def avatar_holds_in_all(view: View) -> int:
    total = 0
    for resource in range(rules_of(view).type_count if _avatar(view).purse != NOBODY else 0):
        total += avatar_holds(view, resource)
    return total


@inlined
def last_successful_action(view: View) -> int:
    """The last action that moved or turned the avatar, or made a sprite."""
    return int(world_of(view).last_success)


@inlined
def _exists(view: View, sprite_type: int) -> bool:
    return bool(0 <= sprite_type < rules_of(view).type_count)


@inlined
def is_visible(view: View, sprite_type: int) -> bool:
    return bool(_exists(view, sprite_type) and model_of(view).is_visible[sprite_type])


@inlined
def _sprite(view: View, sprite: int) -> Sprite:
    """NOBODY stands where the avatar does."""
    return sprite_of(rules_of(view), world_of(view), sprite) if 0 <= sprite < MAX_HANDLES else _avatar(view)


@inlined
def count_of(view: View, sprite_type: TypeNumber) -> int:
    return int(world_of(view).groups[sprite_type].count) if is_visible(view, sprite_type) else 0


@inlined
def first_of(view: View, sprite_type: TypeNumber) -> int:
    """The oldest sprite of a type, or NOBODY."""
    return oldest(rules_of(view), world_of(view), sprite_type) if count_of(view, sprite_type) else NOBODY


@inlined
def next_of(view: View, sprite: Handle) -> int:
    """The next younger sprite of the same type, or NOBODY."""
    return younger(rules_of(view), world_of(view), _sprite(view, sprite)) if sprite >= 0 else NOBODY


@inlined
def type_of(view: View, sprite: Handle) -> int:
    return int(_sprite(view, sprite).type) if sprite >= 0 else NOBODY


@inlined
def _category(view: View, sprite: Sprite) -> int:
    return sprite_category(rules_of(view), sprite)


@inlined
def category_of(view: View, sprite: Handle) -> int:
    return _category(view, _sprite(view, sprite)) if sprite >= 0 else NOBODY


@kernel
def _seek(view: View, category: int, sprite_type: int, sprite: int) -> int:
    """The first of a category at or after `sprite`, going on through the later types."""
    rules = rules_of(view)
    while True:
        while sprite != NOBODY:
            if _category(view, _sprite(view, sprite)) == category:
                return sprite
            sprite = next_of(view, sprite)
        sprite_type += 1
        if sprite_type >= rules.type_count:
            return NOBODY
        if rules.kinds[sprite_type].category == (MOVABLE if category == FROM_AVATAR else category):
            sprite = first_of(view, sprite_type)


@inlined
def first_in(view: View, category: CategoryNumber) -> int:
    """The first sprite of a category, by type and then by age, or NOBODY. Walls are left out."""
    return _seek(view, category, WALL, NOBODY)


@inlined
def next_in(view: View, sprite: Handle) -> int:
    """The next sprite of the same category, or NOBODY."""
    if sprite < 0:
        return NOBODY
    category, following = category_of(view, sprite), next_of(view, sprite)
    if category_of(view, following) == category:
        return following
    return _seek(view, category, type_of(view, sprite), following)


@kernel
def count_in(view: View, category: CategoryNumber) -> int:
    """How many sprites a category has. Walls are left out."""
    count = 0
    if category in (MOVABLE, FROM_AVATAR):
        sprite = first_in(view, category)
        while sprite != NOBODY:
            count, sprite = count + 1, next_in(view, sprite)
    else:
        for sprite_type in range(WALL + 1, rules_of(view).type_count):
            count += count_of(view, sprite_type) if rules_of(view).kinds[sprite_type].category == category else 0
    return count


@inlined
def position_of(view: View, sprite: Handle) -> tuple[float, float]:
    """Column and row of the top-left corner; fractions between cells."""
    block = rules_of(view).block
    return _sprite(view, sprite).x / block, _sprite(view, sprite).y / block


@inlined
def manhattan(view: View, sprite: Handle, other: Handle) -> float:
    a, b = _sprite(view, sprite), _sprite(view, other)
    return float((abs(a.x - b.x) + abs(a.y - b.y)) / rules_of(view).block)


@inlined
def _line_of(view: View, pixel: int, lines: int) -> int:
    rules = rules_of(view)
    return int((min(max(pixel + (rules.block >> 1), 0), lines * rules.block - 1) * rules.per_block) >> 40)


@inlined
def cell_of(view: View, sprite: Handle) -> tuple[int, int]:
    """Column and row of the level's cell that is nearest to a sprite."""
    columns, rows = level_size(view)
    return _line_of(view, _sprite(view, sprite).x, columns), _line_of(view, _sprite(view, sprite).y, rows)


@inlined
def is_inside(view: View, column: int, row: int) -> bool:
    return bool(0 <= column < rules_of(view).columns and 0 <= row < rules_of(view).rows)


@inlined
def cell_number(view: View, sprite: int) -> int:
    column, row = cell_of(view, sprite)
    return int(row * rules_of(view).columns + column)


@kernel
def is_in_cell(view: View, sprite_type: TypeNumber, column: int, row: int) -> bool:
    """Whether a sprite of the type has this as its nearest cell."""
    if not count_of(view, sprite_type) or not is_inside(view, column, row):
        return False
    world, kind, cell = world_of(view), rules_of(view).kinds[sprite_type], row * rules_of(view).columns + column
    # A type's terrain is numbered in reading order.
    piece, stop = kind.first_piece, kind.last_piece
    while piece < stop:
        middle = (piece + stop) >> 1
        piece, stop = (middle + 1, stop) if cell_number(view, TERRAIN + middle) < cell else (piece, middle)
    while piece < kind.last_piece and cell_number(view, TERRAIN + piece) == cell:
        if is_standing(world, piece):
            return True
        piece += 1
    sprite = world.groups[sprite_type].head
    if sprite != NOBODY and world.groups[sprite_type].count >= _NUMEROUS and is_of_scene(rules_of(view), sprite_type):
        return bool(_census_number(view, sprite_type) == model_of(view).occupied[sprite_type & 63, cell])
    while sprite != NOBODY and cell_number(view, sprite) != cell:
        model_of(view).effort += 1  # so that the clock is read sooner
        sprite = world.sprites[sprite].next
    return bool(sprite != NOBODY)


@inlined
def _census_number(view: View, sprite_type: int) -> int:
    """Mark the cells of a type's pool sprites, unless that has been done for this scene."""
    model, world = model_of(view), world_of(view)
    census, sprite = model.censuses[sprite_type & 63], world.groups[sprite_type].head
    if census.key != scene_name(model, world) ^ sprite_type:
        census.key, census.number = world.scene_name ^ sprite_type, census.number + 1
        while sprite != NOBODY:
            model.occupied[sprite_type & 63, cell_number(view, sprite)] = census.number
            sprite = world.sprites[sprite].next
    return int(census.number)


@inlined
def movable_in_cell(view: View, column: int, row: int) -> int:
    """The first type of the category MOVABLES that has a sprite with this as its nearest cell, or NOBODY."""
    if not is_inside(view, column, row):
        return NOBODY
    key = scramble(scene_name(model_of(view), world_of(view)) - 1 - (row * rules_of(view).columns + column))
    kept = answer_at(model_of(view), key)
    if kept.key != key:
        kept.key, kept.value = key, _find_movable(view, column, row)
    return int(kept.value)


@outlined
def _find_movable(view: View, column: int, row: int) -> int:
    for index in range(model_of(view).movable_count):
        sprite_type = model_of(view).movable_types[index]
        is_movable = count_of(view, sprite_type) and not _sprite(view, first_of(view, sprite_type)).from_avatar
        if is_movable and is_in_cell(view, sprite_type, column, row):
            return sprite_type
    return NOBODY


@inlined
def type_count(view: View) -> int:
    """Sprite types are numbered from 0 to below this."""
    return int(rules_of(view).type_count)


@inlined
def avatar_cell(view: View) -> int:
    return cell_number(view, avatar_of(view))


@inlined
def cell_count(view: View) -> int:
    return int(rules_of(view).columns * rules_of(view).rows)


@inlined
def contacts_with(view: View, sprite_type: int) -> int:
    """From the event history: BY_AVATAR if the avatar has met the type, and BY_SHOT if one of its shots has."""
    return contacts_of(world_of(view), sprite_type) if is_visible(view, sprite_type) else 0


@inlined
def is_avatar_type(view: View, sprite_type: int) -> bool:
    return bool(rules_of(view).kinds[sprite_type].category == layout.AVATAR)


@inlined
def first_mobile(view: View, sprite_type: int) -> int:
    """As `first_of`, but past the sprites that stand where the level put them for as long as they exist."""
    return int(world_of(view).groups[sprite_type].head) if is_visible(view, sprite_type) else NOBODY
