"""All that a template may ask of a state: what a GVGAI agent sees, and no more. Lengths are in cells.

A sprite is the handle of a visible one, or NOBODY. Every function here takes NOBODY, as a sprite or a type.
"""

import math
from typing import Annotated

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of, call_at, lowest_bit, read_at
from hyperheur.compiling.jit import Guard, inlined, kernel
from hyperheur.compiling.python_api import must_stop
from hyperheur.engine import layout
from hyperheur.engine.copying import copy_world
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import FROM_AVATAR, MAX_HANDLES, MOVABLE, PLAYING, TERRAIN, Sprite, World
from hyperheur.engine.pool import held, is_standing, oldest, sprite_of, younger
from hyperheur.engine.routes import search_effort
from hyperheur.model.distances import NO_PATH, distance_row
from hyperheur.model.records import (
    ACTION_COUNT,
    MAX_LIST_LENGTH,
    Context,
    List,
    View,
    context_of,
    rules_of,
    world_of,
)

NOBODY = layout.NONE
WALL = 0
UNREACHABLE = -1.0
_EFFORT_OF_A_CALL, _EFFORT_BETWEEN_CHECK_INS = 32, 8192
_GROWTH = 3.0  # how much longer the next stretch may take while sprites multiply


@inlined
def is_in_play(view: View, sprite: int) -> bool:
    """Whether a number is the handle of a visible sprite in this state."""
    rules, world = rules_of(view), world_of(view)
    if 0 <= sprite < world.used_slots:
        slot = world.sprites[sprite]
        if slot.handle != sprite or slot.doomed or not 0 <= slot.type < rules.type_count:
            return False
        return bool(not rules.kinds[slot.type].hidden or sprite == world.avatar)
    piece = sprite - TERRAIN
    is_piece = 0 <= piece < 64 * rules.standing_words and is_standing(world, piece)
    return bool(is_piece and not rules.kinds[rules.terrain[piece].type].hidden)


@inlined
def require_sprite(view: View, sprite: int) -> None:
    if sprite != NOBODY and not is_in_play(view, sprite):
        raise ValueError("a number is used as a sprite, but it is no sprite of that state; see first_of and is_in_play")


@inlined
def require_numbers(values: List) -> None:
    if not 0 <= values.count <= MAX_LIST_LENGTH:
        raise ValueError("it changed a list's count; fill a list with append")


@kernel
def require_sprites(view: View, sprites: List) -> None:
    require_numbers(sprites)
    for sprite in sprites.items:
        require_sprite(view, int(sprite) if sprite == math.floor(sprite) else MAX_HANDLES)


@inlined
def _require_type(view: View, sprite_type: int) -> None:
    if not NOBODY <= sprite_type < rules_of(view).type_count:
        raise ValueError("a number is used as a sprite type, but it is not from 0 to below type_count")


@inlined
def _require_category(view: View, category: int) -> None:
    if not 0 <= category <= MOVABLE:
        raise ValueError("a number is used as a category, but it is none")


@inlined
def _require_move(future: View, action: int) -> None:
    if not future.is_future or not 0 <= action < ACTION_COUNT:
        raise ValueError("advance needs a view from imagine, and the value of an Action")


@inlined
def _require_room(out: List, value: float) -> None:
    if not 0 <= out.count < MAX_LIST_LENGTH:
        raise ValueError(_FULL_LIST)


_FULL_LIST = f"its list is over the limit of {MAX_LIST_LENGTH:,} items"
Handle = Annotated[int, Guard(require_sprite)]
TypeNumber = Annotated[int, Guard(_require_type)]
CategoryNumber = Annotated[int, Guard(_require_category)]


@inlined
def append(out: List, value: Annotated[float, Guard(_require_room)]) -> None:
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
def _is_visible(view: View, sprite_type: int) -> bool:
    return _exists(view, sprite_type) and not rules_of(view).kinds[sprite_type].hidden


@inlined
def _sprite(view: View, sprite: int) -> Sprite:
    """NOBODY stands where the avatar does."""
    return sprite_of(rules_of(view), world_of(view), sprite) if 0 <= sprite < MAX_HANDLES else _avatar(view)


@inlined
def count_of(view: View, sprite_type: TypeNumber) -> int:
    return int(world_of(view).groups[sprite_type].count) if _is_visible(view, sprite_type) else 0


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
    category = rules_of(view).kinds[sprite.type].category
    return FROM_AVATAR if category == MOVABLE and sprite.from_avatar else int(category)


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
    return _seek(view, _category(view, _sprite(view, sprite)), type_of(view, sprite), next_of(view, sprite))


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
def _is_inside(view: View, column: int, row: int) -> bool:
    return bool(0 <= column < rules_of(view).columns and 0 <= row < rules_of(view).rows)


@inlined
def cell_number(view: View, sprite: int) -> int:
    column, row = cell_of(view, sprite)
    return int(row * rules_of(view).columns + column)


@inlined
def _row_from(view: View, sprite: int) -> int:
    return distance_row(context_of(view), cell_number(view, sprite), rules_of(view).columns * rules_of(view).rows)


@kernel
def path_to_cell(view: View, sprite: Handle, column: int, row: int) -> float:
    """The length of the shortest path over the level graph, or UNREACHABLE."""
    if not _is_inside(view, column, row):
        return UNREACHABLE
    length = context_of(view).distances[_row_from(view, sprite) + row * rules_of(view).columns + column]
    return UNREACHABLE if length == NO_PATH else float(length)


@inlined
def _path_along(view: View, row: int, sprite: int, target: int) -> float:
    length = context_of(view).distances[row + cell_number(view, target)]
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
def is_in_cell(view: View, sprite_type: TypeNumber, column: int, row: int) -> bool:
    """Whether a sprite of the type has this as its nearest cell."""
    if not count_of(view, sprite_type) or not _is_inside(view, column, row):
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
    while sprite != NOBODY and cell_number(view, sprite) != cell:
        sprite = world.sprites[sprite].next
    return bool(sprite != NOBODY)


@inlined
def visits_to(view: View, column: int, row: int) -> int:
    """How many ticks the avatar has spent in a cell of this level."""
    cell = row * rules_of(view).columns + column
    context = context_of(view)
    return int(context.visits[cell] + context.trial_visits[cell]) if _is_inside(view, column, row) else 0


@kernel
def path_to_least_visited(view: View, per_visit: int) -> float:
    """Over the reachable cells with no toll, the least of the path's length plus `per_visit` for each visit."""
    context, row, least = context_of(view), _row_from(view, avatar_of(view)), NO_PATH
    for cell in range(rules_of(view).columns * rules_of(view).rows):
        visits = context.visits[cell] + context.trial_visits[cell]
        least = min(least, context.distances[row + cell] + per_visit * visits + NO_PATH * context.tolls[cell])
    return float(least) if least < NO_PATH else 0.0


@inlined
def type_count(view: View) -> int:
    """Sprite types are numbered from 0 to below this."""
    return int(rules_of(view).type_count)


@inlined
def is_rewarding(view: View, sprite_type: TypeNumber) -> bool:
    """Whether touching or shooting this type has lately brought a win, score, health or something to hold."""
    if not _is_visible(view, sprite_type):
        return False
    lore = context_of(view).lore[sprite_type]
    return bool(max(lore.pays, lore.pays_when_shot) > 0.5)


@inlined
def is_harmful(view: View, sprite_type: TypeNumber) -> bool:
    """Whether touching this type has lately cost the game or health."""
    return _is_visible(view, sprite_type) and context_of(view).lore[sprite_type].harms > 0.5


@inlined
def draw(context: Context) -> int:
    """64 bits from the agent's own generator."""
    context.noise += 1
    return scramble(context.noise)


@inlined
def spend_call(context: Context, world: World, action: int) -> None:
    """Advance a world if the budget allows."""
    if context.calls >= context.call_limit:
        context.exhausted = True
    else:
        context.calls += 1
        call_at(context.tick, rules_of(context.present), world, action)
        rules = rules_of(context.present)
        context.effort += _EFFORT_OF_A_CALL + world.used_slots + rules.work.effort + search_effort(rules)
        if context.effort >= _EFFORT_BETWEEN_CHECK_INS:
            _check_in(context)


@kernel
def _check_in(context: Context) -> None:
    """Stop for an exception, or if the next stretch of work might pass the deadline."""
    context.effort = 0
    if must_stop():
        context.call_limit = context.calls
    elif context.clock:
        now = read_at(context.clock)
        stretch, context.clock_read_at = now - context.clock_read_at, now
        expected = _GROWTH * stretch if stretch > 2 * context.longest_stretch else context.longest_stretch
        context.longest_stretch = max(context.longest_stretch, stretch)
        if now + expected >= context.deadline:
            context.call_limit, context.is_late = context.calls, True


@inlined
def try_action(context: Context, child: World, parent: World, action: int, seed: int) -> None:
    """Make `child` a reseeded copy of `parent`, and advance it."""
    copy_world(rules_of(context.present), child, parent)
    reseed(child, seed)
    spend_call(context, child, action)


@kernel
def imagine(view: View) -> View:
    """A reseeded copy to simulate on. There is one such copy: the next `imagine` overwrites it."""
    context = context_of(view)
    if address_of(view) != address_of(context.future):
        copy_world(rules_of(view), world_of(context.future), world_of(view))
    reseed(world_of(context.future), draw(context))
    return context.future


@kernel
def advance(future: View, action: Annotated[int, Guard(_require_move)]) -> None:
    """Play one tick on an imagined state; it counts as a call."""
    if world_of(future).outcome == PLAYING:
        spend_call(context_of(future), world_of(future), action)
        world_of(future).free_slot = NOBODY  # The handle of a sprite that has died must not pass to a new one.
