"""One GP run away from live play: demonstrations by the deep search, evolution on them, and choosing the champion."""

import math
import random
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from pydantic import FiniteFloat

from hyperheur.agents.agent import derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import AgentSpec, resolve_agent
from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError
from hyperheur.evolution.lasting import Effort, LastingSearch
from hyperheur.evolution.learner import Generation
from hyperheur.evolution.lessons import Demonstration, Lessons
from hyperheur.runs.demonstrations import RecordedEpisode
from hyperheur.runs.recorder import describe_generation
from hyperheur.runs.records import GenerationRecord, Record
from hyperheur.runs.referee import Referee
from hyperheur.trees.tree import Tree

# It names no sprites, so it leads the deep search in any game.
_TEACHER = {
    "formula": "10 * score + 10 * health - effort_to_collect - path_to_unvisited - danger",
    "generations": 0,
    "gather": False,
}
_TEACHING_SHARE, _USUAL_CALLS = 0.15, 10_000_000
_TICKS_PLANNED_FOR = 1000
_MOST_LEVELS, _WINS_WANTED, _MOST_ATTEMPTS = 30, 2, 4


@dataclass(frozen=True)
class Training:
    """The levels may be of several games, and each is loaded as it is asked for. Episodes come from stored runs."""

    levels: Sequence[Game]
    episodes: Sequence[RecordedEpisode] = ()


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
    levels, spent = _demonstrations(training, seed, int(_TEACHING_SHARE * (calls or _USUAL_CALLS)))
    lessons = Lessons(levels, spec.gp.survey, spec.gp.examples, derived_seed(seed, "lessons"))
    spent += lessons.calls
    seeds = [*seeds, *spec.gp.given_trees(spec.primitives)]
    search = LastingSearch(spec.gp, spec.primitives, lessons, seed, seeds, Effort((calls or math.inf) - spent))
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


def _demonstrations(training: Training, seed: int, calls: int) -> tuple[list[list[Demonstration]], int]:
    """Those of each level, and the calls that they took. The teacher plays the levels that have no stored episode."""
    recorded: dict[object, list[Demonstration]] = {}
    for episode in training.episodes:
        recorded.setdefault(episode.game.sources, []).append(episode.demonstration())
    count = len(training.levels)
    places = random.Random(derived_seed(seed, "levels")).sample(range(count), min(count, _MOST_LEVELS))
    untaught = [place for place in sorted(places) if training.levels[place].sources not in recorded]
    levels, spent = [shown[-_MOST_ATTEMPTS:] for shown in recorded.values()][:_MOST_LEVELS], 0
    for done, place in enumerate(untaught):
        share = (calls - spent) // (len(untaught) - done)
        shown, cost = _teach(training.levels[place], derived_seed(seed, f"teach {place}"), share)
        levels.append(shown)
        spent += cost
    return levels, spent


def _teach(game: Game, seed: int, calls: int) -> tuple[list[Demonstration], int]:
    shown: list[Demonstration] = []
    spent = 0
    for attempt in range(_MOST_ATTEMPTS):
        budget = Budget(max((calls - spent) // _TICKS_PLANNED_FOR, 1), "calls")
        game_seed = derived_seed(seed, f"attempt {attempt}") % 2**31
        with closing(resolve_agent("gp-search", _TEACHER).make(budget, game_seed)) as teacher:
            teacher.prepare()
            referee = Referee(game, game_seed, teacher, budget)
            with closing(referee.play()) as moves:
                for _ in moves:
                    if spent + referee.meter.calls + budget.amount > calls:
                        break
        spent += referee.meter.calls + len(referee.actions)
        shown.append(RecordedEpisode(game, game_seed, referee.letters, referee.outcome == "win").demonstration())
        if sum(each.has_won for each in shown) == _WINS_WANTED or spent > calls / 2:
            break
    return shown, spent
