"""What a step costs on level 0 tiled ten times (5 across, 2 down), and whether `play` keeps its deadline there.

python experiments/large_levels.py GAMES --play boulderdash pacman > experiments/results/large-levels.csv
"""

import sys
from contextlib import closing
from itertools import islice, product
from statistics import fmean, median

import numpy as np
from benchmarking import benchmark_options, game_paths, tiled, write_table

import hyperheur
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import resolve_agent
from hyperheur.engine.benchmark import ROOT_INTERVAL, measure_speed
from hyperheur.runs.referee import Referee


def step_cost(game: hyperheur.Game) -> tuple[int, float]:
    """Nanoseconds a step, and the mean number of sprites other than immovables in the states that it starts from."""
    speed, state, counts = measure_speed(game, 1, seconds=0.05), game.start(1), []
    is_moving = np.array([not kind.values["is_static"] for kind in game.description.types])
    for letter in speed.actions:
        if state.tick % ROOT_INTERVAL == 0:
            counts.append(is_moving[state.sprites()["type"]].sum())
        state.advance(hyperheur.Action.from_letter(letter))
    return round(1e9 / speed.rollout), fmean(counts)


def main() -> None:
    parser = benchmark_options(__doc__, ["core"])
    parser.add_argument("--play", nargs="*", default=[], help="games to play for 150 ticks at 40 ms")
    options = parser.parse_args()
    rows = []
    for path in game_paths(options.games, options.sets):
        game = hyperheur.load_game(path)
        (usual, few), (large, many) = step_cost(game), step_cost(tiled(game))
        row = {"game": path.stem, "usual_ns": usual, "large_ns": large, "ratio": round(large / usual, 1)}
        rows.append(row | {"moving_sprites_ratio": round(many / few, 1)})
    write_table(rows)
    ratios = [row["ratio"] for row in rows]
    print(f"cost of a step: median {median(ratios)} times, most {max(ratios)}", file=sys.stderr)

    budget = Budget(40, "ms")
    for path, name in product(game_paths(options.games, options.play), ("gp", "gp-search")):
        with closing(resolve_agent(name, {}).make(budget, 1)) as agent:
            agent.prepare()
            referee = Referee(tiled(hyperheur.load_game(path)), 1, agent, budget)
            with closing(referee.play()) as moves:
                count = len(list(islice(moves, 150)))
        longest = 1000 * max(referee.decision_seconds)
        print(f"{path.stem}, {name}: {count} moves, {referee.overruns} late, longest {longest:.1f} ms", file=sys.stderr)


if __name__ == "__main__":
    main()
