"""One GP run away from live play: demonstrations, evolution on them, and choosing the champion."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from pydantic import FiniteFloat

from hyperheur.agents.agent import derived_seed
from hyperheur.agents.catalogue import AgentSpec
from hyperheur.agents.gp_search import DeepSearchSettings
from hyperheur.errors import HyperheurError
from hyperheur.evolution.lasting import Effort, LastingSearch
from hyperheur.evolution.learner import Generation
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.search_cases import SearchCases
from hyperheur.runs.recorder import describe_generation
from hyperheur.runs.records import GenerationRecord, Record
from hyperheur.studies.teaching import Training, played_levels, solved_levels
from hyperheur.trees.tree import Tree

_TEACHING_SHARE, _USUAL_CALLS = 0.15, 10_000_000
_FIRST_ROUND_SEARCHES, _LEAST_SEARCH = 20_000, 2000  # A search in a race's first round gets this share of all calls.


class CurvePoint(Record):
    """One generation. Fitness on the run's fixed cases can be compared from one generation to the next."""

    race: GenerationRecord
    calls: int  # so far
    fixed_fitness: FiniteFloat  # of this generation's best tree
    champion_fitness: FiniteFloat  # the best fixed fitness so far
    champion_size: int


@dataclass(frozen=True)
class GPResult:
    champion: Tree
    last: Generation | None
    curve: list[CurvePoint]
    calls: int


def run_gp(
    spec: AgentSpec,
    training: Training,
    seed: int,
    *,
    generations: int | None,
    calls: int | None,
    seeds: Sequence[Tree] = (),
    on_generation: Callable[[CurvePoint], None],
) -> GPResult:
    """Stop at whichever limit comes first. `calls` bounds every simulated step, and None is no limit."""
    assert spec.gp and spec.primitives
    teaching, seeds = int(_TEACHING_SHARE * (calls or _USUAL_CALLS)), [*seeds, *spec.gp.given_trees(spec.primitives)]
    solves = isinstance(spec.gp, DeepSearchSettings) and spec.gp.solve
    puzzles, spent = solved_levels(training, spec.primitives, seed, teaching) if solves else ([], 0)
    levels = [[puzzle] for puzzle in puzzles if puzzle.has_won]
    if not levels:
        levels, cost = played_levels(training, seed, teaching)
        puzzles, spent = [], spent + cost
    lessons = Lessons(levels, spec.gp.survey, spec.gp.examples, derived_seed(seed, "lessons"))
    spent += lessons.calls
    effort, make_cases = Effort((calls or math.inf) - spent), None
    if puzzles:
        first_round = max((calls or 0) // _FIRST_ROUND_SEARCHES, _LEAST_SEARCH)
        make_cases = partial(SearchCases, spec.gp, puzzles, first_round, seed)
        effort = replace(effort, final_cases=max(effort.final_cases, len(puzzles))) if calls else effort
    search = LastingSearch(spec.gp, spec.primitives, lessons, seed, seeds, effort, make_cases)
    curve: list[CurvePoint] = []
    last, best = None, (-math.inf, 0)
    for step in islice(search.generations(), generations):
        last, best = step.generation, max(best, (step.fixed_fitness, -len(step.generation.population[0])))
        point = CurvePoint(
            race=describe_generation(last, 0, 0),
            calls=spent + search.calls,
            fixed_fitness=step.fixed_fitness,
            champion_fitness=best[0],
            champion_size=-best[1],
        )
        curve.append(point)
        on_generation(point)
    if not curve:
        raise HyperheurError(f"{calls:,} calls are too few for one generation; raise --calls")
    champion = search.champion()
    return GPResult(champion, last, curve, spent + search.calls)
