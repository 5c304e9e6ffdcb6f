"""`inspect --tick` explains a move by the search that chose it."""

import json

import pytest
from inspected_runs import LEVEL
from support import MAZE, STORED, invoke, write_game

import hyperheur
from hyperheur import Action
from hyperheur.analysis.decisions import EpisodeReview
from hyperheur.analysis.inspection import inspect

BATS = "wwwwwwwww\nwA.b.c..w\nw..b...gw\nwwwwwwwww"


def played(folder, level, agent, rules=MAZE, budget="2000calls"):
    game = write_game(folder, level, rules)
    return hyperheur.play(game, agent=agent, heuristic="score - path_to(goal)", budget=budget, seed=1, out=folder)


def choices_of(run):
    review = EpisodeReview(inspect(run.folder))
    return [(Action.from_letter(letter), review.choice(tick)) for tick, letter in enumerate(run.episodes[0].actions)]


def report_of(folder, *arguments):
    return json.loads(invoke("inspect", folder, *arguments, "--json").stdout)


@pytest.mark.parametrize(("agent", "search"), [("gp", "lookahead"), ("rhea-gp", "rhea"), ("gp-search", "beam")])
def test_the_move_is_the_best_by_the_values_on_record(tmp_path, agent, search):
    choices = choices_of(played(tmp_path, BATS, agent))
    assert search in {choice.search for _, choice in choices}
    for action, choice in (pair for pair in choices if pair[1].search != "random"):
        assert choice.values[action] == max(choice.values.values())
        assert choice.plan[:1] == ([] if agent == "gp" else [action])


def test_the_death_checks_vetoes_are_shown(tmp_path):
    run = played(tmp_path, BATS, "gp-search")
    tick, choice = next((tick, choice) for tick, (_, choice) in enumerate(choices_of(run)) if choice.vetoed)
    rows = report_of(run.folder, "--tick", tick)["actions"]
    (taken,) = [row for row in rows if row["taken"]]
    vetoed = [row for row in rows if row["vetoed"]]
    assert [row["action"] for row in vetoed] == [action.name for action in choice.vetoed]
    assert all(row["value"] is None and row["risk"] > taken["risk"] for row in vetoed)


def test_the_solver_tells_its_waiting_from_its_plan(tmp_path):
    run = played(tmp_path, LEVEL, "gp-search", budget="100calls")
    actions, choices = zip(*choices_of(run), strict=True)
    assert list(dict.fromkeys(choice.search for choice in choices)) == ["probing", "solving", "plan", "gathering"]
    assert {action for action, choice in zip(actions, choices, strict=True) if not choice.plan} == {Action.NIL}
    assert (choices[-2].plan, choices[-2].plan_length) == (list(actions[-2:]), 2)
    screen = invoke("inspect", run.folder, "--tick", len(actions) - 2).stdout
    assert f"followed its plan, which wins.\nIts plan, of 2 steps: {run.episodes[0].actions[-2:]}\n" in screen


def test_values_that_are_worked_out_afresh_say_so(tmp_path):
    old = report_of(STORED / "run", "--tick", 3)
    assert (old["search"], old["recorded"], len(old["actions"])) == (None, False, 5)
    assert "not on record" in invoke("inspect", STORED / "run", "--tick", 3).stdout

    run = hyperheur.play(write_game(tmp_path, LEVEL), budget="100calls", seed=1, settings={"population": 4})
    assert report_of(run.folder, "--tick", 0)["recorded"]
    assert "Another tree played" in invoke("inspect", run.folder, "--tick", 0, "--rank", 1).stdout
