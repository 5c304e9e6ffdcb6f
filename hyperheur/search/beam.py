"""A beam search through one sample of the future: all lines have the same seed at the same step.

Beam search is Lowerre's (1976). Keeping lines for new places follows novelty pruning in Soemers et al., CIG 2016.
"""

import math
from collections.abc import Set
from functools import partial
from typing import Annotated, Any, NamedTuple

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of, lowest_bit, trunc
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import (
    LOSS,
    WIN,
    draw,
    evaluate,
    legal_actions,
    observe,
    pack,
    reseed,
    step,
    unpack,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.keys import inventory_key, pose_key, state_key
from hyperheur.model.observe import (
    avatar_cell,
)
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, EvaluatorRecord, Model
from hyperheur.search.lookahead import WIN_VALUE
from hyperheur.search.pace import Pace
from hyperheur.search.ranking import PLACE, RANKING, pop, push
from hyperheur.vgdl.actions import Action

MAX_LENGTH, MAX_WIDTH = 256, 512
GOING_ON, WON, DIED_OUT, CUT_SHORT = range(4)
_MOST_CANDIDATES = ACTION_COUNT * MAX_WIDTH
_MARKS = 1 << 14
_NICHES = 3
_HALF_STORE = 32 << 20
_POINT = 1e4  # what a point adds to the tree's value while it gathers
_TIE = 1e-9  # merits that differ by less are ordered at random, after the line that was chosen last time

_LINE = record(
    state="i8",  # the address of its packed state
    value="f8",
    merit="f8",  # the discounted sum of the changes in value
    niches=("i8", _NICHES),
    actions="i4",  # the mask of those to try next
    parent="i2",
    action="i2",
    first_action="i2",
    is_hinted="?",
    is_kept="?",
)
_MARK = record(key="i8", line="i8")
_BEAM = record(
    length="i8",
    count="i8",
    candidate_count="i8",
    stored="i8",
    salt="i8",
    discount="f8",
    weight="f8",  # of a gain at the present step
    gathers="?",
    hint_length="i8",
    hint=("u1", MAX_LENGTH),
    plan=("u1", MAX_LENGTH),
    merits=("f8", ACTION_COUNT),  # of the best line that is left for each first action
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
    store=("u1", (2, _HALF_STORE + SIM_STATE.itemsize)),
    scratch=SIM_STATE,
)
BeamRecord = Annotated[Any, record_type(_BEAM)]
Line = Annotated[Any, record_type(_LINE)]
BEAM_BYTES = _BEAM.itemsize - SIM_STATE.itemsize  # Most pages of the scratch state are never touched.
_STORE, _HALF_SIZE = _BEAM.fields["store"][1], _BEAM["store"].shape[1]  # type: ignore[index]


class Win(NamedTuple):
    plan: bytes
    score: float


class Beam:
    """It stops at the first win, unless it gathers: then points lead, and the tree comes second."""

    def __init__(self, model: ForwardModel, evaluator: Evaluator, discount: float, longest: int = MAX_LENGTH) -> None:
        self._longest = longest
        self._model, self._evaluator, self._block = model, evaluator, Block(_BEAM)
        self._beam = self._block.record
        self._beam["discount"], self._beam["ranking"]["places"] = discount, self._beam["places"].ctypes.data

    @property
    def length(self) -> int:
        return int(self._beam["length"])

    def sweep(self, pace: Pace, first_actions: Set[Action], branching: int, hint: bytes, gathers: bool = False) -> int:
        """A whole search; returns how it ended. Each step's width shares out what is left of the budget."""
        length, status = max(min(self._longest, int(math.sqrt(pace.calls_left()) / 2)), 1), GOING_ON
        self.begin(sum(1 << action for action in first_actions), hint, gathers)
        while status == GOING_ON and self.length < length:
            width = pace.calls_left() // (branching * (length - self.length))
            status = pace.spend(partial(self.deepen, width=max(width, 1)))
        return status

    def begin(self, first_actions: int, hint: bytes, gathers: bool = False) -> None:
        """The line that follows `hint` stays in the beam for as long as it lives."""
        hint, self._beam["gathers"] = hint[:MAX_LENGTH], gathers
        self._beam["hint_length"], self._beam["hint"][: len(hint)] = len(hint), list(hint)
        self._model.run(_begin, 0, self._block.address, first_actions)

    def deepen(self, calls: int, width: int) -> int:
        """Add a step to every line and keep `width` of them. Unless it is GOING_ON, the lines stay as they were."""
        return int(self._model.run(_deepen, calls, self._evaluator.address, self._block.address, min(width, MAX_WIDTH)))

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
        """The merit of the best line that begins with each action, if one is left in the beam."""
        return self._by_action("merits") | dict.fromkeys(self.win_scores(), WIN_VALUE)

    def win_scores(self) -> dict[Action, float]:
        """Of the best win that was found for each first action."""
        return self._by_action("win_scores")

    def _by_action(self, name: str) -> dict[Action, float]:
        values = zip(Action, self._beam[name].tolist(), strict=True)
        return {action: value for action, value in values if value > -math.inf}


@Entry
def _begin(model: Model, beam: BeamRecord, first_actions: int) -> None:
    root, line = model.root, beam.lines[0]
    beam.length, beam.count, beam.salt = 0, 1, draw(model)
    line.state, line.actions, line.is_hinted = address_of(beam) + _STORE, first_actions, True
    line.value = line.merit = 0.0  # The root's own value would only shift every merit alike.
    pack(model, line.state, root)
    beam.win_length, beam.win_score = 0, -math.inf
    for action in range(ACTION_COUNT):
        beam.merits[action] = beam.win_scores[action] = -math.inf


@Entry
def _deepen(model: Model, evaluator: EvaluatorRecord, beam: BeamRecord, width: int) -> int:
    state, seed = beam.scratch, draw(model)
    beam.candidate_count, beam.stored, beam.weight = 0, 0, beam.discount**beam.length
    for parent in range(beam.count):
        todo = beam.lines[parent].actions
        while todo and beam.stored < _HALF_STORE:
            action, todo = lowest_bit(todo), todo & (todo - 1)
            unpack(model, state, beam.lines[parent].state)
            reseed(state, seed)
            step(model, state, action)
            if state.outcome == WIN:
                _note_win(beam, parent, action)
                if not beam.gathers:
                    return WON
            elif state.outcome != LOSS and not model.exhausted:
                _offer(model, evaluator, beam, parent, action, state_key(model, state) ^ seed)
            if model.exhausted:
                return CUT_SHORT
    if not beam.candidate_count:
        return DIED_OUT
    _select(model, beam, width)
    beam.length += 1
    return GOING_ON


@inlined
def _note_win(beam: BeamRecord, parent: int, action: int) -> None:
    score, first_action = beam.scratch.score, beam.lines[parent].first_action if beam.length else action
    beam.win_scores[first_action] = max(beam.win_scores[first_action], score)
    if score > beam.win_score:
        _trace(beam, parent)
        beam.plan[beam.length], beam.win_length, beam.win_score = action, beam.length + 1, score


@inlined
def _offer(model: Model, evaluator: EvaluatorRecord, beam: BeamRecord, parent: int, action: int, key: int) -> None:
    """Of the lines that reach one state, the best stays."""
    state, mark, before = beam.scratch, beam.marks[key & (_MARKS - 1)], beam.lines[parent]
    if mark.key != key:
        mark.key, mark.line = key, beam.candidate_count
        beam.candidate_count += 1
        line, gathered = beam.candidates[mark.line], beam.gathers * (state.score - model.root.score)
        line.value, line.merit, line.is_hinted, line.is_kept = (
            evaluate(model, evaluator, state) + _POINT * gathered,
            -math.inf,
            False,
            False,
        )
        line.actions = legal_actions(model, state)
        cell, holding = avatar_cell(observe(model, state)), inventory_key(model, state) + trunc(gathered) * _MARKS
        line.niches[0] = scramble(scramble(beam.salt + holding) + cell)
        line.niches[1] = scramble(scramble(beam.salt - holding - 1) + pose_key(state))
        line.niches[2] = scramble(scramble(~beam.salt + beam.length) + cell)
        line.state = address_of(beam) + _STORE + _HALF_SIZE * (~beam.length & 1) + beam.stored
        beam.stored += pack(model, line.state, state)
    line = beam.candidates[mark.line]
    is_hinted = before.is_hinted and beam.length < beam.hint_length and beam.hint[beam.length] == action
    merit = before.merit + beam.weight * (line.value - before.value) + is_hinted * _TIE
    line.is_hinted |= is_hinted
    if merit > line.merit:
        line.merit, line.parent, line.action = merit, parent, action
        line.first_action = before.first_action if beam.length else action


@kernel
def _select(model: Model, beam: BeamRecord, width: int) -> None:
    """The best line, then a quarter each for the best ones in a cell not reached before, in a pose not taken before,
    in a cell that is free at this step, and anywhere. To pick something up makes all cells and poses new again.
    """
    for index in range(beam.candidate_count):
        push(beam.ranking, index, 0, beam.candidates[index].merit + _TIE * (draw(model) & 0xFFFF) / 0x10000)
    hinted = -1
    for place in range(beam.candidate_count):
        beam.order[place] = index = pop(beam.ranking)
        hinted = index if beam.candidates[index].is_hinted else hinted
    beam.count = 0
    for action in range(ACTION_COUNT):
        beam.merits[action] = -math.inf
    _keep(beam, beam.candidates[beam.order[0]])
    if hinted >= 0 and width > 1:
        _keep(beam, beam.candidates[hinted])
    for quarter in range(_NICHES + 1):
        for place in range(beam.candidate_count):
            if beam.count >= (width * (quarter + 1) + _NICHES) // (_NICHES + 1):
                break
            line = beam.candidates[beam.order[place]]
            if quarter == _NICHES or beam.reached[line.niches[quarter] & (_MARKS - 1)] != line.niches[quarter]:
                _keep(beam, line)


@inlined
def _keep(beam: BeamRecord, line: Line) -> None:
    if not line.is_kept:
        line.is_kept = True
        for niche in range(_NICHES):
            beam.reached[line.niches[niche] & (_MARKS - 1)] = line.niches[niche]
        beam.lines[beam.count] = line
        beam.merits[line.first_action] = max(beam.merits[line.first_action], line.merit)
        last = beam.trail[beam.length, beam.count]
        last.parent, last.action = line.parent, line.action
        beam.count += 1


@Entry
def _trace_best(beam: BeamRecord) -> None:
    _trace(beam, 0)


@kernel
def _trace(beam: BeamRecord, line: int) -> None:
    for place in range(beam.length - 1, -1, -1):
        beam.plan[place], line = beam.trail[place, line].action, beam.trail[place, line].parent
