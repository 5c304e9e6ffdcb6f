from itertools import product

import pytest
from support import Bench, make_game, value_of

from hyperheur import Action
from hyperheur.model.observation import Meter
from hyperheur.search.lookahead import WIN_VALUE
from hyperheur.search.rollout import Manner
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
    bench = Bench(state, FORMULA, merge=merge)
    assert bench.lookahead.action_values(3) == expected
    assert bench.model.calls < 200 if merge else bench.model.calls == 6 + 36 + 216


def test_the_mean_is_a_setting():
    values = Bench(make_game("Ac..g").start(), "score", depth=2, mean_backup=True).lookahead.action_values(2)
    assert (values[Action.RIGHT], values[Action.NIL], values[Action.UP]) == (1, 1 / 6, 0)


def test_path_weight_prefers_the_same_gain_sooner():
    state = make_game("Ac...g").start()
    level, hasty = (Bench(state, "score", path_weight=weight).lookahead.action_values(3) for weight in (0.0, 0.1))
    assert level[Action.RIGHT] == level[Action.NIL]
    assert hasty[Action.RIGHT] > hasty[Action.NIL]


def test_endings_outweigh_any_tree():
    assert Bench(make_game("Ag").start(), "-1e9 * tick").lookahead.action_values(3)[Action.RIGHT] == WIN_VALUE
    assert Bench(make_game("Atg").start(), "1e9 * tick").lookahead.action_values(3)[Action.RIGHT] == -WIN_VALUE


@pytest.mark.parametrize(("calls", "depth"), [(5, None), (6, 1), (47, 1), (48, 2), (305, 2), (306, 3), (900, 3)])
def test_a_small_budget_gives_all_actions_the_same_lesser_depth(calls, depth):
    meter = Meter(limit=calls)
    bench = Bench(make_game(ROOM).start(), "tick")
    values = bench.lookahead.mean_values(bench.pace(meter))
    assert values == (dict.fromkeys(Action, depth) if depth else {})
    assert meter.calls == calls


def test_a_template_that_simulates_cannot_pass_the_budget():
    meter = Meter(limit=100)
    bench = Bench(make_game(ROOM).start(), "tick + score_after(9)")
    assert bench.lookahead.mean_values(bench.pace(meter)) == dict.fromkeys(Action, 1)
    assert bench.model.calls == 100


def test_repeats_average_over_the_games_chance():
    # The bat steps onto the avatar in one of its four directions.
    bench = Bench(make_game("....\nAb.g\n....").start(), depth=1)
    values = bench.lookahead.mean_values(bench.pace(Meter(limit=6000)))
    assert values[Action.NIL] / -WIN_VALUE == pytest.approx(0.25, abs=0.05)


def test_a_paused_rollout_ends_like_an_unbroken_one():
    bench = Bench(make_game(ROOM.replace("s", "b")).start(), "score - visits", merge=True)
    whole = bench.roll_out(7, Manner(30))
    bench.begin(7, Manner(30))
    parts = [bench.player.play(1) for _ in range(whole.steps)]
    assert parts == [None] * (whole.steps - 1) + [whole]
    assert whole.steps > 3


def test_what_a_rollout_reports():
    bench = Bench(make_game("Ac...g").start(), "-path_to(goal)")
    rollout = bench.roll_out(1, Manner(10))
    assert (rollout.outcome, rollout.steps, rollout.score, rollout.early_score) == ("win", 5, 1, 1)
    assert (rollout.novelty, rollout.contacts, rollout.changes) == (5, 2, 1)
    assert (rollout.first_value, rollout.last_value) == (-5, 0)


def test_one_trees_values_do_not_leak_into_the_next_rollout_on_the_same_seed():
    state = make_game("Ac.......g").start()
    bench, other = (Bench(state, formula, merge=True) for formula in ("path_to(goal)", "-path_to(goal)"))
    catalogue = load_primitive_set("default").catalogue
    assert bench.roll_out(1, Manner(10)).outcome is None
    bench.evaluator.load(parse_tree("-path_to(goal)", catalogue, state.game.type_names))
    assert bench.roll_out(1, Manner(10)) == other.roll_out(1, Manner(10))
