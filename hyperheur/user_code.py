"""Running a Python file that the user has named, and pointing into it when it fails."""

import hashlib
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType

from hyperheur.errors import HyperheurError


def run_file(path: Path) -> ModuleType:
    """Each version of a file runs once in a process."""
    try:
        return _run(path.resolve(), path.read_bytes())
    except OSError as error:
        raise HyperheurError(f"{path}: cannot be read: {error.strerror}") from error


def failure_in(file: str, error: Exception) -> HyperheurError:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = lines[-1] if lines else getattr(error, "lineno", None) or 1
    return HyperheurError(f"{file}:{line}: {type(error).__name__}: {error}")


@cache
def _run(path: Path, text: bytes) -> ModuleType:
    name = f"hyperheur_user_{hashlib.sha256(bytes(path) + text).hexdigest()[:16]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        # Not through importlib, whose bytecode cache misses an edit of equal length within the same second.
        exec(compile(text, path, "exec"), vars(module))
    except HyperheurError:
        raise
    except Exception as error:
        raise failure_in(str(path), error) from error
    return module
