"""hyperheur replay"""

from pathlib import Path
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import track

from hyperheur.cli import options, viewing_options
from hyperheur.errors import HyperheurError
lazy from hyperheur.engine.game import load_game
lazy from hyperheur.runs import replays
lazy from hyperheur.runs.run import load_run
lazy from hyperheur.views.exports.outputs import output_path, write_outputs
lazy from hyperheur.views.pictures import animation
lazy from hyperheur.views.pictures.painter import Painter
lazy from hyperheur.views.terminal.console import plain


@click.command("replay")
@click.argument("source", metavar="RUN|ACTION_LOG|DIR", type=click.Path(exists=True, path_type=Path))
@viewing_options.episode
@click.option("--game", metavar="GAME", help="The game of an action log, or of an experiment's result.")
@options.level
@options.games
@viewing_options.result_options
@click.option("--gif", metavar="FILE", help="Write a GIF, in place of showing the replay.")
@click.option("--log", metavar="FILE", help="Write the episode as an action log for GVGAI.")
@click.option(
    "--speed", type=click.IntRange(1, 10_000), metavar="N", default=15, show_default=True, help="Ticks a second."
)
@click.option(
    "--cell", type=click.IntRange(2, 96), metavar="N", help="Pixels to a cell in the GIF. [default: up to 24]"
)
@viewing_options.force
def command(
    source: Path,
    episode: int | None,
    game: str | None,
    level: str,
    games: str | None,
    gif: str | None,
    log: str | None,
    speed: int,
    cell: int | None,
    force: bool,
    **picks: Any,
) -> None:
    """Watch a run or one of GVGAI's action logs again, or export it.

    A folder of runs stands for the newest, and the folder of experiment or evolve for one of its results.

    \b
    Example:
      hyperheur replay runs --gif vault.gif
      hyperheur replay actions.txt --game aliens --level 0 --games GVGAI/examples
    """

    gif_path = output_path(gif, [".gif"], force) if gif else None
    log_path = output_path(log, [], force) if log else None
    files: dict[Path, str | bytes] = {}
    source = viewing_options.run_or_file(source)
    result = viewing_options.picked_result(source, game, level, games, picks)
    if source.is_dir():
        if not result and (game or viewing_options.is_given("level")):
            raise HyperheurError(f"{source}: a run holds its own game and levels; choose a level with --episode")
        run = result or load_run(source)
        episode = replays.checked_episode(run, episode)
        replay = replays.episode_replay(run, episode)
        files |= {log_path: replays.action_log(run, episode)} if log_path else {}
    elif log or episode is not None:
        raise HyperheurError(f"{source}: --log and --episode are for a run folder")
    elif not game:
        raise HyperheurError(f"{source}: an action log does not name its game; give --game and --level")
    else:
        replay = replays.log_replay(source, load_game(game, level, games=games))

    if gif_path:
        states, frame_ms = animation.frames_of(replay, speed)
        errors = Console(stderr=True)
        progress = track(states, "drawing", console=errors, transient=True, disable=not errors.is_terminal)
        files[gif_path] = animation.gif(Painter(replay.game, cell), progress, frame_ms)
    if not files:
        animation.show(replay, speed, Console())
    click.echo(replay.summary)
    if replay.warning:
        click.echo(plain(f"warning: {replay.warning}"), err=True)
    write_outputs(files)
