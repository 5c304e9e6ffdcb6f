"""hyperheur bench"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from hyperheur.cli import options
lazy from hyperheur.engine.benchmark import measure_speed
lazy from hyperheur.engine.game import load_game
lazy from hyperheur.vgdl.library import BUILT_IN, games_under, level_label


@click.group("bench")
def command() -> None:
    """Measure speed on this machine.

    \b
    Example:
      hyperheur bench engine
    """


@command.command()
@click.argument("names", metavar="[GAME]...", nargs=-1)
@options.level
@click.option("--seed", type=int, metavar="N", default=1, show_default=True, help="Seeds the game and the actions.")
@options.games
@options.as_json
def engine(names: tuple[str, ...], level: str, seed: int, games: str | None, as_json: bool) -> None:
    """Simulated steps per CPU second; by default, of the built-in games.

    rollout is one copy and up to 14 random steps. expand is one copy and one step. python is expand through
    State.copy and State.advance. Each starts from every 20th state of up to 200 random actions.

    \b
    Example:
      hyperheur bench engine zelda pacman --games GVGAI/examples --level 3
    """

    names = names or tuple(str(paths[0]) for paths in games_under(BUILT_IN).values())
    for number, name in enumerate(names):
        game = load_game(name, level, games=games)
        stem, speed = Path(game.sources[0].name).stem, measure_speed(game, seed)
        if as_json:
            click.echo(json.dumps({"game": stem, "level": level_label(level), "seed": seed, **asdict(speed)}))
            continue
        if number == 0:
            click.echo(f"{'steps a second':<22}{'rollout':>12}{'expand':>12}{'python':>12}")
        click.echo(f"{stem:<22}{speed.rollout:>12,}{speed.expand:>12,}{speed.python:>12,}")
