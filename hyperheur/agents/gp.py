"""The agent that plays by the best tree that its learner has found so far."""

import random
from collections.abc import Sequence

from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget, Clock
from hyperheur.agents.controller import Controller
from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.learner import Champion, News, Progress, Snapshot
from hyperheur.evolution.online import BackgroundLearner, InlineLearner
from hyperheur.evolution.settings import GPSettings
from hyperheur.heuristics.observation import Observation
from hyperheur.heuristics.primitive_set import PrimitiveSet
from hyperheur.heuristics.program import compile_tree
from hyperheur.heuristics.simulator import Simulator, load_kernels
from hyperheur.heuristics.text import parse_tree
from hyperheur.heuristics.tree import Tree
from hyperheur.vgdl.actions import Action


class GPAgent(Agent):
    """`seeds` start the population, and the first of them plays until the learner has news."""

    def __init__(
        self, settings: GPSettings, primitives: PrimitiveSet, budget: Budget, seed: int, seeds: Sequence[Tree] = ()
    ) -> None:
        # Bad names among the settings must be refused here, not in the learner's process.
        Breeder(settings, primitives)
        primitives.hook("fitness", settings.fitness)
        self._settings, self._primitives, self._budget, self._seeds = settings, primitives, budget, seeds
        self._generator = random.Random(seed)
        # With no tree yet, it takes a win and avoids a loss that the lookahead sees, and is otherwise random.
        self._champion = Champion(seeds[0] if seeds else parse_tree("0", primitives.catalogue, ()), None, None)
        self._learner: BackgroundLearner | InlineLearner | None = None
        self._news: list[News] = []

    def prepare(self) -> None:
        load_kernels()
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
        self._controller = Controller(Simulator(observation, self._settings.search, self._generator.getrandbits(62)))
        self._crown(self._champion)

    def act(self, observation: Observation, clock: Clock) -> Action:
        simulator = self._controller.simulator
        simulator.observe(observation)
        if self._learner:
            self._hear(self._learner.exchange(Snapshot(observation, simulator.memory)))
        values = self._controller.action_values(observation.meter, clock) or {Action.NIL: 0.0}
        best = max(values.values())
        return self._generator.choice([action for action, value in values.items() if value == best])

    def _hear(self, news: list[News]) -> None:
        champions = [item for item in news if isinstance(item, Champion)]
        self._news += [item for item in news if not isinstance(item, Champion)]
        if champions and champions[-1].tree != self._champion.tree:
            self._crown(champions[-1])

    def _crown(self, champion: Champion) -> None:
        self._champion = champion
        self._controller.simulator.load(compile_tree(champion.tree, self._primitives.catalogue))
        self._news.append(champion)

    def take_news(self) -> list[News]:
        news, self._news = self._news, []
        return news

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
