"""Rolling horizon evolution, as one algorithm with an exchangeable start, replacement and recommendation.

After Gorshkova, "General Video Game Playing by means of Evolution-based Rolling Horizon Algorithm", Maynooth 2020.
"""

from functools import partial
from operator import attrgetter
from typing import Literal, Self

from deap import tools
from pydantic import Field, model_validator

from hyperheur.agents.policy import AgentKind, Policy, Resources
from hyperheur.evolution.generation import FITNESS
from hyperheur.evolution.plans import ActionSequence, PlanBreeder, replace_worst
from hyperheur.evolution.settings import GPSettings, Rate
from hyperheur.model.observation import Observation
from hyperheur.own_random import drawing_from
from hyperheur.search.planner import MAX_PLANS, Planner
from hyperheur.search.reason import Reason
from hyperheur.search.statistics_tree import BY_MEAN, BY_UCB1, BY_VISITS, MAX_PLAN_LENGTH
from hyperheur.settings import Settings
from hyperheur.vgdl.actions import Action


class RHEASettings(Settings):
    population: int = Field(10, ge=1, lt=MAX_PLANS, description="Plans in a generation.")
    length: int = Field(14, ge=1, le=MAX_PLAN_LENGTH, description="Actions in a plan.")
    tournament: int = Field(3, ge=1, le=10_000, description="Plans in a tournament.")
    elites: int = Field(1, ge=0, description="Best plans that pass unchanged to the next generation.")
    crossover: Rate = Field(1.0, description="Chance that two parents are crossed uniformly.")
    mutation: Rate = Field(0.8, description="Chance that one of a child's actions changes.")
    start: Literal["random", "shift", "tree", "one-step", "mcts"] = Field(
        "random", description="Each move's first population: random, shift, tree, one-step or mcts."
    )
    seeding_share: Rate = Field(0.5, description="Share of the budget that a one-step or mcts start may use.")
    replacement: Literal["none", "worst", "similar"] = Field(
        "none", description="Whom a UCB1 plan replaces after a generation: none, worst, or the worst of the similar."
    )
    replace_after: Rate = Field(0.5, description="Share of the budget after which replacement begins.")
    similar: int = Field(3, ge=1, description="How many plans count as the most similar.")
    recommendation: Literal["best", "tree"] = Field(
        "best", description="Play the first action of the best plan, or the one with the best mean in the tree."
    )
    exploration: float = Field(1.0, ge=0, le=1e6, description="c in UCB1.")
    decay: Rate = Field(0.99, description="What the tree's visits and rewards are multiplied by after each move.")

    @property
    def keeps_statistics(self) -> bool:
        return self.start == "tree" or self.replacement != "none" or self.recommendation == "tree"

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.elites >= max(self.population, 2):
            raise ValueError(f"elites ({self.elites}) must be fewer than the population ({self.population})")
        return self

    def breeder(self) -> PlanBreeder:
        return PlanBreeder(self.population, self.length, self.tournament, self.elites, self.crossover, self.mutation)


class GuidedRHEASettings(RHEASettings):
    gp: GPSettings = Field(
        default_factory=lambda: GPSettings.checked({}, "gp"), description="Any setting of gp, as gp.KEY."
    )


class RollingHorizon(Policy):
    searches = (Planner,)

    def __init__(self, given: Resources, settings: RHEASettings) -> None:
        self._settings, self._pace, self._generator = settings, given.pace, given.generator
        self._planner = Planner(
            given.model, given.evaluator, settings.length, settings.exploration, settings.keeps_statistics
        )
        self._breeder = settings.breeder()
        self.population: list[ActionSequence] = []

    def choose(self, observation: Observation) -> Action:
        settings = self._settings
        self._breeder.actions, self._is_spent = list(map(int, observation.actions)), False
        if settings.keeps_statistics:
            self._planner.follow(observation.last_action, settings.decay)
        else:
            self._planner.clear()

        with drawing_from(self._generator):
            self.population = self._first_population()
            while not self._is_spent:
                self._evolve()
        if not self.population:
            self.reason = Reason("random")
            return self._generator.choice(observation.actions)
        if settings.recommendation == "tree":
            self.reason = Reason("statistics-tree", plan=self._planner.suggestion(BY_MEAN)[:1])
        else:
            ranked = sorted(self.population, key=attrgetter(FITNESS), reverse=True)
            values = {Action(plan[0]): plan.fitness.wvalues[0] for plan in reversed(ranked)}
            self.reason = Reason("rhea", values, bytes(ranked[0]))
        return Action(self.reason.plan[0])

    def _first_population(self) -> list[ActionSequence]:
        settings, breeder, planner = self._settings, self._breeder, self._planner
        if settings.start == "tree":
            # Each is played out, which updates the statistics tree, before the next is made.
            policies = [BY_MEAN] + [BY_UCB1] * (settings.population - 1)
            return [
                plan for policy in policies for plan in self._evaluated([ActionSequence(planner.suggestion(policy))])
            ]
        if settings.start in ("one-step", "mcts"):
            seed = self._searched_plan()
            plans = [
                ActionSequence(seed),
                *(breeder.mutate(ActionSequence(seed))[0] for _ in range(settings.population - 1)),
            ]
        else:
            plans = [breeder.shifted(plan) for plan in self.population] if settings.start == "shift" else []
            plans += [breeder.random_plan() for _ in range(settings.population - len(plans))]
        return self._evaluated(plans)

    def _searched_plan(self) -> bytes:
        share = self._settings.seeding_share
        if self._settings.start == "one-step":
            return self._pace.spend(self._planner.greedy_plan, share)
        while self._pace.spend(self._planner.grow_tree, share):
            pass
        return self._planner.suggestion(BY_VISITS)

    def _evolve(self) -> None:
        settings, elites = self._settings, self._breeder.elites
        offspring = self._breeder.breed(self.population)
        survivors = offspring[:elites] + self._evaluated(offspring[elites:])
        # A generation that the budget cuts short is made up with the best of the other parents.
        if len(survivors) < settings.population:
            survivors += tools.selBest(self.population, settings.population, FITNESS)[elites:]
        elif len(survivors) > settings.population:
            survivors = tools.selBest(survivors, settings.population, FITNESS)
        self.population = survivors[: settings.population]

        if settings.replacement != "none" and self._pace.share_spent >= settings.replace_after:
            for newcomer in self._evaluated([ActionSequence(self._planner.suggestion(BY_UCB1))]):
                replace_worst(
                    self.population, newcomer, settings.similar if settings.replacement == "similar" else None
                )

    def _evaluated(self, plans: list[ActionSequence]) -> list[ActionSequence]:
        """Those that could be played out to their end."""
        rewards = [] if self._is_spent else self._pace.spend(partial(self._planner.rewards, plans))
        self._is_spent = len(rewards) < len(plans)
        for plan, reward in zip(plans, rewards, strict=False):
            plan.fitness.wvalues = (reward,)
        return plans[: len(rewards)]


def _variant(summary: str, **defaults: str) -> AgentKind:
    return AgentKind(summary, RollingHorizon, RHEASettings, defaults)


AGENTS = {
    "rhea": _variant("Rolling horizon evolution, from a new random population every tick."),
    "rhea-shift": _variant("The population is kept, and its plans move up by one action.", start="shift"),
    "rhea-stat-tree": _variant(
        "Plays the first action with the best mean over all plans tried.", recommendation="tree"
    ),
    "rhea-tree-seeding": _variant("Makes plans from the statistics tree by UCB1.", start="tree", replacement="worst"),
    "rhea-gp": AgentKind(
        "Values plans by the tree that a GP learner is evolving.", RollingHorizon, GuidedRHEASettings, gp_prefix="gp."
    ),
}
