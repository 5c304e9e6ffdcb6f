"""Steps, and passive and active movement under grid and continuous physics."""

import math

import numpy as np

from hyperheur.compiling.intrinsics import rarely, trunc, usually
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import IS_FLAT, Kind, Rules, Sprite

NORTH, WEST, SOUTH, EAST = range(4)  # direction numbers, in the order from which Java draws one
NO_DIRECTION = -1
_WATER_GRAVITY = 0.2


@inlined
def vector_of(direction: int) -> tuple[float, float]:
    return float(int(direction == EAST) - int(direction == WEST)), float(
        int(direction == SOUTH) - int(direction == NORTH)
    )


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def unit(x: float, y: float) -> tuple[float, float]:
    size = length(x, y)
    return (x / size, y / size) if size != 0 else (0.0, 0.0)


@inlined
def travel(sprite: Sprite) -> tuple[float, float]:
    """The direction in which a sprite has moved since its update began."""
    return unit(sprite.x - sprite.last_x, sprite.y - sprite.last_y)


@inlined
def gravity_of(kind: Kind, sprite: Sprite) -> float:
    return _WATER_GRAVITY if sprite.floating else float(kind.gravity)


@inlined
def overlap(a: Sprite, b: Sprite) -> bool:
    is_on_top = usually(a.x == b.x) and usually(a.y == b.y)  # as most are, on a grid
    is_near = is_on_top or (a.x < b.x + b.w and b.x < a.x + a.w and a.y < b.y + b.h and b.y < a.y + a.h)
    return bool(is_near and usually(not (a.lie | b.lie) & IS_FLAT))


@inlined
def has_cleared_last_place(sprite: Sprite) -> bool:
    return bool(
        sprite.x >= sprite.last_x + sprite.last_w
        or sprite.last_x >= sprite.x + sprite.w
        or sprite.y >= sprite.last_y + sprite.last_h
        or sprite.last_y >= sprite.y + sprite.h
    )


@inlined
def prepare(sprite: Sprite) -> None:
    sprite.last_x, sprite.last_y, sprite.last_w, sprite.last_h = sprite.x, sprite.y, sprite.w, sprite.h
    sprite.lastmove += 1


@inlined
def repeat_move(sprite: Sprite) -> None:
    sprite.x, sprite.last_x = 2 * sprite.x - sprite.last_x, sprite.x
    sprite.y, sprite.last_y = 2 * sprite.y - sprite.last_y, sprite.y


@inlined
def put_back(sprite: Sprite) -> None:
    sprite.x, sprite.y, sprite.w, sprite.h = sprite.last_x, sprite.last_y, sprite.last_w, sprite.last_h


@inlined
def take_place_of(sprite: Sprite, other: Sprite) -> None:
    sprite.x, sprite.y, sprite.w, sprite.h = other.x, other.y, other.w, other.h


@inlined
def step(kind: Kind, sprite: Sprite, dx: float, dy: float, pixels: int) -> None:
    if sprite.lastmove < kind.cooldown or abs(dx) + abs(dy) == 0:
        return
    if rarely(pixels == 0):
        pixels = trunc(sprite.speed)
    if pixels != 0:
        sprite.x += int(dx * pixels)
        sprite.y += int(dy * pixels)
        sprite.lastmove = 0


@inlined
def move_passively(rules: Rules, kind: Kind, sprite: Sprite) -> None:
    if kind.is_static or kind.only_active:
        return
    if rarely(sprite.fresh):
        sprite.fresh = False
    elif sprite.speed == 0:
        return
    elif rarely(kind.physicstype):
        _coast(kind, sprite)
    elif sprite.oriented:
        speed = 1.0 if sprite.speed == -1 else sprite.speed
        step(kind, sprite, sprite.facing_x, sprite.facing_y, trunc(speed * rules.block))


@kernel
def _coast(kind: Kind, sprite: Sprite) -> None:
    step(kind, sprite, sprite.facing_x, sprite.facing_y, trunc(sprite.speed))
    gravity = gravity_of(kind, sprite)
    if gravity > 0 and kind.mass > 0 and not sprite.on_ground:
        _accelerate(kind, sprite, 0.0, gravity * kind.mass, 0.0)
    sprite.speed *= 1 - kind.friction


@inlined
def _move_on_grid(rules: Rules, kind: Kind, sprite: Sprite, dx: float, dy: float, speed: float) -> None:
    if rarely(kind.stationary):
        return
    if kind.rotate_in_place and sprite.oriented and (dx != sprite.facing_x or dy != sprite.facing_y):
        if dx != 0 or dy != 0:
            sprite.facing_x, sprite.facing_y = dx, dy
    else:
        if speed == 0:
            speed = sprite.speed if sprite.speed > 0 else 1.0
        step(kind, sprite, dx, dy, trunc(speed * rules.block))


@inlined
def move_actively(rules: Rules, kind: Kind, sprite: Sprite, dx: float, dy: float, speed: float) -> None:
    if rarely(kind.physicstype):
        _accelerate(kind, sprite, dx, dy, speed)
    else:
        _move_on_grid(rules, kind, sprite, dx, dy, speed)


@kernel
def _accelerate(kind: Kind, sprite: Sprite, dx: float, dy: float, speed: float) -> None:
    if speed == 0 or speed == -1:
        speed = sprite.speed
    mass = np.float64(np.float32(kind.mass))
    vx, vy = dx / mass + sprite.facing_x * speed, dy / mass + sprite.facing_y * speed
    sprite.facing_x, sprite.facing_y = unit(vx, vy)
    sprite.speed = length(vx, vy)
    if kind.max_speed != -1:
        sprite.speed = min(sprite.speed, kind.max_speed)


@inlined
def walk(rules: Rules, kind: Kind, sprite: Sprite, direction: int) -> None:
    """Active movement at the sprite's own speed."""
    dx, dy = vector_of(direction)
    move_actively(rules, kind, sprite, dx, dy, sprite.speed)


@kernel
def jump(rules: Rules, kind: Kind, sprite: Sprite) -> None:
    sprite.facing_y = 0.0
    move_actively(rules, kind, sprite, 0.0, -kind.jump_strength, sprite.speed)
    sprite.lastmove = kind.cooldown
    step(kind, sprite, 0.0, -1.0, 5)
