"""A state as coloured text, two characters to a cell."""

from rich.text import Text

from hyperheur.engine.game import Game, State
from hyperheur.views.looks import Look, Mark, Role, drawn_sprites, looks_of
from hyperheur.views.terminal.console import plain

_GLYPHS = {
    Role.GROUND: "░░",
    Role.WALL: "██",
    Role.FIXTURE: "■ ",
    Role.PORTAL: "[]",
    Role.RESOURCE: "◆ ",
    Role.MOVABLE: "● ",
    Role.NPC: "▲ ",
    Role.AVATAR: "@@",
}
_MARKS = {
    Mark.DOT: ".",
    Mark.BAR: "-",
    Mark.POST: "|",
    Mark.CROSS: "x",
    Mark.SLASH: "/",
    Mark.BACKSLASH: "\\",
    Mark.PLUS: "+",
    Mark.FRAME: "o",
}


class Board:
    def __init__(self, game: Game) -> None:
        self._game, self._looks = game, looks_of(game)

    def picture(self, state: State, width: int | None = None, height: int | None = None) -> Text:
        """The part around the avatar that fits into `width` characters and `height` lines."""
        game, block = self._game, self._game.block_size
        avatar = state.avatar
        columns = _window(avatar.x // block, game.columns, width // 2 if width else game.columns)
        rows = _window(avatar.y // block, game.rows, height or game.rows)
        uppermost = {
            ((x + block // 2) // block, (y + block // 2) // block): number for number, x, y in self._drawn(state)
        }
        picture = Text(no_wrap=True, overflow="crop")
        for row in rows:
            for column in columns:
                look = self._looks[uppermost[column, row]] if (column, row) in uppermost else None
                picture.append(_glyph(look) if look else "  ", look.colour if look else None)
            picture.append("\n" if row != rows[-1] else "")
        return picture

    def legend(self, state: State) -> Text:
        """The glyph and name of each type in play."""
        legend = Text()
        for number in dict.fromkeys(number for number, _, _ in reversed(self._drawn(state))):
            look = self._looks[number]
            legend.append(_glyph(look).strip(), look.colour).append(
                f"\N{NO-BREAK SPACE}{plain(self._game.type_names[number])}  "
            )
        return legend

    def _drawn(self, state: State) -> list[list[int]]:
        return drawn_sprites(state, self._looks).tolist()


def _glyph(look: Look) -> str:
    is_speck = look.role == Role.FIXTURE and look.fill <= 0.5
    glyph = "▼ " if look.flees else "· " if is_speck else _GLYPHS[look.role]
    return glyph[0] + _MARKS.get(look.mark, glyph[1])


def _window(centre: int, size: int, room: int) -> range:
    room = max(min(room, size), 1)
    start = max(min(centre - room // 2, size - room), 0)
    return range(start, start + room)
