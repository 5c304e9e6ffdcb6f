"""Looking up, in Java's order, the sprites that one sprite overlaps.

Sprites that lie exactly on top of each other have the same partners. A long list is therefore kept until the pair has
been run or something moves; otherwise two piles in one cell would cost the product of their sizes.
"""

from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import inlined, kernel, outlined
from hyperheur.engine.cells import Span, cell_span, first_cell, first_link, next_cell, span_of
from hyperheur.engine.grid import first_candidate, next_candidate
from hyperheur.engine.layout import END, MAX_LINKS, NONE, TERRAIN, Interaction, Rules, Sprite, World
from hyperheur.engine.movement import overlap
from hyperheur.engine.pool import bit, is_standing, sprite_of

# A partner sorts by its type's place in the family, then by age; the low bits carry its handle.
_HANDLE_BITS, _ID_BITS = 20, 32
_PROBE_DEPTH = 3
_WORTH_KEEPING = 3


@inlined
def partner(rules: Rules, world: World, index: int) -> Sprite:
    return sprite_of(rules, world, rules.work.partners[rules.work.first_partner + index] & ((1 << _HANDLE_BITS) - 1))


@inlined
def probe_ground(rules: Rules, a: Sprite, b: Sprite) -> None:
    """Java's overlap test has this side effect on sprites that walk."""
    y = a.y + _PROBE_DEPTH
    below = a.x < b.x + b.w and b.x < a.x + a.w and y < b.y + b.h and b.y < y + a.h
    if below and rules.kinds[b.type].solid and b.last_y > a.last_y + a.h // 2 and a.y > a.last_y:
        a.on_ground = True


@outlined
def _sort_partners(rules: Rules, count: int) -> int:
    """Shell sort, which stays quick when thousands pile up in one cell; returns how many are distinct."""
    partners, start, gap = rules.work.partners, rules.work.first_partner, count
    stop = start + count
    for index in range(count // 2):  # Chains start with the youngest, so this all but sorts them.
        partners[start + index], partners[stop - 1 - index] = partners[stop - 1 - index], partners[start + index]
    while gap > 1:
        gap = 1 if gap < 5 else gap * 5 // 11
        for index in range(start + gap, stop):
            key, place = partners[index], index
            while place >= start + gap and partners[place - gap] > key:
                partners[place] = partners[place - gap]
                place -= gap
            partners[place] = key
    distinct = start + 1
    for index in range(start + 1, stop):
        partners[distinct] = partners[index]
        distinct += partners[index] != partners[distinct - 1]
    return int(distinct - start)


@inlined
def forget_partners(rules: Rules) -> None:
    rules.work.kept_partners = 0
    rules.work.stack_era += 1


@inlined
def gather_partners(
    rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int, feels_ground: bool
) -> int:
    """Let `partner` give the sprites of the pair's second family that overlap a; returns how many."""
    work = rules.work
    span = cell_span(rules, a, 0, _PROBE_DEPTH) if feels_ground else span_of(a)
    stack = work.stacks[span[0]]
    # A walker's search has a side effect, and a member of the second family is missing from its own list.
    can_share = not feels_ground and not pair.second_mask & bit(a.type)
    is_current = work.kept_partners > 0 and can_share and stack.era == work.stack_era
    if is_current and (stack.x, stack.y, stack.w, stack.h) == (a.x, a.y, a.w, a.h):
        work.first_partner = stack.start
        return int(stack.count)
    work.first_partner = work.kept_partners
    count = _search(rules, world, pair, a, first_new_id, span, feels_ground)
    if count >= _WORTH_KEEPING and can_share and work.kept_partners + count <= MAX_LINKS:
        stack.x, stack.y, stack.w, stack.h = a.x, a.y, a.w, a.h
        stack.era, stack.start, stack.count = work.stack_era, work.first_partner, count
        work.kept_partners += count
    return count


@inlined
def _search(
    rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int, span: Span, feels_ground: bool
) -> int:
    count, (cell, row_end) = 0, first_cell(span)
    while cell != NONE:
        types = pair.only_second or rules.cells[cell].mask & pair.second_mask
        while types:
            number, types = first_link(rules, lowest_bit(types), cell), types & (types - 1)
            while number != END:
                link = rules.links[number]
                rank, b = rules.ranks[pair.second, link.type], sprite_of(rules, world, link.handle)
                if rank != NONE and link.handle != a.handle and b.id < first_new_id and _exists(world, link.handle):
                    if feels_ground:
                        probe_ground(rules, a, b)
                    key = (((rank << _ID_BITS) | b.id) << _HANDLE_BITS) | link.handle
                    rules.work.partners[rules.work.first_partner + count] = key
                    count += overlap(a, b)
                number = link.next
        cell, row_end = next_cell(rules, span, cell, row_end)
    return _sort_partners(rules, count) if count > 1 else count


@inlined
def _exists(world: World, handle: int) -> bool:
    return handle < TERRAIN or is_standing(world, handle - TERRAIN)


@kernel
def mark_touched_pieces(rules: Rules, world: World, pair: Interaction, sprite_type: int) -> None:
    """Mark in `work.touched` the type's pieces that share a cell with a pool sprite of the second family."""
    family = rules.kinds[pair.second].family
    for index in range(family.start, family.stop):
        handle = first_candidate(rules, world, rules.listed[index])
        while handle != NONE:
            b = world.sprites[handle]
            cell, row_end = first_cell(span_of(b))
            while cell != NONE:
                number = (
                    first_link(rules, sprite_type, cell) if rules.cells[cell].terrain_mask & bit(sprite_type) else END
                )
                while number != END:
                    link = rules.links[number]
                    if link.handle >= TERRAIN and link.type == sprite_type:
                        rules.work.touched[(link.handle - TERRAIN) >> 6] |= bit(link.handle - TERRAIN)
                    number = link.next
                cell, row_end = next_cell(rules, span_of(b), cell, row_end)
            handle = next_candidate(rules, b)
