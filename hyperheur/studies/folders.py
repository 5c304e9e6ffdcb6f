"""Output folders that a command can resume: one command at a time, and only results that belong together."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from hyperheur.errors import HyperheurError
from hyperheur.runs.storage import reporting_faults

_LOCK_SECONDS = 2  # The forked workers of a killed command may hold the lock for a moment.


@contextmanager
def holding(folder: Path, command: str) -> Iterator[None]:
    """Lock a folder that is new, empty, or has the command's own COMMAND.json."""
    with reporting_faults(folder, "used"):
        folder.mkdir(parents=True, exist_ok=True)
        names = [path.name for path in folder.iterdir()]
        if f"{command}.json" not in names and not all(name.startswith(f"{command}.") for name in names):
            raise HyperheurError(f"{folder}: the folder holds other files; give a new or empty one with --out")
        try:
            lock = filelock.FileLock(folder / f"{command}.lock").acquire(_LOCK_SECONDS)
        except filelock.Timeout:
            raise HyperheurError(f"{folder}: another {command} is working in this folder") from None
    with lock:
        yield


def changed_values(before: Mapping[str, Any], after: Mapping[str, Any], words: str = "{key}") -> Iterator[str]:
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            yield f"{words.replace('{key}', key, 1)} (was {before.get(key)}, is {after.get(key)})"


def refuse_mixing(folder: Path, changes: Iterable[str]) -> None:
    if listed := ", ".join(changes):
        raise HyperheurError(
            f"{folder}: its results cannot be mixed with new ones. Changed since: {listed}. "
            "Undo that to resume, or give another --out."
        )
