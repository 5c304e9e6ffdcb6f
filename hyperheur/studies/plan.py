"""An experiment's plan file, read and checked in full."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StrictInt

from hyperheur.agents.budget import Budget
from hyperheur.errors import HyperheurError
from hyperheur.files import read_text
from hyperheur.runs.arguments import MAX_LEVELS, checked_seed
from hyperheur.runs.fingerprints import code_versions
from hyperheur.runs.records import FORMAT
from hyperheur.settings import Settings, read_toml
from hyperheur.studies.plan_agents import PlannedAgent, plan_agents
from hyperheur.studies.plan_games import PlannedGame, plan_games
from hyperheur.studies.published import read_published
from hyperheur.studies.results import Experiment
from hyperheur.vgdl.library import Location

MAX_RUNS, MAX_RESULTS = 100_000, 5_000_000


def _level(level: Any) -> Any:
    if type(level) not in (int, str):
        raise ValueError("a level is a number or a file")
    return level


class _PlanFile(Settings):
    title: str = ""
    agents: list[Any] = Field(min_length=1)
    games: list[str] | None = None
    sets: dict[str, Annotated[list[str], Field(min_length=1)]] = Field({})
    levels: list[Annotated[Any, AfterValidator(_level)]] | None = Field(None, min_length=1, max_length=MAX_LEVELS)
    runs: StrictInt = Field(10, ge=1, le=MAX_RUNS)
    budget: str = "900calls"
    seed: StrictInt = 0
    published: str | None = None


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    agents: list[PlannedAgent]
    games: list[PlannedGame]
    published: str | None  # the file's text


def load_plan(plan: Location, games: Location | None = None, runs: int | None = None) -> Plan:
    """`runs` replaces the plan's own. This runs the Python files that the plan names."""
    path = Path(plan).expanduser()
    written = _PlanFile.checked(read_toml(path), str(path))
    if runs is not None and not (type(runs) is int and 1 <= runs <= MAX_RUNS):
        raise HyperheurError(f"the number of runs must be from 1 to {MAX_RUNS:,}, not {runs!r}")
    try:
        return _resolve(written, path, games, runs or written.runs)
    except HyperheurError as error:
        raise HyperheurError(f"{path}: {error}") from None
    except OSError as error:
        raise HyperheurError(f"{path}: {str(error.filename)[:200]}: cannot be read: {error.strerror}") from None


def _resolve(written: _PlanFile, path: Path, games: Location | None, runs: int) -> Plan:
    folder, budget, seed = path.parent.resolve(), Budget.parse(written.budget), checked_seed(written.seed)
    published = _checked_published(folder / written.published) if written.published else None
    names = list(written.sets) if written.games is None else written.games
    planned_games = plan_games(names, written.sets, written.levels, folder, games)
    agents = plan_agents(written.agents, folder, planned_games)
    experiment = Experiment(
        format=FORMAT,
        versions=code_versions(),
        title=written.title or path.stem,
        seed=seed,
        budget=str(budget),
        runs=runs,
        learner_has_own_core=budget.is_real_time and any(agent.entry.learns for agent in agents),
        agents=[agent.entry for agent in agents],
        games=[game.entry for game in planned_games],
    )
    if experiment.planned > MAX_RESULTS:
        raise HyperheurError(f"its {experiment.planned:,} games are over the limit of {MAX_RESULTS:,}")
    return Plan(experiment, agents, planned_games, published)


def _checked_published(path: Path) -> str:
    read_published(path)
    return read_text(path)
