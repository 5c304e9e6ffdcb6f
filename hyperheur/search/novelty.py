"""How rarely a search has seen a state's facts. A fact is a type in a cell, among states with the same sprite counts.

After best-first width search (Lipovetzky and Geffner, AAAI 2017), with counts in place of first sightings.
"""

from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.forward import observe
from hyperheur.model.guards import NOBODY
from hyperheur.model.keys import census_key, inventory_key
from hyperheur.model.observe import (
    avatar_cell,
    cell_number,
    first_mobile,
    is_avatar_type,
    next_of,
)
from hyperheur.model.records import Model, SimState

_FACTS = 1 << 21

NOVELTY = record(censuses="i8", mask="i8", facts=("u2", _FACTS))  # A fact's count is at its hash and the mask.
Novelty = Annotated[Any, record_type(NOVELTY)]


def forget_facts(novelty: Any, most_states: int) -> None:
    """A short search uses only the start of the table, since clearing all of it would take longer than searching."""
    size = min(1 << (4 * most_states).bit_length(), _FACTS)
    novelty["mask"], novelty["censuses"] = size - 1, 0
    novelty["facts"][:size].view("u1").fill(0)  # Only bytes are filled by memset.


@inlined
def census_of(model: Model, state: SimState) -> int:
    """A hash of what the avatar holds, and of how many sprites each type has."""
    return scramble(census_key(model, state) + inventory_key(model, state))


@inlined
def _sight(novelty: Novelty, fact: int) -> int:
    """Count the fact once more; returns its earlier count."""
    count = int(novelty.facts[fact & novelty.mask])
    novelty.facts[fact & novelty.mask] = min(count + 1, 0xFFFF)
    return count


@inlined
def _rank(count: int) -> int:
    length = 0
    while count >> length:
        length += 1
    return length


@inlined
def sight_avatar(model: Model, novelty: Novelty, state: SimState, census: int) -> int:
    """Count the avatar's fact. Returns its rank, which is 0 if it is new."""
    return _rank(_sight(novelty, census + avatar_cell(observe(model, state))))


@inlined
def sight_scene(model: Model, novelty: Novelty, state: SimState, census: int) -> int:
    """Count all the other facts. Returns the rank of the rarest."""
    view, rarest = observe(model, state), _sight(novelty, census - 1)
    novelty.censuses += not rarest
    for index in range(model.mobile_count):
        sprite_type = model.mobile_types[index]
        sprite = NOBODY if is_avatar_type(view, sprite_type) else first_mobile(view, sprite_type)
        while sprite != NOBODY:
            rarest = min(rarest, _sight(novelty, scramble(census + sprite_type + 1) + cell_number(view, sprite)))
            sprite = next_of(view, sprite)
    return _rank(rarest)
