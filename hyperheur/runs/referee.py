"""One level, played under GVGAI's rules."""

import math
import random
from collections.abc import Generator
from typing import Literal

from hyperheur.agents.agent import Agent, derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.engine.events import Event
from hyperheur.engine.game import Game
from hyperheur.errors import Overdue
from hyperheur.model.clock import Clock
from hyperheur.model.events import visible_events
from hyperheur.model.observation import UNLIMITED, Meter, Observation
from hyperheur.runs.garbage import collect_if_due, short_garbage_collections
from hyperheur.search.reason import Reason
from hyperheur.vgdl.actions import Action
from hyperheur.watchdog import Watchdog, limited, overdue_error, patience

START_SECONDS = 1.0
GRACE_SECONDS = 0.010  # from a late move, which is NIL, to disqualification
DISQUALIFIED_SCORE = -1000.0
_STUCK_SECONDS = 2.0  # in real time, past which an agent that loops or sleeps is not waited for
_SECONDS_A_CALL = 0.001  # under a call budget, on top of the patience


class Referee:
    """Holds the real state, which the agent never gets, and times the agent."""

    def __init__(self, game: Game, seed: int, agent: Agent, budget: Budget) -> None:
        self.state = game.start(seed)
        self.actions: list[Action] = []
        self.decision_seconds: list[float] = []
        self.reason: Reason | None = None  # for the last move
        self.overruns = 0
        self.meter = Meter()
        self._agent, self._budget = agent, budget
        self._generator = random.Random(derived_seed(seed, "observations"))
        self._events: tuple[Event, ...] = ()
        self._disqualified = self._has_failed = False

    @property
    def outcome(self) -> Literal["win", "loss", "disqualified", "error"] | None:
        return "error" if self._has_failed else "disqualified" if self._disqualified else self.state.outcome

    @property
    def score(self) -> float:
        return DISQUALIFIED_SCORE if self._disqualified or self._has_failed else self.state.reported_score

    @property
    def letters(self) -> str:
        """The actions, as results store them."""
        return "".join(action.letter for action in self.actions)

    def play(self) -> Generator[Action]:
        """Play to the end, pausing after each tick. Close the generator if it is left early."""
        collect_if_due()
        budget, agent = self._budget, self._agent
        if budget.is_real_time:
            limit, sleep_limit = max(START_SECONDS, 2 * budget.amount / 1000) + _STUCK_SECONDS, _STUCK_SECONDS
        else:
            limit, sleep_limit = patience() + _SECONDS_A_CALL * (budget.amount + agent.calls_beside(budget)), math.inf
        try:
            with Watchdog(limit, sleep_limit) as self._watchdog:
                yield from self._play()
        except Exception:
            self._has_failed = True
            raise
        except Overdue as overdue:
            if not budget.is_real_time:
                self._has_failed = True
                raise overdue_error(overdue, limit, f"moved at tick {self.state.tick}") from None
            self.overruns += 1
            self._disqualified = True
        with limited(patience(), "ended the level"):
            agent.end(self._begin_turn(math.inf)[0])

    def _play(self) -> Generator[Action]:
        with short_garbage_collections(), self._watchdog.turn():
            observation, clock = self._begin_turn(START_SECONDS)
            self._agent.start(observation, clock)
            self._disqualified = clock.spent > clock.allowed
        with short_garbage_collections():  # Again, so that collections also skip what `start` has built.
            while not self.outcome:
                action, self.reason = self._ask() if self.state.actions else (Action.NIL, None)
                if not self._disqualified:
                    self._events += visible_events(self.state, action)
                    self.state.advance(action)
                    self.actions.append(self.state.last_action)
                    yield self.actions[-1]

    def _begin_turn(self, seconds: float) -> tuple[Observation, Clock]:
        real_time = self._budget.is_real_time
        self.meter.limit = UNLIMITED if real_time else self.meter.calls + self._budget.amount
        observation = Observation(self.state, self._generator, self.meter, self._events)
        return observation, Clock(seconds if real_time else math.inf, self._agent.may_start_threads)

    def _ask(self) -> tuple[Action, Reason | None]:
        with self._watchdog.turn():
            observation, clock = self._begin_turn(self._budget.amount / 1000)
            action = self._agent.act(observation, clock)
            spent = clock.spent
        self.decision_seconds.append(spent)
        if spent <= clock.allowed:
            return action, self._agent.last_reason
        self.overruns += 1
        self._disqualified = spent > clock.allowed + GRACE_SECONDS
        return Action.NIL, Reason("late")
