"""Running a Python file that the user has named, and pointing into it when it fails."""

import hashlib
import importlib
import sys
import traceback
from collections import defaultdict
from contextlib import suppress
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path
from types import ModuleType

from hyperheur.errors import USER_MODULE_PREFIX, HyperheurError
from hyperheur.own_random import seeded


def run_file(path: Path, has_neighbours: bool = True) -> ModuleType:
    """Each version of a file runs once in a process. It can import the modules beside it, as a script can."""
    try:
        path, text = path.resolve(), path.read_bytes()
        texts = {name: file.read_bytes() for name, file in _neighbours_of(path).items()} if has_neighbours else {}
    except OSError as error:
        raise HyperheurError(f"{path}: cannot be read: {error.strerror}") from error
    if has_neighbours:
        imports.enter(path.parent)
        imports.note(texts)
    return _run(path, text, tuple(texts.values()))


def with_neighbours(path: Path) -> list[Path]:
    """A file, and those that it imports from its folder."""
    return [path.resolve(), *_neighbours_of(path.resolve()).values()]


def _neighbours_of(path: Path) -> dict[str, Path]:
    """The Python files in a file's folder, or in packages there, that it or they import anywhere; by module name."""
    finder = ModuleFinder([str(path.parent)], excludes=["hyperheur"])
    with suppress(SyntaxError, ImportError, ValueError, AttributeError):  # `run_file` reports these more clearly.
        finder.run_script(str(path))
    files = {name: getattr(module, "__file__", None) for name, module in finder.modules.items() if name != "__main__"}
    return {name: Path(file) for name, file in sorted(files.items()) if file and file.endswith(".py")}


class _Imports:
    """Keeps one user's folder on the import path at a time, since two folders may each have a helper.py."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._texts: dict[Path | None, dict[str, bytes]] = defaultdict(dict)
        self._set_aside: dict[Path | None, dict[str, ModuleType]] = {}

    def enter(self, folder: Path) -> None:
        if folder != self._folder:
            self._set_aside[self._folder] = self._unload()
            if str(self._folder) in sys.path:
                sys.path.remove(str(self._folder))
            sys.path.insert(0, str(folder))
            sys.modules.update(self._set_aside.pop(folder, {}))
            self._folder = folder

    def note(self, texts: dict[str, bytes]) -> None:
        """If a neighbour has been edited, the folder's modules are imported afresh."""
        known = self._texts[self._folder]
        if any(known.get(name, text) != text for name, text in texts.items()):
            self._unload()
        known |= texts
        importlib.invalidate_caches()

    def _unload(self) -> dict[str, ModuleType]:
        files = {name: getattr(sys.modules.get(name), "__file__", None) for name in self._texts[self._folder]}
        own = [name for name, file in files.items() if file and Path(file).is_relative_to(self._folder or "")]
        return {name: sys.modules.pop(name) for name in own}


imports = _Imports()


def failure_in(file: str, error: BaseException) -> HyperheurError:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = lines[-1] if lines else getattr(error, "lineno", None) or 1
    cause = f"it called exit({error.code!r})" if isinstance(error, SystemExit) else f"{type(error).__name__}: {error}"
    return HyperheurError(f"{file}:{line}: {cause}")


@cache
def _run(path: Path, text: bytes, neighbours: tuple[bytes, ...]) -> ModuleType:
    name = USER_MODULE_PREFIX + hashlib.sha256(bytes(path) + text + b"".join(neighbours)).hexdigest()[:16]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        with seeded(0):  # Random numbers that the file draws as it loads are then the same in every process.
            # Not through importlib, whose bytecode cache misses an edit of equal length within the same second.
            exec(compile(text, path, "exec"), vars(module))
    except HyperheurError:
        raise
    except (Exception, SystemExit) as error:
        raise failure_in(str(path), error) from error
    return module
