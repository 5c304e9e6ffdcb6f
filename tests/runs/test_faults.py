"""A full disk, a folder that cannot be written, and stored files that are cut short or too new."""

import os
import shutil
import subprocess
import weakref
from pathlib import Path

import psutil
import pytest
from small_experiments import HEAD, LEVELS, timeless, write_plan
from support import COMMAND, MAZE, STORED, invoke, posix_only, run_command, write_game

import hyperheur
from hyperheur.runs import garbage

SMALL = ["--set", "population=6", "--set", "horizon=5"]
EVOLVE = [
    "evolve",
    "plans/maze.txt",
    "--primitives",
    "minimal",
    "--runs",
    2,
    "--generations",
    2,
    "--test-games",
    15,
    *SMALL,
]
EXPERIMENT = ["experiment", "plans/plan.toml"]


@pytest.fixture(autouse=True)
def _files():
    write_plan(HEAD.replace("runs = 2", "runs = 10") + 'agents = ["one-step"]')
    shutil.copytree(STORED, "stored")


def with_room_for(size, *arguments):
    """No file can grow past `size` bytes, which is what a full disk looks like to a writer."""
    import resource

    return run_command(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def assert_refused(result, cause):
    assert result.returncode == 1
    assert cause in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


@posix_only
def test_an_experiment_that_filled_the_disk_resumes():
    whole = hyperheur.run_experiment("plans/plan.toml", "whole")
    assert_refused(with_room_for(3000, *EXPERIMENT, "--out", "out"), "results.jsonl: cannot be written")
    assert 0 < len(hyperheur.load_results("out")) < len(whole)
    assert timeless(hyperheur.run_experiment("plans/plan.toml", "out")) == timeless(whole)


@posix_only
def test_an_evolution_that_filled_the_disk_resumes():
    assert invoke(*EVOLVE, "--out", "whole").exit_code == 0
    assert_refused(with_room_for(6000, *EVOLVE, "--out", "out"), "results.jsonl: cannot be written")
    assert list(Path("out").rglob("*.part")) == []
    assert invoke(*EVOLVE, "--out", "out").exit_code == 0
    assert Path("out/curves.csv").read_text() == Path("whole/curves.csv").read_text()


@posix_only
def test_a_game_that_ends_on_a_full_disk_is_still_shown_and_recovered():
    arguments = ["play", "plans/maze.txt", "--agent", "one-step", "--budget", "9calls", "--seed", 1, "--json"]
    arguments += ["--level", 0] * 12
    whole = invoke(*arguments, "--out", "whole").stdout.splitlines()
    result = with_room_for(2000, *arguments)
    assert_refused(result, "episodes.jsonl: cannot be written")
    shown = result.stdout.splitlines()
    assert 1 < len(shown) < len(whole)
    cut, uncut = (hyperheur.load_run(next(Path(name).iterdir())).episodes for name in ("runs", "whole"))
    assert [(e.outcome, e.score, e.actions) for e in cut] == [(e.outcome, e.score, e.actions) for e in uncut][
        : len(shown)
    ]


@posix_only
@pytest.mark.parametrize(
    "arguments", [["report", "stored/experiment", "--export", "old.md"], ["replay", "stored/run", "--gif", "old.gif"]]
)
def test_a_file_that_cannot_be_replaced_stays_as_it_was(arguments):
    Path(arguments[-1]).write_text("the old one")
    hyperheur.load_game("vault")  # Compiled code needs room too.
    assert_refused(with_room_for(500, *arguments, "--force"), f"{arguments[-1]}: cannot be written")
    assert [path.read_text() for path in Path().glob("old*")] == ["the old one"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["list", "games"], ["report", "stored/experiment"]])
def test_standard_output_on_a_full_disk(arguments):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert_refused(result, "No space left on device")


@pytest.mark.parametrize("arguments", [["play", "plans/maze.txt", "--agent", "random"], EVOLVE, EXPERIMENT])
def test_an_out_that_cannot_be_written_is_named(arguments):
    Path("file").touch()
    result = invoke(*arguments, "--out", "file/out")
    assert result.exit_code == 1
    assert result.stderr.startswith(f"{Path('file/out')}: cannot be ")


@pytest.mark.parametrize("name", sorted(path.name for path in (STORED / "run").iterdir()))
@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_run_with_any_file_cut_or_missing_opens_or_names_the_file(name, share):
    path = Path("stored/run", name)
    if share is None:
        path.unlink()
    else:
        os.truncate(path, int(path.stat().st_size * share))
    for arguments in (["inspect"], ["inspect", "--tick", 1], ["replay"]):
        result = invoke(*arguments, "stored/run")
        assert result.exit_code == 0 or (result.exit_code == 1 and name in result.stderr), result.stderr


@pytest.mark.parametrize("name", ["champions.jsonl", "generations.jsonl"])
@pytest.mark.parametrize("size", [0, 500])
def test_a_history_that_was_cut_short_is_not_passed_off_as_whole(name, size):
    assert invoke("inspect", "stored/run").stderr == ""
    os.truncate(Path("stored/run", name), size)
    assert f"{name} is missing or cut short" in invoke("inspect", "stored/run").stderr


def test_results_that_were_cut_from_a_run_are_worked_out_from_its_actions():
    whole = hyperheur.load_run("stored/run").episodes
    os.truncate("stored/run/episodes.jsonl", 50)
    cut = hyperheur.load_run("stored/run").episodes
    assert [(e.outcome, e.score, e.actions) for e in cut] == [(e.outcome, e.score, e.actions) for e in whole]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("run/run.json", ["inspect", "stored/run"]),
        ("run/run.json", ["replay", "stored/run"]),
        ("run/run.json", ["evolve", "stored/run"]),
        ("tree.json", ["play", "--heuristic", "stored/tree.json"]),
        ("evolve/evolve.json", ["report", "stored/evolve"]),
        ("experiment/experiment.json", ["report", "stored/experiment"]),
        ("experiment/experiment.json", [*EXPERIMENT, "--out", "stored/experiment"]),
    ],
)
def test_a_newer_format_asks_for_an_upgrade_and_is_left_alone(name, arguments):
    path, results = Path("stored", name), Path("stored/experiment/results.jsonl")
    path.write_text(newer := path.read_text().replace('"format": 1', '"format": 3'))
    results.write_text('{"of": "the future"}\n')
    result = invoke(*arguments)
    assert (result.exit_code, "upgrade hyperheur" in result.stderr) == (1, True)
    assert (path.read_text(), results.read_text()) == (newer, '{"of": "the future"}\n')


def test_many_games_leave_no_file_or_process_behind(tmp_path):
    game, process = write_game(tmp_path, LEVELS[0], MAZE.replace("limit=150", "limit=3")), psutil.Process()

    def held_after(games):
        for _ in range(games):
            hyperheur.play(game, budget="5ms")
        handles = process.num_fds() if os.name == "posix" else process.num_handles()
        return handles, len(process.children(recursive=True))

    before = held_after(2)
    after = held_after(10)
    # A queue's feeder thread closes its pipe a moment later.
    assert (after[0] <= before[0] + 2, after[1]) == (True, before[1])


def test_what_earlier_games_left_in_cycles_is_freed(monkeypatch):
    class Knot:
        pass

    def play():
        hyperheur.play("plans/maze.txt", agent="random")

    knot = Knot()
    knot.itself, watched = knot, weakref.ref(knot)
    play()  # It is now among the oldest objects.
    del knot
    monkeypatch.setattr(garbage, "_SECONDS_BETWEEN_COLLECTIONS", 0)
    play()
    assert watched() is None


def test_the_folder_of_another_command_is_recognised():
    assert "`hyperheur report` reads" in invoke("play", "--heuristic", "stored/experiment").stderr
    assert f"such as {Path('stored/evolve/default-01/champion.txt')}" in invoke("evolve", "stored/evolve").stderr
    assert "an earlier version's results" in invoke(*EVOLVE, "--out", "stored/evolve").stderr
