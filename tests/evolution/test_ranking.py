"""Terms judged on a demonstration's decisions, and breeding with them."""

import random
from pathlib import Path

import pytest
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp
from support import make_game

from hyperheur.agents.catalogue import agent_settings
from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.cases import OutOfWork
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.ranking import Ranking
from hyperheur.own_random import drawing_from
from hyperheur.runs.demonstrations import RecordedEpisode
from hyperheur.trees.branches import Branch
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree

GAME = make_game("t...A............g")
CATALOGUE = load_primitive_set("default").catalogue


@pytest.fixture
def lessons():
    return Lessons([[RecordedEpisode(GAME, 1, "R" * 13, True).demonstration()]], True, 100, 1)


@pytest.fixture
def ranking(lessons):
    return Ranking(lessons.examples, CATALOGUE)


def terms(formula):
    return list(Branch.of(parse_tree(formula, CATALOGUE, GAME.type_names)).terms())


def weights(terms):
    return [term.children[0].node.value for term in terms]


def test_a_fit_finds_the_signs_that_the_demonstration_follows(ranking):
    to_goal, health = weights(ranking.fitted(terms("5 * path_to(goal) + 3 * health")))
    (to_trap,) = weights(ranking.fitted(terms("-5 * distance_to(trap)")))
    assert to_goal < -1 and health == 3
    assert to_trap == -to_goal  # In a corridor, one rises as the other falls.


def test_a_fit_reaches_the_least_loss(lessons, ranking):
    (term,) = terms("path_to(goal)")
    column, sizes = ranking.column(term.children[1]), lessons.examples[0].sizes
    decisions = [column[stop - size : stop] for stop, size in zip(sizes.cumsum(), sizes, strict=True)]
    best = minimize_scalar(lambda weight: sum(logsumexp(weight * each) for each in decisions) + weight**2 / 2).x
    assert all(each[0] == 0 < each[1:].min() for each in decisions)
    assert weights(ranking.fitted([term])) == pytest.approx([best], rel=0.02)


def test_the_best_addition_is_one_that_decides(ranking):
    idle = terms("health + count(trap)")
    assert not any(map(ranking.decides, idle))
    assert ranking.best_addition(terms("score"), idle) is None
    added = ranking.best_addition(terms("score"), idle + terms("path_to(goal)"))
    assert added.children[1].name == "path_to" and weights([added])[0] < 0


def test_a_term_that_simulates_stays_within_the_calls_left(lessons, ranking):
    model, ranking.calls_left = lessons.examples[0].model, 20
    before = model.calls
    with pytest.raises(OutOfWork):
        ranking.decides(*terms("score_after(5)"))
    assert model.calls - before == 20
    assert ranking.decides(*terms("path_to(goal)"))


@pytest.mark.parametrize("members", ["weighted add health", "weighted path_to", "constant", "constant add multiply"])
def test_breeding_keeps_to_a_set_that_lacks_sums_weights_or_anything_that_decides(members, ranking):
    Path("own.toml").write_text(f"members = {members.split()}")
    settings = agent_settings("gp", {"population": 8, "add_mutation": 1, "fit_mutation": 1})
    breeder, population = Breeder(settings, load_primitive_set("own.toml"), ranking), []
    with drawing_from(random.Random(1)):
        for _ in range(4):
            population = breeder.breed(population, [0, 2])
            for tree in population:
                tree.fitness.values = (1, random.random(), 0)
    assert all(tree.is_well_typed for tree in population)
    assert {node.name for tree in population for node in tree if hasattr(node, "args")} <= set(members.split())
