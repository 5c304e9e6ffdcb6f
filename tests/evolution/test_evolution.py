import random
from collections import defaultdict

import pytest
from learners import learner_for
from support import Bench, make_game

from hyperheur.agents.catalogue import agent_settings
from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.learner import Champion, Generation
from hyperheur.own_random import drawing_from
from hyperheur.search.rollout import Manner
from hyperheur.trees.branches import Branch
from hyperheur.trees.gp_types import NUMBER, WEIGHT
from hyperheur.trees.set_files import load_primitive_set


def test_evolution_finds_a_win_where_generation_0_has_none():
    first, last = [], []
    for seed in range(8):
        learner = learner_for(seed, population=6, states=1, horizon=32, newcomers=0)
        first.append(learner.finish_generation().best_fitness)
        last.append([learner.finish_generation() for _ in range(80)][-1].best_fitness)
    failing = [end for start, end in zip(first, last, strict=True) if start < 1000]
    assert len(failing) >= 4
    assert sum(end >= 1000 for end in failing) >= 0.75 * len(failing)


def test_the_published_fitness_rewards_scale_and_ours_does_not():
    formulas = ["-path_to(goal)", "-1024 * path_to(goal)"]
    options = {"formulas": formulas, "population": 2, "horizon": 10, "states": 1}
    paper = [tree.fitness.values[1] for tree in learner_for(1, "gp-paper", **options).finish_generation().population]
    ours = [tree.fitness.values[1] for tree in learner_for(1, "gp", **options).finish_generation().population]
    assert paper[0] == pytest.approx(1024 * paper[1])
    assert paper[1] > 0
    assert ours[0] == ours[1]


def test_a_race_drops_the_worse_trees():
    learner = learner_for(1, population=20, states=3, survivors=0.5, horizon=5)
    population = learner.finish_generation().population
    rounds = {tree.key: tree.fitness.values[0] for tree in population}
    reached = [sum(count > number for count in rounds.values()) for number in range(3)]
    assert reached == [len(rounds), -(-len(rounds) // 2), -(-len(rounds) // 4)]
    assert learner.progress.evaluations == sum(reached)


def test_slices_of_work_give_the_same_generations_as_whole_ones():
    whole, sliced = (learner_for(4, population=6, horizon=10) for _ in range(2))
    expected = [whole.finish_generation().population for _ in range(3)]
    news = [item for calls in range(777, whole.progress.calls + 777, 777) for item in sliced.work_until(calls)]
    assert [item.population for item in news if isinstance(item, Generation)] == expected
    assert [item.tree for item in news if isinstance(item, Champion)][-1] == expected[-1][0]


def test_learners_disturb_neither_each_other_nor_the_caller():
    alone = learner_for(1, population=6, horizon=3)
    expected = [alone.finish_generation().population for _ in range(3)]
    random.seed(5)
    callers = random.getstate()
    one, other = learner_for(1, population=6, horizon=3), learner_for(2, population=6, horizon=3)
    assert [(one.finish_generation(), other.finish_generation())[0].population for _ in range(3)] == expected
    assert random.getstate() == callers


@pytest.mark.parametrize("name", ["default", "paper", "conditional"])
def test_no_operator_passes_the_bloat_limits_and_the_elites_survive(name):
    rates = dict.fromkeys(("crossover", "grow_mutation", "add_mutation", "constant_mutation"), 1)
    settings = agent_settings("gp", {"max_height": 6, "max_size": 25, "population": 30, **rates})
    breeder, population = Breeder(settings, load_primitive_set(name)), []
    with drawing_from(random.Random(1)):
        for _ in range(40):
            best, population = population[:2], breeder.breed(population, [0, 1, 2])
            assert len(population) == 30
            assert population[: len(best)] == best
            assert all(tree.height <= 6 and len(tree) <= 25 for tree in population)
            for tree in population:
                tree.fitness.values = (1, len(tree) + random.random(), 0)
            population.sort(key=lambda tree: tree.fitness, reverse=True)
    assert len(population[0]) >= 24


def test_a_seed_may_use_what_the_set_lacks():
    formula = "score if any_left(goal) and health < 3 else minimum(paths_to_npcs)"
    learner = learner_for(1, formulas=[formula] * 8, primitives="minimal", population=8, horizon=2)
    sizes = [len(learner.finish_generation().population) for _ in range(10)]
    assert sizes == [8] * 10


def test_a_sum_keeps_one_term_for_each_measure():
    breeder, population = Breeder(agent_settings("gp", {"add_mutation": 1}), load_primitive_set("minimal")), []
    with drawing_from(random.Random(1)):
        for _ in range(10):
            population = breeder.breed(population, [0])
            for tree in population:
                tree.fitness.values = (1, len(tree), 0)
    measures = [[term.children[1].name for term in Branch.of(tree).terms()] for tree in population]
    assert all(len(names) == len(set(names)) for names in measures)
    assert max(map(len, measures)) == 3


def test_a_set_decides_the_sign_of_new_terms(tmp_path):
    (tmp_path / "set.toml").write_text('extends = "minimal"\n[signs]\nscore = 1\npath_to = 0')
    primitives, signs = load_primitive_set(tmp_path / "set.toml"), defaultdict(set)
    with drawing_from(random.Random(1)):
        for _ in range(100):
            _, weight, measure, *_ = primitives.grow(NUMBER, 1 + random.randrange(2), [0])[:3]
            if weight.ret is WEIGHT:
                signs[measure.name].add(weight.value > 0)
    assert signs == {"score": {True}, "path_to": {False}, "count": {True, False}}


def test_a_rollout_coasts_to_see_what_follows():
    bench = Bench(make_game("Ac.........s.g").start(), "count(dart) + 2 * score", depth=1)
    rollout = bench.roll_out(1, Manner(2, coast=30))
    assert (rollout.score, rollout.cleared, rollout.outcome) == (1, 1, None)
    assert (rollout.later_score, rollout.coasted, rollout.later_outcome) == (5, 30, None)
    rollout = bench.roll_out(1, Manner(2, coast=500))
    assert (rollout.coasted, rollout.outcome, rollout.later_outcome) == (149, None, "loss")
