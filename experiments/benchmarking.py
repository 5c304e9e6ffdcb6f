"""What the benchmarks share.

GAMES is a folder with GVGAI's gridphysics/ and contphysics/, and a sets.toml of named lists of grid games.
COMMAND starts a probe of the Java engine, which answers each tab-separated job on standard input with a line of JSON.
"""

import argparse
import csv
import json
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import hyperheur

WARM_UP_JOBS = 4


def benchmark_options(description: str, sets: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, epilog=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("games", type=Path, metavar="GAMES")
    parser.add_argument("--probe", metavar="COMMAND")
    parser.add_argument("--sets", nargs="+", default=sets)
    return parser


class Probe:
    def __init__(self, command: str) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self._process, self._is_warm = subprocess.Popen(shlex.split(command), **pipes), False

    def ask(self, job: str, game: hyperheur.Game, seed: int, actions: str) -> dict:
        print(job, *(source.name for source in game.sources), seed, actions, sep="\t", file=self._process.stdin)
        return json.loads(self._process.stdout.readline())

    def speed(self, game: hyperheur.Game, seed: int, actions: str) -> dict:
        """Java's `rollout` and `expand`, with its JIT warm."""
        for _ in range(0 if self._is_warm else WARM_UP_JOBS):
            self.ask("speed", game, seed, actions)
        self._is_warm = True
        return self.ask("speed", game, seed, actions)

    def close(self) -> None:
        self._process.communicate()


def write_table(rows: list[dict]) -> None:
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


def game_paths(games: Path, names: list[str]) -> list[Path]:
    """Each name is a set of sets.toml, `core`, `grid`, `continuous`, or one grid game."""
    sets = tomllib.loads((games / "sets.toml").read_text())
    sets["core"] = [game for name, members in sets.items() if name != "unseen" for game in members]
    paths = {name: [games / "gridphysics" / f"{game}.txt" for game in members] for name, members in sets.items()}
    for name, folder in {"grid": "gridphysics", "continuous": "contphysics"}.items():
        # invest names an effect that does not exist.
        paths[name] = [
            path for path in (games / folder).glob("*.txt") if "_" not in path.stem and path.stem != "invest"
        ]
    chosen = {path for name in names for path in paths.get(name, [games / "gridphysics" / f"{name}.txt"])}
    return sorted(path.resolve() for path in chosen)
