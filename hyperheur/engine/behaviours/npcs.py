"""Sprites that choose where to go. They choose, and draw, on every update, even while cooling down."""

import math

from hyperheur.engine.java_random import next_double, next_int, spare_double
from hyperheur.engine.jit import inlined, kernel
from hyperheur.engine.layout import NONE, VANISHED, Kind, Pursuit, Rules, Sprite, World
from hyperheur.engine.movement import (
    DOWN,
    LEFT,
    NO_DIRECTION,
    RIGHT,
    UP,
    jump,
    length,
    move_actively,
    move_passively,
    vector_of,
    walk,
)
from hyperheur.engine.pool import family_count, list_family, list_group, pursuit_in, sprite_of, take_slot
from hyperheur.engine.routes import first_step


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
def _distance(kind: Kind, dx: float, dy: float) -> float:
    return length(dx, dy) if kind.physicstype else abs(dx) + abs(dy)


@kernel
def _list_prey(rules: Rules, world: World, kind: Kind) -> int:
    count = list_group(rules, world, kind.stype, 0)
    return count if count else list_family(rules, world, kind.stype, 0)


@kernel
def _list_alternate_prey(rules: Rules, world: World, kind: Kind) -> int:
    names = kind.stype1_list
    total = 0
    for index in range(names.start, names.stop):
        total += family_count(rules, world, rules.listed[index], False)
    if total == 0:
        return 0
    prey = rules.listed[names.start + int(spare_double(world) * (names.stop - names.start))]
    # The type's own group is listed twice, which doubles the bound of the draws that follow.
    return list_family(rules, world, prey, list_group(rules, world, prey, 0))


@kernel
def _keep_nearest(rules: Rules, world: World, kind: Kind, sprite: Sprite, count: int) -> int:
    """Cut `work.found` down to those at the least distance; returns how many."""
    least, kept = math.inf, 0
    for index in range(count):
        target = sprite_of(rules, world, rules.work.found[index])
        distance = _distance(kind, target.x - sprite.x, target.y - sprite.y)
        if distance < least:
            least, kept = distance, 0
        if distance == least:
            rules.work.found[kept] = target.handle
            kept += 1
    return kept


@kernel
def _pick_option(rules: Rules, world: World, kind: Kind, sprite: Sprite, count: int, fleeing: bool, reach: int) -> int:
    """A random one of the directions that gain on the nearest of `work.found`, or NO_DIRECTION."""
    options = 0
    for index in range(_keep_nearest(rules, world, kind, sprite, count)):
        target = sprite_of(rules, world, rules.work.found[index])
        dx, dy = target.x - sprite.x, target.y - sprite.y
        distance = _distance(kind, dx, dy)
        if 0 <= reach < distance:
            break
        for direction in range(4):
            shift_x, shift_y = vector_of(direction)
            shifted = _distance(kind, dx - shift_x, dy - shift_y)
            if shifted > distance if fleeing else shifted < distance:
                rules.work.options[options] = direction
                options += 1
    return int(rules.work.options[next_int(world, options)]) if options else NO_DIRECTION


@kernel
def _chase(rules: Rules, world: World, kind: Kind, sprite: Sprite, count: int) -> None:
    direction = _pick_option(rules, world, kind, sprite, count, kind.fleeing, kind.max_distance)
    walk(rules, kind, sprite, _wander(world, kind, sprite) if direction == NO_DIRECTION else direction)


@kernel
def chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    _chase(rules, world, kind, sprite, _list_prey(rules, world, kind))


@kernel
def line_of_sight_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    seen = 0
    for index in range(_list_prey(rules, world, kind)):
        target = sprite_of(rules, world, rules.work.found[index])
        dx, dy = target.x - sprite.x, target.y - sprite.y
        in_column = dx == 0 and ((sprite.heading == UP and dy <= 0) or (sprite.heading == DOWN and dy >= 0))
        in_row = dy == 0 and ((sprite.heading == LEFT and dx <= 0) or (sprite.heading == RIGHT and dx >= 0))
        if in_column or in_row:
            rules.work.found[seen] = target.handle
            seen += 1
    _chase(rules, world, kind, sprite, seen)


@kernel
def path_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)
    if _keep_nearest(rules, world, kind, sprite, _list_prey(rules, world, kind)):
        target = sprite_of(rules, world, rules.work.found[0])
        sprite.tally = kind.cons
        walk(rules, kind, sprite, first_step(rules, sprite.x, sprite.y, target.x, target.y))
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
    direction = _pick_option(rules, world, kind, sprite, _list_alternate_prey(rules, world, kind), False, -1)
    walk(rules, kind, sprite, next_int(world, 4) if direction == NO_DIRECTION else direction)


@kernel
def random_alt_chaser(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if not _strays(rules, world, kind, sprite):
        alternate_chaser(rules, world, kind, sprite)


@inlined
def _sight(rules: Rules, world: World, pursuit: Pursuit) -> None:
    if pursuit.target != NONE and pursuit.target != VANISHED:
        target = sprite_of(rules, world, pursuit.target)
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
        count = _list_alternate_prey(rules, world, kind)
        if count == 0:
            walk(rules, kind, sprite, next_int(world, 4))
            return
        if not kind.random_target:
            _keep_nearest(rules, world, kind, sprite, count)
        pursuit.target = rules.work.found[next_int(world, count) if kind.random_target else 0]
        _sight(rules, world, pursuit)

    direction = first_step(rules, sprite.x, sprite.y, pursuit.x, pursuit.y)
    if direction == NO_DIRECTION and pursuit.known:
        direction = first_step(rules, sprite.x, sprite.y, pursuit.known_x, pursuit.known_y)
    else:
        pursuit.known, pursuit.known_x, pursuit.known_y = True, pursuit.x, pursuit.y
    walk(rules, kind, sprite, direction)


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
