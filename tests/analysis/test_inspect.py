import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from inspected_runs import ODD_FORMULA, ODD_NAMES, learnt_run, odd_run, own_template_run, played_by
from PIL import Image
from support import invoke, value_of

import hyperheur
from hyperheur.analysis.decisions import EpisodeReview
from hyperheur.analysis.inspection import inspect
from hyperheur.views.terminal.listings import number


def inspected(*arguments):
    result = invoke("inspect", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def typed(formula, name="typed.txt"):
    Path(name).write_text(formula, encoding="utf-8")
    return name


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return learnt_run(tmp_path_factory.mktemp("learnt"))


def test_a_run_is_told_in_full(run):
    report = inspected(run.folder)
    assert report["formula"] == run.lasting.formula
    assert [row["formula"] for row in report["champions"]] == [each.formula for each in run.champions]
    assert sum(row["moves"] for row in report["champions"]) == sum(episode.ticks for episode in run.episodes)
    assert [row["best_size"] for row in report["generations"]] == [each.best_size for each in run.generations]
    assert [row["size"] for row in report["sizes"]] == sorted({tree.size for tree in run.population.trees})
    for row in report["templates"]:
        assert 0 < max(row["share_of_moves"], row["share_of_population"]) <= 1

    text = invoke("inspect", run.folder).stdout
    assert f"h = {run.lasting.formula}\n" in text
    for title in ("Episodes", "Champions", "Fitness and size", "Size against fitness", "Template use"):
        assert f"\n{title}" in text


def test_any_tree_of_a_run_can_be_picked(run):
    assert inspected(run.folder, "--champion", 2)["formula"] == run.champions[1].formula
    assert inspected(run.folder, "--rank", 3)["formula"] == run.population.trees[2].formula
    assert inspected(run.folder / "population.json")["formula"] == run.population.trees[0].formula
    first_episode = [each for each in run.champions if each.episode == 0]
    assert inspected(run.folder, "--episode", 0)["formula"] == first_episode[-1].formula
    earlier, later = first_episode[-2:]
    assert inspected(run.folder, "--episode", 0, "--tick", later.tick)["formula"] == later.formula
    assert inspected(run.folder, "--episode", 0, "--tick", later.tick - 1)["formula"] == earlier.formula


def test_the_pareto_mark_goes_to_trees_that_beat_all_smaller_ones():
    trees = [("score + tick + visits", 9.0), ("score", 5.0), ("score + tick", 4.0), ("tick", 1.0)]
    records = [{"formula": formula, "size": 0, "fitness": fitness, "rounds": 1} for formula, fitness in trees]
    stored = {"format": 1, "game": "maze", "generation": 3, "types": [], "trees": records}
    rows = inspected(typed(json.dumps(stored), "population.json"))["sizes"]
    assert [(row["size"], row["rank"], row["pareto"]) for row in rows] == [(3, 2, True), (7, 3, False), (11, 1, True)]


def test_a_typed_formula_needs_no_game():
    report = inspected(typed("path_to(key) + 2 * path_to('key')  # twice\n - count(bat)"))
    assert report["simplified"] == '3 * path_to("key") - 1 * count("bat")'
    assert [(row["template"], row["in_this_tree"]) for row in report["templates"]] == [("path_to", 2), ("count", 1)]


def test_each_decision_is_explained_as_it_was_made(tmp_path):
    run = played_by("-1 * path_to(goal) - 3 * visits + (5 * score if any_left(coin) else 1)", tmp_path, depth=2)
    for tick in range(run.episodes[0].ticks):
        report = inspected(run.folder, "--tick", tick)
        (taken,) = [row for row in report["actions"] if row["taken"]]
        assert (taken["action"], taken["behind_best"]) == (report["action"], 0)
        assert sum(row["value"] for row in report["terms"]) == pytest.approx(report["value"])
        assert sum(row["share"] for row in report["terms"]) == pytest.approx(1)
    assert taken["in_sight"] == "a win"
    assert inspected(run.folder, "--tick", tick + 1)["actions"] == []
    assert "@@" in invoke("inspect", run.folder, "--tick", 0).stdout


def test_the_heat_map_is_the_value_with_the_avatar_on_each_cell(tmp_path):
    run = played_by("-1 * path_to(goal) - 100 * visits", tmp_path)
    inspection, states = inspect(run.folder), run.states()
    review, block = EpisodeReview(inspection), run.game().block_size
    places = [(state.avatar.x // block, state.avatar.y // block) for state in states]
    for tick in (3, 1):  # Going back forgets the later visits.
        heat = review.heat_map(inspection.pick().tree, tick)
        values = dict(zip(map(tuple, review.cells.tolist()), heat, strict=True))
        for place, state in zip(places[:-1], states, strict=False):
            assert values[place] == value_of("-1 * path_to(goal)", state) - 100 * places[: tick + 1].count(place)
    assert (0, 0) not in values


@pytest.mark.parametrize("name", ["tree.txt", "tree.json"])
def test_exports_play_again(tmp_path, name):
    run = odd_run(tmp_path)
    assert invoke("inspect", run.folder, "--export", name).exit_code == 0
    again = hyperheur.play(tmp_path / "[b]maze.txt", heuristic=name, budget="300calls", seed=run.info.seed)
    assert (again.champions[0].formula, again.episodes[0].actions) == (ODD_FORMULA, run.episodes[0].actions)
    assert inspected(name)["formula"] == ODD_FORMULA


def test_names_stay_text_in_every_view(tmp_path):
    run = odd_run(tmp_path)
    exports = [part for suffix in ("svg", "dot", "tex", "png", "pdf") for part in ("--export", f"tree.{suffix}")]
    assert invoke("inspect", run.folder, *exports, "--heat-map", "heat.png").exit_code == 0

    screen = invoke("inspect", run.folder, "--tick", 0).stdout
    assert "[b]maze" in screen
    assert all(f"\N{NO-BREAK SPACE}{name}" in screen for name in ODD_NAMES)
    labels = [text.text for text in ElementTree.parse("tree.svg").iter("{http://www.w3.org/2000/svg}text")]
    assert all(f"count({json.dumps(name)})" in labels for name in ODD_NAMES)
    assert r'label="count(\"\\\"x\\\"\")"' in Path("tree.dot").read_text(encoding="utf-8")
    assert r"\texttt{{\char36}{\char92}a{\char36}{\char37}}" in Path("tree.tex").read_text(encoding="utf-8")
    assert Path("tree.pdf").read_bytes().startswith(b"%PDF")
    assert all(Image.open(name).width > 500 for name in ("tree.png", "heat.png"))


def test_control_characters_reach_neither_the_terminal_nor_a_picture():
    name = typed(r'count("\x1b[2J\x9b<b>")', "[red]<i>.txt")
    screen = invoke("inspect", name).stdout
    assert name in screen
    assert all(line.isprintable() for line in screen.split("\n"))
    invoke("inspect", name, "--export", "tree.svg")
    assert "?<b>" in "".join(ElementTree.parse("tree.svg").getroot().itertext())


def test_every_node_can_be_drawn():
    invoke("inspect", typed("2 * count(bat) + score + 1"), "--every-node", "--export", "tree.dot")
    assert Path("tree.dot").read_text(encoding="utf-8").count("fillcolor") == inspected("typed.txt")["size"]


def test_a_users_template_is_shown_without_running_it(tmp_path):
    run, own_set, mark = own_template_run(tmp_path)
    assert inspected(run.folder)["formula"] == "2 * lucky(3)"
    result = invoke("inspect", run.folder, "--tick", 0, "--export", "tree.svg", "--html", "--json")
    assert (result.exit_code, json.loads(result.stdout)["value"]) == (0, None)
    assert "--primitives" in result.stderr
    assert "--primitives" in invoke("inspect", run.folder, "--heat-map", "heat.png").stderr
    assert not mark.exists()

    assert inspected(run.folder, "--tick", 0, "--primitives", own_set)["value"] == 42
    assert mark.exists()


def test_a_killed_run_is_still_told(run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "killed")
    for name in ("episodes.jsonl", "population.json", "generations.jsonl", "lasting.json"):
        (folder / name).unlink()
    (folder / "actions-1.txt").write_text(run.episodes[1].actions[:-1])
    assert [row["outcome"] for row in inspected(folder)["episodes"]] == ["win", "interrupted"]
    assert inspected(folder, "--tick", 1)["actions"]
    assert invoke("inspect", "--html", folder).exit_code == 0
    assert "no generations" in invoke("inspect", folder, "--curves", "curves.png").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("RUN --tick 5000", "no tick 5000"),
        ("RUN --tick -1", "no tick -1"),
        ("RUN --episode 2", "from 0 to 1"),
        ("RUN --champion 0", "no champion 0"),
        ("RUN --game vault", "holds its own game"),
        ("RUN --level 1", "--episode"),
        ("RUN --export new.svg --export tree.gif", "must end in"),
        ("RUN --export new.svg --export typed.txt", "--force"),
        ("typed.txt --export new.svg --export tree.json", "needs --game"),
        ("typed.txt --tick 0", "--game"),
        ("typed.txt --game vault", "Did you mean 'key'?"),
        ("broken.txt", "not a formula"),
        ("RUN/run.json", "run.json"),
        ("missing.txt", "cannot be read"),
        (".", "not a run folder"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(run, arguments, message):
    typed("path_to(keys)")
    typed("path_to(", "broken.txt")
    result = invoke("inspect", *(word.replace("RUN", str(run.folder)) for word in arguments.split()))
    assert result.exit_code
    assert message in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["broken.txt", "typed.txt"]
    assert Path("typed.txt").read_text(encoding="utf-8") == "path_to(keys)"


def test_the_plain_report_loads_no_kernel_and_no_matplotlib(run):
    script = (
        "import sys; from hyperheur.cli.main import commands; from hyperheur.engine.tick import tick;"
        "commands(['inspect', sys.argv[1]], standalone_mode=False);"
        "sys.exit('matplotlib' in sys.modules or '_cfunc' in vars(tick))"
    )
    assert subprocess.run([sys.executable, "-c", script, run.folder], capture_output=True).returncode == 0


@pytest.mark.parametrize("width", [30, 60, 80])
def test_a_narrow_terminal_breaks_no_number(run, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    words = invoke("inspect", run.folder, "--all").stdout.replace(", ", " ").split()
    assert {number(record.mean_fitness) for record in run.generations} <= set(words)
