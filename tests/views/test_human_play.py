"""`play --agent human`."""

import json
import math
import os
import select
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import COMMAND, MAZE, invoke, make_game, posix_only, wait_for, write_game

import hyperheur
from hyperheur import Action
from hyperheur.views.terminal import human_play
from hyperheur.views.terminal.board import Board
from hyperheur.views.terminal.human_play import Controls, Quit, moves_by_itself
from hyperheur.views.terminal.keyboard import split_keys

PUZZLE, WITH_BAT = "wwwwww\nwA.cgw\nwwwwww", "wwwwwww\nwAwb..w\nwwwwwgw"
RIGHT = "\x1b[C"


class Typist:
    """Presses each batch of keys at its time, on a clock that only waiting moves."""

    def __init__(self, monkeypatch, *presses):
        self.now, self._presses = 0.0, list(presses)
        monkeypatch.setattr(human_play, "time", self)

    def monotonic(self):
        return self.now

    def read(self, seconds):
        if self._presses and self._presses[0][0] <= self.now + seconds:
            self.now, keys = self._presses.pop(0)
            return keys.split()
        assert seconds < math.inf, "it would wait for ever"
        self.now += seconds
        return []


def moves(monkeypatch, has_clock, count, *presses, legal=tuple(Action)):
    typist = Typist(monkeypatch, *presses)
    controls = Controls(typist.read, speed=4)
    controls.begin_level(has_clock)
    return [(getattr(controls.next_move(legal), "letter", None), typist.now) for _ in range(count)]


def test_turn_by_turn_each_key_is_a_tick_and_others_cost_none(monkeypatch):
    presses = (1, "up up x"), (2, "space"), (900, "a .")
    played = moves(monkeypatch, False, 4, *presses, legal=(Action.UP, Action.LEFT, Action.NIL))
    assert played == [("U", 1), ("U", 1), ("L", 900), ("N", 900)]


def test_the_clock_starts_with_the_first_move_and_a_held_key_does_not_pile_up(monkeypatch):
    played = moves(monkeypatch, True, 5, (5, "up"), (5.3, "left left left"), (5.4, "space"))
    assert played == [("U", 5), ("N", 5.25), ("L", 5.5), ("X", 5.75), ("N", 6)]


def test_the_clock_is_paused_resumed_and_slowed(monkeypatch):
    played = moves(monkeypatch, True, 5, (0, "up"), (0.1, "p"), (7, "down"), (8, "p - -"))
    assert played == [("U", 0), (None, 0.1), ("D", 7), (None, 8), ("N", 8.5)]
    with pytest.raises(Quit):
        moves(monkeypatch, True, 2, (0, "up"), (0.1, "q"))


def test_the_clock_is_for_games_that_move_by_themselves():
    assert [moves_by_itself(make_game(level).start(1)) for level in (PUZZLE, WITH_BAT)] == [False, True]


def test_an_arrow_key_may_arrive_in_parts():
    assert split_keys("W \x1bOD\x1b[15~\x1b[") == (["w", "space", "left", "\x1b[15~"], "\x1b[")
    assert split_keys("\x1b[A") == (["up"], "")


@pytest.mark.parametrize(
    "arguments, cause",
    [([], "needs a terminal"), (["--budget", "40ms"], "no budget"), (["--set", "speed=0"], "speed cannot be '0'")],
)
def test_bad_requests_store_nothing(arguments, cause):
    result = invoke("play", "--agent", "human", *arguments)
    assert result.exit_code == 1 and cause in result.stderr and not Path("runs").exists()


def test_only_the_play_command_has_a_human():
    Path("plan.toml").write_text('games = ["picnic"]\nagents = ["human"]\n')
    for arguments in (["experiment", "plan.toml", "--out", "results"], ["evolve", "picnic", "--agent", "human"]):
        result = invoke(*arguments)
        assert result.exit_code == 1 and "hyperheur play --agent human" in result.stderr
    with pytest.raises(hyperheur.HyperheurError, match="needs a keyboard"):
        hyperheur.play(agent="human")
    assert "clock=auto" in invoke("list", "agents").stdout


class Terminal:
    def __init__(self, keys_and_screen, process):
        self._descriptor, self.process, self._unread = keys_and_screen, process, b""

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def expect(self, text):
        def has_come():
            while select.select([self._descriptor], [], [], 0)[0]:
                self._unread += os.read(self._descriptor, 65536)
            return text.encode() in self._unread

        wait_for(has_come, seconds=120)
        self._unread = self._unread.partition(text.encode())[2]


@contextmanager
def in_terminal(*arguments):
    """The test fails if the command leaves the terminal's modes changed."""
    import termios

    ours, theirs = os.openpty()
    modes, environment = termios.tcgetattr(theirs), os.environ | {"TERM": "xterm", "HYPERHEUR_PATIENCE": "1"}
    command = [*COMMAND, "play", write_game(Path(), PUZZLE), "--agent", "human", "--json", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        try:
            yield Terminal(ours, process)
            assert termios.tcgetattr(theirs) == modes
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@posix_only
def test_a_slow_player_wins_and_leaves_a_run_like_any_other():
    with in_terminal("--episodes", "2") as terminal:
        terminal.expect("Turn by turn")
        with pytest.raises(subprocess.TimeoutExpired):
            terminal.process.wait(1.5)  # longer than an agent would be waited for
        terminal.type(f"{RIGHT}.d{RIGHT}")
        terminal.expect("Press Enter")
        terminal.type("\n")
        terminal.expect("2nd of 2")
        terminal.type("q")
        output, _ = terminal.process.communicate(timeout=60)
    won, given_up = map(json.loads, output.splitlines())
    assert (terminal.process.returncode, given_up["outcome"]) == (0, "interrupted")
    assert (won["agent"], won["outcome"], won["actions"], won["overruns"]) == ("human", "win", "RNRR", 0)
    assert "win with score 1 after 4 ticks" in invoke("replay", "runs", "--episode", 0).stdout


@posix_only
def test_ctrl_c_under_a_running_clock_keeps_the_moves_and_restores_the_terminal():
    with in_terminal("--set", "clock=on", "--set", "speed=10") as terminal:
        terminal.expect("first move starts the clock")
        terminal.type(RIGHT)
        terminal.expect("tick 3")
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("\x1b[?25h")  # The cursor shows again.
        output, _ = terminal.process.communicate(timeout=60)
    result = json.loads(output)
    assert (terminal.process.returncode, result["outcome"], result["actions"][:3]) == (130, "interrupted", "RNN")


def test_types_of_one_shape_and_colour_differ_on_the_board():
    rules = MAZE.replace("bat > RandomNPC", "bat > RandomNPC color=RED").replace("stationary=True", "color=RED")
    state = make_game("wwwww\nwbAsw\nwwgww", rules).start(1)
    row = Board(state.game).picture(state).plain.splitlines()[1]
    assert row[2] == row[6] == "▲" and row[3] != row[7]
