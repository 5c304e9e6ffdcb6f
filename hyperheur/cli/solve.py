"""hyperheur solve"""

from typing import Any
lazy from pathlib import Path

import click

from hyperheur.cli import options, viewing_options
from hyperheur.errors import HyperheurError
lazy from hyperheur.engine.game import load_game
lazy from hyperheur.runs.replays import winning_log
lazy from hyperheur.runs.reuse import is_on_disk
lazy from hyperheur.studies.solving import solve
lazy from hyperheur.views.exports.outputs import output_path, write_outputs
lazy from hyperheur.views.terminal.solutions import SearchProgress, describe, json_line, summary


@click.command("solve")
@click.argument("game")
@click.option(
    "--level", metavar="N|FILE|DIR", multiple=True, help="A folder stands for its files. Repeatable. [default: 0]"
)
@click.option("--heuristic", metavar="FORMULA|FILE|RUN", help="The tree that leads the search. [default: score]")
@click.option("--primitives", metavar="NAME|FILE", help="The primitive set, if the tree has templates of your own.")
@options.bind
@click.option("--calls", type=int, metavar="N", help="The most simulated steps for a level. [default: no limit]")
@click.option("--memory", metavar="MB", default=1000, show_default=True, help="The most that the search may fill.")
@click.option("--seed", metavar="N", default=0, show_default=True, help="The game's seed, with which a plan wins.")
@options.games
@click.option("--log", metavar="FILE", help="Write the win of one level as an action log, for `replay` or GVGAI.")
@viewing_options.force
@options.as_json
def command(game: str, level: tuple[str, ...], log: str | None, force: bool, as_json: bool, **choices: Any) -> None:
    """Find out whether a level can be won, in how many steps of search, and by which moves.

    \b
    Example:
      hyperheur solve roller --level 0 --level 1
      hyperheur solve realsokoban --games GVGAI/examples --level puzzles/ --heuristic champion.txt --json
    """

    log_path = output_path(log, [], force) if log else None
    if log and (len(level) > 1 or any(Path(each).is_dir() and not each.isdigit() for each in level)):
        raise HyperheurError("--log takes the win of one level; for several, use --json")
    if choices["heuristic"] and is_on_disk(choices["heuristic"]):
        choices["heuristic"] = viewing_options.run_or_file(choices["heuristic"])
    found, progress = [], SearchProgress()
    try:
        for solution in solve(game, level or 0, progress=progress.show, **choices):
            progress.clear()
            click.echo(json_line(solution) if as_json else describe(solution))
            found.append(solution)
    finally:
        progress.clear()
    if len(found) > 1:
        click.echo(summary(found), err=as_json)
    if log_path and not found[0].solved:
        raise HyperheurError(f"{log_path}: not written, since no win was found")
    if log_path:
        played = load_game(game, found[0].level, games=choices["games"])
        write_outputs({log_path: winning_log(played, found[0].seed, found[0].actions)})
