"""Agents that search a forward model: by the score, or by the best tree that their learner has found so far."""

import random
from collections.abc import Sequence

from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget
from hyperheur.agents.placement import default_placement
from hyperheur.agents.policy import Policy, Resources
from hyperheur.compiling.jit import Entry
from hyperheur.evolution.learner import Champion, News, Progress
from hyperheur.evolution.online import BackgroundLearner, CountedLearner, InlineLearner, TimedLearner
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.model.clock import Clock
from hyperheur.model.evaluator import Evaluator, score_evaluator
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Observation
from hyperheur.search.pace import Pace
from hyperheur.settings import Settings
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.text import parse_tree
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action


class SearchingAgent(Agent):
    """It values states by their score."""

    _surveys = False

    def __init__(self, policy: type[Policy], settings: Settings, seed: int) -> None:
        self._make_policy, self._policy_settings, self._generator = policy, settings, random.Random(seed)

    def prepare(self) -> None:
        Entry.load_beside(ForwardModel, *self._make_policy.searches)
        self._evaluator = self._make_evaluator()

    def start(self, observation: Observation, clock: Clock) -> None:
        self._model = ForwardModel(observation, self._generator.getrandbits(62), self._surveys)
        self._pace = Pace(self._model)
        given = Resources(self._model, self._evaluator, self._pace, self._generator)
        self._policy = self._make_policy(given, self._policy_settings)

    def act(self, observation: Observation, clock: Clock) -> Action:
        self._pace.set_deadline(clock)
        self._model.observe(observation)
        self._learn(observation, clock)
        self._pace.begin_move(observation.meter, clock)
        action = self._policy.choose(observation)
        self.last_reason = self._policy.reason
        return action

    def _make_evaluator(self) -> Evaluator:
        return score_evaluator()

    def _learn(self, observation: Observation, clock: Clock) -> None:
        """There is nothing to learn about the score."""


class GPAgent(SearchingAgent):
    """`seeds` start the population, and the first of them plays until the learner has news."""

    _evaluator: TreeEvaluator

    def __init__(
        self,
        policy: type[Policy],
        policy_settings: Settings,
        settings: GPSettings,
        primitives: PrimitiveSet,
        budget: Budget,
        seed: int,
        seeds: Sequence[Tree] = (),
    ) -> None:
        super().__init__(policy, policy_settings, seed)
        seeds, self._surveys = [*seeds, *settings.given_trees(primitives)], settings.survey
        self._settings, self._primitives, self._budget, self._seeds = settings, primitives, budget, seeds
        # The tree `0` plays until there is one: it takes a win and avoids a loss in sight, and is otherwise random.
        self._champion = Champion(seeds[0] if seeds else parse_tree("0", primitives.catalogue, ()), None, None)
        self._latest = self._champion  # The learner's newest; it waits while a search keeps the old tree.
        self._learner: BackgroundLearner | InlineLearner | None = None
        self._news: list[News] = []

    def prepare(self) -> None:
        super().prepare()
        for tree in (self._champion.tree, *self._seeds):
            self._evaluator.load(tree)  # This compiles its members.
        if self._settings.generations == 0:
            return
        self._primitives.compile_members()
        task = (self._settings, self._primitives, self._generator.getrandbits(62), self._seeds)
        if not self._budget.is_real_time:
            self._learner = CountedLearner(*task)
        elif (self._settings.learner or default_placement()) == "inline":
            self._learner = TimedLearner(*task, self._budget.amount / 1000)
        else:
            self._learner = BackgroundLearner(*task)

    def start(self, observation: Observation, clock: Clock) -> None:
        super().start(observation, clock)
        self._adopt(self._champion)

    def _make_evaluator(self) -> TreeEvaluator:
        return TreeEvaluator(self._primitives.catalogue)

    def _learn(self, observation: Observation, clock: Clock) -> None:
        need = self._policy.need
        news = self._learner.exchange(Snapshot(observation, self._model.memory, need)) if self._learner else []
        if isinstance(self._learner, TimedLearner):
            self._pace.set_deadline(clock)  # Otherwise the model would take the learner's turn for one slow step.
        self._latest = next((item for item in reversed(news) if isinstance(item, Champion)), self._latest)
        self._news += [item for item in news if not isinstance(item, Champion)]
        if self._latest.tree != self._champion.tree and need != "search":
            self._adopt(self._latest)

    def _adopt(self, champion: Champion) -> None:
        self._champion = champion
        self._evaluator.load(champion.tree)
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
