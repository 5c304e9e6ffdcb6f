"""Ctrl-C and SIGTERM end a command within two seconds, whatever it is doing."""

import os
import signal
import socket
import sys
import threading
import time
from types import FrameType

EXIT_ON_SIGNAL = 128
_SECONDS_TO_UNWIND = 1.5
_SHOW_CURSOR = "\x1b[?25h"


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does."""


def handle_interrupts() -> None:
    signal.signal(signal.SIGTERM, _terminate)
    signals, announcer = socket.socketpair()
    announcer.setblocking(False)
    signal.set_wakeup_fd(announcer.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_exit_if_stuck, args=(signals,), name="hyperheur interrupts", daemon=True).start()


def _terminate(number: int, frame: FrameType | None) -> None:
    raise Terminated


def _exit_if_stuck(signals: socket.socket) -> None:
    """Python's handlers wait for the compiler, and an agent may catch what they raise. All that is stored survives."""
    while (number := signals.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_SECONDS_TO_UNWIND)
    os.write(2, f"{_SHOW_CURSOR if sys.stderr.isatty() else ''}interrupted\n".encode())
    os._exit(EXIT_ON_SIGNAL + number)
