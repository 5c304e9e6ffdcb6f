"""Causes that lie away from the line at which a game fails to load."""

from collections.abc import Callable

from hyperheur.vgdl.py_vgdl import DIALECT, WORDS
from hyperheur.vgdl.source import TAB_RULE, Line, Source, VGDLError, meaningful_lines

_TAB_WIDTHS = (4, 8, 2)


def with_cause(error: VGDLError, source: Source, parse: Callable[[Source], object]) -> VGDLError:
    """The error to show in place of the one that `parse` raised."""
    lines = list(meaningful_lines(source))
    odd = _oddly_indented(lines)
    if odd and any(_parses(Source(source.name, source.text.expandtabs(width)), parse) for width in _TAB_WIDTHS):
        line = next((line for line in reversed(odd) if line.number <= error.line_number), odd[0])
        problem = "a tab among spaces" if _has_tab(line) else "spaces among tabs"
        advice = f"In GVGAI {TAB_RULE}, however wide it looks. Indent with spaces alone."
        return line.error(f"{problem} in the indentation, so the lines do not nest as they seem to", advice=advice)
    if DIALECT not in str(error):
        for line in lines:
            if word := _py_vgdl_word(line):
                return VGDLError(f"{error}\nLine {line.number} has {word!r}, so this file may be in {DIALECT}.")
    return error


def _has_tab(line: Line) -> bool:
    return "\t" in line.text[: line.indentation]


def _oddly_indented(lines: list[Line]) -> list[Line]:
    """Those with a tab, unless tabs are the rule; then those with a space."""
    tabbed = [line for line in lines if _has_tab(line)]
    return min(tabbed, [line for line in lines if " " in line.text[: line.indentation]], key=len)


def _parses(source: Source, parse: Callable[[Source], object]) -> bool:
    try:
        parse(source)
    except VGDLError:
        return False
    return True


def _py_vgdl_word(line: Line) -> str | None:
    # The names before a '>' are the author's own, and so are those after it in a mapping.
    names, _, rest = line.text.rpartition(">")
    for token in rest.split() if len(names.strip()) != 1 else ():
        key, is_setting, value = token.partition("=")
        if key == "physicstype" and value in WORDS[key]:
            return value
        if key in WORDS["key"] if is_setting else any(key in WORDS[kind] for kind in WORDS if kind != "key"):
            return key
    return None
