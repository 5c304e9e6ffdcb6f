"""The options that `inspect` and `replay` share."""

from pathlib import Path

import click
from click.core import ParameterSource

episode = click.option("--episode", type=int, metavar="N", help="Which of a run's levels, from 0. [default: the last]")
force = click.option("--force", is_flag=True, help="Replace files that exist.")


def run_or_file(source: str | Path) -> Path:
    """A folder of runs stands for the newest."""
    from hyperheur.runs.run import RUN_FILE, newest_run
    from hyperheur.views.terminal.console import plain

    path = Path(source).expanduser()
    if (path / RUN_FILE).exists() or not (newest := newest_run(path)):
        return path
    click.echo(plain(f"the newest run in {path} is {newest.name}"), err=True)
    return newest


def is_given(name: str) -> bool:
    """Whether the user typed an option that has a default."""
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT
