"""The settings of GP and of the lookahead that its trees drive."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hyperheur.search.lookahead import MAX_DEPTH, LookaheadSettings
from hyperheur.settings import Settings
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.text import parse_tree
from hyperheur.trees.tree import MAX_HEIGHT, MAX_NODES, Tree

Rate = Annotated[float, Field(ge=0, le=1)]
Placement = Literal["process", "inline"]


class GPSettings(Settings):
    """The defaults are those of the `gp` agent."""

    primitives: str = Field("default", description="The primitive set: a shipped name or a TOML file.")
    formula: str = Field("", description="A tree that plays first and joins generation 0. It can name no sprites.")
    population: int = Field(32, ge=2, le=10_000, description="Trees in a generation.")
    elites: int = Field(2, ge=0, description="Best trees that pass unchanged to the next generation.")
    newcomers: Rate = Field(0.2, description="Share of each generation that is grown afresh.")
    selection: str = Field("tournament", description="tournament, lexicase, nsga2, or one from the set's plug-ins.")
    tournament: int = Field(3, ge=1, le=10_000, description="Trees in a tournament.")
    crossover: Rate = Field(0.5, description="Chance that two parents swap subtrees.")
    crossover_operator: str = Field("", description="A crossover from the set's plug-ins, in place of that swap.")
    mutation_operator: str = Field("", description="A mutation from the set's plug-ins, in place of all built-in ones.")
    constant_mutation: Rate = Field(0.4, description="Chance that a child has one constant changed.")
    grow_mutation: Rate = Field(0.2, description="Chance that a child has one subtree grown afresh.")
    add_mutation: Rate = Field(0.4, description="Chance that a child gains a term.")
    prune_mutation: Rate = Field(0.15, description="Chance that a child has an operator replaced by one operand.")
    distinct_terms: bool = Field(True, description="Keep one term of a sum for each measure.")
    initial_height: int = Field(5, ge=1, le=MAX_HEIGHT, description="Greatest height of a tree grown afresh.")
    max_height: int = Field(10, ge=1, le=MAX_HEIGHT, description="Bloat limit: no tree gets higher.")
    max_size: int = Field(60, ge=3, le=MAX_NODES, description="Bloat limit: no tree gets more nodes.")

    fitness: str = Field("outcome", description="outcome, value_gain, or a fitness function from the set's plug-ins.")
    horizon: int = Field(70, ge=1, le=2001, description="Steps that a tree plays in one evaluation.")
    coast: int = Field(250, ge=0, le=2001, description="Steps of standing still after that, to see what follows.")
    stride: int = Field(3, ge=1, le=MAX_DEPTH, description="Steps that it plays of a lookahead in which nothing lost.")
    whole_levels: bool = Field(True, description="In evolve, judge trees on whole levels; else as during a game.")
    handicap: Rate = Field(0.5, description="Share of whole-level cases with one step less of lookahead.")
    weight_noise: float = Field(0.25, ge=0, le=3, description="Spread of the log of a factor on each weight in them.")
    wandering: Rate = Field(0.5, description="Share of them that begin after some random moves.")
    examples: int = Field(240, ge=0, le=10_000, description="Decisions of demonstrations that terms are ranked on.")
    fit_mutation: Rate = Field(0.1, description="Chance that a tree has its weights fitted to the examples.")
    guided_terms: Rate = Field(0.5, description="Chance that a new term is chosen, among several, by the examples.")
    screened: int | None = Field(
        None, ge=0, le=10_000, description="Terms of each template among those. By default 150 for a search, else 0."
    )
    states: int = Field(3, ge=1, le=1000, description="Rounds in a generation; each starts from one state and seed.")
    survivors: Rate = Field(0.4, description="Share of the trees that go on from one round to the next.")
    endgame: int = Field(10, ge=0, le=2001, description="Skip states that the champion wins in this many steps.")

    depth: int = Field(3, ge=1, le=MAX_DEPTH, description="Steps of the lookahead.")
    backup: Literal["max", "mean"] = Field("max", description="How the values under a first action are combined.")
    merge: bool = Field(True, description="Search once below branches that reach the same observable state.")
    path_weight: Rate = Field(0.125, description="Weight of the values on the way to a leaf; it favours haste.")
    survey: bool = Field(True, description="Try the moves at hand each tick, to learn what pays, harms and blocks.")

    learner: Placement | None = Field(
        None, description="In real time: process (the default with two cores or more), or inline, within each move."
    )
    learner_share: float = Field(0.4, ge=0, le=0.6, description="Share of a move's time that an inline learner takes.")
    allowance: int = Field(20_000, ge=0, le=10**9, description="The learner's calls a tick, under a call budget.")
    generations: int | None = Field(None, ge=0, description="Stop learning after this many generations.")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.elites >= self.population and "elites" in self.model_fields_set:
            raise ValueError(f"elites ({self.elites}) must be fewer than the population ({self.population})")
        return self

    def given_trees(self, primitives: PrimitiveSet) -> list[Tree]:
        return [parse_tree(self.formula, primitives.catalogue, (), "the setting formula")] if self.formula else []

    @property
    def lookahead(self) -> LookaheadSettings:
        return LookaheadSettings(self.depth, self.merge, self.backup == "mean", self.path_weight)


PAPER_SETTINGS = {
    "primitives": "paper",
    "fitness": "value_gain",
    "elites": 1,
    "newcomers": 0.0,
    "crossover": 0.8,
    "add_mutation": 0.0,
    "prune_mutation": 0.0,
    "initial_height": 7,
    "states": 1,
    "survivors": 1.0,
    "endgame": 0,
    "merge": False,
    "path_weight": 0.0,
    "coast": 0,
    "survey": False,
    "distinct_terms": False,
    "stride": 1,
    "whole_levels": False,
    "examples": 0,
}
