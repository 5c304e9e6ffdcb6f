"""The share of a tick that concerns the avatar and its own shots, played alone.

In most ticks they meet nothing but walls, and nothing looks at them. The scene then changes in the same way whatever
the action, so a search need play it only once. That whole tick leaves a footprint. For any other action a solo moves
just the own part, and holds if that keeps clear of the footprint and sets off no rule that would change the scene.

If shots in flight hit something, the scene is still the same for all branches with those shots. A solo then moves
only the avatar.
"""

from hyperheur.compiling.intrinsics import lowest_bit, record_at
from hyperheur.compiling.jit import inlined, outlined
from hyperheur.engine.cells import clear_cells, first_cell, is_at_edge, next_cell, span_of
from hyperheur.engine.collisions import apply_rule, collide
from hyperheur.engine.layout import NONE, Footprint, Rules, Sprite, World
from hyperheur.engine.own_part import next_shot
from hyperheur.engine.partners import forget_partners
from hyperheur.engine.pool import bit

MOST_SHOTS = 64  # in a solo
_FOR_AVATAR, _FOR_SHOTS = 1, 2
_footprint_at = record_at(Footprint)


@inlined
def _word_count(rules: Rules) -> int:
    return int(rules.grid_cells + 31) >> 5


@inlined
def footprint_size(rules: Rules) -> int:
    """In bytes."""
    return 8 * _word_count(rules)


@inlined
def _marks_of(rules: Rules, avatar: Sprite, sprite_type: int) -> int:
    for_avatar, for_shots = rules.kinds[avatar.type].interests >> sprite_type, rules.shot_interests >> sprite_type
    return int(_FOR_AVATAR * (for_avatar & 1) | _FOR_SHOTS * (for_shots & 1))


@inlined
def _mark(footprint: Footprint, cell: int, marks: int) -> None:
    footprint.words[cell >> 5] |= marks << (2 * cell & 63)


@outlined
def trace_footprint(rules: Rules, world: World, avatar: Sprite) -> None:
    """Call it after the pairs have run, and before the dead are cleared away."""
    footprint, crowds = _footprint_at(rules.work.footprint), rules.work.crowds
    for word in range(_word_count(rules)):
        footprint.words[word] = 0
    for number in range(rules.terrain_links, rules.work.link_count):
        link = rules.links[number]
        if link.handle != avatar.handle:
            _mark(footprint, link.cell, _marks_of(rules, avatar, link.type))
    while crowds:  # Most of their sprites have no links.
        marks = _marks_of(rules, avatar, lowest_bit(crowds))
        handle, crowds = world.groups[lowest_bit(crowds)].head if marks else NONE, crowds & (crowds - 1)
        while handle != NONE:
            span = span_of(world.sprites[handle])
            cell, row_end = first_cell(span)
            while cell != NONE:
                _mark(footprint, cell, marks)
                cell, row_end = next_cell(rules, span, cell, row_end)
            handle = world.sprites[handle].next


@outlined
def collide_alone(rules: Rules, world: World) -> None:
    """Run the edge rules and pairs of the avatar and each shot, or stop with `work.is_entangled` set."""
    clear_cells(rules, world)
    rules.work.effort = 0
    handle, shots = int(world.avatar), 0
    while handle != NONE and not rules.work.is_entangled:
        _collide_with_terrain(rules, world, world.sprites[handle])
        if rules.work.leaves_shots:
            return
        handle, shots = next_shot(rules, world, handle if shots else NONE), shots + 1
        rules.work.is_entangled |= shots > MOST_SHOTS


@inlined
def _collide_with_terrain(rules: Rules, world: World, sprite: Sprite) -> None:
    work, own = rules.work, bit(sprite.type)
    for number in range(rules.edge_count if is_at_edge(sprite) and not sprite.dead else 0):
        edge = rules.edges[number]
        if edge.first_mask & own and is_at_edge(sprite) and not sprite.doomed:
            if rules.rules[edge.rule].entangling & own:
                work.is_entangled = True
                return
            apply_rule(rules, world, rules.rules[edge.rule], sprite, work.nobody)
    terrain, number = _terrain_met(rules, sprite), 0
    while terrain and number < rules.pair_count and not work.is_entangled:
        pair, number = rules.pairs[number], number + 1
        if pair.second_mask & own and pair.first_mask & terrain:
            work.is_entangled = True
        elif pair.first_mask & own and pair.second_mask & terrain:
            if rules.rules[pair.rule].entangling & own:
                work.is_entangled = True
                return
            forget_partners(rules)
            collide(rules, world, pair, sprite, world.next_id, False)
            terrain = _terrain_met(rules, sprite)


@inlined
def _terrain_met(rules: Rules, sprite: Sprite) -> int:
    """The mask of those types in the sprite's cells that concern it. To step on the footprint entangles it."""
    footprint, terrain = _footprint_at(rules.work.footprint), 0
    mark = _FOR_SHOTS if rules.shot_types & bit(sprite.type) else _FOR_AVATAR
    cell, row_end = first_cell(span_of(sprite))
    while cell != NONE:
        rules.work.is_entangled |= footprint.words[cell >> 5] >> (2 * cell & 63) & mark != 0
        terrain |= rules.cells[cell].terrain_mask
        cell, row_end = next_cell(rules, span_of(sprite), cell, row_end)
    return int(terrain & rules.kinds[sprite.type].interests)
