import csv
import json
import shutil
import subprocess
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import multiprocess
import psutil
import pytest
from small_experiments import Stander, timeless
from support import COMMAND, invoke, run_command, write_game

import hyperheur
from hyperheur import evolve
from hyperheur.analysis.statistics import holm, mann_whitney
from hyperheur.errors import HyperheurError
from hyperheur.runs.fingerprints import code_versions
from hyperheur.studies import runner
from hyperheur.studies.runner import ExperimentWatcher
from hyperheur.studies.workers import run_tasks

LEVELS = [
    "wwwwwwwww\nwA..c..bw\nw.www...w\nw..c..t.w\nw.....w.w\nwc.w..wgw\nwwwwwwwww\n",
    "wwwwwwwww\nwg..c..bw\nw.www...w\nw..c..t.w\nw.....w.w\nwc.w..wAw\nwwwwwwwww\n",
    "wwwwwwwww\nwc..c..Aw\nw..ww...w\nw..c..t.w\nwb....w.w\nwg.w..wcw\nwwwwwwwww\n",
]
SETTINGS = {"population": 8, "horizon": 8, "depth": 2}
SMALL = {"generations": 4, "runs": 2, "test_games": 2, "budget": "60calls", "settings": SETTINGS, "out": "out"}
OPTIONS = [
    *("--runs=2", "--test-games=2", "--budget=60calls"),
    *(f"--set={key}={value}" for key, value in SETTINGS.items()),
]
PLUGIN = """
from pathlib import Path
from hyperheur.plugin import Rollout, View, fitness, score_of, selection, template

Path("loaded").touch()

@template
def riches(view: View) -> float:
    return 2.0 * score_of(view)

@fitness
def stamina(rollout: Rollout) -> float:
    return 5000 + rollout.steps

@fitness
def broken(rollout: Rollout) -> float:
    return 1 / 0

@selection
def clones(individuals, k):
    Path("selected").touch()
    return individuals[:1] * k
"""


@pytest.fixture
def game(tmp_path):
    for number, level in enumerate(LEVELS):
        (tmp_path / f"maze_lvl{number}.txt").write_text(level)
    return write_game(tmp_path, LEVELS[0])


@pytest.fixture
def own_set(tmp_path):
    (tmp_path / "own.py").write_text(PLUGIN)
    (tmp_path / "own.toml").write_text('plugins = ["own.py"]\nmembers = ["weighted", "add"]')
    return "own.toml"


def small(source, primitives=("default", "minimal"), **changes):
    return evolve(source, primitives, **SMALL | changes)


def results(folder):
    files = [path for path in Path(folder).rglob("*") if path.suffix in (".json", ".csv", ".txt")]
    assert files
    played = {"results": timeless(hyperheur.load_results(folder))}
    return {path.relative_to(folder): path.read_text() for path in files} | played


def levels(comparison):
    """Those trained on, and those tested on."""
    experiment = comparison.results.experiment
    return experiment.training[0].levels, experiment.games[0].levels


class AtGeneration(ExperimentWatcher):
    def __init__(self, number, action):
        self.number, self.action = number, action

    def generation_ended(self, job, point):
        if point.race.generation == self.number and self.action:
            action, self.action = self.action, None
            action()


def test_results_depend_on_neither_workers_nor_instalments(game):
    whole = small(game, ["default", "conditional"], workers=1, out="whole")
    small(game, "conditional", generations=1, runs=1, workers=2)
    small(game, ["default", "conditional"], generations=2, workers=2)
    small(game, ["default", "conditional"], workers=2)
    assert results("out") == results("whole")
    assert whole.runs["default"][0].curve != whole.runs["default"][1].curve


def test_killing_the_command_or_a_worker_changes_nothing(game):
    small(game, ["default", "paper"], generations=12, out="whole")
    arguments = ["evolve", game, *OPTIONS, "--generations=12", "--out=out"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as command:
        next(line for line in command.stdout if " won " in line)
        command.kill()
    assert not Path("out/curves.csv").exists()
    resumed = run_command(*arguments)
    assert "are there already" in resumed.stdout
    assert results("out") == results("whole")

    killer = AtGeneration(5, lambda: psutil.Process(multiprocess.active_children()[0].pid).kill())
    small(game, ["default", "paper"], generations=12, out="maimed", workers=1, watcher=killer)
    assert results("maimed") == results("whole")


def test_champions_and_populations_load_in_play(game):
    run = small(game, "default", runs=1).runs["default"][0]
    for trial in run.trials:
        options = {"seed": trial.seed, "budget": "60calls", "settings": SETTINGS}
        (played,) = hyperheur.play(game, trial.level, heuristic=run.folder / "champion.txt", **options).episodes
        assert (played.outcome == "win", played.score, played.ticks) == (trial.won, trial.score, trial.ticks)
    frozen = {"settings": {"generations": 0}, "budget": "60calls"}
    carried = hyperheur.play(game, population=run.folder / "population.json", **frozen)
    best = json.loads((run.folder / "population.json").read_text())["trees"][0]
    assert carried.champions[0].formula == best["formula"]


def test_champions_are_tested_on_other_levels_and_seeds(game):
    comparison = small(game, "minimal", generations=1)
    assert (levels(comparison), comparison.is_held_out) == (([0, 1], [2]), True)
    assert len({trial.seed for run in comparison.runs["minimal"] for trial in run.trials}) == 4
    assert levels(small(game, "minimal", generations=1, test_level=0, out=None)) == ([1, 2], [0])
    Path("some").mkdir()
    shutil.copy("maze_lvl2.txt", "some/b.txt")
    shutil.copy("maze_lvl1.txt", "some/a.txt")
    assert levels(small(game, "minimal", generations=1, level="some", out=None)) == (["some/a.txt", "some/b.txt"], [0])


def test_a_game_with_one_level_says_so(tmp_path):
    result = invoke("evolve", write_game(tmp_path, LEVELS[0]), *OPTIONS, "--generations=1", "--runs=1")
    assert result.exit_code == 0 and "only the seeds new" in result.stdout


def test_a_run_lends_its_states_but_never_its_plugin(game, own_set):
    run = hyperheur.play(game, 1, primitives=own_set, seed=3, budget="60calls", settings={"allowance": 500})
    Path("loaded").unlink()
    result = run_command("evolve", run.folder, *OPTIONS, "--generations=1", "--out=out")
    assert "trained on maze (level 1)" in result.stdout and "maze (levels 0, 2)" in result.stdout
    assert not Path("loaded").exists()

    game.write_text(game.read_text().replace("limit=150", "limit=99"))
    assert not small(run.folder, "minimal", generations=1, out=None).is_held_out
    with pytest.raises(HyperheurError, match="not found as it was played"):
        small(run.folder, test_level=2)


def test_a_plugin_works_alike_under_every_start_method(game, own_set, monkeypatch):
    settings = SETTINGS | {"fitness": "stamina", "selection": "clones"}
    methods = {"spawn", "fork"} & set(multiprocess.get_all_start_methods())
    for method in methods:
        monkeypatch.setattr(runner, "run_tasks", partial(run_tasks, start_method=method))
        run = small(game, own_set, settings=settings, out=method, workers=1).runs["own"][0]
        assert "riches" in run.champion and run.fitness > 5000
        Path("selected").unlink()
    assert all(results(method) == results("spawn") for method in methods)


def test_a_failing_plugin_is_named(game, own_set):
    with pytest.raises(HyperheurError, match=r"own on maze, level 2, run 1: the fitness function 'broken' failed"):
        small(game, own_set, settings=SETTINGS | {"fitness": "broken"})
    assert not multiprocess.active_children()
    assert not any(result.counts for result in hyperheur.load_results("out"))


def test_results_are_never_mixed(game, own_set, monkeypatch):
    small(game, own_set, generations=2)
    before = results("out")

    def refused(cause, source=game, **changes):
        with pytest.raises(HyperheurError, match=cause):
            small(source, own_set, **changes)
        assert results("out") == before

    refused(r"horizon of 'own' \(was 8, is 9\)", settings=SETTINGS | {"horizon": 9})
    refused("seed", seed=1)
    refused("budget", budget="70calls")
    refused(r"generations of 'own' \(was 2, is 1\)", generations=1)
    refused("generations of 'own'", runs=1)  # More generations would replace run 1 and lose run 2.
    refused("training on", source="vault")
    for path, edit, cause in [
        (Path("own.py"), ("5000", "50000"), "the templates of 'own'"),
        (Path("own.toml"), (', "add"', ""), "the templates of 'own'"),
        (game, ("limit=150", "limit=99"), "the rules of 'maze'"),
        (Path("maze_lvl2.txt"), ("c", "."), "level 2 of 'maze'"),
        (Path("maze_lvl0.txt"), ("c", "."), "the training levels"),
    ]:
        text = path.read_text()
        path.write_text(text.replace(*edit))
        refused(cause)
        path.write_text(text)
    monkeypatch.setitem(code_versions(), "hyperheur", "99")
    refused("the version of hyperheur")


def test_a_run_whose_folder_is_gone_is_made_again(game):
    small(game, "minimal", generations=1)
    before = results("out")
    shutil.rmtree("out/minimal-02")
    small(game, "minimal", generations=1)
    assert results("out") == before


def test_variants_and_controls_share_a_table_and_a_cost(game):
    controls = [{"newcomers": 1}, {"formula": '-path_to("goal")'}, {"agent": Stander}]
    found = small(game, (), vary={"tournament": [2, 7]}, control=controls, generations=None, calls=60_000)
    evolved = ["default tournament=2", "default tournament=7", "default tournament=2 newcomers=1"]
    assert list(found.runs) == [*evolved, 'formula=-path_to("goal")', "Stander"]
    assert all(55_000 < run.calls <= 60_000 and run.curve for name in evolved for run in found.runs[name])
    assert found.best_run('formula=-path_to("goal")').champion == '-1 * path_to("goal")'
    frame = hyperheur.load_results("out").to_pandas()
    assert sorted(frame["tournament"].dropna().unique()) == [2, 7]
    exports = ["--html", "--export=t.csv", "--export=t.tex", "--export=t.md", "--sweep-chart=s.svg", "--chart=w.svg"]
    assert invoke("report", "out", *exports).exit_code == 0
    for name in ("out/report.html", "t-notes.csv", "t.tex", "t.md", "s.svg", "w.svg"):
        assert "trained on maze (levels 0, 1)" in Path(name).read_text()
    with pytest.raises(HyperheurError, match="too few for one generation"):
        small(game, "minimal", calls=100, out=None)


def test_each_game_of_a_set_has_its_own_champions_and_tests_are_paired_by_game(game):
    write_game(Path(), LEVELS[1], name="twin")
    Path("sets.toml").write_text('both = ["maze.txt", "twin.txt"]')
    found = small("both", generations=1)
    assert Path("out/twin/minimal-02/champion.txt").exists()
    assert (len(found.runs["minimal"]), len(found.sample("minimal", "win_rate"))) == (4, 2)
    assert [test.test for test in found.differences] == ["Wilcoxon"] * 2 + ["Mann-Whitney"] * 3
    tables = hyperheur.report("out").tables
    assert {row["runs"] for row in tables["game_wins"].rows} == {row["n"] for row in tables["game_tests"].rows} == {2}
    assert not any("McNemar" in row["test"] for row in tables["paired_tests"].rows + tables["wins_counts"].rows)
    assert (
        tables["ranking"].rows[0]["win_rate_high"]
        == found.estimate(tables["ranking"].rows[0]["agent"], "win_rate").high
    )


def test_a_general_tree_plays_games_that_it_never_saw(game):
    found = small([game, "roller"], (), test_game="vault", test_level=0, generations=1, runs=1, test_games=1)
    (run,) = found.runs["general"]
    assert found.is_held_out and '"' not in run.champion and [trial.game for trial in run.trials] == ["vault"]
    assert (
        "maze, roller (levels 0, 1, 2), and tested on games that they never saw: vault"
        in invoke("report", "out", "--json").stdout
    )
    shutil.copy(game, "alias.txt")
    shutil.copy("maze_lvl0.txt", "alias_lvl0.txt")
    assert not small(game, (), test_game="alias.txt", generations=1, runs=1, out=None).is_held_out


def test_any_test_game_can_be_inspected_and_replayed_from_the_folder_alone(game):
    run = small(game, "minimal", generations=2).runs["minimal"][1]
    game.unlink()
    picks = ["out", "--run=2", "--repeat=2"]
    assert json.loads(invoke("inspect", *picks, "--json", "--html", "--curves=c.svg").stdout)["formula"] == run.champion
    assert f"after {run.trials[1].ticks} ticks" in invoke("replay", *picks, "--log=log.txt").stdout
    assert "Choose from: 1, 2" in invoke("replay", "out", "--run=7").stderr


def test_a_folder_in_use_or_with_other_files_is_refused(game):
    def intrude():
        with pytest.raises(HyperheurError, match="another experiment"):
            small(game, "minimal")

    watcher = AtGeneration(0, intrude)
    small(game, "minimal", watcher=watcher)
    assert not watcher.action
    with pytest.raises(HyperheurError, match="other files"):
        small(game, "minimal", out=".")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--primitives=defalt"], "Did you mean 'default'"),
        (["--primitives=paper", "--primitives=paper"], "two variants"),
        (["--runs=0"], "number of runs"),
        (["--generations=999999"], "generations cannot be"),
        (["--workers=0"], "workers"),
        (["--budget=40ms"], "call budget"),
        (["--set=populaton=3"], "Did you mean 'population'"),
        (["--set=generations=3"], "use --generations"),
        (["--set=fitness=outcom"], "Did you mean 'outcome'"),
        (["--generations=0"], "only for a fixed formula"),
        (["--calls=0"], "calls cannot be"),
        (["--vary=turnament=2,3"], "Did you mean 'tournament'"),
        (["--vary=tournament=2,3", "--set=tournament=4"], "both set and varied"),
        (["--vary=budget=5calls,5ms"], "call budget"),
        (["--control=formula=path_to(gaol)"], "Did you mean 'goal'"),
        (["--agent=rhea"], "can only be a control"),
        (["--test-game=vault", "--primitives=minimal"], "Use --primitives general"),
        (["--level=7"], "no level 7"),
        (["--test-level=missing.txt"], "cannot be read"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(game, arguments, cause):
    result = invoke("evolve", game, *arguments)
    assert result.exit_code == 1 and cause in result.stderr and not Path("runs").exists()


def test_the_comparison_treats_runs_as_samples_and_names_as_text(game):
    odd = "=[red]$^$&"
    Path(f"{odd}.toml").write_text('extends = "minimal"')
    sets = ["--primitives=default", "--primitives=paper", f"--primitives={odd}.toml"]
    result = invoke("evolve", game, *OPTIONS, *sets, "--generations=2", "--runs=4", "--out=out", "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["set"] for line in lines if line["kind"] == "set"] == ["default", "paper", odd]
    assert f"+ {odd}" in result.stderr and "Holm" in result.stderr
    assert result.stderr.count("  champion ") == 3 * 4 * 2
    assert odd in Path("out/comparison.svg").read_text().replace("&amp;", "&")
    ElementTree.parse("out/comparison.svg")

    champions = list(csv.DictReader(Path("out/champions.csv").read_text().splitlines()))
    assert champions[-1]["set"] == f"'{odd}"
    sizes = [[int(row["size"]) for row in champions[start : start + 4]] for start in (0, 4, 8)]
    expected = holm([mann_whitney(sizes[a], sizes[b]).p for a, b in ((0, 1), (0, 2), (1, 2))])
    assert [line["p_holm"] for line in lines if line.get("measure") == "size"] == expected
