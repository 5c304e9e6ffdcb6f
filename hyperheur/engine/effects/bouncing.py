"""Effects of walls and paddles on sprites with a velocity."""

import math

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.effects.moving import place_flush, shove_back
from hyperheur.engine.layout import Rule, Rules, Sprite, World
from hyperheur.engine.movement import gravity_of, length, move_actively, put_back, take_place_of, unit
from hyperheur.engine.partners import partner

_UNDECIDED, _VERTICAL, _HORIZONTAL = range(3)


@inlined
def _centre(sprite: Sprite) -> tuple[float, float]:
    return sprite.x + sprite.w / 2, sprite.y + sprite.h / 2


@kernel
def _keep(rules: Rules, sprite: Sprite, x: float, y: float) -> None:
    """Keep only the given part of the sprite's orientation, and of its speed."""
    sprite.facing_x, sprite.facing_y = unit(x, y)
    sprite.speed = max(sprite.speed * length(x, y), gravity_of(rules.kinds[sprite.type], sprite))


@kernel
def wall_stop(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    place_flush(a, b)
    (ax, ay), (bx, by) = _centre(a), _centre(b)
    if abs(ax - bx) > abs(ay - by):
        _keep(rules, a, 0.0, a.facing_y)
    else:
        _keep(rules, a, a.facing_x, 0.0)
    return 1


@kernel
def _merge_partners(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    """Reduce the partners, of which b is the first, to `work.box`; returns how many it stands for."""
    box = rules.work.box
    take_place_of(box, b)
    count = rules.work.partner_count if rule.in_batch else 1
    if count == 1:
        return 1
    other = partner(rules, world, 1)
    if count == 2 and _centre(b)[0] == _centre(other)[0]:
        box.y, box.h = min(b.y, other.y), 2 * b.h
        return 2
    if count == 2 and _centre(b)[1] == _centre(other)[1]:
        box.x, box.w = min(b.x, other.x), 2 * b.w
        return 2
    least = math.inf
    for index in range(count):
        other = partner(rules, world, index)
        distance = length(
            other.last_x - a.last_x + (other.last_w - a.last_w) / 2,
            other.last_y - a.last_y + (other.last_h - a.last_h) / 2,
        )
        if distance < least:
            least = distance
            take_place_of(box, other)
    return 1


@inlined
def _time_to_reach(start: int, size: int, wall: int, wall_size: int, velocity: float) -> float:
    gap = start + size - wall if velocity > 0 else wall + wall_size - start if velocity < 0 else start - wall
    return abs(gap / velocity)


@inlined
def _earlier_hit(time_x: float, time_y: float) -> int:
    return _HORIZONTAL if time_x < time_y else _VERTICAL if time_y < time_x else _UNDECIDED


@kernel
def _classify_hit(a: Sprite, box: Sprite) -> int:
    if min(a.x + a.w, box.x + box.w) - max(a.x, box.x) == a.w:
        return _VERTICAL
    if min(a.y + a.h, box.y + box.h) - max(a.y, box.y) == a.h:
        return _HORIZONTAL
    return _earlier_hit(
        _time_to_reach(a.last_x, a.w, box.x, box.w, a.facing_x * a.speed),
        _time_to_reach(a.last_y, a.h, box.y, box.h, a.facing_y * a.speed),
    )


@kernel
def _separate(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> None:
    put_back(a)
    shove_back(rules, world, b)
    for index in range(1, rules.work.partner_count if rule.in_batch else 1):
        shove_back(rules, world, partner(rules, world, index))


@kernel
def wall_bounce(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    count = _merge_partners(rules, world, rule, a, b)
    kind = rules.kinds[a.type]
    if not rule.in_batch and gravity_of(kind, a) > 0:
        move_actively(rules, kind, a, 0.0, -1.0, a.speed)
    hit = _classify_hit(a, rules.work.box)
    if hit != _VERTICAL:
        a.facing_x = -a.facing_x
    if hit != _HORIZONTAL:
        a.facing_y = -a.facing_y
    _separate(rules, world, rule, a, b)
    return count


@kernel
def wall_reverse(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    count = _merge_partners(rules, world, rule, a, b)
    _keep(rules, a, a.facing_x if _classify_hit(a, rules.work.box) == _VERTICAL else -a.facing_x, 0.0)
    _separate(rules, world, rule, a, b)
    return count


@kernel
def bounce_direction(rules: Rules, world: World, rule: Rule, a: Sprite, b: Sprite) -> int:
    gap_x = min(abs(a.last_x - (b.x + b.w)), abs(a.last_x + a.w - b.x))
    gap_y = min(abs(a.last_y - (b.y + b.h)), abs(a.last_y + a.h - b.y))
    hit = _earlier_hit(abs(gap_x / (a.facing_x * a.speed)), abs(gap_y / (a.facing_y * a.speed)))
    (ax, ay), (bx, by) = _centre(a), _centre(b)
    widest = math.radians(rule.max_bounce_angle_deg)
    if hit == _VERTICAL:
        angle = max(-1.0, min((ax - bx) / (0.5 * b.w), 1.0)) * widest
        a.facing_x, a.facing_y = unit(math.sin(angle), (-1 if ay < by else 1) * math.cos(angle))
    elif hit == _HORIZONTAL:
        angle = max(-1.0, min((by - ay) / (0.5 * b.h), 1.0)) * widest
        a.facing_x, a.facing_y = unit((1 if ax > bx else -1) * math.cos(angle), -math.sin(angle))
    else:
        a.facing_x = -a.facing_x
    return 1
