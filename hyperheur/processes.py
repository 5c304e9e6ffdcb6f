"""What every child process does, so that none outlives its parent or answers Ctrl-C itself."""

import os
import signal
import threading

import multiprocess

KILLED_FROM_OUTSIDE = (-1, -9, -15)  # the exit codes after SIGHUP, SIGKILL and SIGTERM


def become_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.set_wakeup_fd(-1)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    multiprocess.parent_process().join()
    os._exit(1)
