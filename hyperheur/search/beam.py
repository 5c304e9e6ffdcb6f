"""A beam search through one sample of the future: all lines have the same seed at the same step.

Beam search is Lowerre's (1976). Keeping lines for new places follows novelty pruning in Soemers et al., CIG 2016.
"""

import math
from collections.abc import Set
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import lowest_bit, trunc
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.branching import branch
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import (
    LOSS,
    WIN,
    draw,
    evaluate,
    legal_actions,
    observe,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.keys import inventory_key, pose_key, state_key
from hyperheur.model.observe import (
    avatar_cell,
)
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, EvaluatorRecord, Model
from hyperheur.model.store import has_room, put_away, take_out
from hyperheur.search.beam_states import BEAM_STATES, turn_to_half
from hyperheur.search.lookahead import WIN_VALUE
from hyperheur.search.pace import Pace
from hyperheur.search.ranking import PLACE, RANKING, pop, push
from hyperheur.search.shadows import SHADOWS, advance_shadows
from hyperheur.vgdl.actions import Action

MAX_LENGTH, MAX_WIDTH = 256, 512
GOING_ON, WON, DIED_OUT, CUT_SHORT = range(4)
_MOST_CANDIDATES = ACTION_COUNT * MAX_WIDTH
_MARKS = 1 << 14
_NICHES = 3
_CALLS_WITH_NO_SHADOW, _CALLS_FOR_A_SHADOW = 1000, 250
# Later steps have more lines and fewer shadows for each, and by then the agent could have changed its mind.
_SHARE_OF_SHADOWS = 0.82 ** np.arange(MAX_LENGTH)
_POINT = 1e4  # what a point adds to the tree's value while it gathers
_TIE = 1e-9  # merits that differ by less are ordered at random, after the line that was chosen last time

_LINE = record(
    state="i8",  # its address in the store
    value="f8",
    merit="f8",  # the discounted sum of the changes in value
    niches=("i8", _NICHES),
    peril="i4",  # how many of its shadows have died
    actions="i4",  # the mask of those to try next
    parent="i2",
    action="i2",
    first_action="i2",
    is_hinted="?",
    is_kept="?",
    is_passed_over="?",
)
_MARK = record(key="i8", line="i8")
_BEAM = record(
    length="i8",
    count="i8",
    candidate_count="i8",
    best="i8",  # of the lines
    shadow_counts=("i8", MAX_LENGTH),  # how many make each step
    spare_trials="i8",  # how many more candidates may be passed over at this step for the death of a shadow
    seed="i8",  # of this step
    salt="i8",
    discount="f8",
    weight="f8",  # of a gain at the present step
    gathers="?",
    hint_length="i8",
    hint=("u1", MAX_LENGTH),
    plan=("u1", MAX_LENGTH),
    merits=("f8", ACTION_COUNT),  # of the best of the safest lines, for each first action
    win_scores=("f8", ACTION_COUNT),  # of the best win that was found for each
    win_score="f8",
    win_length="i8",
    ranking=RANKING,
    places=(PLACE, _MOST_CANDIDATES),
    order=("i4", _MOST_CANDIDATES),
    lines=(_LINE, MAX_WIDTH),
    candidates=(_LINE, _MOST_CANDIDATES),
    marks=(_MARK, _MARKS),
    reached=("i8", _MARKS),
    trail=(record(parent="i2", action="i2"), (MAX_LENGTH, MAX_WIDTH)),
    shadows=(SHADOWS, 2 * MAX_WIDTH),  # of each line, at even and odd steps
    states=BEAM_STATES,
)
BeamRecord = Annotated[Any, record_type(_BEAM)]
Line = Annotated[Any, record_type(_LINE)]
BEAM_BYTES = _BEAM.itemsize - 2 * SIM_STATE.itemsize  # Most pages of the scratch states are never touched.


class Win(NamedTuple):
    plan: bytes
    score: float


class Beam:
    """It stops at the first win, unless it gathers: then points lead, and the tree comes second.

    A line that has lost fewer shadows is better, whatever its merit. `evaluator` and `most_shadows` may be changed.
    """

    def __init__(self, model: ForwardModel, evaluator: Evaluator, discount: float, longest: int = MAX_LENGTH) -> None:
        self._longest, self.most_shadows = longest, 0
        self._model, self.evaluator, self._block = model, evaluator, Block(_BEAM)
        self._beam = self._block.record
        self._beam["discount"], self._beam["ranking"]["places"] = discount, self._beam["places"].ctypes.data

    @property
    def length(self) -> int:
        return int(self._beam["length"])

    def sweep(self, pace: Pace, first_actions: Set[Action], branching: int, hint: bytes, gathers: bool = False) -> int:
        """A whole search; returns how it ended. Each step's width shares out what is left of the budget."""
        calls = pace.calls_left()
        length, status = max(min(self._longest, int(math.sqrt(calls) / 2)), 1), GOING_ON
        shadows = min(self.most_shadows, max(calls - _CALLS_WITH_NO_SHADOW, 0) // _CALLS_FOR_A_SHADOW)
        self.begin(sum(1 << action for action in first_actions), hint, gathers, shadows)
        while status == GOING_ON and self.length < length:
            shadowed = int(self._beam["shadow_counts"][self.length : length].sum())
            width = pace.calls_left() // (branching * (length - self.length) + shadowed)
            status = pace.spend(partial(self.deepen, width=max(width, 1)))
        return status

    def begin(self, first_actions: int, hint: bytes, gathers: bool = False, shadows: int = 0) -> None:
        """The line that follows `hint` stays in the beam for as long as it lives."""
        hint, self._beam["gathers"] = hint[:MAX_LENGTH], gathers
        self._beam["hint_length"], self._beam["hint"][: len(hint)] = len(hint), list(hint)
        self._beam["shadow_counts"] = shadows * _SHARE_OF_SHADOWS + 0.5
        self._model.run(_begin, 0, self._block.address, first_actions)

    def deepen(self, calls: int, width: int) -> int:
        """Add a step to every line and keep `width` of them. Unless it is GOING_ON, the lines stay as they were."""
        return int(self._model.run(_deepen, calls, self.evaluator.address, self._block.address, min(width, MAX_WIDTH)))

    def best_plan(self) -> bytes:
        if win := self.best_win:
            return win.plan
        _trace_best.call(self._block.address)
        return bytes(self._beam["plan"][: self.length])

    @property
    def best_win(self) -> Win | None:
        """The shortest of those with the highest score."""
        length = self._beam["win_length"]
        return Win(bytes(self._beam["plan"][:length]), float(self._beam["win_score"])) if length else None

    def action_values(self) -> dict[Action, float]:
        """The merit of the best line that begins with each action, if one is left among the safest."""
        return self._by_action("merits") | dict.fromkeys(self.win_scores(), WIN_VALUE)

    def win_scores(self) -> dict[Action, float]:
        """Of the best win that was found for each first action."""
        return self._by_action("win_scores")

    def _by_action(self, name: str) -> dict[Action, float]:
        values = zip(Action, self._beam[name].tolist(), strict=True)
        return {action: value for action, value in values if value > -math.inf}


@Entry
def _begin(model: Model, beam: BeamRecord, first_actions: int) -> None:
    line, shadows = beam.lines[0], beam.shadows[0]
    beam.length, beam.count, beam.best, beam.salt = 0, 1, 0, draw(model)
    turn_to_half(beam.states, 0)
    line.state, line.actions, line.is_hinted = put_away(model, beam.states.store, model.root), first_actions, True
    line.value = line.merit = 0.0  # The root's own value would only shift every merit alike.
    line.peril, shadows.count = 0, beam.shadow_counts[0]
    for index in range(shadows.count):
        shadows.states[index] = line.state
    beam.win_length, beam.win_score = 0, -math.inf
    for action in range(ACTION_COUNT):
        beam.merits[action] = beam.win_scores[action] = -math.inf


@Entry
def _deepen(model: Model, evaluator: EvaluatorRecord, beam: BeamRecord, width: int) -> int:
    state, beam.seed = beam.states.child, draw(model)
    beam.candidate_count, beam.weight = 0, beam.discount**beam.length
    turn_to_half(beam.states, ~beam.length & 1)
    for parent in range(beam.count):
        todo = beam.lines[parent].actions
        take_out(model, beam.states.parent, beam.lines[parent].state)
        while todo and has_room(beam.states.store):
            action, todo = lowest_bit(todo), todo & (todo - 1)
            branch(model, state, beam.states.parent, action, beam.seed)
            if model.exhausted:
                return CUT_SHORT
            if state.outcome == WIN:
                if beam.lines[parent].peril <= beam.lines[beam.best].peril:
                    _note_win(beam, parent, action)
                    if not beam.gathers:
                        return WON
            elif state.outcome != LOSS:
                _offer(model, evaluator, beam, parent, action, state_key(model, state) ^ beam.seed)
            if model.exhausted:
                return CUT_SHORT
    if not beam.candidate_count:
        return DIED_OUT
    _select(model, beam, width)
    beam.length += 1
    return GOING_ON


@inlined
def _note_win(beam: BeamRecord, parent: int, action: int) -> None:
    score, first_action = beam.states.child.score, beam.lines[parent].first_action if beam.length else action
    beam.win_scores[first_action] = max(beam.win_scores[first_action], score)
    if score > beam.win_score:
        _trace(beam, parent)
        beam.plan[beam.length], beam.win_length, beam.win_score = action, beam.length + 1, score


@inlined
def _offer(model: Model, evaluator: EvaluatorRecord, beam: BeamRecord, parent: int, action: int, key: int) -> None:
    """Of the lines that reach one state, the best stays."""
    state, mark, before = beam.states.child, beam.marks[key & (_MARKS - 1)], beam.lines[parent]
    if mark.key != key:
        mark.key, mark.line = key, beam.candidate_count
        beam.candidate_count += 1
        line, gathered = beam.candidates[mark.line], beam.gathers * (state.score - model.root.score)
        line.value = evaluate(model, evaluator, state) + _POINT * gathered
        line.merit, line.peril = -math.inf, before.peril
        line.is_hinted = line.is_kept = line.is_passed_over = False
        line.actions = legal_actions(model, state)
        cell, holding = avatar_cell(observe(model, state)), inventory_key(model, state) + trunc(gathered) * _MARKS
        line.niches[0] = scramble(scramble(beam.salt + holding) + cell)
        line.niches[1] = scramble(scramble(beam.salt - holding - 1) + pose_key(state))
        line.niches[2] = scramble(scramble(~beam.salt + beam.length) + cell)
        line.state = put_away(model, beam.states.store, state)
    line = beam.candidates[mark.line]
    is_hinted = before.is_hinted and beam.length < beam.hint_length and beam.hint[beam.length] == action
    merit = before.merit + beam.weight * (line.value - before.value) + is_hinted * _TIE
    line.is_hinted |= is_hinted
    if (-before.peril, merit) > (-line.peril, line.merit):
        line.merit, line.peril, line.parent, line.action = merit, before.peril, parent, action
        line.first_action = before.first_action if beam.length else action


@kernel
def _select(model: Model, beam: BeamRecord, width: int) -> None:
    """The best line, then a quarter each for the best ones in a cell not reached before, in a pose not taken before,
    in a cell that is free at this step, and anywhere. To pick something up makes all cells and poses new again.

    A line that loses a shadow is passed over, unless there is room left at the end.
    """
    for index in range(beam.candidate_count):
        line = beam.candidates[index]
        push(beam.ranking, index, line.peril, line.merit + _TIE * (draw(model) & 0xFFFF) / 0x10000)
    hinted = -1
    for place in range(beam.candidate_count):
        beam.order[place] = index = pop(beam.ranking)
        hinted = index if beam.candidates[index].is_hinted else hinted
    beam.count, beam.best, beam.spare_trials = 0, 0, width
    for place in range(beam.candidate_count):
        if not beam.count:
            _keep(model, beam, beam.candidates[beam.order[place]], False)
    if hinted >= 0 and width > 1:
        _keep(model, beam, beam.candidates[hinted], True)
    for quarter in range(_NICHES + 2):
        for place in range(beam.candidate_count):
            if beam.count >= min((width * (quarter + 1) + _NICHES) // (_NICHES + 1), width):
                break
            line = beam.candidates[beam.order[place]]
            if quarter >= _NICHES or beam.reached[line.niches[quarter] & (_MARKS - 1)] != line.niches[quarter]:
                _keep(model, beam, line, quarter > _NICHES)
    _note_merits(beam)


@inlined
def _note_merits(beam: BeamRecord) -> None:
    for action in range(ACTION_COUNT):
        beam.merits[action] = -math.inf
    for index in range(beam.count):
        line = beam.lines[index]
        if line.peril == beam.lines[beam.best].peril:
            beam.merits[line.first_action] = max(beam.merits[line.first_action], line.merit)


@kernel
def _keep(model: Model, beam: BeamRecord, line: Line, regardless: bool) -> None:
    if line.is_kept or (line.is_passed_over and not regardless):
        return
    later, most = beam.shadows[2 * beam.count + (~beam.length & 1)], beam.shadow_counts[beam.length]
    if most:
        earlier = beam.shadows[2 * line.parent + (beam.length & 1)]
        deaths = advance_shadows(model, beam.states, later, earlier, most, line.action, beam.seed)
        if deaths and not regardless and beam.spare_trials:
            line.is_passed_over, beam.spare_trials = True, beam.spare_trials - 1
            return
        line.peril += deaths
    line.is_kept = True
    for niche in range(_NICHES):
        beam.reached[line.niches[niche] & (_MARKS - 1)] = line.niches[niche]
    beam.lines[beam.count] = line
    best = beam.lines[beam.best]
    if (-line.peril, line.merit - _TIE) > (-best.peril, best.merit):
        beam.best = beam.count
    last = beam.trail[beam.length, beam.count]
    last.parent, last.action = line.parent, line.action
    beam.count += 1


@Entry
def _trace_best(beam: BeamRecord) -> None:
    _trace(beam, beam.best)


@kernel
def _trace(beam: BeamRecord, line: int) -> None:
    for place in range(beam.length - 1, -1, -1):
        beam.plan[place], line = beam.trail[place, line].action, beam.trail[place, line].parent
