"""Levels as GVGAI's generators save them: a LevelMapping of their own, then a LevelDescription."""

from hyperheur.vgdl.description import LevelMapping
from hyperheur.vgdl.source import Line

_MAPPING, _ROWS = "LevelMapping", "LevelDescription"


def is_generated(lines: list[Line]) -> bool:
    return any(line.text.strip() in (_MAPPING, _ROWS) for line in lines)


def split_generated(lines: list[Line]) -> tuple[LevelMapping, list[Line]]:
    """The mapping and the rows. The mapping replaces the game's, even `w` and `A`, and `#` starts no comment."""
    mapping: LevelMapping = {}
    rows = []
    part = _MAPPING
    for line in lines:
        text = line.text.strip()
        if text in (_MAPPING, _ROWS):
            part = text
        elif part == _ROWS:
            rows.append(line)
        elif text:
            _, arrow, names = text[1:].partition(">")
            if not arrow:
                raise line.error("expected a character, then '>'", advice=f"The rows go under a line {_ROWS!r}.")
            mapping[text[0]] = (names.split(), line)
    return mapping, rows
