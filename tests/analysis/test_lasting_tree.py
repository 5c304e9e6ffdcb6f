"""The tree that a run hands back, as users meet it. Its record is written here, so that no test waits for GP."""

import io
import json
import shutil
from pathlib import Path

import pytest
from rich.console import Console
from support import STORED, invoke

import hyperheur
from hyperheur.analysis.inspection import inspect
from hyperheur.views.pictures.figures import learning_figure
from hyperheur.views.terminal.watchers import LiveWatcher

FORMULA = "2 * score - 3 * visits"
TRIALS = [
    {"level": 0, "outcome": "win", "score": 4.0, "ticks": 10},
    {"level": 1, "outcome": "loss", "score": 0.0, "ticks": 7},
    {"level": 0, "outcome": "loss", "score": 1.0, "ticks": 30},
]
CURVE = [{"champion": 1, "fitness": 11.5}, {"champion": 3, "fitness": 33.5}]
LASTING = {"formula": FORMULA, "size": 7, "fitness": 55.5, "trials": TRIALS, "curve": CURVE}
TRIAL_LINES = (
    "  level 0: won 1 of 2, with score 2.5 after 20 ticks on average\n"
    "  level 1: won 0 of 1, with score 0 after 7 ticks\n"
)


def stored_run(**changes):
    shutil.copytree(STORED / "run", "run", dirs_exist_ok=True)
    Path("run/lasting.json").write_text(json.dumps({"format": 2, **LASTING, **changes}))
    return hyperheur.load_run("run")


def inspected(*arguments):
    return json.loads(invoke("inspect", "run", *arguments, "--json").stdout)


def test_inspect_shows_it_and_how_it_did():
    run, report, text = stored_run(), inspected(), invoke("inspect", "run").stdout
    assert (report["kind"], report["formula"], report["lasting"]) == ("lasting", FORMULA, LASTING)
    assert f"The lasting tree: 7 nodes, height 2, fixed fitness 55.5\nh = {FORMULA}\n" in text
    assert TRIAL_LINES in text
    picked = inspect(run).pick()
    assert (picked.tree, list(picked.trials)) == (run.tree(FORMULA), run.lasting.trials)


def test_the_champions_stay_in_the_history():
    run = stored_run()
    assert inspected("--champion", 2)["formula"] == run.champions[1].formula
    assert inspected("--episode", 1)["formula"] == run.champions[-1].formula
    assert inspected("--episode", 0, "--tick", 0)["formula"] == run.champions[0].formula
    assert "simulated games" not in invoke("inspect", "run", "--champion", 2).stdout


def test_without_it_the_last_champion_is_shown():
    run = stored_run()
    Path("run/lasting.json").unlink()
    report = inspected()
    assert (report["kind"], report["formula"], report["lasting"]) == ("champion", run.champions[-1].formula, None)
    assert len(learning_figure(inspect("run")).axes) == 2


def test_what_there_was_no_time_for_is_said():
    stored_run(trials=TRIALS[:1])
    assert "  level 1: not tried\n" in invoke("inspect", "run").stdout
    stored_run(trials=[], curve=[], fitness=None)
    assert "There was no time for a trial" in invoke("inspect", "run").stdout
    assert invoke("inspect", "run", "--curves", "curves.svg").exit_code == 0


def test_it_is_what_is_exported_and_played_again():
    run = stored_run()
    invoke("inspect", "run", "--export", "tree.txt", "--export", "tree.json")
    for source in (run, "run", "tree.txt", "tree.json"):
        assert str(hyperheur.load_heuristic(source, run.game())) == FORMULA
    assert f"h = {FORMULA}\n" in invoke("play", "vault", "--heuristic", "run", "--budget", "9calls").stdout


def test_the_curve_on_fixed_cases_is_a_column_and_a_panel():
    run = stored_run(curve=[*CURVE, {"champion": 9999, "fitness": 1.0}])  # as when the history was cut short
    column = [row["fixed_fitness"] for row in inspected()["champions"]]
    assert column == [11.5, None, 33.5] + [None] * (len(run.champions) - 3)
    assert {"11.5", "33.5"} < set(invoke("inspect", "run").stdout.split())
    curve, mark, *_ = learning_figure(inspect(run)).axes[0].lines
    assert curve.get_xydata().tolist() == [[-1, 11.5], [run.champions[2].generation, 33.5]]
    assert list(mark.get_ydata()) == [55.5]


def test_most_moves_are_summed_over_episodes_and_periods():
    first, second = (each.ticks for each in stored_run().episodes)
    # The tree "tick" has the longest single period.
    periods = [(0, 0, "visits"), (0, 1, "score"), (0, 300, "tick"), (1, 200, "score")]
    blank = {"generation": 0, "fitness": None, "size": 3}
    lines = [json.dumps({"episode": e, "tick": t, "formula": formula, **blank}) + "\n" for e, t, formula in periods]
    Path("run/champions.jsonl").write_text("".join(lines))
    report = inspected()
    moves = [row["moves"] for row in report["champions"]]
    assert (max(moves), report["most_moves"]) == (moves[2], {"champion": 2, "moves": second + 99})
    assert f"most moves, {second + 99} of {first + second}, is --champion 2." in invoke("inspect", "run").stdout


def test_the_live_view_ends_with_it():
    run, screen = stored_run(), io.StringIO()
    watcher = LiveWatcher(Console(file=screen))
    for episode in run.episodes:
        watcher.level_ended(episode)
    watcher.tree_chosen(run.lasting)
    watcher.close()
    assert f"The lasting tree: 7 nodes\nh = {FORMULA}\n" in screen.getvalue()
    assert screen.getvalue().endswith(f"{TRIAL_LINES}run: run\n")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("]}", "", "not JSON"),
        ('"format": 2', '"format": 3', "upgrade"),
        ('"trials"', '"trails"', "unknown key 'trails'"),
        ('"win"', '"draw"', "damaged"),
        ("visits", "vists", "Did you mean 'visits'"),
    ],
)
def test_a_damaged_record_is_named(old, new, cause):
    path = stored_run().folder / "lasting.json"
    path.write_text(path.read_text().replace(old, new))
    result = invoke("inspect", "run")
    assert (result.exit_code, "lasting.json" in result.stderr, cause in result.stderr) == (1, True, True)
    result = invoke("play", "vault", "--heuristic", "run")
    assert (result.exit_code, cause in result.stderr) == (1, True)
