"""What the constants of gp-search's searches, survey and fitness are worth: each is changed in a copy of the package.

python experiments/constants.py GAMES > experiments/results/constants.csv
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import cache_from_source
from pathlib import Path

from benchmarking import benchmark_options, write_table

import hyperheur

HERE = Path(__file__).resolve().parent
# A label, and then a file of the package, some text in it, and what takes its place.
CHANGES = {
    "nothing": ("__init__.py", "", ""),
    "no traps": ("search/death_check.py", "_TRAP_WEIGHT = 0.25", "_TRAP_WEIGHT = 0"),
    "no wounds": ("search/death_check.py", "_WOUND_WEIGHT = 0.05", "_WOUND_WEIGHT = 0"),
    "no rare deaths": ("search/death_check.py", "_RARE = 0.06", "_RARE = 0"),
    "no daring": ("agents/gp_search.py", "_DARING_AT_THE_END = 0.3", "_DARING_AT_THE_END = 0"),
    "no second chances": ("agents/gp_search.py", "_SECOND_CHANCES = 2", "_SECOND_CHANCES = 0"),
    "no last resort": ("agents/gp_search.py", "status == DIED_OUT and vetoed", "False"),
    "patience of 30": ("agents/gp_search.py", "patience: int = Field(100", "patience: int = Field(30"),
    "a longer wait in short games": ("search/solver.py", "= 900, 0.1", "= 900, 0.25"),
    "ten times the stake": ("search/gathering.py", "_STAKE = 0.02", "_STAKE = 0.2"),
    "no niches": ("search/beam.py", "quarter >= _NICHES or", "True or"),
    "no obstacle cost": ("model/survey.py", "OBSTACLE_COST = 8", "OBSTACLE_COST = 0"),
    "only the last contact": ("model/survey.py", "_LEARNING_RATE = 0.25", "_LEARNING_RATE = 1.0"),
    "no discovery": ("primitives/fitness_functions.py", "20 * discovery", "0"),
    "no clearing": ("primitives/fitness_functions.py", "40 * rollout.cleared", "0"),
    "no prospects": ("primitives/fitness_functions.py", "+ _prospects(rollout)", ""),
}


def rewrite(file: Path, text: str) -> None:
    """Its time stays, so that compiled code is found again. Python would then take the old bytecode too."""
    times = file.stat()
    file.write_text(text, encoding="utf-8")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    Path(cache_from_source(file)).unlink(missing_ok=True)


def play_changed(scratch: Path, games: Path, label: str) -> dict:
    name, old, new = CHANGES[label]
    file, out = scratch / "hyperheur" / name, scratch / "results" / label
    text = file.read_text(encoding="utf-8")
    if old and text.count(old) != 1:
        sys.exit(f"{name} must hold {old!r} once")
    rewrite(file, text.replace(old, new))
    command = [sys.executable, "-m", "hyperheur", "experiment", HERE / "constants.toml", "--games", games, "--out", out]
    subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    rewrite(file, text)
    return {(each.game, each.level): each for each in hyperheur.load_results(out).results}


def main() -> None:
    games, rows = benchmark_options(__doc__, []).parse_args().games.resolve(), []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        shutil.copytree(HERE.parent / "hyperheur", scratch / "hyperheur")
        for plug_ins in ("templates", "primitives"):
            shutil.copytree(HERE.parent / plug_ins, scratch / "hyperheur" / plug_ins)
        usual = None
        for label in CHANGES:
            played = play_changed(scratch, games, label)
            usual = usual or played
            wins, usual_wins = ({key for key in each if each[key].outcome == "win"} for each in (played, usual))
            counts = {"wins": len(wins), "gained": len(wins - usual_wins), "lost": len(usual_wins - wins)}
            differing = sum(played[key].actions != usual[key].actions for key in played)
            rows.append({"change": label, "games": len(played), "differing": differing} | counts)
            print(rows[-1], file=sys.stderr)
    write_table(rows)


if __name__ == "__main__":
    main()
