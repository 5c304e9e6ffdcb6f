"""hyperheur check"""

import click

from hyperheur.cli import options


@click.command("check")
@click.argument("game")
@click.option("--level", "levels", metavar="N|FILE", multiple=True, help="Repeatable. [default: all beside the game]")
@options.games
def command(game: str, levels: tuple[str, ...], games: str | None) -> None:
    """Check a game and its levels, and draw them.

    A mistake that would change the game is an error. Lesser ones are listed as warnings, and load as they do in Java.

    \b
    Example:
      hyperheur check mygame.txt --level mygame_lvl0.txt
    """
    from hyperheur.vgdl.game import parse_game
    from hyperheur.vgdl.level import parse_level
    from hyperheur.vgdl.library import find_game, find_level, level_numbers, read_source

    path = find_game(game, games)
    source = read_source(path)
    description = parse_game(source)
    level_sources = [read_source(find_level(path, level)) for level in levels or level_numbers(path)]
    warnings = [text for each in level_sources for text in parse_level(each, description).warnings]

    # The engine loads only now, so that a mistake is reported at once.
    from hyperheur.views.terminal.checking import show_check

    show_check(source, description, level_sources, description.warnings + warnings)
