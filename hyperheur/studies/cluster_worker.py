"""What runs inside a Dask worker. The scheduler imports this too, so it loads nothing heavy.

Games are played in child processes: a worker's threads would share DEAP's `random` and the interpreter's lock, and a
crash in a kernel would take the worker down.
"""

import atexit
import contextlib
import pickle
from collections import deque
from typing import Any, Literal

import multiprocess

from hyperheur.studies.workers import Failed, Note, Notify, run_tasks

Order = tuple[dict[str, str], bytes]  # the runner's versions, and a pickled job
Answer = tuple[Literal["played", "failed", "other versions"], Any]


class _Player:
    """A process that stays between games, with its compiled code and its loaded levels."""

    def __init__(self) -> None:
        self._next: Order | None = None
        # A process with threads cannot safely fork. Trying again is left to the runner, as this worker may be closing.
        self._ends = run_tasks(_play, self, 1, retries=0, start_method="spawn")

    def __iter__(self) -> _Player:
        return self

    def __next__(self) -> Order:
        order, self._next = self._next, None
        if order is None:
            raise StopIteration
        return order

    def obey(self, order: Order) -> Answer:
        self._next = order
        end: Any = next(event for event in self._ends if not isinstance(event, Note))
        if isinstance(end, Failed):
            return "failed", (end.cause.removesuffix(" (attempt 1)"), end.exit_code)
        return end.result

    def close(self) -> None:
        self._ends.close()


_idle: deque[_Player] = deque()


def obey(versions: dict[str, str], job: bytes) -> Answer:
    try:
        player = _idle.pop()
    except IndexError:
        player = _Player()
    answer = player.obey((versions, job))
    _idle.append(player)
    return answer


def dismiss_players() -> None:
    with contextlib.suppress(IndexError):
        while True:
            _idle.pop().close()


@atexit.register
def _end_players() -> None:
    """Otherwise a worker that is told to stop would wait for them for ever."""
    for process in multiprocess.active_children():
        process.kill()


def _play(order: Order, notify: Notify) -> Answer:
    from hyperheur.runs.fingerprints import code_versions

    versions, job = order
    if versions != code_versions():  # Asked first: another version may not even be able to read the job.
        return "other versions", code_versions()

    from hyperheur.studies.shipping import play_shipped

    return "played", pickle.dumps(play_shipped(pickle.loads(job), notify))
