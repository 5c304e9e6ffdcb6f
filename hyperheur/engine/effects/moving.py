"""Effects on position, direction and speed."""

import math

from hyperheur.compiling.intrinsics import trunc
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.grid import relink
from hyperheur.engine.java_random import next_double, next_int
from hyperheur.engine.layout import NONE, Rule, Rules, Sprite, World
from hyperheur.engine.lifetime import kill
from hyperheur.engine.movement import SOUTH, move_actively, put_back, step, take_place_of, travel, vector_of, walk
from hyperheur.engine.partners import forget_partners
from hyperheur.engine.pool import bit, list_family, list_group, sprite_of, stir

_CONTINUOUS_BLOCK = 10


@kernel
def place_flush(a: Sprite, b: Sprite) -> None:
    """Undo a straight move only as far as needed to touch b; any other move is undone whole."""
    dx = 2 * (a.x - a.last_x) + a.w - a.last_w
    dy = 2 * (a.y - a.last_y) + a.h - a.last_h
    if dx != 0 and dy == 0:
        a.x = b.x - a.w if dx > 0 else b.x + b.w
    elif dy != 0 and dx == 0:
        a.y = b.y - a.h if dy > 0 else b.y + b.h
    else:
        put_back(a)


@kernel
def shove_back(rules: Rules, world: World, sprite: Sprite) -> None:
    """Put back a sprite that need not be a, whose moves the caller would miss."""
    if sprite.x != sprite.last_x or sprite.y != sprite.last_y or sprite.w != sprite.last_w or sprite.h != sprite.last_h:
        put_back(sprite)
        relink(rules, world, sprite)
        forget_partners(rules)
        rules.work.shoves += 1


@inlined
def step_back(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    if rule.pixel_perfect and b.handle != NONE:
        place_flush(a, b)
    else:
        put_back(a)
    return 1


@kernel
def undo_all(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    rules.work.effort += world.used_slots
    rules.work.is_entangled = True
    for place in range(rules.update_count):
        sprite_type = rules.update_order[place]
        handle = world.groups[sprite_type].head
        for index in range(rule.not_stype_list.start, rule.not_stype_list.stop):
            if rules.listed[index] == sprite_type:
                handle = NONE
        while handle != NONE:
            shove_back(rules, world, world.sprites[handle])
            handle = world.sprites[handle].next
    return 1


@kernel
def bounce_forward(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    dx, dy = travel(b)
    if dx * b.facing_x < 0:
        dx = -dx
    if dy * b.facing_y < 0:
        dy = -dy
    move_actively(rules, rules.kinds[a.type], a, dx, dy, b.speed)
    a.facing_x, a.facing_y = dx, dy
    return 1


@kernel
def pull_with_it(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    pull = rules.work.pulls[a.handle]
    if pull.epoch != rules.work.epoch:
        pull.epoch, pull.rules = rules.work.epoch, 0
    if pull.rules & bit(rule.bit):
        return 1
    pull.rules |= bit(rule.bit)
    kind = rules.kinds[a.type]
    dx, dy = travel(b)
    step(kind, a, dx, dy, trunc(b.speed * (_CONTINUOUS_BLOCK if kind.physicstype else rules.block)))
    if kind.physicstype:
        a.y, a.facing_y = b.y - b.h, 0.0
    if rule.pixel_perfect:
        take_place_of(a, b)
    return 1


@kernel
def reverse_direction(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    a.facing_x, a.facing_y = -a.facing_x, -a.facing_y
    return 1


@kernel
def turn_around(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    kind = rules.kinds[a.type]
    put_back(a)
    for _ in range(2):
        a.lastmove = kind.cooldown
        walk(rules, kind, a, SOUTH)
    return reverse_direction(rules, world, rule, a, b)


@kernel
def flip_direction(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    a.facing_x, a.facing_y = vector_of(next_int(world, 4))
    return 1


@kernel
def attract_gaze(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    if a.oriented and b.oriented and next_double(world) < rule.prob:
        a.facing_x, a.facing_y = b.facing_x, b.facing_y
        if rule.align and abs(b.facing_x) == 1 and b.facing_y == 0:
            a.y = b.y
        elif rule.align:
            a.x = b.x
    return 1


@kernel
def align(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    a.x, a.y = b.x, b.y
    if rule.orient:
        a.facing_x, a.facing_y = b.facing_x, b.facing_y
    return 1


@kernel
def wrap_around(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    # It goes by orientation, not by the edge that was crossed.
    if a.facing_x > 0:
        a.x = trunc(rule.offset * a.w)
    elif a.facing_x < 0:
        a.x = trunc(rules.columns * rules.block - a.w * (1 + rule.offset))
    elif a.facing_y > 0:
        a.y = trunc(rule.offset * a.h)
    elif a.facing_y < 0:
        a.y = trunc(rules.rows * rules.block - a.h * (1 + rule.offset))
    a.lastmove = 0
    return 1


@kernel
def teleport_to_exit(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    # Any class with one stype serves as a portal.
    kind = rules.kinds[b.type]
    listed = kind.stype_list
    exit_type = rules.listed[listed.start] if listed.stop - listed.start == 1 else kind.stype
    if exit_type == NONE:
        return 1
    exits = list_group(rules, world, exit_type, 0)
    if exits == 0:
        kill(rules, world, a)
        return 1
    chosen = sprite_of(rules, world, rules.work.found[next_int(world, exits)])
    take_place_of(a, chosen)
    a.lastmove = 0
    if chosen.oriented:
        a.facing_x, a.facing_y = chosen.facing_x, chosen.facing_y
    return 1


@kernel
def half_speed(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    a.speed *= 0.5
    return 1


@kernel
def _adjust_speeds(rules: Rules, world: World, family: int, kept: float, added: float, floor: float) -> int:
    for index in range(list_family(rules, world, family, 0)):
        sprite = sprite_of(rules, world, rules.work.found[index])
        sprite.speed = max(kept * sprite.speed + added, floor)
        stir(rules, world, sprite)
    return 1


@kernel
def set_speed_for_all(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _adjust_speeds(rules, world, rule.stype, 0.0, rule.value, -math.inf)


@kernel
def increase_speed_to_all(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _adjust_speeds(rules, world, rule.stype, 1.0, rule.value, -math.inf)


@kernel
def decrease_speed_to_all(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _adjust_speeds(rules, world, rule.stype, 1.0, -rule.value, 0.0)


@kernel
def water_physics(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    a.floating = True
    return 1
