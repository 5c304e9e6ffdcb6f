import re
from pathlib import Path

import pytest
from support import invoke, write_game

import hyperheur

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
