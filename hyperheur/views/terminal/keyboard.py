"""Keys as they are pressed. `click.getchar` can only block, and a running clock needs a wait that ends."""

import os
import re
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ReadKeys = Callable[[float], list[str]]  # waits at most so many seconds, and may give no keys

_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(?:[\[O][0-9;]*)?\Z")
_ARROWS = ("up", "down", "right", "left")
_NAMES = {
    **{f"\x1b{lead}{end}": name for lead in "[O" for end, name in zip("ABCD", _ARROWS, strict=True)},
    **{f"\xe0{end}": name for end, name in zip("HPMK", _ARROWS, strict=True)},  # Windows
    " ": "space",
    "\n": "enter",
    "\r": "enter",
    "\x04": "q",  # Ctrl-D
}
_POLL_SECONDS = 0.005
_LONGEST_WAIT = 0.1  # A signal that reaches another thread ends no wait, and is handled only after it.


def split_keys(text: str) -> tuple[list[str], str]:
    """The keys' names, and the start of an escape sequence whose end has yet to arrive."""
    end = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
    return [_NAMES.get(key, key.lower()) for key in _KEY.findall(text[:end])], text[end:]


if sys.platform == "win32":
    import msvcrt

    import click

    @contextmanager
    def keyboard() -> Iterator[ReadKeys]:
        def read(seconds: float) -> list[str]:
            if not msvcrt.kbhit():
                time.sleep(min(seconds, _POLL_SECONDS))
                return []
            key = click.getchar()
            return [_NAMES.get(key, key.lower())]

        yield read

else:
    import termios
    import tty

    @contextmanager
    def keyboard() -> Iterator[ReadKeys]:
        """Standard input without echo or line editing, until the block is left. Ctrl-C and Ctrl-Z still work."""
        terminal, rest = sys.stdin.fileno(), ""

        def read(seconds: float) -> list[str]:
            nonlocal rest
            if not select.select([terminal], [], [], min(seconds, _LONGEST_WAIT))[0]:
                return []
            if not (typed := os.read(terminal, 4096)):  # The terminal has gone.
                return ["q"]
            keys, rest = split_keys(rest + typed.decode("latin-1"))
            return keys

        modes = termios.tcgetattr(terminal)
        # A shell puts its own modes back at Ctrl-Z, and leaves them there at `fg`.
        on_resuming = signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(terminal))
        try:
            tty.setcbreak(terminal)
            yield read
        finally:
            signal.signal(signal.SIGCONT, on_resuming)
            with suppress(termios.error):
                termios.tcsetattr(terminal, termios.TCSAFLUSH, modes)  # Keys left over must not reach the shell.
