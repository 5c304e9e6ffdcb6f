"""gp-search and its parts, on drawn levels."""

import gc
import itertools
import math
import random
import weakref
from contextlib import closing

import pytest
from support import MAZE, PUSHING, STOREROOM, Bench, make_game, observe

from hyperheur import Action
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import resolve_agent
from hyperheur.compiling.jit import Block, Entry
from hyperheur.model.clock import Clock
from hyperheur.model.observation import Meter
from hyperheur.runs.referee import Referee
from hyperheur.search import best_first
from hyperheur.search.beam import DIED_OUT, GOING_ON, WON, Beam, Win
from hyperheur.search.death_check import DeathCheck
from hyperheur.search.gathering import Gatherer
from hyperheur.search.pace import Pace
from hyperheur.search.plan_replay import PlanReplay
from hyperheur.search.ranking import PLACE, RANKING, Ranking, pop, push
from hyperheur.trees.text import parse_tree

SPAWNING = (
    MAZE.replace("trap > Immovable", "trap > SpawnPoint stype=statue prob=0.01")
    .replace("avatar trap bat", "avatar statue bat")
    .replace("limit=150", "limit=2000")
)


def played(level, formula, budget, rules=MAZE, agent="gp-search", seed=1, **settings):
    """By one frozen tree."""
    game, spec = make_game(level, rules), resolve_agent(agent, {"generations": 0, **settings})
    tree = parse_tree(formula, spec.primitives.catalogue, game.type_names)
    with closing(spec.make(Budget.parse(budget), seed, [tree])) as player:
        player.prepare()
        referee = Referee(game, seed, player, Budget.parse(budget))
        for _ in referee.play():
            assert referee.meter.left >= 0
    return referee


def letters(actions):
    return "".join(Action(action).letter for action in actions)


def deep_bench(level, formula="0", rules=MAZE):
    return Bench(make_game(level, rules).start(), formula)


@Entry
def push_one(ranking: Ranking, item: int, rank: int, value: float) -> None:
    push(ranking, item, rank, value)


@Entry
def pop_one(ranking: Ranking) -> int:
    return pop(ranking)


@pytest.mark.parametrize("is_by_value", [False, True])
def test_a_ranking_gives_the_lowest_rank_then_the_highest_value_then_the_oldest(is_by_value):
    ranking, places, generator = Block(RANKING), Block(PLACE, 500), random.Random(1)
    ranking.record["places"], ranking.record["is_by_value"] = places.address, is_by_value
    costs = [sign * size for sign in (1, -1) for size in (0.0, 1e-300, 1.0, math.nextafter(1, 2), 1e12, math.inf)]
    entries = [(generator.choice([0, 1, 255]), generator.choice(costs), item) for item in range(500)]
    for rank, cost, item in entries:
        push_one.call(ranking.address, item, rank, -cost)
    entries.sort(key=lambda entry: (entry[1] if is_by_value else 0, *entry))
    assert [pop_one.call(ranking.address) for _ in entries] == [item for *_, item in entries]


def beam_plan(level, formula, length, width=12, first=Action, hint=b"", rules=MAZE):
    beam, status = Beam(*deep_bench(level, formula, rules).parts, discount=0.9), GOING_ON
    beam.begin(sum(1 << action for action in first), hint)
    while status == GOING_ON and beam.length < length:
        status = beam.deepen(10**6, width)
    return status, letters(beam.best_plan())


def test_the_beam_goes_for_what_the_tree_values():
    level = "c......A..o\nwwwwwwwwwww\ngwwwwwwwwww"
    assert beam_plan(level, "score", 8)[1] == "L" * 8  # The first step turns the avatar.
    assert beam_plan(level, "-path_to(crate)", 3)[1] == "RRR"


def test_the_beam_finds_a_win_that_lies_against_the_tree():
    assert beam_plan("o.A..........g", "-path_to(crate)", 20) == (WON, "R" * 11)


def test_the_beam_keeps_to_its_last_plan_among_equals():
    hint = bytes([Action.DOWN, Action.DOWN, Action.NIL, Action.RIGHT])
    assert beam_plan("A....wg\n.....ww\n.....ww", "0", 4, width=3, hint=hint)[1] == "DDNR"


def test_a_beam_dies_out_when_every_line_loses():
    assert beam_plan("At.g", "0", 5, first=[Action.RIGHT]) == (DIED_OUT, "")


def risks_of(level, rules=MAZE, moves=1):
    bench = deep_bench(level, rules=rules)
    risks, pace = DeathCheck(bench.model), Pace(bench.model)
    for _ in range(moves):
        pace.begin_move(Meter(limit=10**6), Clock(math.inf))
        estimates = risks.estimate(pace, 1.0)
    return estimates


def test_the_death_check_measures_the_chance_of_a_loss():
    risks = risks_of(".......\n.A.b...\n.......\n......g")
    assert risks[Action.RIGHT] == pytest.approx(0.25, abs=0.08)
    assert risks[Action.NIL] < 0.05


def test_the_death_check_sees_a_trap_some_moves_ahead():
    rules = MAZE.replace("avatar trap bat > killSprite", "avatar trap > addTimer timer=4 ftype=killAll stype=avatar")
    risks = risks_of("At.wg", rules)
    assert risks[Action.RIGHT] > 0.2
    assert risks[Action.NIL] == 0


@pytest.mark.parametrize(("blow", "is_risky"), [(3, False), (4, True)])
def test_the_death_check_minds_a_blow_that_halves_the_health(blow, is_risky):
    rules = MAZE.replace("avatar trap bat > killSprite", f"avatar trap > subtractHealthPoints value={blow}")
    risks = risks_of("At..wg", rules)
    assert (risks[Action.RIGHT] > risks[Action.NIL]) == is_risky


def test_rare_deaths_are_counted_across_moves():
    assert risks_of("At.wg", SPAWNING, moves=40)[Action.RIGHT] == pytest.approx(0.01, abs=0.005)


def test_it_does_not_stand_where_its_tree_would_have_it_killed():
    referee = played("At.wg", "-path_to(trap)", "20000calls", SPAWNING.replace("limit=2000", "limit=60"))
    assert (referee.state.tick, referee.state.avatar.alive) == (61, True)


def searched(level, memory, most_slices=10**4):
    bench = deep_bench(level, rules=PUSHING)
    root, search = PlanReplay(bench.model), best_first.BestFirst(*bench.parts, memory)
    root.begin(b"", seed=1)
    search.begin(root.state, 1, expected_calls=10**6, counts_time=False)
    statuses = (search.search(97) for _ in range(most_slices))
    return next(status for status in statuses if status != best_first.SEARCHING), search.plan, bench.model.calls


def test_best_first_search_in_slices_finds_a_plan_that_wins():
    status, plan, _ = searched(STOREROOM, 10**7)
    state = make_game(STOREROOM, PUSHING).start()
    for action in plan:
        state.advance(Action(action))
    assert (status, state.outcome, state.tick) == (best_first.SOLVED, "win", len(plan))


def test_best_first_search_visits_each_state_once():
    status, _, calls = searched("wwwwww\nwo...w\nw.A..w\nw...pw\nwwwwww", 10**7)
    assert status == best_first.FAILED
    assert calls == 11 * 5  # cells, and actions


def test_best_first_search_stops_at_its_memory_limit():
    assert searched(STOREROOM, 20_000)[0] == best_first.FULL


def test_it_stands_still_to_solve_a_puzzle_that_the_lookahead_cannot():
    referee = played(STOREROOM, "score", "1000calls", PUSHING)
    waiting = len(list(itertools.takewhile(Action.NIL.__eq__, referee.actions)))
    assert referee.outcome == "win"
    assert waiting >= 3
    assert played(STOREROOM, "score", "300calls", PUSHING, agent="gp").outcome == "loss"


SIDE_COINS = "c.c.A.g\nwwwwwww\n..{}...."


@pytest.mark.parametrize("npc", "sb")  # The solver plays the first, and the beam the second.
def test_it_gathers_points_before_it_wins_unless_told_to_hurry(npc):
    gathering, hurried = (played(SIDE_COINS.format(npc), "0", "5000calls", gather=each) for each in (True, False))
    assert (gathering.outcome, gathering.state.score) == ("win", 2)
    assert letters(gathering.actions).lstrip("N") == "L" * 5 + "R" * 7
    assert (hurried.outcome, letters(hurried.actions).lstrip("N")) == ("win", "RR")


@pytest.mark.parametrize("npc", "sb")
def test_it_leaves_points_that_would_cost_the_win(npc):
    rules = MAZE.replace(
        "goal avatar > killSprite",
        "goal avatar > killSprite\n        avatar goal > killIfHasMore resource=coin limit=2",
    )
    referee = played(SIDE_COINS.format(npc), "0", "5000calls", rules)
    assert (referee.outcome, referee.state.score) == ("win", 1)


def test_it_stops_gathering_well_before_the_time_limit():
    rules = MAZE.replace("collectResource scoreChange=1", "stepBack scoreChange=1").replace("limit=150", "limit=80")
    referee = played(SIDE_COINS.format("b"), "0", "5000calls", rules)
    assert referee.outcome == "win"
    assert 30 < referee.state.score < referee.state.tick < 70


def gathered_moves(risk, most):
    """How often it puts off the same win, if its score never rises."""
    bench = deep_bench(SIDE_COINS.format("b"))
    pace = Pace(bench.model)
    gatherer = Gatherer(Beam(*bench.parts, 0.9), pace)
    for move in range(most):
        pace.begin_move(Meter(limit=2000), Clock(math.inf))
        if not gatherer.improve_likely_win(Win(bytes(2), 0), 0, {Action.LEFT: risk}, len(Action), b""):
            return move
    return most


@pytest.mark.parametrize(("risk", "moves"), [(0, 100), (0.006, 3), (0.03, 0)])
def test_gathering_ends_when_it_brings_nothing_or_has_risked_enough(risk, moves):
    assert gathered_moves(risk, most=200) == moves


def test_it_never_waits_in_a_game_that_moves_by_chance():
    referee = played("A......g\nwwwwwwww\n..b.....", "0", "5000calls")
    assert letters(referee.actions) == "R" * 7


@pytest.mark.parametrize("calls", [1, 5, 30, 200])
@pytest.mark.parametrize("npc", "sb")
def test_a_small_call_budget_is_never_passed(calls, npc):
    referee = played(f"A...w.\n.{npc}..wg", "score", f"{calls}calls")
    assert referee.outcome == "loss"
    assert 0 < referee.meter.calls <= calls * referee.state.tick


def test_a_new_tree_waits_while_a_search_goes_on():
    budget = Budget.parse("60calls")
    with closing(resolve_agent("gp-search", {"population": 4, "horizon": 5}).make(budget, 1)) as agent:
        agent.prepare()
        moves, waited = Referee(make_game(STOREROOM, PUSHING), 1, agent, budget).play(), 0
        was_searching, tree = False, None
        for _ in itertools.islice(moves, 100):
            assert agent.best_tree == tree or not was_searching
            waited += was_searching and agent._latest.tree != tree
            was_searching, tree = agent._policy.need == "search", agent.best_tree
        moves.close()
    assert waited > 5 and len({str(news.tree) for news in agent.take_news() if hasattr(news, "tree")}) > 2


def test_its_memory_is_released_without_a_garbage_collection(monkeypatch):
    blocks, make = [], Block.__init__

    def make_and_watch(block, dtype, count=1):
        make(block, dtype, count)
        blocks.append(weakref.ref(block))

    game, budget = make_game(STOREROOM, PUSHING), Budget.parse("3000calls")
    monkeypatch.setattr(Block, "__init__", make_and_watch)
    gc.disable()
    try:
        with closing(resolve_agent("gp-search", {}).make(budget, 1)) as agent:
            agent.prepare()
            assert len(list(Referee(game, 1, agent, budget).play())) > 10
        del agent
        assert len(blocks) > 12
        assert [block for block in blocks if block()] == []
    finally:
        gc.enable()


def test_an_observation_of_the_real_generator_changes_no_plan():
    plans = []
    for seed in (1, 2):
        state = make_game("A...c\n..b..\n....g").start(seed)
        bench = Bench(state, "score")
        bench.model.observe(observe(state, seed))
        beam = Beam(*bench.parts, 0.9)
        beam.begin(0b111111, b"")
        plans.append(([beam.deepen(10**6, 8) for _ in range(4)], beam.best_plan()))
    assert plans[0] == plans[1]


def test_a_deadline_stops_a_kernel_whatever_calls_it_was_granted():
    state = make_game(STOREROOM, PUSHING).start()
    bench = Bench(state)
    replay = PlanReplay(bench.model)
    replay.begin(bytes(2000), seed=1)
    bench.model.stop_within(0)
    assert not replay.play(10**6)
    assert 0 < bench.model.calls <= 256
    bench.model.stop_within(60)
    assert replay.play(10**6)


def test_defaults_shrink_with_a_small_allowance_and_given_values_stay():
    def sizes(**given):
        return [resolve_agent("gp-search", given).settings[name] for name in ("population", "coast", "horizon")]

    assert sizes() == sizes(allowance=10_000) == [32, 250, 70]
    assert sizes(allowance=900) == [10, 75, 38]
    assert sizes(allowance=900, population=32) == [32, 75, 38]
    assert sizes(allowance=0) == [8, 62, 35]


def test_the_learner_seeks_progress_only_after_a_hundred_moves_without_points():
    budget = Budget.parse("50calls")
    with closing(resolve_agent("gp-search", {"solve": False, "generations": 0}).make(budget, 1)) as agent:
        agent.prepare()
        with closing(Referee(make_game("A..wg"), 1, agent, budget).play()) as moves:
            needs = [agent._policy.need for _ in itertools.islice(moves, 103)]
    assert needs == ["play"] * 101 + ["progress"] * 2
