"""The cells of the collision grid. Each has a chain of links for each type: this tick's pool sprites, then terrain.

A ring of cells around the level holds whatever has left the screen.
"""

import numpy as np

from hyperheur.compiling.intrinsics import lowest_bit, rarely, usually
from hyperheur.compiling.jit import inlined, kernel, outlined
from hyperheur.engine.layout import (
    END,
    GRID_FULL,
    IS_AT_EDGE,
    IS_FLAT,
    IS_LARGE,
    IS_OFF_SCREEN,
    MAX_LINKS,
    NONE,
    TERRAIN,
    Rules,
    Sprite,
    World,
)
from hyperheur.engine.pool import bit

Span = tuple[int, int, int, int, int]  # the cells at the four corners, in reading order, and then how it lies


@inlined
def line_of(rules: Rules, pixel: int) -> int:
    """The grid column or row of a pixel, counting the ring as line 0."""
    return ((pixel * rules.per_block) >> 40) + 1


@kernel
def tabulate_lines(rules: Rules) -> None:
    """Every move needs four, and a look-up is quicker than `line_of`."""
    for pixel in range(-1, rules.last_x + 2):
        rules.column_at[pixel + 1] = line_of(rules, pixel)
    for pixel in range(-1, rules.last_y + 2):
        rules.row_start_at[pixel + 1] = line_of(rules, pixel) * (rules.columns + 2)


@inlined
def cell_span(rules: Rules, sprite: Sprite, dx: int, dy: int) -> Span:
    """The cells that a sprite covers, when it is stretched by so many pixels."""
    left, right = sprite.x + min(dx, 0), sprite.x + sprite.w - 1 + max(dx, 0)
    top, bottom = sprite.y + min(dy, 0), sprite.y + sprite.h - 1 + max(dy, 0)
    lie = 0
    if (left | top | (rules.last_x - right) | (rules.last_y - bottom)) < 0:
        left, right, top, bottom, lie = _into_the_ring(rules, left, right, top, bottom)
    # A sprite with no area still has a cell.
    first, second, third, last, _ = _span_between(rules, left, max(left, right), top, max(top, bottom))
    lie |= IS_FLAT * (min(sprite.w, sprite.h) <= 0) | IS_LARGE * (
        (second - first > 1) | (third - first > rules.columns + 2)
    )
    return first, second, third, last, lie


@inlined
def _into_the_ring(rules: Rules, left: int, right: int, top: int, bottom: int) -> tuple[int, int, int, int, int]:
    """The sides of a rectangle that crosses the screen's edge, each at most a pixel beyond it; and how it lies."""
    lie = IS_AT_EDGE | IS_OFF_SCREEN * ((right | bottom | (rules.last_x - left) | (rules.last_y - top)) < 0)
    left, right = min(max(left, -1), rules.last_x + 1), min(max(right, -1), rules.last_x + 1)
    return left, right, min(max(top, -1), rules.last_y + 1), min(max(bottom, -1), rules.last_y + 1), lie


@inlined
def _span_between(rules: Rules, left: int, right: int, top: int, bottom: int) -> Span:
    """Of pixels that are on the screen or next to it. It does not work out how the span lies."""
    left, right = rules.column_at[left + 1], rules.column_at[right + 1]
    upper, lower = rules.row_start_at[top + 1], rules.row_start_at[bottom + 1]
    return upper + left, upper + right, lower + left, lower + right, 0


@inlined
def locate(rules: Rules, sprite: Sprite) -> None:
    """Whatever makes or moves a sprite must call this, before anything reads its span."""
    x, y, across, down = sprite.x, sprite.y, sprite.w - 1, sprite.h - 1
    if not (_is_below(across, rules.block) and _is_below(down, rules.block)):
        _locate_any_size(rules, sprite)
    elif _is_below(x, rules.last_x + 1 - across) and _is_below(y, rules.last_y + 1 - down):
        _set_span(sprite, _span_between(rules, x, x + across, y, y + down))
    else:
        left, right, top, bottom, lie = _into_the_ring(rules, x, x + across, y, y + down)
        _set_span(sprite, _span_between(rules, left, right, top, bottom))
        sprite.lie = lie


@inlined
def _is_below(number: int, bound: int) -> bool:
    """From 0 to below the bound, in one comparison. It is expected to hold."""
    return usually(np.uint64(number) < np.uint64(bound))


@outlined
def _locate_any_size(rules: Rules, sprite: Sprite) -> None:
    _set_span(sprite, cell_span(rules, sprite, 0, 0))


@inlined
def _set_span(sprite: Sprite, span: Span) -> None:
    sprite.top_left, sprite.top_right, sprite.bottom_left, sprite.bottom_right, sprite.lie = span


@inlined
def span_of(sprite: Sprite) -> Span:
    corners = sprite.top_left, sprite.top_right, sprite.bottom_left, sprite.bottom_right
    return int(corners[0]), int(corners[1]), int(corners[2]), int(corners[3]), int(sprite.lie)


@inlined
def is_at_edge(sprite: Sprite) -> bool:
    return bool(sprite.lie & IS_AT_EDGE)


@inlined
def first_cell(span: Span) -> tuple[int, int]:
    """With the last cell of its row. Nearly every span has one or two cells, which nested ranges handle slowly."""
    return span[0], span[1]


@inlined
def next_cell(rules: Rules, span: Span, cell: int, row_end: int) -> tuple[int, int]:
    """As `first_cell`; after the last, the cell is NONE."""
    if cell < row_end:
        return cell + 1, row_end
    if row_end < span[3]:
        return row_end + rules.columns + 2 - (span[1] - span[0]), row_end + rules.columns + 2
    return NONE, row_end


@inlined
def _chain(rules: Rules, sprite_type: int, cell: int) -> int:
    return int((sprite_type & 63) * rules.grid_cells + cell)


@inlined
def first_link(rules: Rules, sprite_type: int, cell: int) -> int:
    """Types with the same bit in a mask share a chain."""
    return int(rules.chains[_chain(rules, sprite_type, cell)])


@inlined
def types_at_corners(rules: Rules, sprite: Sprite) -> int:
    """The mask of the types that are linked there."""
    upper = rules.masks[sprite.top_left].types | rules.masks[sprite.top_right].types
    return int(upper | rules.masks[sprite.bottom_left].types | rules.masks[sprite.bottom_right].types)


@inlined
def is_at_every_corner(rules: Rules, span: Span, wanted: int) -> bool:
    """Whether each has one of the wanted types linked."""
    in_top = (rules.masks[span[0]].types & wanted != 0) & (rules.masks[span[1]].types & wanted != 0)
    return bool(in_top & (rules.masks[span[2]].types & wanted != 0) & (rules.masks[span[3]].types & wanted != 0))


@inlined
def may_meet(rules: Rules, sprite: Sprite, wanted: int) -> bool:
    """It says no only if none of the wanted types is linked in the sprite's cells."""
    return bool(sprite.lie & IS_LARGE or types_at_corners(rules, sprite) & wanted)


@inlined
def may_touch(rules: Rules, sprite: Sprite, sprite_type: int, wanted: int) -> bool:
    """As `may_meet`, but the sprite's own links do not count."""
    own = bit(sprite_type)
    if usually(not wanted & own) and usually(sprite.top_left == sprite.bottom_right):
        return bool(rules.masks[sprite.top_left].types & wanted)
    if wanted & own:
        upper = rules.cells[sprite.top_left].twice | rules.cells[sprite.top_right].twice
        if (upper | rules.cells[sprite.bottom_left].twice | rules.cells[sprite.bottom_right].twice) & own:
            return True
    return may_meet(rules, sprite, wanted & ~own)


@inlined
def is_linked(rules: Rules, handle: int) -> bool:
    return bool(rules.work.places[handle].epoch == rules.work.epoch)


@inlined
def _was_corner(rules: Rules, handle: int, cell: int) -> bool:
    place = rules.work.places[handle]
    in_top = (cell == place.top_left) | (cell == place.top_right)
    return bool(in_top | (cell == place.bottom_left) | (cell == place.bottom_right))


@inlined
def is_still_linked(rules: Rules, sprite: Sprite) -> bool:
    """It says yes only if the sprite is within the cells in which it was last linked."""
    handle = sprite.handle
    is_within = _was_corner(rules, handle, sprite.top_left) & _was_corner(rules, handle, sprite.bottom_right)
    return is_within & is_linked(rules, handle)


@inlined
def _prepend(rules: Rules, number: int, handle: int, sprite_type: int, cell: int) -> None:
    new, chain = rules.links[number], _chain(rules, sprite_type, cell)
    new.handle, new.next, new.chain, new.type, new.cell = handle, rules.chains[chain], chain, sprite_type, cell
    rules.chains[chain] = number


@inlined
def link(rules: Rules, world: World, handle: int, sprite_type: int, span: Span) -> int:
    """Link a pool sprite into a span's cells; returns the mask of types that were in them already."""
    place = rules.work.places[handle]
    place.top_left, place.top_right, place.bottom_left, place.bottom_right, _ = span
    place.epoch = rules.work.epoch
    met = _link_in(rules, world, handle, sprite_type, span[0])
    return met if usually(span[0] == span[3]) else met | _link_in_the_rest(rules, world, handle, sprite_type)


@outlined
def _link_in_the_rest(rules: Rules, world: World, handle: int, sprite_type: int) -> int:
    place = rules.work.places[handle]
    span = (int(place.top_left), int(place.top_right), int(place.bottom_left), int(place.bottom_right), 0)
    met, (cell, row_end) = 0, next_cell(rules, span, span[0], span[1])
    while cell != NONE:
        met |= _link_in(rules, world, handle, sprite_type, cell)
        cell, row_end = next_cell(rules, span, cell, row_end)
    return met


@inlined
def _link_in(rules: Rules, world: World, handle: int, sprite_type: int, number: int) -> int:
    work, cell, mask, own = rules.work, rules.cells[number], rules.masks[number].types, bit(sprite_type)
    if rarely(work.link_count == MAX_LINKS):
        world.fault = GRID_FULL
        return 0
    _prepend(rules, work.link_count, handle, sprite_type, number)
    work.link_count += 1
    rules.masks[number].types, cell.twice = mask | own, cell.twice | (mask & own)
    work.terrain_met |= cell.terrain_mask
    return int(mask)


@inlined
def clear_cells(rules: Rules, world: World) -> None:
    """Leave only the world's standing terrain in the cells."""
    number = int(rules.work.link_count)
    while number > rules.terrain_links:
        number -= 1
        old = rules.links[number]
        cell = rules.cells[old.cell]
        rules.masks[old.cell].types, cell.twice, rules.chains[old.chain] = cell.terrain_mask, 0, old.next
    rules.work.link_count = rules.terrain_links
    if rarely(world.terrain_key != rules.work.masked_key):
        rules.work.masked_key = world.terrain_key
        _mask_terrain(rules, world)


@inlined
def _shown(rules: Rules, world: World, word: int) -> int:
    return int(world.standing[word] | rules.twinned[word])


@outlined
def _mask_terrain(rules: Rules, world: World) -> None:
    """A destroyed piece keeps its link, since all worlds share it; but left in the mask, it would set off pairs."""
    for word in range(rules.standing_words):
        shown = _shown(rules, world, word)
        changed, rules.work.masked[word] = rules.work.masked[word] ^ shown, shown
        while changed:
            piece, is_shown = rules.terrain[64 * word + lowest_bit(changed)], False
            cell, number = rules.cells[piece.top_left], first_link(rules, piece.type, piece.top_left)
            while number != END:
                other, number = rules.links[number].handle - TERRAIN, rules.links[number].next
                is_shown |= _shown(rules, world, other >> 6) & bit(other) != 0
            cell.terrain_mask = cell.terrain_mask & ~bit(piece.type) | bit(piece.type) * is_shown
            rules.masks[piece.top_left].types = cell.terrain_mask
            changed &= changed - 1


@kernel
def link_terrain(rules: Rules, piece: Sprite) -> None:
    cell = rules.cells[piece.top_left]
    if cell.last_piece:
        for handle in (piece.handle, cell.last_piece):
            rules.stacked[(handle - TERRAIN) >> 6] |= bit(handle - TERRAIN)
    _prepend(rules, rules.terrain_links, piece.handle, piece.type, piece.top_left)
    cell.last_piece = piece.handle
    rules.terrain_links += 1
