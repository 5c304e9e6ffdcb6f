"""Who may touch whom. Each tick the pool's sprites are linked into the cells that they cover, on top of the terrain.

Linking a sprite marks the pairs that could now collide, so a tick runs only those. A sprite that moves is linked
again; its old links stay, and are harmless because every candidate gets an exact test.

A crowd is a numerous type that collides with no other crowd. It comes last, so a survey can tell which of its sprites
share a cell with anything that concerns them. Only those are linked, and put on a shortlist for the pairs to walk. The
survey is made again if an effect brings one of the crowd's concerns into a new cell.
"""

from hyperheur.compiling.intrinsics import lowest_bit, rarely, usually
from hyperheur.compiling.jit import inlined, kernel, outlined
from hyperheur.engine.cells import (
    Span,
    cell_span,
    clear_cells,
    is_at_edge,
    is_at_every_corner,
    is_linked,
    is_still_linked,
    link,
    locate,
    may_meet,
    span_of,
    types_at_corners,
)
from hyperheur.engine.layout import IS_AT_EDGE, IS_LARGE, IS_OFF_SCREEN, NONE, Rules, Sprite, World
from hyperheur.engine.pool import bit, stir

_MOST_RESURVEYS = 2  # in a tick; beyond that, linking a whole crowd is cheaper
_TANGLED = -2


@inlined
def first_candidate(rules: Rules, world: World, sprite_type: int) -> int:
    """The oldest of a type's pool sprites that may collide, or NONE."""
    if rules.work.shortlisted & bit(sprite_type):
        return int(rules.work.shortlists[sprite_type])
    return int(world.groups[sprite_type].head)


@inlined
def next_candidate(rules: Rules, sprite: Sprite, sprite_type: int) -> int:
    if rules.work.shortlisted & bit(sprite_type):
        return int(rules.work.places[sprite.handle].next)
    return int(sprite.next)


@inlined
def _note_links(rules: Rules, sprite_type: int, met: int, at_edge: bool) -> None:
    """Mark the pairs and edge rules that newly linked sprites may set off."""
    if at_edge:
        rules.work.at_edge |= bit(sprite_type)
    met &= rules.kinds[sprite_type].interests
    while met:
        rules.work.pending |= rules.pairs_between[sprite_type & 63, lowest_bit(met)]
        met &= met - 1


@inlined
def _reach(rules: Rules, sprite: Sprite, keeps_way_back: bool) -> Span:
    """The cells to link a sprite in. One that may step back into a crowd keeps its way back too, to save a survey."""
    dx, dy, most = sprite.last_x - sprite.x, sprite.last_y - sprite.y, rules.block
    if usually(not keeps_way_back) or usually(not dx | dy):
        return span_of(sprite)
    return cell_span(rules, sprite, min(max(dx, -most), most), min(max(dy, -most), most))


@kernel
def relink(rules: Rules, world: World, sprite: Sprite) -> None:
    """Take note of a sprite that an effect has just moved."""
    take_note(rules, world, sprite, False)


@inlined
def take_note(rules: Rules, world: World, sprite: Sprite, is_new: bool) -> None:
    interests = rules.kinds[sprite.type].interests
    locate(rules, sprite)
    stir(rules, world, sprite)
    if not rules.work.grid_ready:
        return
    if not interests or (not is_new and is_still_linked(rules, sprite)) or _stays_aloof(rules, sprite):
        _note_links(rules, sprite.type, 0, is_at_edge(sprite))
    else:
        _link_afresh(rules, world, sprite)


@inlined
def _stays_aloof(rules: Rules, sprite: Sprite) -> bool:
    """Whether a crowd's survey left the sprite out, and would do so again."""
    own, interests = bit(sprite.type), rules.kinds[sprite.type].interests
    was_left_out = rules.work.crowds & own & ~interests != 0 and not is_linked(rules, sprite.handle)
    return was_left_out and not may_meet(rules, sprite, interests)


@inlined
def _link_afresh(rules: Rules, world: World, sprite: Sprite) -> None:
    work, crowds = rules.work, rules.work.crowds & rules.kinds[sprite.type].interests
    span = _reach(rules, sprite, rules.kinds[sprite.type].may_step_back & (crowds != 0))
    crowds = _to_survey(rules, crowds, sprite.type, span)
    _note_links(rules, sprite.type, link(rules, world, sprite.handle, sprite.type, span), span[4] & IS_AT_EDGE != 0)
    if not crowds & bit(sprite.type):  # No survey will put it on its own type's shortlist.
        work.shortlisted &= ~bit(sprite.type)
    while rarely(crowds):
        work.resurveys += 1
        if work.resurveys > _MOST_RESURVEYS or not _survey(rules, world, lowest_bit(crowds)):
            _disband(rules, world, lowest_bit(crowds))
        crowds &= crowds - 1


@inlined
def _to_survey(rules: Rules, crowds: int, newcomer: int, span: Span) -> int:
    """Where each cell already holds something that concerns a crowd, its sprites there are already linked."""
    others = 0 if span[4] & IS_LARGE else crowds & ~bit(newcomer)
    while others:
        crowd, others = lowest_bit(others), others & (others - 1)
        if is_at_every_corner(rules, span, rules.kinds[crowd].interests):
            crowds &= ~bit(crowd)
    return crowds


@inlined
def build_grid(rules: Rules, world: World) -> None:
    work = rules.work
    clear_cells(rules, world)
    work.epoch, work.effort, work.pending, work.at_edge = work.epoch + 1, 0, rules.always_pending, 0
    work.grid_ready, work.resurveys, work.terrain_met = True, 0, 0
    work.crowds = work.shortlisted = crowds = _choose_crowds(rules, world)
    first_type = 0
    while first_type < rules.type_count:
        types = rules.linked[first_type >> 6] & world.pooled & ~crowds
        while types:
            _link_group(rules, world, first_type + lowest_bit(types), False)
            types &= types - 1
        first_type += 64
    while crowds:
        if not _survey(rules, world, lowest_bit(crowds)):
            _disband(rules, world, lowest_bit(crowds))
        crowds &= crowds - 1


@inlined
def _choose_crowds(rules: Rules, world: World) -> int:
    """Of two numerous types that collide, the larger is the crowd."""
    eligible, concerns, rest = 0, 0, rules.crowdable & world.pooled
    while rest:
        sprite_type, rest = lowest_bit(rest), rest & (rest - 1)
        group, kind = world.groups[sprite_type], rules.kinds[sprite_type]
        if group.count >= kind.crowd_size:
            eligible |= bit(sprite_type)
            concerns |= kind.interests & ~bit(sprite_type)
    crowds, eligible = eligible & ~concerns, eligible & concerns
    while eligible:
        best, rest = 0, eligible
        while rest:  # Of equals, the first wins.
            best, rest = max(best, world.groups[lowest_bit(rest)].count << 6 | 63 - lowest_bit(rest)), rest & (rest - 1)
        largest = ~best & 63
        crowds |= bit(largest)
        eligible &= ~(bit(largest) | rules.kinds[largest].interests)
    return crowds


@inlined
def _link_group(rules: Rules, world: World, sprite_type: int, was_crowd: bool) -> None:
    interests, handle = rules.kinds[sprite_type].interests, world.groups[sprite_type].head
    met, at_edge = 0, False
    keeps_way_back = rules.kinds[sprite_type].may_step_back & (interests & rules.work.crowds != 0)
    while handle != NONE:
        sprite = world.sprites[handle]
        if not interests:
            at_edge |= is_at_edge(sprite)
        elif not (was_crowd and is_linked(rules, handle)):
            span = _reach(rules, sprite, keeps_way_back)
            at_edge |= span[4] & IS_AT_EDGE != 0
            met |= link(rules, world, handle, sprite_type, span)
        handle = sprite.next
    _note_links(rules, sprite_type, met, at_edge)


@outlined
def _disband(rules: Rules, world: World, crowd: int) -> None:
    """Link the rest of a crowd, and treat it as any other type until the tick ends."""
    rules.work.crowds &= ~bit(crowd)
    rules.work.shortlisted &= ~bit(crowd)
    _link_group(rules, world, crowd, True)


@inlined
def _survey(rules: Rules, world: World, crowd: int) -> bool:
    """Link and shortlist the sprites of a crowd that may collide; returns False if it has to be disbanded."""
    work, previous, met = rules.work, NONE, 0
    is_apart = rules.kinds[crowd].interests & bit(crowd)
    count = _scan_apart(rules, world, crowd) if is_apart else _scan_overlapping(rules, world, crowd)
    work.shortlists[crowd] = NONE
    for index in range(count):
        handle = work.in_company[index]
        if not is_linked(rules, handle):
            met |= link(rules, world, handle, crowd, span_of(world.sprites[handle]))
        if previous == NONE:
            work.shortlists[crowd] = handle
        else:
            work.places[previous].next = handle
        work.places[handle].next, previous = NONE, handle
    _note_links(rules, crowd, met, False)
    return count != _TANGLED


@inlined
def _scan_overlapping(rules: Rules, world: World, crowd: int) -> int:
    """List in `work.in_company` the sprites whose cells hold something that concerns them; returns how many.

    It is for a crowd whose sprites ignore each other.
    """
    work, interests = rules.work, rules.kinds[crowd].interests
    # A walk of the shortlist may be under way, so what is linked must stay on it.
    wanted, ring_is_empty = interests | (bit(crowd) if work.resurveys else 0), not work.at_edge & interests
    handle, count, lies = world.groups[crowd].head, 0, 0
    while handle != NONE:
        sprite, work.in_company[count] = world.sprites[handle], handle
        if rarely(sprite.lie):
            lies |= sprite.lie
            count += not (ring_is_empty and sprite.lie & IS_OFF_SCREEN) and may_meet(rules, sprite, wanted)
        else:
            count += types_at_corners(rules, sprite) & wanted != 0
        handle = sprite.next
    _note_links(rules, crowd, 0, lies & IS_AT_EDGE != 0)
    return count


@inlined
def _scan_apart(rules: Rules, world: World, crowd: int) -> int:
    """The same for a crowd whose sprites collide with each other; _TANGLED unless each is alone in one cell."""
    work, interests = rules.work, rules.kinds[crowd].interests
    work.survey += 1
    handle, count = world.groups[crowd].head, 0
    while handle != NONE:
        sprite, work.in_company[count] = world.sprites[handle], handle
        cell = sprite.top_left
        is_in_company = rules.masks[cell].types & interests != 0
        if sprite.lie or cell != sprite.bottom_right or ((work.surveyed[cell] == work.survey) & ~is_in_company):
            return _TANGLED
        work.surveyed[cell], handle, count = work.survey, sprite.next, count + is_in_company
    return count
