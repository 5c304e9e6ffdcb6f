"""Moving a world's own part to another world, or out of one and back.

Shots get new slots and ids in the same order of age, so the world plays on as it would have.
"""

from typing import Annotated, Any, cast

from hyperheur.compiling.bits import scramble, wrapped_product
from hyperheur.compiling.intrinsics import address_of, copy_bytes, lowest_bit, record_at
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import overlay_type, record, record_type
from hyperheur.engine.layout import MAX_SLOTS, NONE, OWN_FIELDS, SPRITE, Rules, Sprite, World
from hyperheur.engine.pool import append_to_group, copy_sprite, release_slot, take_slot

_FIELDS = record(**OWN_FIELDS)
OWN_PART = record(avatar=SPRITE, fields=_FIELDS, shot_count="i8", shots=(SPRITE, MAX_SLOTS))
OwnPart = Annotated[Any, record_type(OWN_PART)]
_FIELDS_SIZE, _SHOT_SIZE = _FIELDS.itemsize, SPRITE.itemsize
_SIZE_WITHOUT_SHOTS = OWN_PART.itemsize - MAX_SLOTS * _SHOT_SIZE
_PLACE_AT, _HANDLE_AND_ID_AT = (cast(Any, SPRITE.fields)[name][1] for name in ("x", "handle"))
_word_at = record_at(Annotated[Any, overlay_type(record(value="i8"))])
_ODD = 0x2545F4914F6CDD1D


@inlined
def save_own_part(rules: Rules, part: OwnPart, world: World) -> int:
    """Returns how many bytes of it are used."""
    copy_sprite(part.avatar, world.sprites[world.avatar])
    copy_bytes(address_of(part.fields), address_of(world), _FIELDS_SIZE)
    count, shot = 0, next_shot(rules, world, NONE)
    while shot != NONE:
        copy_sprite(part.shots[count], world.sprites[shot])
        count, shot = count + 1, next_shot(rules, world, shot)
    part.shot_count = count
    return int(_SIZE_WITHOUT_SHOTS + count * _SHOT_SIZE)


@inlined
def load_own_part(rules: Rules, world: World, part: OwnPart) -> None:
    copy_sprite(world.sprites[world.avatar], part.avatar)
    copy_bytes(address_of(world), address_of(part.fields), _FIELDS_SIZE)
    _remove_shots(rules, world)
    for index in range(part.shot_count):
        _add_shot(rules, world, part.shots[index])


@inlined
def copy_own_part(rules: Rules, target: World, source: World) -> None:
    copy_avatar(target, source)
    target.shot_at = source.shot_at
    _remove_shots(rules, target)
    shot = next_shot(rules, source, NONE)
    while shot != NONE:
        _add_shot(rules, target, source.sprites[shot])
        shot = next_shot(rules, source, shot)


@inlined
def copy_avatar(target: World, source: World) -> None:
    """All of the own part but what concerns the shots."""
    shot_at = target.shot_at
    copy_sprite(target.sprites[source.avatar], source.sprites[source.avatar])
    copy_bytes(address_of(target), address_of(source), _FIELDS_SIZE)
    target.shot_at = shot_at


@inlined
def shots_key(rules: Rules, world: World) -> int:
    """A hash of all that is known of the shots, but their slots and ids; 0 if there are none."""
    key, shot = 0, next_shot(rules, world, NONE)
    while shot != NONE:
        sprite = world.sprites[shot]
        key = scramble(key + world.shot_at) + sprite.type
        for offset in range(_PLACE_AT, _SHOT_SIZE, 8):
            if offset != _HANDLE_AND_ID_AT:
                key = wrapped_product(key ^ (key >> 32), _ODD) ^ _word_at(address_of(sprite) + offset).value
        shot = next_shot(rules, world, shot)
    return key


@inlined
def next_shot(rules: Rules, world: World, handle: int) -> int:
    """The first of the avatar's own shots after this one, or after NONE the first of all; NONE at the end."""
    types = rules.shot_types
    if handle != NONE:
        types, handle = types & -2 << world.sprites[handle].type, world.sprites[handle].next
    while handle == NONE and types:
        handle, types = world.groups[lowest_bit(types)].head, types & (types - 1)
    return handle


@inlined
def _remove_shots(rules: Rules, world: World) -> None:
    types = rules.shot_types
    while types:
        group, types = world.groups[lowest_bit(types)], types & (types - 1)
        while group.head != NONE:
            handle, group.head = group.head, world.sprites[group.head].next
            world.sprites[handle].doomed = True  # so that its handle is no longer taken for a sprite's
            release_slot(world, handle)
        world.total -= group.count
        group.count, group.tail = 0, NONE


@inlined
def _add_shot(rules: Rules, world: World, saved: Sprite) -> None:
    handle = take_slot(world)
    if handle != NONE:
        shot, group = world.sprites[handle], world.groups[saved.type]
        copy_sprite(shot, saved)
        shot.next, shot.handle, shot.id = NONE, handle, world.next_id
        append_to_group(world, shot)
        group.count, world.astir = group.count + 1, world.astir | rules.kinds[saved.type].update_bit
        world.next_id, world.total = world.next_id + 1, world.total + 1
