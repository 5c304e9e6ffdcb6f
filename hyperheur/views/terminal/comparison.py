"""What `hyperheur evolve` shows: a line for each generation, then the sets side by side."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from hyperheur.analysis.statistics import SIGNIFICANCE, Estimate, effect_magnitude
from hyperheur.studies.offline.comparison import MEASURES, Comparison, Difference, EvolvedRun
from hyperheur.studies.offline.evolve import EvolveWatcher
from hyperheur.studies.offline.folder import CHAMPION_FILE
from hyperheur.studies.offline.records import CurvePoint, Level, Study
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.curves import terminal_curves

_FORMATS = {"win_rate": ".0%", "score": ".1f", "size": ".1f"}
_FEWEST_RUNS = 4  # With three runs a set, the least p is 0.1.


class GenerationLines(EvolveWatcher):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._seen: set[tuple[str, int, int]] = set()

    def _say(self, line: str) -> None:
        print(plain(line), file=self._stream, flush=True)

    def started(self, folder: Path, study: Study, done: int, total: int) -> None:
        self._stored, self._total, self._width = done, total, max(map(len, study.sets))
        self._say(f"{study.course.game}: evolving in {folder}; if it is stopped, the same command resumes")
        if done:
            self._say(f"{done:,} of {total:,} generations are there already")

    def generation_ended(self, name: str, run: int, point: CurvePoint) -> None:
        race = point.race
        self._seen.add((name, run, race.generation))  # A run whose worker was killed may repeat a generation.
        self._say(
            f"{(self._stored + len(self._seen)) / self._total:4.0%} {name:<{self._width}} run {run:<2} "
            f"generation {race.generation:<3} best {point.panel_fitness:7.1f}  champion {point.champion_fitness:7.1f}  "
            f"size {point.champion_size}"
        )

    def run_ended(self, name: str, run: EvolvedRun) -> None:
        wins = f"{sum(trial.won for trial in run.trials)} of {len(run.trials)}"
        self._say(f"     {name:<{self._width}} run {run.number:<2} won {wins} test games, mean score {run.score:.1f}")


def show_comparison(comparison: Comparison, console: Console) -> None:
    def say(line: str, style: str = "") -> None:
        console.print(Text(plain(line), style), soft_wrap=True)

    course, runs = comparison.study.course, len(next(iter(comparison.runs.values())))
    say(f"\nChampion's fitness on {_levels(course.training_levels)}, mean of {runs} runs", "bold")
    console.print(terminal_curves(comparison, console.width))

    games = f"{len(course.test_seeds)} new seeds a level, {comparison.study.budget} a move"
    say(f"\nFrozen champions on {_levels(course.test_levels)} ({games})", "bold")
    if not comparison.is_held_out:
        say(_overlap_warning(comparison), "yellow")
    means = [[name, *(_mean(comparison.estimate(name, key), key) for key in MEASURES)] for name in comparison.runs]
    console.print(_table(["set", "win rate", "score", "size"], means))
    say("Means over runs, with 95% intervals." if runs > 1 else "One run gives no intervals.")

    if comparison.differences:
        corrected = len(comparison.runs) > 2
        say(f"\nMann-Whitney tests, one GP run as one sample{'; p is Holm-corrected' if corrected else ''}", "bold")
        headings = ["measure", "first", "second", "p", "effect (A)", "higher"]
        console.print(_table(headings, [_test_row(difference) for difference in comparison.differences]))
        say(f"A is the chance that a run of the first set is higher. 'higher' needs p < {SIGNIFICANCE}.")
        if runs < _FEWEST_RUNS:
            say(f"With fewer than {_FEWEST_RUNS} runs, no difference can be significant.", "yellow")

    say("\nEach set's fittest champion", "bold")
    for name in comparison.runs:
        best = comparison.best_run(name)
        say(str(best.folder / CHAMPION_FILE))
        say(f"  h = {best.champion}", "cyan")
    say(f"\nfigure and CSV tables: {comparison.folder}")


def json_lines(comparison: Comparison) -> Iterator[str]:
    """A line for each set, then one for each test."""
    for name, runs in comparison.runs.items():
        means = {measure: asdict(comparison.estimate(name, measure)) for measure in MEASURES}
        champion = str(comparison.best_run(name).folder / CHAMPION_FILE)
        where = {"held_out": comparison.is_held_out, "champion": champion, "folder": str(comparison.folder)}
        yield json.dumps({"kind": "set", "set": name, "runs": len(runs), **means, **where})
    for difference in comparison.differences:
        yield json.dumps({"kind": "test", **asdict(difference)})


def _overlap_warning(comparison: Comparison) -> str:
    course = comparison.study.course
    if len({level.text for level in (*course.training_levels, *course.test_levels)}) == 1:
        cause = "There is only one level here, so champions are tested on the level that they evolved on"
    else:
        cause = "Champions are tested on levels that they evolved on"
    return f"{cause}; only the seeds are new. Name other levels with --test-level (a run may need --games)."


def _levels(levels: Sequence[Level]) -> str:
    return f"level{'s' if len(levels) > 1 else ''} {', '.join(str(level.label) for level in levels)}"


def _mean(mean: Estimate, measure: str) -> str:
    form = _FORMATS[measure]
    return f"{mean.value:{form}}" + ("" if mean.low is None else f" ({mean.low:{form}} to {mean.high:{form}})")


def _test_row(test: Difference) -> list[str]:
    higher = "-" if test.p_holm >= SIGNIFICANCE else test.first if test.effect > 0.5 else test.second
    effect = f"{test.effect:.2f} {effect_magnitude(test.effect)}"
    return [test.measure.replace("_", " "), test.first, test.second, f"{test.p_holm:.2g}", effect, higher]


def _table(headings: list[str], rows: list[list[str]]) -> Table:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    return table
