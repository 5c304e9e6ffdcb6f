"""Selection on cases and objectives, and users' own operators."""

import random
from collections import Counter
from pathlib import Path

import pytest
from learners import learner_for

from hyperheur import HyperheurError
from hyperheur.evolution.individual import Individual
from hyperheur.evolution.selection import selection_named
from hyperheur.own_random import drawing_from
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import format_tree, parse_tree

HEAD = "import random\nfrom deap import gp, tools\nfrom hyperheur.plugin import *\n"
STILL = dict.fromkeys(("constant_mutation", "grow_mutation", "add_mutation", "prune_mutation", "newcomers"), 0)


def own_set(code):
    Path("own.py").write_text(HEAD + code)
    Path("own.toml").write_text('extends = "minimal"\nplugins = ["own.py"]')
    return "own.toml"


def shares(name, results_by_formula, primitives="minimal"):
    primitives, trees = load_primitive_set(primitives), {}
    for formula, results in results_by_formula.items():
        tree = trees[formula] = Individual(parse_tree(formula, primitives.catalogue, ()))
        tree.results = [(result,) for result in results]
        tree.fitness.values = (len(results), *tree.objectives, len(tree))
    with drawing_from(random.Random(1)):
        chosen = Counter(map(id, selection_named(name, 3, primitives).select(list(trees.values()), 2000)))
    return {formula: chosen[id(tree)] / 2000 for formula, tree in trees.items()}


SPECIALISTS = {"score": (9, 0), "tick": (0, 9), "health": (5, 5), "1": (0, 0), "2": (0, 0)}
PLAIN_LEXICASE = "@selection\ndef mine(individuals, k):\n    return tools.selLexicase(individuals, k)"


@pytest.mark.parametrize("name", ["lexicase", "mine"])
def test_lexicase_prefers_specialists_to_the_best_mean(name):
    found = shares(name, SPECIALISTS, own_set(PLAIN_LEXICASE))
    assert (found["score"], found["tick"]) == pytest.approx((0.5, 0.5), abs=0.05)
    assert found["health"] == 0
    assert max(SPECIALISTS, key=shares("tournament", SPECIALISTS).get) == "health"


def test_nsga2_prefers_the_front_of_fitness_against_size():
    found = shares(
        "nsga2", {"1": (1,), "score + tick + health": (9,), "score + tick": (0.5,), "tick + tick + tick": (2,)}
    )
    assert min(found["1"], found["score + tick + health"]) > 2 * max(found["score + tick"], found["tick + tick + tick"])


@pytest.mark.parametrize(("name", "counts"), [("tournament", {1, 2, 3}), ("lexicase", {3}), ("nsga2", {3})])
def test_individuals_carry_a_result_for_each_case(name, counts):
    learner = learner_for(1, selection=name, population=16, horizon=5)
    population = [learner.finish_generation() for _ in range(3)][-1].population
    assert {len(tree.cases) for tree in population} == counts
    for tree in population:
        assert tree.fitness.values[:2] == pytest.approx((len(tree.cases), sum(tree.cases) / len(tree.cases)))


def test_a_fitness_function_gives_several_objectives_and_sees_the_size():
    own = own_set("@fitness\ndef two(rollout):\n    return -rollout.size, rollout.steps")
    learner = learner_for(1, primitives=own, fitness="two", selection="nsga2", population=8, horizon=4)
    population = [learner.finish_generation() for _ in range(2)][-1].population
    assert [tree.objectives for tree in population] == [(-len(tree), 4) for tree in population]


def test_a_users_crossover_and_mutation_make_the_children():
    own = own_set(
        "@crossover\ndef swap_nothing(a, b):\n    open('crossed', 'w')\n    return a, b\n"
        "@mutation\ndef regrow(tree, grow):\n    tree[0:len(tree)] = grow(tree[0].ret, 1)\n    return tree,\n"
    )
    options = {
        "crossover_operator": "swap_nothing",
        "mutation_operator": "regrow",
        "elites": 0,
        "crossover": 1,
        **STILL,
    }
    learner = learner_for(1, formulas=["score + tick"] * 8, primitives=own, population=8, horizon=2, **options)
    population = [learner.finish_generation() for _ in range(2)][-1].population
    assert not any("+" in format_tree(tree, "abcdefghijkl") for tree in population)
    assert Path("crossed").exists()


@pytest.mark.parametrize(
    ("code", "setting", "cause"),
    [
        ("@mutation\ndef bad(tree, grow):\n    return [tree[0]],", "mutation_operator", "well-typed"),
        ("@mutation\ndef bad(tree, grow):\n    return 1 / 0", "mutation_operator", "'bad' failed: ZeroDivision"),
        ("@crossover\ndef bad(a, b):\n    return a,", "crossover_operator", "must return 2"),
        ("@fitness\ndef bad(rollout):\n    return [0] * random.randint(1, 3)", "fitness", "as many"),
        ("@fitness\ndef bad(rollout):\n    return 1, float('nan')", "fitness", "finite"),
    ],
    ids=range(5),
)
def test_a_faulty_operator_is_named(code, setting, cause):
    learner = learner_for(1, primitives=own_set(code), population=8, horizon=2, crossover=1, **{setting: "bad"})
    with pytest.raises(HyperheurError, match=cause):
        learner.finish_generation(), learner.finish_generation()
