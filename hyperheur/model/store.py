"""Putting states away in few bytes. Those with the same scene share one packed copy of it."""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import record_at
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import world_at
from hyperheur.engine.own_part import OWN_PART, load_own_part, save_own_part
from hyperheur.model.forward import pack, unpack
from hyperheur.model.records import SCENES_INDEXED, SIM_STATE, Model, SimState, Store, rules_in, scene_name, world_in

ALIGNMENT = 64
_STORED = record(scene="i8", own_part=OWN_PART)
_stored_at, _OWN_PART_AT = record_at(Annotated[Any, record_type(_STORED)]), _STORED.itemsize - OWN_PART.itemsize
OVERRUN = SIM_STATE.itemsize + _STORED.itemsize + 4 * ALIGNMENT  # how far past its end a store may write


@inlined
def aligned(size: int) -> int:
    return (size + ALIGNMENT - 1) & -ALIGNMENT


@inlined
def empty(store: Store, start: int, size: int) -> None:
    store.next, store.end = start, start + size
    for index in range(SCENES_INDEXED):
        store.scenes[index].name = store.scenes[index].address = 0


@inlined
def has_room(store: Store) -> bool:
    return bool(store.next < store.end)


@inlined
def forget_scene(state: SimState) -> None:
    """For a scratch state that passes to another model."""
    world_in(state).scene_name = 0


@inlined
def find_scene(store: Store, name: int) -> int:
    """The address of its packed copy, or 0."""
    entry = store.scenes[name & (SCENES_INDEXED - 1)]
    return int(entry.address) if entry.name == name else 0


@inlined
def keep_scene(model: Model, store: Store, state: SimState) -> int:
    """Returns the address of the packed copy."""
    name = scene_name(model, world_in(state))
    entry = store.scenes[name & (SCENES_INDEXED - 1)]
    entry.name, entry.address = name, store.next
    store.next += aligned(pack(model, store.next, state))
    return int(entry.address)


@inlined
def load_scene(model: Model, state: SimState, address: int) -> None:
    """The state's own part is left undefined."""
    if world_in(state).scene_name != world_at(address).scene_name:
        unpack(model, state, address)


@inlined
def put_away(model: Model, store: Store, state: SimState) -> int:
    """Returns the address for `take_out`."""
    address, stored = int(store.next), _stored_at(store.next)
    store.next += aligned(_OWN_PART_AT + save_own_part(rules_in(model), stored.own_part, world_in(state)))
    stored.scene = find_scene(store, scene_name(model, world_in(state))) or keep_scene(model, store, state)
    return address


@inlined
def take_out(model: Model, state: SimState, address: int) -> None:
    load_scene(model, state, _stored_at(address).scene)
    load_own_part(rules_in(model), world_in(state), _stored_at(address).own_part)
