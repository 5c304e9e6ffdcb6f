"""Levels as they load, side by side, each with its name and a legend."""

import math
from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
from rich.cells import cell_len

from hyperheur.engine.game import Game
from hyperheur.views.pictures.painter import BACKGROUND, Painter, fitting_cell
from hyperheur.views.pictures.rendering import STYLE
from hyperheur.views.terminal.console import plain

# Lengths are in inches.
_SIDE, _MARGIN, _LINE, _ICON, _CHARACTER = 5.0, 0.15, 0.26, 0.2, 0.076
_BOARD_PIXELS, _ICON_PIXELS = 1200, 48
_LONGEST_NAME = 55  # characters; more would not fit beside an icon


@mpl.rc_context(STYLE)
def level_figure(levels: Sequence[Game]) -> Figure:
    columns = math.ceil(math.sqrt(len(levels)))
    figure = Figure()
    axes, top = figure.add_axes((0, 0, 1, 1)), _MARGIN
    for first in range(0, len(levels), columns):
        row = enumerate(levels[first : first + columns])
        top = _MARGIN + max(_draw_level(axes, game, _MARGIN + place * (_SIDE + _MARGIN), top) for place, game in row)
    width = _MARGIN + columns * (_SIDE + _MARGIN)
    figure.set_size_inches(width, top)
    axes.set(xlim=(0, width), ylim=(top, 0))
    axes.set_axis_off()
    return figure


def _draw_level(axes: Axes, game: Game, left: float, top: float) -> float:
    """Returns how far down it reaches."""
    painter, state = Painter(game, fitting_cell(game, _BOARD_PIXELS)), game.start()
    axes.text(left, top + _LINE / 2, _fitted(Path(game.sources[1].name).stem), weight="bold", va="center")
    cell = _SIDE / max(game.columns, game.rows)
    _place(axes, painter.paint(state), left, top + _LINE, game.columns * cell, game.rows * cell)
    x, y = left, top + _LINE + game.rows * cell + _LINE - _ICON
    for number in dict.fromkeys(painter.placed(state)[::-1, 0].tolist()):
        name = _fitted(game.type_names[number])
        width = _ICON + (cell_len(name) + 2) * _CHARACTER
        if x > left and x + width > left + _SIDE:
            x, y = left, y + _LINE
        tile = painter.tiles[number].resize((_ICON_PIXELS, _ICON_PIXELS))
        _place(axes, Image.alpha_composite(Image.new("RGBA", tile.size, BACKGROUND), tile), x, y, _ICON, _ICON)
        axes.text(x + _ICON + _CHARACTER / 2, y + _ICON / 2, name, family="DejaVu Sans Mono", va="center")
        x += width
    return y + _ICON


def _place(axes: Axes, picture: Image.Image, left: float, top: float, width: float, height: float) -> None:
    axes.imshow(np.asarray(picture), extent=(left, left + width, top + height, top), aspect="auto")


def _fitted(name: str) -> str:
    name = plain(name)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
