"""What `hyperheur play` shows while it plays."""

import sys
import time
from abc import ABC, abstractmethod
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from hyperheur.agents.human import HUMAN
from hyperheur.engine.game import State
from hyperheur.runs.play import Watcher
from hyperheur.runs.records import ChampionRecord, Episode, GenerationRecord, LastingRecord, RunRecord
from hyperheur.runs.wording import episode_words, player_words
from hyperheur.views.terminal.board import Board
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.trials import trial_lines

_FRAME_SECONDS = 0.03
_LINES_BESIDE_BOARD = 8
_LINE_INTERVAL = 50  # ticks


def _heading(info: RunRecord, episode: int) -> str:
    among = f", {episode_words(episode, len(info.levels))}" if info.episodes > 1 else ""
    played = f"{info.game}, level {info.levels[episode]}"
    return plain(f"{played}: {player_words(info.agent, info.budget)}, seed {info.seed_of(episode)}{among}")


def _status(state: State, generation: GenerationRecord | None) -> str:
    learning = f"  generation {generation.generation}  best fitness {generation.best_fitness:.1f}" if generation else ""
    return f"tick {state.tick}  score {state.score:.0f}{learning}"


def _summary(result: Episode) -> str:
    ending = f"{result.outcome} with score {result.score:.0f} after {result.ticks} ticks"
    if result.agent == HUMAN:
        return ending
    late = f", {result.overruns} late moves" if result.overruns else ""
    failure = f"; {result.learner_failure}" if result.learner_failure else ""
    return plain(
        f"{ending} ({result.generations} generations, "
        f"{result.evaluations:,} evaluations, {result.calls + result.learner_calls:,} simulated steps{late}{failure})"
    )


def _recap(results: list[Episode]) -> str:
    """A line for each level, along which learning shows as more wins or fewer ticks."""
    by_level: dict[int | str, list[str]] = {}
    for result in results:
        by_level.setdefault(result.level, []).append(f"{result.outcome} {result.ticks}")
    wins = sum(result.outcome == "win" for result in results)
    lines = [f"  level {level}: {', '.join(outcomes)}" for level, outcomes in by_level.items()]
    return plain("\n".join([f"Won {wins} of {len(results)} episodes. Their outcomes and ticks, in order:", *lines]))


class _Talkative(Watcher, ABC):
    def __init__(self) -> None:
        self._results: list[Episode] = []
        self._lasting: LastingRecord | None = None

    @abstractmethod
    def _say(self, text: str, style: str = "") -> None: ...

    def learner_failed(self, cause: str) -> None:
        print(plain(f"warning: {cause}; the game goes on with the last tree"), file=sys.stderr)

    def level_ended(self, result: Episode) -> None:
        self._results.append(result)
        self._say(_summary(result), "green" if result.outcome == "win" else "")

    def tree_chosen(self, lasting: LastingRecord) -> None:
        self._lasting = lasting

    def close(self) -> None:
        """Sum the run up and name its folder, also if it was cut short."""
        results, self._results = self._results, []
        if len(results) > 1:
            self._say(f"\n{_recap(results)}")
        if not results:
            return
        if lasting := self._lasting:
            self._say(f"\nThe lasting tree: {lasting.size} nodes", "bold")
            self._say(f"h = {plain(lasting.formula)}", "cyan")
            self._say("\n".join(trial_lines(lasting.trials, [result.level for result in results])))
        self._say(plain(f"run: {results[-1].run}"))


class LineWatcher(_Talkative):
    """Plain lines: one every 50 ticks, and the result."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream

    def _say(self, text: str, style: str = "") -> None:
        print(text, file=self._stream, flush=True)

    def level_started(self, info: RunRecord, episode: int, state: State) -> None:
        self._say(_heading(info, episode))

    def moved(self, state: State, champion: ChampionRecord | None, generation: GenerationRecord | None) -> None:
        if state.tick == 1 or state.tick % _LINE_INTERVAL == 0 or state.outcome:
            self._say(_status(state, generation) + (f"  h = {plain(champion.formula)}" if champion else ""))


class JSONWatcher(LineWatcher):
    """Results as JSON on standard output, and progress on standard error."""

    def __init__(self) -> None:
        super().__init__(sys.stderr)

    def level_ended(self, result: Episode) -> None:
        super().level_ended(result)
        print(result.model_dump_json(), flush=True)


class LiveWatcher(_Talkative):
    """The board, redrawn in place."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console
        self._live: Live | None = None

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(Text(text, style), soft_wrap=True)

    def level_started(self, info: RunRecord, episode: int, state: State) -> None:
        self._board, self._heading, self._draw_at = Board(state.game), _heading(info, episode), 0.0
        self._live = Live(console=self._console, auto_refresh=False, vertical_overflow="crop")
        self._live.start()
        self.moved(state, None, None)

    def moved(self, state: State, champion: ChampionRecord | None, generation: GenerationRecord | None) -> None:
        started = time.monotonic()
        if started < self._draw_at and not state.outcome:
            return
        formula = Text(f"h = {plain(champion.formula)}" if champion else "", "cyan")
        formula.truncate(3 * self._console.width - 20, overflow="ellipsis")
        self._draw(state, Text(_status(state, generation)), formula)
        # Drawing a large level must not take over the controller's core.
        self._draw_at = started + max(_FRAME_SECONDS, 5 * (time.monotonic() - started))

    def _draw(self, state: State, *below: Text) -> None:
        width, height = self._console.size
        board = self._board.picture(state, width, max(height - _LINES_BESIDE_BOARD, 3))
        if self._live:
            self._live.update(
                Group(Text(self._heading, "bold"), board, self._board.legend(state), *below), refresh=True
            )

    def level_ended(self, result: Episode) -> None:
        self._stop_drawing()
        super().level_ended(result)

    def close(self) -> None:
        self._stop_drawing()
        super().close()

    def _stop_drawing(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
