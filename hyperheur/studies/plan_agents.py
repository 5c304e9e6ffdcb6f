"""The agents that a plan names: one for each combination of the settings that it sweeps."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import is_users, resolve_agent
from hyperheur.agents.user_agent import is_agent
from hyperheur.errors import HyperheurError
from hyperheur.runs.fingerprints import digest, fingerprint
from hyperheur.runs.heuristic import Heuristic
from hyperheur.runs.recorder import describe_primitives
from hyperheur.runs.reuse import TreeSource, implied_settings, move_trees
from hyperheur.settings import Settings
from hyperheur.studies.plan_games import PlannedGame, Stage
from hyperheur.studies.recipes import USERS_PRIMITIVES, Recipe, gp_key, recipe_for
from hyperheur.studies.records import AgentEntry, Carry
from hyperheur.studies.varied import flattened
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import format_tree, parse_tree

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
    notes: Sequence[str]  # how those trees' sprite types were rebound

    def with_entry(self, **changes: Any) -> PlannedAgent:
        return replace(self, entry=self.entry.model_copy(update=changes))


def plan_agents(written: Sequence[Any], folder: Path, games: list[PlannedGame], episodes: int) -> list[PlannedAgent]:
    """Each item is a name or an object, or a table of that and its settings. This runs the user's Python files."""
    if not all(isinstance(item, dict) or is_agent(item) for item in written):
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
    if isinstance(value, Heuristic):
        return f"{key}=tree-{digest(str(value))[:6]}"
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"


def _choices(table: Mapping[str, Any]) -> list[list[Any]]:
    choices = [value if type(value) is list else [value] for value in table.values()]
    for key, values in zip(table, choices, strict=True):
        if not values or not all(_is_plain(value) or _is_object(key, value) for value in values):
            raise HyperheurError(f"{key} must be a number, a word, true or false, or a list of those to sweep")
    return choices


def _is_object(key: str, value: Any) -> bool:
    return is_agent(value) if key in ("name", "agent") else key == "heuristic" and isinstance(value, Heuristic)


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
    if not is_agent(own.name):
        raise HyperheurError(f"{where}: name must be an agent's name, a file, or in Python an agent or its class")
    overrides = {key: value for key, value in values.items() if key not in _OwnKeys.model_fields}
    formula = ""
    if formula_key := gp_key(own.name, "formula"):
        formula = str(overrides.pop(formula_key, ""))  # It is read for each game, whose sprites it may name.
        for key, value in implied_settings(own.heuristic, is_frozen=not own.population_file).items():
            overrides.setdefault(gp_key(own.name, key), value)
    elif is_users(own.name) and own.population_file:
        raise HyperheurError(f"{where}: your own agent has no learner, so it takes no population")
    elif not is_users(own.name) and (own.heuristic or own.population_file):
        raise HyperheurError(f"{where}: this agent plays without trees, so it takes no heuristic or population")
    spec = resolve_agent(own.name, overrides, folder)
    if own.carry != "none" and not spec.learns:
        raise HyperheurError(f"{where}: {spec.label} does not learn, so it has no population to carry")

    recipe, fingerprints = recipe_for(own.name, overrides, folder, spec)
    fingerprints |= _sequences(own.carry, games, episodes)
    if spec.primitives:
        spec.primitives.compile_members()
        fingerprints["the primitive set or the templates"] = fingerprint(spec.primitives)
    formulas, notes = {}, list[str]()
    if formula or own.heuristic or own.population_file:
        primitives = spec.primitives or load_primitive_set(USERS_PRIMITIVES)
        for game in games:
            formulas[game.entry.name] = _first_trees(own, formula, primitives, game.stages[0], folder, notes)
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
    return PlannedAgent(entry, recipe, formulas, notes)


def _first_trees(
    own: _OwnKeys, formula: str, primitives: PrimitiveSet, stage: Stage, folder: Path, notes: list[str]
) -> tuple[str, ...]:
    """As formulas in that game's own words, which can travel to any worker. Any rebinding is added to `notes`."""
    game, given = stage.load(), (_located(own.heuristic, folder), _located(own.population_file, folder))
    try:
        trees, _ = move_trees(*given, game, primitives, tell=lambda line: notes.append(f"{stage.game}: {line}"))
        if formula:
            trees.append(parse_tree(formula, primitives.catalogue, game.type_names, "the setting formula"))
    except HyperheurError as error:
        raise HyperheurError(f"in {stage.game}: {error}") from None
    return tuple(format_tree(tree, game.type_names) for tree in trees)


def _located(source: Any, folder: Path) -> TreeSource | None:
    """A file is looked for under the plan's folder. Other text is a formula."""
    with suppress(OSError):  # A formula may be too long for a file's name.
        if source and isinstance(source, str) and (source.endswith((".txt", ".json")) or (folder / source).exists()):
            return folder / source
    return source or None


def _sequences(carry: Carry, games: Sequence[PlannedGame], episodes: int) -> dict[str, str]:
    """With a carried population, a result depends on what was played before it."""
    orders = {game.entry.name: game.entry.levels for game in games}
    if carry == "games":
        return {"the sequence of games and levels": digest(repr((orders, episodes)))}
    if carry == "levels":
        return {f"the sequence of {name}'s levels": digest(repr(levels)) for name, levels in orders.items()}
    return {}
