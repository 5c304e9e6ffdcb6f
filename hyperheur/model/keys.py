"""Hashes of what can be observed of a state, by which searches notice that branches have met."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import trunc
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE
from hyperheur.engine.pool import held
from hyperheur.model.forward import USE
from hyperheur.model.records import Model, SimState, rules_in, world_in

_ODD = 0x2545F4914F6CDD1D
_FINENESS = 4096.0


@inlined
def _mix(key: int, number: int) -> int:
    return (key + number) * _ODD + (key >> 31)


@kernel
def inventory_key(model: Model, state: SimState) -> int:
    """What the avatar is and holds."""
    rules, world = rules_in(model), world_in(state)
    avatar = world.sprites[world.avatar]
    key = int(avatar.type)
    for resource in range(rules.type_count if avatar.purse != NONE else 0):
        key += held(rules, world, avatar, resource) * scramble(resource + 1)
    return key


@inlined
def pose_key(state: SimState) -> int:
    """Where the avatar is and which way it faces."""
    avatar = world_in(state).sprites[world_in(state).avatar]
    key = _mix(0, (avatar.x << 32) + avatar.y)
    return _mix(key, (trunc(avatar.facing_x * _FINENESS) << 32) + trunc(avatar.facing_y * _FINENESS))


@kernel
def avatar_key(model: Model, state: SimState) -> int:
    world = world_in(state)
    avatar = world.sprites[world.avatar]
    key = _mix(pose_key(state), inventory_key(model, state))
    key = _mix(key, (trunc(world.score) << 32) + 4 * avatar.health + 2 * avatar.dead + (world.last_success == USE))
    return _mix(key, trunc(avatar.speed * _FINENESS) << 32)


@kernel
def scene_key(model: Model, state: SimState) -> int:
    """The types and positions of all the other visible sprites. Two of one type may change places unnoticed."""
    world, key = world_in(state), 0
    for index in range(model.visible_count):
        sprite_type = model.visible_types[index]
        group = world.groups[sprite_type]
        if not group.count:
            continue
        key = _mix(key, (group.razed << 32) + (group.count << 8) + sprite_type)
        handle = group.head
        while handle != NONE:
            sprite = world.sprites[handle]
            if handle != world.avatar:
                key += scramble((sprite_type << 56) + (sprite.x << 28) + sprite.y)
            handle = sprite.next
    return scramble(key)


@inlined
def joined_key(scene: int, avatar: int) -> int:
    return scramble(scene + avatar)


@inlined
def state_key(model: Model, state: SimState) -> int:
    return joined_key(scene_key(model, state), avatar_key(model, state))
