"""What a step costs over a whole game, in which sprites have time to pile up. Nothing kills the wandering avatar.

python experiments/whole_games.py GAMES --sets lasers deflection --levels 0 2
"""

from itertools import product

from benchmarking import benchmark_options, game_paths, lasting, write_table

import hyperheur
from hyperheur.engine.benchmark import ROOT_COUNT, measure_rates, wander

SEED = 1


def step_costs(game: hyperheur.Game, ticks: int) -> dict[str, int]:
    """Nanoseconds a step, from states spread evenly over the game, and the size of the largest state."""
    _, states = wander(lasting(game, ticks), SEED, ticks)
    roots = states[:: -(-len(states) // ROOT_COUNT)]
    rollout, expand, _ = (round(1e9 / rate) for rate in measure_rates(roots, seconds=0.1))
    largest = max(len(root.packed) for root in roots)
    return {"ticks": len(states), "largest_bytes": largest, "rollout_ns": rollout, "expand_ns": expand}


def main() -> None:
    parser = benchmark_options(__doc__, ["core"])
    parser.add_argument("--levels", nargs="+", type=int, default=[0])
    parser.add_argument("--ticks", type=int, default=1000)
    options = parser.parse_args()
    write_table(
        [
            {"game": path.stem, "level": level} | step_costs(hyperheur.load_game(path, level), options.ticks)
            for path, level in product(game_paths(options.games, options.sets), options.levels)
        ]
    )


if __name__ == "__main__":
    main()
