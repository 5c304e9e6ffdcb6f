"""The templates that relate two sprite types, and what the survey finds out for them."""

import random

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from support import MAZE, Bench, make_game, observe, value_of

from hyperheur import Action

RULES = (
    MAZE.replace("        crate > Passive", "        crate > Passive\n        pad > Immovable")
    .replace("        dart > ", "        arrow > Missile orientation=LEFT speed=0.5\n        dart > ")
    .replace("o > crate", "o > crate\n        p > pad\n        P > pad crate\n        a > arrow")
    .replace("        bat wall", "        crate avatar > bounceForward\n        crate wall > undoAll\n        bat wall")
)
# The avatar is at (1, 1). Of the crates, (2, 1) is on a pad, (3, 2) is free, and (6, 4) is in a corner.
YARD = """
wwwwwwww
wAP....w
w..o.p.w
w......w
w.....ow
wwwwwwww
"""
NO_WAY = 2 * (8 + 6)


def start(level, rules=RULES):
    return make_game(level, rules).start()


def under_way(level, rules=RULES):
    """A missile rests in its first tick."""
    state = start(level, rules)
    state.advance(Action.NIL)
    return state


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("placed(crate, pad)", 1),
        ("beside(crate, wall)", 1 + 0 + 2),
        ("beside(avatar, crate)", 1),
        ("stuck(crate, pad)", 1),
        ("moves_to_bring(crate, pad)", 0 + 2 + NO_WAY),
        ("moves_to_match(crate, pad)", 0 + 2),
        ("moves_to_match(pad, crate)", 0 + 2),
        ("path_to_unplaced(crate, pad)", 3),
        ("path_to_unplaced(pad, pad)", 0),
        ("path_to_push(crate, pad)", 2),
        ("placed(crate, bat) + beside(crate, bat) + moves_to_bring(crate, bat) + moves_to_match(crate, bat)", 0),
        ("stuck(bat, pad) + moves_to_match(bat, pad) + path_to_unplaced(bat, pad) + path_to_push(bat, pad)", 0),
        ("path_to_push(crate, bat)", 0),
    ],
)
def test_value_in_the_yard(formula, expected):
    assert value_of(formula, start(YARD)) == expected


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("A..\n...\n..o", 1),
        ("A..\n...\n..P", 0),
        ("A...\n....\n.oo.", 2),
        ("A...\n.oo.\n....", 0),
        ("A...\n.oo.\n.oo.\n....", 4),
        ("A....\n..o..\n.oo..\n.....", 0),
    ],
    ids=[
        "in a corner",
        "on a target",
        "a pair at the edge",
        "a pair in the open",
        "a square",
        "a bend that can be undone",
    ],
)
def test_what_is_stuck(level, expected):
    assert value_of("stuck(crate, pad)", start(level)) == expected


def test_a_matching_gives_each_target_one_sprite():
    state = start("A.......\n.oop..p.\n........")
    assert (value_of("moves_to_bring(crate, pad)", state), value_of("moves_to_match(crate, pad)", state)) == (3, 6)


def test_a_movable_of_another_type_keeps_its_target_in_a_matching():
    rules = RULES.replace("p > pad\n", "p > pad\n        Q > pad placed\n")
    rules = rules.replace("  pad > ", "  placed > Passive\n        pad > ")
    assert value_of("moves_to_match(crate, pad)", start("A.......\n.o.Q..p.\n........", rules)) == 5


def test_matchings_equal_scipys():
    """Away from the edges of an empty room, the pushes between two cells are their Manhattan distance."""
    generator, inside = random.Random(1), [(x, y) for y in range(1, 8) for x in range(1, 8)]
    for counts in [(1, 1), (1, 5), (5, 1), (4, 4), (3, 9), (9, 3), (12, 12), (12, 11), (15, 14)]:
        cells = generator.sample(inside, sum(counts))
        marks = {(0, 0): "A"} | dict(zip(cells, "o" * counts[0] + "p" * counts[1], strict=True))
        level = "\n".join("".join(marks.get((x, y), ".") for x in range(9)) for y in range(9))
        crates, pads = (np.array([cell for cell in inside if marks.get(cell) == mark][:12]) for mark in "op")
        costs = abs(crates[:, None] - pads).sum(axis=2)
        assert value_of("moves_to_match(crate, pad)", start(level)) == costs[linear_sum_assignment(costs)].sum()


@pytest.mark.parametrize(
    ("level", "formula", "expected"),
    [
        ("A..a\n...g", "time_to_collision(arrow)", 3 / 0.5),
        ("A......a\n.......g", "time_to_collision(arrow)", 10),
        (".a.A\n...g", "time_to_collision(arrow)", 10),
        ("A...\n..ag", "time_to_collision(arrow)", 10),
        ("A...g\n.p..a", "moves_to_bring(arrow, pad)", 3),
        ("A...g\n..ap.", "moves_to_bring(arrow, pad)", 2 * (5 + 2)),
        (".....\n..A..\n.....\n....g", "moves_to_bring(avatar, goal)", 4),
    ],
    ids=["coming", "far off", "going", "passing", "ahead", "behind", "the avatar"],
)
def test_types_move_as_the_survey_has_seen(level, formula, expected):
    assert Bench(under_way(level), formula, surveys=True).value() == expected


def test_a_hidden_sprites_moves_stay_hidden():
    state = under_way("A..a\np..g", RULES.replace("speed=0.5", "speed=0.5 hidden=True"))
    bench = Bench(state, "time_to_collision(arrow) + moves_to_bring(arrow, pad) + beside(goal, arrow)", surveys=True)
    by_type = bench.model.memory.contact_statistics.reshape(len(state.game.type_names), -1)
    assert bench.value() == 10
    assert not by_type[state.game.type_names.index("arrow")].any()


def test_moves_follow_walls_that_are_dug():
    state = start("A.w..g\n.ow.p.", RULES.replace("dart wall EOS > killSprite", "wall crate dart > killSprite"))
    bench = Bench(state, "moves_to_bring(avatar, goal)", surveys=True)
    assert bench.value() == 2 * (6 + 2)
    for action in (Action.USE, Action.NIL, Action.NIL, Action.RIGHT):
        state.advance(action)
    bench.model.observe(observe(state))
    assert bench.value() == 4
