"""Ending a turn of an agent that loops or sleeps."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType
from typing import Self

from hyperheur.cpu_time import process_seconds
from hyperheur.errors import HyperheurError, Overdue, users_place

PATIENCE_VARIABLE, _USUAL_PATIENCE = "HYPERHEUR_PATIENCE", 60
STUCK_EXIT_CODE = -getattr(signal, "SIGVTALRM", 26)  # of a process that was ended for its agent
_TICK_SECONDS = 0.25
_LONGEST_TICK = 2.0  # More than this between two looks means that the process was suspended.
_SECONDS_TO_UNWIND = 4.0
_AWAKE_SECONDS = 0.002  # of CPU time between two looks
_HAS_SIGNALS = hasattr(signal, "pthread_kill")


def patience() -> float:
    """The seconds for which code that no clock times may keep us waiting."""
    text = os.environ.get(PATIENCE_VARIABLE) or str(_USUAL_PATIENCE)
    with suppress(ValueError):
        if 0 < float(text) <= 1e6:
            return float(text)
    raise HyperheurError(f"{PATIENCE_VARIABLE} must be a number of seconds up to 1000000, not {text!r}")


def overdue_error(overdue: Overdue, seconds: float, deed: str) -> HyperheurError:
    """Names what was running."""
    causes = [
        *getattr(overdue, "__notes__", ()),
        *(f"{place} was running" for place in [users_place(overdue)] if place),
    ]
    cause = causes[0] if causes else "its simulated steps have grown too slow, as when a game's sprites multiply"
    return HyperheurError(
        f"the agent has not {deed} after {seconds:.0f} s: {cause}. To wait longer, set {PATIENCE_VARIABLE} (seconds)."
    )


@contextmanager
def limited(seconds: float, deed: str) -> Iterator[None]:
    try:
        with Watchdog(seconds) as watchdog, watchdog.turn():
            yield
    except Overdue as overdue:
        raise overdue_error(overdue, seconds, deed) from None


@dataclass(eq=False)
class _Turn:
    limit: float
    waited: float = 0.0


class Watchdog:
    """A thread that raises `Overdue` in the thread that made it, in Python code, in a sleep or in a kernel.

    `limit` is the seconds of one turn. `sleep_limit` bounds, over all turns, the time spent in long sleeps.
    """

    may_end_process = False  # Set where the process is ours: it then ends if `Overdue` cannot end the turn.

    def __init__(self, limit: float, sleep_limit: float = float("inf")) -> None:
        self._turn: _Turn | None = None
        self._overdue: _Turn | None = None
        self._limit, self._sleep_left = limit, sleep_limit
        self._watched = threading.get_ident()
        self._by_signal = _HAS_SIGNALS and threading.current_thread() is threading.main_thread()
        self._has_last_resort = self._by_signal and self.may_end_process
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="hyperheur watchdog", daemon=True)

    def __enter__(self) -> Self:
        if self._by_signal:
            self._earlier_handler = signal.signal(signal.SIGUSR2, self._raise_if_overdue)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        if self._has_last_resort:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if self._by_signal:
            signal.signal(signal.SIGUSR2, self._earlier_handler or signal.SIG_DFL)

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._turn = turn = _Turn(self._limit)
        try:
            yield
        finally:
            self._turn = None
        if turn is self._overdue:  # The agent caught the `Overdue` that was raised in it, and returned.
            raise Overdue

    def _raise_if_overdue(self, number: int, frame: FrameType | None) -> None:
        if self._turn and self._turn is self._overdue:
            raise Overdue

    def _watch(self) -> None:
        earlier, looked, worked = None, time.monotonic(), process_seconds()
        while True:
            turn = self._turn
            if self._has_last_resort:
                # Code that keeps the GIL stops this thread. The system then ends the process when this timer runs out.
                signal.setitimer(signal.ITIMER_VIRTUAL, self._limit + _SECONDS_TO_UNWIND)
            if turn and turn is earlier:
                passed = min(time.monotonic() - looked, _LONGEST_TICK)
                turn.waited += passed
                self._sleep_left -= min(passed, _TICK_SECONDS) * (process_seconds() - worked < _AWAKE_SECONDS)
                if self._sleep_left < 0:
                    turn.limit = min(turn.limit, turn.waited)
                if turn.waited >= turn.limit:
                    self._interrupt(turn)
            earlier, looked, worked = turn, time.monotonic(), process_seconds()
            if self._closed.wait(_TICK_SECONDS):
                return

    def _interrupt(self, turn: _Turn) -> None:
        self._overdue = turn
        if self._has_last_resort and turn.waited > turn.limit + _SECONDS_TO_UNWIND:
            print("the agent is overdue and cannot be interrupted, so its process ends", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGVTALRM)
        elif self._by_signal:
            signal.pthread_kill(self._watched, signal.SIGUSR2)
        else:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._watched), ctypes.py_object(Overdue))
