"""A level file turned into the sprites to place."""

from collections import Counter

from hyperheur.vgdl.description import GameDescription, Level
from hyperheur.vgdl.game import check_can_be_made
from hyperheur.vgdl.limits import MAX_CELLS, MAX_LEVEL_SPRITES, MAX_SIDE
from hyperheur.vgdl.source import Line, Source, VGDLError

_SCREEN_PIXELS = 800


def parse_level(source: Source, game: GameDescription) -> Level:
    rows = _read_rows(source)
    columns = _width([row.text for row in rows])
    if max(columns, len(rows)) > MAX_SIDE or columns * len(rows) > MAX_CELLS:
        raise VGDLError(
            f"{source.name}: {columns} by {len(rows)} cells is over the limit of {MAX_CELLS:,} cells, {MAX_SIDE} a side"
        )

    warnings: list[str] = []
    uses = Counter(character for row in rows for character in row.text[:columns])
    types = {character: _types_for(character, rows, game, warnings) for character in uses if not character.isspace()}
    if sum(uses[character] * len(placed) for character, placed in types.items()) > MAX_LEVEL_SPRITES:
        raise VGDLError(f"{source.name}: the level is over the limit of {MAX_LEVEL_SPRITES:,} sprites")
    for row in rows:
        if row.text[columns:].strip():
            problem = f"this row is longer than the first, so it is cut after {columns} characters"
            warnings.append(row.message(problem, row.text[columns:].rstrip()[:80], column=columns))

    placements = [
        (number, column, index)
        for index, row in enumerate(rows)
        for column, character in enumerate(row.text[:columns])
        for number in types.get(character, ())
    ]
    block_size = game.square_size or max(2, _SCREEN_PIXELS // max(columns, len(rows)))
    return Level(columns, len(rows), block_size, _with_one_avatar(placements, source, game), warnings)


def _read_rows(source: Source) -> list[Line]:
    texts = source.text.split("\n")
    drawn = [index for index, text in enumerate(texts) if text.strip()]
    if not drawn:
        raise VGDLError(f"{source.name}: the level file is empty")
    if drawn[-1] - drawn[0] >= MAX_SIDE:
        raise VGDLError(f"{source.name}: the level is over the limit of {MAX_SIDE} rows")
    rows = [Line(source.name, index + 1, texts[index]) for index in range(drawn[0], drawn[-1] + 1)]
    if any(row.text.split()[:1] == ["BasicGame"] for row in rows):
        raise VGDLError(f"{source.name}: this is a game file, not a level")
    return rows


def _width(rows: list[str]) -> int:
    """The first row sets the width. Blanks at its end count only as far as other rows are drawn."""
    blanks_on_every_row = min(len(row) - len(row.rstrip()) for row in rows if row.strip())
    return min(len(rows[0]) - blanks_on_every_row, max(len(row.rstrip()) for row in rows))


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
