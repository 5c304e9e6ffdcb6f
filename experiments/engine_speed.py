"""Time the engine beside the Java one, back to back, from the same root states.

python experiments/engine_speed.py GAMES --probe COMMAND --sets grid --levels 0 3 > experiments/results/engine.csv
"""

import sys
from contextlib import closing
from itertools import product
from statistics import geometric_mean

from benchmarking import Probe, benchmark_options, game_paths, write_table

import hyperheur
from hyperheur.engine.benchmark import measure_speed

SEED = 1
CLOSE_RATIO, MOST_ROUNDS = 20, 7
# Python's copy-and-advance is held against Java's expand.
RATIOS = {"rollout": "rollout", "expand": "expand", "python": "expand"}


def best_rates(game: hyperheur.Game, probe: Probe) -> dict[str, int]:
    """A shared machine can halve its speed between the two timings, so close rows get more rounds.

    Each side keeps its best.
    """
    best: dict[str, int] = {}
    for round_number in range(MOST_ROUNDS):
        ours = measure_speed(game, SEED, seconds=0.1)
        java = probe.speed(game, SEED, ours.actions)
        if "error" in java:
            print(f"{game.sources[1].name}: Java failed with {java['error']}", file=sys.stderr)
            return {}
        rates = {name: getattr(ours, name) for name in RATIOS} | {
            f"java_{name}": java[name] for name in ("rollout", "expand")
        }
        best = {name: max(rate, best.get(name, 0)) for name, rate in rates.items()}
        if not round_number and ours.rollout > CLOSE_RATIO * java["rollout"]:
            break
    return best


def main() -> None:
    parser = benchmark_options(__doc__, ["core"])
    parser.add_argument("--levels", nargs="+", type=int, default=[0])
    options = parser.parse_args()

    rows = []
    with closing(Probe(options.probe)) as probe:
        for path, level in product(game_paths(options.games, options.sets), options.levels):
            if rates := best_rates(hyperheur.load_game(path, level), probe):
                ratios = {
                    f"{name}_ratio": round(rates[name] / rates[f"java_{peer}"], 1) for name, peer in RATIOS.items()
                }
                rows.append({"game": path.stem, "level": level} | rates | ratios)
    write_table(rows)
    for column in list(rows[0])[2:]:
        print(f"{column}: {geometric_mean(row[column] for row in rows):,.1f} (geometric mean)", file=sys.stderr)


if __name__ == "__main__":
    main()
