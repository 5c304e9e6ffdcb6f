"""One tick of any game."""

from hyperheur.compiling.intrinsics import lowest_bit, rarely, usually
from hyperheur.compiling.jit import Entry, inlined, outlined
from hyperheur.engine.behaviours.avatars import NIL, USE
from hyperheur.engine.binding import termination_holds, update_avatar, update_group
from hyperheur.engine.cells import locate
from hyperheur.engine.collisions import run_edges, run_pairs, run_timers
from hyperheur.engine.copying import unpack_world
from hyperheur.engine.grid import build_grid
from hyperheur.engine.layout import LAST_TICK, LOSS, NONE, PLAYING, WIN, Rules, Sprite, World
from hyperheur.engine.lifetime import clean_up
from hyperheur.engine.movement import prepare
from hyperheur.engine.solo import MOST_SHOTS, collide_alone, trace_footprint


@Entry
def tick(rules: Rules, world: World, action: int) -> None:
    """Other entries call this by address; a direct call would compile the whole engine into each."""
    work = rules.work
    if rarely(world.outcome != PLAYING):
        work.is_entangled = True
        return
    work.is_entangled = not work.footprint  # With nobody to tell, there is no need to find out.
    work.counts_changed = work.shots_have_hit = False
    avatar = world.sprites[world.avatar]
    kind = rules.kinds[avatar.type]
    world.action = action if kind.actions >> action & 1 and not avatar.dead else NIL
    stance, first_new_id = (avatar.x, avatar.y, avatar.facing_x, avatar.facing_y), world.next_id
    if usually(not avatar.dead):
        prepare(avatar)
        work.is_steering = True
        update_avatar(kind.behaviour, rules, world, kind, avatar)
        work.is_steering = False
        locate(rules, avatar)
    has_shot = world.next_id != first_new_id
    if not work.leaves_shots:
        _update_npcs(rules, world)
    if work.is_solo:
        collide_alone(rules, world)
        if work.kills:
            clean_up(rules, world)
    else:
        _play_scene(rules, world, avatar)
    work.is_entangled |= has_shot & (work.shots_have_hit | work.leaves_shots)
    has_moved = (avatar.x, avatar.y, avatar.facing_x, avatar.facing_y) != stance
    if has_shot if world.action == USE else has_moved and world.action != NIL:
        world.last_success = world.action


@inlined
def _play_scene(rules: Rules, world: World, avatar: Sprite) -> None:
    work = rules.work
    world.scene_name = world.scene_key = 0
    build_grid(rules, world)
    run_timers(rules, world)
    if work.at_edge:
        run_edges(rules, world)
    run_pairs(rules, world)
    if not work.is_entangled:
        is_near_cap = world.total + 2 * MOST_SHOTS > rules.sprite_cap  # where other shots could change what is made
        work.is_entangled = is_near_cap or work.shield_count | world.fault != 0
        if not work.is_entangled:
            trace_footprint(rules, world, avatar)
    work.grid_ready, work.shield_count = False, 0

    if work.kills:
        clean_up(rules, world)
    if work.counts_changed or world.tick == 0 or world.tick >= rules.judged_from:
        _judge(rules, world)
    if rarely(world.fault):  # `State` raises an error; a simulation just ends.
        world.outcome = LOSS
    world.tick += 1


@inlined
def _update_npcs(rules: Rules, world: World) -> None:
    first_place = 0
    while world.astir and first_place < rules.update_count:
        # An update may make sprites for a later one, so the mask is read afresh each time.
        ahead = rules.shot_places if rules.work.is_solo else -1
        while world.astir & ahead:
            place = lowest_bit(world.astir & ahead)
            ahead &= -2 << place
            if first_place + place < rules.update_count:
                _update_type(rules, world, rules.update_order[first_place + place])
        first_place += 64


@inlined
def _update_type(rules: Rules, world: World, sprite_type: int) -> None:
    group, kind = world.groups[sprite_type], rules.kinds[sprite_type]
    world.astir &= ~(kind.update_bit * (kind.can_rest | (group.head == NONE)) & rules.exact_bits)
    if group.head != NONE and not kind.is_avatar:
        rules.work.prey_type = NONE
        update_group(kind.behaviour, rules, world, kind, group.head, group.tail)


@outlined
def _judge(rules: Rules, world: World) -> None:
    counters_stopped = world.counters_stopped
    world.outcome = _outcome_by_terminations(rules, world)
    if world.tick >= LAST_TICK:
        world.counters_stopped = counters_stopped  # `ended_by_rule` judges this tick again, from the same start.
        if world.outcome == PLAYING:
            world.outcome = LOSS


@inlined
def _outcome_by_terminations(rules: Rules, world: World) -> int:
    for number in range(rules.termination_count):
        rule = rules.terminations[number]
        if termination_holds(rule.code, rules, world, rule):
            return WIN if (world.score != 0 if rule.count_score else rule.win) else LOSS
    return PLAYING


@Entry
def ended_by_rule(rules: Rules, world: World, source: World) -> int:
    """Whether one of its own terminations held for a packed game that has played the last tick."""
    unpack_world(rules, world, source)
    world.tick = LAST_TICK
    return int(_outcome_by_terminations(rules, world) != PLAYING)
