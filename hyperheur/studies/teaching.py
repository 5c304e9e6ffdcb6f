"""The demonstrations that a GP run learns from: games played by the deep search, or levels solved outright."""

import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from hyperheur.agents.agent import derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import resolve_agent
from hyperheur.engine.game import Game
from hyperheur.evolution.lessons import Demonstration
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Observation
from hyperheur.runs.demonstrations import RecordedEpisode
from hyperheur.runs.level_solver import USUAL_HEURISTIC, USUAL_MEMORY, LevelSolver
from hyperheur.runs.referee import Referee
from hyperheur.search.plan_replay import PlanReplay
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.text import parse_tree
from hyperheur.vgdl.actions import Action

# It names no sprites, so it leads the deep search in any game.
_TEACHER = {
    "formula": "10 * score + 10 * health - effort_to_collect - path_to_unvisited - danger",
    "generations": 0,
    "gather": False,
}
_TICKS_PLANNED_FOR = 1000
_MOST_LEVELS, _WINS_WANTED, _MOST_ATTEMPTS = 30, 2, 4
_PROBES, _PROBE_LENGTH = 3, 100


@dataclass(frozen=True)
class Training:
    """The levels may be of several games, and each is loaded as it is asked for. Episodes come from stored runs."""

    levels: Sequence[Game]
    episodes: Sequence[RecordedEpisode] = ()


def played_levels(training: Training, seed: int, calls: int) -> tuple[list[list[Demonstration]], int]:
    """Those of each level, and the calls that they took. The teacher plays the levels that have no stored episode."""
    recorded: dict[object, list[Demonstration]] = {}
    for episode in training.episodes:
        recorded.setdefault(episode.game.sources, []).append(episode.demonstration())
    untaught = [place for place in _taught_places(training, seed) if training.levels[place].sources not in recorded]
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


def solved_levels(
    training: Training, primitives: PrimitiveSet, seed: int, calls: int
) -> tuple[list[Demonstration], int]:
    """One for each level, which has a win if it was tried and solved, and the calls. Empty if chance plays a part."""
    tree = parse_tree(USUAL_HEURISTIC, primitives.catalogue, ())
    solver = LevelSolver(TreeEvaluator(primitives.catalogue, tree), USUAL_MEMORY)
    actions, spent, places = {}, 0, _taught_places(training, seed)
    for place in places:
        is_deterministic, cost = _probe(next(_replay(training, place, "")), derived_seed(seed, f"probe {place}"))
        spent += cost
        if not is_deterministic:
            return [], spent
    for done, place in enumerate(places):
        solution = solver.solve(training.levels[place], place, 0, max((calls - spent) // (len(places) - done), 1))
        actions[place], spent = solution.actions, spent + solution.calls
    plans = [actions.get(place, "") for place in range(len(training.levels))]
    return [
        Demonstration(partial(_replay, training, place, plan), bytes(map(Action.from_letter, plan)), bool(plan))
        for place, plan in enumerate(plans)
    ], spent


def _taught_places(training: Training, seed: int) -> list[int]:
    count = len(training.levels)
    return sorted(random.Random(derived_seed(seed, "levels")).sample(range(count), min(count, _MOST_LEVELS)))


def _replay(training: Training, place: int, actions: str) -> Iterator[Observation]:
    """The level is loaded only now, since a thousand do not fit in memory."""
    return RecordedEpisode(training.levels[place], 0, actions, bool(actions)).demonstration().replay()


def _probe(start: Observation, seed: int) -> tuple[bool, int]:
    """Whether random moves lead to the same states under two seeds, and the calls that it took to see."""
    model, draw = ForwardModel(start, seed), random.Random(seed)
    replay, histories = PlanReplay(model), set()
    for probe in range(_PROBES):
        actions = bytes(draw.choices(start.actions, k=_PROBE_LENGTH))
        for _ in range(2):
            replay.begin(actions, draw.getrandbits(60))
            replay.play(_PROBE_LENGTH)
            histories.add((probe, replay.history_key))
    return len(histories) == _PROBES, model.calls
