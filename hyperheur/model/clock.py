"""The time that an agent has for a move."""

from hyperheur.cpu_time import process_seconds, thread_seconds


class Clock:
    """One move's CPU time. Under a call budget, `allowed` is infinite."""

    def __init__(self, allowed: float, counts_all_threads: bool = False) -> None:
        self.allowed = allowed
        self._read = process_seconds if counts_all_threads else thread_seconds
        self._start = self._read()

    @property
    def spent(self) -> float:
        """Seconds."""
        return self._read() - self._start
