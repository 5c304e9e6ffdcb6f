"""Commands in pipes, in narrow terminals, and without colour."""

import json
import os
import re
import subprocess
import sys

import pytest
from rich.cells import cell_len
from support import COMMAND, STORED, invoke, posix_only, run_command

import hyperheur

VIEWS = [["check", "vault"], ["inspect", STORED / "run"], ["replay", STORED / "run"], ["report", STORED / "experiment"]]
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3\d|4\d|9\d)(?:;\d+)*m")
each_view = pytest.mark.parametrize("arguments", VIEWS, ids=lambda arguments: arguments[0])


@each_view
def test_colour_is_for_terminals_that_want_it(arguments, monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in invoke(*arguments).stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert COLOUR.search(invoke(*arguments).stdout)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not COLOUR.search(invoke(*arguments).stdout)


def test_a_report_fits_a_narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    assert 30 < max(map(cell_len, invoke("report", STORED / "experiment").stdout.splitlines())) <= 44


@posix_only
@each_view
def test_a_closed_pipe_ends_a_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert result.stderr == ""


def test_a_pipe_gets_utf_8_whatever_the_code_page():
    result = run_command("check", "vault", env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8")
    assert "██" in result.stdout


def test_a_folder_of_runs_stands_for_the_newest():
    for game in ("vault", "roller"):
        newest = hyperheur.play(game, budget="9calls", seed=1, settings={"formula": "score", "generations": 0})
    result = invoke("inspect", "runs", "--json")
    assert json.loads(result.stdout)["source"] == str(newest.folder)
    assert newest.folder.name in result.stderr
    assert invoke("replay", "runs").stdout.startswith("roller")


def test_help_loads_no_heavy_library():
    script = "import sys, hyperheur.cli.main; print({'numba', 'numpy', 'rich', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
