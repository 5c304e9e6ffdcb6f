import re
from pathlib import Path

import numpy as np
import pytest
from support import invoke, write_game

import hyperheur
from hyperheur import Action

HEAD = "import random\nfrom hyperheur import Action, Agent\n\n\n"
WALKER = """
class Walker(Agent):
    def __init__(self, steps=1, name: str = "x"):
        self.steps = steps

    def act(self, observation, clock):
        return Action.RIGHT if observation.tick >= self.steps else random.choice([Action.NIL, Action.LEFT])
"""


def test_settings_reach_the_constructor_and_random_is_seeded(tmp_path):
    Path("own.py").write_text(HEAD + WALKER)
    game = write_game(tmp_path, "Ag")
    runs = [hyperheur.play(game, agent="own.py", settings={"steps": "20"}, seed=1) for _ in range(2)]
    assert (runs[0].info.agent, runs[0].info.settings) == ("Walker", {"steps": 20, "name": "x"})
    assert re.fullmatch("[NL]{20}RR?", runs[0].episodes[0].actions)
    assert runs[0].episodes[0].actions == runs[1].episodes[0].actions
    assert invoke("replay", runs[0].folder).exit_code == 0


@pytest.mark.parametrize(
    ("code", "arguments", "cause"),
    [
        (WALKER, ["--set", "step=2"], "Did you mean 'steps'"),
        (WALKER, ["--set", "steps=many"], "steps cannot be 'many'"),
        (WALKER + WALKER.replace("Walker", "Other"), [], "as own.py:CLASS. Choose from: Other, Walker"),
        ("class Idle(Agent):\n    pass", [], "no subclass of hyperheur.Agent with an `act`"),
        ("class A(Agent):\n    def act(self, o, c):\n        return 1 / 0", [], "own.py:7: ZeroDivisionError"),
        ("class A(Agent):\n    def act(self, o, c):\n        return 'UP'", [], "must return an Action, not 'UP'"),
        ("class A(Agent):\n    def act(self, o, c):\n        while True: o.advance(0)", [], "own.py:7: OutOfCalls"),
    ],
    ids=range(7),
)
def test_a_faulty_agent_gets_a_message(code, arguments, cause):
    Path("own.py").write_text(HEAD + code)
    result = invoke("play", "--agent", "own.py", "--budget", "9calls", *arguments)
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr


def test_an_agent_that_exits_fails_with_its_line():
    Path("own.py").write_text(HEAD + "class A(Agent):\n    def act(self, o, c):\n        raise SystemExit(0)")
    result = invoke("play", "--agent", "own.py")
    assert (result.exit_code, "own.py:7: it called exit(0)" in result.stderr) == (1, True)
    (episode,) = hyperheur.load_run(next(Path("runs").iterdir())).episodes
    assert (episode.outcome, episode.score) == ("error", -1000)


def test_numpy_is_seeded_for_each_game_whatever_the_workers():
    Path("own.py").write_text(
        HEAD + "import numpy as np\nFIRST = np.random.randint(4)\n"
        "class A(Agent):\n    def act(self, o, c):\n        return o.actions[(FIRST + np.random.randint(4)) % 4]"
    )
    Path("plan.toml").write_text('games = ["roller"]\nlevels = [0]\nruns = 4\nagents = ["own.py"]')
    np.random.seed(1)
    one, four = ([each.actions for each in hyperheur.run_experiment("plan.toml", f"r{n}", workers=n)] for n in (1, 4))
    assert one == four
    assert len(set(one)) == 4
    assert np.random.random() == np.random.RandomState(1).random_sample()


def test_time_in_an_agents_threads_is_charged_to_it():
    Path("own.py").write_text(
        HEAD + "import threading, time\n"
        "def think():\n    while time.thread_time() < 0.2: pass\n"
        "class A(Agent):\n    def act(self, o, c):\n"
        "        thread = threading.Thread(target=think)\n        thread.start()\n        thread.join()\n"
        "        return 0"
    )
    (episode,) = hyperheur.play(agent="own.py").episodes
    assert (episode.outcome, episode.decision_ms.max >= 150) == ("disqualified", True)


def test_agents_import_their_own_neighbours_and_edits_to_those_are_noticed():
    for name in ("left", "right"):
        Path(name).mkdir()
        Path(name, "helper.py").write_text(f"MOVE = {Action[name.upper()].value}")
        Path(name, "own.py").write_text(
            HEAD + f"class {name.title()}(Agent):\n    def act(self, o, c):\n"
            "        import helper\n        return helper.MOVE"
        )
    write_game(Path(), "gAg")
    Path("plan.toml").write_text('games = ["maze.txt"]\nruns = 2\nagents = ["left/own.py", "right/own.py"]')
    results = hyperheur.run_experiment("plan.toml", "r", workers=1)
    assert [(each.agent, set(each.actions)) for each in results] == [("Left", {"L"})] * 2 + [("Right", {"R"})] * 2
    Path("left/helper.py").write_text("MOVE = 0  # edited")
    assert "the files of 'Left'" in invoke("experiment", "plan.toml", "--out", "r").stderr
    assert set(hyperheur.play("maze.txt", agent="left/own.py").episodes[0].actions) == {"N"}
