"""Solving a game outright, standing still for as long as that does no harm.

It takes on a game that proves deterministic, and one that is still until the avatar acts, which it plans afresh
whenever chance upsets the plan. Standing still to search across ticks follows YOLOBOT (Joppen et al., 2018).
"""

import random
from collections.abc import Generator
from functools import cached_property, partial

from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Observation
from hyperheur.search.best_first import FAILED, FULL, MOST_ATTEMPTS, SEARCHING, SOLVED, BestFirst
from hyperheur.search.pace import Pace
from hyperheur.search.plan_replay import LONGEST_PLAN, PlanReplay
from hyperheur.vgdl.actions import Action

_PROBES, _PROBE_LENGTH = 3, 100
_SHARE_OF_THE_GAME = 0.65  # of the ticks, for standing still to search; the rest is for playing the solution
# A game that goes wrong within this many ticks of standing still allows only a short wait.
_LONG_GAME, _SHARE_OF_A_SHORT_GAME = 900, 0.1
_SHARE_WITH_CHANCE = 0.6
_STEPS_AT_REST = 100  # after which a game counts as one that settles
_FIRST_WAIT, _GROWTH, _LEAST_EXPLORING = 3, 4, 20

_Moves = Generator[Action]


class Solver:
    """Each attempt takes longer than the last, and starts afresh with the newest tree.

    After a long one that finds nothing, the `explorer` leads one of half the length.
    """

    def __init__(
        self, model: ForwardModel, evaluator: Evaluator, pace: Pace, memory: int, explorer: Evaluator | None = None
    ) -> None:
        self._model, self._evaluator, self._pace, self._memory = model, evaluator, pace, memory
        self._explorer = explorer
        self._is_still = False  # Nothing moves until the avatar does.
        self._replay, self._second_replay = PlanReplay(model), PlanReplay(model)
        self.is_deterministic = True  # until a simulation shows otherwise
        self.observation: Observation  # of the move that is being chosen
        self.is_searching = False
        self.plan = b""  # that it is following, from this move on; a better one may be put in its place
        self.winning_score: float | None = None  # of that plan, if it was rehearsed to its end in this move

    @cached_property
    def _best_first(self) -> BestFirst:
        return BestFirst(self._model, self._evaluator, self._memory)

    def moves(self, generator: random.Random) -> _Moves:
        """One for each tick, until it gives up. Set `observation` before each."""
        self._new_seed = partial(generator.getrandbits, 60)
        for length in (_PROBE_LENGTH // 10, 3 * _PROBE_LENGTH):
            yield from self._compare(bytes(length))
            if not self.is_deterministic:
                return
        for _ in range(_PROBES):
            yield from self._compare(bytes(generator.choices(self.observation.actions, k=_PROBE_LENGTH)))
        began = self.observation.tick
        yield from self._play_out(bytes(LONGEST_PLAN))
        calm, is_still = self._replay.harmless_steps, not self._replay.has_changed
        if not self.is_deterministic and not is_still:
            return
        last_tick = began + int(calm * (_SHARE_OF_THE_GAME if calm >= _LONG_GAME else _SHARE_OF_A_SHORT_GAME))

        self._is_still, settles = is_still, self._replay.steps_at_rest >= _STEPS_AT_REST
        wait, counts_time = _FIRST_WAIT, not is_still
        for _ in range(MOST_ATTEMPTS // 2):
            if (wait := min(wait, last_tick - self.observation.tick)) <= 0:
                return
            status = yield from self._attempt(self._evaluator, wait, counts_time)
            if status == FAILED and counts_time:
                return
            counts_time |= status == FAILED
            spare = min(wait // 2, last_tick - self.observation.tick)
            if status in (SEARCHING, FULL) and self._explorer and spare >= _LEAST_EXPLORING:
                explored = yield from self._attempt(self._explorer, spare, counts_time and not settles, settles)
                status = SOLVED if explored == SOLVED else status
            wait = _FIRST_WAIT if status in (SOLVED, FAILED) else wait * _GROWTH

    def _attempt(
        self, evaluator: Evaluator, wait: int, counts_time: bool, settles: bool = False
    ) -> Generator[Action, None, int]:
        """Stand still for `wait` ticks, and search meanwhile from the state that this leads to. Follow any win."""
        pace, start, seed = self._pace, self.observation.tick + wait, self._new_seed()
        yield from self._play_out(bytes(wait))
        if self._replay.outcome:
            return FAILED
        self._best_first.evaluator = evaluator
        self._best_first.begin(self._replay.state, seed, wait * pace.calls_in_a_move, counts_time, settles)
        status, self.is_searching = SEARCHING, True
        while status == SEARCHING:
            before = self._model.calls
            status = pace.spend(self._best_first.search, self._share)
            if status == SEARCHING and self._model.calls == before:
                if self.observation.tick >= start:
                    break
                yield Action.NIL
        self.is_searching = False
        if status == SOLVED:
            waiting = 0 if self._is_still else max(start - self.observation.tick, 0)
            yield from self._follow(bytes(waiting) + self._best_first.plan, seed - waiting)
        return status

    @property
    def _share(self) -> float:
        """Of a move's budget; where chance plays a part, the rest is for the death check."""
        return 1.0 if self.is_deterministic else _SHARE_WITH_CHANCE

    def _follow(self, plan: bytes, seed: int) -> _Moves:
        """For as long as it still wins under the seeds that it was found with."""
        planned, other, spend = (
            self._replay,
            self._second_replay,
            partial(self._pace.spend, up_to_share=_SHARE_WITH_CHANCE),
        )
        self.plan = plan
        while self.plan:
            planned.begin(self.plan, seed)
            other.begin(self.plan, self._new_seed())
            if spend(planned.play):
                if planned.outcome != "win":
                    break
                self.winning_score = planned.score
                if spend(other.play) and other.history_key != planned.history_key:
                    self.is_deterministic = False
            yield Action(self.plan[0])
            self.plan, self.winning_score, seed = self.plan[1:], None, seed + 1
        self.is_deterministic, self.plan = False, b""

    def _compare(self, actions: bytes) -> _Moves:
        """Play the same actions with different seeds, and note whether the states differ."""
        for replay in (self._replay, self._second_replay):
            replay.begin(actions, self._new_seed())
        while not (self._pace.spend(self._replay.play) and self._pace.spend(self._second_replay.play)):
            yield Action.NIL
        self.is_deterministic &= self._replay.history_key == self._second_replay.history_key

    def _play_out(self, actions: bytes) -> _Moves:
        self._replay.begin(actions, self._new_seed())
        while not self._pace.spend(self._replay.play, self._share):
            yield Action.NIL
