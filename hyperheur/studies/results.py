"""Reading the folder of an experiment."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from hyperheur.errors import HyperheurError
from hyperheur.runs.storage import read_record, reporting_faults
from hyperheur.studies import format1
from hyperheur.studies.records import Experiment, Result, describe, result_adapter
from hyperheur.studies.training import CURVE_FILE, GPRunRecord, run_folder
from hyperheur.vgdl.library import Location
lazy from hyperheur.studies.data_frame import data_frame

EXPERIMENT_FILE, RESULTS_FILE, PUBLISHED_FILE = "experiment.json", "results.jsonl", "published.csv"
TEXTS_FOLDER = "texts"  # the games and levels, each named by its fingerprint
_ACTIONS_KEY = b',"actions":"'


@dataclass(frozen=True, repr=False)
class Results:
    """An experiment, finished or not. `results` are in the plan's order: by agent, game, level and run."""

    folder: Path
    experiment: Experiment
    results: list[Result]

    @property
    def published(self) -> Path | None:
        path = self.folder / PUBLISHED_FILE
        return path if path.is_file() else None

    def gp_run(self, result: Result) -> tuple[Path, GPRunRecord | None]:
        """The folder and record of the GP run whose champion played a game. An agent without trees has no record."""
        if self.experiment.format == 1:
            folder = self.folder / f"{Path(result.agent).name}-{result.run:02}"
            return folder, format1.read_checkpoint(folder) if self.experiment.scope else None
        folder = run_folder(self.folder, self.experiment, result.agent, result.game, result.run)
        return folder, read_record(folder / CURVE_FILE, GPRunRecord) if (folder / CURVE_FILE).exists() else None

    def to_pandas(self) -> Any:
        """A DataFrame of the results that count in a report, with `won` and a column for each varied setting."""

        return data_frame(self)

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __repr__(self) -> str:
        return f"<Results of {str(self.folder)!r}: {len(self):,} of {self.experiment.planned:,} games>"


def holds_results(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (EXPERIMENT_FILE, format1.EVOLVE_FILE))


def load_results(folder: Location, *, actions: bool = True) -> Results:
    """Read the folder of `experiment` or `evolve`, even while it runs. Without `actions`, it takes less memory."""
    path = Path(folder).expanduser()
    if not holds_results(path):
        raise HyperheurError(f"{path}: this is not the folder of an experiment; it has no {EXPERIMENT_FILE}")
    if not (path / EXPERIMENT_FILE).is_file():
        experiment, results = format1.read_evolve_folder(path)
        return Results(path, experiment, in_plan_order(results, experiment, path))
    read_record(path / EXPERIMENT_FILE, Experiment)  # The lines of a newer format must not be called damaged.
    results = [result for result, _ in stored_results(path, actions=actions)]
    # Read again: a runner names an agent here before it stores that agent's results.
    experiment = read_record(path / EXPERIMENT_FILE, Experiment)
    return Results(path, experiment, in_plan_order(results, experiment, path))


def stored_results(folder: Path, *, actions: bool) -> Iterator[tuple[Result, bytes]]:
    """Each result with its line. A last line that was cut short is left out."""
    path, validate = folder / RESULTS_FILE, result_adapter().validator.validate_json
    if not path.exists():
        return
    with reporting_faults(path, "read"), path.open("rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            cut = -1 if actions or not line.endswith(b'"}\n') else line.find(_ACTIONS_KEY)
            try:
                result = validate(line if cut < 0 else line[:cut] + b"}")
            except pydantic.ValidationError as error:
                if line.endswith(b"\n") and line.strip():
                    fault = error.errors()[0]
                    raise HyperheurError(
                        f"{path}:{number}: this line is damaged ({' '.join([*map(str, fault['loc']), fault['msg']])}). "
                        "Delete it, and the experiment's command plays that game again."
                    ) from None
                continue
            yield format1.with_fault(result, line) if result.outcome == "error" else result, line


def in_plan_order(results: list[Result], experiment: Experiment, folder: Path) -> list[Result]:
    """Refuses a result that the experiment does not name, and one that is there twice."""
    agents = {agent.label: place for place, agent in enumerate(experiment.agents)}
    pairs = [(game.name, level) for game in experiment.games for level in game.levels]
    levels = {pair: place for place, pair in enumerate(pairs)}
    placed = {}
    for result in results:
        agent, level = agents.get(result.agent), levels.get((result.game, result.level))
        is_in_range = 1 <= result.run <= experiment.runs and 1 <= result.repeat <= experiment.episodes
        if agent is None or level is None or not is_in_range:
            raise HyperheurError(f"{folder / RESULTS_FILE}: {describe(result.key)} is not part of this experiment")
        place = agent, level, result.run, result.repeat
        if place in placed:
            raise HyperheurError(f"{folder / RESULTS_FILE}: {describe(result.key)} is there twice; delete one line")
        placed[place] = result
    return [placed[place] for place in sorted(placed)]
