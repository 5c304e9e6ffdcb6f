"""The death check: how likely each action is to lose at once, or to lead where no moves survive.

After the safety prepruning of Soemers et al., CIG 2016.
"""

from collections import Counter
from typing import Annotated, Any

from hyperheur.compiling.bits import random_member
from hyperheur.compiling.jit import Block, Entry, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.forward import (
    LOSS,
    PLAYING,
    WIN,
    draw,
    legal_actions,
    observe,
    try_action,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observe import (
    avatar_cell,
    avatar_health,
)
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, Model
from hyperheur.search.pace import Pace
from hyperheur.vgdl.actions import Action

_MOST_ROUNDS, _SAMPLES_IN_A_ROUND = 96, 4
_ROUNDS_TO_A_FOLLOW_UP = 3
_CALLS_TO_ESCAPE, _STEPS_TO_ESCAPE = 80, 8
_TRAP_WEIGHT = 0.25  # A trap counts as this share of a death, since the search for a way out is short.
_WOUND_WEIGHT = 0.05  # A blow that takes half of the health or more counts as this share of a death.
_RARE = 0.06  # deaths that are rarer than this belong to the place, as on a spawner, and are counted across moves

_TALLY = record(rounds="i8", deaths="i8", wounds="i8", traps="i8", cell="i8")
_FRAME = record(action="i8", todo="i8", state=SIM_STATE)
_RISKS = record(tallies=(_TALLY, ACTION_COUNT), frames=(_FRAME, _STEPS_TO_ESCAPE + 1))
RisksRecord = Annotated[Any, record_type(_RISKS)]


class DeathCheck:
    def __init__(self, model: ForwardModel) -> None:
        self._model, self._block = model, Block(_RISKS)
        self._tallies = self._block.record["tallies"]
        self._rare_deaths, self._samples = Counter[int](), Counter[int]()

    def estimate(self, pace: Pace, share: float) -> dict[Action, float]:
        """Of the actions that this share of the budget suffices to sample."""
        self._tallies[:] = (0, 0, 0, 0, -1)
        for _ in range(_MOST_ROUNDS):
            if not pace.spend(self._sample_round, share):
                break
        estimates = {}
        for action, (rounds, deaths, wounds, traps, cell) in zip(Action, self._tallies.tolist(), strict=True):
            if samples := rounds * _SAMPLES_IN_A_ROUND:
                if deaths < _RARE * samples:
                    self._rare_deaths[cell] += deaths
                    self._samples[cell] += samples
                follow_ups = rounds // _ROUNDS_TO_A_FOLLOW_UP
                of_the_place = self._rare_deaths[cell] / max(self._samples[cell], 1)
                setbacks = _WOUND_WEIGHT * wounds / samples + _TRAP_WEIGHT * traps / max(follow_ups, 1)
                estimates[action] = max(deaths / samples, of_the_place) + setbacks
        return estimates

    def _sample_round(self, calls: int) -> bool:
        return bool(self._model.run(_sample, calls, self._block.address))


@Entry
def _sample(model: Model, risks: RisksRecord) -> int:
    root, child = model.root, risks.frames[1].state
    health = avatar_health(observe(model, root))
    for action in range(ACTION_COUNT):
        if not legal_actions(model, root) >> action & 1:
            continue
        tally, deaths, wounds, is_trapped = risks.tallies[action], 0, 0, False
        for sample in range(_SAMPLES_IN_A_ROUND):
            try_action(model, child, root, action, draw(model))
            deaths += child.outcome == LOSS
            wounds += 0 < 2 * avatar_health(observe(model, child)) <= health
            if sample == 0 and child.outcome == PLAYING:
                tally.cell = avatar_cell(observe(model, child))
                is_trapped = (tally.rounds + 1) % _ROUNDS_TO_A_FOLLOW_UP == 0 and not _can_escape(model, risks, action)
        if model.exhausted:
            return False
        tally.rounds, tally.deaths, tally.traps = tally.rounds + 1, tally.deaths + deaths, tally.traps + is_trapped
        tally.wounds += wounds
    return True


@kernel
def _can_escape(model: Model, risks: RisksRecord, first_action: int) -> bool:
    """Depth first from frame 1. An early step must survive twice, so that no way out rests on one lucky draw."""
    give_up_at, level = model.calls + _CALLS_TO_ESCAPE, 1
    risks.frames[0].action = first_action
    risks.frames[1].todo = legal_actions(model, risks.frames[1].state)
    while level and model.calls < give_up_at and not model.exhausted:
        frame, last_action = risks.frames[level], risks.frames[level - 1].action
        if not frame.todo:
            level -= 1
            continue
        frame.action = last_action if frame.todo >> last_action & 1 else random_member(frame.todo, draw(model))
        frame.todo &= ~(1 << frame.action)
        child = risks.frames[level + 1].state
        try_action(model, child, frame.state, frame.action, draw(model))
        if child.outcome == PLAYING and level <= 3:
            try_action(model, child, frame.state, frame.action, draw(model))
        if child.outcome != LOSS:
            level += 1
            if child.outcome == WIN or level == _STEPS_TO_ESCAPE:
                return True
            risks.frames[level].todo = legal_actions(model, child)
    return False
