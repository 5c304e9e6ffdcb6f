"""Choosing parents through DEAP's selection operators, or a user's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from deap import base, tools

from hyperheur.errors import HyperheurError
from hyperheur.evolution.individual import Individual
from hyperheur.trees.primitive_set import PrimitiveSet

Select = Callable[[list[Individual], int], list[Individual]]
Measure = Callable[[Individual], tuple[float, ...]]

BUILT_IN_SELECTIONS = ("tournament", "lexicase", "nsga2")


@dataclass(frozen=True)
class Selection:
    select: Select
    needs_every_case: bool  # If so, no tree drops out of a generation's race.


def selection_named(name: str, tournament: int, primitives: PrimitiveSet) -> Selection:
    """A plug-in's operator goes before a built-in one of the same name."""
    if name == "tournament":
        return Selection(partial(tools.selTournament, tournsize=tournament), False)
    if name in BUILT_IN_SELECTIONS and name not in primitives.hooks:
        operator, measure = (tools.selAutomaticEpsilonLexicase, _cases) if name == "lexicase" else (_nsga2, _objectives)
        return Selection(partial(_select_by, measure, operator), True)
    function = primitives.hook("selection", name, BUILT_IN_SELECTIONS)
    checked = partial(_checked, function)
    # DEAP's lexicase operators take each value of a fitness for a case, so they must be given the cases.
    if any("Lexicase" in used for used in _names_in(function.__code__)):
        return Selection(partial(_select_by, _cases, checked), True)
    return Selection(checked, primitives.hooks[name].needs_every_case)


def _names_in(code: Any) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if hasattr(inner, "co_names")))


def _cases(tree: Individual) -> tuple[float, ...]:
    return tuple(value for objectives in tree.results for value in objectives)


def _objectives(tree: Individual) -> tuple[float, ...]:
    return (*tree.objectives, -len(tree))


def _nsga2(individuals: list[Individual], count: int) -> list[Individual]:
    """Deb's binary tournaments, by front and then by crowding distance."""
    ranked = tools.selNSGA2(individuals, len(individuals))  # This gives each its crowding distance.
    for number, front in enumerate(tools.sortNondominated(ranked, len(ranked))):
        for tree in front:
            tree.standing = (-number, tree.fitness.crowding_dist)
    return list(tools.selTournament(ranked, count, 2, fit_attr="standing"))


@cache
def _maximising(count: int) -> type[base.Fitness]:
    return type("Maximising", (base.Fitness,), {"weights": (1.0,) * count})


def _select_by(measure: Measure, select: Select, individuals: list[Individual], count: int) -> list[Individual]:
    """Let `select` see copies whose fitness values are what `measure` gives."""
    originals = {}
    for tree in individuals:
        copy, values = tree.__deepcopy__(None), measure(tree)
        copy.fitness = _maximising(len(values))(values)
        originals[id(copy)] = copy, tree
    return [originals[id(copy)][1] for copy in select([copy for copy, _ in originals.values()], count)]


def _checked(select: Callable[..., Any], individuals: list[Individual], count: int) -> list[Individual]:
    try:
        chosen = list(select(list(individuals), count))
    except (Exception, SystemExit) as error:
        raise HyperheurError(f"the selection operator {select.__name__!r} failed: {error!r}") from error
    if len(chosen) != count or not all(isinstance(tree, Individual) for tree in chosen):
        raise HyperheurError(f"the selection operator {select.__name__!r} must return k of the individuals")
    return chosen
