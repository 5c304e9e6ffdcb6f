"""Numba's pages of diagnosis, cut down to the user's line and the cause."""

import dis
import linecache
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hyperheur.errors import HyperheurError

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_LOCATION = re.compile(r'File "(.+?)", line (\d+)')
_ALLOCATING_INSTRUCTIONS = ("BUILD_LIST", "BUILD_MAP", "BUILD_SET", "BUILD_CONST_KEY_MAP")
_LONGEST_CAUSE = 200
_ADVICE = "Compiled code can use numbers, loops, `math` and hyperheur.plugin, but no lists, dicts, strings or arrays."


def explain_compile_error(function: Callable[..., Any], error: Exception) -> HyperheurError:
    report, code = _COLOUR_CODE.sub("", str(error)), function.__code__
    line = next(iter(_lines_named(error, code.co_filename)), code.co_firstlineno)
    cause = next((text for text in map(str.strip, report.splitlines()) if text and "Failed in" not in text), "")
    if "NRT" in report:
        cause = "this needs to allocate memory"
        builders = [i.positions for i in dis.get_instructions(function) if i.opname in _ALLOCATING_INSTRUCTIONS]
        line = next((place.lineno for place in builders if place and place.lineno), line)
    elif callee := re.search(r"No implementation of function Function\(<.*?function (\w+)", cause):
        cause = f"{callee[1]} cannot be used here, or not with these arguments"
    elif isinstance(error, KeyError):
        cause = f"there is no attribute {report}"
    quote = linecache.getline(code.co_filename, line).strip()
    problem = f"cannot compile {function.__name__!r}: {cause[:_LONGEST_CAUSE]}"
    return HyperheurError(f"{code.co_filename}:{line}: {problem}\n    {quote}\n{_ADVICE}")


def _lines_named(error: BaseException, file: str) -> list[int]:
    """The lines of the file that an error points at, innermost first."""
    located = _LOCATION.findall(_COLOUR_CODE.sub("", str(error)))
    lines = [int(line) for name, line in located if Path(name).name == Path(file).name]
    location = getattr(error, "loc", None)
    return lines + ([location.line] if location and location.filename == file else [])
