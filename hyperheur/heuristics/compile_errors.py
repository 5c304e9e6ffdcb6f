"""Numba's pages of diagnosis, cut down to the user's line and the cause."""

import linecache
import re
from collections.abc import Callable
from typing import Any

from hyperheur.errors import HyperheurError

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_LOCATION = re.compile(r'File "(.+?)", line (\d+)')
_LONGEST_CAUSE = 200
_ADVICE = "Compiled code can use numbers, loops, `math` and hyperheur.plugin, but no lists, dicts, strings or arrays."


def explain_compile_error(function: Callable[..., Any], error: Exception) -> HyperheurError:
    report, code = _COLOUR_CODE.sub("", str(error)), function.__code__
    own_name = code.co_filename.replace("\\", "/").rpartition("/")[2]
    lines = [int(line) for file, line in _LOCATION.findall(report) if file.endswith(own_name)]
    line = lines[0] if lines else code.co_firstlineno
    cause = next(
        (text for text in map(str.strip, report.splitlines()) if text and not text.startswith("Failed in")), ""
    )
    if "NRT required" in report:
        cause = "this needs to allocate memory"
    quote = linecache.getline(code.co_filename, line).strip()
    problem = f"cannot compile {function.__name__!r}: {cause[:_LONGEST_CAUSE]}"
    return HyperheurError(f"{code.co_filename}:{line}: {problem}\n    {quote}\n{_ADVICE}")
