"""The avatar's share of a tick, played alone.

In most ticks the avatar meets nothing but walls, and nothing looks at it. The scene then changes in the same way
whatever the action, so a search need play it only once. That whole tick leaves a footprint. For any other action a solo
moves just the avatar, and holds if the avatar keeps clear of the footprint and sets off only private rules.
"""

from hyperheur.compiling.intrinsics import lowest_bit, record_at
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.cells import clear_cells, first_cell, is_at_edge, next_cell, span_of
from hyperheur.engine.collisions import apply_rule, collide
from hyperheur.engine.layout import NONE, Footprint, Rules, Sprite, World
from hyperheur.engine.partners import forget_partners
from hyperheur.engine.pool import bit

_footprint_at = record_at(Footprint)


@inlined
def footprint_words(rules: Rules) -> int:
    return int(rules.grid_cells + 63) >> 6


@kernel
def trace_footprint(rules: Rules, world: World, avatar: Sprite) -> None:
    """Call it after the pairs have run, and before the dead are cleared away."""
    footprint, interests = _footprint_at(rules.work.footprint), rules.kinds[avatar.type].interests
    for word in range(footprint_words(rules)):
        footprint.cells[word] = 0
    for number in range(rules.terrain_links, rules.work.link_count):
        link = rules.links[number]
        if interests & bit(link.type) and link.handle != avatar.handle:
            footprint.cells[link.cell >> 6] |= bit(link.cell)
    crowds = rules.work.crowds & interests  # Most of their sprites have no links.
    while crowds:
        handle, crowds = world.groups[lowest_bit(crowds)].head, crowds & (crowds - 1)
        while handle != NONE:
            span = span_of(world.sprites[handle])
            cell, row_end = first_cell(span)
            while cell != NONE:
                footprint.cells[cell >> 6] |= bit(cell)
                cell, row_end = next_cell(rules, span, cell, row_end)
            handle = world.sprites[handle].next


@inlined
def collide_alone(rules: Rules, world: World, avatar: Sprite) -> None:
    """Run the avatar's edge rules and pairs, or stop with `work.is_entangled` set."""
    work, own = rules.work, bit(avatar.type)
    clear_cells(rules, world)
    work.effort = 0
    for number in range(rules.edge_count if is_at_edge(avatar) and not avatar.dead else 0):
        edge = rules.edges[number]
        if edge.first_mask & own and is_at_edge(avatar):
            if not rules.rules[edge.rule].is_private:
                work.is_entangled = True
                return
            apply_rule(rules, world, rules.rules[edge.rule], avatar, work.nobody)
    terrain, number = _terrain_met(rules, avatar), 0
    while terrain and number < rules.pair_count and not work.is_entangled:
        pair, number = rules.pairs[number], number + 1
        if pair.second_mask & own and pair.first_mask & terrain:
            work.is_entangled = True
        elif pair.first_mask & own and pair.second_mask & terrain:
            if not rules.rules[pair.rule].is_private:
                work.is_entangled = True
                return
            forget_partners(rules)
            collide(rules, world, pair, avatar, world.next_id)
            terrain = _terrain_met(rules, avatar)


@inlined
def _terrain_met(rules: Rules, avatar: Sprite) -> int:
    """The mask of those types in the avatar's cells that concern it. To step on the footprint entangles it."""
    footprint, terrain = _footprint_at(rules.work.footprint), 0
    cell, row_end = first_cell(span_of(avatar))
    while cell != NONE:
        rules.work.is_entangled |= footprint.cells[cell >> 6] & bit(cell) != 0
        terrain |= rules.cells[cell].terrain_mask
        cell, row_end = next_cell(rules, span_of(avatar), cell, row_end)
    return int(terrain & rules.kinds[avatar.type].interests)
