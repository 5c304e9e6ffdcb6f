"""A replay in motion: in the terminal, or as a GIF."""

import time
from collections.abc import Iterable

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor, ImageDraw, ImageFont
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from hyperheur.engine.game import State
from hyperheur.errors import HyperheurError
from hyperheur.runs.replays import Replay
from hyperheur.views.pictures.painter import BACKGROUND, Painter
from hyperheur.views.terminal.board import Board
from hyperheur.views.terminal.console import is_screen, plain

_LINES_BESIDE_BOARD = 6
_MOST_FRAMES_A_SECOND = 50  # browsers slow down a GIF that asks for more
_LAST_FRAME_MS = 2000
_CAPTION_HEIGHT, _CAPTION_COLOUR = 22, "#e5e7eb"
_LARGEST_SIDE = 4000  # pixels
_UNCHANGED = 255  # the transparent entry of the palette


def _status(state: State) -> str:
    return f"tick {state.tick}   score {state.score:g}   {state.outcome or ''}".strip()


def show(replay: Replay, speed: float, console: Console) -> None:
    """At `speed` ticks a second. What is not a terminal gets the last board only."""
    board, last = Board(replay.game), len(replay.states) - 1

    def screen(state: State) -> Group:
        width, height = console.size
        room = max(height - _LINES_BESIDE_BOARD, 3) if is_screen(console) else None
        return Group(board.picture(state, width, room), board.legend(state), Text(_status(state)))

    console.print(Text(plain(replay.title), "bold"), soft_wrap=True)
    if not is_screen(console):
        console.print(screen(replay.states[last]))
        return
    with Live(console=console, auto_refresh=False, vertical_overflow="crop") as live:
        started, tick = time.monotonic(), -1
        while tick < last:
            time.sleep(max(started + (tick + 1) / speed - time.monotonic(), 0))
            tick = min(max(tick + 1, int((time.monotonic() - started) * speed)), last)
            live.update(screen(replay.states[tick]), refresh=True)


def frames_of(replay: Replay, speed: float) -> tuple[list[State], int]:
    """The states that a GIF shows, and the milliseconds for each."""
    stride = int(np.ceil(speed / _MOST_FRAMES_A_SECOND))
    return [*replay.states[:-1:stride], replay.states[-1]], round(100 * stride / speed) * 10


def gif(painter: Painter, states: Iterable[State], frame_ms: int) -> bytes:
    """Written a frame at a time, as changes: Pillow's own writer would hold all the frames in memory."""
    width, height = painter.size
    if max(width, height) > _LARGEST_SIDE:
        raise HyperheurError(f"the GIF would be over the limit of {_LARGEST_SIDE:,} pixels a side; lower --cell")
    palette, font = _palette(painter), ImageFont.load_default(14)
    canvas = Image.new("RGB", (width, height + _CAPTION_HEIGHT), BACKGROUND)
    first = Image.new("P", canvas.size)
    first.putpalette(bytes(palette.getpalette() or ()).ljust(3 * (_UNCHANGED + 1), b"\0"))
    header, _ = GifImagePlugin.getheader(first, info={"loop": 0})
    parts, shown = list(header), np.full((canvas.height, width), _UNCHANGED, np.uint8)
    for state in states:
        canvas.paste(painter.paint(state))
        draw = ImageDraw.Draw(canvas)
        draw.rectangle((0, height, width, canvas.height), BACKGROUND)
        draw.text((6, height + 3), _status(state), _CAPTION_COLOUR, font)
        pixels = np.asarray(canvas.quantize(palette=palette, dither=Image.Dither.NONE))
        parts += _changes(shown, pixels, frame_ms)
        shown = pixels
    return b"".join([*parts, *_changes(shown, shown, _LAST_FRAME_MS), b";"])


def _changes(shown: np.ndarray, pixels: np.ndarray, milliseconds: int) -> list[bytes]:
    changed = pixels != shown
    rows, columns = (np.flatnonzero(changed.any(axis)).tolist() or [0] for axis in (1, 0))
    part = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    frame = Image.fromarray(np.where(changed[part], pixels[part], np.uint8(_UNCHANGED)))
    offset = (columns[0], rows[0])
    return list(GifImagePlugin.getdata(frame, offset, duration=milliseconds, transparency=_UNCHANGED, disposal=1))


def _palette(painter: Painter) -> Image.Image:
    """Each colour in use, with the shades between it and the background. No pixel maps to the last entry."""
    colours = [_CAPTION_COLOUR, *dict.fromkeys(look.colour for look in painter.looks)]
    shades = (_UNCHANGED - 1) // len(colours)
    dark = np.array(ImageColor.getrgb(BACKGROUND))
    ramps = [np.linspace(ImageColor.getrgb(colour), dark, shades, endpoint=False) for colour in colours]
    entries = np.vstack([dark, *ramps]).round().astype(np.uint8)
    palette = Image.new("P", (1, 1))
    palette.putpalette(entries.tobytes())
    return palette
