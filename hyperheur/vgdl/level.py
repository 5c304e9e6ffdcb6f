"""A level file turned into the sprites to place."""

from collections import Counter
from dataclasses import replace

from hyperheur.vgdl.description import GameDescription, Level
from hyperheur.vgdl.game import check_can_be_made, mapping_warnings
from hyperheur.vgdl.generated import is_generated, split_generated
from hyperheur.vgdl.limits import MAX_CELLS, MAX_LEVEL_SPRITES, MAX_SIDE
from hyperheur.vgdl.source import GAME_HEADINGS, Line, Source, VGDLError

_SCREEN_PIXELS = 800
_ROWS_PER_STRAY = 10


def parse_level(source: Source, game: GameDescription) -> Level:
    lines = [Line(source.name, number, text) for number, text in enumerate(source.text.split("\n"), 1)]
    if any(word in GAME_HEADINGS for line in lines for word in line.tokens[:1]):
        raise VGDLError(f"{source.name}: this is a game file, not a level")
    warnings: list[str] = []
    if generated := is_generated(lines):
        mapping, lines = split_generated(lines)
        game = replace(game, mapping=mapping)
        warnings += [text for names, line in mapping.values() if line for text in mapping_warnings(names, line, game)]
    rows, columns = _read_rows(lines, source, generated)
    if max(columns, len(rows)) > MAX_SIDE or columns * len(rows) > MAX_CELLS:
        raise VGDLError(
            f"{source.name}: {columns} by {len(rows)} cells is over the limit of {MAX_CELLS:,} cells, {MAX_SIDE} a side"
        )

    uses = Counter(character for row in rows for character in row.text[:columns])
    types = {character: _types_for(character, rows, game, warnings) for character in uses if not character.isspace()}
    if sum(uses[character] * len(placed) for character, placed in types.items()) > MAX_LEVEL_SPRITES:
        raise VGDLError(f"{source.name}: the level is over the limit of {MAX_LEVEL_SPRITES:,} sprites")
    for row in rows:
        if row.text[columns:].strip():
            problem = f"this row is one longer than the others, so it is cut after {columns} characters"
            warnings.append(row.message(problem, row.text[columns:].rstrip()[:80], column=columns))

    placements = [
        (number, column, index)
        for index, row in enumerate(rows)
        for column, character in enumerate(row.text[:columns])
        for number in types.get(character, ())
    ]
    block_size = game.square_size or max(2, _SCREEN_PIXELS // max(columns, len(rows)))
    return Level(columns, len(rows), block_size, _with_one_avatar(placements, source, game), warnings)


def _read_rows(lines: list[Line], source: Source, generated: bool) -> tuple[list[Line], int]:
    """The rows, and the number of columns."""
    drawn = [index for index, line in enumerate(lines) if line.text.strip()]
    if not drawn:
        raise VGDLError(f"{source.name}: the level is empty")
    if drawn[-1] - drawn[0] >= MAX_SIDE:
        raise VGDLError(f"{source.name}: the level is over the limit of {MAX_SIDE} rows")
    rows = lines[drawn[0] : drawn[-1] + 1]
    # A generator writes a full rectangle, in which a blank edge is meant.
    written = [line for line in lines if line.text]
    if generated and len({len(line.text) for line in (*written, *rows)}) == 1:
        return written, len(written[0].text)
    return rows, _width([row.text for row in rows])


def _width(rows: list[str]) -> int:
    """As wide as the widest row is drawn, since editors strip trailing blanks.

    A stray character past an otherwise even edge is cut off, as in Java: some of GVGAI's levels have them.
    """
    widest = max(len(row.rstrip()) for row in rows)
    blanks_on_every_row = min(len(row) - len(row.rstrip()) for row in rows if row.strip())
    lengths = [len(row) - blanks_on_every_row for row in rows]
    strays = sum(len(row.rstrip()) == widest for row in rows)
    is_even = lengths[0] == widest - 1 and lengths.count(widest - 1) == len(rows) - strays
    return widest - 1 if is_even and strays <= max(1, len(rows) // _ROWS_PER_STRAY) else widest


def _types_for(character: str, rows: list[Line], game: GameDescription, warnings: list[str]) -> list[int]:
    row = next(row for row in rows if character in row.text)
    if character not in game.mapping:
        problem = f"{character!r} is not in the LevelMapping, so it places nothing"
        warnings.append(row.message(problem, character, column=row.text.index(character)))
        return []
    names, mapping_line = game.mapping[character]
    line, numbers = mapping_line or row, game.type_numbers
    for name in dict.fromkeys(names):
        if name not in numbers:
            raise line.unknown("sprite", name, numbers)
        check_can_be_made(game, numbers[name], line, set())
    return [numbers[name] for name in names]


def _with_one_avatar(
    placements: list[tuple[int, int, int]], source: Source, game: GameDescription
) -> list[tuple[int, int, int]]:
    avatar_types = {n for n, made in enumerate(game.types) if made.sprite_class and made.sprite_class.is_avatar}
    first = next((index for index, placement in enumerate(placements) if placement[0] in avatar_types), None)
    if first is None:
        names = {game.types[number].name for number in avatar_types}
        characters = [repr(character) for character, (placed, _) in game.mapping.items() if names & set(placed)]
        advice = f"place one with {' or '.join(characters)}" if characters else "the LevelMapping places none"
        raise VGDLError(f"{source.name}: the level has no avatar; {advice}")
    return [placed for index, placed in enumerate(placements) if index == first or placed[0] not in avatar_types]
