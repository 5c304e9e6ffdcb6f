"""Hashes of what can be observed of a state, by which searches notice that branches have met."""

import numpy as np

from hyperheur.compiling.bits import scramble, wrapped_product
from hyperheur.compiling.intrinsics import bits_of, lowest_bit
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE, World
from hyperheur.engine.pool import numbers_in
from hyperheur.model.forward import USE
from hyperheur.model.records import Model, SimState, rules_in, world_in

_ODD, _SALT = 0x2545F4914F6CDD1D, 0x3F58476D1CE4E5B9
_FINENESS = 4096.0


@inlined
def _term(role: int, number: int) -> int:
    """Keys are sums of these, which the processor can work out side by side."""
    number = wrapped_product(number, _ODD) + wrapped_product(role, _SALT)
    number ^= (number >> 32) & 0xFFFFFFFF
    return wrapped_product(number, number)


@inlined
def _real_term(role: int, number: float) -> int:
    return _term(role, bits_of(np.rint(number * _FINENESS) + 0.0) >> 16)  # Adding zero takes the sign from -0.0.


@inlined
def inventory_key(model: Model, state: SimState) -> int:
    """What the avatar is and holds."""
    world = world_in(state)
    avatar = world.sprites[world.avatar]
    key = int(avatar.type)
    for index in range(rules_in(model).resource_count if avatar.purse != NONE else 0):
        key += wrapped_product(numbers_in(world, avatar.purse).items[index], scramble(index + 1))
    return key


@inlined
def pose_key(state: SimState) -> int:
    """Where the avatar is and which way it faces."""
    avatar = world_in(state).sprites[world_in(state).avatar]
    return _term(1, (avatar.x << 32) + avatar.y) + _real_term(2, avatar.facing_x) + _real_term(3, avatar.facing_y)


@inlined
def avatar_key(model: Model, state: SimState) -> int:
    world = world_in(state)
    avatar = world.sprites[world.avatar]
    condition = 4 * avatar.health + 2 * avatar.dead + (world.last_success == USE)
    key = pose_key(state) + _term(4, inventory_key(model, state)) + _term(5, condition)
    return key + _real_term(6, world.score) + _real_term(7, avatar.speed)


@inlined
def census_key(model: Model, state: SimState) -> int:
    """How many sprites each visible type has."""
    key = 0
    for index in range(model.visible_count):
        sprite_type = model.visible_types[index]
        key += wrapped_product(world_in(state).groups[sprite_type].count, model.type_salts[sprite_type])
    return key


@inlined
def scene_key(model: Model, state: SimState) -> int:
    """The types and positions of all the other visible sprites. Two of one type may change places unnoticed."""
    world, shots, of_shots = world_in(state), model.mobile_shots, 0
    while shots:
        index, shots = lowest_bit(shots), shots & (shots - 1)
        of_shots += _hash_count(model, world, model.mobile_types[index]) + _hash_places(model, world, index)
    if not world.scene_key:  # What is kept must hold for any own part.
        world.scene_key = _hash_others(model, world) - of_shots
    return int(world.scene_key + of_shots)


@kernel
def _hash_others(model: Model, world: World) -> int:
    key = 0
    for index in range(model.visible_count):
        key += _hash_count(model, world, model.visible_types[index])
    for index in range(model.mobile_count):
        key += _hash_places(model, world, index)
    return key


@inlined
def _hash_count(model: Model, world: World, sprite_type: int) -> int:
    group = world.groups[sprite_type]
    return wrapped_product((group.razed << 20) + group.count, model.type_salts[sprite_type])


@inlined
def _hash_places(model: Model, world: World, index: int) -> int:
    key, handle = 0, world.groups[model.mobile_types[index]].head
    while handle != NONE:
        sprite = world.sprites[handle]
        key += _term(8 + index, (sprite.x << 32) + sprite.y) if handle != world.avatar else 0
        handle = sprite.next
    return key


@inlined
def joined_key(scene: int, avatar: int) -> int:
    return scramble(scene + avatar)


@inlined
def state_key(model: Model, state: SimState) -> int:
    return joined_key(scene_key(model, state), avatar_key(model, state))
