"""The ways to learn during a game: inline, on an allowance of calls or of time, or free in a process of its own."""

import contextlib
import gc
import math
import pickle
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import multiprocess

from hyperheur.compiling.jit import Entry
from hyperheur.cpu_time import thread_seconds
from hyperheur.errors import HyperheurError
from hyperheur.evolution.cases import Case, Judge, OutOfWork
from hyperheur.evolution.learner import Learner, News, Progress
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.model.records import ACTION_COUNT
from hyperheur.processes import KILLED_FROM_OUTSIDE, become_child
from hyperheur.search.rollout import QUICK, Manner, RolloutPlayer
from hyperheur.search.rollout_result import Rollout
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.tree import Tree

LEARNER_KILLED = "the learner's process died"
_QUEUE_LENGTH = 4
_SEARCH_CALLS_FOR_A_STEP = 40  # so that a search costs about what a rollout does
_LONGER_FOR_PROGRESS = 3
_SLICE_CALLS = 2000
_SLICE_SECONDS = 0.0004  # short, since the next tree may be many times slower
_SLICE_LIMIT = 0.25  # of a move's time; a slice that lasts longer is cut off
_REPORT_SECONDS = 0.02
_IDLE_SECONDS = 0.2
_HUNG_SECONDS = 10.0  # with no simulated step and no report


def _following(
    latest: Callable[[int], Snapshot],
    settings: GPSettings,
    primitives: PrimitiveSet,
    seed: int,
    judge: Judge,
    seeds: Sequence[Tree],
) -> Learner:
    """A learner whose cases start from the game's newest state. `latest` is told the round of the race."""
    manners = {
        "play": Manner(settings.horizon, settings.coast, stride=settings.stride),
        # A lookahead dies where a deep search would not, so the trees that lead anywhere lose on survival.
        "progress": replace(QUICK, horizon=_LONGER_FOR_PROGRESS * settings.horizon),
        "search": replace(QUICK, search_calls=settings.horizon * _SEARCH_CALLS_FOR_A_STEP),
    }

    def next_case(round_number: int) -> Case:
        snapshot = latest(round_number)
        return Case(snapshot, 0, manners[snapshot.need])

    return Learner(settings, primitives, seed, next_case, judge, seeds)


class InlineLearner(ABC):
    """Takes its turn before the controller's, in each move."""

    failure: str | None = None

    def __init__(
        self, settings: GPSettings, primitives: PrimitiveSet, seed: int, seeds: Sequence[Tree], judge: Judge
    ) -> None:
        self._learner = _following(self._snapshot_for, settings, primitives, seed, judge, seeds)

    @property
    def progress(self) -> Progress:
        return replace(self._learner.progress)

    def exchange(self, snapshot: Snapshot) -> list[News]:
        self._latest = snapshot
        return self._take_turn()

    @abstractmethod
    def _take_turn(self) -> list[News]: ...

    def _snapshot_for(self, round_number: int) -> Snapshot:
        return self._latest

    def check_on(self) -> None:  # noqa: B027
        """It works within the agent's moves, which the referee watches."""

    def close(self) -> None:
        self._learner.close()


class CountedLearner(InlineLearner):
    """Under a call budget. The same seed gives the same trees."""

    def __init__(self, settings: GPSettings, primitives: PrimitiveSet, seed: int, seeds: Sequence[Tree]) -> None:
        super().__init__(settings, primitives, seed, seeds, Judge(settings, primitives))
        self._allowance = settings.allowance
        # One step's worth is held back, because a step that has begun is finished.
        self._granted = -sum(ACTION_COUNT**depth for depth in range(settings.depth + 1))

    def _take_turn(self) -> list[News]:
        self._granted += self._allowance
        return self._learner.work_until(self._granted)


class _TimedJudge(Judge):
    """In a crowded state, a single step of a rollout can outlast a move."""

    def __init__(self, settings: GPSettings, primitives: PrimitiveSet, slice_limit: float) -> None:
        super().__init__(settings, primitives)
        self._slice_limit = slice_limit

    def play(self, calls: float) -> Rollout | None:
        self._player.model.stop_within(self._slice_limit)
        return super().play(calls)


class TimedLearner(InlineLearner):
    """Has a share of each move's CPU time, which is `move_seconds`."""

    def __init__(
        self, settings: GPSettings, primitives: PrimitiveSet, seed: int, seeds: Sequence[Tree], move_seconds: float
    ) -> None:
        judge = _TimedJudge(settings, primitives, _SLICE_LIMIT * move_seconds)
        super().__init__(settings, primitives, seed, seeds, judge)
        self._turn_seconds = settings.learner_share * move_seconds
        self._seconds_per_call = 1e-5  # measured as it goes

    def _take_turn(self) -> list[News]:
        learner, news = self._learner, list[News]()
        now, self._calls_before_turn = thread_seconds(), learner.progress.calls
        end = now + self._turn_seconds
        # This ends the generation, and the next turn begins another.
        with contextlib.suppress(OutOfWork):
            while now < end and not learner.is_done:
                began, before = now, learner.progress.calls
                calls = min(math.ceil(_SLICE_SECONDS / self._seconds_per_call), _SLICE_CALLS)
                news += learner.work_until(before + calls)
                now = thread_seconds()
                measured = (now - began) / max(learner.progress.calls - before, 1)
                self._seconds_per_call = max(measured, 0.8 * self._seconds_per_call)
        return news + learner.work_until(0)  # This takes the news of a slice that was ended early.

    def _snapshot_for(self, round_number: int) -> Snapshot:
        """Breeding cannot be paused, so a generation begins only as a turn does."""
        if round_number == 0 and self._learner.progress.calls > self._calls_before_turn:
            raise OutOfWork
        return self._latest


class BackgroundLearner:
    """The controller never waits for it. If it dies or hangs, `failure` says why, and there is no more news."""

    def __init__(self, settings: GPSettings, primitives: PrimitiveSet, seed: int, seeds: Sequence[Tree]) -> None:
        Entry.load_beside(RolloutPlayer)  # here, and not again in each learner
        self.progress = Progress()
        self.failure: str | None = None
        self._news: list[News] = []
        self._silence, self._listened_at = 0.0, time.monotonic()
        self._snapshots = multiprocess.Queue(_QUEUE_LENGTH)
        self._snapshots.cancel_join_thread()  # Unread states must not hold up the exit.
        self._snapshots._ignore_epipe = True  # Its feeder thread reads this once, as it starts.
        self._reports, sender = multiprocess.Pipe(duplex=False)
        # Messages go through `pickle`, which is many times faster than the dill that multiprocess would use.
        task = pickle.dumps((settings, seed, list(seeds)))
        self._process = multiprocess.Process(
            target=_learn, args=(task, self._snapshots, sender, self._reports), name="hyperheur learner", daemon=True
        )
        self._process.start()
        sender.close()
        try:
            self._reports.poll(None)  # Starting a process, like compiling, happens before the clock starts.
        except BaseException:
            self.close()
            raise

    def exchange(self, snapshot: Snapshot) -> list[News]:
        if self.failure:
            return []
        with contextlib.suppress(queue.Full):
            self._snapshots.put_nowait(pickle.dumps(snapshot))
        self._listen()
        news, self._news = self._news, []
        return news

    def check_on(self) -> None:
        """Wait for a sign of life, so that a learner that hung in a short level is noticed too."""
        self._listen()
        while not self.failure and not self._listen(_IDLE_SECONDS):
            pass

    def _listen(self, seconds: float = 0) -> bool:
        """Returns whether anything was heard."""
        has_heard = False
        try:
            while not self.failure and self._reports.poll(0 if has_heard else seconds):
                self.progress, fresh, self.failure = pickle.loads(self._reports.recv_bytes())
                self._news, has_heard = self._news + fresh, True
        except EOFError, OSError:
            self._process.join(_IDLE_SECONDS)
            code = self._process.exitcode
            self.failure = LEARNER_KILLED if code in KILLED_FROM_OUTSIDE else f"the learner crashed (exit code {code})"
        # A long gap means that both processes were suspended.
        passed, self._listened_at = min(time.monotonic() - self._listened_at, 1.0), time.monotonic()
        self._silence = 0.0 if has_heard else self._silence + passed
        if self._silence > _HUNG_SECONDS and not self.failure:
            self.failure = f"the learner hung: it made no simulated step for {_HUNG_SECONDS:.0f} s"
            self._process.kill()
        return has_heard

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._process.close()
        self._reports.close()
        # With no reader left, a feeder thread that is stuck on a full pipe ends too.
        self._snapshots._reader.close()
        self._snapshots.close()


def _learn(task: bytes, snapshots: Any, reports: Any, parents_end: Any) -> None:
    """The learner's process. It ends when it is killed or its parent is gone."""
    become_child()
    parents_end.close()
    snapshots._writer.close()  # Otherwise half a message from a killed parent would be waited on for ever.
    inbox, progress, sending = _Inbox(snapshots), Progress(), threading.Lock()

    def report(news: list[News], failure: str | None = None) -> None:
        with sending:
            reports.send_bytes(pickle.dumps((progress, news, failure)))

    with contextlib.suppress(OSError, EOFError):
        try:
            settings, seed, seeds = pickle.loads(task)
            primitives = load_primitive_set(settings.primitives)
            primitives.compile_members()
            judge = Judge(settings, primitives)
            learner = _following(lambda _: inbox.latest(), settings, primitives, seed, judge, seeds)
            progress, news = learner.progress, list[News]()
            threading.Thread(target=_report_pulse, args=(judge, inbox, report), daemon=True).start()
            gc.freeze()
            while True:
                report(news)
                news, report_at = [], time.monotonic() + _REPORT_SECONDS
                while not news and time.monotonic() < report_at:
                    inbox.drain(wait=learner.is_done)
                    news = learner.work_until(progress.calls + _SLICE_CALLS)
        except HyperheurError as error:
            report([], str(error))


def _report_pulse(judge: Judge, inbox: _Inbox, report: Callable[[list[News]], None]) -> None:
    """Where steps are slow, one slice of work lasts longer than the controller would wait."""
    pulse = 0
    with contextlib.suppress(OSError):
        while True:
            time.sleep(_IDLE_SECONDS)
            pulse, earlier = judge.pulse, pulse
            if pulse != earlier or inbox.is_empty:
                report([])


class _Inbox:
    """Keeps only the newest state, so that stale ones are dropped unread."""

    def __init__(self, snapshots: Any) -> None:
        self._snapshots = snapshots
        self._newest: bytes | None = None

    @property
    def is_empty(self) -> bool:
        return self._newest is None

    def drain(self, wait: bool) -> None:
        with contextlib.suppress(queue.Empty):
            self._newest = self._snapshots.get(wait, _IDLE_SECONDS)
            while True:
                self._newest = self._snapshots.get_nowait()

    def latest(self) -> Snapshot:
        while self._newest is None:
            self.drain(wait=True)
        snapshot: Snapshot = pickle.loads(self._newest)
        return snapshot
