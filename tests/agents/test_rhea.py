"""RHEA's parts on worked examples, and each searching agent in play."""

import math
import random
from collections import Counter
from pathlib import Path

import pytest
from convergence import generations_needed
from support import MAZE, Bench, invoke, make_game, observe, write_game

import hyperheur
from hyperheur import Action
from hyperheur.agents.catalogue import AGENTS
from hyperheur.agents.policy import Resources
from hyperheur.agents.rhea import RHEASettings, RollingHorizon
from hyperheur.evolution.plans import ActionSequence, replace_worst
from hyperheur.model.clock import Clock
from hyperheur.model.observation import Meter
from hyperheur.own_random import drawing_from
from hyperheur.search.pace import Pace
from hyperheur.search.planner import WIN_REWARD, Planner
from hyperheur.search.statistics_tree import BY_MEAN, BY_UCB1, BY_VISITS

N, U, L, D, R, X = Action
TWO_WAYS = MAZE.replace("ShootAvatar stype=dart", "HorizontalAvatar")  # NIL, LEFT and RIGHT


def plan(letters, reward=None):
    made = ActionSequence(map(Action.from_letter, letters))
    if reward is not None:
        made.fitness.values = (reward,)
    return made


def planner_after(*plans, level="c.Acc...g", exploration=1.0):
    bench = Bench(make_game(level, TWO_WAYS).start(), "score", depth=2)
    planner = Planner(*bench.parts, 2, exploration, keeps_statistics=True)
    return planner, planner.rewards([plan(letters) for letters in plans], 1000)


def node(planner, *path):
    tree = planner.tree.record
    found = tree["nodes"][tree["root"]]
    for action in path:
        found = tree["nodes"][found["children"][action]]
    return found["visits"], found["total"]


def test_a_seeded_sample_of_the_convergence_test():
    assert None not in [generations_needed(seed) for seed in range(200)]


def test_a_plan_is_worth_its_score_or_its_ending():
    assert planner_after("RR", "RN", "LL", "NN")[1] == [2, 1, 1, 0]
    assert planner_after("RR", "LL", level="tAg")[1] == [WIN_REWARD, -WIN_REWARD]


def test_a_plan_that_the_calls_cut_short_does_not_count():
    planner, _ = planner_after()
    assert planner.rewards([plan("RR"), plan("RR")], 3) == [2]
    assert node(planner) == (1, 2)


def test_the_tree_sums_rewards_and_decays_below_the_played_child():
    planner, _ = planner_after("RR", "RN", "RN", "LL")
    assert [node(planner, *path) for path in [(), (R,), (R, N), (L, L)]] == [(4, 5), (3, 4), (2, 2), (1, 1)]
    planner.follow(R, 0.99)
    assert [node(planner), node(planner, N), node(planner, R), node(planner, L)] == [
        (3 * 0.99, 4 * 0.99),
        (2 * 0.99, 2 * 0.99),
        (0.99, 2 * 0.99),
        (0, 0),
    ]
    planner.follow(L, 0.99)
    assert node(planner) == (0, 0)


def test_ucb1_on_a_worked_example():
    # Rewards run from 0 to 2, and n = 8. Scaled mean, and sqrt(2 ln 8 / visits):
    #   RIGHT 1 and 0.912 (5 visits);  LEFT 0.5 and 1.442 (2);  NIL 0 and 2.039 (1).
    # So RIGHT leads up to c = 0.887, and NIL from there on.
    plans = ["RR"] * 5 + ["LL"] * 2 + ["NN"]
    chosen = [planner_after(*plans, exploration=c)[0].suggestion(BY_UCB1)[0] for c in (0.0, 0.88, 0.89, 1.0)]
    assert chosen == [R, R, N, N]
    # With NIL tried twice, n = 9: 1 + 0.937 c for RIGHT, 0.5 + 1.482 c for LEFT; they cross at c = 0.918.
    assert [planner_after(*plans, "NN", exploration=c)[0].suggestion(BY_UCB1)[0] for c in (0.91, 0.92)] == [R, L]


def test_ucb1_tries_an_unvisited_action_first_and_is_random_below_the_edge():
    planner, _ = planner_after("RR", "LL")
    suggestions = Counter(tuple(planner.suggestion(BY_UCB1)) for _ in range(100))
    assert set(suggestions) == {(N, N), (N, L), (N, R)}


def test_the_best_mean_and_the_most_visited():
    planner, _ = planner_after("RR", "RN", "LL", "LL", "LL")
    assert (planner.suggestion(BY_MEAN), planner.suggestion(BY_VISITS)) == (plan("RR"), plan("LL"))


def test_one_step_seeding_is_greedy():
    assert planner_after()[0].greedy_plan(100) == plan("RR")


def test_shifting_drops_the_first_action_and_adds_a_random_last():
    breeder = RHEASettings.checked({}, "").breeder()
    breeder.actions = [L, X]
    with drawing_from(random.Random(1)):
        assert {bytes(breeder.shifted(plan("URD"))) for _ in range(30)} == {bytes(plan("RDL")), bytes(plan("RDX"))}


def test_a_mutation_changes_one_gene_and_a_generation_keeps_its_best():
    breeder = RHEASettings.checked({"population": 4}, "").breeder()
    breeder.actions = list(Action)
    with drawing_from(random.Random(1)):
        assert {breeder.mutate(plan("NNNNN"))[0].count(N) for _ in range(50)} == {4}
        children = breeder.breed([plan("UUUU", 1), plan("DDDD", 5), plan("LLLL", 2), plan("RRRR", 0)])
    assert (len(children), children[0], children[0].fitness.values) == (4, plan("DDDD"), (5,))


@pytest.mark.parametrize(
    ("reward", "among_nearest", "expected"),
    [(2, None, "UUU UUD RRL UUX"), (1, None, "UUU UUD RRL RRR"), (4, 2, "UUU UUX RRL RRR"), (2, 2, "UUU UUD RRL RRR")],
)
def test_replacement_on_a_worked_example(reward, among_nearest, expected):
    population = [plan("UUU", 9), plan("UUD", 3), plan("RRL", 2), plan("RRR", 1)]
    replace_worst(population, plan("UUX", reward), among_nearest)
    assert population == [plan(letters) for letters in expected.split()]


def test_the_shift_buffer_carries_the_population_to_the_next_move():
    state = make_game("A.......wg").start()
    bench = Bench(state, "score")
    pace = Pace(bench.model)
    search = RollingHorizon(
        Resources(*bench.parts, pace, random.Random(1)), RHEASettings.checked({"start": "shift"}, "")
    )
    populations = []
    for _ in range(2):
        pace.begin_move(Meter(limit=140), Clock(math.inf))
        search.choose(observe(state))
        populations.append(list(search.population))
    assert [each[1:] for each in populations[0]] == [each[:-1] for each in populations[1]]


VARIANTS = [
    {"start": "tree"},
    {"replacement": "worst"},
    {"start": "tree", "replacement": "similar"},
    {"start": "one-step"},
    {"start": "mcts"},
    {"population": 1, "length": 6},
    {"population": 3, "length": 30, "elites": 0, "crossover": 0, "mutation": 0},
]
PLAYERS = [(name, {}) for name in AGENTS if name.startswith(("rhea", "mcts"))] + [("rhea", each) for each in VARIANTS]


@pytest.mark.parametrize(("agent", "settings"), PLAYERS, ids=str)
def test_each_agent_wins_a_small_level_within_its_calls_and_repeatably(agent, settings, tmp_path):
    game = write_game(
        tmp_path, "wwwwwww\nwA.c.tw\nw.w.c.w\nwt..wgw\nwwwwwww", MAZE.replace("ShootAvatar stype=dart", "MovingAvatar")
    )
    first, second = (hyperheur.play(game, agent=agent, settings=settings, seed=1, budget="900calls") for _ in range(2))
    result = first.episodes[0]
    assert (result.outcome, result.calls) == ("win", 900 * result.ticks)
    assert result.actions == second.episodes[0].actions
    assert bool(first.champions) == (agent == "rhea-gp")


@pytest.mark.parametrize("budget", ["1calls", "13calls", "2ms"])
@pytest.mark.parametrize("agent", [name for name in AGENTS if name != "gp-paper"])
def test_each_agent_copes_with_a_tiny_budget(agent, budget, tmp_path):
    game = write_game(tmp_path, "A..wg", MAZE.replace("limit=150", "limit=4"))
    result = hyperheur.play(game, agent=agent, budget=budget).episodes[0]
    assert result.ticks == 5
    assert budget.endswith("ms") or result.calls <= 5 * int(budget.removesuffix("calls"))


def test_rhea_gp_values_plans_by_the_tree(tmp_path):
    game = write_game(tmp_path, "A" + "." * 60 + "g", TWO_WAYS)
    Path("tree.txt").write_text("-path_to(goal)")
    options = {"seed": 1, "budget": "900calls"}
    assert hyperheur.play(game, agent="rhea", **options).episodes[0].outcome == "loss"
    assert hyperheur.play(game, agent="rhea-gp", heuristic="tree.txt", **options).episodes[0].outcome == "win"
    run = hyperheur.play(game, agent="rhea-gp", settings={"gp.population": 5, "population": 6}, **options)
    assert (len(run.population.trees), run.info.settings["population"]) == (5, 6)


def test_one_step_takes_what_is_next_to_it(tmp_path):
    result = hyperheur.play(write_game(tmp_path, "Acccg", TWO_WAYS), agent="one-step", budget="900calls").episodes[0]
    assert (result.actions, result.calls) == ("RRRR", 4 * 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--agent", "rhea", "--primitives", "paper"], "plays without trees"),
        (["--agent", "rhea", "--set", "start=shfit"], "'random', 'shift'"),
        (["--agent", "rhea", "--set", "elites=10"], "fewer than the population"),
        (["--agent", "rhea-gp", "--set", "gp.horizn=3"], "Did you mean 'gp.horizon'"),
        (["--agent", "random", "--set", "depth=3"], "nothing to set"),
    ],
)
def test_bad_settings_are_refused(arguments, cause):
    result = invoke("play", *arguments)
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr
