"""What the folder of an experiment stores. docs/experiments.md describes it."""

import functools
from dataclasses import dataclass
from typing import Any, Literal

import pydantic

from hyperheur.agents.budget import Budget
from hyperheur.agents.placement import placement_of
from hyperheur.evolution.settings import Placement
from hyperheur.runs.records import Letters, PrimitivesRecord, Record
from hyperheur.runs.referee import DISQUALIFIED_SCORE
from hyperheur.settings import Settings

Carry = Literal["none", "levels", "games"]
Scope = Literal["one game", "each game", "general"]  # what a GP run's champion is for
Key = tuple[str, str, int | str, int, int]  # agent, game, level, run, repeat


class Limit(Settings):
    """A GP run ends at whichever it reaches first. A fixed formula has no generations."""

    generations: int | None = pydantic.Field(default=None, ge=0, le=100_000)
    calls: int | None = pydantic.Field(default=None, ge=1, le=10**15)


class AgentEntry(Record):
    label: str
    name: str  # the built-in agent or the user's file
    settings: dict[str, Any]
    learns: bool = False
    carry: Carry = "none"  # how far its population goes along
    budget: str | None = None  # in place of the experiment's
    varied: dict[str, Any] = pydantic.Field(default={})  # the swept or varied keys, with this agent's values
    is_control: bool = False  # and so no point of any sweep
    limit: Limit | None = None  # of the GP run that trains it before it plays
    primitives: PrimitivesRecord | None = None
    fingerprints: dict[str, str] = pydantic.Field(default={})


class GameEntry(Record):
    name: str
    sets: list[str]
    levels: list[int | str]
    unseen: Literal["game", "levels", "seeds"] | None = None  # the most that is new to champions that are tested on it
    fingerprints: dict[str, str] = pydantic.Field(default={})


class Experiment(Record):
    """experiment.json: all that the results depend on. Agents and games are in the plan's order."""

    format: int
    versions: dict[str, str]
    title: str
    seed: int
    budget: str
    runs: int
    episodes: int = 1  # games on each level within a run
    learner_has_own_core: bool
    agents: list[AgentEntry]
    games: list[GameEntry]  # those that are played, and so for `evolve` those that champions are tested on
    scope: Scope | None = None  # None unless agents are trained before they play
    training: list[GameEntry] = pydantic.Field(default=[])

    @property
    def planned(self) -> int:
        return len(self.agents) * sum(len(game.levels) for game in self.games) * self.runs * self.episodes

    def budget_of(self, agent: AgentEntry) -> Budget:
        return Budget.parse(agent.budget or self.budget)

    def placement_of(self, agent: AgentEntry) -> Placement | None:
        """Of its learner; None unless it has one that works in real time."""
        return placement_of(agent.settings) if agent.learns and self.budget_of(agent).is_real_time else None

    def cores_for(self, agent: AgentEntry) -> int:
        return 2 if self.placement_of(agent) == "process" else 1


@dataclass(frozen=True, slots=True)
class Result:
    """One game: a line of results.jsonl. Runs and repeats are numbered from 1."""

    agent: str
    game: str
    level: int | str
    run: int
    seed: int
    outcome: Literal["win", "loss", "disqualified", "error"]
    score: pydantic.FiniteFloat
    ticks: int
    calls: int = 0
    learner_calls: int = 0
    learner_steps: int = 0
    evaluations: int = 0
    generations: int = 0
    overruns: int = 0
    seconds: float = 0.0
    error: str | None = None
    agents_fault: bool = False  # The agent caused the error, and so forfeits the game.
    repeat: int = 1  # which of the run's games on this level
    champion: str | None = None  # the agent's best tree when the game ended
    actions: Letters = ""  # Last, so that a reader can cut it off unparsed.

    def __post_init__(self) -> None:
        if self.agents_fault and self.is_forfeit:
            object.__setattr__(self, "score", DISQUALIFIED_SCORE)

    @property
    def won(self) -> bool:
        return self.outcome == "win"

    @property
    def is_forfeit(self) -> bool:
        """A loss with GVGAI's penalty as its score."""
        return self.outcome == "disqualified" or (self.outcome == "error" and self.agents_fault)

    @property
    def counts(self) -> bool:
        """An error that is not the agent's says nothing about the agent."""
        return self.outcome != "error" or self.agents_fault

    @property
    def key(self) -> Key:
        return self.agent, self.game, self.level, self.run, self.repeat

    def as_json(self) -> str:
        return result_adapter().dump_json(self).decode()


def describe(key: Key) -> str:
    return "{} on {}, level {}, run {}".format(*key) + (f", repeat {key[4]}" if key[4] > 1 else "")


@functools.cache
def result_adapter() -> pydantic.TypeAdapter[Result]:
    return pydantic.TypeAdapter(Result)
