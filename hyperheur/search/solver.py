"""Solving a game outright, standing still for as long as that does no harm.

It takes on a game that proves deterministic, and one that is still until the avatar acts, which it plans afresh
whenever luck upsets the plan.
"""

import random
from collections.abc import Generator
from functools import cached_property, partial

from hyperheur.model.forward_model import Simulator
from hyperheur.model.observation import Observation
from hyperheur.search.best_first import FAILED, MOST_ATTEMPTS, SEARCHING, SOLVED, BestFirst
from hyperheur.search.pace import Pace
from hyperheur.search.plan_replay import LONGEST_PLAN, Rehearsal
from hyperheur.vgdl.actions import Action

_PROBES, _PROBE_LENGTH = 3, 100
_SHARE_OF_THE_GAME = 0.65  # that may go on waiting; the rest is for the moves
_LONG_GAME, _SHARE_OF_A_SHORT_GAME = 900, 0.1  # one that goes wrong sooner by itself allows only a short wait
_SHARE_WITH_LUCK = 0.6
_FIRST_WAIT, _GROWTH = 3, 4

_Moves = Generator[Action, None, None]


class Solver:
    """Each attempt takes longer than the last, and starts afresh with the newest tree."""

    def __init__(self, simulator: Simulator, pace: Pace, memory: int) -> None:
        self._simulator, self._pace, self._memory = simulator, pace, memory
        self._rehearsal, self._twin = Rehearsal(simulator), Rehearsal(simulator)
        self.is_deterministic = True  # for all that is known
        self.observation: Observation  # of the move that is being chosen
        self.is_searching = False
        self.rest_of_plan = b""

    @cached_property
    def _best_first(self) -> BestFirst:
        return BestFirst(self._simulator, self._memory)

    def moves(self, generator: random.Random) -> _Moves:
        """One for each tick, until it gives up. Set `observation` before each."""
        self._new_luck = partial(generator.getrandbits, 60)
        for length in (_PROBE_LENGTH // 10, 3 * _PROBE_LENGTH):
            yield from self._compare(bytes(length))
            if not self.is_deterministic:
                return
        for _ in range(_PROBES):
            yield from self._compare(bytes(generator.choices(self.observation.actions, k=_PROBE_LENGTH)))
        began = self.observation.tick
        yield from self._rehearse(bytes(LONGEST_PLAN))
        calm, is_still = self._rehearsal.harmless_steps, not self._rehearsal.has_changed
        if not self.is_deterministic and not is_still:
            return
        last_tick = began + int(calm * (_SHARE_OF_THE_GAME if calm >= _LONG_GAME else _SHARE_OF_A_SHORT_GAME))

        wait, counts_time = _FIRST_WAIT, not is_still
        for _ in range(MOST_ATTEMPTS):
            if (wait := min(wait, last_tick - self.observation.tick)) <= 0:
                return
            start, luck = self.observation.tick + wait, self._new_luck()
            status = yield from self._search(start, luck, counts_time)
            if status == FAILED and counts_time:
                return
            counts_time |= status == FAILED
            if status == SOLVED:
                waiting = 0 if is_still else max(start - self.observation.tick, 0)
                yield from self._follow(bytes(waiting) + self._best_first.plan, luck - waiting)
            wait = _FIRST_WAIT if status in (SOLVED, FAILED) else wait * _GROWTH

    def _search(self, start: int, luck: int, counts_time: bool) -> Generator[Action, None, int]:
        """Stand still until the tick `start`, and search meanwhile from the state that this leads to."""
        pace, wait = self._pace, start - self.observation.tick
        yield from self._rehearse(bytes(wait))
        if self._rehearsal.outcome:
            return FAILED
        self._best_first.begin(self._rehearsal.world, luck, wait * pace.calls_in_a_move, counts_time)
        status, self.is_searching = SEARCHING, True
        while status == SEARCHING:
            before = self._simulator.calls
            status = pace.spend(self._best_first.search, self._share)
            if status == SEARCHING and self._simulator.calls == before:
                if self.observation.tick >= start:
                    break
                yield Action.NIL
        self.is_searching = False
        return status

    @property
    def _share(self) -> float:
        """Of a move's budget; where luck plays a part, the rest is for the death check."""
        return 1.0 if self.is_deterministic else _SHARE_WITH_LUCK

    def _follow(self, plan: bytes, luck: int) -> _Moves:
        """For as long as it still wins under the luck that it was found with."""
        planned, other, spend = self._rehearsal, self._twin, partial(self._pace.spend, up_to_share=_SHARE_WITH_LUCK)
        for step, action in enumerate(plan):
            planned.begin(plan[step:], luck + step)
            other.begin(plan[step:], self._new_luck())
            if spend(planned.play):
                if planned.outcome != "win":
                    break
                if spend(other.play) and other.trail != planned.trail:
                    self.is_deterministic = False
            self.rest_of_plan = plan[step + 1 :]
            yield Action(action)
        self.is_deterministic, self.rest_of_plan = False, b""

    def _compare(self, actions: bytes) -> _Moves:
        """Play the same actions with different luck."""
        for rehearsal in (self._rehearsal, self._twin):
            rehearsal.begin(actions, self._new_luck())
        while not (self._pace.spend(self._rehearsal.play) and self._pace.spend(self._twin.play)):
            yield Action.NIL
        self.is_deterministic &= self._rehearsal.trail == self._twin.trail

    def _rehearse(self, actions: bytes) -> _Moves:
        self._rehearsal.begin(actions, self._new_luck())
        while not self._pace.spend(self._rehearsal.play, self._share):
            yield Action.NIL
