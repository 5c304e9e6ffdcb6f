"""The time that an agent has for a move."""

from time import perf_counter

from hyperheur.cpu_time import process_seconds, thread_seconds


class Clock:
    """One move's CPU time. Under a call budget, `allowed` is infinite."""

    def __init__(self, allowed: float, counts_all_threads: bool = False) -> None:
        self.allowed, self._counts_all_threads = allowed, counts_all_threads
        self._read = process_seconds if counts_all_threads else thread_seconds
        self._began, self._start = perf_counter(), self._read()

    @property
    def spent(self) -> float:
        """Seconds. One thread cannot use more than have passed, though a virtual machine's CPU clock may say so."""
        used = self._read() - self._start
        return used if self._counts_all_threads else min(used, perf_counter() - self._began)
