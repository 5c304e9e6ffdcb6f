"""The death check: how likely each action is to lose at once, or to lead where no moves survive."""

from collections import Counter
from typing import Annotated, Any

from hyperheur.compiling.bits import random_member
from hyperheur.compiling.intrinsics import address_of
from hyperheur.compiling.jit import Block, Entry, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import world_at
from hyperheur.engine.layout import LOSS, NONE, PLAYING, WIN
from hyperheur.engine.pool import legal_actions
from hyperheur.model.forward_model import Simulator
from hyperheur.model.observe import avatar_of, cell_number, draw, try_action
from hyperheur.model.records import ACTION_COUNT, MAX_DEPTH, Context, rules_at
from hyperheur.search.pace import Pace
from hyperheur.vgdl.actions import Action

_MOST_ROUNDS, _SAMPLES_IN_A_ROUND = 96, 4
_ROUNDS_TO_A_FOLLOW_UP = 3
_CALLS_TO_ESCAPE = 80
_TRAP_WEIGHT = 0.25  # of a death, since the search for a way out is short
_WOUND_WEIGHT = 0.05  # of a death, for a blow that takes half of the health or more
_RARE = 0.06  # deaths that are rarer than this belong to the place, as on a spawner, and are counted across moves

_TALLY = record(rounds="i8", deaths="i8", wounds="i8", traps="i8", cell="i8")
_RISKS = record(tallies=(_TALLY, ACTION_COUNT))
RisksRecord = Annotated[Any, record_type(_RISKS)]


class Risks:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self._block = simulator, Block(_RISKS)
        self._tallies = self._block.record["tallies"]
        self._rare_deaths, self._samples = Counter[int](), Counter[int]()

    @staticmethod
    def load_kernels() -> None:
        _sample.load()

    def estimate(self, pace: Pace, share: float) -> dict[Action, float]:
        """Of the actions that this share of the budget suffices to sample."""
        self._tallies[:] = (0, 0, 0, 0, NONE)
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
        self._simulator.allow(calls)
        return bool(_sample.call(self._simulator.address, self._block.address))


@Entry
def _sample(context: Context, risks: RisksRecord) -> int:
    root, child = world_at(context.root), world_at(context.frames[1].world)
    for action in range(ACTION_COUNT):
        if not legal_actions(rules_at(context.rules), root) >> action & 1:
            continue
        tally, deaths, wounds, is_trapped = risks.tallies[action], 0, 0, False
        for sample in range(_SAMPLES_IN_A_ROUND):
            try_action(context, child, root, action, draw(context))
            deaths += child.outcome == LOSS
            wounds += 0 < 2 * child.sprites[child.avatar].health <= root.sprites[root.avatar].health
            if sample == 0 and child.outcome == PLAYING:
                context.present.world = address_of(child)
                tally.cell = cell_number(context.present, avatar_of(context.present))
                is_trapped = (tally.rounds + 1) % _ROUNDS_TO_A_FOLLOW_UP == 0 and not _can_escape(context, action)
        if context.exhausted:
            return False
        tally.rounds, tally.deaths, tally.traps = tally.rounds + 1, tally.deaths + deaths, tally.traps + is_trapped
        tally.wounds += wounds
    return True


@kernel
def _can_escape(context: Context, first_action: int) -> bool:
    """Depth first from frame 1. An early step must survive twice, so that no way out rests on knowing the luck."""
    rules, give_up_at, level = rules_at(context.rules), context.calls + _CALLS_TO_ESCAPE, 1
    context.frames[0].action = first_action
    context.frames[1].todo = legal_actions(rules, world_at(context.frames[1].world))
    while level and context.calls < give_up_at and not context.exhausted:
        frame, last_action = context.frames[level], context.frames[level - 1].action
        if not frame.todo:
            level -= 1
            continue
        frame.action = last_action if frame.todo >> last_action & 1 else random_member(frame.todo, draw(context))
        frame.todo &= ~(1 << frame.action)
        child = world_at(context.frames[level + 1].world)
        try_action(context, child, world_at(frame.world), frame.action, draw(context))
        if child.outcome == PLAYING and level <= 3:
            try_action(context, child, world_at(frame.world), frame.action, draw(context))
        if child.outcome != LOSS:
            level += 1
            if child.outcome == WIN or level == MAX_DEPTH:
                return True
            context.frames[level].todo = legal_actions(rules, child)
    return False
