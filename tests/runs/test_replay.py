import io
from pathlib import Path

import numpy as np
import pytest
from inspected_runs import LEVEL, odd_run
from PIL import Image, ImageSequence
from rich.console import Console
from support import invoke, write_game

import hyperheur
from hyperheur.runs.replays import episode_replay, log_replay
from hyperheur.views.pictures.animation import show
from hyperheur.views.pictures.painter import Painter


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two levels of a game in which chance plays a part."""
    out = tmp_path_factory.mktemp("runs")
    return hyperheur.play("picnic", [0, 1], seed=-7, budget="10calls", settings={"generations": 0}, out=out)


@pytest.mark.parametrize("episode", [0, 1])
def test_an_exported_log_plays_as_the_run_did(run, episode):
    result = run.episodes[episode]
    assert invoke("replay", run.folder, "--episode", episode, "--log", "log.txt").exit_code == 0
    header, *lines = Path("log.txt").read_text(encoding="utf-8").splitlines()
    assert header == f"-7 {int(result.outcome == 'win')} {result.score} {result.ticks - 1}"
    assert len(lines) == result.ticks

    replay = log_replay(Path("log.txt"), run.game(episode))
    assert [state.packed for state in replay.states] == [state.packed for state in run.states(episode)]
    shown = invoke("replay", "log.txt", "--game", "picnic", "--level", episode)
    assert f"{result.outcome} with score {result.score:g} after {result.ticks} ticks" in shown.stdout
    assert not shown.stderr


def test_a_log_that_ends_otherwise_than_it_says_gets_a_warning(tmp_path):
    game = write_game(tmp_path, LEVEL)
    Path("log.txt").write_bytes(b"\xef\xbb\xbf5 1 9.0 3\r\naction_right\r\n\r\nACTION_ESCAPE\r\nACTION_UP")
    result = invoke("replay", "log.txt", "--game", game)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "unfinished with score 0 after 1 ticks")
    assert "records a win with score 9" in result.stderr


def test_a_gif_shows_every_tick(run):
    assert invoke("replay", run.folder, "--gif", "run.gif", "--speed", 10, "--cell", 8).exit_code == 0
    states = run.states(1)
    painter = Painter(states[0].game, 8)
    with Image.open("run.gif") as animation:
        assert (animation.info["loop"], animation.info["duration"]) == (0, 100)
        for state, frame in zip([*states, states[-1]], ImageSequence.Iterator(animation), strict=True):
            drawn = np.asarray(frame.convert("RGB").crop((0, 0, *painter.size)), int)
            assert np.abs(drawn - np.asarray(painter.paint(state))).mean() < 1


def test_a_terminal_gets_moving_pictures_with_names_as_text(tmp_path):
    run, screen = odd_run(tmp_path), io.StringIO()
    screen.isatty = lambda: True
    show(episode_replay(run, 0), 1000, Console(file=screen, force_terminal=True, _environ={"TERM": "xterm"}))
    for part in ("[b]maze", "[red]", "<b>", "\x1b[2K", f"tick {run.episodes[0].ticks} "):
        assert part in screen.getvalue()


@pytest.mark.parametrize(
    ("log", "arguments", "message"),
    [
        ("1 0 0 1\nACTION_UP", "log.txt", "give --game"),
        ("1 0 0 1\nACTION_UPP", "log.txt --game vault", "log.txt:2: unknown action 'ACTION_UPP'. Did you mean"),
        ("1 50\n0 0\n1 0", "log.txt --game vault", "single-player"),
        ("", "log.txt --game vault", "seed win score ticks"),
        ("9999999999 0 0 1", "log.txt --game vault", "log.txt:1: a seed"),
        ("kept", "RUN --log log.txt", "--force"),
        ("kept", "RUN --gif run.png", ".gif"),
        ("kept", "RUN --episode 2", "from 0 to 1"),
        ("kept", "RUN --level 1", "--episode"),
    ],
)
def test_bad_input_is_refused(run, log, arguments, message):
    Path("log.txt").write_text(log, encoding="utf-8")
    result = invoke("replay", *(run.folder if word == "RUN" else word for word in arguments.split()))
    assert result.exit_code == 1
    assert message in result.stderr
    assert Path("log.txt").read_text(encoding="utf-8") == log
