"""Measures that the states of one scene have in common, so that a search works each out once for them all."""

from collections.abc import Sequence
from ctypes import c_int64
from typing import NamedTuple

from hyperheur.compiling.bits import scramble, wrapped_product
from hyperheur.compiling.jit import inlined
from hyperheur.model.records import READINGS_KEPT, Answer, View, model_of, rules_of, world_of
from hyperheur.trees.gp_types import SPRITE_TYPE
from hyperheur.trees.registry import Member

UNSHARED, BY_POSITION, BY_SCENE = range(3)  # what states must have in common to share a value


class Reading(NamedTuple):
    """A subtree whose value rests on the scene, the level's memory, and perhaps the avatar's position."""

    question: int  # a hash of the subtree
    calls: int
    types: int  # a mask of the sprite types that it names
    sharing: int


def reading_of(member: Member, arguments: Sequence[Reading | float]) -> Reading:
    """The arguments are readings or constants."""
    calls, types, sharing = 1, 0, BY_POSITION if member.reads == "position" else BY_SCENE
    for kind, argument in zip(member.arguments, arguments, strict=True):
        if isinstance(argument, Reading):
            calls, types = calls + argument.calls, types | argument.types
            sharing = min(sharing, argument.sharing)
        elif kind is SPRITE_TYPE:
            types |= c_int64(1 << (int(argument) & 63)).value
    # As text, since numbers such as -1 and -2 hash alike.
    return Reading(hash(f"{member.entry.address} {arguments}") | 1, calls, types, sharing)


@inlined
def least_sharing(view: View) -> int:
    """Which readings another state may have in common with this one."""
    if not world_of(view).scene_name:
        return BY_SCENE + 1
    # Without shots, the states of a scene differ in little but the avatar's position.
    return BY_POSITION if rules_of(view).shot_types else BY_SCENE


@inlined
def answer_key(view: View, question: int, types: int, sharing: int) -> int:
    """Under which the model keeps a reading's value for this state; 0 if it names the avatar or a shot."""
    world = world_of(view)
    if rules_of(view).own_types & types:
        return 0
    avatar = world.sprites[world.avatar]
    place = (avatar.x << 32) + avatar.y if sharing == BY_POSITION else 0
    return scramble(world.scene_name + wrapped_product(question, 2 * model_of(view).revision + 1) + place)


@inlined
def kept_reading(view: View, key: int) -> Answer:
    """Where its value is kept. It is there if the record has that key."""
    return model_of(view).readings[key & (READINGS_KEPT - 1)]
