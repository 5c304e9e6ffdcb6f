import random

import pytest
from support import Bench, make_game

from hyperheur import Action
from hyperheur.trees.gp_types import NUMBER, WEIGHT
from hyperheur.trees.set_files import load_primitive_set, shipped_sets
from hyperheur.trees.simplify import simplify
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import MAX_HEIGHT, Tree, constant_node

# Nothing here moves by chance, so that score_after has one value. The many coins make a product reach the clamp.
LEVEL = """
    wwwwwwwwwwwwww
    wA.cc..s...ccw
    w.wwo..t..cccw
    w.c..s....cccw
    wg..o.....cccw
    wwwwwwwwwwwwww
"""
GAME = make_game(LEVEL)
CATALOGUE = load_primitive_set("default").catalogue


def states():
    state = GAME.start()
    yield state.copy()
    for action in [Action.RIGHT] * 5 + [Action.USE, Action.NIL]:
        state.advance(action)
    yield state


def check_same_values(trees):
    benches, shrunk = [Bench(state) for state in states()], 0
    for tree in trees:
        simple = simplify(tree)
        assert len(simple) <= len(tree)
        assert parse_tree(format_tree(simple, GAME.type_names), CATALOGUE, GAME.type_names).key == simple.key
        shrunk += len(simple) < len(tree)
        for bench in benches:
            values = []
            for each in (tree, simple):
                bench.evaluator.load(each)
                values.append(bench.value())
            assert values[1] == pytest.approx(values[0], rel=1e-9, abs=1e-9), format_tree(tree, GAME.type_names)
    return shrunk


def grown(primitives, count):
    random.seed(1)
    return [Tree(primitives.grow(NUMBER, random.randint(2, 7), range(len(GAME.type_names)))) for _ in range(count)]


@pytest.mark.parametrize("name", shipped_sets())
def test_random_trees_keep_their_values(name):
    assert check_same_values(grown(load_primitive_set(name), 1000)) > 20


def test_values_survive_clamps_zeros_and_protected_division(tmp_path):
    members = "weighted constant add multiply divide smaller larger if_else less both either negation any_left score"
    path = tmp_path / "harsh.toml"
    path.write_text(f"members = {[*members.split(), 'first_while', 'health', 'product', 'paths_to_resources']}")
    weights = (0.0, 1.0, -1.0, 0.5, 2.0, -2.0, 2.0**29, -(2.0**29), 2.0**-29)
    trees = [
        Tree(constant_node(WEIGHT, random.choice(weights)) if node.ret is WEIGHT else node for node in tree)
        for tree in grown(load_primitive_set(path), 1000)
    ]
    assert check_same_values(trees) > 500


@pytest.mark.parametrize(
    ("formula", "simple"),
    [
        ("0.1 * score + 2 * tick + 0.2 * score", "0.3 * score + 2 * tick"),
        ("0.1 * score + 0.2 * score - 0.3 * score + 1 + 2", "3"),
        ("3 * (2 * score + tick) - tick", "6 * score + 2 * tick"),
        ("score if 1 < 2 else tick", "1 * score"),
        ("score if any_left(coin) and 2 < 1 else tick", "1 * tick"),
        ("score if not any_left(coin) else tick", '1 * tick if any_left("coin") else 1 * score'),
        ("(score if any_left(coin) else tick) if any_left(coin) else score", "1 * score"),
        ("smaller(score, score) + 0 * tick", "1 * score"),
        ("first_while(1 < 2, score, tick)", "1 * score"),
        ("first_while(2 < 1, score, tick)", "1 * tick + 1000"),
        ("first_while(2 < 1, score, 5)", "1005"),
        ("first_while(holds_fewer(2), score + score, 0 * tick)", "first_while(holds_fewer(2), 2 * score, 0)"),
        ("score / 0 + tick / tick", "2"),
        ("1e9 * 1e9 - 1e9", "0"),
    ],
)
def test_what_is_simplified(formula, simple):
    assert format_tree(simplify(parse_tree(formula, CATALOGUE, GAME.type_names)), GAME.type_names) == simple


@pytest.mark.parametrize(
    "formula",
    [
        "0 / score",  # 1 when the score is 0
        "5 * product(paths_to_resources) - 4 * product(paths_to_resources)",
        "1e9 * score + tick - 1e9 * score",
        "first_while(any_left(coin), score, score)",
        "5 * first_while(any_left(coin), 1e8 * health, 0) - 4 * first_while(any_left(coin), 1e8 * health, 0)",
        "score_after(2) - score_after(2)",
        "1 / (0.1 * score + 0.2 * score - 0.3 * score)",
    ],
)
def test_what_only_looks_simpler_is_kept(formula):
    tree = parse_tree(formula, CATALOGUE, GAME.type_names)
    assert simplify(tree).key == tree.key


def test_a_wide_sum_stays_within_the_height_limit():
    terms = [f"nearby_npcs({radius})" for radius in range(1, 129)]
    while len(terms) > 1:
        terms = [f"({left} + {right})" for left, right in zip(terms[::2], terms[1::2], strict=True)]
    assert simplify(parse_tree(terms[0], CATALOGUE, ())).height <= MAX_HEIGHT
