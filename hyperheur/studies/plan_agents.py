"""The agents that a plan names: one for each combination of the settings that it sweeps."""

import inspect
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import AgentSpec, resolve_agent
from hyperheur.errors import HyperheurError
from hyperheur.runs.fingerprints import digest, fingerprint
from hyperheur.runs.recorder import describe_primitives
from hyperheur.runs.reuse import load_trees
from hyperheur.settings import Settings
from hyperheur.studies.plan_games import PlannedGame, Stage
from hyperheur.studies.recipes import Recipe, gp_key, recipe_for
from hyperheur.studies.records import AgentEntry, Carry
from hyperheur.studies.varied import flattened
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import Tree

MAX_AGENTS = 1000


class _OwnKeys(Settings):
    """The keys of an agent's table that are not its settings."""

    name: Any
    label: str = Field("", max_length=200)
    carry: Carry = "none"
    budget: str | None = None
    heuristic: Any = None
    population_file: str | None = None


@dataclass(frozen=True)
class PlannedAgent:
    entry: AgentEntry
    recipe: Recipe
    formulas: Mapping[str, tuple[str, ...]]  # the trees that it starts with, by game

    def with_entry(self, **changes: Any) -> "PlannedAgent":
        return replace(self, entry=self.entry.model_copy(update=changes))


def plan_agents(written: Sequence[Any], folder: Path, games: list[PlannedGame], episodes: int) -> list[PlannedAgent]:
    """Each item is a name or an object, or a table of that and its settings. This runs the user's Python files."""
    if not all(isinstance(item, str | dict) or _is_agent(item) for item in written):
        raise HyperheurError("each of the agents must be a name, or a table with a name and settings")
    dotted = (flattened(item) if isinstance(item, dict) else {"name": item} for item in written)
    tables = [{key.replace("-", "_"): value for key, value in table.items()} for table in dotted]
    if sum(math.prod(map(len, _choices(table))) for table in tables) > MAX_AGENTS:
        raise HyperheurError(f"with its sweeps, the plan has more than the limit of {MAX_AGENTS:,} agents")
    agents = []
    for number, table in enumerate(tables, 1):
        swept = [key for key, value in table.items() if type(value) is list]
        for values in combinations(table):
            shown = swept if table.get("label") else [key for key in table if key not in ("name", "label")]
            agents.append(plan_agent(values, swept, shown, f"agent {number}", folder, games, episodes))
    if twice := repeated(agent.entry.label for agent in agents):
        raise HyperheurError(f"two agents are called {twice!r}; give each a label of its own")
    return agents


def combinations(table: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    return (dict(zip(table, values, strict=True)) for values in itertools.product(*_choices(table)))


def repeated(names: Iterable[str]) -> str | None:
    return next((first for first, second in itertools.pairwise(sorted(names)) if first == second), None)


def setting_words(key: str, value: Any) -> str:
    """As a label shows it."""
    if isinstance(value, Tree):
        return f"{key}=tree-{digest(repr(value.key))[:6]}"
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"


def _is_agent(value: Any) -> bool:
    return issubclass(value if inspect.isclass(value) else type(value), Agent)


def _choices(table: Mapping[str, Any]) -> list[list[Any]]:
    choices = [value if type(value) is list else [value] for value in table.values()]
    for key, values in zip(table, choices, strict=True):
        if not values or not all(_is_plain(value) or _is_object(key, value) for value in values):
            raise HyperheurError(f"{key} must be a number, a word, true or false, or a list of those to sweep")
    return choices


def _is_object(key: str, value: Any) -> bool:
    return _is_agent(value) if key in ("name", "agent") else key == "heuristic" and isinstance(value, Tree)


def _is_plain(value: Any) -> bool:
    """A list within a sweep is one value, for a user's agent that takes a list."""
    return all(isinstance(item, str | int | float) for item in (value if isinstance(value, list) else [value]))


def plan_agent(
    values: Mapping[str, Any],
    swept: Sequence[str],
    shown: Sequence[str],
    where: str,
    folder: Path,
    games: Sequence[PlannedGame],
    episodes: int = 1,
) -> PlannedAgent:
    """The values of the `shown` keys are added to its label."""
    own = _OwnKeys.checked({key: values[key] for key in values if key in _OwnKeys.model_fields}, where)
    if not (isinstance(own.name, str) or _is_agent(own.name)):
        raise HyperheurError(f"{where}: name must be an agent's name, a file, or in Python an agent or its class")
    overrides = {key: value for key, value in values.items() if key not in _OwnKeys.model_fields}
    formula = ""
    if formula_key := gp_key(own.name, "formula"):
        formula = str(overrides.pop(formula_key, ""))  # It is read for each game, whose sprites it may name.
        if own.heuristic and not own.population_file:
            overrides.setdefault(gp_key(own.name, "generations"), 0)
    elif own.heuristic or own.population_file:
        raise HyperheurError(f"{where}: this agent plays without trees, so it takes no heuristic or population")
    spec = resolve_agent(own.name, overrides, folder)
    if own.carry != "none" and not spec.learns:
        raise HyperheurError(f"{where}: {spec.label} does not learn, so it has no population to carry")

    recipe, fingerprints = recipe_for(own.name, overrides, folder, spec)
    fingerprints |= _sequences(own.carry, games, episodes)
    if spec.primitives:
        spec.primitives.compile_members()
        fingerprints["the primitive set or the templates"] = fingerprint(spec.primitives)
    formulas = {}
    if formula or own.heuristic or own.population_file:
        formulas = {game.entry.name: _first_trees(own, formula, spec, game.stages[0], folder) for game in games}
        fingerprints |= {f"the given trees for {name}": digest(repr(each)) for name, each in formulas.items()}
    settings = spec.settings | ({formula_key: formula} if formula_key else {})
    words = {key: spec.label if key == "name" else values[key] for key in (*swept, *shown)}
    entry = AgentEntry(
        label=" ".join([own.label or spec.label, *(setting_words(key, words[key]) for key in shown)]),
        name=recipe.name,
        settings=settings,
        learns=spec.learns,
        carry=own.carry,
        budget=None if own.budget is None else str(Budget.parse(own.budget)),
        varied={key: settings.get(key, setting_words(key, words[key]).partition("=")[2]) for key in swept},
        primitives=describe_primitives(spec.primitives) if spec.primitives else None,
        fingerprints=fingerprints,
    )
    return PlannedAgent(entry, recipe, formulas)


def _first_trees(own: _OwnKeys, formula: str, spec: AgentSpec, stage: Stage, folder: Path) -> tuple[str, ...]:
    """As formulas in that game's own words, which can travel to any worker."""
    assert spec.primitives
    game, catalogue, trees = stage.load(), spec.primitives.catalogue, []
    try:
        if isinstance(own.heuristic, Tree):
            trees.append(own.heuristic)
        elif own.heuristic and _is_file(str(own.heuristic), folder):
            trees += load_trees(folder / own.heuristic, game, spec.primitives)[:1]
        elif own.heuristic:
            trees.append(parse_tree(str(own.heuristic), catalogue, game.type_names, "heuristic"))
        if own.population_file:
            trees += load_trees(folder / own.population_file, game, spec.primitives, whole_population=True)
        if formula:
            trees.append(parse_tree(formula, catalogue, game.type_names, "the setting formula"))
        return tuple(format_tree(tree, game.type_names) for tree in trees)
    except HyperheurError as error:
        raise HyperheurError(f"in {stage.game}: {error}") from None
    except IndexError:
        raise HyperheurError(f"in {stage.game}: the tree is another game's; give its file or its formula") from None


def _is_file(heuristic: str, folder: Path) -> bool:
    with suppress(OSError):  # A formula may be too long for a file's name.
        return heuristic.endswith((".txt", ".json")) or (folder / heuristic).exists()
    return False


def _sequences(carry: Carry, games: Sequence[PlannedGame], episodes: int) -> dict[str, str]:
    """With a carried population, a result depends on what was played before it."""
    orders = {game.entry.name: game.entry.levels for game in games}
    if carry == "games":
        return {"the sequence of games and levels": digest(repr((orders, episodes)))}
    if carry == "levels":
        return {f"the sequence of {name}'s levels": digest(repr(levels)) for name, levels in orders.items()}
    return {}
