"""What leads a search by turns once the tree has long led nowhere, so that a bad tree cannot stall it.

It heads for rare sprites where the avatar has not been.
"""

from hyperheur.compiling.jit import Block, Entry, inlined
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.experience import is_harmful, visits_to
from hyperheur.model.guards import NOBODY
from hyperheur.model.moves import cost_of_cell
from hyperheur.model.observe import (
    IMMOVABLES,
    PORTALS,
    RESOURCES,
    WALL,
    avatar_health,
    avatar_holds_in_all,
    avatar_of,
    category_of,
    cell_of,
    count_of,
    first_of,
    next_of,
    score_of,
    type_count,
)
from hyperheur.model.paths import UNREACHABLE, path_to_cell, path_to_least_visited
from hyperheur.model.records import EVALUATOR, EvaluatorRecord, View

# In steps of a path:
_GAIN, _VISIT, _EACH_OF_ITS_TYPE = 100, 20, 8
_MOST_RARE = 12  # sprites of one type


class Explorer(Evaluator):
    def __init__(self) -> None:
        super().__init__(_value, Block(EVALUATOR))


@inlined
def _effort_to_reach(view: View, sprite_type: int, least: float) -> float:
    sprite, commonness = first_of(view, sprite_type), _EACH_OF_ITS_TYPE * count_of(view, sprite_type)
    while sprite != NOBODY and category_of(view, sprite) in (IMMOVABLES, PORTALS, RESOURCES):
        column, row = cell_of(view, sprite)
        length = path_to_cell(view, avatar_of(view), column, row)
        if length != UNREACHABLE and not cost_of_cell(view, column, row):
            least = min(least, length + commonness + _VISIT * visits_to(view, column, row))
        sprite = next_of(view, sprite)
    return least


@Entry
def _value(evaluator: EvaluatorRecord, view: View) -> float:
    effort = path_to_least_visited(view, _VISIT) + _EACH_OF_ITS_TYPE * _MOST_RARE
    for sprite_type in range(WALL + 1, type_count(view)):
        if 0 < count_of(view, sprite_type) <= _MOST_RARE and not is_harmful(view, sprite_type):
            effort = _effort_to_reach(view, sprite_type, effort)
    return _GAIN * (score_of(view) + avatar_health(view) + avatar_holds_in_all(view)) - effort
