"""Small games and shortcuts that many tests share."""

import math
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import psutil
import pytest
from click.testing import CliRunner

from hyperheur import Game
from hyperheur.cli.main import commands
from hyperheur.model.clock import Clock
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Meter, Observation
from hyperheur.search.lookahead import Lookahead, LookaheadSettings
from hyperheur.search.pace import Pace
from hyperheur.search.rollout import RolloutPlayer
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree
from hyperheur.vgdl.source import Source

TESTS = Path(__file__).parent
ROOT = TESTS.parent
SHARED = ROOT.parent / "shared"
STORED = TESTS / "format-1"
COMMAND = [sys.executable, "-m", "hyperheur"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
needs_shared = pytest.mark.skipif(not (SHARED / "traces").is_dir(), reason="../shared, with GVGAI's games, is absent")

MAZE = """
BasicGame square_size=10
    SpriteSet
        goal > Door
        trap > Immovable
        coin > Resource limit=9
        crate > Passive
        bat > RandomNPC
        statue > RandomNPC stationary=True
        ghost > RandomNPC hidden=True
        dart > Missile speed=1
        avatar > ShootAvatar stype=dart healthPoints=7
    LevelMapping
        . >
        g > goal
        t > trap
        c > coin
        o > crate
        b > bat
        s > statue
        h > ghost
    InteractionSet
        avatar wall EOS > stepBack
        bat wall EOS > stepBack
        ghost wall EOS > stepBack
        dart wall EOS > killSprite
        coin avatar > collectResource scoreChange=1
        statue dart > killBoth scoreChange=5
        avatar trap bat > killSprite
        goal avatar > killSprite
    TerminationSet
        SpriteCounter stype=avatar win=False
        SpriteCounter stype=goal win=True
        Timeout limit=150 win=False
"""
PUSHING = """
BasicGame square_size=10
    SpriteSet
        pit > Immovable
        crate > Passive
        avatar > MovingAvatar
    LevelMapping
        . >
        p > pit
        o > crate
    InteractionSet
        avatar wall > stepBack
        crate avatar > bounceForward
        crate wall crate > undoAll
        crate pit > killBoth scoreChange=1
    TerminationSet
        SpriteCounter stype=crate win=True
"""
STOREROOM = "wwwwwwwww\nwp..w...w\nw.o.w.o.w\nw..A....w\nw.o.w..pw\nwp..w...w\nwwwwwwwww"


def make_game(level, rules=MAZE):
    return Game(Source("game.txt", dedent(rules)), Source("level.txt", dedent(level)))


def write_game(folder, level, rules=MAZE, name="maze"):
    (folder / f"{name}_lvl0.txt").write_text(dedent(level), encoding="utf-8")
    (folder / f"{name}.txt").write_text(dedent(rules), encoding="utf-8")
    return folder / f"{name}.txt"


def observe(state, seed=0):
    return Observation(state, random.Random(seed), Meter())


class Bench:
    """A forward model that has observed a state, with a formula's evaluator and the searches that tests try most."""

    def __init__(self, state, formula="0", primitives="default", seed=0, surveys=False, **lookahead):
        observation, self._names = observe(state, seed), state.game.type_names
        self._catalogue, settings = load_primitive_set(primitives).catalogue, LookaheadSettings(**lookahead)
        self.model, self.evaluator = ForwardModel(observation, seed, surveys), TreeEvaluator(self._catalogue)
        self.model.observe(observation)
        self.load(formula)
        self.parts = (self.model, self.evaluator)
        self.lookahead, self.player = Lookahead(*self.parts, settings), RolloutPlayer(*self.parts, settings, surveys)
        self._start = observation, self.model.memory

    def load(self, formula):
        self.evaluator.load(parse_tree(formula, self._catalogue, self._names))

    def value(self):
        return self.model.value(self.evaluator)

    def begin(self, seed, manner):
        """Begin a rollout, with the memory as it was before any."""
        self.model.observe(*self._start)
        self.player.begin(seed, manner)

    def roll_out(self, seed, manner):
        self.begin(seed, manner)
        return self.player.play(10**9)

    def pace(self, meter):
        pace = Pace(self.model)
        pace.begin_move(meter, Clock(math.inf))
        return pace


def value_of(formula, state, primitives="default"):
    return Bench(state, formula, primitives).value()


def invoke(*arguments):
    """Run a command in this process. A traceback fails the test."""
    return CliRunner().invoke(commands, [str(argument) for argument in arguments], catch_exceptions=False)


def run_command(*arguments, **options):
    """Run a command in a fresh process."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def wait_for(condition, seconds=300):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return result


def assert_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert processes
    wait_for(lambda: all(map(is_gone, processes)), seconds=20)
