"""hyperheur play"""

import sys
from contextlib import closing, suppress
from typing import Any

import click
lazy from rich.console import Console

from hyperheur.cli import options, viewing_options
from hyperheur.errors import HyperheurError
from hyperheur.runs.garbage import rare_garbage_collections
lazy from hyperheur.agents.human import BUDGET, HUMAN, HumanAgent, HumanSettings
lazy from hyperheur.runs.play import play
lazy from hyperheur.runs.reuse import is_on_disk
lazy from hyperheur.views.terminal.console import is_screen
lazy from hyperheur.views.terminal.human_play import HumanWatcher, Quit
lazy from hyperheur.views.terminal.keyboard import keyboard
lazy from hyperheur.views.terminal.watchers import JSONWatcher, LineWatcher, LiveWatcher


@click.command("play")
@click.argument("game", default="vault")
@click.option(
    "--level", "levels", metavar="N|FILE", multiple=True, help="Repeat it to carry the population on. [default: 0]"
)
@click.option(
    "--episodes", type=int, metavar="N", default=1, show_default=True, help="Play the levels N times, on new seeds."
)
@click.option(
    "--agent",
    metavar="NAME|FILE.py",
    default="gp",
    show_default=True,
    help="See `hyperheur list agents`; human is you.",
)
@click.option("--seed", type=int, metavar="N", help="Seeds the game and the agent. [default: drawn, and shown]")
@click.option("--budget", metavar="40ms|900calls", default="40ms", show_default=True, help="For each move.")
@click.option("--primitives", metavar="NAME|FILE", help="The primitive set. [default: the agent's]")
@click.option("--heuristic", metavar="FORMULA|FILE|RUN", help="Play by this tree, frozen.")
@click.option("--learn", is_flag=True, help="Go on learning from --heuristic.")
@click.option("--population", metavar="FILE|RUN", help="Start from this population, of this or another game.")
@options.bind
@options.settings
@options.games
@click.option("--out", metavar="DIR", default="runs", show_default=True, help="Each run gets a new folder in here.")
@options.as_json
@rare_garbage_collections()
def command(game: str, levels: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Play a game while GP learns how to.

    GAME is a file, or a name under --games, or a built-in game (by default, vault).

    \b
    Example:
      hyperheur play zelda --games GVGAI/examples --level 0 --level 1
      hyperheur play picnic --budget 900calls --seed 1 --set population=50 --json
      hyperheur play picnic --agent human
    """

    for key in ("heuristic", "population"):
        if choices[key] and is_on_disk(choices[key]):
            choices[key] = viewing_options.run_or_file(choices[key])
    if choices["agent"] == HUMAN:
        _play_by_keyboard(game, levels, as_json, choices)
        return
    console = Console()
    watcher = JSONWatcher() if as_json else LiveWatcher(console) if is_screen(console) else LineWatcher(sys.stdout)
    with closing(watcher):
        play(game, levels or 0, watcher=watcher, **choices)


def _play_by_keyboard(game: str, levels: tuple[str, ...], as_json: bool, choices: dict[str, Any]) -> None:

    if viewing_options.is_given("budget"):
        raise HyperheurError("a human has no budget; set the pace with --set clock=on|off and --set speed=N")
    agent = HumanAgent(HumanSettings.checked(choices["settings"], "settings of human"))
    choices |= {"agent": agent, "budget": BUDGET, "settings": {}}
    console = Console(stderr=as_json)
    if not (sys.stdin and sys.stdin.isatty() and is_screen(console)):
        raise HyperheurError("--agent human needs a terminal, for both the keys and the board")
    with (
        keyboard() as read_keys,
        closing(HumanWatcher(console, agent, read_keys, as_json)) as watcher,
        suppress(Quit),
    ):
        play(game, levels or 0, watcher=watcher, **choices)
