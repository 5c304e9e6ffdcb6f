"""What the folder of an experiment stores, and reading it. docs/experiments.md describes it."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pydantic

from hyperheur.errors import HyperheurError
from hyperheur.runs.records import Letters, Record
from hyperheur.runs.referee import DISQUALIFIED_SCORE
from hyperheur.runs.storage import read_record, reporting_faults
from hyperheur.vgdl.library import Location

EXPERIMENT_FILE, RESULTS_FILE, PUBLISHED_FILE = "experiment.json", "results.jsonl", "published.csv"
_ACTIONS_KEY = b',"actions":"'
_FAULT_KEY = re.compile(rb'"agents_fault"\s*:')
# Format 1's words for what is not the agent's doing. An agent's exception starts with its place or its type instead.
_OUTSIDE_CAUSE = re.compile(
    r"its worker (was killed by signal (1|9|15)|left the cluster) \(attempt"
    r"|its learner failed: (the learner's process died|(\w+: )?the game('s sprites have| has) outgrown)"
    r"|the game('s sprites have| has) outgrown|cannot keep compiled code in |cannot reserve \d+ MB"
    r"|(?!\w+: )((?!:\d+: ).)*( was edited while the experiment was running$|: cannot be (read|written): )"
)

Carry = Literal["none", "levels", "games"]
Key = tuple[str, str, int | str, int]  # agent, game, level, run


class AgentEntry(Record):
    label: str
    name: str  # the built-in agent or the user's file
    settings: dict[str, Any]
    varied: dict[str, Any] = pydantic.Field({})
    learns: bool = False
    carry: Carry = "none"  # how far its population goes along
    fingerprints: dict[str, str] = pydantic.Field({})


class GameEntry(Record):
    name: str
    sets: list[str]
    levels: list[int | str]
    fingerprints: dict[str, str] = pydantic.Field({})


class Experiment(Record):
    """experiment.json: all that the results depend on. Agents and games are in the plan's order."""

    format: int
    versions: dict[str, str]
    title: str
    seed: int
    budget: str
    runs: int
    learner_has_own_core: bool
    agents: list[AgentEntry]
    games: list[GameEntry]

    @property
    def planned(self) -> int:
        return len(self.agents) * sum(len(game.levels) for game in self.games) * self.runs

    def cores_for(self, agent: AgentEntry) -> int:
        return 2 if agent.learns and self.learner_has_own_core else 1


@dataclass(frozen=True, slots=True)
class Result:
    """One game: a line of results.jsonl. Runs are numbered from 1."""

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
    actions: Letters = ""  # Last, so that a reader can cut it off unparsed.

    def __post_init__(self) -> None:
        if self.agents_fault and self.is_forfeit:
            object.__setattr__(self, "score", DISQUALIFIED_SCORE)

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
        return self.agent, self.game, self.level, self.run

    def as_json(self) -> str:
        return _adapter().dump_json(self).decode()


@dataclass(frozen=True, repr=False)
class Results:
    """An experiment, finished or not. `results` are in the plan's order: by agent, game, level and run."""

    folder: Path
    experiment: Experiment
    results: list[Result]

    @property
    def published(self) -> Path | None:
        path = self.folder / PUBLISHED_FILE
        return path if path.is_file() else None

    def to_pandas(self) -> Any:
        """A DataFrame of the results that count in a report, with `won` and a column for each varied setting."""
        from hyperheur.studies.data_frame import data_frame

        return data_frame(self)

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __repr__(self) -> str:
        return f"<Results of {str(self.folder)!r}: {len(self):,} of {self.experiment.planned:,} games>"


def load_results(folder: Location, *, actions: bool = True) -> Results:
    """Read an experiment's folder, even while it runs. Without `actions`, it takes less time and memory."""
    path = Path(folder).expanduser()
    if not (path / EXPERIMENT_FILE).is_file():
        raise HyperheurError(f"{path}: this is not the folder of an experiment; it has no {EXPERIMENT_FILE}")
    read_record(path / EXPERIMENT_FILE, Experiment)  # The lines of a newer format must not be called damaged.
    results = [result for result, _ in stored_results(path, actions=actions)]
    # Read again: a runner names an agent here before it stores that agent's results.
    experiment = read_record(path / EXPERIMENT_FILE, Experiment)
    return Results(path, experiment, in_plan_order(results, experiment, path))


def stored_results(folder: Path, *, actions: bool) -> Iterator[tuple[Result, bytes]]:
    """Each result with its line. A last line that was cut short is left out."""
    path, validate = folder / RESULTS_FILE, _adapter().validator.validate_json
    if not path.exists():
        return
    with reporting_faults(path, "read"), path.open("rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            cut = -1 if actions or not line.endswith(b'"}\n') else line.find(_ACTIONS_KEY)
            try:
                result = validate(line if cut < 0 else line[:cut] + b"}")
            except pydantic.ValidationError as error:
                if line.endswith(b"\n") and line.strip():
                    fault = error.errors()[0]
                    raise HyperheurError(
                        f"{path}:{number}: this line is damaged ({' '.join([*map(str, fault['loc']), fault['msg']])}). "
                        "Delete it, and the experiment's command plays that game again."
                    ) from None
                continue
            if result.outcome == "error" and not _FAULT_KEY.search(line):  # Format 1 stored only the cause.
                result = replace(result, agents_fault=not _OUTSIDE_CAUSE.match(result.error or ""))
            yield result, line


def in_plan_order(results: list[Result], experiment: Experiment, folder: Path) -> list[Result]:
    """Refuses a result that the experiment does not name, and one that is there twice."""
    agents = {agent.label: place for place, agent in enumerate(experiment.agents)}
    pairs = [(game.name, level) for game in experiment.games for level in game.levels]
    levels = {pair: place for place, pair in enumerate(pairs)}
    placed = {}
    for result in results:
        agent, level = agents.get(result.agent), levels.get((result.game, result.level))
        if agent is None or level is None or not 1 <= result.run <= experiment.runs:
            raise HyperheurError(f"{folder / RESULTS_FILE}: {describe(result.key)} is not part of this experiment")
        place = (agent * len(levels) + level) * experiment.runs + result.run
        if place in placed:
            raise HyperheurError(f"{folder / RESULTS_FILE}: {describe(result.key)} is there twice; delete one line")
        placed[place] = result
    return [placed[place] for place in sorted(placed)]


def describe(key: Key) -> str:
    return "{} on {}, level {}, run {}".format(*key)


@functools.cache
def _adapter() -> pydantic.TypeAdapter[Result]:
    return pydantic.TypeAdapter(Result)
