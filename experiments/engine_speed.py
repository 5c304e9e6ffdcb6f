"""Time the engine beside the Java one, back to back, from the same root states.

python experiments/engine_speed.py GAMES --probe COMMAND --sets grid --levels 0 3 > experiments/results/engine.csv
"""

import sys
from contextlib import closing
from statistics import geometric_mean

from benchmarking import Probe, benchmark_options, game_paths, write_table

import hyperheur
from hyperheur.engine.benchmark import measure_speed

SEED = 1
# Python's copy-and-advance is held against Java's expand.
RATIOS = {"rollout": "rollout", "expand": "expand", "python": "expand"}


def main() -> None:
    parser = benchmark_options(__doc__, ["core"])
    parser.add_argument("--levels", nargs="+", type=int, default=[0])
    options = parser.parse_args()

    rows = []
    with closing(Probe(options.probe)) as probe:
        for path in game_paths(options.games, options.sets):
            for level in options.levels:
                game = hyperheur.load_game(path, level)
                ours = measure_speed(game, SEED, seconds=0.1)
                java = probe.speed(game, SEED, ours.actions)
                if "error" in java:
                    print(f"{path.stem} level {level}: Java failed with {java['error']}", file=sys.stderr)
                    continue
                row = {"game": path.stem, "level": level} | {name: getattr(ours, name) for name in RATIOS}
                row |= {f"java_{name}": java[name] for name in ("rollout", "expand")}
                rows.append(row | {f"{name}_ratio": round(row[name] / java[peer], 1) for name, peer in RATIOS.items()})
    write_table(rows)
    for column in list(rows[0])[2:]:
        print(f"{column}: {geometric_mean(row[column] for row in rows):,.1f} (geometric mean)", file=sys.stderr)


if __name__ == "__main__":
    main()
