"""Putting states away in few bytes. Those with the same scene share one packed copy of it."""

from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import record_at, start_of
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import OWN_PART_SIZE, load_own_part, save_own_part, world_at
from hyperheur.model.forward import pack, unpack
from hyperheur.model.records import SCENES_INDEXED, SIM_STATE, Model, SimState, Store, world_in

ALIGNMENT = 64
_STORED = record(own_part=("u1", OWN_PART_SIZE), scene="i8")
_stored_at, _STORED_SIZE = record_at(Annotated[Any, record_type(_STORED)]), _STORED.itemsize
OVERRUN = SIM_STATE.itemsize + 2 * _STORED_SIZE  # how far past its end a store may write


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
def scene_name(model: Model, state: SimState) -> int:
    """A scene with no name yet gets a new one. Names hold within one model."""
    world = world_in(state)
    if not world.scene_name:
        model.scenes_named += 1
        world.scene_name = scramble(model.scenes_named)
    return int(world.scene_name)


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
    name = scene_name(model, state)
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
    store.next += aligned(_STORED_SIZE)
    save_own_part(start_of(stored.own_part), world_in(state))
    stored.scene = find_scene(store, scene_name(model, state)) or keep_scene(model, store, state)
    return address


@inlined
def take_out(model: Model, state: SimState, address: int) -> None:
    load_scene(model, state, _stored_at(address).scene)
    load_own_part(world_in(state), start_of(_stored_at(address).own_part))
