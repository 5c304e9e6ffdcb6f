"""Learning within one search which kinds of move lead to no new state, so that they can be put off.

The kinds are a step into a wall and, after a step that moved only the avatar, standing still or stepping back. One that
has led anywhere is never put off again. It is move pruning (Burch and Holte, SoCS 2012), learnt by trial.
"""

from typing import Annotated, Any

from hyperheur.compiling.jit import inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.forward import NIL, USE, observe
from hyperheur.model.moves import cost_of_cell
from hyperheur.model.observe import avatar_of, cell_of, is_inside
from hyperheur.model.records import IMPASSABLE, Model, SimState
from hyperheur.vgdl.actions import Action

_ORDINARY, _INTO_WALL, _RESTING, _STEPPING_BACK = range(4)
_UP, _LEFT, _DOWN, _RIGHT = int(Action.UP), int(Action.LEFT), int(Action.DOWN), int(Action.RIGHT)
_FIRST_TRIALS, _TRIAL_INTERVAL = 8, 32

FUTILITY = record(met=("i8", 4), has_led_anywhere=("u1", 4))
Futility = Annotated[Any, record_type(FUTILITY)]


@inlined
def forget_futility(futility: Futility) -> None:
    for kind in range(4):
        futility.met[kind], futility.has_led_anywhere[kind] = 0, kind == _ORDINARY


@inlined
def kind_of_move(model: Model, state: SimState, action: int, walked_by: int) -> int:
    """`walked_by` is the action that led to the state if it moved only the avatar, and otherwise negative."""
    if action in (NIL, USE):
        return _RESTING if action == NIL and walked_by >= 0 else _ORDINARY
    view = observe(model, state)
    column, row = cell_of(view, avatar_of(view))
    column, row = column + (action == _RIGHT) - (action == _LEFT), row + (action == _DOWN) - (action == _UP)
    if is_inside(view, column, row) and cost_of_cell(view, column, row) == IMPASSABLE:
        return _INTO_WALL
    return _STEPPING_BACK if NIL < walked_by < USE and abs(action - walked_by) == _DOWN - _UP else _ORDINARY


@inlined
def is_worth_trying(futility: Futility, kind: int) -> bool:
    """A kind that has always been futile is still tried now and then."""
    futility.met[kind] += 1
    met = futility.met[kind]
    return bool(futility.has_led_anywhere[kind] or met <= _FIRST_TRIALS or met % _TRIAL_INTERVAL == 0)


@inlined
def note_result(futility: Futility, kind: int, is_new: bool) -> None:
    futility.has_led_anywhere[kind] |= is_new
