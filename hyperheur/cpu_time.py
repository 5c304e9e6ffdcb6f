"""The clocks that moves are timed by."""

import sys
import time

if sys.platform == "win32":
    # Windows counts CPU time in steps of 16 ms, too coarse for a move. GVGAI uses the wall clock there too.
    thread_seconds = process_seconds = time.perf_counter
else:
    import resource

    thread_seconds = time.thread_time

    def process_seconds() -> float:
        """Of all threads, and of child processes that have ended. `time.process_time` is coarse while a timer runs."""
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
