"""A hash of what can be observed of a world, to spot branches that have met."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import trunc
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.behaviours.avatars import USE
from hyperheur.engine.layout import NONE, Rules, World
from hyperheur.engine.pool import held

_ODD = 0x2545F4914F6CDD1D
_FINENESS = 4096.0


@inlined
def _mix(key: int, number: int) -> int:
    return (key + number) * _ODD + (key >> 31)


@kernel
def inventory_key(rules: Rules, world: World) -> int:
    """What the avatar is and holds."""
    avatar = world.sprites[world.avatar]
    key = int(avatar.type)
    for resource in range(rules.type_count if avatar.purse != NONE else 0):
        key += held(rules, world, avatar, resource) * scramble(resource + 1)
    return key


@inlined
def stance_key(world: World) -> int:
    """Where the avatar is and which way it faces."""
    avatar = world.sprites[world.avatar]
    key = _mix(0, (avatar.x << 32) + avatar.y)
    return _mix(key, (trunc(avatar.facing_x * _FINENESS) << 32) + trunc(avatar.facing_y * _FINENESS))


@kernel
def avatar_key(rules: Rules, world: World) -> int:
    avatar = world.sprites[world.avatar]
    key = _mix(stance_key(world), inventory_key(rules, world))
    key = _mix(key, (trunc(world.score) << 32) + 4 * avatar.health + 2 * avatar.dead + (world.last_success == USE))
    return _mix(key, (trunc(avatar.speed * _FINENESS) << 32) + trunc(avatar.rotation * _FINENESS))


@kernel
def scene_key(rules: Rules, world: World) -> int:
    """All the other visible sprites."""
    key = 0
    for sprite_type in range(rules.type_count):
        group = world.groups[sprite_type]
        if not group.count or rules.kinds[sprite_type].hidden:
            continue
        key = _mix(key, (group.razed << 32) + (group.count << 8) + sprite_type)
        handle = group.head
        while handle != NONE:
            sprite = world.sprites[handle]
            if handle != world.avatar:
                key = _mix(key, (sprite.x << 32) + sprite.y)
            handle = sprite.next
    return scramble(key)


@inlined
def joined_key(scene: int, avatar: int) -> int:
    return scramble(scene + avatar)


@inlined
def state_key(rules: Rules, world: World) -> int:
    return joined_key(scene_key(rules, world), avatar_key(rules, world))
