"""Copying a world. Only the used part of each array is touched; packed, those parts lie end to end."""

from typing import Any, cast

from hyperheur.compiling.intrinsics import address_of, copy_bytes, record_at
from hyperheur.compiling.jit import inlined
from hyperheur.engine.layout import GROUP, SPRITE, WORLD, Rules, World

world_at = record_at(World)

_GROUPS, _STANDING, _SPRITES = (cast(Any, WORLD.fields)[name][1] for name in ("groups", "standing", "sprites"))
_GROUP_SIZE, _SLOT_SIZE = GROUP.itemsize, SPRITE.itemsize
_STRETCH = 64


@inlined
def _copy_short(target: int, source: int, size: int) -> None:
    """Quicker than a call of memcpy. It runs over by less than a slot, into bytes that are unused or written next."""
    done = 0
    while done < size:
        copy_bytes(target + done, source + done, _STRETCH)
        done += _STRETCH


@inlined
def _transfer(rules: Rules, target: int, target_packed: bool, source: int, source_packed: bool) -> int:
    head = _GROUPS + _GROUP_SIZE * rules.type_count
    bits = 8 * rules.standing_words
    _copy_short(target, source, head)
    slots = _SLOT_SIZE * world_at(source).used_slots
    _copy_short(target + (head if target_packed else _STANDING), source + (head if source_packed else _STANDING), bits)
    copy_bytes(
        target + (head + bits if target_packed else _SPRITES),
        source + (head + bits if source_packed else _SPRITES),
        slots,
    )
    return int(head + bits + slots)


@inlined
def copy_world(rules: Rules, target: World, source: World) -> None:
    _transfer(rules, address_of(target), False, address_of(source), False)


@inlined
def pack_world(rules: Rules, packed: World, source: World) -> int:
    """Returns the packed size in bytes."""
    return _transfer(rules, address_of(packed), True, address_of(source), False)


@inlined
def unpack_world(rules: Rules, target: World, packed: World) -> None:
    _transfer(rules, address_of(target), False, address_of(packed), True)
