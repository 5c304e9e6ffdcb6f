"""Time the engine beside the Java one, back to back, from the same root states.

    python experiments/engine_speed.py GAMES --probe COMMAND --sets core --levels 0 > experiments/results/engine.csv

GAMES holds gridphysics/, contphysics/ and sets.toml. COMMAND starts the Java probe, which reads jobs on standard input.
"""

import argparse
import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from game_sets import game_paths

import hyperheur
from hyperheur.engine.benchmark import measure_speed

SEED = 1
WARM_UP_JOBS = 4
# Python's copy-and-advance is held against Java's expand.
RATIOS = {"rollout": "rollout", "expand": "expand", "python": "expand"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", type=Path)
    parser.add_argument("--probe", required=True)
    parser.add_argument("--sets", nargs="+", default=["core"])
    parser.add_argument("--levels", nargs="+", type=int, default=[0])
    options = parser.parse_args()

    rows = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(shlex.split(options.probe), **pipes) as probe:
        for path in game_paths(options.games, options.sets):
            for level in options.levels:
                game = hyperheur.load_game(path, level)
                ours = measure_speed(game, SEED)
                job = "\t".join(["speed", *(source.name for source in game.sources), str(SEED), ours.actions])
                for _ in range(1 if rows else 1 + WARM_UP_JOBS):
                    print(job, file=probe.stdin)
                    java = json.loads(probe.stdout.readline())
                if "error" in java:
                    print(f"{path.stem} level {level}: Java failed with {java['error']}", file=sys.stderr)
                    continue
                row = {"game": path.stem, "level": level} | {name: getattr(ours, name) for name in RATIOS}
                row |= {f"java_{name}": java[name] for name in ("rollout", "expand")}
                rows.append(row | {f"{name}_ratio": round(row[name] / java[peer], 1) for name, peer in RATIOS.items()})

    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    for column in list(rows[0])[2:]:
        print(f"{column}: {geometric_mean(row[column] for row in rows):,.1f} (geometric mean)", file=sys.stderr)


if __name__ == "__main__":
    main()
