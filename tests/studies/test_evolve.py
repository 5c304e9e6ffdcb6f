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
from hyperheur.studies.offline import evolve as evolve_module
from hyperheur.studies.offline.evolve import EvolveWatcher, evolve
from support import COMMAND, invoke, run_command, write_game

import hyperheur
from hyperheur.analysis.statistics import holm, mann_whitney
from hyperheur.errors import HyperheurError
from hyperheur.runs.fingerprints import code_versions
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
    return {path.relative_to(folder): path.read_text() for path in files}


def labels(levels):
    return [level.label for level in levels]


class AtGeneration(EvolveWatcher):
    def __init__(self, number, action):
        self.number, self.action = number, action

    def generation_ended(self, name, run, point):
        if point.race.generation == self.number and self.action:
            action, self.action = self.action, None
            action()


def test_results_depend_on_neither_workers_nor_instalments(game):
    whole = small(game, ["default", "conditional"], workers=1, out="whole")
    small(game, "conditional", generations=1, runs=1, workers=2)
    small(game, ["default", "conditional"], generations=2, workers=2)
    small(game, ["default", "conditional"], workers=2)
    expected, got = results("whole"), results("out")
    assert json.loads(expected.pop(Path("evolve.json"))) == json.loads(got.pop(Path("evolve.json")))
    assert got == expected
    assert whole.runs["default"][0].curve != whole.runs["default"][1].curve


def test_killing_the_command_or_a_worker_changes_nothing(game):
    small(game, ["default", "paper"], generations=25, out="whole")
    arguments = ["evolve", game, *OPTIONS, "--generations=25", "--out=out"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as command:
        next(line for line in command.stdout if "generation 5" in line)
        command.kill()
    assert not Path("out/curves.csv").exists()
    resumed = run_command(*arguments)
    assert "generations are there already" in resumed.stdout
    assert results("out") == results("whole")

    killer = AtGeneration(5, lambda: psutil.Process(multiprocess.active_children()[0].pid).kill())
    small(game, ["default", "paper"], generations=25, out="maimed", workers=1, watcher=killer)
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
    course = comparison.study.course
    assert (labels(course.training_levels), labels(course.test_levels), comparison.is_held_out) == ([0, 1], [2], True)
    assert not {walk.seed for walk in course.walks} & set(course.test_seeds)
    course = small(game, "minimal", generations=1, test_level=0, out=None).study.course
    assert labels(course.training_levels) == [1, 2]
    shutil.copy("maze_lvl2.txt", "copy.txt")
    assert labels(small(game, "minimal", generations=1, level="copy.txt", out=None).study.course.test_levels) == [0, 1]


def test_a_game_with_one_level_says_so(tmp_path):
    result = invoke("evolve", write_game(tmp_path, LEVELS[0]), *OPTIONS, "--generations=1", "--runs=1")
    assert result.exit_code == 0 and "only one level" in result.stdout


def test_a_run_lends_its_states_but_never_its_plugin(game, own_set):
    run = hyperheur.play(game, 1, primitives=own_set, seed=3, budget="60calls", settings={"allowance": 500})
    Path("loaded").unlink()
    result = run_command("evolve", run.folder, *OPTIONS, "--generations=1", "--out=out")
    assert "fitness on level 1," in result.stdout and "champions on levels 0, 2 " in result.stdout
    (walk,) = json.loads(Path("out/evolve.json").read_text())["course"]["walks"]
    assert (walk["seed"], walk["actions"]) == (3, run.episodes[0].actions)
    assert not Path("loaded").exists()

    game.write_text(game.read_text().replace("limit=150", "limit=99"))
    assert not small(run.folder, "minimal", generations=1, out=None).is_held_out
    with pytest.raises(HyperheurError, match="not found as it was played"):
        small(run.folder, test_level=2)


def test_a_plugin_works_alike_under_every_start_method(game, own_set, monkeypatch):
    settings = SETTINGS | {"fitness": "stamina", "selection": "clones"}
    methods = {"spawn", "fork"} & set(multiprocess.get_all_start_methods())
    for method in methods:
        monkeypatch.setattr(evolve_module, "run_tasks", partial(run_tasks, start_method=method))
        run = small(game, own_set, settings=settings, out=method, workers=1).runs["own"][0]
        assert "riches" in run.champion and run.fitness > 5000
        Path("selected").unlink()
    assert all(results(method) == results("spawn") for method in methods)


def test_a_failing_plugin_is_named(game, own_set):
    with pytest.raises(HyperheurError, match=r"set 'own', run \d: the fitness function 'broken' failed"):
        small(game, own_set, settings=SETTINGS | {"fitness": "broken"})
    assert not multiprocess.active_children()


def test_results_are_never_mixed(game, own_set, monkeypatch):
    small(game, own_set, generations=2)
    before = results("out")

    def refused(cause, **changes):
        with pytest.raises(HyperheurError, match=cause):
            small(game, own_set, **changes)
        assert results("out") == before

    refused(r"horizon \(was 8, is 9\)", settings=SETTINGS | {"horizon": 9})
    refused("seed", seed=1)
    refused("budget", budget="70calls")
    refused("2 generations already", generations=1)
    for path, edit, cause in [
        (Path("own.py"), ("5000", "50000"), "the set 'own' or its plug-ins"),
        (Path("own.toml"), (', "add"', ""), "the set 'own'"),
        (game, ("limit=150", "limit=99"), "the game's text"),
        (Path("maze_lvl2.txt"), ("c", "."), "the test levels"),
    ]:
        text = path.read_text()
        path.write_text(text.replace(*edit))
        refused(cause)
        path.write_text(text)
    monkeypatch.setitem(code_versions(), "hyperheur", "99")
    refused("the version of hyperheur")


def test_foreign_and_damaged_checkpoints_are_refused(game):
    small(game, "minimal", generations=1)
    first = Path("out/minimal-01/checkpoint.json")
    stored = json.loads(first.read_text())
    for text, cause in [
        (Path("out/minimal-02/checkpoint.json").read_text(), "another run"),
        ("{", "damaged"),
        (json.dumps(stored | {"generator": "f" * 5000}), "damaged"),
        (json.dumps(stored | {"progress": {"luck": 1}}), "damaged"),
    ]:
        first.write_text(text)
        with pytest.raises(HyperheurError, match=cause):
            small(game, "minimal")


def test_a_folder_in_use_or_with_other_files_is_refused(game):
    def intrude():
        with pytest.raises(HyperheurError, match="another evolve"):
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
        (["--primitives=paper", "--primitives=paper"], "two primitive sets"),
        (["--runs=0"], "number of runs"),
        (["--generations=999999"], "number of generations"),
        (["--workers=0"], "workers"),
        (["--budget=40ms"], "call budget"),
        (["--set=populaton=3"], "Did you mean 'population'"),
        (["--set=generations=3"], "use --generations"),
        (["--set=fitness=outcom"], "Did you mean 'outcome'"),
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
