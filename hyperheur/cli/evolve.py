"""hyperheur evolve"""

import sys
from typing import Any

import click

from hyperheur.cli import options


@click.command("evolve")
@click.argument("source", metavar="RUN|GAME")
@click.option(
    "--primitives",
    metavar="NAME|FILE",
    multiple=True,
    default=("default", "paper"),
    show_default=True,
    help="A primitive set. Repeat it to compare.",
)
@click.option("--generations", metavar="N", default=20, show_default=True, help="In each run.")
@click.option("--runs", metavar="N", default=10, show_default=True, help="Independent GP runs of each set.")
@click.option(
    "--level",
    metavar="N|FILE",
    multiple=True,
    help="A level to evolve on. Repeatable. [default: all but the last third]",
)
@click.option(
    "--test-level", metavar="N|FILE", multiple=True, help="A level to test on. Repeatable. [default: the rest]"
)
@click.option("--test-games", metavar="N", default=5, show_default=True, help="For each champion on each test level.")
@click.option("--budget", metavar="CALLS", default="900calls", show_default=True, help="For each move of a test game.")
@click.option("--agent", metavar="NAME", default="gp", show_default=True, help="Whose GP settings to start from.")
@click.option("--seed", metavar="N", default=0, show_default=True, help="Seeds the runs and the games.")
@options.settings
@options.games
@click.option(
    "--out", metavar="DIR", help="The folder to fill or resume. [default: under runs/, named by the settings]"
)
@click.option("--workers", type=int, metavar="N", help="Processes; results do not depend on it. [default: one a core]")
@options.as_json
def command(as_json: bool, **choices: Any) -> None:
    """Rerun GP offline, and compare primitive sets.

    Trees evolve on the states of a recorded RUN, or on a GAME's levels. Each run's champion then plays other levels
    and seeds. If the command is stopped, the same command resumes.

    \b
    Example:
      hyperheur evolve vault --primitives default --primitives minimal
      hyperheur evolve runs/vault-gp-20270102-120000 --primitives mine.toml --set population=100
    """
    from rich.console import Console

    from hyperheur.studies.offline.evolve import evolve
    from hyperheur.views.terminal.comparison import GenerationLines, json_lines, show_comparison

    comparison = evolve(watcher=GenerationLines(sys.stderr if as_json else sys.stdout), **choices)

    # Matplotlib loads only now, so that bad input is refused at once and the workers do not carry it.
    from hyperheur.views.pictures.comparison_figure import save_figure

    save_figure(comparison)
    show_comparison(comparison, Console(stderr=as_json))
    if as_json:
        click.echo("\n".join(json_lines(comparison)))
