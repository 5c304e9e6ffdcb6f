"""What `solve` prints."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean, geometric_mean

from rich.console import Console

from hyperheur.runs.level_solver import Solution
from hyperheur.search.best_first import Reach
from hyperheur.views.terminal.console import is_screen, plain

_SECONDS_ON_A_SCREEN, _SECONDS_IN_A_PIPE = 0.2, 5.0


class SearchProgress:
    """On standard error: one line that is redrawn on a screen, and otherwise a line every few seconds."""

    def __init__(self) -> None:
        self._console, self._drawn = Console(stderr=True), 0
        self._interval = _SECONDS_ON_A_SCREEN if is_screen(self._console) else _SECONDS_IN_A_PIPE
        self._shown_at = time.monotonic()

    def show(self, calls: int, reach: Reach) -> None:
        if time.monotonic() - self._shown_at < self._interval:
            return
        line = (
            f"{calls:,} calls, {reach.states:,} states, best score {reach.best_gain:g}, to tick {reach.latest_tick:,}"
        )
        self.clear()
        if is_screen(self._console):
            line = line[: self._console.width - 1]
            self._drawn = len(line)
        print(line, end="" if self._drawn else "\n", file=self._console.file, flush=True)

    def clear(self) -> None:
        if self._drawn:
            print("\r" + " " * self._drawn, end="\r", file=self._console.file, flush=True)
        self._drawn, self._shown_at = 0, time.monotonic()


def describe(solution: Solution) -> str:
    name, effort = plain(f"level {solution.level}"), f"{solution.calls:,} calls"
    if solution.solved:
        return f"{name}: won in {len(solution.actions):,} ticks, found in {effort}\n  {solution.actions}"
    if solution.verdict == "no win":
        return f"{name}: no win, proved by trying all {solution.states:,} states in {effort}"
    return plain(f"{name}: undecided after {effort}: {solution.reason}")


def json_line(solution: Solution) -> str:
    return json.dumps({"level": solution.level, "solved": solution.solved, **asdict(solution)})


def summary(solutions: Sequence[Solution]) -> str:
    calls = [max(solution.calls, 1) for solution in solutions]
    return (
        f"{sum(solution.solved for solution in solutions):,} of {len(solutions):,} levels solved; "
        f"calls: mean {fmean(calls):,.0f}, geometric mean {geometric_mean(calls):,.0f}, most {max(calls):,}"
    )
