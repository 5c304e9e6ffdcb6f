"""What the benchmarks share.

GAMES is a folder with GVGAI's gridphysics/ and contphysics/.
COMMAND starts a probe of the Java engine, which answers each tab-separated job on standard input with a line of JSON.
"""

import argparse
import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import hyperheur
from hyperheur.arena.experiments.plan_games import members_of, sets_under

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
    """Each name is a set of sets.toml, `grid`, `continuous`, or one grid game."""
    sets, chosen = sets_under(Path(__file__).parent), set()
    for name in names:
        if folder := {"grid": "gridphysics", "continuous": "contphysics"}.get(name):
            # invest names an effect that does not exist.
            chosen |= {
                path for path in (games / folder).glob("*.txt") if "_" not in path.stem and path.stem != "invest"
            }
        else:
            chosen |= {games / "gridphysics" / f"{game}.txt" for game in members_of(name, sets)}
    return sorted(path.resolve() for path in chosen)
