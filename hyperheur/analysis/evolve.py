"""Offline GP: an experiment whose agents are trained before they play, ending in a comparison."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from hyperheur.agents.agent import Agent
from hyperheur.analysis.comparison import Comparison
from hyperheur.errors import HyperheurError
from hyperheur.runs.arguments import listed
from hyperheur.runs.fingerprints import digest
from hyperheur.studies.folder import is_planned
from hyperheur.studies.plan import MAX_EPISODES, Plan, as_in_toml, checked_count, experiment_of
from hyperheur.studies.plan_training import Levels, plan_split
from hyperheur.studies.plan_variants import plan_variants, require_call_budget
from hyperheur.studies.records import describe
from hyperheur.studies.results import Results, load_results
from hyperheur.studies.runner import ExperimentWatcher, fill_folder
from hyperheur.studies.training import folder_name
from hyperheur.vgdl.library import Location

MAX_RUNS = 1000


def evolve(
    source: Location | Sequence[Location],
    primitives: Location | Sequence[Location] = (),
    *,
    generations: int | None = None,
    calls: int | None = None,
    runs: int = 10,
    vary: Mapping[str, Sequence[Any]] | None = None,
    control: Mapping[str, Any] | Sequence[Mapping[str, Any]] = (),
    level: int | Location | Levels = (),
    test_level: int | Location | Levels = (),
    test_game: Location | Sequence[Location] = (),
    test_games: int = 5,
    agent: str | type[Agent] | Agent = "gp",
    seed: int = 0,
    budget: str = "900calls",
    settings: Mapping[str, Any] | None = None,
    games: Location | None = None,
    out: Location | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    watcher: ExperimentWatcher | None = None,
) -> Comparison:
    """Do what `hyperheur evolve` does, on games, sets of games or run folders. The same call resumes.

    Each `control` is a dict of changes to the first variant. Without `out`, the folder is under runs/ and named after
    all that the results depend on.
    """
    counts = {"runs": checked_count("runs", runs, MAX_RUNS)}
    counts["episodes"] = checked_count("test games", test_games, MAX_EPISODES)
    require_call_budget(budget)
    sources, tests, sets = (list(map(str, as_in_toml(listed(each)))) for each in (source, test_game, primitives))
    split = plan_split(sources, tests, listed(level), listed(test_level), games)
    options = {"agent": agent, "primitives": sets, "generations": generations, "calls": calls}
    changes = as_in_toml([settings or {}, vary or {}, [control] if isinstance(control, Mapping) else control])
    with redirect_stdout(sys.stderr):  # A user's file may print as it loads.
        variants = plan_variants(options, changes[0], changes[1], changes[2], split.tested_on, bool(tests))
    title = split.trained_on[0].name if len(split.trained_on) == 1 else ", ".join(Path(each).stem for each in sources)
    tested = f", tested on {', '.join(Path(each).stem for each in tests)}" if tests else ""
    fields = {"title": title + tested, "scope": split.scope, "training": split.trained_on, **counts}
    experiment = experiment_of(variants, split.tested_on, budget, seed, **fields)
    mark = digest(experiment.model_dump_json(exclude={"runs"}))[:8]
    folder = Path(out).expanduser() if out else Path("runs", f"evolve-{folder_name(title.replace(', ', '+'))}-{mark}")
    fill_folder(Plan(experiment, variants, split.tested_on, training=split.training), folder, workers, cluster, watcher)

    results = list(filter(is_planned(experiment), load_results(folder, actions=False)))
    if errors := [result for result in results if result.outcome == "error"]:
        raise HyperheurError(
            f"{describe(errors[0].key)}: {errors[0].error}\n{len(errors):,} of {len(results):,} test games are "
            f"missing. The same command tries them again, and `hyperheur report {folder}` shows the rest."
        )
    comparison = Comparison.of(Results(folder, experiment, results))
    comparison.write_tables()
    return comparison
