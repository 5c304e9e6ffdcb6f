"""Who may touch whom. Each tick the pool's sprites are linked into the cells that they cover, on top of the terrain.

Linking a sprite marks the pairs that could now collide, so a tick runs only those. A sprite that moves is linked
again; its old links stay, and are harmless because every candidate gets an exact test. A ring of cells around the
level holds whatever has left the screen.
"""

from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import GRID_FULL, MAX_LINKS, NONE, TERRAIN, Rules, Sprite, World
from hyperheur.engine.pool import bit


@inlined
def _line_of(rules: Rules, pixel: int) -> int:
    """The grid column or row of a pixel, counting the ring as line 0."""
    return ((pixel + rules.block) * rules.per_block) >> 40


@inlined
def _leaves_screen(rules: Rules, left: int, right: int, top: int, bottom: int) -> bool:
    return (left | top | (rules.last_x - right) | (rules.last_y - bottom)) < 0


@inlined
def is_at_edge(rules: Rules, sprite: Sprite) -> bool:
    return _leaves_screen(rules, sprite.x, sprite.x + sprite.w - 1, sprite.y, sprite.y + sprite.h - 1)


@inlined
def cell_span(rules: Rules, sprite: Sprite, reach_below: int) -> tuple[int, int, int, int]:
    """The first and last grid column, then the first and last grid row, that a sprite covers."""
    left, top = int(sprite.x), int(sprite.y)
    right, bottom = left + sprite.w - 1, top + sprite.h - 1 + reach_below
    if _leaves_screen(rules, left, right, top, bottom):
        left, right = min(max(left, -1), rules.last_x + 1), min(max(right, -1), rules.last_x + 1)
        top, bottom = min(max(top, -1), rules.last_y + 1), min(max(bottom, -1), rules.last_y + 1)
    return _line_of(rules, left), _line_of(rules, right), _line_of(rules, top), _line_of(rules, bottom)


@inlined
def first_link(rules: Rules, column: int, row: int, wanted: int) -> int:
    """The start of a cell's chain, or NONE if it holds none of the wanted types."""
    cell = rules.cells[row * (rules.columns + 2) + column]
    if cell.epoch == rules.work.epoch:
        return int(cell.head) if cell.mask & wanted else NONE
    return int(cell.terrain_head) if cell.terrain_mask & wanted else NONE


@inlined
def may_touch(rules: Rules, sprite: Sprite, wanted: int) -> bool:
    """A quick test of a pool sprite, which says no only if its cells hold no other sprite of the wanted types."""
    place = rules.work.places[sprite.handle]
    if ((place.right - place.left) | (place.bottom - place.top)) & ~1:
        return True
    upper, lower = place.top * (rules.columns + 2), place.bottom * (rules.columns + 2)
    a, b = rules.cells[upper + place.left], rules.cells[upper + place.right]
    c, d = rules.cells[lower + place.left], rules.cells[lower + place.right]
    others = (a.mask | b.mask | c.mask | d.mask) & ~bit(sprite.type)
    return (others | a.twice | b.twice | c.twice | d.twice) & wanted != 0


@inlined
def _locate(rules: Rules, sprite: Sprite) -> tuple[int, int, int, int]:
    left, right, top, bottom = cell_span(rules, sprite, 0)
    place = rules.work.places[sprite.handle]
    place.left, place.right, place.top, place.bottom = left, right, top, bottom
    return left, right, top, bottom


@inlined
def _link(rules: Rules, world: World, sprite: Sprite, left: int, right: int, top: int, bottom: int) -> int:
    """Returns the mask of types that were in its cells already."""
    work = rules.work
    count, epoch, sprite_type, handle = work.link_count, work.epoch, sprite.type, sprite.handle
    met, own, stride = 0, bit(sprite_type), rules.columns + 2
    column, row = left, top
    # One flat loop: nearly every sprite covers one or two cells, which nested ranges handle slowly.
    while count < MAX_LINKS:
        cell = rules.cells[row * stride + column]
        if cell.epoch != epoch:
            cell.epoch, cell.mask, cell.twice, cell.head = epoch, cell.terrain_mask, 0, cell.terrain_head
        mask, link = cell.mask, rules.links[count]
        link.handle, link.type, link.next, link.past_type = handle, sprite_type, cell.head, cell.head
        if mask & own and rules.links[cell.head].type == sprite_type:
            link.past_type = rules.links[cell.head].past_type
        cell.mask, cell.twice, cell.head = mask | own, cell.twice | (mask & own), count
        met |= mask
        count += 1
        if column < right:
            column += 1
        elif row < bottom:
            column, row = left, row + 1
        else:
            work.link_count = count
            return met
    world.fault = GRID_FULL
    return met


@inlined
def _mark_pairs(rules: Rules, sprite_type: int, met: int) -> None:
    met &= rules.kinds[sprite_type].interests
    while met:
        rules.work.pending |= rules.pairs_between[sprite_type & 63, lowest_bit(met)]
        met &= met - 1


@kernel
def relink(rules: Rules, world: World, sprite: Sprite, is_new: bool) -> None:
    """Take note of a sprite that has just been made or moved."""
    if not rules.work.grid_ready:
        return
    if is_at_edge(rules, sprite):
        rules.work.at_edge |= bit(sprite.type)
    if rules.kinds[sprite.type].interests:
        place = rules.work.places[sprite.handle]
        was_left, was_right, was_top, was_bottom = place.left, place.right, place.top, place.bottom
        left, right, top, bottom = _locate(rules, sprite)
        if is_new or left < was_left or right > was_right or top < was_top or bottom > was_bottom:
            _mark_pairs(rules, sprite.type, _link(rules, world, sprite, left, right, top, bottom))


@inlined
def build_grid(rules: Rules, world: World) -> None:
    work = rules.work
    work.epoch, work.effort = work.epoch + 1, 0
    work.link_count, work.pending, work.at_edge = rules.terrain_links, rules.always_pending, 0
    work.grid_ready = True
    for index in range(rules.linked_count):
        sprite_type = rules.linked_types[index]
        handle = world.groups[sprite_type].head
        if handle == NONE:
            continue
        met, at_edge, collides = 0, False, rules.kinds[sprite_type].interests != 0
        while handle != NONE:
            sprite = world.sprites[handle]
            at_edge |= is_at_edge(rules, sprite)
            if collides:
                left, right, top, bottom = _locate(rules, sprite)
                met |= _link(rules, world, sprite, left, right, top, bottom)
            handle = sprite.next
        if at_edge:
            work.at_edge |= bit(sprite_type)
        _mark_pairs(rules, sprite_type, met)


@kernel
def link_terrain(rules: Rules, piece: Sprite) -> None:
    column, _, row, _ = cell_span(rules, piece, 0)
    cell = rules.cells[row * (rules.columns + 2) + column]
    if cell.terrain_head != NONE:
        for handle in (piece.handle, rules.links[cell.terrain_head].handle):
            rules.stacked[(handle - TERRAIN) >> 6] |= bit(handle - TERRAIN)
    link = rules.links[rules.terrain_links]
    link.handle, link.type = piece.handle, piece.type
    link.next = link.past_type = cell.terrain_head
    cell.terrain_head = rules.terrain_links
    cell.terrain_mask |= bit(piece.type)
    rules.terrain_links += 1
