"""One level's result."""

import time

import numpy as np

from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget
from hyperheur.engine.game import Game
from hyperheur.runs.records import DecisionTimes, Episode
from hyperheur.runs.referee import Referee


class Scorecard:
    """A referee for one level, and what the agent spends while it plays."""

    def __init__(self, game: Game, seed: int, agent: Agent, budget: Budget) -> None:
        self.referee = Referee(game, seed, agent, budget)
        self._seed, self._agent, self._before, self._started = seed, agent, agent.progress, time.perf_counter()

    def episode(self, game: str, level: int | str, agent: str, run: str = "") -> Episode:
        """The result so far, under these labels."""
        referee, before, after = self.referee, self._before, self._agent.progress
        p50, p99, longest = np.percentile(referee.decision_seconds or [0], (50, 99, 100)) * 1000
        return Episode(
            game=game,
            level=level,
            agent=agent,
            seed=self._seed,
            outcome=referee.outcome or "interrupted",
            score=referee.score,
            ticks=len(referee.actions),
            actions=referee.letters,
            calls=referee.meter.calls,
            learner_calls=after.calls - before.calls,
            learner_steps=after.steps - before.steps,
            evaluations=after.evaluations - before.evaluations,
            generations=after.generations - before.generations,
            overruns=referee.overruns,
            decision_ms=DecisionTimes(p50=round(p50, 2), p99=round(p99, 2), max=round(longest, 2)),
            seconds=round(time.perf_counter() - self._started, 2),
            learner_failure=self._agent.learner_failure,
            run=run,
        )
