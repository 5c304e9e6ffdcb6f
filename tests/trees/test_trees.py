"""Random trees: growing, printing, parsing, pickling and compiling."""

import pickle
import random
import subprocess
import sys

import pytest
from deap import gp
from support import Bench, make_game

import hyperheur
from hyperheur import Action, HyperheurError
from hyperheur.trees.gp_types import LIST_TYPES, NUMBER
from hyperheur.trees.program import FIRST_LIST_REGISTER
from hyperheur.trees.registry import OUTPUT_PARAMETER, VIEW_PARAMETER, is_real
from hyperheur.trees.set_files import load_primitive_set, shipped_sets
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import LARGEST_VALUE, Tree

NAMES = ["wall", "avatar", "goal", 'odd "name"\\', "<b>", "clé", "if", "1"]
CATALOGUE = load_primitive_set("default").catalogue


def random_trees(primitives, sprite_types, count=1000):
    random.seed(1)
    return [Tree(primitives.grow(NUMBER, random.randint(1, 8), sprite_types)) for _ in range(count)]


@pytest.mark.parametrize("name", shipped_sets())
def test_print_then_parse_gives_the_same_tree(name):
    primitives = load_primitive_set(name)
    trees = random_trees(primitives, range(len(NAMES)), 2500)
    for tree in trees:
        assert parse_tree(format_tree(tree, NAMES), primitives.catalogue, NAMES) == tree
    assert {node.name for tree in trees for node in tree} >= set(primitives.odds)


def wrapper(member, bench):
    """A Python function that calls the compiled member. One list of each type will do for the shipped members."""
    bench.value()  # This gives the machine its view.
    machine = bench.evaluator._machine
    number = LIST_TYPES.index(member.result) if member.result in LIST_TYPES else None
    out = None if number is None else int(machine["registers"][FIRST_LIST_REGISTER + number])
    given = {VIEW_PARAMETER: int(machine["registers"][0]), OUTPUT_PARAMETER: out}

    def call(*children):
        if out:
            machine["lists"]["count"][number] = 0
        values = iter(children)
        arguments = [given.get(kind) or (float if is_real(kind) else int)(next(values)) for kind in member.parameters]
        result = member.entry.call(*arguments)
        return out or (0.0 if result != result else max(-LARGEST_VALUE, min(result, LARGEST_VALUE)))

    return call


@pytest.mark.parametrize("name", shipped_sets())
def test_the_program_agrees_with_deap_compile(name):
    state = hyperheur.load_game("roller", 1).start(1)
    state.advance(Action.LEFT)
    primitives, bench = load_primitive_set(name), Bench(state)
    primitives.context.update({member.name: wrapper(member, bench) for member in primitives.members})
    values = set()
    for tree in random_trees(primitives, bench.model.memory.seen_types):
        bench.evaluator.load(tree)
        values.add(value := bench.value())
        assert gp.compile(tree, primitives) == value
    assert len(values) > 300


@pytest.mark.parametrize("name", shipped_sets())
def test_growth_keeps_to_the_height_and_the_types(name):
    primitives = load_primitive_set(name)
    random.seed(2)
    for height in range(primitives.least_heights[NUMBER], 9):
        for _ in range(50):
            tree = Tree(primitives.grow(NUMBER, height, [0, 1]))
            assert tree.height <= height
            assert tree.fold(lambda node, kinds: node.ret if kinds == getattr(node, "args", []) else None) is NUMBER


def test_trees_survive_pickling_into_a_fresh_process():
    tree = parse_tree("-1.5e-07 * nearby_npcs(3) + 2e8 * path_to(goal) - 0.1", CATALOGUE, NAMES)
    script = "import pickle, sys; sys.stdout.buffer.write(pickle.dumps(pickle.loads(sys.stdin.buffer.read())))"
    returned = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(tree), capture_output=True, check=True)
    assert pickle.loads(returned.stdout) == tree
    assert format_tree(tree, NAMES) == '-1.5e-07 * nearby_npcs(3) + 200000000 * path_to("goal") - 0.1'


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("score", "1 * score"),
        ("  -path_to(goal)  # nearer is better\n + 10*score()\n", '-1 * path_to("goal") + 10 * score'),
        ("add(score, weighted(2, health))", "1 * score + 2 * health"),
        ("-(score + tick)", "-1 * (1 * score + 1 * tick)"),
        ("1 if health >= 3 else 0", "1 if not 1 * health < 3 else 0"),
        ("1 if health > 3 else 0", "1 if 3 < 1 * health else 0"),
    ],
)
def test_formulas_as_people_type_them(typed, printed):
    assert format_tree(parse_tree(typed, CATALOGUE, NAMES), NAMES) == printed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no formula"),
        ("scor", "Did you mean 'score'"),
        ("path_to(gaol)", "Did you mean 'goal'"),
        ("path_to(3)", "name of a SpriteType"),
        ("path_to()", r"path_to\(target: SpriteType\)"),
        ("paths_to_npcs", "gives a Numbers, but a Number"),
        ("nearby_npcs(2.5)", "whole number"),
        ("minimum(3)", "a number stands where"),
        ("1e999 * score", "within"),
        ("score +\n* 2", "formula:2: not a formula"),
        ("score) + (tick", "not a formula"),
        ("__import__('os').system('touch x')", "expected a Number"),
        ("score ** 2", "expected a Number"),
        ("(" * 500 + "score" + ")" * 500, "limit"),
        ("+".join(["score"] * 100), "limit"),
        ("+".join(["1"] * 40_000), "limit"),
        ("-" * 90_000 + "score", "limit"),
        ("1" * 200_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_formula_is_refused_with_its_cause(text, cause):
    with pytest.raises(HyperheurError, match=cause):
        parse_tree(text, CATALOGUE, make_game("Ag").type_names)


@pytest.mark.parametrize(
    ("formula", "pruned"),
    [
        ("2 * minimum(paths_to_npcs)", []),
        ("score + smaller(tick, 3)", ["score", "smaller(tick, 3)", "score + tick", "score + 3"]),
        ("first_while(holds_fewer(2), score, tick)", ["score", "tick"]),
        ("score if tick < 3 else health", ["score", "health"]),
    ],
)
def test_prunings_put_each_operand_in_its_operators_place(formula, pruned):
    catalogue = load_primitive_set("default").catalogue
    whole, *expected = (parse_tree(text, catalogue, []) for text in (formula, *pruned))
    assert [tree.key for tree in whole.prunings()] == [tree.key for tree in expected]
