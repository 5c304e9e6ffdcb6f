"""Shadows: the states that a line's actions lead to in other samples of the future.

A search through one sample knows what chance will do, and so walks into corners that only luck gets it out of. A line
whose shadows live too does not rest on luck.
"""

from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.branching import branch
from hyperheur.model.forward import LOSS, PLAYING
from hyperheur.model.records import Model
from hyperheur.model.store import has_room, put_away, take_out
from hyperheur.search.beam_states import BeamStates

MAX_SHADOWS = 64

SHADOWS = record(count="i8", states=("i8", MAX_SHADOWS))  # the addresses of those that are still in play
Shadows = Annotated[Any, record_type(SHADOWS)]


@kernel
def advance_shadows(
    model: Model, states: BeamStates, later: Shadows, earlier: Shadows, most: int, action: int, seed: int
) -> int:
    """Returns how many die."""
    child, deaths, later.count = states.child, 0, 0
    for index in range(min(earlier.count, most)):
        take_out(model, states.parent, earlier.states[index])
        branch(model, child, states.parent, action, scramble(seed + index + 1))
        deaths += child.outcome == LOSS
        if child.outcome == PLAYING and has_room(states.store):
            later.states[later.count] = put_away(model, states.store, child)
            later.count += 1
    return deaths
