"""The agents that `evolve` compares: one for each primitive set and each varied value, and then the controls."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hyperheur.agents.budget import Budget
from hyperheur.errors import HyperheurError
from hyperheur.studies.plan_agents import PlannedAgent, combinations, plan_agent, repeated, setting_words
from hyperheur.studies.plan_games import PlannedGame
from hyperheur.studies.recipes import gp_key
from hyperheur.studies.records import Limit
from hyperheur.studies.training import folder_name
from hyperheur.trees.set_files import load_primitive_set

MAX_VARIANTS, USUAL_GENERATIONS = 100, 20
_OPTIONS = ("agent", "primitives", "generations", "calls", "budget")
_NOT_OFFLINE = ("allowance", "carry", "label", "name")
_NOT_ON_WHOLE_LEVELS = ("coast", "endgame")


def plan_variants(
    options: Mapping[str, Any],
    settings: Mapping[str, Any],
    vary: Mapping[str, Any],
    controls: Sequence[Mapping[str, Any]],
    games: Sequence[PlannedGame],
    is_general: bool,
) -> list[PlannedAgent]:
    """`options` are the agent, a list of primitive sets, and the limits. A control changes the first variant."""
    is_by_rollouts = options["agent"] == "gp-paper" or any(key.endswith("whole_levels") for key in (*settings, *vary))
    for key in (*settings, *vary, *(key for control in controls for key in control)):
        if key.removeprefix("gp.") in _NOT_OFFLINE:
            raise HyperheurError(f"{key} is not a setting of evolve: it has no meaning for a GP run away from play")
        if key in settings and key.removeprefix("gp.") in _OPTIONS:
            raise HyperheurError(f"{key} is not a setting of evolve: use --{key.removeprefix('gp.')}")
        if key in vary and key.removeprefix("gp.") in _NOT_ON_WHOLE_LEVELS and not is_by_rollouts:
            raise HyperheurError(f"{key} has no effect on whole levels; to vary it, add --set whole_levels=false")
        if key in vary and (key in settings or (key == "primitives" and options[key])):
            raise HyperheurError(f"{key} is both set and varied; leave out one")
    lists = {"primitives": options["primitives"]} if options["primitives"] else {}
    lists |= {key: values if isinstance(values, list) else [values] for key, values in vary.items()}
    if "primitives" not in lists and (is_general or not (vary or controls)):
        lists = {"primitives": ["general"] if is_general else ["default", "paper"], **lists}
    if math.prod(map(len, lists.values())) + len(controls) > MAX_VARIANTS:
        raise HyperheurError(f"there are more variants than the limit of {MAX_VARIANTS}")
    swept = [key for key, values in lists.items() if key in vary or len(values) > 1]
    base = {key: value for key, value in options.items() if key != "primitives"} | dict(settings)
    chosen = [base | each for each in combinations(lists)]
    variants = [_variant(values, swept, games, is_general) for values in chosen]
    if not any(variant.entry.limit for variant in variants):
        raise HyperheurError(f"{variants[0].entry.name} plays without trees, so it can only be a control, as agent=...")
    for control in controls:
        fixed = {"generations": 0} if {"formula", "gp.formula", "heuristic"} & control.keys() else {}
        # Another agent would not know the first variant's settings, but it gets the same limits.
        first = {key: value for key, value in chosen[0].items() if key in _OPTIONS or "agent" not in control}
        keys = [key for key in swept if key in first and not fixed]
        added = _variant(first | fixed | dict(control), [*dict.fromkeys([*keys, *control])], games, is_general)
        variants.append(added.with_entry(is_control=True))
    if twice := repeated(folder_name(variant.entry.label).casefold() for variant in variants):
        raise HyperheurError(f"two variants are called {twice!r}; give each value once, and each set its own name")
    return variants


def require_call_budget(budget: str) -> None:
    if Budget.parse(budget).is_real_time:
        raise HyperheurError("evolve needs a call budget, such as 900calls, so that its results can be repeated")


def _variant(
    given: Mapping[str, Any], swept: list[str], games: Sequence[PlannedGame], is_general: bool
) -> PlannedAgent:
    values = dict(given)
    agent, primitives = values.pop("agent"), values.pop("primitives", None)
    limit = Limit.checked({key: values.pop(key) for key in Limit.model_fields}, "evolve")
    if primitives and (key := gp_key(agent, "primitives")):
        load_primitive_set(str(primitives))  # Here, so that a slip is not quoted as a whole path.
        values[key] = primitives
    try:
        planned = plan_agent(
            {"name": agent, **values}, [k for k in swept if k in values], [], "evolve", Path.cwd(), games
        )
    except HyperheurError as error:
        raise HyperheurError(f"with {primitives}: {error}" if "primitives" in swept else str(error)) from None
    entry = planned.entry
    if entry.budget:
        require_call_budget(entry.budget)
    if not entry.primitives:
        return planned.with_entry(varied={"agent": entry.label})
    if limit.generations == 0 and not planned.formulas:
        raise HyperheurError("the number of generations can be 0 only for a fixed formula, as with --set formula=score")
    if is_general:
        _require_no_sprites(planned, evolves=limit.generations != 0)
    generations = USUAL_GENERATIONS if limit.generations is None and limit.calls is None else limit.generations
    known = entry.varied | limit.model_dump() | {"agent": entry.name, "primitives": entry.primitives.name}
    varied = {key: known[key] for key in swept}
    words = [setting_words(key, given[key]) for key in swept if key != "primitives"]
    name = [] if generations == 0 and words else [entry.primitives.name]
    limit = Limit(generations=generations, calls=limit.calls if generations != 0 else None)
    return planned.with_entry(label=" ".join(name + words), varied=varied, learns=False, limit=limit)


def _require_no_sprites(variant: PlannedAgent, evolves: bool) -> None:
    """A sprite type means nothing in another game. A formula shows one as text in quotes."""
    primitives = variant.recipe.resolve().primitives
    assert primitives
    if evolves and (naming := [member.name for member in primitives.members if "SpriteType" in member.signature]):
        raise HyperheurError(
            f"a tree for other games cannot name sprites, but the set {primitives.name!r} has {', '.join(naming)}. "
            "Use --primitives general, or a set that extends it."
        )
    if any('"' in formula for formulas in variant.formulas.values() for formula in formulas):
        raise HyperheurError("a tree for other games cannot name sprites, but a given formula or population does")
