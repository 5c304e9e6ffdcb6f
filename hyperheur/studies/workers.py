"""Processes that work through tasks. Unlike a `multiprocess.Pool`'s, they may have children, and may be killed."""

import contextlib
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import multiprocess
from multiprocess.connection import wait

from hyperheur.agents.placement import usable_cores
from hyperheur.errors import HyperheurError
from hyperheur.processes import become_child
from hyperheur.watchdog import STUCK_EXIT_CODE, Watchdog

Notify = Callable[[Any], None]

MAX_WORKERS = 1024
_CHECK_SECONDS = 0.5  # A worker's child can hold its sentinel open, so the sentinel alone is not enough.
_EXIT_SECONDS = 2.0
_READY, _NOTE, _FINISHED, _FAILED = range(4)


@dataclass(frozen=True)
class Note[Task]:
    """What a task reported on its way. A task that is tried again may repeat itself."""

    task: Task
    message: Any


@dataclass(frozen=True)
class Finished[Task, Result]:
    task: Task
    result: Result


@dataclass(frozen=True)
class Failed[Task]:
    task: Task
    cause: str
    exit_code: int | None = None  # if its worker died; minus the number of a signal


def checked_workers(workers: int | None) -> int:
    """By default, one for each core."""
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise HyperheurError(f"workers must be a whole number from 1 to {MAX_WORKERS:,}, not {workers!r}")
    return workers or usable_cores()


def run_tasks[Task, Result](
    function: Callable[[Task, Notify], Result],
    tasks: Iterable[Task],
    workers: int | None = None,
    *,
    retries: int = 2,
    start_method: str | None = None,
) -> Generator[Note[Task] | Finished[Task, Result] | Failed[Task]]:
    """Call `function(task, notify)` on each task, and yield its notes and then one `Finished` or `Failed`.

    Tasks are drawn only as workers fall free. The function, tasks, notes and results must suit `pickle`. A task whose
    worker dies is tried `retries` more times; one that raises is not. Closing the generator ends the workers, so use
    it in `contextlib.closing`.
    """
    pool = _Pool(function, iter(tasks), checked_workers(workers), retries, multiprocess.get_context(start_method))
    try:
        while pool.hand_out():
            events = pool.listen()
            try:
                pool.hand_out()  # The workers go on while the caller deals with the results.
            except Exception:
                yield from events
                raise
            yield from events
    finally:
        pool.close()


@dataclass
class _Assignment:
    task: Any
    deaths: int = 0


class _Worker:
    def __init__(self, context: Any) -> None:
        self.job: _Assignment | None = None
        self.is_ready = False
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,), name="hyperheur worker")
        with _ignoring_ctrl_c():
            self.process.start()
        far_end.close()

    def send(self, message: Any) -> None:
        # `pickle` is many times faster than the dill that multiprocess would use.
        packed = pickle.dumps(message)
        with contextlib.suppress(OSError):  # A death is noticed when the pool next listens.
            self.pipe.send_bytes(packed)

    def end(self, patience: float) -> int:
        """Return the exit code."""
        self.process.join(patience)
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return int(self.process.exitcode)


class _Pool:
    def __init__(self, function: Any, tasks: Iterator[Any], size: int, retries: int, context: Any) -> None:
        self._function, self._size, self._retries, self._context = function, size, retries, context
        self._fresh = map(_Assignment, tasks)
        self._again: deque[_Assignment] = deque()
        self._workers: list[_Worker] = []

    def hand_out(self) -> bool:
        """Return whether any work is under way."""
        idle = [worker for worker in self._workers if not worker.job]
        while idle or len(self._workers) < self._size:
            job = self._again.popleft() if self._again else next(self._fresh, None)
            if not job:
                break
            if not idle:
                self._workers.append(_Worker(self._context))
            worker = idle.pop() if idle else self._workers[-1]
            worker.job = job
            if worker.is_ready:
                worker.send((self._function, job.task))
        return any(worker.job for worker in self._workers)

    def listen(self) -> list[Any]:
        wait([end for worker in self._workers for end in (worker.pipe, worker.process.sentinel)], _CHECK_SECONDS)
        events = []
        for worker in list(self._workers):
            is_alive = worker.process.is_alive()  # Asked first, so that a dead worker's last words are all read.
            try:
                if worker.pipe.poll():
                    events += self._hear(worker, *pickle.loads(worker.pipe.recv_bytes()))
                    continue
            except EOFError, OSError:
                is_alive = False
            if not is_alive:
                events += self._bury(worker)
        return events

    def _hear(self, worker: _Worker, kind: int, content: Any) -> list[Any]:
        assert worker.job
        task = worker.job.task
        if kind == _READY:
            worker.is_ready = True
            worker.send((self._function, task))
            return []
        if kind == _NOTE:
            return [Note(task, content)]
        worker.job = None
        return [Finished(task, content) if kind == _FINISHED else Failed(task, content)]

    def _bury(self, worker: _Worker) -> list[Any]:
        code, job = worker.end(_CHECK_SECONDS), worker.job
        self._workers.remove(worker)
        if code == 1 and not worker.is_ready:
            raise HyperheurError('a worker could not start; a script must call this under `if __name__ == "__main__":`')
        if not job:
            return []
        job.deaths += 1
        if code == STUCK_EXIT_CODE:
            return [Failed(job.task, "the agent was overdue and could not be interrupted", exit_code=code)]
        if job.deaths <= self._retries:
            self._again.append(job)
            return []
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return [Failed(job.task, f"its worker {how} (attempt {job.deaths})", exit_code=code)]

    def close(self) -> None:
        for worker in self._workers:
            if worker.job:
                worker.process.kill()
            else:
                worker.send(None)
        for worker in self._workers:
            worker.end(_EXIT_SECONDS)


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process inherits this, so Ctrl-C prints no traceback even from one that is still starting."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(pipe: Any) -> None:
    become_child()
    Watchdog.may_end_process = True
    if hasattr(os, "register_at_fork"):
        # Otherwise a child would keep the pipe open, and half a message from a killed worker be waited on for ever.
        os.register_at_fork(after_in_child=pipe.close)

    def send(kind: int, content: Any) -> None:
        pipe.send_bytes(pickle.dumps((kind, content)))

    with contextlib.suppress(EOFError, OSError):
        send(_READY, None)
        while True:
            packed = pipe.recv_bytes()
            try:
                if not (order := pickle.loads(packed)):
                    return
                function, task = order
                send(_FINISHED, function(task, lambda message: send(_NOTE, message)))
            except HyperheurError as error:
                send(_FAILED, str(error))
            except (Exception, SystemExit) as error:
                send(_FAILED, f"{type(error).__name__}: {error}")
