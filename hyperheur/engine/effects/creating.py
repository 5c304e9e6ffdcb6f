"""Effects that create sprites or turn them into others."""

from hyperheur.compiling.jit import kernel
from hyperheur.engine.java_random import next_double, next_int
from hyperheur.engine.layout import NONE, TERRAIN, Rule, Rules, Sprite, World
from hyperheur.engine.lifetime import create, create_regardless, hard_kill, has_rival, succeed
from hyperheur.engine.movement import has_cleared_last_place
from hyperheur.engine.pool import (
    family_count,
    held,
    list_family,
    list_group,
    numbers_in,
    set_held,
    sprite_of,
    take_slot,
    variety,
)
from hyperheur.engine.timers import queue_timer
from hyperheur.engine.twins import swap_twins


@kernel
def _convert(rules: Rules, world: World, rule: Rule, old: Sprite, b: Sprite, new_type: int) -> None:
    handle = create_regardless(rules, world, new_type, old.x, old.y)
    if handle == NONE:
        return
    new = world.sprites[handle]
    new.health = old.health
    if rule.force_orientation or (new.oriented and old.oriented and new.facing_x == 0 and new.facing_y == 0):
        new.facing_x, new.facing_y = old.facing_x, old.facing_y
    succeed(rules, world, old, new)
    if rule.kill_second:
        hard_kill(rules, world, b)


@kernel
def transform_to(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    if not a.dead and not has_rival(rules, world, rule.stype):
        _convert(rules, world, rule, a, b, rule.stype)
    return 1


@kernel
def transform_to_all(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    count = list_group(rules, world, rule.stype, 0)
    for index in range(swap_twins(rules, world, rule, count) if rule.swaps_twins else 0, count):
        _convert(rules, world, rule, sprite_of(rules, world, rules.work.found[index]), b, rule.stype_to)
    return 1


@kernel
def transform_if_count(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    holds = rule.geq <= family_count(rules, world, rule.stype_count, False) <= rule.leq
    if holds or rule.estype != NONE:
        _convert(rules, world, rule, a, b, rule.stype if holds else rule.estype)
    return bool(holds)


@kernel
def transform_to_random_child(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    family = rules.kinds[rule.stype].family
    if family.stop - family.start > 1:
        pick = next_int(world, family.stop - family.start - 1)
        new_type = rules.listed[family.start + pick + (pick >= rules.ranks[rule.stype, rule.stype])]
        if not has_rival(rules, world, new_type):
            _convert(rules, world, rule, a, b, new_type)
    return 1


@kernel
def _swap(rules: Rules, world: World, old: Sprite, new_type: int) -> int:
    handle = create(rules, world, new_type, old.x, old.y)
    if handle != NONE:
        new = world.sprites[handle]
        if new.oriented and old.oriented:
            new.facing_x, new.facing_y = old.facing_x, old.facing_y
        succeed(rules, world, old, new)
    return handle


@kernel
def transform_to_singleton(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    for index in range(list_group(rules, world, rule.stype, 0)):
        _swap(rules, world, sprite_of(rules, world, rules.work.found[index]), rule.stype_other)
    handle = _swap(rules, world, a, rule.stype)
    if handle != NONE and rule.take_orientation:
        new = world.sprites[handle]
        new.oriented, new.facing_x, new.facing_y = True, -b.facing_x, -b.facing_y
    return 1


@kernel
def clone_sprite(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    create(rules, world, a.type, a.x, a.y)
    return 1


@kernel
def _spawn_if(rules: Rules, world: World, rule: Rule, x: int, y: int, condition: bool) -> int:
    """The draw is made whether or not the condition holds."""
    if next_double(world) >= rule.prob or not condition:
        return 0
    create(rules, world, rule.stype, x, y)
    return 1


@kernel
def spawn(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    _spawn_if(rules, world, rule, a.x, a.y, True)
    return 1


@kernel
def spawn_if_has_more(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    amount = held(rules, world, a, rule.resource)
    spawned = _spawn_if(rules, world, rule, a.x, a.y, amount >= rule.limit)
    if spawned and rule.spend:
        set_held(rules, world, a, rule.resource, max(amount - rule.spend, 0))
    return spawned


@kernel
def spawn_if_has_less(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _spawn_if(rules, world, rule, a.x, a.y, held(rules, world, a, rule.resource) <= rule.limit)


@kernel
def _spawn_beside(rules: Rules, world: World, rule: Rule, b: Sprite, dx: int, dy: int, from_last_place: bool) -> int:
    x, y = (b.last_x, b.last_y) if from_last_place else (b.x, b.y)
    has_room = not from_last_place or has_cleared_last_place(b)
    _spawn_if(rules, world, rule, x + dx * rules.block, y + dy * rules.block, has_room)
    return 1


@kernel
def spawn_behind(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _spawn_beside(rules, world, rule, b, 0, 0, True)


@kernel
def spawn_above(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _spawn_beside(rules, world, rule, b, 0, -1, rule.step_back)


@kernel
def spawn_below(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _spawn_beside(rules, world, rule, b, 0, 1, rule.step_back)


@kernel
def spawn_left(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _spawn_beside(rules, world, rule, b, -1, 0, rule.step_back)


@kernel
def spawn_right(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    return _spawn_beside(rules, world, rule, b, 1, 0, rule.step_back)


@kernel
def spawn_if_counter_sub_types(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    holds = (
        family_count(rules, world, rule.stype_count, True) == rule.limit
        and variety(rules, world, rule.stype_count) // 2 == rule.sub_types_num
    )
    create(rules, world, rule.stype if holds else rule.estype, a.x, a.y)
    return bool(holds)


@kernel
def update_spawn_type(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    for index in range(list_family(rules, world, rule.spawn_point, 0)):
        spawner = sprite_of(rules, world, rules.work.found[index])
        if rules.kinds[spawner.type].picks_missiles:
            _replace_missile(rules, world, spawner, b.type if b.handle != NONE else NONE, rule.stype)
        elif spawner.handle < TERRAIN:  # Terrain spawns nothing, and all states share it.
            spawner.spawn_type = rule.stype
    return 1


@kernel
def _replace_missile(rules: Rules, world: World, bomber: Sprite, old_type: int, new_type: int) -> None:
    missiles = rules.kinds[bomber.type].stype_missile_list
    if bomber.memory == NONE:
        bomber.memory = take_slot(world)
        if bomber.memory == NONE:
            return
        for index in range(missiles.start, missiles.stop):
            numbers_in(world, bomber.memory).items[index - missiles.start] = rules.listed[index]
    own = numbers_in(world, bomber.memory)
    for index in range(missiles.stop - missiles.start):
        if own.items[index] == old_type:
            own.items[index] = new_type
            break


@kernel
def add_timer(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    if rule.delayed != NONE:
        queue_timer(world, world.tick + rule.timer, rule.delayed, NONE)
    return 1
