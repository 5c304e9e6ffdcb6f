"""The clock that moves are timed by."""

import sys
import time

# Windows counts a thread's time in steps of 16 ms, too coarse for a move. GVGAI uses the wall clock there too.
thread_seconds = time.perf_counter if sys.platform == "win32" else time.thread_time
