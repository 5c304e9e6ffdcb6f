"""How much a tree that evolved on levels 0 to 2 of a puzzle shortens the search on levels 3 and 4.

python experiments/puzzles.py GAMES
"""

import tempfile
from statistics import geometric_mean

from benchmarking import benchmark_options, game_paths, write_table

import hyperheur

# Core and practice games that turn on pushing, keys or tiles, and in which a blind search can take over 1,000 calls.
PUZZLES = [
    *("bait", "chipschallenge", "clusters", "cookmepasta", "doorkoban"),
    *("escape", "modality", "sokoban", "thecitadel", "watergame"),
]
CALLS, MOST_CALLS, SEED = 20_000_000, 5_000_000, 1502


def main() -> None:
    options, rows = benchmark_options(__doc__, PUZZLES).parse_args(), []
    for path in game_paths(options.games, options.sets):
        with tempfile.TemporaryDirectory() as scratch:
            study = {"runs": 1, "test_games": 1, "budget": "10calls", "workers": 1, "out": scratch}
            found = hyperheur.evolve(path, "default", agent="gp-search", calls=CALLS, seed=SEED, **study)
            champion = found.best_run("default").champion
        row, means = {"game": path.stem}, {}
        for name, tree in {"zero": "0", "score": "score", "evolved": champion}.items():
            solutions = list(hyperheur.solve(path, [3, 4], heuristic=tree, calls=MOST_CALLS))
            means[name] = geometric_mean(each.calls if each.solved else MOST_CALLS for each in solutions)
            row |= {f"{name}_solved": sum(each.solved for each in solutions), f"{name}_calls": round(means[name])}
        rows.append(row | {"cut": round(means["zero"] / means["evolved"], 1), "tree": champion})
    write_table(rows)


if __name__ == "__main__":
    main()
