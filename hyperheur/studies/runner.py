"""Playing all that a plan asks for and its folder lacks, on this machine or on a cluster."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from hyperheur.agents.budget import Budget
from hyperheur.errors import HyperheurError
from hyperheur.studies.folder import store, take_up
from hyperheur.studies.folders import holding
from hyperheur.studies.jobs import Job, jobs_of, play_job
from hyperheur.studies.plan import load_plan
from hyperheur.studies.results import Experiment, Result, Results, load_results
from hyperheur.studies.workers import Failed, checked_workers, run_tasks, usable_cores
from hyperheur.vgdl.library import Location

Jobs = Callable[[], Iterator[Job]]


class ExperimentWatcher:
    """Is told how the work goes."""

    def started(self, folder: Path, experiment: Experiment, done: list[Result]) -> None:
        """`done` is what the folder already holds of this plan."""

    def noted(self, message: str) -> None:
        """Where the games are played."""

    def game_ended(self, result: Result) -> None:
        """The result is already stored."""


def run_experiment(
    plan: Location,
    out: Location,
    *,
    games: Location | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    runs: int | None = None,
    watcher: ExperimentWatcher | None = None,
) -> Results:
    """Do what `hyperheur experiment` does, and return all that the folder holds. The same call resumes."""
    fill_folder(plan, out, games=games, workers=workers, cluster=cluster, runs=runs, watcher=watcher)
    return load_results(out)


def fill_folder(
    plan: Location,
    out: Location,
    *,
    games: Location | None,
    workers: int | None,
    cluster: str | None,
    runs: int | None,
    watcher: ExperimentWatcher | None,
) -> None:
    if cluster is not None and workers is not None:
        raise HyperheurError("give --workers or --cluster, not both: a cluster's size is set where it is started")
    count, folder, watcher = checked_workers(workers), Path(out).expanduser(), watcher or ExperimentWatcher()
    with redirect_stdout(sys.stderr):  # A user's file may print as it loads.
        checked = load_plan(plan, games, runs)
    with ExitStack() as stack:
        play: Callable[..., Generator[Any, None, None]]
        if cluster is None:
            play = partial(_play_here, _pool_sizes(checked.experiment, count))
        else:
            from hyperheur.studies.cluster import connected

            play = stack.enter_context(connected(cluster, checked))
        stack.enter_context(holding(folder, "experiment"))
        done = take_up(folder, checked)
        watcher.started(folder, checked.experiment, done)
        if len(done) == checked.experiment.planned:
            return
        keys = {result.key for result in done}
        with closing(play(lambda: (job for job in jobs_of(checked) if job.keys[0] not in keys), watcher.noted)) as ends:
            for end in ends:
                results = end.task.results_of(end) if isinstance(end, Failed) else end.result
                store(folder, results)
                for result in results:
                    watcher.game_ended(result)


def _pool_sizes(experiment: Experiment, workers: int) -> dict[int, int]:
    """How many games may be played at once, by the cores that each needs."""
    if not Budget.parse(experiment.budget).is_real_time:
        return {1: workers}
    cores, needs = usable_cores(), sorted(set(map(experiment.cores_for, experiment.agents)))
    if needs[-1] > cores:
        raise HyperheurError(
            "under a time budget a learning agent needs two cores, and there is one; use a call budget"
        )
    return {need: min(workers, cores // need) for need in needs}


def _play_here(sizes: dict[int, int], jobs: Jobs, note: Callable[[str], None]) -> Generator[Any, None, None]:
    for cores, workers in sizes.items():
        games = "1 game" if workers == 1 else f"{workers} games"
        note(f"playing {games} at a time" + (", with a second core for each learner" if cores > 1 else ""))
        yield from run_tasks(play_job, (job for job in jobs() if job.cores == cores), workers)
