"""Plans that hand their agents trees, budgets and objects."""

import json
from pathlib import Path

import pytest
from small_experiments import HEAD, Stander, write_plan
from support import invoke, write_game

import hyperheur
from hyperheur import HyperheurError, run_experiment
from hyperheur.vgdl.library import find_game

LEARNER = {"name": "gp", "label": "gp", "population": 6, "horizon": 5, "allowance": 3000}


def run(*agents, out="out", **changes):
    write_plan("")
    plan = {"games": [Path("plans/maze.txt")], "levels": [1], "runs": 1, "budget": "100calls", "agents": agents}
    return run_experiment(plan | changes, out)


def test_an_agent_may_be_a_class_or_an_instance_that_each_game_copies():
    results = run({"name": Stander, "steps": [1, 3]}, own := Stander(2), runs=2)
    assert [(each.agent, each.actions.count("L")) for each in results] == [
        (label, steps)
        for label, steps in (("Stander steps=1", 1), ("Stander steps=3", 3), ("Stander", 2))
        for _ in "12"
    ]
    assert own.steps == 2 and len(run(own, runs=3)) == 7
    with pytest.raises(HyperheurError, match="the state of 'Stander'"):
        run(Stander(5))


def test_an_object_that_cannot_reach_a_worker_is_refused_with_advice():
    class Local(Stander):
        pass

    for agent in (Local, Stander(lambda: 0)):
        with pytest.raises(HyperheurError, match="top level of a module"):
            run(agent)
    assert not Path("out").exists()


def test_a_heuristic_plays_frozen_as_in_play_with_a_budget_of_its_own():
    Path("tree.txt").write_text(formula := '-1 * path_to("goal")')
    results = run({"name": "gp", "heuristic": ["tree.txt", formula], "budget": ["30calls", "60calls"]})
    assert {(each.champion, each.generations) for each in results} == {(formula, 0)}
    assert results.experiment.agents[1].varied == {"heuristic": "tree.txt", "budget": "60calls"}
    for result, budget in zip(results, ["30calls", "60calls"] * 2, strict=True):
        (played,) = hyperheur.play("plans/maze.txt", 1, heuristic="tree.txt", budget=budget, seed=result.seed).episodes
        assert (played.actions, played.calls) == (result.actions, result.calls)
    assert "a budget of their own" in hyperheur.report("out").notes[0]
    Path("tree.txt").write_text("score")
    with pytest.raises(HyperheurError, match="the given trees for maze"):
        run({"name": "gp", "heuristic": ["tree.txt"], "budget": ["30calls"]})


class Reader(hyperheur.Agent):
    def act(self, observation, clock):
        return hyperheur.Action.LEFT if self.heuristic(observation) == 7 else hyperheur.Action.NIL


def test_a_loaded_tree_plays_in_plans_and_in_evolve_and_its_rebinding_is_shown_once(capsys):
    tree = hyperheur.load_heuristic('-1 * path_to("crown")', hyperheur.load_game("vault"))
    results = run({"name": "gp", "heuristic": tree, "budget": ["30calls", "60calls"]})
    (line,) = [line for line in capsys.readouterr().err.splitlines() if "rebound" in line]
    assert line.startswith("maze: sprite types rebound: crown -> ")
    assert {each.champion for each in results} == {f'-1 * path_to("{line.split()[-1]}")'}
    small = {"runs": 1, "generations": 1, "test_games": 1, "settings": {"population": 4, "horizon": 5}, "workers": 1}
    comparison = hyperheur.evolve("vault", control={"heuristic": tree}, budget="30calls", **small)
    assert comparison.results.results[-1].champion == str(tree)


def test_a_users_agent_is_handed_its_heuristic():
    seven, other = run({"name": Reader, "heuristic": ["7", "8"]})
    assert "L" in seven.actions and set(other.actions) == {"N"}
    with pytest.raises(HyperheurError, match="takes no population"):
        run({"name": Reader, "population_file": "population.json"})


def test_a_formula_may_name_only_sprites_that_every_game_has():
    agent = {"name": "rhea-gp", "gp": {"formula": 'count("bat")', "generations": 0}}
    assert run(agent).results[0].champion == '1 * count("bat")'
    with pytest.raises(HyperheurError, match=r"in roller: .*unknown SpriteType 'bat'"):
        run(agent, games=["plans/maze.txt", "roller"])
    with pytest.raises(HyperheurError, match="takes no heuristic"):
        run({"name": "rhea", "heuristic": "score"})


def test_a_stored_population_starts_the_learner():
    write_plan("")
    settings = {"population": 6, "horizon": 5, "allowance": 3000}
    stored = hyperheur.play("plans/maze.txt", budget="100calls", settings=settings, seed=1).folder
    (result,) = run(LEARNER | {"population_file": stored})
    again = hyperheur.play(
        "plans/maze.txt", 1, budget="100calls", settings=settings, seed=result.seed, population=stored
    )
    assert (result.actions, result.champion) == (again.episodes[0].actions, again.champions[-1].formula)


def test_repeated_levels_have_new_seeds_and_may_carry_the_population():
    cold, again, first, carried = run(LEARNER | {"carry": ["none", "levels"]}, episodes=2)
    assert (again.repeat, again.seed, cold.seed) == (2, carried.seed, first.seed) and cold.seed != again.seed
    assert cold.champion == first.champion and again.champion != carried.champion
    shown = invoke("inspect", "out", "--agent", "gp carry=levels", "--repeat", 2, "--json")
    assert json.loads(shown.stdout)["formula"] == carried.champion
    found = hyperheur.report("out")
    assert found.summary.startswith("All 4 results") and found.tables["templates"].rows[0]["of"] <= 4


def test_a_plan_takes_a_folder_of_levels():
    plan = write_plan(HEAD + 'agents = ["random"]\nlevels = ["own"]')
    assert "no level files" in invoke("experiment", plan, "--out", "out").stderr
    Path("plans/own/a.txt").write_text(Path("plans/maze_lvl1.txt").read_text())
    assert {result.level for result in run_experiment(plan, "out")} == {"own/a.txt"}


def test_an_unknown_game_among_many_gets_a_short_message():
    for number in range(250):
        write_game(Path(), "wAw", name=f"game{number}")
    with pytest.raises(HyperheurError, match="list games") as raised:
        find_game("xyzzy", ".")
    assert len(str(raised.value)) < 160
