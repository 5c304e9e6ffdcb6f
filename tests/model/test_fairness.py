"""An agent gets what a GVGAI agent gets, and no more."""

import random
import re
from collections import Counter

import pytest
from support import MAZE, Bench, make_game, observe, write_game

import hyperheur
from hyperheur import Action
from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget
from hyperheur.compiling.jit import Entry
from hyperheur.model.keys import state_key
from hyperheur.model.observation import OutOfCalls
from hyperheur.model.records import Model
from hyperheur.runs.referee import Referee
from hyperheur.trees.gp_types import NUMBER
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.tree import Tree

PLAIN = "wwwwwww\nwA.s.cw\nw..o.gw\nwwwwwww"
HAUNTED = "wwwwwww\nwAhs.cw\nwhho.gw\nwwwwwww"
OPEN_FIELD = "\n".join(
    ["Aw" + "." * 39, "ww" + "." * 39, *["." * 41] * 18, "." * 20 + "b" + "." * 19 + "g", *["." * 41] * 20]
)


@Entry
def key_of(model: Model) -> int:
    return state_key(model, model.root)


def key(state):
    return Bench(state).model.run(key_of, 0)


def played(level, seed, letters="DDX"):
    state = make_game(level).start(seed)
    for letter in letters:
        state.advance(Action.from_letter(letter))
    return state


def test_hidden_sprites_and_the_generator_change_no_value():
    primitives = load_primitive_set("conditional")
    benches = [Bench(played(PLAIN, 1)), Bench(played(HAUNTED, 2), seed=9)]
    every_type = range(len(make_game(PLAIN).type_names))
    random.seed(1)
    for _ in range(2000):
        tree = Tree(primitives.grow(NUMBER, 5, every_type))
        for bench in benches:
            bench.evaluator.load(tree)
        assert benches[0].value() == benches[1].value()
    assert benches[0].model.memory.seen_types == benches[1].model.memory.seen_types


def test_hidden_sprites_and_the_generator_change_no_key():
    assert key(played(PLAIN, 1)) == key(played(HAUNTED, 2))
    assert len({key(played(PLAIN, 1, letters)) for letters in ("DDX", "DDN", "DNN", "NNN", "RNN", "XNN")}) == 6


def test_keys_leave_out_the_avatars_rotation_which_java_hides():
    game = make_game("A.g", MAZE.replace("ShootAvatar stype=dart", "LanderAvatar"))
    left, right = game.start(), game.start()
    left.advance(Action.LEFT)
    right.advance(Action.RIGHT)
    assert left.packed != right.packed
    assert key(left) == key(right)


def test_an_observation_lists_no_hidden_sprite():
    state = played(HAUNTED, 1)
    shown = ["type", "x", "y", "category"]  # As in Java, hidden sprites use up ids.
    seen, plain, whole = (each.sprites()[shown].tolist() for each in (observe(state), played(PLAIN, 1), state))
    assert seen == plain != whole


class Seer(Agent):
    """Foretells the bat's next position from the state that it is handed, and from a copy."""

    def __init__(self):
        self.prophecies = []

    def act(self, observation, clock):
        futures = (observation.copy(), observation)
        for future in futures:
            future.advance(Action.NIL)
        self.prophecies.append([future.sprites().tolist() for future in futures])
        return Action.NIL


def test_an_agent_cannot_foresee_the_real_draws():
    right = Counter()
    for seed in range(4):
        seer = Seer()
        referee = Referee(make_game(OPEN_FIELD), seed, seer, Budget.parse("10calls"))
        for _ in referee.play():
            truth = referee.state.sprites().tolist()
            right.update(ticks=1, copied=seer.prophecies[-1][0] == truth, handed=seer.prophecies[-1][1] == truth)
    assert right["ticks"] > 500
    assert right["copied"] / right["ticks"] == pytest.approx(0.25, abs=0.08)
    assert right["handed"] / right["ticks"] == pytest.approx(0.25, abs=0.08)


def test_the_real_generator_changes_no_lookahead():
    game = make_game("A.b\n..g")
    first, second = (Bench(game.start(seed), "path_to(bat)").lookahead.action_values(3) for seed in (1, 2))
    assert first == second


@pytest.mark.parametrize(("agent", "npc"), [("gp", "b"), ("gp-search", "b"), ("gp-search", "s")])
def test_renaming_a_game_and_its_sprites_changes_no_action(agent, npc, tmp_path):
    level = f"wwwwwwwww\nwA..w..cw\nw.{npc}.w.w.w\nw.c...wgw\nwwwwwwwww"
    renamed = re.sub(r"\b(goal|trap|coin|crate|bat|statue|ghost|dart)\b", lambda name: name[0][::-1] + "_", MAZE)
    paths = [write_game(tmp_path, level), write_game(tmp_path, level, renamed, "other")]
    first, second = (hyperheur.play(path, agent=agent, seed=3, budget="2000calls").episodes[0] for path in paths)
    assert first.actions == second.actions
    assert first.generations > 0


class Slow(Agent):
    def __init__(self, seconds, start_seconds=0):
        self.seconds, self.start_seconds = iter(seconds), start_seconds

    def start(self, observation, clock):
        Slow.now += self.start_seconds

    def act(self, observation, clock):
        Slow.now += next(self.seconds)
        return Action.RIGHT


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        (Slow([0.039, 0.041, 0.049, 0.0]), ("win", 1, "RNNR", 2)),
        (Slow([0.0, 0.051]), ("disqualified", -1000, "R", 1)),
        (Slow([], start_seconds=1.01), ("disqualified", -1000, "", 0)),
    ],
)
def test_the_referee_times_the_agent_as_gvgai_does(agent, expected, monkeypatch):
    Slow.now = 0.0
    for clock in ("thread_seconds", "perf_counter"):
        monkeypatch.setattr(f"hyperheur.model.clock.{clock}", lambda: Slow.now)
    referee = Referee(make_game("A.g"), 1, agent, Budget.parse("40ms"))
    letters = "".join(action.letter for action in referee.play())
    assert (referee.outcome, referee.score, letters, referee.overruns) == expected


def test_a_call_budget_is_never_passed():
    observation = observe(make_game("A.g").start())
    observation.meter.limit = 2
    observation.advance(Action.NIL)
    observation.copy().advance(Action.NIL)
    with pytest.raises(OutOfCalls):
        observation.copy().advance(Action.NIL)
