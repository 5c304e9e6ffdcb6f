"""The options that `inspect` and `replay` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

lazy from hyperheur.analysis.standings.training import training_summary
lazy from hyperheur.runs.run import RUN_FILE, Run, newest_run
lazy from hyperheur.studies.records import describe
lazy from hyperheur.studies.result_runs import as_run, pick_result
lazy from hyperheur.studies.results import holds_results, load_results
lazy from hyperheur.views.terminal.console import plain

episode = click.option("--episode", type=int, metavar="N", help="Which episode of a run, from 0. [default: the last]")
force = click.option("--force", is_flag=True, help="Replace files that exist.")


def result_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """With --game and --level, these pick a result from the folder of `experiment` or `evolve`."""
    for option in (
        click.option("--repeat", type=int, metavar="N", help="Of an experiment: which game on that level, from 1."),
        click.option("--run", type=int, metavar="N", help="Of an experiment: which run, from 1."),
        click.option("--agent", metavar="LABEL", help="Of an experiment: whose result. [default: the first that fits]"),
    ):
        command = option(command)
    return command


def picked_result(folder: Path, game: str | None, level: str, games: str | None, picks: dict[str, Any]) -> Run | None:
    """None unless the folder is an experiment's."""

    if not holds_results(folder):
        if any(value is not None for value in picks.values()):
            raise click.UsageError("--agent, --run and --repeat are for the folder of experiment or evolve")
        return None
    results = load_results(folder)
    result = pick_result(results, {"game": game, "level": level if is_given("level") else None, **picks})
    run = as_run(results, result, games)
    click.echo(
        plain(f"showing {describe(result.key)}; choose with --agent, --game, --level, --run, --repeat"), err=True
    )
    if results.experiment.scope:
        click.echo(plain(training_summary(results.experiment)), err=True)
    elif any(agent.learns for agent in results.experiment.agents if agent.label == result.agent):
        click.echo("note: only the game's last tree is stored, and earlier moves were chosen by others", err=True)
    return run


def run_or_file(source: str | Path) -> Path:
    """A folder of runs stands for the newest."""

    path = Path(source).expanduser()
    if (path / RUN_FILE).exists() or not (newest := newest_run(path)):
        return path
    click.echo(plain(f"the newest run in {path} is {newest.name}"), err=True)
    return newest


def is_given(name: str) -> bool:
    """Whether the user typed an option that has a default."""
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT
