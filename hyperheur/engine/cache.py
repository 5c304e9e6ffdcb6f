"""Where compiled code is kept between runs."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import filelock
import numba
import platformdirs

from hyperheur.errors import HyperheurError

_IMPORT = re.compile(r"^(?:from (\.*[\w.]*) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


@contextmanager
def cache_for(module_name: str, function_name: str) -> Iterator[None]:
    """Point Numba at the module's cache folder, and hold its lock: Numba writes its index unlocked."""
    folder = _folder(module_name)
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "lock"):
            if not any(folder.glob(f"*/*.{function_name}-*.nbc")):
                _announce_compiling()
            yield
    except OSError as error:
        raise HyperheurError(
            f"cannot keep compiled code in {folder}: {error.strerror}. Set HYPERHEUR_CACHE to a folder you can write."
        ) from error
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _announce_compiling() -> None:
    print("Compiling for this machine. This happens once, and takes about a minute at most.", file=sys.stderr)


@cache
def _folder(module_name: str) -> Path:
    """Numba notices edits to a function's own file only, so the folder is named after all that it imports."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for name in sorted(watched_modules(module_name)):
        digest.update(_source(name).encode())
    root = os.environ.get("HYPERHEUR_CACHE") or platformdirs.user_cache_dir("hyperheur")
    return Path(root).expanduser() / digest.hexdigest()[:20]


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
