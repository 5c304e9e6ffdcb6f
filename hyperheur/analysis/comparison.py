"""The variants of `evolve` side by side. One GP run is one sample, however many games its champion played."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from hyperheur.analysis.standings.pairs import PairTests
from hyperheur.analysis.standings.samples import GameSamples, WeightedSample, game_samples
from hyperheur.analysis.standings.training import levels_text
from hyperheur.analysis.statistics import Array, Estimate, holm, mann_whitney, mean_interval
from hyperheur.runs.storage import as_csv, write_whole
from hyperheur.studies.gp_run import CurvePoint
from hyperheur.studies.records import Result
from hyperheur.studies.results import Results

MEASURES = ("win_rate", "score", "size")
BY_RUN, BY_GAME = "Mann-Whitney", "Wilcoxon"
_CURVE_POINTS = 100


@dataclass(frozen=True)
class EvolvedRun:
    """A champion and its test games. A control that plays without trees has no champion, size or curve."""

    number: int
    folder: Path
    champion: str
    curve: list[CurvePoint]
    trials: list[Result]
    size: int
    calls: int

    @property
    def win_rate(self) -> float:
        return fmean(trial.won for trial in self.trials)

    @property
    def score(self) -> float:
        return fmean(trial.score for trial in self.trials)

    @property
    def fitness(self) -> float | None:
        return self.curve[-1].champion_fitness if self.curve else None


@dataclass(frozen=True)
class Difference:
    """A two-sided test: Mann-Whitney's over runs, with Vargha and Delaney's A as the effect, or Wilcoxon's, paired by
    game, with the rank-biserial correlation.
    """

    measure: str
    first: str
    second: str
    u: float | None
    p: float
    effect: float
    p_holm: float  # over all pairs of variants, for this test and measure
    test: str = BY_RUN

    @property
    def higher(self) -> str:
        return self.first if self.effect > (0.5 if self.test == BY_RUN else 0) else self.second


@dataclass(frozen=True, repr=False)
class Comparison:
    folder: Path
    results: Results
    runs: dict[str, list[EvolvedRun]]  # by variant; then by game, if each has its own champions, and by number

    @classmethod
    def of(cls, results: Results, variants: Sequence[str] = ()) -> Comparison:
        """Of the variants, by default all, that have finished a run."""
        trials: dict[tuple[str, str, int], list[Result]] = {}
        is_general = results.experiment.scope == "general"
        for each in results:
            if each.counts and (not variants or each.agent in variants):
                trials.setdefault((each.agent, "" if is_general else each.game, each.run), []).append(each)
        runs: dict[str, list[EvolvedRun]] = {}
        for (name, _, number), played in trials.items():
            folder, stored = results.gp_run(played[0])
            champion, curve = (stored.champion, stored.curve) if stored else ("", [])
            size, calls = (stored.size, stored.calls) if stored else (0, 0)
            runs.setdefault(name, []).append(EvolvedRun(number, folder, champion, curve, played, size, calls))
        return cls(results.folder, results, runs)

    @property
    def is_held_out(self) -> bool:
        """Whether every test level is new to the champions, or with a general tree every game. The seeds always are."""
        experiment = self.results.experiment
        return all(game.unseen == ("game" if experiment.scope == "general" else "levels") for game in experiment.games)

    @cached_property
    def games(self) -> list[GameSamples]:
        """Those that every variant has played."""
        return [game for game in game_samples(self.results, list(self.runs)) if game.is_ranked]

    def _joined(self, name: str) -> WeightedSample:
        return WeightedSample.joined([game.samples[name] for game in self.games])

    def sample(self, name: str, measure: str) -> list[float]:
        """A value for each run number: its mean over the games. Scores of several games are scaled from 0 to 1."""
        if measure in ("win_rate", "score"):
            sample = self._joined(name)
            scores = sample.scaled_score if len(self.games) > 1 else sample.score
            return list((sample.won if measure == "win_rate" else scores).tolist())
        by_number: dict[int, list[float]] = {}
        for run in self.runs[name]:
            if run.champion and getattr(run, measure) is not None:
                by_number.setdefault(run.number, []).append(getattr(run, measure))
        return [fmean(values) for _, values in sorted(by_number.items())]

    def estimate(self, name: str, measure: str) -> Estimate:
        """The mean over the variant's runs, with its 95% interval."""
        if measure == "win_rate":
            return self._joined(name).win_rate
        mean = mean_interval(self.sample(name, measure))
        return Estimate(mean.value, max(mean.low, 1.0), mean.high) if measure == "size" and mean.low else mean

    def curves(self, name: str, field: str = "champion_fitness") -> list[list[float]]:
        """A field of `CurvePoint`, by run and then by generation."""
        return [[getattr(point, field) for point in run.curve] for run in self.runs[name]]

    @property
    def axis(self) -> str:
        """What curves are drawn against."""
        return (
            "calls" if any(each.limit and each.limit.calls for each in self.results.experiment.agents) else "generation"
        )

    def aligned_curves(self, field: str) -> dict[str, tuple[Array, Array]]:
        """For each variant that evolved: places on the axis, and a row for each run number with its values there."""
        aligned = {}
        for name, every in self.runs.items():
            if not (runs := [run for run in every if run.curve]):
                continue
            steps = [[p.calls if self.axis == "calls" else p.race.generation for p in run.curve] for run in runs]
            first, last = max(each[0] for each in steps), max(each[-1] for each in steps)
            places = np.unique(np.linspace(first, last, _CURVE_POINTS).round())
            rows: dict[int, list[Array]] = {}
            for run, reached in zip(runs, steps, strict=True):
                values = np.array([getattr(point, field) for point in run.curve])
                rows.setdefault(run.number, []).append(values[np.searchsorted(reached, places, "right") - 1])
            aligned[name] = places, np.array([np.mean(each, axis=0) for each in rows.values()])
        return aligned

    def best_run(self, name: str, game: str | None = None) -> EvolvedRun:
        """By training fitness, so that the test games play no part in the choice."""
        runs = [run for run in self.runs[name] if game is None or any(each.game == game for each in run.trials)]
        return max(runs, key=lambda run: (run.fitness or 0, -run.size))

    @cached_property
    def differences(self) -> list[Difference]:
        """With several games, the tests that are paired by game come first."""
        by_run = [test for measure in MEASURES for test in self._tests_by_run(measure)] if self.games else []
        if len(self.games) < 2:
            return by_run
        rows = PairTests(list(self.runs), self.games).across_games({"": [game.name for game in self.games]})
        for row in rows:
            row |= {"measure": "win_rate" if "win rates" in row["test"] else "score", "u": None, "test": BY_GAME}
        return [Difference(**{key: row[key] for key in Difference.__annotations__}) for row in rows] + by_run

    def _tests_by_run(self, measure: str) -> Iterator[Difference]:
        samples = {name: sample for name in self.runs if (sample := self.sample(name, measure))}
        tests = {pair: mann_whitney(samples[pair[0]], samples[pair[1]]) for pair in combinations(samples, 2)}
        for (pair, test), p_holm in zip(tests.items(), holm([test.p for test in tests.values()]), strict=True):
            yield Difference(measure, *pair, test.u, test.p, test.effect, p_holm)

    def write_tables(self) -> None:
        """Every row says what was trained on, and what was tested on."""
        tables: dict[str, list[dict[str, Any]]] = {"curves": [], "games": [], "champions": []}
        for name, run in ((name, run) for name, runs in self.runs.items() for run in runs):
            key, where = {"set": name, "run": run.number}, self.where(run.trials[0].game)
            tables["curves"] += [key | _curve_row(point) | {"trained_on": where["trained_on"]} for point in run.curve]
            for trial in run.trials:
                played = {field: getattr(trial, field) for field in ("level", "seed", "won", "score", "ticks", "game")}
                tables["games"].append(key | played | {"trained_on": where["trained_on"]})
            measures = {field: getattr(run, field) for field in (*MEASURES, "fitness", "calls", "champion")}
            tables["champions"].append(key | measures | where)
        tables["tests"] = [asdict(difference) | self.where() for difference in self.differences]
        for name, rows in tables.items():
            write_whole(self.folder / f"{name}.csv", as_csv(rows))

    def where(self, game: str | None = None) -> dict[str, str]:
        """Of the champions that play a game, or of all."""
        experiment = self.results.experiment
        sides = {"trained_on": experiment.training, "tested_on": experiment.games}
        only = game if experiment.scope == "each game" else None
        return {key: levels_text([each for each in games if only in (None, each.name)]) for key, games in sides.items()}

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.runs)} in {str(self.folder)!r}>"


def _curve_row(point: CurvePoint) -> dict[str, Any]:
    return point.race.model_dump(exclude={"episode", "tick"}) | point.model_dump(exclude={"race"})
