"""What an agent finds out by trying the moves at hand, and the level graph that follows from it."""

import random

import networkx as nx
import numpy as np
import pytest
from support import MAZE, Bench, make_game, observe

from hyperheur import Action
from hyperheur.model.forward_model import Memory
from hyperheur.model.records import IMPASSABLE
from hyperheur.model.survey import OBSTACLE_COST

DIGGING = MAZE.replace("dart wall EOS > killSprite", "dart wall > killBoth")
FENCED = MAZE.replace("avatar trap bat > killSprite", "avatar trap > stepBack")
GUARDED = MAZE.replace("avatar trap bat > killSprite", "avatar statue > subtractHealthPoints")


def surveyed(level, formula, rules=MAZE):
    return Bench(make_game(level, rules).start(), formula, surveys=True).value()


def test_what_has_paid_is_to_be_collected():
    span = 9 + 1
    assert surveyed("c.A....cg", "effort_to_collect") == 2 + 2 * span
    assert surveyed("A......cg", "effort_to_collect") == 0  # out of reach of the survey
    assert surveyed("A....s.sg", "effort_to_collect") == 5 + 2 * span  # by a shot


def test_what_has_done_harm_is_a_danger():
    assert surveyed("s.A...wsg", "danger", GUARDED) == pytest.approx(10 / 3 + 10 / 6)
    assert surveyed("s.A...wsg", "danger") == 0


@pytest.mark.parametrize("rules", [MAZE, FENCED], ids=["deadly", "blocking"])
def test_paths_go_round_an_obstacle_or_pay_its_cost(rules):
    assert surveyed("Atg\n...", "path_to(goal)", rules) == 4
    assert surveyed("Atg", "path_to(goal)", rules) == 2 + OBSTACLE_COST
    assert surveyed("Atg", "path_to(trap)", rules) == 1
    assert surveyed("At.g", "path_to_unvisited", rules) == 2 + OBSTACLE_COST


@pytest.mark.parametrize(("surveys", "expected"), [(True, 3), (False, 5)])
def test_the_graph_follows_walls_that_are_dug(surveys, expected):
    state = make_game("A.wg\n....", DIGGING).start()
    bench = Bench(state, "path_to(goal)", surveys=surveys)
    assert bench.value() == 5
    for action in (Action.USE, Action.NIL, Action.NIL):
        state.advance(action)
    bench.model.observe(observe(state))
    assert bench.value() == expected


def test_path_lengths_equal_networkx_astar_as_the_graph_changes():
    state, generator = make_game("\n".join(["A.......", *["........"] * 4, ".......g"])).start(), random.Random(1)
    bench, compared = Bench(state, "path_to(goal)"), 0
    start, goal, memory = (0, 0), (7, 5), bench.model.memory
    for _ in range(200):
        costs = np.array([3, *generator.choices([0, 2, 8, IMPASSABLE], [4, 1, 2, 1], k=46), 5], np.uint8)
        bench.model.observe(observe(state), Memory(memory.visits, (), costs, memory.contact_statistics))
        graph = bench.model.graph
        assert len(graph) == np.count_nonzero(costs != IMPASSABLE)
        if nx.has_path(graph, start, goal):
            weight = lambda left, _, __, nodes=graph.nodes: 1 + (left != start) * nodes[left].get("cost", 0)  # noqa: E731
            assert bench.value() == nx.astar_path_length(graph, start, goal, weight=weight)
            compared += 1
    assert compared > 100


def test_the_survey_counts_its_calls_and_takes_at_most_half_of_those_left():
    state = make_game("....\n.A..\n....\n...g").start()
    for limit, expected in ((1000, 4 * 3 + 8), (10, 5)):
        observation = observe(state)
        observation.meter.limit = limit
        Bench(state, surveys=True).model.observe(observation)
        assert observation.meter.calls == expected
