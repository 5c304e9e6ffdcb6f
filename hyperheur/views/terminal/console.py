"""What every view in the terminal needs."""

import os

from rich.console import Console

_PIPE_WIDTH = 160


def plain(text: str) -> str:
    """A user's text, without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)


def table_console(stderr: bool = False) -> Console:
    """A pipe has no width of its own, so it gets room for whole tables."""
    console = Console(highlight=False, stderr=stderr)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = _PIPE_WIDTH
    return console


def is_screen(console: Console) -> bool:
    """Whether a picture can be redrawn in place. FORCE_COLOR alone makes no screen of a pipe."""
    return console.file.isatty() and not console.is_dumb_terminal
