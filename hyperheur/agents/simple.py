"""Simple agents to compare with."""

import random

from pydantic import Field

from hyperheur.agents.agent import Agent
from hyperheur.agents.policy import AgentKind, Policy, Resources
from hyperheur.model.clock import Clock
from hyperheur.model.observation import Observation
from hyperheur.search.planner import Planner
from hyperheur.search.statistics_tree import BY_VISITS, MAX_PLAN_LENGTH
from hyperheur.settings import Settings
from hyperheur.vgdl.actions import Action


class RandomAgent(Agent):
    def __init__(self, seed: int) -> None:
        self._generator = random.Random(seed)

    def act(self, observation: Observation, clock: Clock) -> Action:
        return self._generator.choice(observation.actions)


class MCTSSettings(Settings):
    length: int = Field(10, ge=1, le=MAX_PLAN_LENGTH, description="Steps in one iteration, tree and rollout together.")
    exploration: float = Field(1.0, ge=0, le=1e6, description="c in UCB1.")


class TreeSearch(Policy):
    """Open-loop MCTS with a new tree for each move. It plays the action that it visited most."""

    searches = (Planner,)

    def __init__(self, given: Resources, settings: MCTSSettings) -> None:
        self._planner, self._pace = (
            Planner(given.model, given.evaluator, settings.length, settings.exploration, True),
            given.pace,
        )

    def choose(self, observation: Observation) -> Action:
        self._planner.clear()
        while self._pace.spend(self._planner.grow_tree):
            pass
        return Action(self._planner.suggestion(BY_VISITS)[0])


AGENTS = {
    "mcts": AgentKind("Open-loop Monte Carlo tree search.", TreeSearch, MCTSSettings),
    "random": AgentKind("Any action, at random.", None),
}
