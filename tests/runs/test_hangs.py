"""Nothing hangs: not an agent, a learner, a template or a game whose sprites multiply."""

import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import psutil
import pytest
from support import COMMAND, MAZE, assert_gone, invoke, posix_only, run_command, wait_for, write_game

import hyperheur

RUNAWAY = """
BasicGame
    SpriteSet
        germ > SpawnPoint stype=germ
    LevelMapping
        b > germ
    InteractionSet
        germ germ > stepBack
    TerminationSet
        Timeout limit=40 win=True
"""
STUCK = {
    "loops": "while True: pass",
    "sleeps": "time.sleep(1000)",
    "naps": "time.sleep(1)",
    "catches": "try: time.sleep(1000)\n        except BaseException: pass",
    "keeps_the_gil": "sum(range(10**15))",
}


def write_agent(name):
    Path(f"{name}.py").write_text(
        f"import time, hyperheur\nclass {name}(hyperheur.Agent):\n    def act(self, observation, clock):\n"
        f"        if observation.tick < 3: return 0\n        {STUCK[name]}\n        return 0\n"
    )
    return f"{name}.py"


@posix_only
def test_stuck_agents_are_disqualified_and_the_experiment_goes_on():
    agents = json.dumps([*map(write_agent, STUCK), "random"])
    Path("plan.toml").write_text(f'games = ["vault"]\nlevels = [0]\nruns = 1\nbudget = "40ms"\nagents = {agents}')
    *stuck, sound = hyperheur.run_experiment("plan.toml", "r")
    assert {(each.outcome, each.score) for each in stuck} == {("disqualified", -1000)}
    assert sound.outcome in ("win", "loss")


@posix_only
def test_under_a_call_budget_the_error_names_the_line(monkeypatch):
    monkeypatch.setenv("HYPERHEUR_PATIENCE", "0.3")
    result = invoke("play", "--agent", write_agent("sleeps"), "--budget", "9calls")
    assert result.exit_code == 1
    assert "has not moved at tick 3" in result.stderr
    assert "sleeps.py:5 was running" in result.stderr


def test_a_loop_is_ended_outside_the_main_thread_too():
    runs = []
    thread = threading.Thread(target=lambda: runs.append(hyperheur.play(agent=write_agent("loops"))), daemon=True)
    thread.start()
    thread.join(60)
    assert runs[0].episodes[0].outcome == "disqualified"


@posix_only
def test_a_game_whose_sprites_multiply_ends_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("HYPERHEUR_PATIENCE", "1")
    game = write_game(tmp_path, "A b", RUNAWAY)
    result = invoke("play", game, "--agent", "rhea", "--budget", "900calls")
    assert (result.exit_code, "sprites multiply" in result.stderr) == (1, True)


@posix_only
@pytest.mark.parametrize("command", ["play", "experiment"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_signals_work_while_a_kernel_runs(command, number, tmp_path):
    """One lookahead of this depth on this level would last for minutes."""
    write_game(tmp_path, "A" + "b" * 199 + "g", MAZE.replace("avatar trap bat", "avatar trap"))
    settings = {"depth": 8, "merge": "false", "horizon": 2000, "allowance": 10**9}
    Path("plan.toml").write_text(
        'games = ["maze.txt"]\n[[agents]]\nname = "gp"\n'
        + "".join(f"{key} = {value}\n" for key, value in settings.items())
    )
    arguments = {
        "play": ["maze.txt", "--budget", "900calls", *(f"--set={key}={value}" for key, value in settings.items())],
        "experiment": ["plan.toml", "--out", "r"],
    }
    process = subprocess.Popen([*COMMAND, command, *arguments[command]], stderr=subprocess.PIPE, start_new_session=True)
    wait_for(lambda: [*Path().glob("runs/*/run.json"), *Path().glob("r/experiment.json")])
    parent = psutil.Process(process.pid)
    before = sum(parent.cpu_times()[:2])
    wait_for(
        lambda: (
            any(sum(each.cpu_times()[:2]) > 1 for each in parent.children()) or sum(parent.cpu_times()[:2]) > before + 1
        )
    )
    family = [parent, *parent.children(recursive=True)]
    os.kill(process.pid, number)
    assert_gone(family)
    errors = process.communicate()[1].decode()
    assert (process.returncode, "Traceback" in errors) == (130 if number == signal.SIGINT else -9, False)


@posix_only
def test_ctrl_c_ends_an_agent_that_catches_it():
    Path("own.py").write_text(
        "import time, hyperheur\nclass A(hyperheur.Agent):\n    def act(self, o, c):\n        open('begun', 'w')\n"
        "        while True:\n            try: time.sleep(100)\n            except BaseException: pass\n"
    )
    process = subprocess.Popen([*COMMAND, "play", "--agent", "own.py", "--budget", "9calls"], stderr=subprocess.PIPE)
    wait_for(Path("begun").exists)
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=30)[1], process.returncode) == (b"interrupted\n", 130)


def test_a_learner_that_hangs_is_a_failure_even_in_a_short_game(tmp_path, monkeypatch):
    monkeypatch.setattr("hyperheur.evolution.online._HUNG_SECONDS", 2.0)
    Path("mine.py").write_text("from hyperheur.plugin import *\n@fitness\ndef spin(rollout):\n    while True: pass\n")
    Path("mine.toml").write_text('extends = "minimal"\nplugins = ["mine.py"]')
    game = write_game(tmp_path, "Aw.g", MAZE.replace("limit=150", "limit=30"))
    (episode,) = hyperheur.play(game, primitives="mine.toml", settings={"fitness": "spin"}).episodes
    assert episode.learner_failure.startswith("the learner hung")


@pytest.mark.parametrize("agent", ["gp", "gp-search", "mcts", "rhea"])
def test_no_built_in_agent_is_disqualified_where_steps_are_slow(agent, tmp_path):
    rules = RUNAWAY.replace("SpawnPoint stype=germ", "RandomNPC stationary=True").replace("limit=40", "limit=8")
    game = write_game(tmp_path, "A b", rules.replace("b > germ", "b >" + " germ" * 500))
    assert json.loads(run_command("play", game, "--agent", agent, "--json").stdout)["outcome"] == "win"
