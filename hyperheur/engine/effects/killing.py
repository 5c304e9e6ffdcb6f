"""Effects on life, health, resources and score."""

import math

import numpy as np

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE, Rule, Rules, Sprite, World
from hyperheur.engine.lifetime import hard_kill, kill
from hyperheur.engine.movement import length, travel
from hyperheur.engine.pool import bit, held, list_group, oldest, reach_for, set_held, sprite_of


@kernel
def _kill_if(rules: Rules, world: World, sprite: Sprite, condition: bool) -> int:
    if condition:
        kill(rules, world, sprite)
    return condition


@kernel
def kill_sprite(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    kill(rules, world, a)
    return 1


@kernel
def kill_both(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    kill(rules, world, a)
    kill(rules, world, b)
    return 1


@kernel
def kill_all(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    for index in range(list_group(rules, world, rule.stype, 0)):
        kill(rules, world, sprite_of(rules, world, rules.work.found[index]))
    return 1


@kernel
def kill_if_alive(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    _kill_if(rules, world, a, not b.doomed)
    return 1


@kernel
def kill_if_has_more(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _kill_if(rules, world, a, held(rules, world, a, rule.resource) >= rule.limit)


@kernel
def kill_if_has_less(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    # Despite the name, GVGAI also kills at exactly the limit.
    return _kill_if(rules, world, a, held(rules, world, a, rule.resource) <= rule.limit)


@kernel
def kill_if_other_has_more(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    surplus = held(rules, world, b, rule.resource) - rule.limit
    if surplus >= 0 and rule.subtract:
        set_held(rules, world, b, rule.resource, surplus)
    return _kill_if(rules, world, a, surplus >= 0)


@kernel
def kill_if_from_above(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _kill_if(rules, world, a, a.last_y > b.last_y + b.h // 2 and b.y > b.last_y)


@kernel
def _kill_by_approach(rules: Rules, world: World, a: Sprite, b: Sprite, if_head_on: bool) -> int:
    (ux, uy), (vx, vy) = travel(a), travel(b)
    head_on = ux + vx == 0 and uy + vy == 0
    return _kill_if(rules, world, a, (ux == 0 and uy == 0) or head_on == if_head_on)


@kernel
def kill_if_frontal(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _kill_by_approach(rules, world, a, b, True)


@kernel
def kill_if_not_frontal(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _kill_by_approach(rules, world, a, b, False)


@kernel
def _impact(rules: Rules, a: Sprite, b: Sprite) -> float:
    if rules.kinds[a.type].is_static:
        return float(b.speed)
    if rules.kinds[b.type].is_static:
        return float(a.speed)
    return length(a.facing_x - b.facing_x, a.facing_y - b.facing_y)


@kernel
def kill_if_slow(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    _kill_if(rules, world, a, _impact(rules, a, b) < rule.limspeed)
    return 1


@kernel
def kill_if_fast(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    _kill_if(rules, world, a, _impact(rules, a, b) > rule.limspeed)
    return 1


@kernel
def kill_if_not_upright(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    _kill_if(rules, world, a, not 4.4 < np.fmod(a.rotation + 2 * math.pi, 2 * math.pi) < 5.0)
    return 1


@kernel
def subtract_health_points(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    victim = a
    if rule.stype != NONE:
        family = rules.kinds[rule.stype].family
        for index in range(family.start, family.stop):
            if world.groups[rules.listed[index]].count:
                victim = reach_for(rules, world, oldest(rules, world, rules.listed[index]))
    victim.health -= int(rule.value)
    if not _kill_if(rules, world, victim, victim.health <= rule.limit):
        return 1
    if not rule.timed:
        world.score += rule.score_change_if_killed
    return 0


@kernel
def add_health_points_to_max(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    a.health = min(a.health + int(rule.value), rules.kinds[a.type].limit_health_points)
    a.max_health = max(a.max_health, a.health)
    _kill_if(rules, world, b, rule.kill_second)
    return 1


@kernel
def add_health_points(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    if a.health + rule.value >= rules.kinds[a.type].limit_health_points:
        return 0
    return add_health_points_to_max(rules, world, rule, a, b)


@kernel
def change_resource(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    amount = held(rules, world, a, rule.resource) + int(rule.value)
    if amount > rules.kinds[rule.resource].resource_limit:
        return 0
    set_held(rules, world, a, rule.resource, max(amount, 0))
    if rule.kill_resource:
        hard_kill(rules, world, b)
    return 1


@inlined
def _remember_pay(world: World, rule: Rule, pays: bool) -> int:
    world.unpaid = world.unpaid & ~bit(rule.bit) if pays else world.unpaid | bit(rule.bit)
    return pays


@inlined
def _last_pay(world: World, rule: Rule) -> int:
    """What collecting something that is no resource pays: the same as the rule's last run."""
    return not world.unpaid & bit(rule.bit)


@kernel
def collect_resource(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    kind = rules.kinds[a.type]
    if not kind.gives_resource:
        return _last_pay(world, rule)
    amount, limit = held(rules, world, b, kind.resource_name), rules.kinds[kind.resource_name].resource_limit
    if amount < limit:
        set_held(rules, world, b, kind.resource_name, max(min(amount + kind.value, limit), 0))
        _kill_if(rules, world, a, rule.kill_resource)
    return _remember_pay(world, rule, amount < limit)


@kernel
def collect_resource_if_held(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    kind = rules.kinds[a.type]
    if not kind.gives_resource:
        return _last_pay(world, rule)
    if held(rules, world, b, rule.held_resource) < rule.value:
        return _remember_pay(world, rule, False)
    amount = held(rules, world, b, kind.resource_name) + kind.value
    fits = amount <= rules.kinds[kind.resource_name].resource_limit
    if fits:
        set_held(rules, world, b, kind.resource_name, max(amount, 0))
    _kill_if(rules, world, a, rule.kill_resource)
    return _remember_pay(world, rule, fits)


@kernel
def remove_score(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    owner = a.type if rule.stype == NONE else rule.stype
    if rules.kinds[owner].is_avatar and world.groups[owner].count:
        world.score = 0.0
        if rule.kill_second:
            hard_kill(rules, world, b)
    return 1


@kernel
def is_shielded(rules: Rules, sprite_type: int, against: int, code: int) -> bool:
    for index in range(rules.work.shield_count):
        shield = rules.work.shields[index]
        if shield.type == sprite_type and shield.against == against and shield.code == code:
            return True
    return False


@kernel
def shield_from(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    work = rules.work
    if not is_shielded(rules, a.type, rule.stype, rule.named_code):
        shield = work.shields[work.shield_count]
        shield.type, shield.against, shield.code = a.type, rule.stype, rule.named_code
        work.shield_count += 1
    return 1
