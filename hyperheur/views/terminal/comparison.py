"""What `hyperheur evolve` shows: a line for each generation, then the variants side by side."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TextIO

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from hyperheur.analysis.comparison import BY_GAME, BY_RUN, MEASURES, Comparison, Difference
from hyperheur.analysis.standings.training import training_summary
from hyperheur.analysis.statistics import SIGNIFICANCE, Estimate, effect_magnitude
from hyperheur.runs.wording import budget_words
from hyperheur.studies.gp_run import CurvePoint
from hyperheur.studies.jobs import Job, Output
from hyperheur.studies.records import Experiment, Result
from hyperheur.studies.runner import ExperimentWatcher
from hyperheur.studies.training import CHAMPION_FILE
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.curves import terminal_curves

_FORMATS = {"win_rate": ".0%", "score": ".2f", "size": ".1f"}
_EVERY = 50  # After this many generations, only every 50th is printed.
_TESTS = {  # heading, effect, and the fewest samples that can be significant
    BY_GAME: ("Wilcoxon tests, paired by game", "r is the rank-biserial correlation.", 6, "games"),
    BY_RUN: (
        "Mann-Whitney tests, one GP run as one sample",
        "A is the chance that a run of the first is higher.",
        4,
        "runs",
    ),
}


class GenerationLines(ExperimentWatcher):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def noted(self, message: str) -> None:
        print(plain(message), file=self._stream, flush=True)

    def started(self, folder: Path, experiment: Experiment, done: list[Result]) -> None:
        self._done, self._total, self._names_games = len(done), experiment.planned, experiment.scope == "each game"
        self._width = max(len(agent.label) for agent in experiment.agents)
        self.noted(f"{experiment.title}: evolving in {folder}; if it is stopped, the same command resumes")
        if done:
            self.noted(f"{len(done):,} of {self._total:,} test games are there already, with their GP runs")

    def _say(self, job: Job, line: str) -> None:
        game = f"{job.attempts[0].stage.game} " if self._names_games else ""
        self.noted(f"{self._done / self._total:4.0%} {game}{job.agent:<{self._width}} run {job.run:<2} {line}")

    def generation_ended(self, job: Job, point: CurvePoint) -> None:
        if (number := point.race.generation) < _EVERY or number % _EVERY == 0:
            fitnesses = f"best {point.fixed_fitness:7.1f}  champion {point.champion_fitness:7.1f}"
            self._say(job, f"generation {number:<3} {fitnesses}  size {point.champion_size}")

    def job_ended(self, job: Job, output: Output) -> None:
        results = output.results
        self._done += len(results)
        wins, score = f"{sum(each.won for each in results)} of {len(results)}", fmean(each.score for each in results)
        error = next((each.error for each in results if each.error), None)
        self._say(job, f"error: {error}" if error else f"won {wins} test games, mean score {score:.1f}")


def show_comparison(comparison: Comparison, console: Console) -> None:
    def say(line: str, style: str = "") -> None:
        console.print(Text(plain(line), style), soft_wrap=True)

    experiment, variants = comparison.results.experiment, list(comparison.runs)
    counts = {"runs": experiment.runs, "games": len(comparison.games)}
    if any(runs[0].curve for runs in comparison.runs.values()):
        say(f"\nChampion's fitness in training, mean of {experiment.runs} runs", "bold")
        console.print(terminal_curves(comparison, console.width))

    say(
        f"\nFrozen champions ({experiment.episodes} new seeds a level, {budget_words(experiment.budget)} a move)",
        "bold",
    )
    say(training_summary(experiment), "" if comparison.is_held_out else "yellow")
    if not comparison.is_held_out and experiment.scope != "general":
        say("Name other levels with --test-level (a run may need --games).", "yellow")
    means = [[name, *(_mean(comparison.estimate(name, key), key) for key in MEASURES)] for name in variants]
    console.print(_table(["variant", "win rate", "scaled score" if counts["games"] > 1 else "score", "size"], means))
    say("Means over runs, with 95% intervals." if experiment.runs > 1 else "One run gives no intervals.")

    for kind, (heading, effect, fewest, unit) in _TESTS.items():
        if rows := [_test_row(test) for test in comparison.differences if test.test == kind]:
            say(f"\n{heading}{'; p is Holm-corrected' if len(variants) > 2 else ''}", "bold")
            console.print(_table(["measure", "first", "second", "p", f"effect ({effect[0]})", "higher"], rows))
            say(f"{effect} 'higher' needs p < {SIGNIFICANCE}.")
            if counts[unit] < fewest:
                say(f"With fewer than {fewest} {unit}, no difference can be significant.", "yellow")

    if experiment.scope != "each game":
        say("\nEach variant's fittest champion", "bold")
        for best in (run for run in map(comparison.best_run, variants) if run.champion):
            say(str(best.folder / CHAMPION_FILE))
            say(f"  h = {best.champion}", "cyan")
    say(f"\nfigure and CSV tables: {comparison.folder}")
    say(f"each game's results, and exports: hyperheur report {shlex.quote(str(comparison.folder))}")


def json_lines(comparison: Comparison) -> Iterator[str]:
    """A line for each variant, then one for each test."""
    experiment, where = comparison.results.experiment, comparison.where()
    for name, varied in ((agent.label, agent.varied) for agent in experiment.agents):
        means = {measure: asdict(comparison.estimate(name, measure)) for measure in MEASURES}
        best = comparison.best_run(name)
        champion = str(best.folder / CHAMPION_FILE) if best.champion and experiment.scope != "each game" else None
        rest: dict[str, object] = {
            "held_out": comparison.is_held_out,
            "champion": champion,
            "folder": str(comparison.folder),
        }
        rest |= {"varied": varied, "scope": experiment.scope, **where}
        yield json.dumps({"kind": "set", "set": name, "runs": experiment.runs, **means, **rest})
    for difference in comparison.differences:
        yield json.dumps({"kind": "test", **asdict(difference), **where})


def _mean(mean: Estimate, measure: str) -> str:
    form = _FORMATS[measure]
    if mean.value is None:
        return "-"
    return f"{mean.value:{form}}" + ("" if mean.low is None else f" ({mean.low:{form}} to {mean.high:{form}})")


def _test_row(test: Difference) -> list[str]:
    effect = f"{test.effect:.2f} {effect_magnitude(test.effect)}" if test.test == BY_RUN else f"{test.effect:+.2f}"
    higher = test.higher if test.p_holm < SIGNIFICANCE else "-"
    return [test.measure.replace("_", " "), test.first, test.second, f"{test.p_holm:.2g}", effect, higher]


def _table(headings: list[str], rows: list[list[str]]) -> Table:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    return table
