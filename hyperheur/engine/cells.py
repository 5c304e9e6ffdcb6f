"""The cells of the collision grid. Each heads a chain of links: this tick's pool sprites, then its terrain.

A ring of cells around the level holds whatever has left the screen.
"""

from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import (
    GRID_FULL,
    IS_AT_EDGE,
    IS_LARGE,
    IS_OFF_SCREEN,
    MAX_LINKS,
    NONE,
    TERRAIN,
    Cell,
    Interaction,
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


@inlined
def cell_span(rules: Rules, sprite: Sprite, dx: int, dy: int) -> Span:
    """The cells that a sprite covers, when it is stretched by so many pixels."""
    left, right = sprite.x + min(dx, 0), sprite.x + sprite.w - 1 + max(dx, 0)
    top, bottom = sprite.y + min(dy, 0), sprite.y + sprite.h - 1 + max(dy, 0)
    lie = 0
    if (left | top | (rules.last_x - right) | (rules.last_y - bottom)) < 0:
        lie = IS_AT_EDGE | IS_OFF_SCREEN * ((right | bottom | (rules.last_x - left) | (rules.last_y - top)) < 0)
        left, right = min(max(left, -1), rules.last_x + 1), min(max(right, -1), rules.last_x + 1)
        top, bottom = min(max(top, -1), rules.last_y + 1), min(max(bottom, -1), rules.last_y + 1)
    left, right, top, bottom = line_of(rules, left), line_of(rules, right), line_of(rules, top), line_of(rules, bottom)
    lie |= IS_LARGE * (((right - left) | (bottom - top)) & ~1 != 0)
    upper, lower = top * (rules.columns + 2), bottom * (rules.columns + 2)
    return upper + left, upper + right, lower + left, lower + right, lie


@inlined
def locate(rules: Rules, sprite: Sprite) -> None:
    """Whatever makes or moves a sprite must call this, before anything reads its span."""
    span = cell_span(rules, sprite, 0, 0)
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
def first_link(cell: Cell, pair: Interaction) -> int:
    """Where in a cell's chain to look for the pair's second family, or NONE if the cell holds none of it."""
    start = cell.terrain_head if pair.second_is_terrain else cell.head
    return int(start) if cell.mask & pair.second_mask else NONE


@inlined
def types_at_corners(rules: Rules, sprite: Sprite) -> int:
    """The mask of the types that are linked there."""
    upper = rules.cells[sprite.top_left].mask | rules.cells[sprite.top_right].mask
    return int(upper | rules.cells[sprite.bottom_left].mask | rules.cells[sprite.bottom_right].mask)


@inlined
def is_at_every_corner(rules: Rules, span: Span, wanted: int) -> bool:
    """Whether each has one of the wanted types linked."""
    in_top = (rules.cells[span[0]].mask & wanted != 0) & (rules.cells[span[1]].mask & wanted != 0)
    return bool(in_top & (rules.cells[span[2]].mask & wanted != 0) & (rules.cells[span[3]].mask & wanted != 0))


@inlined
def may_meet(rules: Rules, sprite: Sprite, wanted: int) -> bool:
    """It says no only if none of the wanted types is linked in the sprite's cells."""
    return bool(sprite.lie & IS_LARGE or types_at_corners(rules, sprite) & wanted)


@inlined
def may_touch(rules: Rules, sprite: Sprite, wanted: int) -> bool:
    """As `may_meet`, but the sprite's own links do not count."""
    own = bit(sprite.type)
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
    is_within = _was_corner(rules, sprite.handle, sprite.top_left) & _was_corner(
        rules, sprite.handle, sprite.bottom_right
    )
    return is_within & is_linked(rules, sprite.handle)


@inlined
def link(rules: Rules, world: World, handle: int, sprite_type: int, span: Span) -> int:
    """Link a pool sprite into a span's cells; returns the mask of types that were in them already."""
    work, place = rules.work, rules.work.places[handle]
    count, met, own = work.link_count, 0, bit(sprite_type)
    place.top_left, place.top_right, place.bottom_left, place.bottom_right, _ = span
    place.epoch, (number, row_end) = work.epoch, first_cell(span)
    while count < MAX_LINKS:
        cell, new = rules.cells[number], rules.links[count]
        mask, head = cell.mask, cell.head
        past_type = rules.links[head].past_type if mask & own and rules.links[head].type == sprite_type else head
        new.handle, new.type, new.next, new.past_type, new.cell = handle, sprite_type, head, past_type, number
        cell.mask, cell.twice, cell.head = mask | own, cell.twice | (mask & own), count
        work.terrain_met |= cell.terrain_mask
        met |= mask
        count += 1
        number, row_end = next_cell(rules, span, number, row_end)
        if number == NONE:
            work.link_count = count
            return met
    work.link_count, world.fault = count, GRID_FULL
    return met


@inlined
def clear_cells(rules: Rules, world: World) -> None:
    """Leave only the world's standing terrain in the cells."""
    for number in range(rules.terrain_links, rules.work.link_count):
        cell = rules.cells[rules.links[number].cell]
        cell.mask, cell.twice, cell.head = cell.terrain_mask, 0, cell.terrain_head
    rules.work.link_count = rules.terrain_links
    changed = 0
    for word in range(rules.standing_words):
        changed |= rules.work.masked[word] ^ _shown(rules, world, word)
    if changed:
        _mask_terrain(rules, world)


@inlined
def _shown(rules: Rules, world: World, word: int) -> int:
    return int(world.standing[word] | rules.twinned[word])


@kernel
def _mask_terrain(rules: Rules, world: World) -> None:
    """A destroyed piece keeps its link, since all worlds share it; but left in the mask, it would set off pairs."""
    for word in range(rules.standing_words):
        shown = _shown(rules, world, word)
        changed, rules.work.masked[word] = rules.work.masked[word] ^ shown, shown
        while changed:
            cell = rules.cells[rules.terrain[64 * word + lowest_bit(changed)].top_left]
            mask, number = 0, cell.terrain_head
            while number != NONE:
                piece = rules.links[number]
                is_shown = _shown(rules, world, (piece.handle - TERRAIN) >> 6) & bit(piece.handle - TERRAIN)
                mask |= bit(piece.type) if is_shown else 0
                number = piece.next
            cell.mask = cell.terrain_mask = mask
            changed &= changed - 1


@kernel
def link_terrain(rules: Rules, piece: Sprite) -> None:
    cell = rules.cells[piece.top_left]
    if cell.terrain_head != NONE:
        for handle in (piece.handle, rules.links[cell.terrain_head].handle):
            rules.stacked[(handle - TERRAIN) >> 6] |= bit(handle - TERRAIN)
    new = rules.links[rules.terrain_links]
    new.handle, new.type = piece.handle, piece.type
    new.next = new.past_type = cell.terrain_head
    cell.head = cell.terrain_head = rules.terrain_links
    rules.terrain_links += 1
