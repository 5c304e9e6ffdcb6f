"""The boards of a run's page, in a form that is small and can be played in either direction."""

import io
from typing import Any

import numpy as np
from PIL import Image

from hyperheur.runs.replays import Replay
from hyperheur.views.looks import Role
from hyperheur.views.pages.embedding import embedded
from hyperheur.views.pictures.painter import BACKGROUND, Painter, fitting_cell
from hyperheur.views.terminal.console import plain

_BASE = 1 << 16  # A sprite is one number: type, x and y, each in this base.
_LONGER_SIDE, _LARGEST_CELL = 1200, 48  # pixels; the page scales the board to fit


class Boards:
    def __init__(self) -> None:
        self.tiles: dict[str, int] = {}  # The number of each picture, which the episodes share.

    def of(self, replay: Replay) -> dict[str, Any]:
        """Each tick lists the gaps between the numbers of the sprites that came or went."""
        painter = Painter(replay.game, fitting_cell(replay.game, _LONGER_SIDE, _LARGEST_CELL))
        changes, before, used = [], np.zeros(0, np.int64), set()
        for state in replay.states:
            kinds, x, y = painter.placed(state).T
            now = np.unique((kinds * _BASE + x + _BASE // 2) * _BASE + y + _BASE // 2)
            changed, before = np.setxor1d(before, now, assume_unique=True), now
            changes.append(np.diff(changed, prepend=0).tolist())
            used.update((changed // _BASE**2).tolist())
        types = {
            kind: {
                "name": plain(replay.game.type_names[kind]),
                "layer": int(painter.looks[kind].role),
                "isAvatar": painter.looks[kind].role == Role.AVATAR,
                "tile": self._number_of(painter.tiles[kind]),
            }
            for kind in used
        }
        return {
            "size": painter.size,
            "cell": painter.cell,
            "background": BACKGROUND,
            "base": _BASE,
            "types": types,
            "changes": changes,
            "scores": [f"{state.score:g}" for state in replay.states],
            "outcome": replay.outcome,
        }

    def _number_of(self, tile: Image.Image) -> int:
        tile.save(file := io.BytesIO(), "png")
        return self.tiles.setdefault(embedded(file.getvalue()), len(self.tiles))
