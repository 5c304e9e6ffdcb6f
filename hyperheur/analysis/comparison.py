"""Primitive sets side by side. One GP run is one sample, however many games its champion played."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from hyperheur.analysis.statistics import Estimate, holm, mann_whitney, mean_interval, share_interval
from hyperheur.runs.storage import as_csv, write_whole
from hyperheur.studies.offline.course import unseen
from hyperheur.studies.offline.records import CurvePoint, Study, Trial

MEASURES = ("win_rate", "score", "size")
_BOUNDS = {"win_rate": (0.0, 1.0), "size": (1.0, float("inf"))}


@dataclass(frozen=True)
class EvolvedRun:
    number: int
    folder: Path
    champion: str
    curve: list[CurvePoint]
    trials: list[Trial]

    @property
    def win_rate(self) -> float:
        return fmean(trial.won for trial in self.trials)

    @property
    def score(self) -> float:
        return fmean(trial.score for trial in self.trials)

    @property
    def size(self) -> int:
        return self.curve[-1].champion_size

    @property
    def fitness(self) -> float:
        return self.curve[-1].champion_fitness


@dataclass(frozen=True)
class Difference:
    """A two-sided Mann-Whitney test. An `effect` over 0.5 means that the first set's runs tend to be higher."""

    measure: str
    first: str
    second: str
    u: float
    p: float
    effect: float
    p_holm: float  # over all pairs of sets, for this measure


@dataclass(frozen=True)
class Comparison:
    folder: Path
    study: Study
    runs: dict[str, list[EvolvedRun]]  # by set

    @property
    def is_held_out(self) -> bool:
        """Whether every test level is new to the champions. The test seeds always are."""
        course = self.study.course
        return len(unseen(course.test_levels, course.training_levels)) == len(course.test_levels)

    def sample(self, name: str, measure: str) -> list[float]:
        return [getattr(run, measure) for run in self.runs[name]]

    def estimate(self, name: str, measure: str) -> Estimate:
        """The mean over the set's runs, with its 95% interval."""
        mean = mean_interval(self.sample(name, measure))
        if measure not in _BOUNDS or mean.low is None or mean.high is None:
            return mean
        if measure == "win_rate" and mean.value in (0, 1):  # Student's t would claim certainty.
            return share_interval(int(mean.value) * len(self.runs[name]), len(self.runs[name]))
        least, most = _BOUNDS[measure]
        return Estimate(mean.value, max(mean.low, least), min(mean.high, most))

    def curves(self, name: str, field: str = "champion_fitness") -> list[list[float]]:
        """A field of `CurvePoint`, by run and then by generation."""
        return [[getattr(point, field) for point in run.curve] for run in self.runs[name]]

    def best_run(self, name: str) -> EvolvedRun:
        """By training fitness, so that the test games play no part in the choice."""
        return max(self.runs[name], key=lambda run: (run.fitness, -run.size))

    @cached_property
    def differences(self) -> list[Difference]:
        pairs, found = list(combinations(self.runs, 2)), []
        for measure in MEASURES:
            tests = [mann_whitney(self.sample(first, measure), self.sample(second, measure)) for first, second in pairs]
            for pair, test, p_holm in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
                found.append(Difference(measure, *pair, test.u, test.p, test.effect, p_holm))
        return found

    def write_tables(self) -> None:
        runs = [({"set": name, "run": run.number}, run) for name, each in self.runs.items() for run in each]
        tables = {
            "curves": [key | _curve_row(point) for key, run in runs for point in run.curve],
            "games": [key | trial.model_dump() for key, run in runs for trial in run.trials],
            "champions": [key | {name: getattr(run, name) for name in (*MEASURES, "fitness")} for key, run in runs],
            "tests": [asdict(difference) for difference in self.differences],
        }
        for name, rows in tables.items():
            write_whole(self.folder / f"{name}.csv", as_csv(rows))


def _curve_row(point: CurvePoint) -> dict[str, Any]:
    return point.race.model_dump(exclude={"episode", "tick"}) | point.model_dump(exclude={"race"})
