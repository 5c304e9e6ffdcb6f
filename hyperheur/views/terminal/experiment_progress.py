"""What `hyperheur experiment` shows: how far it is and how long is left, then each agent's wins."""

import shlex
import time
from collections import Counter, defaultdict
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from hyperheur.errors import HyperheurError
from hyperheur.runs.wording import agent_words, budget_words
from hyperheur.studies.records import Experiment, Result, describe
from hyperheur.studies.results import RESULTS_FILE
from hyperheur.studies.runner import ExperimentWatcher
from hyperheur.views.terminal.console import plain

_REDRAW_SECONDS, _LOG_SECONDS = 0.1, 15.0
_ERRORS_SHOWN = 10
_BAR_WIDTH = 24


class ExperimentProgress(ExperimentWatcher):
    """A bar on a terminal, and a line now and then in a log. Both go to standard error."""

    def __init__(self, as_json: bool) -> None:
        self._as_json, self._console = as_json, Console(stderr=True)
        # No thread redraws it, because workers may be forked while that thread holds the stream's lock.
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self._has_bar = self._console.is_interactive and not (as_json and Console().is_terminal)
        self._outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self._games: Counter[str] = Counter()  # those that count towards each agent's win rate
        self._played = self._errors = 0

    def started(self, folder: Path, experiment: Experiment, done: list[Result]) -> None:
        self._folder, self._experiment, self._stored, self._total = folder, experiment, len(done), experiment.planned
        # Time left is reckoned in cores, since half as many learners play at once.
        self._cores = {agent.label: experiment.cores_for(agent) for agent in experiment.agents}
        self._work_done, self._work_left = 0, sum(self._cores.values()) * self._total // len(self._cores)
        for result in done:
            self._tally(result)
        self.noted(
            f"{experiment.title}: {self._total:,} games at {budget_words(experiment.budget)} a move, in {folder}"
        )
        self.noted(f"{len(done):,} are there already" if done else "if it is stopped, the same command resumes")
        self._began = self._shown = time.monotonic()
        if self._has_bar:
            self._live.start()
            self._show()

    def noted(self, message: str) -> None:
        self._console.print(Text(plain(message)), soft_wrap=True)

    def game_ended(self, result: Result) -> None:
        self._played += 1
        self._work_done += self._cores[result.agent]
        self._tally(result)
        if self._as_json:
            print(result.as_json(), flush=True)
        if result.error is not None:
            self._errors += 1
            if self._errors <= _ERRORS_SHOWN:
                self.noted(f"error: {describe(result.key)}: {result.error}")
        if time.monotonic() - self._shown >= (_REDRAW_SECONDS if self._has_bar else _LOG_SECONDS):
            self._show()

    def _tally(self, result: Result) -> None:
        self._work_left -= self._cores[result.agent]
        self._outcomes[result.agent][result.outcome] += 1
        self._games[result.agent] += result.counts

    def _show(self) -> None:
        self._shown, done = time.monotonic(), self._stored + self._played
        line = f"{done * 100 // self._total}%  {done:,} of {self._total:,} games"
        if self._played:
            line += f", about {_duration((self._shown - self._began) * self._work_left / self._work_done)} left"
        if self._errors:
            line += f", {self._errors:,} crashed"
        if not self._has_bar:
            self.noted(line)
            return
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(self._total, done, min(_BAR_WIDTH, self._console.width // 4)), Text(line))
        self._live.update(row, refresh=True)

    def close(self) -> None:
        self._live.stop()

    def summarise(self) -> None:
        """Ends in an error if any game crashed."""
        console = Console(stderr=self._as_json)
        numbers = (Column(heading, justify="right") for heading in ("games", "won", "disqualified", "crashed"))
        table = Table(Column("agent", overflow="fold"), *numbers, box=None, pad_edge=False)
        for agent in self._experiment.agents:
            counts, games = self._outcomes[agent.label], self._games[agent.label]
            won = f"{counts['win'] / games:.1%}" if games else "-"
            table.add_row(
                Text(plain(agent_words(agent.label))),
                f"{games:,}",
                won,
                f"{counts['disqualified']:,}",
                f"{counts['error']:,}",
            )
        console.print(table)
        took = f"played {self._played:,} in {_duration(time.monotonic() - self._began)}"
        advice = f"{took}; to compare the agents: hyperheur report {shlex.quote(str(self._folder))}"
        console.print(Text(plain(advice)), soft_wrap=True)
        if self._errors:
            raise HyperheurError(
                f"{self._errors:,} of the games crashed; {self._folder / RESULTS_FILE} has each cause. "
                "Those that are an agent's fault count as its losses. The same command tries them again."
            )


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return f"{seconds:.0f} s"
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
