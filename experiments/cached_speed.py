"""Scoring evolved trees on cached values, beside pyoperon on the same sums and rows.

python experiments/cached_speed.py GAMES --python PYTHON > experiments/results/cached-speed.csv

PYTHON is an interpreter that has pyoperon, which need not be ours.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from benchmarking import benchmark_options, game_paths, write_table
from operon_peer import seconds_for

import hyperheur
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.ranking import Ranking, weight_and_measure
from hyperheur.evolution.settings import GPSettings
from hyperheur.runs.demonstrations import RecordedEpisode
from hyperheur.trees.branches import Branch

SEED = 1
GAMES = ["boulderdash", "butterflies", "frogs", "portals", "sokoban", "zelda"]


def measure(path: Path, python: str, scratch: Path) -> dict[str, object]:
    """The trees are the champions of one game, and the rows are the examples that `evolve` would draw from it."""
    run = hyperheur.play(path, seed=SEED, budget="600calls", settings={"allowance": 10_000}, out=scratch)
    played = run.episodes[0]
    shown = RecordedEpisode(run.game(), played.seed, played.actions, played.outcome == "win").demonstration()
    ranking = Ranking(Lessons([[shown]], True, GPSettings().examples, SEED).examples, run.catalogue)
    trees = [Branch.of(run.tree(formula)).terms() for formula in run.moves_by_formula()]
    sums = [kept for terms in trees if (kept := [term for term in terms if ranking.decides(term)])]
    scaled = [[weight_and_measure(term) for term in terms] for terms in sums]
    columns = {measure.key: ranking.column(measure) for terms in scaled for _, measure in terms}
    places = {key: place for place, key in enumerate(columns)}
    task = [[(weight, places[measure.key]) for weight, measure in terms] for terms in scaled]
    expected = np.stack([ranking.sum_of(terms) for terms in sums])
    np.savez(scratch / "task.npz", columns=np.stack(list(columns.values())), sums=json.dumps(task), expected=expected)

    ours = seconds_for(lambda: [ranking.sum_of(terms) for terms in sums])
    peer = [python, Path(__file__).with_name("operon_peer.py"), scratch / "task.npz"]
    theirs = float(subprocess.run(peer, check=True, stdout=subprocess.PIPE).stdout)
    sizes = {"trees": len(sums), "terms": round(sum(map(len, sums)) / len(sums), 1), "rows": expected.shape[1]}
    rates = {"ours": round(len(sums) / ours), "operon": round(len(sums) / theirs), "ratio": round(theirs / ours, 2)}
    return {"game": path.stem} | sizes | rates


def main() -> None:
    parser = benchmark_options(__doc__, GAMES)
    parser.add_argument("--python", required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(path, options.python, Path(scratch)) for path in game_paths(options.games, options.sets)]
    write_table(rows)
    print(f"ratio: {geometric_mean(row['ratio'] for row in rows):.2f} (geometric mean)", file=sys.stderr)


if __name__ == "__main__":
    main()
