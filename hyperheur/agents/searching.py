"""Agents that search with a simulator: by the score, or by the best tree that their learner has found so far."""

import random
from collections.abc import Sequence
from dataclasses import replace

from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget, Clock
from hyperheur.agents.method import Method
from hyperheur.evolution.learner import Champion, News, Progress
from hyperheur.evolution.online import BackgroundLearner, InlineLearner
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.model.forward_model import Simulator, load_kernels
from hyperheur.model.observation import Observation
from hyperheur.search.pace import set_deadline
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.program import compile_tree
from hyperheur.trees.registry import built_in_members
from hyperheur.trees.text import parse_tree
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action


class SearchingAgent(Agent):
    """It values states by their score."""

    def __init__(self, method: Method, seed: int) -> None:
        self._method, self._generator = method, random.Random(seed)

    def prepare(self) -> None:
        load_kernels()
        self._method.load_kernels()
        self._program = compile_tree(parse_tree("score", built_in_members(), ()), built_in_members())

    def start(self, observation: Observation, clock: Clock) -> None:
        self._simulator = Simulator(observation, self._method.search, self._generator.getrandbits(62))
        self._simulator.load(self._program)
        self._chooser = self._method.chooser_for(self._simulator)

    def act(self, observation: Observation, clock: Clock) -> Action:
        set_deadline(self._simulator, clock)
        self._simulator.observe(observation)
        self._learn(observation)
        return self._chooser.choose(observation, clock, self._generator)

    def _learn(self, observation: Observation) -> None:
        """There is nothing to learn about the score."""


class GPAgent(SearchingAgent):
    """`seeds` start the population, and the first of them plays until the learner has news."""

    def __init__(
        self,
        method: Method,
        settings: GPSettings,
        primitives: PrimitiveSet,
        budget: Budget,
        seed: int,
        seeds: Sequence[Tree] = (),
    ) -> None:
        seeds = [*seeds, *settings.given_trees(primitives)]
        super().__init__(replace(method, search=replace(method.search, surveys=settings.survey)), seed)
        self._settings, self._primitives, self._budget, self._seeds = settings, primitives, budget, seeds
        # With no tree yet, it takes a win and avoids a loss that its search sees, and is otherwise random.
        self._champion = Champion(seeds[0] if seeds else parse_tree("0", primitives.catalogue, ()), None, None)
        self._heir = self._champion
        self._learner: BackgroundLearner | InlineLearner | None = None
        self._news: list[News] = []

    def prepare(self) -> None:
        super().prepare()
        for tree in (self._champion.tree, *self._seeds):
            compile_tree(tree, self._primitives.catalogue)
        if self._settings.generations == 0:
            return
        self._primitives.compile_members()
        task = (self._settings, self._primitives, self._generator.getrandbits(62), self._seeds)
        self._learner = BackgroundLearner(*task) if self._budget.is_real_time else InlineLearner(*task)
        if isinstance(self._learner, BackgroundLearner):
            self._learner.wait_until_ready()

    def start(self, observation: Observation, clock: Clock) -> None:
        super().start(observation, clock)
        self._crown(self._champion)

    def _learn(self, observation: Observation) -> None:
        news = self._learner.exchange(Snapshot(observation, self._simulator.memory)) if self._learner else []
        self._heir = next((item for item in reversed(news) if isinstance(item, Champion)), self._heir)
        self._news += [item for item in news if not isinstance(item, Champion)]
        if self._heir.tree != self._champion.tree and not self._chooser.keeps_tree:
            self._crown(self._heir)

    def _crown(self, champion: Champion) -> None:
        self._champion = champion
        self._simulator.load(compile_tree(champion.tree, self._primitives.catalogue))
        self._news.append(champion)

    def end(self, observation: Observation) -> None:
        if self._learner:
            self._learner.check_on()

    def calls_beside(self, budget: Budget) -> int:
        return self._settings.allowance if self._learner and not budget.is_real_time else 0

    def take_news(self) -> list[News]:
        news, self._news = self._news, []
        return news

    @property
    def best_tree(self) -> Tree:
        return self._champion.tree

    @property
    def progress(self) -> Progress:
        return self._learner.progress if self._learner else Progress()

    @property
    def learner_failure(self) -> str | None:
        return self._learner.failure if self._learner else None

    def close(self) -> None:
        if self._learner:
            self._learner.close()
            self._learner = None
