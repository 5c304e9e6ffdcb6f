"""One GP run, in this process."""

from pathlib import Path

import pytest
from support import MAZE, make_game

import hyperheur
from hyperheur.agents.catalogue import resolve_agent
from hyperheur.errors import HyperheurError
from hyperheur.evolution import lasting
from hyperheur.evolution.cases import Judge
from hyperheur.studies.gp_run import run_gp
from hyperheur.studies.teaching import Training
from hyperheur.trees.text import format_tree, parse_tree

ROOM = "wwwwwwwww\nwA..c..bw\nw.www...w\nw..c..t.w\nwc.w..wgw\nwwwwwwwww"
SMALL = {"population": 6, "horizon": 8, "depth": 2}


def evolved(game, calls, seed=1, agent="gp", generations=None, **settings):
    return run_gp(
        resolve_agent(agent, settings),
        Training([game], []),
        seed,
        generations=generations,
        calls=calls,
        on_generation=lambda point: None,
    )


def test_the_champion_fetches_the_key_and_then_finds_the_door():
    game = hyperheur.load_game("vault")
    found = evolved(game, 10_000_000)
    formula = format_tree(found.champion, game.type_names)
    played = hyperheur.play("vault", heuristic=formula, seed=5, budget="600calls", episodes=3).episodes
    assert [episode.outcome for episode in played] == ["win"] * 3
    assert '"key"' in formula or "effort_to_collect" in formula  # The key pays, so either leads to it.
    assert found.calls <= 10_000_000


def test_the_seed_decides_the_run():
    one, again, other = (evolved(make_game(ROOM), 100_000, seed, **SMALL) for seed in (1, 1, 2))
    assert (one.champion.key, one.curve, one.calls) == (again.champion.key, again.curve, again.calls)
    assert one.curve != other.curve


@pytest.mark.parametrize("members", ["score path_to count", "score_after path_to"])
def test_a_run_stays_within_its_calls_or_says_that_they_are_too_few(members):
    Path("own.toml").write_text(f"members = {['weighted', 'add', *members.split()]}")
    finished = 0
    for calls in (1, 100, 3000, 20_000, 60_000, 200_000, 500_000):
        try:
            assert evolved(make_game(ROOM), calls, primitives="own.toml", **SMALL).calls <= calls
            finished += 1
        except HyperheurError as error:
            assert "too few for one generation" in str(error)
    assert 0 < finished < 7


@pytest.mark.parametrize(
    ("level", "rules"),
    [("A", MAZE), ("Awg", MAZE.replace("limit=150", "limit=0")), ("wwww\nwAwg\nwwww", MAZE.replace("=150", "=20"))],
    ids=["won at once", "lost at once", "walled in"],
)
def test_a_level_with_nothing_to_learn_still_gives_a_tree(level, rules):
    assert evolved(make_game(level, rules), 100_000, generations=2, **SMALL).champion.is_well_typed


@pytest.mark.parametrize(("agent", "is_new"), [("gp", True), ("gp-paper", False)])
def test_the_papers_gp_uses_neither_whole_levels_nor_examples(agent, is_new, monkeypatch):
    cases, rankings, begin, ranking = [], [], Judge.begin, lasting.Ranking
    monkeypatch.setattr(Judge, "begin", lambda judge, tree, case: (cases.append(case), begin(judge, tree, case)))
    monkeypatch.setattr(lasting, "Ranking", lambda *given: rankings.append(given) or ranking(*given))
    evolved(make_game(ROOM), 300_000, agent=agent, generations=2, **SMALL)
    assert {(case.manner.is_whole, bool(case.noise)) for case in cases} == {(is_new, is_new)}
    assert bool(rankings) == is_new


def test_a_constant_is_never_the_champion_even_if_it_plays_best():
    game, spec = make_game("Ag"), resolve_agent("gp", {"population": 2, "examples": 0})
    seeds = [parse_tree(formula, spec.primitives.catalogue, ()) for formula in ("0", "3 + 2 * visits")]
    found = run_gp(spec, Training([game], []), 1, generations=1, calls=None, seeds=seeds, on_generation=id)
    assert format_tree(found.champion, game.type_names) == "2 * visits"
