"""What the agent has found out in the level so far."""

from hyperheur.compiling.jit import inlined
from hyperheur.model.guards import TypeNumber
from hyperheur.model.observe import is_inside, is_visible, level_size
from hyperheur.model.records import View, model_of


@inlined
def visits_to(view: View, column: int, row: int) -> int:
    """How many ticks the avatar has spent in a cell of this level."""
    return int(model_of(view).visits[row * level_size(view)[0] + column]) if is_inside(view, column, row) else 0


@inlined
def is_rewarding(view: View, sprite_type: TypeNumber) -> bool:
    """Whether touching or shooting this type has lately brought a win, score, health or something to hold."""
    if not is_visible(view, sprite_type):
        return False
    statistics = model_of(view).contacts[sprite_type]
    return bool(max(statistics.pays, statistics.pays_when_shot) > 0.5)


@inlined
def is_harmful(view: View, sprite_type: TypeNumber) -> bool:
    """Whether touching this type has lately cost the game or health."""
    return is_visible(view, sprite_type) and model_of(view).contacts[sprite_type].harms > 0.5
