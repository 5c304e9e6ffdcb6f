"""Shadows: the states that a line's actions lead to in other samples of the future.

A search through one sample knows what chance will do, and so walks into corners that only luck gets it out of. A line
whose shadows live too does not rest on luck.
"""

from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.forward import LOSS, PLAYING, pack, reseed, step, unpack
from hyperheur.model.records import SIM_STATE, Model, SimState

MAX_SHADOWS = 64
HALF_STORE = 32 << 20

SHADOWS = record(count="i8", states=("i8", MAX_SHADOWS))  # the addresses of those that are still in play
# Packed states. The halves take turns, since each step reads what the last one wrote.
STORE = record(next="i8", end="i8", halves=("u1", (2, HALF_STORE + SIM_STATE.itemsize)), scratch=SIM_STATE)
Shadows = Annotated[Any, record_type(SHADOWS)]
Store = Annotated[Any, record_type(STORE)]
_HALVES, _HALF_SIZE = STORE.fields["halves"][1], STORE["halves"].shape[1]  # type: ignore[index]


@inlined
def turn_to_half(store: Store, half: int) -> None:
    store.next = address_of(store) + _HALVES + half * _HALF_SIZE
    store.end = store.next + HALF_STORE


@inlined
def has_room(store: Store) -> bool:
    return bool(store.next < store.end)


@inlined
def put_away(model: Model, store: Store, state: SimState) -> int:
    """Returns the address of the packed state."""
    address = int(store.next)
    store.next += pack(model, address, state)
    return address


@kernel
def advance_shadows(
    model: Model, store: Store, later: Shadows, earlier: Shadows, most: int, action: int, seed: int
) -> int:
    """Returns how many die."""
    state, deaths, later.count = store.scratch, 0, 0
    for index in range(min(earlier.count, most)):
        unpack(model, state, earlier.states[index])
        reseed(state, scramble(seed + index + 1))
        step(model, state, action)
        deaths += state.outcome == LOSS
        if state.outcome == PLAYING and has_room(store):
            later.states[later.count] = put_away(model, store, state)
            later.count += 1
    return deaths
