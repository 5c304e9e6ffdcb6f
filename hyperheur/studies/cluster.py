"""Playing an experiment's jobs on Dask distributed."""

import contextlib
import pickle
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import Any, cast

from hyperheur.errors import HyperheurError
from hyperheur.runs.fingerprints import code_versions
from hyperheur.studies import cluster_worker
from hyperheur.studies.jobs import Job, Output
from hyperheur.studies.plan import Plan
from hyperheur.studies.shipping import portable
from hyperheur.studies.workers import Failed, Finished
from hyperheur.watchdog import STUCK_EXIT_CODE

try:
    import distributed
    from distributed.comm.addressing import get_address_host_port
except ImportError:
    raise HyperheurError("--cluster needs Dask: pip install 'hyperheur[cluster]'") from None

End = Finished[Job, Output] | Failed[Job]

_CONNECT_SECONDS, _SURVEY_SECONDS, _FETCH_SECONDS = 10, 1.0, 10
_ATTEMPTS = 3
_LAST_PORT = 65535
_SAME_EVERYWHERE = "Install the same hyperheur for the scheduler and for every worker."


@contextlib.contextmanager
def connected(address: str, plan: Plan) -> Iterator[Callable[..., Generator[End]]]:
    """Gives a function that plays jobs there."""
    for agent in plan.agents:
        portable(agent.recipe)
    try:
        # Given a malformed address, a client would hang as it closes; given none, it would start a cluster.
        _, port = get_address_host_port(address)
    except ValueError, NotImplementedError, ImportError:
        port = 0
    if not 0 < port <= _LAST_PORT:
        raise HyperheurError(f"--cluster needs a scheduler's address, such as tcp://HOST:8786, not {address!r}")
    try:
        client = cast(Any, distributed.Client)(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise HyperheurError(f"no Dask scheduler answers at {address!r}: {error}") from None
    with client:
        dispatcher = _Dispatcher(client, address)
        if plan.experiment.learner_has_own_core and max(dispatcher.threads.values(), default=2) < 2:
            raise HyperheurError(
                "under a time budget a learning agent needs two cores, and every worker has one; "
                "start workers with --nthreads 2 or more, or use a call budget"
            )
        yield dispatcher.play


@dataclass
class _Assignment:
    job: Job
    number: int = 1
    worker: str = ""


class _Dispatcher:
    """Chooses each job's worker itself, because Dask would count a game with a learner as one thread."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._waiting: deque[_Assignment] = deque()
        self._running: dict[Any, _Assignment] = {}
        self._news = threading.Event()
        self._survey()

    def play(self, jobs: Callable[[], Iterator[Job]], note: Callable[[str], None]) -> Generator[End]:
        fresh, announced = map(_Assignment, jobs()), ""
        try:
            while self._hand_out(fresh):
                if (state := self._state()) != announced:
                    note(announced := state)
                yield from self._collect()
                if time.monotonic() > self._surveyed + _SURVEY_SECONDS:
                    self._survey()
                    yield from self._recall_lost()
        except (OSError, CancelledError, RuntimeError) as error:
            raise HyperheurError(
                f"lost the scheduler at {self._address} ({type(error).__name__}); the same command resumes"
            ) from None
        with contextlib.suppress(OSError):
            self._client.run(cluster_worker.dismiss_players, on_error="ignore")

    def _survey(self) -> None:
        self.threads: dict[str, int] = self._client.nthreads()
        self._surveyed = time.monotonic()

    def _state(self) -> str:
        if not self._running:
            return f"waiting for a worker{' with two threads' if self._waiting[0].job.cores > 1 else ''} to join"
        return f"playing on the cluster; workers: {len(self.threads)}, threads: {sum(self.threads.values())}"

    def _hand_out(self, fresh: Iterator[_Assignment]) -> bool:
        """Return whether any work is left."""
        taken: Counter[str] = Counter()
        for under_way in self._running.values():
            taken[under_way.worker] += under_way.job.cores
        while attempt := (self._waiting.popleft() if self._waiting else next(fresh, None)):
            job = attempt.job
            # With no clock running, each thread may have a second job in its queue, which hides the network's delay.
            room = 1 if job.budget.is_real_time else 2
            fitting = [name for name, threads in self.threads.items() if taken[name] + job.cores <= threads * room]
            if not fitting:
                self._waiting.appendleft(attempt)
                break
            attempt.worker = min(fitting, key=lambda name: taken[name] / self.threads[name])
            taken[attempt.worker] += job.cores
            packed = pickle.dumps(replace(job, recipe=portable(job.recipe)))
            future = self._client.submit(
                cluster_worker.obey, code_versions(), packed, workers=[attempt.worker], pure=False
            )
            future.add_done_callback(lambda _: self._news.set())
            self._running[future] = attempt
        return bool(self._running or self._waiting)

    def _collect(self) -> Iterator[End]:
        self._news.wait(_SURVEY_SECONDS)
        self._news.clear()
        for future in [future for future in self._running if future.done()]:
            try:
                kind, content = future.result(_FETCH_SECONDS)
            except TimeoutError:  # Its worker died with the answer; the next survey finds that.
                continue
            except distributed.KilledWorker:
                yield from self._try_again(future)
                continue
            except CancelledError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise HyperheurError(f"the cluster cannot play a game ({cause}). {_SAME_EVERYWHERE}") from None
            if kind == "failed":
                yield from self._try_again(future, *content)
                continue
            attempt = self._running.pop(future)
            if kind == "other versions":
                differences = ", ".join(
                    f"{name} {content.get(name)} in place of {version}"
                    for name, version in code_versions().items()
                    if content.get(name) != version
                )
                raise HyperheurError(f"the worker at {attempt.worker} has {differences}. {_SAME_EVERYWHERE}")
            yield Finished(attempt.job, pickle.loads(content))

    def _recall_lost(self) -> Iterator[End]:
        for future in [future for future, attempt in self._running.items() if attempt.worker not in self.threads]:
            yield from self._try_again(future)

    def _try_again(
        self, future: Any, cause: str = "its worker left the cluster", code: int | None = None
    ) -> Iterator[End]:
        attempt = self._running.pop(future)
        future.release()
        if attempt.number < _ATTEMPTS and code != STUCK_EXIT_CODE:
            self._waiting.append(_Assignment(attempt.job, attempt.number + 1))
        else:
            yield Failed(attempt.job, f"{cause} (attempt {attempt.number})", exit_code=code)
