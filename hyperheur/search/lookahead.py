"""The exhaustive lookahead by which both the controller and the learner choose actions.

After Azaria, Elyasaf and Sipper, "Evolving Artificial General Intelligence for Video Controllers".
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from hyperheur.compiling.bits import random_member
from hyperheur.compiling.intrinsics import call_at, lowest_bit
from hyperheur.compiling.jit import Block, Entry, inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.branching import branch
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import (
    PLAYING,
    WIN,
    draw,
    evaluate,
    legal_actions,
    try_action,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.keys import state_key
from hyperheur.model.observation import UNLIMITED
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, EvaluatorRecord, Model, SimState
from hyperheur.search.pace import Pace
from hyperheur.vgdl.actions import Action

MAX_DEPTH = 8
WIN_VALUE = 1e12  # beyond any sum of tree values; a loss is worth minus this
_PER_STEP = WIN_VALUE / 100  # an earlier win, or a later loss, is better
_MEMO_SIZE = 1 << 12
_SLICE_CALLS = 2000  # of repeated passes, between two looks at the budget
_ACTIONS = tuple(Action)

# A plan is the best actions from a state on, three bits each, the first lowest.
_FRAME = record(seed="i8", key="i8", todo="i8", action="i8", own="f8", best="f8", plan="i8", total="f8", seen="i8")
_LOOKAHEAD = record(
    depth="i8",
    merge="?",
    mean_backup="?",
    path_weight="f8",
    action_values=("f8", ACTION_COUNT),
    action_plans=("i8", ACTION_COUNT),
    passes="i8",
    totals=("f8", ACTION_COUNT),  # of the action values of those passes
    has_seen_loss="?",
    frames=(_FRAME, MAX_DEPTH + 1),
    # A sparse set: a pass fills `memo` from the start, so that it touches little memory and clears none.
    memo_count="i8",
    memo_places=("u2", _MEMO_SIZE),
    memo=(record(key="i8", value="f8", plan="i8"), _MEMO_SIZE),
    states=(SIM_STATE, MAX_DEPTH),  # the state after each step of the branch that is being searched
)
LookaheadRecord = Annotated[Any, record_type(_LOOKAHEAD)]


@dataclass(frozen=True)
class LookaheadSettings:
    depth: int = 3
    merge: bool = False
    mean_backup: bool = False
    path_weight: float = 0.0


class Lookahead:
    def __init__(self, model: ForwardModel, evaluator: Evaluator, settings: LookaheadSettings) -> None:
        self._model, self._evaluator, self._depth = model, evaluator, settings.depth
        self._block = Block(_LOOKAHEAD)
        self._record, self.address = self._block.record, self._block.address
        for name, value in vars(settings).items():
            self._record[name] = value

    def shorten(self, steps: int) -> None:
        """For the passes that kernels make."""
        self._record["depth"] = max(self._depth - steps, 1)

    def action_values(self, depth: int, calls: int = UNLIMITED) -> dict[Action, float] | None:
        """From one pass; None if the calls ran out."""
        return self._means() if self._make_passes(min(depth, self._depth), 0, calls) else None

    def mean_values(self, pace: Pace, repeats: bool = True) -> dict[Action, float]:
        """Each action's mean value over as many passes as fit; empty if not even one step could be looked at.

        The first passes deepen by one step each, so a budget that is too small gives all actions the same lesser depth.
        """
        self._record["passes"] = 0
        if all(pace.spend(partial(self._make_passes, depth + 1, 0)) for depth in range(self._depth)):
            while repeats and pace.spend(partial(self._make_passes, self._depth, _SLICE_CALLS)):
                pass
        return self._means()

    def _make_passes(self, depth: int, more_calls: int, calls: int) -> bool:
        """Returns whether the calls sufficed. With no `more_calls`, one pass takes the place of all earlier ones."""
        self._record["depth"] = depth
        arguments = self._evaluator.address, self.address, look_ahead.address, more_calls
        return bool(self._model.run(_look_from_root, calls, *arguments))

    def _means(self) -> dict[Action, float]:
        passes, totals = int(self._record["passes"]), zip(_ACTIONS, self._record["totals"].tolist(), strict=True)
        return {action: total / passes for action, total in totals if passes and total > -math.inf}


@inlined
def _open(model: Model, search: LookaheadRecord, level: int, state: SimState, key: int, own: float) -> None:
    frame = search.frames[level]
    frame.todo, frame.key, frame.own = legal_actions(model, state), key, own
    frame.best, frame.total, frame.seen = -math.inf, 0.0, 0


@inlined
def _remember(search: LookaheadRecord, key: int, value: float, plan: int) -> None:
    """It takes the place of any entry whose key ends in the same bits."""
    place = search.memo_places[key & (_MEMO_SIZE - 1)]
    if (place >= search.memo_count) | ((search.memo[place].key ^ key) & (_MEMO_SIZE - 1) != 0):
        place = search.memo_places[key & (_MEMO_SIZE - 1)] = search.memo_count
        search.memo_count += 1
    memo = search.memo[place]
    memo.key, memo.value, memo.plan = key, value, plan


@inlined
def _is_remembered(search: LookaheadRecord, key: int) -> bool:
    place = search.memo_places[key & (_MEMO_SIZE - 1)]
    return bool((place < search.memo_count) & (search.memo[place].key == key))


@Entry
def _look_from_root(
    model: Model, evaluator: EvaluatorRecord, search: LookaheadRecord, look_ahead: int, more_calls: int
) -> int:
    pause_at = model.calls + more_calls
    while True:
        call_at(look_ahead, model, evaluator, search, model.root)
        if model.exhausted:
            return False
        search.passes = search.passes + 1 if more_calls else 1
        for action in range(ACTION_COUNT):
            search.totals[action] = search.action_values[action] + (search.totals[action] if more_calls else 0.0)
        if model.calls >= pause_at:
            return True


@Entry
def look_ahead(model: Model, evaluator: EvaluatorRecord, search: LookaheadRecord, root: SimState) -> None:
    """One pass over every action sequence to `search.depth`, unless the calls run out.

    `action_values` gets, for each first action, the best value in reach, or minus infinity if the avatar lacks it.
    When merging, all branches share one seed for each step, so that those which meet are searched once.
    """
    search.memo_count, search.has_seen_loss = 0, False
    for action in range(ACTION_COUNT):
        search.action_values[action] = -math.inf
    for level in range(search.depth):
        search.frames[level].seed = draw(model)
    _open(model, search, 0, root, 0, 0.0)

    level = 0
    while not model.exhausted:
        frame, plan = search.frames[level], 0
        if frame.todo:
            frame.action = lowest_bit(frame.todo)
            frame.todo &= frame.todo - 1
            child, state = search.states[level], search.states[level - 1] if level else root
            if search.merge:
                branch(model, child, state, frame.action, frame.seed)
            else:
                try_action(model, child, state, frame.action, draw(model))
            # The step's seed keeps the levels apart in the memo.
            key = state_key(model, child) ^ frame.seed if search.merge and child.outcome == PLAYING else 0
            if child.outcome != PLAYING:
                value = (WIN_VALUE - level * _PER_STEP) * (1 if child.outcome == WIN else -1)
                search.has_seen_loss |= child.outcome != WIN
            elif search.merge and _is_remembered(search, key):
                memo = search.memo[search.memo_places[key & (_MEMO_SIZE - 1)]]
                value, plan = memo.value, memo.plan
            elif level + 1 == search.depth:
                value = evaluate(model, evaluator, child)
                _remember(search, key, value, 0)
            else:
                level += 1
                own = search.path_weight * evaluate(model, evaluator, child) if search.path_weight else 0.0
                _open(model, search, level, child, key, own)
                continue
        elif level == 0:
            return
        else:
            value = frame.own + (frame.total / frame.seen if search.mean_backup else frame.best)
            plan = frame.plan
            _remember(search, frame.key, value, plan)
            level -= 1

        parent = search.frames[level]
        if value > parent.best:
            parent.plan = parent.action | plan << 3
        parent.best, parent.total, parent.seen = max(parent.best, value), parent.total + value, parent.seen + 1
        if level == 0:
            search.action_values[parent.action], search.action_plans[parent.action] = value, parent.action | plan << 3


@inlined
def best_action(model: Model, search: LookaheadRecord) -> int:
    """Of the last pass; ties are broken at random."""
    best, tied = search.action_values[0], 0
    for action in range(ACTION_COUNT):
        if search.action_values[action] > best:
            best, tied = search.action_values[action], 0
        if search.action_values[action] == best:
            tied |= 1 << action
    return random_member(tied, draw(model))
