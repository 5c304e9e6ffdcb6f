"""`solve`, and evolving the trees that lead it."""

import json
from pathlib import Path

import pytest
from support import MAZE, PUSHING, STOREROOM, invoke, make_game, write_game

import hyperheur
from hyperheur import Action
from hyperheur.agents.catalogue import resolve_agent
from hyperheur.studies.gp_run import run_gp
from hyperheur.studies.teaching import Training
from hyperheur.trees.text import format_tree

CORNERED = "wwwwww\nwo...w\nw.A..w\nw...pw\nwwwwww"
HALL = "wwwwwwwwww\nwp.......w\nw..o..o..w\nw...A....w\nw..o.....w\nwp......pw\nwwwwwwwwww"
GOOD = "-moves_to_match(crate, pit) - 0.25 * path_to(crate) - 20 * count(crate)"


def solved(tmp_path, level, rules=PUSHING, **options):
    path = write_game(tmp_path, level, rules)
    (solution,) = hyperheur.solve(path, **options)
    if solution.solved:
        state = hyperheur.load_game(path).start(solution.seed)
        for letter in solution.actions:
            assert not state.outcome
            state.advance(Action.from_letter(letter))
        assert state.outcome == "win"
    return solution


def test_a_good_tree_leads_and_a_bad_one_cannot_stall(tmp_path):
    good, blind, bad = (solved(tmp_path, HALL, heuristic=tree) for tree in (GOOD, "0", f"-1 * ({GOOD})"))
    assert good.solved and blind.solved and bad.solved
    assert 5 * good.calls < blind.calls
    assert bad.calls < 2 * blind.calls + 50_000


@pytest.mark.parametrize("seed", [0, -7, 123])
def test_a_plan_wins_under_its_seed_where_chance_plays_a_part(tmp_path, seed):
    assert solved(tmp_path, "wwwwwwwww\nwA.bbb.gw\nw..bbb..w\nwwwwwwwww", MAZE, seed=seed).solved


def test_it_proves_that_a_cornered_crate_cannot_be_won(tmp_path):
    solution = solved(tmp_path, CORNERED)
    assert (solution.verdict, solution.states, solution.actions) == ("no win", 11, "")


def with_rule(line, sprite=""):
    rules = PUSHING.replace("    TerminationSet", f"        {line}\n    TerminationSet")
    return rules.replace("        crate > Passive", f"        crate > Passive\n        {sprite}")


@pytest.mark.parametrize(
    "rules",
    [
        with_rule("crate TIME > killSprite timer=60"),
        PUSHING.replace("crate > Passive", "crate > Flicker limit=60"),
        PUSHING + "        Timeout limit=60 win=True\n",
    ],
    ids=["a timed line", "a flicker", "a timeout"],
)
def test_it_finds_a_win_that_takes_unseen_time(tmp_path, rules):
    assert solved(tmp_path, CORNERED, rules).solved


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (with_rule("avatar pit > spawn stype=mark prob=0.5", "mark > Immovable singleton=True"), "spawn"),
        (with_rule("avatar pit > spawn stype=mark", "mark > Immovable singleton=True hidden=True"), "hidden"),
        (with_rule("avatar pit > addTimer timer=3000 ftype=killAll stype=crate"), "addTimer"),
        (PUSHING.replace("MovingAvatar", "MovingAvatar cooldown=2"), "counts time"),
        (PUSHING + "        Timeout limit=2 win=False\n", "depends on time"),
    ],
)
def test_it_claims_no_proof_where_states_that_look_alike_may_differ(tmp_path, rules, cause):
    solution = solved(tmp_path, CORNERED, rules)
    assert solution.verdict == "undecided"
    assert cause in solution.reason


def test_a_move_that_seemed_futile_is_tried_in_the_end(tmp_path):
    """Walls give way only to the pick in the far corner, long after bumping into them has been given up."""
    rules = """
    BasicGame
        SpriteSet
            pick > Resource
            avatar > MovingAvatar
        LevelMapping
            . >
            p > pick
        InteractionSet
            wall avatar > killIfOtherHasMore resource=pick limit=1
            avatar wall > stepBack
            pick avatar > collectResource
        TerminationSet
            SpriteCounter stype=wall limit=35 win=True
    """
    room = "\n".join(["w" * 10, "wA.......w", *["w........w"] * 6, "w.......pw", "w" * 10])
    assert solved(tmp_path, room, rules, heuristic="0").solved


def test_it_keeps_to_its_calls_and_its_memory(tmp_path):
    for calls in (1, 10, 30, 500):
        solution = solved(tmp_path, HALL, heuristic="0", calls=calls)
        assert (solution.solved, solution.calls, solution.reason) == (False, calls, "the calls ran out")
    crowded = HALL.replace("w...A....w", "wo..A..o.w\nw..o..o..w")
    assert "memory" in solved(tmp_path, crowded, heuristic="0", memory=1).reason


def test_one_memory_serves_more_levels_than_it_has_stamps(tmp_path):
    path, folder = write_game(tmp_path, STOREROOM, PUSHING), Path("levels")
    folder.mkdir()
    for number in range(258):
        (folder / f"{number:03}.txt").write_text("wwwwww\nwA.opw\nwwwwww")
    assert {(each.actions, each.states) for each in hyperheur.solve(path, folder)} == {("RR", 2)}


def test_the_command_gives_a_line_for_each_level_and_a_log_that_replays(tmp_path):
    path = write_game(tmp_path, STOREROOM, PUSHING)
    Path("lost.txt").write_text(CORNERED)
    result = invoke("solve", path, "--level", 0, "--level", "lost.txt", "--json")
    won, lost = map(json.loads, result.stdout.splitlines())
    assert {"level", "solved", "calls", "actions", "seed"} <= set(won)
    assert [(line["level"], line["solved"]) for line in (won, lost)] == [(0, True), ("lost.txt", False)]
    assert "1 of 2 levels solved" in result.stderr
    assert "no win, proved" in invoke("solve", path, "--level", "lost.txt").stdout
    assert won["actions"] in invoke("solve", path, "--log", "win.log").stdout
    replayed = invoke("replay", "win.log", "--game", path, "--gif", "win.gif")
    assert replayed.stdout.startswith("win with")
    assert "warning" not in replayed.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--calls", 0], "calls"),
        (["--memory", 0], "megabytes"),
        (["--level", 9], "no level 9"),
        (["--heuristic", "path_to(nobody)"], "nobody"),
        (["--heuristic", ""], "formula"),
        (["--level", 0, "--level", 1, "--log", "x.log"], "one level"),
        (["--calls", 5, "--log", "x.log"], "no win was found"),
    ],
)
def test_bad_input_is_named(options, cause):
    result = invoke("solve", "roller", *options)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not Path("x.log").exists()


def test_a_tree_evolved_for_the_search_shortens_it_on_a_new_level(tmp_path):
    levels = [make_game(level, PUSHING) for level in (STOREROOM, HALL)]
    spec = resolve_agent("gp-search", {"population": 12, "states": 1, "screened": 40})
    found = run_gp(spec, Training(levels), 1, generations=None, calls=1_500_001, on_generation=lambda point: None)
    new = "wwwwwwwwwww\nwp.......pw\nw...o.o...w\nw....A....w\nw...o.o...w\nwp.......pw\nwwwwwwwwwww"
    evolved = solved(tmp_path, new, heuristic=format_tree(found.champion, levels[0].type_names))
    assert found.calls <= 1_500_001
    assert evolved.solved
    assert not solved(tmp_path, new, heuristic="0", calls=3 * evolved.calls).solved
