"""What a run folder stores. docs/file-formats.md describes it; a change here needs a new FORMAT and a migration."""

from typing import Annotated, Any, Literal

import pydantic

from hyperheur.search.reason import Search

FORMAT = 2

Letters = Annotated[str, pydantic.Field(pattern="^[NULDRX]*$")]
Letter = Annotated[Letters, pydantic.Field(min_length=1, max_length=1)]


class Record(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)


class TypeRecord(Record):
    name: str
    category: str


class MemberRecord(Record):
    """Enough of a user's template or operator to read and draw trees without running its file."""

    name: str
    role: str
    help: str
    arguments: dict[str, str]
    result: str


class PrimitivesRecord(Record):
    name: str
    odds: dict[str, float]
    signs: dict[str, float]
    ranges: dict[str, tuple[float, float]]
    user_members: list[MemberRecord]


class RunRecord(Record):
    """run.json"""

    format: int
    versions: dict[str, str]
    started: str
    game: str
    levels: list[int | str]
    agent: str
    budget: str
    seed: int
    settings: dict[str, Any]
    primitives: PrimitivesRecord | None  # None for an agent without trees
    types: list[TypeRecord]
    episodes: pydantic.PositiveInt = 1  # how many times over the given levels are in `levels`

    def seed_of(self, episode: int) -> int:
        """Each time through the levels has the next seed."""
        return self.seed + episode * self.episodes // len(self.levels)


class DecisionTimes(Record):
    p50: float
    p99: float
    max: float


class Episode(Record):
    """One level's result: a line of episodes.jsonl, and of `play --json`."""

    game: str
    level: int | str
    agent: str
    seed: int
    outcome: Literal["win", "loss", "disqualified", "error", "interrupted"]
    score: float
    ticks: int
    actions: Letters
    calls: int = 0
    learner_calls: int = 0
    learner_steps: int = 0
    evaluations: int = 0
    generations: int = 0
    overruns: int = 0
    decision_ms: DecisionTimes = DecisionTimes(p50=0, p99=0, max=0)
    seconds: float = 0.0
    learner_failure: str | None = None
    run: str = ""


class GenerationRecord(Record):
    """A line of generations.jsonl."""

    episode: int
    tick: int
    generation: int
    evaluations: int
    best_fitness: float
    mean_fitness: float
    best_size: int
    mean_size: float
    distinct: int


class ChampionRecord(Record):
    """A line of champions.jsonl. The tree chose the action at `tick`, and each one until the next champion's."""

    episode: int
    tick: int
    generation: int | None
    fitness: float | None
    size: int
    formula: str


class MoveRecord(Record):
    """A line of moves-N.jsonl: what chose the action at `tick`. Actions are written as their letters."""

    tick: int
    search: Search
    values: dict[Letter, float] = {}
    plan: Letters = ""  # its first steps
    plan_length: int = 0
    risks: dict[Letter, float] = {}
    vetoed: Letters = ""


class TrialRecord(Record):
    """The lasting tree, frozen, in one simulated game from a level's start. Its seed had no part in the choice."""

    level: int | str
    outcome: Literal["win", "loss"]
    score: float
    ticks: int


class FixedPoint(Record):
    """A champion's mean fitness on the run's fixed cases, which play its levels from their start."""

    champion: int  # its line in champions.jsonl, from 1
    fitness: float


class LastingRecord(Record):
    """lasting.json: the tree that a run hands back."""

    format: int
    formula: str
    size: int
    fitness: float | None  # on the fixed cases; None if there was no time to play them
    trials: list[TrialRecord]  # as many as there was time for
    curve: list[FixedPoint]  # of some champions, in their order


class TreeRecord(Record):
    formula: str
    size: int
    fitness: float | None = None
    rounds: int = 0  # of the race, over which the fitness is the mean


class PopulationRecord(Record):
    """population.json; best first."""

    format: int
    game: str
    generation: int | None
    types: list[TypeRecord]
    trees: list[TreeRecord]
