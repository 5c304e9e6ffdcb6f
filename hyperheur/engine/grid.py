"""Who may touch whom. Each tick the pool's sprites are linked into the cells that they cover, on top of the terrain.

Linking a sprite marks the pairs that could now collide, so a tick runs only those. A sprite that moves is linked
again; its old links stay, and are harmless because every candidate gets an exact test. A ring of cells around the
level holds whatever has left the screen.
"""

from hyperheur.engine.intrinsics import lowest_bit
from hyperheur.engine.jit import inlined, kernel
from hyperheur.engine.layout import GRID_FULL, MAX_LINKS, NONE, TERRAIN, Rules, Sprite, World
from hyperheur.engine.pool import bit


@inlined
def _line_of(rules: Rules, pixel: int, lines: int) -> int:
    """The grid column or row of a pixel, counting the ring as 0 and lines + 1."""
    return int((min(max(pixel + rules.block, 0), (lines + 1) * rules.block) * rules.per_block) >> 40)


@inlined
def cell_span(rules: Rules, sprite: Sprite, reach_below: int) -> tuple[int, int, int, int]:
    """The first and last grid column, then the first and last grid row, that a sprite covers."""
    return (
        _line_of(rules, sprite.x, rules.columns),
        _line_of(rules, sprite.x + sprite.w - 1, rules.columns),
        _line_of(rules, sprite.y, rules.rows),
        _line_of(rules, sprite.y + sprite.h - 1 + reach_below, rules.rows),
    )


@inlined
def first_link(rules: Rules, column: int, row: int, wanted: int) -> int:
    """The start of a cell's chain, or NONE if it holds none of the wanted types."""
    cell = rules.cells[row * (rules.columns + 2) + column]
    if cell.epoch == rules.work.epoch:
        return int(cell.head) if cell.mask & wanted else NONE
    return int(cell.terrain_head) if cell.terrain_mask & wanted else NONE


@inlined
def is_at_edge(rules: Rules, sprite: Sprite) -> bool:
    width, height = rules.columns * rules.block, rules.rows * rules.block
    return bool((sprite.x < 0) | (sprite.y < 0) | (sprite.x + sprite.w > width) | (sprite.y + sprite.h > height))


@inlined
def _link(rules: Rules, world: World, sprite: Sprite) -> int:
    """Returns the mask of types that were in its cells already."""
    work = rules.work
    left, right, top, bottom = cell_span(rules, sprite, 0)
    count, epoch, sprite_type, handle = work.link_count, work.epoch, sprite.type, sprite.handle
    met = 0
    column, row = left, top
    # One flat loop: nearly every sprite covers one or two cells, which nested ranges handle slowly.
    while True:
        if count >= MAX_LINKS:
            world.fault = GRID_FULL
            break
        cell = rules.cells[row * (rules.columns + 2) + column]
        current = cell.epoch == epoch
        mask = cell.mask if current else cell.terrain_mask
        link = rules.links[count]
        link.handle, link.type, link.next = handle, sprite_type, cell.head if current else cell.terrain_head
        cell.epoch, cell.mask, cell.head = epoch, mask | bit(sprite_type), count
        met |= mask
        count += 1
        if column < right:
            column += 1
        elif row < bottom:
            column, row = left, row + 1
        else:
            break
    work.link_count = count
    return met


@inlined
def _mark_pairs(rules: Rules, sprite_type: int, met: int) -> None:
    met &= rules.kinds[sprite_type].interests
    while met:
        rules.work.pending |= rules.pairs_between[sprite_type & 63, lowest_bit(met)]
        met &= met - 1


@kernel
def relink(rules: Rules, world: World, sprite: Sprite) -> None:
    """Take note of a sprite that has just been made or moved."""
    if rules.work.grid_ready:
        if is_at_edge(rules, sprite):
            rules.work.at_edge |= bit(sprite.type)
        if rules.kinds[sprite.type].interests:
            _mark_pairs(rules, sprite.type, _link(rules, world, sprite))


@kernel
def build_grid(rules: Rules, world: World) -> None:
    work = rules.work
    work.epoch += 1
    work.link_count, work.pending, work.at_edge = rules.terrain_links, rules.always_pending, 0
    work.grid_ready = True
    for sprite_type in range(rules.type_count):
        handle = world.groups[sprite_type].head
        if handle == NONE:
            continue
        met, at_edge, collides = 0, False, rules.kinds[sprite_type].interests != 0
        while handle != NONE:
            sprite = world.sprites[handle]
            at_edge |= is_at_edge(rules, sprite)
            if collides:
                met |= _link(rules, world, sprite)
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
    link.handle, link.type, link.next = piece.handle, piece.type, cell.terrain_head
    cell.terrain_head = rules.terrain_links
    cell.terrain_mask |= bit(piece.type)
    rules.terrain_links += 1
