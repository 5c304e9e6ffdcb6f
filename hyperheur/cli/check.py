"""hyperheur check"""

import click

from hyperheur.cli import options, viewing_options
from hyperheur.errors import HyperheurError
lazy from hyperheur.engine.game import Game
lazy from hyperheur.vgdl.game import parse_game
lazy from hyperheur.vgdl.level import parse_level
lazy from hyperheur.vgdl.library import find_game, find_level, level_numbers, read_source
lazy from hyperheur.views.exports.inspections import FIGURE_SUFFIXES
lazy from hyperheur.views.exports.outputs import output_path, write_outputs
lazy from hyperheur.views.pictures.level_figure import level_figure
lazy from hyperheur.views.pictures.rendering import rendered
lazy from hyperheur.views.terminal.checking import show_check


@click.command("check")
@click.argument("game")
@click.option("--level", "levels", metavar="N|FILE", multiple=True, help="Repeatable. [default: all beside the game]")
@options.games
@click.option("--export", metavar="FILE", help="The levels and their legends as one picture: .png .svg or .pdf.")
@viewing_options.force
def command(game: str, levels: tuple[str, ...], games: str | None, export: str | None, force: bool) -> None:
    """Check a game and its levels, and draw them.

    A mistake that would change the game is an error. Lesser ones are listed as warnings, and load as they do in Java.

    \b
    Example:
      hyperheur check mygame.txt --level mygame_lvl0.txt
      hyperheur check vault --level 0 --export vault.png
    """

    path = find_game(game, games)
    source = read_source(path)
    description = parse_game(source)
    level_sources = [read_source(find_level(path, level)) for level in levels or level_numbers(path)]
    warnings = [text for each in level_sources for text in parse_level(each, description).warnings]

    # The engine loads only now, so that a mistake is reported at once.

    if export is None:
        show_check(source, description, level_sources, description.warnings + warnings)
        return

    picture = output_path(export, FIGURE_SUFFIXES, force)
    if not level_sources:
        raise HyperheurError(f"{path}: there is no level to draw; give one with --level")
    show_check(source, description, level_sources, description.warnings + warnings)
    figure = level_figure([Game(source, level) for level in level_sources])
    write_outputs({picture: rendered(figure, picture.suffix, dpi=200)})
