"""The learner's process: how it starts, and how it ends."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import COMMAND, MAZE, assert_gone, posix_only, wait_for, write_game

import hyperheur

SEALED = "wwwwwwwww\nwA.c..wgw\nwwwwwwwww"


def start_game(tmp_path, ticks):
    """A real-time game that cannot end early, once a generation has been stored; and its learner."""
    game = write_game(tmp_path, SEALED, MAZE.replace("limit=150", f"limit={ticks}"))
    arguments = [*COMMAND, "play", str(game), "--json", "--set", "population=4", "--set", "horizon=5"]
    arguments += ["--set", "learner=process"]
    process = subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    wait_for(lambda: any(path.stat().st_size for path in Path("runs").glob("*/generations.jsonl")))
    return process, psutil.Process(process.pid).children(recursive=True)


@posix_only
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_ctrl_c_leaves_no_process_and_a_run_that_opens(number, code, tmp_path):
    process, learners = start_game(tmp_path, 2000)
    os.killpg(process.pid, number)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (code, False)
    assert_gone(learners)
    run = hyperheur.load_run(json.loads(output)["run"])
    assert (run.episodes[0].outcome, len(run.population.trees)) == ("interrupted", 4)


@posix_only
def test_a_killed_parent_leaves_no_process_and_a_run_that_opens(tmp_path):
    process, learners = start_game(tmp_path, 2000)
    process.kill()
    process.communicate(timeout=60)
    assert_gone(learners)
    (episode,) = hyperheur.load_run(next(Path("runs").iterdir())).episodes
    assert episode.outcome == "interrupted"
    assert episode.ticks > 0


def test_the_game_goes_on_when_the_learner_dies(tmp_path):
    process, learners = start_game(tmp_path, 80)
    for learner in learners:
        learner.kill()
    output, errors = process.communicate(timeout=120)
    result = json.loads(output)
    assert (process.returncode, result["ticks"], result["learner_failure"]) == (0, 81, "the learner's process died")
    assert "goes on with the last tree" in errors
    assert hyperheur.load_run(result["run"]).champions[-1].generation is not None


@posix_only
def test_the_controller_never_waits_for_the_learner(tmp_path):
    process, learners = start_game(tmp_path, 60)
    for learner in learners:
        learner.suspend()
    output, _ = process.communicate(timeout=120)
    assert json.loads(output)["ticks"] == 61
    assert_gone(learners)


@pytest.mark.parametrize("method", ["spawn", pytest.param("fork", marks=posix_only)])
def test_the_learner_starts_after_the_parent_has_used_the_engine(method, tmp_path):
    game = write_game(tmp_path, SEALED, MAZE.replace("limit=150", "limit=30"))
    Path("script.py").write_text(
        "import multiprocess, hyperheur\n"
        "if __name__ == '__main__':\n"
        f"    multiprocess.set_start_method({method!r})\n"
        "    hyperheur.load_game('vault').start().advance(1)\n"
        f"    run = hyperheur.play({str(game)!r}, [0, 0], settings=dict(population=4, horizon=5))\n"
        "    print([(e.learner_failure, e.generations > 0) for e in run.episodes], multiprocess.active_children())\n"
    )
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=300)
    assert result.stdout.strip() == "[(None, True), (None, True)] []", result.stderr
