"""`play`, from Python and from the command line."""

import json
import os
from pathlib import Path

import pytest
from support import MAZE, invoke, run_command, write_game

import hyperheur
from hyperheur import HyperheurError

QUICK = ["--budget", "400calls", "--set", "population=8", "--set", "horizon=20"]
LEVEL = "wwwwwwwwwwww\nwA...w....cw\nw....w..w..w\nw..c....w.gw\nwwwwwwwwwwww\nw.b.wwwwwwww\nwwwwwwwwwwww"


@pytest.fixture
def maze(tmp_path):
    return write_game(tmp_path, LEVEL)


def test_json_has_the_documented_keys_and_the_actions_replay(maze):
    result = invoke("play", maze, *QUICK, "--seed", 1, "--json")
    (line,) = map(json.loads, result.stdout.splitlines())
    keys = "game level agent seed outcome score ticks actions calls learner_calls evaluations generations overruns run"
    assert set(line) >= set(keys.split())
    assert set(line["decision_ms"]) == {"p50", "p99", "max"}
    assert (line["game"], line["level"], line["agent"], line["seed"], line["outcome"]) == ("maze", 0, "gp", 1, "win")
    assert 0 < line["calls"] <= 400 * line["ticks"]
    assert 19_000 * line["ticks"] < line["learner_calls"] <= 20_000 * line["ticks"]
    last = hyperheur.load_run(line["run"]).states()[-1]
    assert (last.outcome, last.tick, max(last.score, 1)) == ("win", line["ticks"], line["score"])
    assert "tick 1" in result.stderr
    assert "The lasting tree" in result.stderr


@pytest.mark.parametrize("agent", ["gp", "gp-paper", "gp-search"])
def test_one_seed_gives_the_same_actions_and_trees_in_fresh_processes(agent, maze):
    runs = []
    for hash_seed in ("1", "2"):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        result = run_command("play", maze, *QUICK, "--agent", agent, "--seed", 7, "--json", env=environment)
        runs.append(hyperheur.load_run(json.loads(result.stdout)["run"]))
    first, second = runs
    assert first.folder != second.folder
    assert first.episodes[0].actions == second.episodes[0].actions
    assert (first.champions, first.generations, first.population) == (
        second.champions,
        second.generations,
        second.population,
    )
    assert len(first.generations) > 2


def test_a_run_folder_is_readable_and_complete(maze):
    run = hyperheur.play(maze, seed=1, budget="400calls", settings={"population": 8, "horizon": 20})
    files = {path.name: path.read_text(encoding="utf-8") for path in run.folder.iterdir()}
    assert (files["game.txt"], files["level-0.txt"]) == (maze.read_text(), LEVEL)
    assert files["actions-0.txt"] == run.episodes[0].actions
    assert json.loads(files["run.json"])["format"] == json.loads(files["population.json"])["format"] == 2
    assert (run.info.settings["population"], run.info.versions["hyperheur"]) == (8, hyperheur.__version__)
    assert [record.generation for record in run.generations] == list(range(run.episodes[0].generations))
    assert json.loads(files["lasting.json"]) == run.lasting.model_dump()
    assert run.champions[0].tick == 0
    assert len(run.population.trees) == 8
    assert run.population.trees[0].formula == run.champions[-1].formula


def test_the_population_carries_on_to_the_next_level(maze):
    Path("second.txt").write_text(LEVEL.replace("b", "."))
    run = hyperheur.play(maze, [0, "second.txt"], seed=1, budget="400calls", settings={"population": 8, "horizon": 20})
    assert [episode.level for episode in run.episodes] == [0, "second.txt"]
    assert [record.generation for record in run.generations] == list(range(sum(e.generations for e in run.episodes)))
    opening = next(champion for champion in run.champions if champion.episode == 1)
    assert opening.tick == 0
    assert opening.generation > 0


def test_piped_output_is_plain_lines(maze):
    output = invoke("play", maze, *QUICK, "--seed", 1).stdout
    run = hyperheur.load_run(output.splitlines()[-1].removeprefix("run: "))
    assert f"The lasting tree: {run.lasting.size} nodes\nh = {run.lasting.formula}\n" in output
    assert output.startswith("maze, level 0: gp at 400 calls, seed 1\ntick 1 ")
    assert "win with score" in output
    assert "\x1b" not in output


def test_a_typed_heuristic_plays_frozen_or_seeds_learning(maze):
    Path("mine.txt").write_bytes("\ufeff# clé\r\n-path_to(goal)\r\n".encode())
    frozen = hyperheur.play(maze, seed=1, budget="400calls", heuristic="mine.txt")
    assert [champion.formula for champion in frozen.champions] == ['-1 * path_to("goal")']
    assert (frozen.episodes[0].outcome, frozen.episodes[0].learner_calls, frozen.population) == ("win", 0, None)
    assert frozen.lasting is None
    learning = hyperheur.play(maze, seed=1, budget="400calls", heuristic="mine.txt", learn=True)
    assert learning.champions[0].formula == frozen.champions[0].formula
    assert learning.episodes[0].learner_calls > 0


def test_a_population_moves_to_another_game_by_category(maze):
    first = hyperheur.play(maze, seed=1, budget="400calls", settings={"population": 4, "horizon": 20})
    stored = json.loads((first.folder / "population.json").read_text())
    stored["trees"][0]["formula"] = "count(wall) + path_to(bat) + count(avatar) + count(goal)"
    Path("edited.json").write_text(json.dumps(stored))
    run = hyperheur.play("vault", seed=1, budget="10calls", population="edited.json", settings={"allowance": 0})
    tree = run.tree(run.champions[0].formula)
    types = [run.info.types[node.value] for node in tree if str(node.ret) == "SpriteType"]
    assert types[0].name == "wall"
    assert [kind.category for kind in types[1:]] == ["npcs", "avatars", "portals"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["vaul"], "Did you mean 'vault'"),
        (["--level", "7"], "Its levels are 0, 1, 2"),
        (["--level", "0", "--level", "absent.txt"], "absent.txt: cannot be read"),
        (["--agent", "pg-paper"], "Did you mean 'gp-paper'"),
        (["--budget", "40"], "such as 40ms or 900calls"),
        (["--budget", "0ms"], "from 1 to"),
        (["--seed", str(2**31)], "as in Java"),
        (["--set", "populaton=9"], "Did you mean 'population'"),
        (["--set", "population=many"], "population cannot be 'many'"),
        (["--set", "crossover=1.5"], "less than or equal to 1"),
        (["--set", "crossover=nan"], "finite"),
        (["--set", "elites=40"], "fewer than the population"),
        (["--set", "fitness=outcom"], "Did you mean 'outcome'"),
        (["--set", "selection=best"], "unknown selection"),
        (["--set", "depth"], "KEY=VALUE"),
        (["--primitives", "papr"], "Did you mean 'paper'"),
        (["--games", "nowhere"], "does not exist"),
        (["--heuristic", "absent.txt"], "cannot be read"),
        (["--heuristic", "."], "not a run folder"),
        (["--budget", "9calls", "--out", os.devnull], "cannot be created"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, cause):
    result = invoke("play", *arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert not list(Path().iterdir())


def test_games_are_found_under_a_folder_before_the_built_in_ones(tmp_path, monkeypatch):
    for folder in ("grid", "2player", "gameDesign"):
        (tmp_path / "jeux vidéo" / folder).mkdir(parents=True)
        write_game(tmp_path / "jeux vidéo" / folder, "Ag", name="vault")
    assert hyperheur.load_game("vault", games="jeux vidéo").sources[0].name.endswith(str(Path("grid/vault.txt")))
    write_game(tmp_path, "A.g", name="here")
    assert hyperheur.load_game("here", games=".").columns == 3
    monkeypatch.setenv("HYPERHEUR_GAMES", "jeux vidéo")
    assert hyperheur.load_game("vault").columns == 2
    write_game(tmp_path / "jeux vidéo", "Ag", name="vault")
    with pytest.raises(HyperheurError, match="could be"):
        hyperheur.load_game("vault")


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("run.json", lambda text: text[:50], "damaged"),
        ("run.json", lambda text: text.replace('"format": 2', '"format": 3'), "upgrade"),
        ("champions.jsonl", lambda text: "{}\n" + text, "champions.jsonl:1: the file is damaged"),
    ],
)
def test_a_damaged_run_is_refused_with_the_cause(name, damage, cause, tmp_path):
    path = hyperheur.play(write_game(tmp_path, "Ag"), budget="9calls", heuristic="score").folder / name
    path.write_text(damage(path.read_text()))
    with pytest.raises(HyperheurError, match=cause):
        hyperheur.load_run(path.parent)


def test_the_last_steps_to_a_win_do_not_cost_the_champion_its_title(tmp_path):
    hall = write_game(tmp_path, "w" * 40 + "\nwA" + "." * 36 + "gw\n" + "w" * 40)
    for seed in range(3):
        run = hyperheur.play(hall, seed=seed, budget="400calls", settings={"population": 10, "horizon": 45})
        again = hyperheur.play(hall, seed=seed, budget="400calls", heuristic=run.folder)
        assert again.episodes[0].outcome == "win"


def test_a_formula_can_be_a_setting_unless_it_names_a_sprite(maze):
    settings = {"formula": "2 * score - 1 * visits", "generations": 0}
    run = hyperheur.play(maze, budget="400calls", settings=settings)
    assert [champion.formula for champion in run.champions] == [settings["formula"]]
    with pytest.raises(HyperheurError, match=r"the setting formula.*goal"):
        hyperheur.play(maze, settings={"formula": "path_to(goal)"})


@pytest.mark.parametrize("command", ["play", "evolve", "experiment"])
def test_a_games_warnings_are_shown_once(command, tmp_path):
    write_game(tmp_path, "A.g", MAZE.replace("goal > Door", "goal > Door sparkle=True"))
    Path("maze_lvl1.txt").write_text("A..g")
    Path("plan.toml").write_text('games = ["maze.txt"]\nruns = 1\nagents = ["random"]')
    arguments = {
        "play": ["maze.txt", "--level", 0, "--level", 1, "--agent", "random"],
        "evolve": ["maze.txt", "--primitives", "minimal", "--runs", 1, "--generations", 1],
        "experiment": ["plan.toml", "--out", "r"],
    }
    assert invoke(command, *arguments[command]).stderr.count("warning: maze.txt:4: 'goal' has no key 'sparkle'") == 1


def test_a_folder_of_runs_stands_for_its_newest_tree(tmp_path):
    game = write_game(tmp_path, "A.g")
    for formula in ("score", "tick"):
        hyperheur.play(game, budget="9calls", settings={"formula": formula, "generations": 0})
    assert "h = 1 * tick" in invoke("play", game, "--heuristic", "runs", "--budget", "9calls", "--out", "again").stdout
