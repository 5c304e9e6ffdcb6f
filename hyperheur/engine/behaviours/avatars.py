"""Avatars. The tick's action, already checked against the avatar's list, is in `world.action`."""

import math

from hyperheur.compiling.intrinsics import rarely, trunc
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE, Kind, Rules, Sprite, World
from hyperheur.engine.lifetime import create
from hyperheur.engine.movement import (
    has_cleared_last_place,
    jump,
    move_actively,
    move_passively,
    travel,
    unit,
    vector_of,
)
from hyperheur.engine.pool import held, set_held
from hyperheur.vgdl.actions import Action

NIL, UP, LEFT, DOWN, RIGHT, USE = (int(action) for action in Action)
_SHOOTING_ORDER = (NONE, 1, 0, 3, 2, 4)  # by action, the entry of stype that a ShootOnlyAvatar fires
_CAR_SPEED = 5.0
_CAST_INTERVAL = 5


@inlined
def _key(world: World) -> tuple[float, float]:
    """The action's direction; zero for NIL and USE."""
    return vector_of(world.action - UP)


@inlined
def _coast(rules: Rules, kind: Kind, sprite: Sprite) -> None:
    if rarely(kind.physicstype):
        move_passively(rules, kind, sprite)


@kernel
def moving_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _coast(rules, kind, sprite)
    dx, dy = _key(world)
    move_actively(rules, kind, sprite, dx, dy, sprite.speed)


@kernel
def flak_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    moving_avatar(rules, world, kind, sprite)
    if world.action != USE:
        return
    if kind.ammo != NONE and held(rules, world, sprite, kind.ammo) <= max(kind.min_ammo, 0):
        return
    shot = create(rules, world, kind.stype, sprite.x, sprite.y)
    if shot != NONE:
        world.sprites[shot].from_avatar = True
        if kind.ammo != NONE:
            set_held(rules, world, sprite, kind.ammo, held(rules, world, sprite, kind.ammo) - kind.ammo_cost)


@kernel
def oriented_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    moving_avatar(rules, world, kind, sprite)
    if not kind.physicstype and (sprite.x != sprite.last_x or sprite.y != sprite.last_y):
        sprite.facing_x, sprite.facing_y = travel(sprite)


@kernel
def _fire(rules: Rules, world: World, kind: Kind, sprite: Sprite, entry: int, ux: float, uy: float) -> bool:
    """Shoot one entry of stype; returns whether it had ammunition, even if the shot was refused."""
    has_cost = kind.ammo_list.start + entry < kind.ammo_list.stop
    ammo = rules.listed[kind.ammo_list.start + entry] if has_cost else NONE
    if has_cost and held(rules, world, sprite, ammo) <= 0:
        return False
    x, y = trunc(sprite.x + ux * sprite.last_w), trunc(sprite.y + uy * sprite.last_h)
    handle = create(rules, world, rules.listed[kind.stype_list.start + entry], x, y)
    if handle != NONE:
        shot = world.sprites[handle]
        shot.from_avatar = True
        if shot.oriented:
            shot.facing_x, shot.facing_y = ux, uy
        if has_cost:
            set_held(rules, world, sprite, ammo, held(rules, world, sprite, ammo) - 1)
    return True


@kernel
def _shoot_along(rules: Rules, world: World, kind: Kind, sprite: Sprite, ux: float, uy: float) -> None:
    for entry in range(kind.stype_list.stop - kind.stype_list.start):
        if _fire(rules, world, kind, sprite, entry, ux, uy):
            break


@inlined
def _shoot_on_use(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if world.action == USE:
        ux, uy = unit(sprite.facing_x, sprite.facing_y)
        _shoot_along(rules, world, kind, sprite, ux, uy)


@kernel
def shoot_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    oriented_avatar(rules, world, kind, sprite)
    _shoot_on_use(rules, world, kind, sprite)


@kernel
def shoot_only_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _coast(rules, kind, sprite)
    entry = _SHOOTING_ORDER[world.action]
    if 0 <= entry < kind.stype_list.stop - kind.stype_list.start:
        ux, uy = unit(sprite.facing_x, sprite.facing_y)
        _fire(rules, world, kind, sprite, entry, ux, uy)


@kernel
def missile_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    move_passively(rules, kind, sprite)


@kernel
def ongoing_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if UP <= world.action <= RIGHT:
        sprite.facing_x, sprite.facing_y = _key(world)
    move_passively(rules, kind, sprite)


@kernel
def ongoing_shoot_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    ongoing_avatar(rules, world, kind, sprite)
    _shoot_on_use(rules, world, kind, sprite)


@kernel
def ongoing_turning_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    dx, dy = _key(world)
    if world.action != NIL and dx * sprite.facing_x + dy * sprite.facing_y == 0:
        sprite.facing_x, sprite.facing_y = dx, dy
    move_passively(rules, kind, sprite)
    if has_cleared_last_place(sprite):
        create(rules, world, kind.spawn_behind, sprite.last_x, sprite.last_y)


@kernel
def _thrust(rules: Rules, kind: Kind, sprite: Sprite, angle: float, speed: float) -> None:
    move_actively(rules, kind, sprite, math.cos(angle), math.sin(angle), speed)


@inlined
def _thrust_on_keys(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    if world.action == UP or world.action == DOWN:
        _thrust(rules, kind, sprite, sprite.rotation + (math.pi if world.action == DOWN else 0.0), sprite.speed)


@inlined
def _steer(world: World, kind: Kind, sprite: Sprite) -> None:
    sprite.rotation += _key(world)[0] * kind.angle_diff


@kernel
def aimed_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    shoot_avatar(rules, world, kind, sprite)
    _shoot_on_use(rules, world, kind, sprite)
    angle = _key(world)[1] * kind.angle_diff
    x, y, cosine, sine = sprite.facing_x, sprite.facing_y, math.cos(angle), math.sin(angle)
    sprite.facing_x, sprite.facing_y = x * cosine - y * sine, x * sine + y * cosine
    sprite.rotation = math.atan2(sprite.facing_y, sprite.facing_x)
    _thrust_on_keys(rules, world, kind, sprite)


@kernel
def spaceship_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _coast(rules, kind, sprite)
    for _ in range(2 if world.action == USE else 0):
        _shoot_along(rules, world, kind, sprite, math.cos(sprite.rotation), math.sin(sprite.rotation))
    _steer(world, kind, sprite)
    _thrust_on_keys(rules, world, kind, sprite)


@kernel
def lander_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _coast(rules, kind, sprite)
    _steer(world, kind, sprite)
    if world.action == UP:
        _thrust(rules, kind, sprite, sprite.rotation, sprite.speed)


@kernel
def car_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _coast(rules, kind, sprite)
    _steer(world, kind, sprite)
    if world.action == UP or world.action == DOWN:
        sprite.tally = world.action == DOWN
    _thrust(rules, kind, sprite, sprite.rotation + sprite.tally * math.pi, _CAR_SPEED)


@kernel
def bird_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    oriented_avatar(rules, world, kind, sprite)
    forward = 1.0 if abs(sprite.facing_x) < 0.5 else 0.0
    if world.action == USE:
        sprite.facing_y = 0.0
        move_actively(rules, kind, sprite, 0.0, -kind.jump_strength, sprite.speed)
    move_actively(rules, kind, sprite, forward, 0.0, sprite.speed)
    sprite.rotation = math.atan2(sprite.facing_y, sprite.facing_x)


@kernel
def platformer_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    _coast(rules, kind, sprite)
    if UP <= world.action <= RIGHT:
        dx, dy = _key(world)
        dx = dx * kind.ground_speedup_factor if sprite.on_ground else dx / kind.air_slowdown_factor
        move_actively(rules, kind, sprite, dx, dy, sprite.speed)
    elif world.action == USE and sprite.on_ground:
        jump(rules, kind, sprite)
    sprite.on_ground = False


@kernel
def wizard_avatar(rules: Rules, world: World, kind: Kind, sprite: Sprite) -> None:
    platformer_avatar(rules, world, kind, sprite)
    if world.action == LEFT or world.action == RIGHT:
        sprite.tally = world.action == LEFT
    elif world.action == UP and world.tick >= sprite.since + _CAST_INTERVAL:
        move_actively(rules, kind, sprite, 0.0, 1.0, sprite.speed)
        x = trunc(sprite.x + (-1 if sprite.tally else 1) * sprite.last_w * 1.2)
        for index in range(kind.stype_list.start, kind.stype_list.stop):
            create(rules, world, rules.listed[index], x, sprite.y)
        sprite.since = world.tick
