"""Looking up, in Java's order, the sprites that one sprite overlaps.

Sprites that lie exactly on top of each other have the same partners. A long list is therefore kept until the pair has
been run or something moves; otherwise two piles in one cell would cost the product of their sizes.
"""

from hyperheur.compiling.intrinsics import lowest_bit, rarely, usually
from hyperheur.compiling.jit import inlined, kernel, outlined
from hyperheur.engine.cells import cell_span, first_cell, first_link, next_cell, span_of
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
def _sort_partners(rules: Rules, world: World, pair: Interaction, count: int) -> int:
    """Shell sort, which stays quick when thousands pile up in one cell; returns how many are distinct."""
    partners, start, gap = rules.work.partners, rules.work.first_partner, count
    stop = start + count
    for index in range(start, stop):
        b = sprite_of(rules, world, partners[index])
        partners[index] |= (rules.ranks[pair.second, b.type] << _ID_BITS | b.id) << _HANDLE_BITS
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


@inlined
def gather_partners(
    rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int, may_be_unusual: bool
) -> int:
    """Let `partner` give the sprites of the pair's second family that overlap a; returns how many."""
    work = rules.work
    count = _recall(rules, pair, a) if rarely(work.kept_partners) else 0
    if count:
        return count
    work.first_partner = work.kept_partners
    count = _search(rules, world, pair, a, first_new_id, may_be_unusual)
    if rarely(count > 1):
        count = _sort_partners(rules, world, pair, count)
        if count >= _WORTH_KEEPING:
            _keep(rules, pair, a, count)
    return count


@inlined
def _can_share(rules: Rules, pair: Interaction, a: Sprite) -> bool:
    """A walker's search has a side effect, and a member of the second family is missing from its own list."""
    return not rules.kinds[a.type].feels_ground and not pair.second_mask & bit(a.type)


@outlined
def _recall(rules: Rules, pair: Interaction, a: Sprite) -> int:
    """How many partners are kept for a's rectangle, if any."""
    stack = rules.work.stacks[a.top_left]
    is_current = stack.era == rules.work.stack_era and (stack.x, stack.y, stack.w, stack.h) == (a.x, a.y, a.w, a.h)
    if not is_current or not _can_share(rules, pair, a):
        return 0
    rules.work.first_partner = stack.start
    return int(stack.count)


@outlined
def _keep(rules: Rules, pair: Interaction, a: Sprite, count: int) -> None:
    work, stack = rules.work, rules.work.stacks[a.top_left]
    if _can_share(rules, pair, a) and work.kept_partners + count <= MAX_LINKS:
        work.stack_era += work.kept_partners == 0
        stack.x, stack.y, stack.w, stack.h = a.x, a.y, a.w, a.h
        stack.era, stack.start, stack.count = work.stack_era, work.first_partner, count
        work.kept_partners += count


@inlined
def _search(rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int, may_be_unusual: bool) -> int:
    """List the partners' handles, in no order and perhaps twice."""
    start = int(rules.work.first_partner)
    if rarely(may_be_unusual or a.top_left != a.bottom_right):
        return _search_span(rules, world, pair, a, first_new_id) - start
    return _search_cell(rules, world, pair, a, first_new_id, a.top_left, start, False) - start


@outlined
def _search_span(rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int) -> int:
    span = cell_span(rules, a, 0, _PROBE_DEPTH) if rules.kinds[a.type].feels_ground else span_of(a)
    stop, (cell, row_end) = int(rules.work.first_partner), first_cell(span)
    while cell != NONE:
        stop = _search_cell(rules, world, pair, a, first_new_id, cell, stop, pair.is_unusual)
        cell, row_end = next_cell(rules, span, cell, row_end)
    return stop


@inlined
def _search_cell(
    rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int, cell: int, stop: int, is_unusual: bool
) -> int:
    """The list so far ends at `stop`; returns its new end."""
    types, number = rules.masks[cell].types & pair.second_mask, END
    if usually(types == bit(pair.second)):  # The processor can then fetch the link without waiting for the mask.
        number, types = first_link(rules, pair.second, cell), 0
    while types | number:
        if number == END:
            number, types = first_link(rules, lowest_bit(types), cell), types & (types - 1)
        handle, number = rules.links[number].handle, rules.links[number].next
        b = sprite_of(rules, world, handle)
        if usually(handle != a.handle) and usually(b.id < first_new_id) and usually(_exists(world, handle)):
            if is_unusual and rules.ranks[pair.second, b.type] == NONE:
                continue
            if is_unusual and rules.kinds[a.type].feels_ground:
                probe_ground(rules, a, b)
            if usually(overlap(a, b)):
                rules.work.partners[stop], stop = handle, stop + 1
        if usually(not types | number):
            break
    return stop


@inlined
def _exists(world: World, handle: int) -> bool:
    return usually(handle < TERRAIN) or is_standing(world, handle - TERRAIN)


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
            handle = next_candidate(rules, b, b.type)
