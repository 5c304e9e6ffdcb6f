"""A quick plan, with its own game, agents and plug-in, for the tests of experiments."""

from dataclasses import replace
from pathlib import Path

from support import write_game

from hyperheur import Action, Agent
from hyperheur.studies.results import RESULTS_FILE

LEVELS = [
    "wwwwwwwww\nwA..c..bw\nw.ww.w..w\nwc.....gw\nwwwwwwwww",
    "wwwwwwwww\nw...c..bw\nw.w.tw..w\nwgc....Aw\nwwwwwwwww",
]
HEAD = 'games = ["maze.txt"]\nruns = 2\nbudget = "100calls"\n'
LEARNER = '[[agents]]\nname = "gp"\nlabel = "gp"\npopulation = 6\nhorizon = 5\nallowance = 3000\n'
WALKER = """
import os, random, time
from pathlib import Path
from hyperheur import Action, Agent

print("loading")


class Walker(Agent):
    def __init__(self, fault="", gate=""):
        self.fault, self.gate = fault, gate

    def start(self, observation, clock):
        print("starting")
        # At the gate, the games after the first few wait, and each leaves its process's number.
        if self.gate:
            Path(self.gate, f"game-{os.getpid()}-{time.time_ns()}").touch()
            while len(os.listdir(self.gate)) > 3 and not Path(self.gate, "open").exists():
                Path(self.gate, f"waiting-{os.getpid()}").touch()
                time.sleep(0.02)

    def act(self, observation, clock):
        if self.fault and not Path("mended").exists():
            os._exit(9) if self.fault == "dies" else 1 / 0
        return random.choice(list(Action))
"""
PLUGIN = '''
from hyperheur.plugin import Rollout, fitness, operator


@operator
def doubled(value: float) -> float:
    """Twice the value."""
    return 2 * value


@fitness
def greed(rollout: Rollout) -> float:
    return rollout.score
'''


class Stander(Agent):
    """It walks for as long as it has steps left, so one that was used before would play another game."""

    def __init__(self, steps=2):
        self.steps = steps

    def act(self, observation, clock):
        self.steps -= 1
        return Action.LEFT if self.steps >= 0 else Action.NIL


def write_plan(text, folder="plans"):
    folder = Path(folder)
    (folder / "own").mkdir(parents=True, exist_ok=True)
    if not (folder / "maze.txt").exists():
        write_game(folder, LEVELS[0])
        (folder / "maze_lvl1.txt").write_text(LEVELS[1])
        (folder / "walker.py").write_text(WALKER)
        (folder / "own/plugin.py").write_text(PLUGIN)
        (folder / "own/set.toml").write_text('extends = "minimal"\nplugins = ["plugin.py"]')
    (folder / "plan.toml").write_text(text, encoding="utf-8")
    return folder / "plan.toml"


def mixed_plan():
    own_set = 'primitives = "own/set.toml"\nfitness = "greed"\ncarry = ["none", "levels"]\n'
    others = "".join(f'[[agents]]\nname = "{name}"\n' for name in ("rhea-tree-seeding", "mcts", "walker.py"))
    return write_plan(HEAD + LEARNER + own_set + others)


def gated_plan():
    """Twelve games, which stop at the fourth until the gate is opened."""
    Path("gate").mkdir()
    agent = f"[[agents]]\nname = 'walker.py'\nlabel = 'walker'\ngate = '{Path('gate').resolve()}'\n"
    return write_plan(HEAD.replace("runs = 2", "runs = 6") + agent)


def waiting_at_gate():
    return [int(path.name.partition("-")[2]) for path in Path("gate").glob("waiting-*")]


def open_gate():
    Path("gate/open").touch()


def timeless(results):
    return [replace(result, seconds=0) for result in results]


def lines(folder):
    path = Path(folder, RESULTS_FILE)
    return path.read_text().splitlines() if path.exists() else []
