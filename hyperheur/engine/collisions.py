"""Running the timed, edge and pair effects of one tick."""

from hyperheur.compiling.intrinsics import lowest_bit, rarely, usually
from hyperheur.compiling.jit import inlined, outlined
from hyperheur.engine.binding import run_effect
from hyperheur.engine.cells import is_at_edge, may_touch
from hyperheur.engine.effects.killing import is_shielded
from hyperheur.engine.events import entangle, note_contact
from hyperheur.engine.grid import first_candidate, next_candidate, relink
from hyperheur.engine.layout import (
    MAX_EFFORT,
    NONE,
    TOO_BUSY,
    Interaction,
    Rule,
    Rules,
    Sprite,
    World,
)
from hyperheur.engine.movement import overlap
from hyperheur.engine.partners import forget_partners, gather_partners, mark_touched_pieces, partner, probe_ground
from hyperheur.engine.pool import bit, oldest, release_slot, sprite_of, stir, timer_in, younger
from hyperheur.engine.timers import queue_timer


@outlined
def apply_rule(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    _apply(rules, world, rule, a, b)


@inlined
def _apply(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    # Thousands of sprites that all act on all would otherwise hang the process in one tick.
    if rarely(rules.work.effort > MAX_EFFORT):
        world.fault = TOO_BUSY
        return
    x, y, w, h = a.x, a.y, a.w, a.h
    if rarely(rule.entangling & bit(a.type)):
        entangle(rules, a)
    payments = run_effect(rule.code, rules, world, rule, a, b)
    if rarely(rule.score_change):  # A timed line pays whether or not the effect's condition held.
        world.score += rule.score_change * (1 if rule.timed else payments)
    if rule.changes_a:
        stir(rules, world, a)
    if rarely((a.x ^ x) | (a.y ^ y) | (a.w ^ w) | (a.h ^ h)):
        relink(rules, world, a)
        forget_partners(rules)


@inlined
def run_timers(rules: Rules, world: World) -> None:
    while world.timers != NONE and timer_in(world, world.timers).due <= world.tick:
        slot = world.timers
        timer = timer_in(world, slot)
        number, subject, world.timers = timer.rule, timer.subject, timer.next
        release_slot(world, slot)
        rule = rules.rules[number]
        if subject == NONE:
            apply_rule(rules, world, rule, rules.work.nobody, rules.work.nobody)
        else:
            family = rules.kinds[subject].family
            for index in range(family.start, family.stop):
                handle, first_new_id = oldest(rules, world, rules.listed[index]), world.next_id
                while handle != NONE and sprite_of(rules, world, handle).id < first_new_id:
                    sprite = sprite_of(rules, world, handle)
                    if not sprite.dead and not sprite.doomed:
                        apply_rule(rules, world, rule, sprite, rules.work.nobody)
                    handle = younger(rules, world, sprite)
        if rule.repeating:
            queue_timer(world, world.tick + rule.timer, number, subject)


@outlined
def run_edges(rules: Rules, world: World) -> None:
    for number in range(rules.edge_count):
        edge = rules.edges[number]
        if not edge.first_mask & rules.work.at_edge:
            continue
        family = rules.kinds[edge.first].family
        for index in range(family.start, family.stop):
            group = world.groups[rules.listed[index]]
            handle, size = group.head, group.count
            # As in Java, a group that grows while it is scanned is abandoned.
            while handle != NONE and group.count == size:
                sprite = world.sprites[handle]
                if is_at_edge(sprite) and not sprite.dead and not sprite.doomed:
                    apply_rule(rules, world, rules.rules[edge.rule], sprite, rules.work.nobody)
                handle = sprite.next


@inlined
def run_pairs(rules: Rules, world: World) -> None:
    first_number = 0
    while first_number < rules.pair_count:
        # Effects mark more pairs as they move and make sprites, so the mask is read afresh each time.
        ahead = -1
        while rules.work.pending & ahead:
            place = lowest_bit(rules.work.pending & ahead)
            if rarely(first_number + place >= rules.pair_count):
                return
            pair, ahead = rules.pairs[first_number + place], -2 << place
            if rarely(rules.work.shield_count | pair.is_unusual):
                _run_pair_in_general(rules, world, pair)
            else:
                _run_pair(rules, world, pair, False)
        first_number += 64


@outlined
def _run_pair_in_general(rules: Rules, world: World, pair: Interaction) -> None:
    if not is_shielded(rules, pair.first, pair.second, rules.rules[pair.rule].code):
        _run_pair(rules, world, pair, True)


@inlined
def _run_pair(rules: Rules, world: World, pair: Interaction, may_be_unusual: bool) -> None:
    """Where a caller passes False, the code for unusual pairs is compiled away."""
    first_new_id, index, sprite_type = world.next_id, int(pair.firsts.start), int(pair.first_of_firsts)
    forget_partners(rules)
    while usually(index < pair.firsts.stop):
        if rarely(rules.work.terrain_met & bit(sprite_type)) or (may_be_unusual and pair.scans_terrain):
            _collide_terrain(rules, world, pair, sprite_type, first_new_id)
        handle = first_candidate(rules, world, sprite_type)
        while handle != NONE and usually(world.sprites[handle].id < first_new_id):
            a = world.sprites[handle]
            if may_be_unusual:
                if rules.kinds[sprite_type].feels_ground or may_touch(rules, a, sprite_type, pair.second_mask):
                    _collide_in_general(rules, world, pair, a, first_new_id)
            elif usually(not a.doomed) and may_touch(rules, a, sprite_type, pair.second_mask):
                collide(rules, world, pair, a, first_new_id, False)
            handle = next_candidate(rules, a, sprite_type)
        index, sprite_type = index + 1, rules.listed[index + 1]


@outlined
def _collide_terrain(rules: Rules, world: World, pair: Interaction, sprite_type: int, first_new_id: int) -> None:
    """Terrain is plentiful, so its pieces are found from the second family's side."""
    work, kind = rules.work, rules.kinds[sprite_type]
    words = range(kind.first_piece >> 6, (kind.last_piece + 63) >> 6)
    for word in words:
        work.touched[word] = rules.stacked[word] if pair.scans_terrain else 0
    mark_touched_pieces(rules, world, pair, sprite_type)
    for word in words:
        ahead = -1
        while work.touched[word] & world.standing[word] & ahead:
            place = lowest_bit(work.touched[word] & world.standing[word] & ahead)
            ahead = ~(bit(place) | (bit(place) - 1))
            a, shoves = rules.terrain[64 * word + place], work.shoves
            _collide_in_general(rules, world, pair, a, first_new_id)
            if work.shoves != shoves:
                mark_touched_pieces(rules, world, pair, sprite_type)


@outlined
def _collide_in_general(rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int) -> None:
    collide(rules, world, pair, a, first_new_id, True)


@inlined
def collide(rules: Rules, world: World, pair: Interaction, a: Sprite, first_new_id: int, may_be_unusual: bool) -> None:
    rule = rules.rules[pair.rule]
    in_batch, feels_ground = may_be_unusual and rule.in_batch, may_be_unusual and rules.kinds[a.type].feels_ground
    # Once doomed, it meets nobody else; but a batch is met regardless, and a walker still feels for the ground.
    stops_when_doomed = not in_batch and not feels_ground
    if rarely(world.fault) or (a.doomed and stops_when_doomed):
        return
    count = gather_partners(rules, world, pair, a, first_new_id, may_be_unusual)
    if in_batch:
        rules.work.partner_count = count
    rules.work.effort += count
    for index in range(count):
        b = partner(rules, world, index)
        if not in_batch:
            if feels_ground:
                probe_ground(rules, a, b)
            if rarely(a.doomed) or (rarely(index) and not overlap(a, b)):  # An earlier partner may have parted them.
                continue
        if index == 0 or not in_batch:
            _apply(rules, world, rule, a, b)
        if pair.has_contacts:
            note_contact(rules, world, a, b)
        if usually(index == count - 1) or (a.doomed and stops_when_doomed):
            return
