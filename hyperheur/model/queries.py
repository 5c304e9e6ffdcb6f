"""Compiled answers to what Python asks about one state. Each overwrites the model's root with that state."""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import address_of, trunc
from hyperheur.compiling.jit import Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.distances import adopt_new_costs, distance_row
from hyperheur.model.forward import evaluate, observe, unpack
from hyperheur.model.guards import NOBODY
from hyperheur.model.keys import state_key
from hyperheur.model.observe import (
    avatar_of,
    cell_count,
    first_of,
    is_inside,
    is_visible,
    last_successful_action,
    level_size,
    next_of,
    position_of,
    type_count,
    type_of,
)
from hyperheur.model.records import EvaluatorRecord, Model, SimState, View
from hyperheur.model.survey import find_cell_costs
from hyperheur.vgdl.limits import MAX_CELLS, MAX_TYPES

# The caller's array is only as large as its level needs.
Grid = Annotated[Any, record_type(record(counts=("i4", MAX_CELLS * MAX_TYPES)))]


@inlined
def _view_of(model: Model, packed: SimState) -> View:
    unpack(model, model.root, address_of(packed))
    return observe(model, model.root)


@Entry
def value_of(model: Model, packed: SimState, evaluator: EvaluatorRecord, calls: int) -> float:
    _view_of(model, packed)
    model.call_limit = model.calls + calls
    return evaluate(model, evaluator, model.root)


@Entry
def key_of(model: Model, packed: SimState) -> int:
    _view_of(model, packed)
    return state_key(model, model.root)


@Entry
def last_success_of(model: Model, packed: SimState) -> int:
    return last_successful_action(_view_of(model, packed))


@Entry
def follow_walls(model: Model, packed: SimState) -> None:
    """Make the level graph that of this state."""
    cells = cell_count(_view_of(model, packed))
    find_cell_costs(model, model.root)
    adopt_new_costs(model, cells)


@Entry
def distance_between(model: Model, source: int, target: int, cells: int) -> int:
    return int(model.distances[distance_row(model, source, cells) + target])


@Entry
def fill_grid(model: Model, packed: SimState, grid: Grid) -> None:
    """Count the visible sprites by column, row and type."""
    view = _view_of(model, packed)
    avatar = avatar_of(view)
    for sprite_type in range(type_count(view)):
        sprite = first_of(view, sprite_type)
        while sprite != NOBODY:
            if sprite != avatar:
                _enter(view, sprite, grid)
            sprite = next_of(view, sprite)
    if is_visible(view, type_of(view, avatar)):  # GVGAI's grid holds the avatar even when it is dead.
        _enter(view, avatar, grid)


@kernel
def _enter(view: View, sprite: int, grid: Grid) -> None:
    """GVGAI's rule: the cell of the top-left corner, and the next ones if it is between cells. Size plays no part."""
    x, y = position_of(view, sprite)
    left, top = trunc(x), trunc(y)
    if not is_inside(view, left, top):
        return
    columns, rows = level_size(view)
    for column in range(left, min(left + 1 + (x > left), columns)):
        for row in range(top, min(top + 1 + (y > top), rows)):
            grid.counts[(column * rows + row) * type_count(view) + type_of(view, sprite)] += 1
