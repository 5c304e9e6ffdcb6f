"""Sprites that choose where to go. They choose, and draw, on every update, even while cooling down."""

import math

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.behaviours.prey import NO_LIMIT, find_nearest, list_alternate_prey, list_prey, pick_option
from hyperheur.engine.java_random import next_double, next_int, spare_double
from hyperheur.engine.layout import NONE, VANISHED, Kind, Pursuit, Rules, Sprite, World
from hyperheur.engine.movement import (
    NO_DIRECTION,
    jump,
    move_actively,
    move_passively,
    walk,
)
from hyperheur.engine.pool import pursuit_in, reach_for, take_slot
from hyperheur.engine.routes import first_step, has_path


@inlined
def _wander(world: World, kind: Kind, sprite: Sprite) -> int:
    if sprite.tally < kind.cons:
        sprite.tally += 1
    else:
        sprite.heading, sprite.tally = next_int(world, 4), 0
    return int(sprite.heading)


@inlined
def random_npc(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    walk(rules, kind, sprite, _wander(world, kind, sprite))


@inlined
def _chase(rules: Rules, world: World, kind: Kind, sprite: Sprite, by_sight: bool) -> None:
    move_passively(rules, kind, sprite)
    list_prey(rules, world, kind, sprite)
    nearest = find_nearest(rules, kind, sprite, by_sight, kind.max_distance)
    direction = pick_option(rules, world, sprite, nearest, kind.fleeing)
    walk(rules, kind, sprite, _wander(world, kind, sprite) if direction == NO_DIRECTION else direction)


@inlined
def chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _chase(rules, world, kind, sprite, False)


@kernel
def line_of_sight_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _chase(rules, world, kind, sprite, True)


@kernel
def _follow_path(rules: Rules, kind: Kind, sprite: Sprite, goal_x: int, goal_y: int) -> None:
    """Finding a path draws nothing, so it is left out where the direction would change nothing."""
    can_turn = kind.rotate_in_place and sprite.oriented
    if kind.physicstype or (not kind.stationary and (can_turn or sprite.lastmove >= kind.cooldown)):
        walk(rules, kind, sprite, first_step(rules, sprite.x, sprite.y, goal_x, goal_y))


@kernel
def path_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    list_prey(rules, world, kind, sprite)
    if find_nearest(rules, kind, sprite, False, NO_LIMIT):
        x, y = rules.work.prey_x[rules.work.found[0]], rules.work.prey_y[rules.work.found[0]]
        sprite.tally = kind.cons
        _follow_path(rules, kind, sprite, x, y)
    else:
        walk(rules, kind, sprite, _wander(world, kind, sprite))


@kernel
def _strays(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> bool:
    """With chance epsilon, make this update a random move."""
    if next_double(world) >= kind.epsilon:
        return False
    move_passively(rules, kind, sprite)
    walk(rules, kind, sprite, next_int(world, 4))
    return True


@kernel
def alternate_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    list_alternate_prey(rules, world, kind, sprite)
    direction = pick_option(rules, world, sprite, find_nearest(rules, kind, sprite, False, NO_LIMIT), False)
    walk(rules, kind, sprite, next_int(world, 4) if direction == NO_DIRECTION else direction)


@kernel
def random_alt_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if not _strays(rules, world, kind, sprite):
        alternate_chaser(rules, world, kind, sprite)


@inlined
def _sight(rules: Rules, world: World, pursuit: Pursuit) -> None:
    if pursuit.target != NONE and pursuit.target != VANISHED:
        target = reach_for(rules, world, pursuit.target)
        pursuit.x, pursuit.y, pursuit.w, pursuit.h = target.x, target.y, target.w, target.h


@inlined
def _has_caught(sprite: Sprite, pursuit: Pursuit) -> bool:
    within_x = sprite.x <= pursuit.x and pursuit.x + pursuit.w <= sprite.x + sprite.w
    return bool(within_x and sprite.y <= pursuit.y and pursuit.y + pursuit.h <= sprite.y + sprite.h)


@kernel
def path_alt_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    if sprite.memory == NONE:
        sprite.memory = take_slot(world)
        if sprite.memory == NONE:
            return
        pursuit_in(world, sprite.memory).target, pursuit_in(world, sprite.memory).known = NONE, False
    pursuit = pursuit_in(world, sprite.memory)
    _sight(rules, world, pursuit)
    if pursuit.target == NONE or _has_caught(sprite, pursuit):
        list_alternate_prey(rules, world, kind, sprite)
        count = rules.work.prey_count
        if count == 0:
            walk(rules, kind, sprite, next_int(world, 4))
            return
        if not kind.random_target:
            find_nearest(rules, kind, sprite, False, NO_LIMIT)
        pursuit.target = rules.work.prey[next_int(world, count) if kind.random_target else rules.work.found[0]]
        _sight(rules, world, pursuit)

    if not pursuit.known or has_path(rules, sprite.x, sprite.y, pursuit.x, pursuit.y):
        pursuit.known, pursuit.known_x, pursuit.known_y = True, pursuit.x, pursuit.y
    _follow_path(rules, kind, sprite, pursuit.known_x, pursuit.known_y)


@kernel
def random_path_alt_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if not _strays(rules, world, kind, sprite):
        path_alt_chaser(rules, world, kind, sprite)


@kernel
def walker(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    if kind.airsteering or sprite.x == sprite.last_x:
        side = math.copysign(1.0, sprite.facing_x) if sprite.facing_x != 0 else 2.0 * next_int(world, 2) - 1
        sprite.facing_x, sprite.facing_y = side, 0.0
        move_actively(rules, kind, sprite, side, 0.0, kind.max_speed)
    sprite.speed, sprite.on_ground = kind.max_speed, False


@kernel
def walker_jumper(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    if sprite.on_ground and spare_double(world) < kind.probability:
        jump(rules, kind, sprite)
    else:
        move_actively(rules, kind, sprite, sprite.facing_x, sprite.facing_y, sprite.speed)
    sprite.on_ground = False
