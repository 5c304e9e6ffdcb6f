"""hyperheur evolve"""

import sys
from collections.abc import Sequence
from typing import Any

import click

from hyperheur.cli import options
lazy from hyperheur.analysis.evolve import evolve
lazy from hyperheur.views.pictures.comparison_figure import save_figure
lazy from hyperheur.views.terminal.comparison import GenerationLines, json_lines, show_comparison
lazy from hyperheur.views.terminal.console import table_console


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and value.strip()):
        raise click.BadParameter(f"expected KEY=VALUE, not {text!r}")
    return key.strip().replace("-", "_"), value.strip()


def _values(text: str) -> list[str]:
    """A comma within brackets belongs to a formula."""
    values, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += character
    return [value.strip() for value in values]


def _varied(context: click.Context, parameter: click.Parameter, texts: Sequence[str]) -> dict[str, list[str]]:
    varied: dict[str, list[str]] = {}
    for key, values in map(_pair, texts):
        varied.setdefault(key, []).extend(_values(values))
    return varied


@click.command("evolve")
@click.argument("source", metavar="GAME|SET|RUN...", nargs=-1, required=True)
@click.option(
    "--primitives",
    metavar="NAME|FILE",
    multiple=True,
    help="A primitive set. Repeat it to compare. [default: default and paper, if nothing else is compared]",
)
@click.option(
    "--vary", metavar="KEY=A,B", multiple=True, callback=_varied, help="A variant for each value. Repeatable."
)
@click.option(
    "--control",
    metavar="KEY=VALUE",
    multiple=True,
    callback=lambda context, parameter, texts: [dict([_pair(text)]) for text in texts],
    help="One more variant: newcomers=1 is random search, and formula=... a fixed formula. Repeatable.",
)
@click.option("--generations", type=int, metavar="N", help="In each GP run. [default: 20; with --calls, no limit]")
@click.option("--calls", type=int, metavar="N", help="All the simulated steps of one GP run.")
@click.option("--runs", metavar="N", default=10, show_default=True, help="Independent GP runs of each variant.")
@click.option(
    "--level",
    metavar="N|FILE|DIR",
    multiple=True,
    help="A level to evolve on. Repeatable. [default: all but the last third]",
)
@click.option(
    "--test-level", metavar="N|FILE|DIR", multiple=True, help="A level to test on. Repeatable. [default: the rest]"
)
@click.option(
    "--test-game", metavar="GAME|SET", multiple=True, help="Evolve one general tree, and test it on these. Repeatable."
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
@click.option("--cluster", metavar="ADDRESS", help="Work on a Dask scheduler's workers, such as tcp://HOST:8786.")
@options.as_json
def command(as_json: bool, **choices: Any) -> None:
    """Rerun GP offline, and compare primitive sets, settings or operators.

    Trees evolve on each GAME's levels, or on the states of a recorded RUN. Each run's champion then plays other levels,
    or other games. If the command is stopped, the same command resumes.

    \b
    Example:
      hyperheur evolve vault --primitives default --primitives minimal
      hyperheur evolve vault picnic --vary tournament=2,7 --control newcomers=1 --calls 5000000
      hyperheur evolve cig2014-training --test-game cig2014-test --games GVGAI/examples
    """

    comparison = evolve(watcher=GenerationLines(sys.stderr if as_json else sys.stdout), **choices)

    # Matplotlib loads only now, so that bad input is refused at once and the workers do not carry it.

    save_figure(comparison)
    show_comparison(comparison, table_console(stderr=as_json))
    if as_json:
        click.echo("\n".join(json_lines(comparison)))
