"""Sprites that drift, fade or spawn others."""

import numpy as np

from hyperheur.compiling.intrinsics import rarely
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.java_random import next_double, next_float, next_int
from hyperheur.engine.layout import NONE, Kind, Rules, Sprite, World
from hyperheur.engine.lifetime import create, kill
from hyperheur.engine.movement import move_passively, vector_of, walk
from hyperheur.engine.pool import numbers_in


@inlined
def drift(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    if rarely(sprite.time_to_live > 0):
        sprite.time_to_live -= 1
    elif rarely(sprite.time_to_live == 0):
        kill(rules, world, sprite)


@inlined
def random_missile(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if sprite.facing_x == -1 and sprite.facing_y == -1:
        sprite.facing_x, sprite.facing_y = vector_of(next_int(world, 4))
    move_passively(rules, kind, sprite)


@inlined
def flicker(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    drift(rules, world, kind, sprite)
    if sprite.age > kind.limit:
        kill(rules, world, sprite)
    sprite.age += 1


@kernel
def spreader(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    flicker(rules, world, kind, sprite)
    if sprite.age != 2:
        return
    offspring = sprite.type if kind.stype == NONE else kind.stype
    for direction in range(4):
        if next_double(world) < kind.spreadprob:
            dx, dy = vector_of(direction)
            create(
                rules,
                world,
                offspring,
                sprite.last_x + int(dx) * sprite.last_w,
                sprite.last_y + int(dy) * sprite.last_h,
            )


@inlined
def _is_due(world: World, kind: Kind, sprite: Sprite) -> bool:
    if rarely(sprite.age == 0):
        sprite.age, sprite.since = 1, world.tick
    # The draw is made on every update, and the phase really is the sum of the two ticks.
    lucky = next_float(world) < kind.prob
    return bool(lucky and np.uint32(sprite.since + world.tick) % np.uint32(kind.cooldown) == 0)


@kernel
def _emit(rules: Rules, world: World, kind: Kind, sprite: Sprite, child_type: int) -> None:
    handle = create(rules, world, child_type, sprite.x, sprite.y)
    if handle == NONE:
        return
    sprite.tally += 1
    child = world.sprites[handle]
    if kind.spawnorientation.x != 0 or kind.spawnorientation.y != 0:
        child.facing_x, child.facing_y = kind.spawnorientation.x, kind.spawnorientation.y
    elif child.facing_x == 0 and child.facing_y == 0:
        child.facing_x, child.facing_y = sprite.facing_x, sprite.facing_y


@inlined
def _drift_until_spent(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    drift(rules, world, kind, sprite)
    if 0 < kind.total <= sprite.tally:
        kill(rules, world, sprite)


@inlined
def spawn_point(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if _is_due(world, kind, sprite):
        _emit(rules, world, kind, sprite, sprite.spawn_type)
    _drift_until_spent(rules, world, kind, sprite)


@kernel
def random_bomber(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    walk(rules, kind, sprite, next_int(world, 4))
    spawn_point(rules, world, kind, sprite)


@kernel
def bomber_random_missile(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    missiles = kind.stype_missile_list
    pick = next_int(world, missiles.stop - missiles.start)
    if sprite.memory == NONE:
        sprite.spawn_type = rules.listed[missiles.start + pick]
    else:
        sprite.spawn_type = numbers_in(world, sprite.memory).items[pick]
    spawn_point(rules, world, kind, sprite)


@kernel
def spawn_point_multi_sprite(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if _is_due(world, kind, sprite):
        for index in range(kind.stypes_list.start, kind.stypes_list.stop):
            _emit(rules, world, kind, sprite, rules.listed[index])
    _drift_until_spent(rules, world, kind, sprite)
