"""hyperheur experiment"""

import sys
from contextlib import closing, redirect_stdout
from typing import Any

import click

from hyperheur.cli import options
lazy from hyperheur.studies.plan import load_plan
lazy from hyperheur.studies.runner import fill_folder
lazy from hyperheur.views.terminal.experiment_progress import ExperimentProgress


@click.command("experiment")
@click.argument("plan", metavar="PLAN.toml")
@click.option("--out", metavar="DIR", required=True, help="The folder to fill or resume.")
@options.games
@click.option("--runs", type=int, metavar="N", help="Runs on each level, in place of the plan's.")
@click.option(
    "--workers",
    type=int,
    metavar="N",
    help="Games at a time; under a time budget, no more than the cores allow. [default: one a core]",
)
@click.option("--cluster", metavar="ADDRESS", help="Play on a Dask scheduler's workers, such as tcp://HOST:8786.")
@options.as_json
def command(plan: str, games: str | None, runs: int | None, as_json: bool, **choices: Any) -> None:
    """Play a plan: agents x games x levels x runs.

    Each result is stored as it ends. The same command resumes, tries games that crashed again, and plays any runs or
    agents that were added. `hyperheur report DIR` compares the agents.

    \b
    Example:
      hyperheur experiment experiments/demo.toml --out results/demo
      hyperheur experiment experiments/dissertation.toml --games GVGAI/examples --runs 10 --out results/rhea
    """

    with redirect_stdout(sys.stderr):  # A user's file may print as it loads.
        checked = load_plan(plan, games, runs)
    with closing(ExperimentProgress(as_json)) as progress:
        fill_folder(checked, watcher=progress, **choices)
    progress.summarise()
