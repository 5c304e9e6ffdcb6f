"""Offline GP: several independent runs for each primitive set, ending in a comparison."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import agent_settings
from hyperheur.errors import HyperheurError
from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.settings import GPSettings
from hyperheur.runs.arguments import MAX_LEVELS, checked_seed, listed
from hyperheur.runs.fingerprints import code_versions, digest, fingerprint
from hyperheur.runs.records import FORMAT
from hyperheur.studies.offline.comparison import Comparison, EvolvedRun
from hyperheur.studies.offline.course import Levels, plan_course
from hyperheur.studies.offline.folder import claiming, read_checkpoint, run_folder, write_checkpoint
from hyperheur.studies.offline.gp_run import RunTask, finish_run
from hyperheur.studies.offline.records import Checkpoint, CurvePoint, Study
from hyperheur.studies.workers import Failed, Finished, checked_workers, run_tasks
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.vgdl.library import Location

MAX_SETS, MAX_RUNS, MAX_GENERATIONS, MAX_TEST_GAMES = 12, 1000, 100_000, 1000
_NOT_SETTINGS = {
    "primitives": "use --primitives",
    "generations": "use --generations",
    "allowance": "it paces learning during a game, and offline GP has no such limit",
}


class EvolveWatcher:
    """Is told how the work goes. Runs are numbered from 1, and generations from 0."""

    def started(self, folder: Path, study: Study, done: int, total: int) -> None:
        """Of `total` generations over all runs, the folder already holds `done`."""

    def generation_ended(self, name: str, run: int, point: CurvePoint) -> None:
        """`name` is the set's."""

    def run_ended(self, name: str, run: EvolvedRun) -> None:
        """Its champion is tested and stored."""


def evolve(
    source: Location,
    primitives: Location | Sequence[Location] = ("default", "paper"),
    *,
    generations: int = 20,
    runs: int = 10,
    level: int | Location | Levels = (),
    test_level: int | Location | Levels = (),
    test_games: int = 5,
    agent: str = "gp",
    seed: int = 0,
    budget: str = "900calls",
    settings: Mapping[str, Any] | None = None,
    games: Location | None = None,
    out: Location | None = None,
    workers: int | None = None,
    watcher: EvolveWatcher | None = None,
) -> Comparison:
    """Do what `hyperheur evolve` does, on a run folder or a game. The same call resumes.

    Without `out`, the folder is under runs/ and named after all that the results depend on.
    """
    sources, levels, test_levels = list(map(os.fspath, listed(primitives))), listed(level), listed(test_level)
    _require_count("primitive sets", len(sources), MAX_SETS)
    _require_count("generations", generations, MAX_GENERATIONS)
    _require_count("runs", runs, MAX_RUNS)
    _require_count("test games", test_games, MAX_TEST_GAMES)
    _require_count("levels", len(levels + test_levels) or 1, MAX_LEVELS)
    workers, seed, move_budget = checked_workers(workers), checked_seed(seed), Budget.parse(budget)
    if move_budget.is_real_time:
        raise HyperheurError("evolve needs a call budget, such as 900calls, so that its results can be repeated")
    chosen = _checked_settings(agent, settings or {})
    sets = _checked_sets(sources, chosen)
    study = Study(
        format=FORMAT,
        versions=code_versions(),
        seed=seed,
        budget=str(move_budget),
        settings=chosen.model_dump(exclude=set(_NOT_SETTINGS)),
        course=plan_course(source, levels, test_levels, test_games, seed, games, workers),
        sets=sets,
    )
    folder = Path(out).expanduser() if out else _default_folder(study)
    tasks = [
        RunTask(study, name, given, run, generations, run_folder(folder, name, run))
        for run in range(1, runs + 1)
        for name, given in zip(sets, sources, strict=True)
    ]
    with claiming(folder, study):
        ended = _finish(tasks, folder, workers, watcher or EvolveWatcher())
        by_set = {name: [ended[task.folder] for task in tasks if task.name == name] for name in sets}
        comparison = Comparison(folder, study, by_set)
        comparison.write_tables()
    return comparison


def _require_count(what: str, count: int, most: int) -> None:
    if not (isinstance(count, int) and 1 <= count <= most):
        raise HyperheurError(f"the number of {what} must be from 1 to {most:,}, not {count!r}")


def _checked_settings(agent: str, settings: Mapping[str, Any]) -> GPSettings:
    for key, advice in _NOT_SETTINGS.items():
        if key in settings:
            raise HyperheurError(f"{key} is not a setting of evolve: {advice}")
    return agent_settings(agent, settings)


def _checked_sets(sources: list[str], settings: GPSettings) -> dict[str, str]:
    """Each set's fingerprint by name. Its members are compiled here, so that the workers find them ready."""
    sets: dict[str, str] = {}
    for source in sources:
        primitives = load_primitive_set(source)
        if primitives.name.casefold() in map(str.casefold, sets):
            raise HyperheurError(f"two primitive sets are called {primitives.name!r}; each needs a name of its own")
        try:
            Breeder(settings, primitives)
            primitives.hook("fitness", settings.fitness)
        except HyperheurError as error:
            raise HyperheurError(f"primitive set {primitives.name!r}: {error}") from None
        primitives.compile_members()
        sets[primitives.name] = fingerprint(primitives)
    return sets


def _default_folder(study: Study) -> Path:
    # The game's name may come from a stored run, so it must not be able to name another folder.
    return Path("runs", f"evolve-{Path(study.course.game).name[:80]}-{digest(study.model_dump_json())[:8]}")


def _evolved(task: RunTask, checkpoint: Checkpoint) -> EvolvedRun:
    return EvolvedRun(task.run, task.folder, checkpoint.champion, checkpoint.curve, checkpoint.trials)


def _finish(tasks: list[RunTask], folder: Path, workers: int, watcher: EvolveWatcher) -> dict[Path, EvolvedRun]:
    study, generations, done = tasks[0].study, tasks[0].generations, 0
    ended, trial_count = {}, len(study.course.test_levels) * len(study.course.test_seeds)
    for task in tasks:
        if stored := read_checkpoint(task.folder, task.stamp):
            done += len(stored.curve)
            if len(stored.curve) > generations:
                raise HyperheurError(
                    f"{task.folder}: it has {len(stored.curve)} generations already; ask for as many, or another --out"
                )
            if (len(stored.curve), len(stored.trials)) == (generations, trial_count):
                ended[task.folder] = _evolved(task, stored)
    watcher.started(folder, study, done, generations * len(tasks))

    with closing(run_tasks(finish_run, [task for task in tasks if task.folder not in ended], workers)) as events:
        for event in events:
            task = event.task
            if isinstance(event, Failed):
                raise HyperheurError(f"set {task.name!r}, run {task.run}: {event.cause}")
            if isinstance(event, Finished):
                write_checkpoint(task.folder, event.result)
                ended[task.folder] = _evolved(task, event.result)
                watcher.run_ended(task.name, ended[task.folder])
            elif isinstance(event.message, Checkpoint):
                write_checkpoint(task.folder, event.message)
            else:
                watcher.generation_ended(task.name, task.run, event.message)
    return ended
