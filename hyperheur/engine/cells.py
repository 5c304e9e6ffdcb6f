"""The cells of the collision grid. Each heads a chain of links: this tick's pool sprites, then its terrain.

A ring of cells around the level holds whatever has left the screen.
"""

from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import GRID_FULL, MAX_LINKS, NONE, TERRAIN, Cell, Interaction, Rules, Sprite, World
from hyperheur.engine.pool import bit

Span = tuple[int, int, int, int]  # the first and last grid column, then the first and last grid row


@inlined
def line_of(rules: Rules, pixel: int) -> int:
    """The grid column or row of a pixel, counting the ring as line 0."""
    return ((pixel * rules.per_block) >> 40) + 1


@inlined
def _leaves_screen(rules: Rules, left: int, right: int, top: int, bottom: int) -> bool:
    return (left | top | (rules.last_x - right) | (rules.last_y - bottom)) < 0


@inlined
def is_at_edge(rules: Rules, sprite: Sprite) -> bool:
    return _leaves_screen(rules, sprite.x, sprite.x + sprite.w - 1, sprite.y, sprite.y + sprite.h - 1)


@inlined
def is_off_screen(rules: Rules, sprite: Sprite) -> bool:
    right, bottom = sprite.x + sprite.w - 1, sprite.y + sprite.h - 1
    return bool((right | bottom | (rules.last_x - sprite.x) | (rules.last_y - sprite.y)) < 0)


@inlined
def cell_span(rules: Rules, sprite: Sprite, dx: int, dy: int) -> Span:
    """The cells that a sprite covers, when it is stretched by so many pixels."""
    left, right = sprite.x + min(dx, 0), sprite.x + sprite.w - 1 + max(dx, 0)
    top, bottom = sprite.y + min(dy, 0), sprite.y + sprite.h - 1 + max(dy, 0)
    if _leaves_screen(rules, left, right, top, bottom):
        left, right = min(max(left, -1), rules.last_x + 1), min(max(right, -1), rules.last_x + 1)
        top, bottom = min(max(top, -1), rules.last_y + 1), min(max(bottom, -1), rules.last_y + 1)
    return line_of(rules, left), line_of(rules, right), line_of(rules, top), line_of(rules, bottom)


@inlined
def enters_ring(rules: Rules, span: Span) -> bool:
    left, right, top, bottom = span
    return bool((left - 1) | (top - 1) | (rules.columns - right) | (rules.rows - bottom) < 0)


@inlined
def cell_number(rules: Rules, column: int, row: int) -> int:
    return int(row * (rules.columns + 2) + column)


@inlined
def cell_at(rules: Rules, column: int, row: int) -> Cell:
    return rules.cells[cell_number(rules, column, row)]


@inlined
def first_link(rules: Rules, column: int, row: int, pair: Interaction) -> int:
    """Where in a cell's chain to look for the pair's second family, or NONE if the cell holds none of it."""
    cell = cell_at(rules, column, row)
    start = cell.terrain_head if pair.second_is_terrain else cell.head
    return int(start) if cell.mask & pair.second_mask else NONE


@inlined
def types_within(rules: Rules, span: Span) -> int:
    """The mask of types that are linked in a span; for one of more than two lines either way, all types."""
    left, right, top, bottom = span
    if ((right - left) | (bottom - top)) & ~1:
        return -1
    upper = cell_at(rules, left, top).mask | cell_at(rules, right, top).mask
    return int(upper | cell_at(rules, left, bottom).mask | cell_at(rules, right, bottom).mask)


@inlined
def may_touch(rules: Rules, handle: int, wanted: int) -> bool:
    """A quick test of a linked sprite, which says no only if its cells hold no other sprite of the wanted types."""
    return bool(rules.work.places[handle].company & wanted)


@inlined
def is_linked(rules: Rules, handle: int) -> bool:
    return bool(rules.work.places[handle].epoch == rules.work.epoch)


@inlined
def is_linked_in(rules: Rules, handle: int, span: Span) -> bool:
    left, right, top, bottom = span
    place = rules.work.places[handle]
    is_within = (left - place.left) | (place.right - right) | (top - place.top) | (place.bottom - bottom) >= 0
    return is_within and is_linked(rules, handle)


@inlined
def _announce(rules: Rules, number: int, newcomer: int) -> None:
    """Add a type to the company of a chain's pool sprites. From its third sprite in a cell on, they all know of it."""
    while number >= rules.terrain_links:
        rules.work.places[rules.links[number].handle].company |= newcomer
        number = rules.links[number].next


@inlined
def link(rules: Rules, world: World, handle: int, sprite_type: int, span: Span) -> int:
    """Link a pool sprite into a span's cells; returns the mask of types that were in them already."""
    work, place = rules.work, rules.work.places[handle]
    left, right, top, bottom = span
    count, met, own = work.link_count, 0, bit(sprite_type)
    place.epoch, place.left, place.right, place.top, place.bottom = work.epoch, left, right, top, bottom
    column, row = left, top
    # One flat loop: nearly every sprite covers one or two cells, which nested ranges handle slowly.
    while count < MAX_LINKS:
        number = cell_number(rules, column, row)
        cell, new = rules.cells[number], rules.links[count]
        mask, head = cell.mask, cell.head
        new.handle, new.type, new.next, new.past_type, new.cell = handle, sprite_type, head, head, number
        if head >= rules.terrain_links:
            if not cell.twice & own:
                _announce(rules, head, own)
            cell.twice |= mask & own
            if rules.links[head].type == sprite_type:
                new.past_type = rules.links[head].past_type
        cell.mask, cell.head = mask | own, count
        met |= mask
        count += 1
        if column < right:
            column += 1
        elif row < bottom:
            column, row = left, row + 1
        else:
            work.link_count, place.company = count, met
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
            cell = _cell_of(rules, rules.terrain[64 * word + lowest_bit(changed)])
            mask, number = 0, cell.terrain_head
            while number != NONE:
                piece = rules.links[number]
                is_shown = _shown(rules, world, (piece.handle - TERRAIN) >> 6) & bit(piece.handle - TERRAIN)
                mask |= bit(piece.type) if is_shown else 0
                number = piece.next
            cell.mask = cell.terrain_mask = mask
            changed &= changed - 1


@inlined
def _cell_of(rules: Rules, piece: Sprite) -> Cell:
    return cell_at(rules, line_of(rules, piece.x), line_of(rules, piece.y))


@kernel
def link_terrain(rules: Rules, piece: Sprite) -> None:
    cell = _cell_of(rules, piece)
    if cell.terrain_head != NONE:
        for handle in (piece.handle, rules.links[cell.terrain_head].handle):
            rules.stacked[(handle - TERRAIN) >> 6] |= bit(handle - TERRAIN)
    new = rules.links[rules.terrain_links]
    new.handle, new.type = piece.handle, piece.type
    new.next = new.past_type = cell.terrain_head
    cell.head = cell.terrain_head = rules.terrain_links
    rules.terrain_links += 1
