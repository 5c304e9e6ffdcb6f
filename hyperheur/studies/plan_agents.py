"""The agents that a plan names: one for each combination of the settings that it sweeps."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field

from hyperheur.agents.catalogue import AgentSpec, resolve_agent
from hyperheur.errors import HyperheurError
from hyperheur.files import read_text
from hyperheur.runs.fingerprints import digest, fingerprint
from hyperheur.settings import Settings
from hyperheur.studies.plan_games import PlannedGame
from hyperheur.studies.results import AgentEntry, Carry

MAX_AGENTS = 1000


class _OwnKeys(Settings):
    """The keys of an agent's table that are not its settings."""

    name: str
    label: str = Field("", max_length=200)
    carry: Carry = "none"


@dataclass(frozen=True)
class Recipe:
    """How a worker makes an agent."""

    name: str
    overrides: str  # as JSON, so that a recipe can be hashed
    folder: str
    files: tuple[tuple[str, str], ...]  # the path and text of each user's file that it depends on

    def resolve(self) -> AgentSpec:
        for path, text in self.files:
            if read_text(Path(path)) != text:
                raise HyperheurError(f"{path} was edited while the experiment was running")
        return _resolved(self)


@lru_cache(MAX_AGENTS)
def _resolved(recipe: Recipe) -> AgentSpec:
    return resolve_agent(recipe.name, json.loads(recipe.overrides), Path(recipe.folder))


@dataclass(frozen=True)
class PlannedAgent:
    entry: AgentEntry
    recipe: Recipe


def plan_agents(written: Sequence[Any], folder: Path, games: list[PlannedGame]) -> list[PlannedAgent]:
    """Each item is a name, or a table of name, label, carry and settings. This runs the user's Python files."""
    if not all(isinstance(item, str | dict) for item in written):
        raise HyperheurError("each of the agents must be a name, or a table with a name and settings")
    tables = [{"name": item} if isinstance(item, str) else dict(_flattened(item)) for item in written]
    if sum(math.prod(map(len, _choices(table))) for table in tables) > MAX_AGENTS:
        raise HyperheurError(f"with its sweeps, the plan has more than the limit of {MAX_AGENTS:,} agents")
    agents: dict[str, PlannedAgent] = {}
    for number, table in enumerate(tables, 1):
        swept = [key for key, value in table.items() if isinstance(value, list)]
        for values in itertools.product(*_choices(table)):
            agent = _plan_agent(dict(zip(table, values, strict=True)), swept, f"agent {number}", folder, games)
            if agents.setdefault(agent.entry.label, agent) is not agent:
                raise HyperheurError(f"two agents are called {agent.entry.label!r}; give each a label of its own")
    return list(agents.values())


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key.replace("-", "_"), value


def _choices(table: Mapping[str, Any]) -> list[list[Any]]:
    choices = [value if isinstance(value, list) else [value] for value in table.values()]
    for key, values in zip(table, choices, strict=True):
        if not values or not all(map(_is_plain, values)):
            raise HyperheurError(f"{key} must be a number, a word, true or false, or a list of those to sweep")
    return choices


def _is_plain(value: Any) -> bool:
    """A list within a sweep is one value, for a user's agent that takes a list."""
    return all(isinstance(item, str | int | float) for item in (value if isinstance(value, list) else [value]))


def _plan_agent(
    values: dict[str, Any], swept: list[str], where: str, folder: Path, games: list[PlannedGame]
) -> PlannedAgent:
    own = _OwnKeys.checked({key: values[key] for key in values if key in _OwnKeys.model_fields}, where)
    overrides = {key: value for key, value in values.items() if key not in _OwnKeys.model_fields}
    spec = resolve_agent(own.name, overrides, folder)
    if own.carry != "none" and not spec.learns:
        raise HyperheurError(f"{where}: {own.name} does not learn, so it has no population to carry")
    shown = swept if own.label else [key for key in values if key != "name"]
    details = [f"{key}={str(values[key]).lower() if isinstance(values[key], bool) else values[key]}" for key in shown]

    files = tuple((str(path.resolve()), read_text(path)) for path in spec.files)
    fingerprints = {"the files": digest(repr(sorted(text for _, text in files)))} | _sequences(own.carry, games)
    if spec.primitives:
        spec.primitives.compile_members()
        fingerprints["the primitive set or the templates"] = fingerprint(spec.primitives)
    entry = AgentEntry(
        label=" ".join([own.label or spec.label, *details]),
        name=own.name,
        settings=spec.settings,
        learns=spec.learns,
        carry=own.carry,
        fingerprints=fingerprints,
    )
    return PlannedAgent(entry, Recipe(own.name, json.dumps(overrides), str(folder), files))


def _sequences(carry: Carry, games: list[PlannedGame]) -> dict[str, str]:
    """With a carried population, a result depends on what was played before it."""
    orders = {game.entry.name: game.entry.levels for game in games}
    if carry == "games":
        return {"the sequence of games and levels": digest(repr(orders))}
    if carry == "levels":
        return {f"the sequence of {name}'s levels": digest(repr(levels)) for name, levels in orders.items()}
    return {}
