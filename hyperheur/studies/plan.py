"""An experiment's plan, from a file or a dict, read and checked in full."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
from hyperheur.studies.plan_games import PlannedGame, find_games, planned_game, read_stages
from hyperheur.studies.published import read_published
from hyperheur.studies.records import Experiment
from hyperheur.studies.training import TrainingSet
from hyperheur.vgdl.library import Location

MAX_RUNS, MAX_EPISODES, MAX_RESULTS = 100_000, 1000, 5_000_000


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
    episodes: StrictInt = Field(1, ge=1, le=MAX_EPISODES)
    budget: str = "900calls"
    seed: StrictInt = 0
    published: str | None = None


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    agents: list[PlannedAgent]
    games: list[PlannedGame]
    published: str | None = None  # the file's text
    training: Mapping[str, TrainingSet] = field(default_factory=dict)  # by the game that its champions are tested on


def load_plan(plan: Location | Mapping[str, Any], games: Location | None = None, runs: int | None = None) -> Plan:
    """`runs` replaces the plan's own. This runs the Python files that the plan names."""
    path = Path("plan") if isinstance(plan, Mapping) else Path(plan).expanduser()
    written = _PlanFile.checked(as_in_toml(plan) if isinstance(plan, Mapping) else read_toml(path), str(path))
    runs = written.runs if runs is None else checked_count("runs", runs, MAX_RUNS)
    try:
        return _resolve(written, path, games, runs)
    except HyperheurError as error:
        raise HyperheurError(f"{path}: {error}") from None
    except OSError as error:
        raise HyperheurError(f"{path}: {str(error.filename)[:200]}: cannot be read: {error.strerror}") from None


def as_in_toml(value: Any) -> Any:
    """With paths as text, and tuples and ranges as lists."""
    if isinstance(value, Mapping):
        return {str(key): as_in_toml(item) for key, item in value.items()}
    if type(value) in (list, tuple, range):
        return list(map(as_in_toml, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def checked_count(what: str, count: int, most: int) -> int:
    if not (type(count) is int and 1 <= count <= most):
        raise HyperheurError(f"the number of {what} must be from 1 to {most:,}, not {count!r}")
    return count


def experiment_of(
    agents: Sequence[PlannedAgent], games: Sequence[PlannedGame], budget: str, seed: int, **fields: Any
) -> Experiment:
    entries = [agent.entry for agent in agents]
    experiment = Experiment(
        format=FORMAT,
        versions=code_versions(),
        seed=checked_seed(seed),
        budget=str(Budget.parse(budget)),
        learner_has_own_core=any(each.learns and Budget.parse(each.budget or budget).is_real_time for each in entries),
        agents=entries,
        games=[game.entry for game in games],
        **fields,
    )
    if experiment.planned > MAX_RESULTS:
        raise HyperheurError(f"its {experiment.planned:,} games are over the limit of {MAX_RESULTS:,}")
    return experiment


def _resolve(written: _PlanFile, path: Path, games: Location | None, runs: int) -> Plan:
    folder = path.parent
    published = _checked_published(folder / written.published) if written.published else None
    found = find_games(list(written.sets) if written.games is None else written.games, written.sets, folder, games)
    planned = [planned_game(read_stages(file, written.levels or (), folder), sets) for file, sets in found.items()]
    agents = plan_agents(written.agents, folder.resolve(), planned, written.episodes)
    fields = {"title": written.title or path.stem, "runs": runs, "episodes": written.episodes}
    return Plan(experiment_of(agents, planned, written.budget, written.seed, **fields), agents, planned, published)


def _checked_published(path: Path) -> str:
    read_published(path)
    return read_text(path)
