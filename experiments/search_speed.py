"""Calls a second of the lookahead, the learner's rollouts, the beam and the best-first search, each led by two trees.

python experiments/search_speed.py GAMES --sets core practice > experiments/results/search-speed.csv
"""

import math
import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from benchmarking import benchmark_options, game_paths, write_table

import hyperheur
from hyperheur.engine.benchmark import wander
from hyperheur.model.clock import Clock
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Meter, Observation
from hyperheur.search.beam import GOING_ON, Beam
from hyperheur.search.best_first import SEARCHING, BestFirst
from hyperheur.search.lookahead import Lookahead, LookaheadSettings
from hyperheur.search.pace import Pace
from hyperheur.search.plan_replay import PlanReplay
from hyperheur.search.rollout import Manner, RolloutPlayer
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree

SEED, TICKS, ROOTS, CALLS = 1, 200, 4, 5000
SEARCHES = ("lookahead", "rollouts", "beam", "best_first")
GENERAL_TREE = "10 * score + 10 * health - effort_to_collect - path_to_unvisited - danger"
PARTICULAR_TREE = '3 * score - path_to("{0}") - 0.5 * effort_to_clear("{1}") + 2 * closeness("{2}") - 0.2 * visits'


class Searches:
    """Each search makes about CALLS calls, or stops sooner, from the state that was last observed."""

    def __init__(self, start: Observation) -> None:
        self.model, self._catalogue = ForwardModel(start, SEED, True), load_primitive_set("default").catalogue
        self._evaluator, settings = TreeEvaluator(self._catalogue), LookaheadSettings(3, True, False, 0.125)
        self._lookahead, self._pace = Lookahead(self.model, self._evaluator, settings), Pace(self.model)
        self._player = RolloutPlayer(self.model, self._evaluator, settings, True)
        self._beam, self._root = Beam(self.model, self._evaluator, 0.96), PlanReplay(self.model)
        self._best_first = BestFirst(self.model, self._evaluator, 100_000_000)

    def load(self, formula: str, names: list[str]) -> None:
        self._evaluator.load(parse_tree(formula, self._catalogue, names))

    def lookahead(self) -> None:
        self._pace.begin_move(Meter(limit=CALLS), Clock(math.inf))
        self._lookahead.mean_values(self._pace)

    def rollouts(self) -> None:
        self._player.begin(self.model.calls, Manner(70))
        self._player.play(CALLS)

    def beam(self) -> None:
        self._beam.begin(0b111111, b"")
        while self._beam.length < 30 and self._beam.deepen(CALLS, 40) == GOING_ON:
            pass

    def best_first(self) -> None:
        self._root.begin(b"", 0)
        self._best_first.begin(self._root.state, SEED, CALLS, False)
        stop_at = self.model.calls + CALLS
        while self._best_first.search(CALLS) == SEARCHING and self.model.calls < stop_at:
            pass


def measure(path: Path) -> dict[str, object]:
    game = hyperheur.load_game(path)
    states = wander(game, SEED, TICKS)[1]
    seen = [Observation(state, random.Random(SEED), Meter()) for state in states]
    searches, roots = Searches(seen[0]), []
    for tick, observation in enumerate(seen):
        searches.model.observe(observation)
        roots += [(observation, searches.model.memory)] if tick % (len(seen) // ROOTS + 1) == 0 else []
    names = [game.type_names[number] for number in roots[-1][1].seen_types if number]
    calls, seconds = Counter(), Counter()
    for formula in (GENERAL_TREE, PARTICULAR_TREE.format(*random.Random(SEED).choices(names, k=3))):
        searches.load(formula, game.type_names)
        for name in SEARCHES:
            for observation, memory in [roots[0], *roots]:  # The first is a warm-up.
                searches.model.observe(observation, memory)
                before, began = searches.model.calls, time.thread_time()
                while searches.model.calls < before + CALLS:
                    getattr(searches, name)()
                is_warm = (formula, name) in calls
                calls[formula, name] += is_warm * (searches.model.calls - before)
                seconds[formula, name] += is_warm * (time.thread_time() - began)
    rates = {name: [calls[key] / seconds[key] for key in calls if name in key] for name in SEARCHES}
    return {"game": path.stem} | {name: round(geometric_mean(each)) for name, each in rates.items()}


def main() -> None:
    options = benchmark_options(__doc__, ["core", "practice"]).parse_args()
    write_table(rows := [measure(path) for path in game_paths(options.games, options.sets)])
    for name in SEARCHES:
        print(f"{name}: {geometric_mean(row[name] for row in rows):,.0f} (geometric mean)", file=sys.stderr)


if __name__ == "__main__":
    main()
