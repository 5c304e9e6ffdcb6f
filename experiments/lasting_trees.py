"""Does the tree that a won run hands back win the level again, frozen, on a new seed? Beside it, the last champion.

python experiments/lasting_trees.py GAMES
"""

import tempfile
import time
from functools import partial

from benchmarking import benchmark_options, game_paths, write_table

import hyperheur
from hyperheur.runs.play import Watcher

LEVEL, BUDGET, ALLOWANCE, SEED = 2, "600calls", 10_000, 1401


class Stopwatch(Watcher):
    """From the level's end until the tree is chosen."""

    seconds = 0.0

    def level_ended(self, result: object) -> None:
        self._ended = time.perf_counter()

    def tree_chosen(self, lasting: object) -> None:
        self.seconds = time.perf_counter() - self._ended


def main() -> None:
    options, rows = benchmark_options(__doc__, ["core"]).parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        hyperheur.play(budget=BUDGET, seed=SEED, out=scratch)  # so that no compiling is timed
        for path in game_paths(options.games, options.sets):
            play, watch = partial(hyperheur.play, path, LEVEL, budget=BUDGET, out=scratch), Stopwatch()
            run = play(seed=SEED, settings={"allowance": ALLOWANCE}, watcher=watch)
            row = {"game": path.stem, "run": run.episodes[0].outcome, "seconds": round(watch.seconds, 2)}
            for name, formula in (("lasting", run.formula), ("last_champion", run.champions[-1].formula)):
                row[name] = play(seed=SEED + 1, heuristic=formula).episodes[0].outcome if row["run"] == "win" else ""
            rows.append(row | {"size": len(run.tree(run.formula)), "formula": run.formula})
    write_table(rows)


if __name__ == "__main__":
    main()
