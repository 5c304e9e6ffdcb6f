"""What results depend on, in a form that can be stored and compared."""

import hashlib
import inspect
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

import hyperheur
from hyperheur.files import read_text
from hyperheur.trees.primitive_set import PrimitiveSet

_LIBRARIES = ("numba", "numpy", "deap", "networkx")
_PLAYING_CODE = ("vgdl", "compiling", "engine", "model", "trees", "search", "evolution", "agents")
_REFEREEING_CODE = ("referee.py", "scorecard.py", "reuse.py")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"hyperheur": hyperheur.__version__, "python": platform.python_version(), **libraries}


@cache
def code_versions() -> dict[str, str]:
    """With a digest of the code that plays, because a checkout can be edited without a change of version."""
    root = Path(hyperheur.__file__).parent
    files = [path for package in _PLAYING_CODE for path in (root / package).rglob("*.py")]
    files += [root / "runs" / name for name in _REFEREEING_CODE] + [root / "studies" / "gp_run.py"]
    return versions() | {"hyperheur's source": digest(repr(sorted(map(read_text, files))))}


def fingerprint(primitives: PrimitiveSet) -> str:
    """Changes with what the set's file says, and with the text of any file that declares a member or hook."""
    functions = [member.function for member in primitives.catalogue.values()]
    functions += [hook.function for hook in primitives.hooks.values()]
    files = {inspect.unwrap(function).__code__.co_filename for function in functions if function}
    files |= {str(path) for path in primitives.files if path.suffix == ".py"}
    texts = sorted(read_text(Path(file)) for file in files)
    return digest(repr((primitives.odds, primitives.signs, primitives.ranges, texts)))
