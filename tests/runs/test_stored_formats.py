"""What users have stored opens whole. The files in format-1/ must never be written again."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from support import STORED, invoke

import hyperheur

FORMULA = '-0.415 * danger - 1.02 * effort_to_collect + (-0.618 * visits - 1.1 * count("avatar"))'


def lines_of(name):
    return [json.loads(line) for line in (STORED / name).read_text().splitlines()]


def as_json(records, **options):
    return [record.model_dump(mode="json", **options) for record in records]


def test_a_run_opens_whole_and_replays():
    run = hyperheur.load_run(STORED / "run")
    stored = [json.loads((STORED / "run" / name).read_text()) for name in ("run.json", "population.json")]
    assert as_json([run.info, run.population], exclude_unset=True) == stored
    assert (run.info.episodes, run.lasting) == (1, None)
    assert as_json(run.champions) == lines_of("run/champions.jsonl")
    assert as_json(run.generations) == lines_of("run/generations.jsonl")
    assert as_json(run.episodes) == [line | {"run": str(run.folder)} for line in lines_of("run/episodes.jsonl")]
    assert [(run.states(n)[-1].outcome, run.states(n)[-1].score) for n in (0, 1)] == [("win", 42), ("win", 48)]


def test_an_experiment_opens_whole_and_reports():
    results = hyperheur.load_results(STORED / "experiment")
    found = [json.loads(result.as_json()) for result in results]
    added = {"agents_fault": False, "repeat": 1, "champion": None}
    stored = [added | line for line in lines_of("experiment/results.jsonl")]
    assert sorted(found, key=str) == sorted(stored, key=str)
    rows = hyperheur.report(results).tables["game_wins"].rows
    assert [(row["game"], row["agent"], row["win_rate"], row["published_win_rate"]) for row in rows] == [
        ("roller", "rhea", 0, None),
        ("roller", "gp", 0.5, None),
        ("picnic", "rhea", 0, 0.25),
        ("picnic", "gp", 0.5, None),
    ]


def test_a_stored_experiment_replays():
    result = next(each for each in hyperheur.load_results(STORED / "experiment") if each.won)
    shown = invoke("replay", STORED / "experiment", "--agent", result.agent, "--game", result.game, "--log", "a.txt")
    assert shown.exit_code == 0 and Path("a.txt").exists()


def test_the_folder_of_evolve_opens_whole_and_reports():
    def rows(name):
        return list(csv.DictReader((STORED / f"evolve/{name}.csv").read_text().splitlines()))

    found = hyperheur.report(STORED / "evolve")
    assert "trained on vault (levels 0, 1), and tested on new levels" in found.summary
    runs = [run for each in found.comparison.runs.values() for run in each]
    assert [(run.win_rate, run.score, run.size, run.fitness) for run in runs] == [
        tuple(float(row[key]) for key in ("win_rate", "score", "size", "fitness")) for row in rows("champions")
    ]
    assert [(row["measure"], row["u"], row["p"]) for row in found.tables["run_tests"].rows] == [
        (row["measure"], float(row["u"]), pytest.approx(float(row["p"]))) for row in rows("tests")
    ]
    assert invoke("report", STORED / "evolve", "--html", "a.html", "--curves", "a.png").exit_code == 0
    assert "champion.txt" in invoke("replay", STORED / "evolve").stderr


def played_formula(source):
    return hyperheur.play("vault", heuristic=source, budget="20calls", seed=1).champions[0].formula


@pytest.mark.parametrize("name", ["run", "tree.txt", "tree.json"])
def test_a_stored_tree_plays_and_is_shown(name):
    assert played_formula(STORED / name) == FORMULA
    assert json.loads(invoke("inspect", STORED / name, "--json").stdout)["formula"] == FORMULA


@pytest.mark.parametrize("name", ["tree.txt", "tree.json"])
def test_a_tree_saved_on_windows_plays_like_a_clean_one(name):
    text = (STORED / name).read_text()
    Path(name).write_text(text.rstrip(), encoding="utf-8-sig", newline="\r\n")
    assert played_formula(name) == FORMULA
    Path(name).write_text(text, encoding="utf-16")
    with pytest.raises(hyperheur.HyperheurError, match="UTF-16 file; save it as UTF-8"):
        played_formula(name)


@pytest.mark.parametrize(("name", "command"), [("run", "inspect"), ("run", "replay"), ("experiment", "report")])
def test_a_folder_whose_line_ends_were_converted_shows_the_same(name, command):
    shutil.copytree(STORED / name, name)
    clean = invoke(command, name)
    for path in Path(name).iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert (clean.exit_code, invoke(command, name).output) == (0, clean.output)


@pytest.mark.parametrize(("old", "new"), [("fitness", "fitnes"), ("trees", "tree")])
def test_an_unknown_key_in_a_saved_tree_is_named(old, new):
    Path("tree.json").write_text((STORED / "tree.json").read_text().replace(f'"{old}"', f'"{new}"'))
    with pytest.raises(hyperheur.HyperheurError, match=f"unknown key '.*{new}'"):
        played_formula("tree.json")
