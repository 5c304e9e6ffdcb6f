"""Where a beam keeps its states. Two halves take turns, since each step reads what the last one wrote."""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import start_of
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.records import SIM_STATE, STORE
from hyperheur.model.store import OVERRUN, aligned, empty

HALF_BYTES = 32 << 20
_STRIDE = HALF_BYTES + OVERRUN

BEAM_STATES = record(store=STORE, halves=("u1", 2 * _STRIDE), parent=SIM_STATE, child=SIM_STATE)
BeamStates = Annotated[Any, record_type(BEAM_STATES)]


@inlined
def turn_to_half(states: BeamStates, half: int) -> None:
    empty(states.store, aligned(start_of(states.halves) + half * _STRIDE), HALF_BYTES)
