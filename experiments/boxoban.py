"""Evolve a tree that leads the search on Boxoban's training levels, and count its calls on the test and hard ones.

python experiments/boxoban.py GAMES BOXOBAN --out experiments/results/boxoban

BOXOBAN holds four files of google-deepmind/boxoban-levels (Guez and others, 2018): train.txt (unfiltered/train/000),
train-medium.txt (medium/train/000), test.txt (unfiltered/test/000) and hard.txt (hard/000).
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import fmean, geometric_mean

from benchmarking import write_table

import hyperheur

GAME, CALLS, SEED, TRAINING_LEVELS = "realsokoban", 250_000_000, 1501, 250
TO_VGDL = str.maketrans("# .$@", "w.o*A")
VARIANTS = {"champion": {}, "random-search": {"newcomers": 1}}


def write_levels(source: Path, folder: Path, count: int | None = None) -> Path:
    folder.mkdir(exist_ok=True)
    for block in source.read_text().split(";")[1:][:count]:
        number, *rows = block.strip("\n").split("\n")
        (folder / f"{source.stem}-{int(number):03}.txt").write_text("\n".join(rows).translate(TO_VGDL) + "\n")
    return folder


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def evolve_tree(name: str, options: argparse.Namespace, scratch: Path) -> None:
    """A tree that is already stored is kept, so that the script can be stopped and run again."""
    if (stored := options.out / f"{name}.txt").exists():
        return
    for file in ("train.txt", "train-medium.txt"):
        levels = write_levels(options.boxoban / file, scratch / "training", TRAINING_LEVELS)
    began = cpu_seconds()
    study = {"level": levels, "test_level": 0, "test_games": 1, "runs": 1, "workers": 1, "out": scratch / name}
    found = hyperheur.evolve(
        GAME,
        "default",
        agent="gp-search",
        calls=CALLS,
        seed=SEED,
        settings=VARIANTS[name],
        games=options.games,
        **study,
    )
    stored.write_text(found.best_run("default").champion + "\n")
    print(f"# {name} took {cpu_seconds() - began:.0f} CPU seconds", flush=True)


def measure(heuristic: Path | str, levels: Path, games: Path) -> dict[str, object]:
    solutions = list(hyperheur.solve(GAME, levels, heuristic=heuristic, games=games, memory=8000))
    calls = [solution.calls for solution in solutions]
    return {
        "levels": len(solutions),
        "solved": sum(solution.solved for solution in solutions),
        "mean_calls": round(fmean(calls)),
        "geometric_mean_calls": round(geometric_mean(calls)),
        "most_calls": max(calls),
        "mean_moves": round(fmean(len(solution.actions) for solution in solutions)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", type=Path)
    parser.add_argument("boxoban", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--trees", nargs="+", default=[*VARIANTS, "0"], choices=[*VARIANTS, "0"])
    options, rows = parser.parse_args(), []
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        sets = [write_levels(options.boxoban / f"{name}.txt", Path(scratch, name)) for name in ("test", "hard")]
        for name in options.trees:
            if name in VARIANTS:
                evolve_tree(name, options, Path(scratch))
            heuristic = options.out / f"{name}.txt" if name in VARIANTS else name
            rows += [{"tree": name, "set": each.name} | measure(heuristic, each, options.games) for each in sets]
    write_table(rows)


if __name__ == "__main__":
    main()
