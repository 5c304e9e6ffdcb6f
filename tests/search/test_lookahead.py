import math
from itertools import product

import pytest
from support import make_game, simulator_for, value_of

from hyperheur import Action
from hyperheur.agents.budget import Clock
from hyperheur.agents.controller import Controller
from hyperheur.model.observation import Meter
from hyperheur.search.lookahead import ENDING
from hyperheur.trees.program import compile_tree
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree

ROOM = """
wwwwwwww
w.c...gw
w.A.w..w
w.c.s..w
wwwwwwww
"""
FORMULA = "3 * score - path_to(goal)"


def after(state, actions):
    state = state.copy()
    for action in actions:
        state.advance(action)
    return state


@pytest.mark.parametrize("merge", [False, True])
def test_each_first_action_gets_the_best_value_three_steps_on(merge):
    state = make_game(ROOM).start()
    expected = {
        first: max(value_of(FORMULA, after(state, [first, *rest])) for rest in product(Action, repeat=2))
        for first in Action
    }
    simulator = simulator_for(state, FORMULA, merge=merge)
    assert simulator.look_ahead(3) == expected
    assert simulator.calls < 200 if merge else simulator.calls == 6 + 36 + 216


def test_the_mean_is_a_setting():
    values = simulator_for(make_game("Ac..g").start(), "score", depth=2, mean_backup=True).look_ahead(2)
    assert (values[Action.RIGHT], values[Action.NIL], values[Action.UP]) == (1, 1 / 6, 0)


def test_path_weight_prefers_the_same_gain_sooner():
    state = make_game("Ac...g").start()
    level, hasty = (simulator_for(state, "score", path_weight=weight).look_ahead(3) for weight in (0.0, 0.1))
    assert level[Action.RIGHT] == level[Action.NIL]
    assert hasty[Action.RIGHT] > hasty[Action.NIL]


def test_endings_outweigh_any_tree():
    assert simulator_for(make_game("Ag").start(), "-1e9 * tick").look_ahead(3)[Action.RIGHT] == ENDING
    assert simulator_for(make_game("Atg").start(), "1e9 * tick").look_ahead(3)[Action.RIGHT] == -ENDING


@pytest.mark.parametrize(("calls", "depth"), [(5, None), (6, 1), (47, 1), (48, 2), (305, 2), (306, 3), (900, 3)])
def test_a_small_budget_gives_all_actions_the_same_lesser_depth(calls, depth):
    meter = Meter(limit=calls)
    values = Controller(simulator_for(make_game(ROOM).start(), "tick")).action_values(meter, Clock(math.inf))
    assert values == (dict.fromkeys(Action, depth) if depth else {})
    assert meter.calls == calls


def test_a_template_that_simulates_cannot_pass_the_budget():
    meter = Meter(limit=100)
    simulator = simulator_for(make_game(ROOM).start(), "tick + score_after(9)")
    assert Controller(simulator).action_values(meter, Clock(math.inf)) == dict.fromkeys(Action, 1)
    assert simulator.calls == 100


def test_repeats_average_over_the_games_luck():
    # The bat steps onto the avatar in one of its four directions.
    simulator = simulator_for(make_game("....\nAb.g\n....").start(), depth=1)
    values = Controller(simulator).action_values(Meter(limit=6000), Clock(math.inf))
    assert values[Action.NIL] / -ENDING == pytest.approx(0.25, abs=0.05)


def test_a_paused_rollout_ends_like_an_unbroken_one():
    simulator = simulator_for(make_game(ROOM.replace("s", "b")).start(), "score - visits", merge=True)
    simulator.begin_rollout(7, 30)
    whole = simulator.continue_rollout(10**9)
    simulator.begin_rollout(7, 30)
    parts = [simulator.continue_rollout(1) for _ in range(whole.steps)]
    assert parts == [None] * (whole.steps - 1) + [whole]
    assert whole.steps > 3


def test_what_a_rollout_reports():
    simulator = simulator_for(make_game("Ac...g").start(), "-path_to(goal)")
    simulator.begin_rollout(1, 10)
    rollout = simulator.continue_rollout(10**9)
    assert (rollout.outcome, rollout.steps, rollout.score, rollout.early_score) == ("win", 5, 1, 1)
    assert (rollout.novelty, rollout.contacts, rollout.changes) == (5, 2, 1)
    assert (rollout.first_value, rollout.last_value) == (-5, 0)


def test_one_trees_values_do_not_leak_into_the_next_rollout_on_the_same_seed():
    state = make_game("Ac.......g").start()
    simulator, other = (simulator_for(state, formula, merge=True) for formula in ("path_to(goal)", "-path_to(goal)"))
    catalogue = load_primitive_set("default").catalogue
    simulator.begin_rollout(1, 10)
    assert simulator.continue_rollout(10**9).outcome is None
    simulator.load(compile_tree(parse_tree("-path_to(goal)", catalogue, state.game.type_names), catalogue))
    for each in (simulator, other):
        each.begin_rollout(1, 10)
    assert simulator.continue_rollout(10**9) == other.continue_rollout(10**9)
