"""hyperheur play"""

import sys
from contextlib import closing
from typing import Any

import click

from hyperheur.cli import options, viewing_options


@click.command("play")
@click.argument("game", default="vault")
@click.option(
    "--level", "levels", metavar="N|FILE", multiple=True, help="Repeat it to carry the population on. [default: 0]"
)
@click.option("--agent", metavar="NAME|FILE.py", default="gp", show_default=True, help="See `hyperheur list agents`.")
@click.option("--seed", type=int, metavar="N", help="Seeds the game and the agent. [default: drawn, and shown]")
@click.option("--budget", metavar="40ms|900calls", default="40ms", show_default=True, help="For each move.")
@click.option("--primitives", metavar="NAME|FILE", help="The primitive set. [default: the agent's]")
@click.option("--heuristic", metavar="FILE|RUN", help="Play by this tree, frozen.")
@click.option("--learn", is_flag=True, help="Go on learning from --heuristic.")
@click.option("--population", metavar="FILE|RUN", help="Start from this population, of this or another game.")
@options.settings
@options.games
@click.option("--out", metavar="DIR", default="runs", show_default=True, help="Each run gets a new folder in here.")
@options.as_json
def command(game: str, levels: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Play a game while GP learns how to.

    GAME is a file, or a name under --games, or a built-in game (by default, vault).

    \b
    Example:
      hyperheur play zelda --games GVGAI/examples --level 0 --level 1
      hyperheur play picnic --budget 900calls --seed 1 --set population=50 --json
    """
    from rich.console import Console

    from hyperheur.runs.play import play
    from hyperheur.views.terminal.console import is_screen
    from hyperheur.views.terminal.watchers import JSONWatcher, LineWatcher, LiveWatcher

    choices |= {key: viewing_options.run_or_file(choices[key]) for key in ("heuristic", "population") if choices[key]}
    console = Console()
    watcher = JSONWatcher() if as_json else LiveWatcher(console) if is_screen(console) else LineWatcher(sys.stdout)
    with closing(watcher):
        play(game, levels or 0, watcher=watcher, **choices)
