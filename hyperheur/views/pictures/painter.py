"""A state as a picture: a shape for each role, and a colour and perhaps a mark for each type."""

from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from hyperheur.engine.game import Game, State
from hyperheur.views.looks import GROUND_OPACITY, Look, Mark, Role, drawn_sprites, looks_of

BACKGROUND = "#14161c"
_LARGEST_CELL, _LEAST_CELL = 24, 3  # pixels
_LONGER_SIDE = 800  # pixels, where the cells can shrink to fit
_DETAIL = 96  # shapes are drawn this large, then scaled down for smooth edges
_STROKES: dict[Mark, list[tuple[float, ...]]] = {  # from -1 to 1 across the mark's box
    Mark.BAR: [(-1, 0, 1, 0)],
    Mark.POST: [(0, -1, 0, 1)],
    Mark.CROSS: [(-0.85, -0.85, 0.85, 0.85), (-0.85, 0.85, 0.85, -0.85)],
    Mark.SLASH: [(-0.85, 0.85, 0.85, -0.85)],
    Mark.BACKSLASH: [(-0.85, -0.85, 0.85, 0.85)],
    Mark.PLUS: [(-1, 0, 1, 0), (0, -1, 0, 1)],
}


def fitting_cell(game: Game, longer_side: int, largest: int = _DETAIL) -> int:
    """The side of a cell, in pixels, at which the level comes nearest to that length."""
    return min(max(longer_side // max(game.columns, game.rows), _LEAST_CELL), largest)


class Painter:
    """All pictures of one game have the same `size`. Unless `cell` gives a cell's side, it suits the level."""

    def __init__(self, game: Game, cell: int | None = None) -> None:
        self.cell = cell or fitting_cell(game, _LONGER_SIDE, _LARGEST_CELL)
        self.size = (game.columns * self.cell, game.rows * self.cell)
        self.looks = looks_of(game)
        self.tiles = [
            _shape(look).resize(
                (self._pixels(kind.values["wMult"]), self._pixels(kind.values["hMult"])), Image.Resampling.BOX
            )
            for look, kind in zip(self.looks, game.description.types, strict=True)
        ]
        self._block, self._tile_sizes = game.block_size, np.array([tile.size for tile in self.tiles])
        self._is_scenery = np.array([look.role <= Role.FIXTURE for look in self.looks])
        self._scenery = (b"", self._blank())

    def paint(self, state: State) -> Image.Image:
        """An RGB picture."""
        sprites = self.placed(state)
        is_scenery = self._is_scenery[sprites[:, 0]]
        # Most sprites are scenery, which seldom changes from one tick to the next.
        if (key := sprites[is_scenery].tobytes()) != self._scenery[0]:
            self._scenery = (key, self._paste(sprites[is_scenery], self._blank()))
        return self._paste(sprites[~is_scenery], self._scenery[1].copy())

    def overlay(self, state: State) -> Image.Image:
        """The sprites alone, as RGBA."""
        picture = Image.new("RGBA", self.size)
        for number, x, y in self.placed(state).tolist():
            picture.alpha_composite(self.tiles[number], (x, y))
        return picture

    def placed(self, state: State) -> np.ndarray[Any, Any]:
        """Type, x and y of what shows, in drawing order and in the picture's pixels."""
        sprites = drawn_sprites(state, self.looks).astype(np.int64)
        sprites[:, 1:] = sprites[:, 1:] * self.cell // self._block
        places = sprites[:, 1:]
        return sprites[np.all((places > -self._tile_sizes[sprites[:, 0]]) & (places < self.size), axis=1)]

    def _pixels(self, cells: float) -> int:
        return max(round(cells * self.cell), 1)

    def _blank(self) -> Image.Image:
        return Image.new("RGB", self.size, BACKGROUND)

    def _paste(self, sprites: np.ndarray[Any, Any], picture: Image.Image) -> Image.Image:
        for number, x, y in sprites.tolist():
            picture.paste(self.tiles[number], (x, y), self.tiles[number])
        return picture


def _shape(look: Look) -> Image.Image:
    colour = ImageColor.getrgb(look.colour)
    tile = Image.new("RGBA", (_DETAIL, _DETAIL), (*colour, 0))
    draw = ImageDraw.Draw(tile)
    # The avatar keeps its size, so that it is always easy to find.
    reach = _DETAIL / 2 * (1 if look.role == Role.AVATAR else look.fill)
    rim = (BACKGROUND, round(reach / 10))  # sets it off from what it covers

    def at(*places: float) -> list[float]:
        """From -1 to 1 across the shape's box."""
        return [_DETAIL / 2 + reach * place for place in places]

    ink, mark_y, mark_reach = BACKGROUND, 0.0, 0.42
    match look.role:
        case Role.GROUND:
            draw.rectangle(at(-1, -1, 1, 1), (*colour, round(255 * GROUND_OPACITY)))
            ink = look.colour
        case Role.WALL:
            draw.rectangle(at(-1, -1, 1, 1), colour)
        case Role.FIXTURE:
            draw.rounded_rectangle(at(-0.8, -0.8, 0.8, 0.8), reach / 4, colour, *rim)
        case Role.PORTAL:
            draw.rounded_rectangle(at(-1, -1, 1, 1), reach * 0.4, outline=BACKGROUND, width=round(reach * 0.53))
            draw.rounded_rectangle(at(-0.9, -0.9, 0.9, 0.9), reach / 3, outline=colour, width=round(reach / 3))
            ink = look.colour
        case Role.RESOURCE:
            draw.polygon(at(0, -0.95, 0.8, 0, 0, 0.95, -0.8, 0), colour, *rim)
        case Role.MOVABLE:
            draw.ellipse(at(-0.8, -0.8, 0.8, 0.8), colour, *rim)
            mark_reach = 0.45
        case Role.NPC if look.flees:
            draw.polygon(at(0, 1, 1, -0.9, -1, -0.9), BACKGROUND, colour, round(reach / 5))
            ink, mark_y, mark_reach = look.colour, -0.25, 0.3
        case Role.NPC:
            draw.polygon(at(0, -1, 1, 0.9, -1, 0.9), colour, *rim)
            mark_y, mark_reach = 0.3, 0.35
        case Role.AVATAR:
            draw.ellipse(at(-0.95, -0.95, 0.95, 0.95), colour, *rim)
            for eye in (-0.33, 0.33):
                draw.ellipse(at(eye - 0.15, -0.4, eye + 0.15, 0.1), BACKGROUND)
            mark_y, mark_reach = 0.47, 0.3
    _draw_mark(draw, look.mark, ink, at(0, mark_y), reach * mark_reach)
    return tile


def _draw_mark(draw: ImageDraw.ImageDraw, mark: Mark, ink: str, middle: list[float], reach: float) -> None:
    def at(*places: float) -> list[float]:
        return [middle[index % 2] + reach * place for index, place in enumerate(places)]

    width = round(reach * 0.6)
    if mark is Mark.DOT:
        draw.ellipse(at(-0.7, -0.7, 0.7, 0.7), ink)
    elif mark is Mark.FRAME:
        draw.rectangle(at(-1, -1, 1, 1), outline=ink, width=round(reach * 0.45))
    for stroke in _STROKES.get(mark, ()):
        draw.line(at(*stroke), ink, width)
