"""Playing all that a plan asks for and its folder lacks, on this machine or on a cluster."""

import json
import sys
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hyperheur.agents.placement import default_placement, open_placement, usable_cores
from hyperheur.errors import HyperheurError
from hyperheur.evolution.settings import Placement
from hyperheur.studies.folder import holding, store, take_up
from hyperheur.studies.gp_run import CurvePoint
from hyperheur.studies.jobs import Job, Output, jobs_of, play_job
from hyperheur.studies.plan import Plan, load_plan
from hyperheur.studies.records import Experiment, Result
from hyperheur.studies.results import Results, load_results
from hyperheur.studies.training import store_trained
from hyperheur.studies.workers import Failed, Note, checked_workers, run_tasks
from hyperheur.vgdl.library import Location
lazy from hyperheur.studies.cluster import connected

Jobs = Callable[[], Iterator[Job]]


class ExperimentWatcher:
    """Is told how the work goes."""

    def started(self, folder: Path, experiment: Experiment, done: list[Result]) -> None:
        """`done` is what the folder already holds of this plan."""

    def noted(self, message: str) -> None:
        """Where the games are played."""

    def generation_ended(self, job: Job, point: CurvePoint) -> None:
        """Of a GP run on this machine. One whose worker was killed starts again."""

    def job_ended(self, job: Job, output: Output) -> None:
        """Its results are stored, and `game_ended` has had each."""

    def game_ended(self, result: Result) -> None:
        """The result is already stored."""


def run_experiment(
    plan: Location | Mapping[str, Any],
    out: Location,
    *,
    games: Location | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    runs: int | None = None,
    watcher: ExperimentWatcher | None = None,
) -> Results:
    """Do what `hyperheur experiment` does, and return all that the folder holds. The same call resumes.

    A plan that is a dict may hold agents or their classes, and its files are found from the current folder.
    """
    with redirect_stdout(sys.stderr):  # A user's file may print as it loads.
        checked = load_plan(plan, games, runs)
    fill_folder(checked, out, workers, cluster, watcher)
    return load_results(out)


def fill_folder(
    plan: Plan, out: Location, workers: int | None, cluster: str | None, watcher: ExperimentWatcher | None
) -> None:
    if cluster is not None and workers is not None:
        raise HyperheurError("give --workers or --cluster, not both: a cluster's size is set where it is started")
    count, folder, watcher = checked_workers(workers), Path(out).expanduser(), watcher or ExperimentWatcher()
    plan = _with_learners_placed(plan, default_placement() if cluster is None else "process")
    for note in dict.fromkeys(note for agent in plan.agents for note in agent.notes):
        print(note, file=sys.stderr)
    with ExitStack() as stack:
        play: Callable[..., Generator[Any]]
        if cluster is None:
            play = partial(_play_here, _pool_sizes(plan.experiment, count))
        else:
            play = stack.enter_context(connected(cluster, plan))
        stack.enter_context(holding(folder))
        done = take_up(folder, plan)
        watcher.started(folder, plan.experiment, done)
        if len(done) == plan.experiment.planned:
            return
        keys = {result.key for result in done}
        with closing(play(lambda: (job for job in jobs_of(plan) if job.keys[0] not in keys), watcher.noted)) as events:
            for event in events:
                job = event.task
                if isinstance(event, Note):
                    watcher.generation_ended(job, event.message)
                    continue
                output = job.output_of(event) if isinstance(event, Failed) else event.result
                if output.trained:  # First, so that no result is ever stored without its champion.
                    store_trained(job.folder(folder, plan.experiment), output.trained)
                store(folder, output.results)
                for result in output.results:
                    watcher.game_ended(result)
                watcher.job_ended(job, output)


def _with_learners_placed(plan: Plan, default: Placement) -> Plan:
    """Settled here, so that the folder says where they worked, and no worker chooses otherwise."""
    experiment, agents = plan.experiment, []
    for agent in plan.agents:
        entry = agent.entry
        if entry.learns and (placed := open_placement(entry.settings, experiment.budget_of(entry), default)):
            recipe = replace(agent.recipe, overrides=json.dumps(json.loads(agent.recipe.overrides) | placed))
            agent = replace(agent.with_entry(settings=entry.settings | placed), recipe=recipe)
        agents.append(agent)
    entries = [agent.entry for agent in agents]
    has_own_core = any(experiment.placement_of(entry) == "process" for entry in entries)
    experiment = experiment.model_copy(update={"agents": entries, "learner_has_own_core": has_own_core})
    return replace(plan, experiment=experiment, agents=agents)


def _pool_sizes(experiment: Experiment, workers: int) -> dict[int, int]:
    """How many games may be played at once, by the cores that each needs."""
    if not any(experiment.budget_of(agent).is_real_time for agent in experiment.agents):
        return {1: workers}
    cores, needs = usable_cores(), sorted(set(map(experiment.cores_for, experiment.agents)))
    if needs[-1] > cores:
        raise HyperheurError(
            "under a time budget learner=process needs two cores, and there is one; set learner=inline"
        )
    return {need: min(workers, cores // need) for need in needs}


def _play_here(sizes: dict[int, int], jobs: Jobs, note: Callable[[str], None]) -> Generator[Any]:
    for cores, workers in sizes.items():
        note(f"workers: {workers}" + (", with a second core for each learner" if cores > 1 else ""))
        yield from run_tasks(play_job, (job for job in jobs() if job.cores == cores), workers)
