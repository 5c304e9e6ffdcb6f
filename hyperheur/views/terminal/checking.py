"""What `hyperheur check` shows of a game that loads."""

from collections.abc import Sized

from rich.console import Console
from rich.text import Text

from hyperheur.engine.game import Game
from hyperheur.vgdl.description import GameDescription
from hyperheur.vgdl.source import Source
from hyperheur.views.terminal.board import Board
from hyperheur.views.terminal.console import plain

_MOST_WARNINGS = 100


def show_check(source: Source, description: GameDescription, levels: list[Source], warnings: list[str]) -> None:
    console = Console(soft_wrap=True)
    for level in levels:
        game = Game(source, level)
        state, board = game.start(), Board(game)
        size = f"{game.columns} by {game.rows} cells of {game.block_size} pixels, {len(state.sprites()):,} sprites"
        console.print(Text(plain(f"{level.name}: {size}"), "bold"))
        console.print(board.picture(state, console.width if console.is_terminal else None))
        console.print(board.legend(state), soft_wrap=False)
        console.print(Text(f"actions: {' '.join(action.name for action in state.actions)}\n"))
    for warning in warnings[:_MOST_WARNINGS]:
        console.print(Text.assemble(("warning: ", "yellow"), plain(warning)))

    counts: dict[str, Sized] = {
        "sprite type": description.types,
        "rule": description.rules,
        "level": levels,
        "warning": warnings,
    }
    summary = ", ".join(f"{len(items)} {noun}{'' if len(items) == 1 else 's'}" for noun, items in counts.items())
    console.print(Text(plain(f"{source.name} loads: {summary}"), "yellow" if warnings else "green"))
    if not levels:
        console.print(Text("No level was checked. Give one with --level, or save it beside the game as NAME_lvl0.txt."))
