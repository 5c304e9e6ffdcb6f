"""One level, played under GVGAI's rules."""

import math
import random
from collections.abc import Generator
from typing import Literal

from hyperheur.agents.agent import Agent, derived_seed
from hyperheur.agents.budget import Budget, Clock
from hyperheur.arena.garbage import collect_if_due, short_garbage_collections
from hyperheur.engine.game import Game
from hyperheur.heuristics.observation import UNLIMITED, Meter, Observation
from hyperheur.vgdl.actions import Action

START_SECONDS = 1.0
GRACE_SECONDS = 0.010  # from a late move, which is NIL, to disqualification
DISQUALIFIED_SCORE = -1000.0


class Referee:
    """Holds the real state, which the agent never gets, and times the agent's thread."""

    def __init__(self, game: Game, seed: int, agent: Agent, budget: Budget) -> None:
        self.state = game.start(seed)
        self.actions: list[Action] = []
        self.decision_seconds: list[float] = []
        self.overruns = 0
        self.meter = Meter()
        self._agent, self._budget = agent, budget
        self._generator = random.Random(derived_seed(seed, "observations"))
        self._disqualified = False

    @property
    def outcome(self) -> Literal["win", "loss", "disqualified"] | None:
        return "disqualified" if self._disqualified else self.state.outcome

    @property
    def score(self) -> float:
        return DISQUALIFIED_SCORE if self._disqualified else self.state.reported_score

    @property
    def letters(self) -> str:
        """The actions, as results store them."""
        return "".join(action.letter for action in self.actions)

    def play(self) -> Generator[Action, None, None]:
        """Play to the end, pausing after each tick."""
        collect_if_due()
        with short_garbage_collections():
            observation, clock = self._begin_turn(START_SECONDS)
            self._agent.start(observation, clock)
            self._disqualified = clock.spent > clock.allowed
        with short_garbage_collections():  # Now what the agent has just built is set aside too.
            while not self.outcome:
                action = self._ask() if self.state.actions else Action.NIL
                if not self._disqualified:
                    self.state.advance(action)
                    self.actions.append(self.state.last_action)
                    yield self.actions[-1]

    def _begin_turn(self, seconds: float) -> tuple[Observation, Clock]:
        real_time = self._budget.is_real_time
        self.meter.limit = UNLIMITED if real_time else self.meter.calls + self._budget.amount
        return Observation(self.state, self._generator, self.meter), Clock(seconds if real_time else math.inf)

    def _ask(self) -> Action:
        observation, clock = self._begin_turn(self._budget.amount / 1000)
        action = self._agent.act(observation, clock)
        spent = clock.spent
        self.decision_seconds.append(spent)
        if spent <= clock.allowed:
            return action
        self.overruns += 1
        self._disqualified = spent > clock.allowed + GRACE_SECONDS
        return Action.NIL
