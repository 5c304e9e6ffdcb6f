"""What the benchmarks share.

GAMES is a folder with GVGAI's gridphysics/ and contphysics/.
COMMAND starts a probe of the Java engine, which answers each tab-separated job on standard input with a line of JSON.
"""

import argparse
import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import hyperheur
from hyperheur.studies.plan_games import members_of, sets_under
from hyperheur.vgdl.source import Source

WARM_UP_JOBS = 4
ACROSS, DOWN = 5, 2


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


def tiled(game: hyperheur.Game) -> hyperheur.Game:
    """With the same cell size, so that sprites move as before. Only the first avatar is placed."""
    rules, level = game.sources
    rows = [row.ljust(game.columns)[: game.columns] * ACROSS for row in level.text.strip("\n").split("\n")]
    text = rules.text.replace("BasicGame", f"BasicGame square_size={game.block_size}", 1)
    return hyperheur.Game(Source(rules.name, text), Source(level.name, "\n".join(rows * DOWN)))


def lasting(game: hyperheur.Game, ticks: int) -> hyperheur.Game:
    """Nothing kills the avatar, and only the clock ends the game."""
    rules, level = game.sources
    text = re.sub(r"(?m)^\s*avatar .*>\s*(kill|subtractHealth).*$", "", rules.text)
    text = re.sub(r"(?m)^([ \t]*)(\w*Counter\w*|Timeout) .*$", rf"\1Timeout limit={ticks - 1} win=False", text)
    return hyperheur.Game(Source(rules.name, text), level)


def saved(game: hyperheur.Game, name: str) -> str:
    for file, source in zip((f"{name}.txt", f"{name}_lvl0.txt"), game.sources, strict=True):
        Path(file).write_text(source.text, encoding="utf-8")
    return f"{name}.txt"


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
