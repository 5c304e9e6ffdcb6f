"""Where compiled code is kept between runs."""

import hashlib
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import filelock
import numba
import platformdirs
from numba.core import event

from hyperheur.errors import HyperheurError

_IMPORT = re.compile(r"^(?:from (\.*[\w.]*) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_DIGITS, _LOCK = 20, "lock"
_OWN_FOLDER = re.compile(f"[0-9a-f]{{{_DIGITS}}}")
_OWN_CONTENT = re.compile(rf"{_LOCK}|[^/]*_[0-9a-f]{{40}}(/[^/]+\.nb[ci](\.tmp\.\w+)?)?")
_UNUSED_SECONDS = 30 * 24 * 3600

on_compiling: list[Callable[[], None]] = []  # Each is called once, when some entry is not found in the cache.


@contextmanager
def cache_for(module_name: str, function_name: str) -> Iterator[None]:
    """Point Numba at the module's cache folder, and hold its lock: Numba writes its index unlocked."""
    folder = _folder(module_name)
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # The folder may be another user's.
            os.utime(folder)  # `prune` takes a folder's modification time for its last use.
        listener = _CompileListener(function_name, folder.parent)
        with filelock.FileLock(folder / _LOCK), event.install_listener("numba:run_pass", listener):
            yield
    except OSError as error:
        raise HyperheurError(
            f"cannot keep compiled code in {folder}: {error.strerror}. Set HYPERHEUR_CACHE to a folder you can write."
        ) from error
    finally:
        numba.config.CACHE_DIR = previous


class _CompileListener(event.Listener):
    """Only Numba knows whether stored code fits: that depends on the Python, the installation and the processor."""

    def __init__(self, function_name: str, root: Path) -> None:
        self._function_name, self._root = function_name, root

    def on_start(self, compiler_pass: Any) -> None:
        if compiler_pass.data["qualname"].rpartition(".")[2] == self._function_name:
            _before_compiling(self._root)
            while on_compiling:
                on_compiling.pop()()

    def on_end(self, compiler_pass: Any) -> None:
        pass


@cache
def _before_compiling(root: Path) -> None:
    print("Compiling for this machine. This happens once, and takes about a minute at most.", file=sys.stderr)
    prune(root)  # Only compiling adds to the cache, so a start from cached code skips this.


def prune(root: Path) -> None:
    """Remove the folders of compiled code that nothing has used for a month."""
    for folder in root.glob("*"):
        # A lock that is held times out with an OSError too.
        with suppress(OSError):
            if _is_abandoned(folder):
                with filelock.FileLock(folder / _LOCK, blocking=False):
                    shutil.rmtree(folder)


def _is_abandoned(folder: Path) -> bool:
    """HYPERHEUR_CACHE may name a folder that holds other things, so anything unfamiliar inside protects a folder."""

    def is_old(path: Path) -> bool:
        return not path.is_symlink() and time.time() - path.stat().st_mtime > _UNUSED_SECONDS

    if not (_OWN_FOLDER.fullmatch(folder.name) and is_old(folder) and (folder / _LOCK).is_file()):
        return False
    contents = list(folder.rglob("*"))
    return any(path.suffix == ".nbi" for path in contents) and all(
        _OWN_CONTENT.fullmatch(path.relative_to(folder).as_posix()) and is_old(path) for path in contents
    )


@cache
def _folder(module_name: str) -> Path:
    """Numba notices edits to a function's own file only, so the folder is named after all that it imports."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for name in sorted(watched_modules(module_name)):
        digest.update(_source(name).encode())
    root = os.environ.get("HYPERHEUR_CACHE") or platformdirs.user_cache_dir("hyperheur")
    return Path(root).expanduser() / digest.hexdigest()[:_DIGITS]


def watched_modules(module_name: str) -> set[str]:
    """Those in which an edit makes this module's code compile again."""
    watched, pending = {module_name}, [module_name]
    while pending:
        fresh = _own_imports(pending.pop()) - watched
        watched |= fresh
        pending += fresh
    return watched


@cache
def _own_imports(module_name: str) -> frozenset[str]:
    """The loaded modules that this one imports from the package, or from its own folder."""
    names = set()
    for parent, members, whole in _IMPORT.findall(_source(module_name)):
        if parent.startswith("."):
            parent = f"{sys.modules[module_name].__package__}{parent}".rstrip(".")
        names |= {parent or whole, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))}
    folder = _file(module_name).parent
    return frozenset(
        name
        for name in names
        if getattr(sys.modules.get(name), "__file__", None)
        and (name.startswith("hyperheur.") or _file(name).parent == folder)
    )


def _file(module_name: str) -> Path:
    return Path(str(sys.modules[module_name].__file__))


@cache
def _source(module_name: str) -> str:
    return _file(module_name).read_text(encoding="utf-8", errors="replace")
