import json
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest
from small_experiments import (
    HEAD,
    LEARNER,
    LEVELS,
    gated_plan,
    lines,
    mixed_plan,
    open_gate,
    timeless,
    waiting_at_gate,
    write_plan,
)
from support import COMMAND, ROOT, SHARED, invoke, needs_shared, run_command, wait_for, write_game

import hyperheur
from hyperheur import HyperheurError
from hyperheur.agents import placement
from hyperheur.studies import runner as experiment
from hyperheur.studies.folder import holding
from hyperheur.studies.plan import load_plan
from hyperheur.studies.results import load_results
from hyperheur.studies.runner import ExperimentWatcher, run_experiment

RANDOM = 'agents = ["random"]\n'


class Listener(ExperimentWatcher):
    def __init__(self):
        self.played, self.notes = [], []

    def noted(self, message):
        self.notes.append(message)

    def game_ended(self, result):
        self.played.append(result)


def newly_played(plan, **options):
    run_experiment(plan, "out", watcher=(listener := Listener()), **options)
    return listener.played


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def test_results_do_not_depend_on_the_number_of_workers():
    one, two = (run_experiment(mixed_plan(), f"out{count}", workers=count) for count in (1, 2))
    assert len(one) == one.experiment.planned == 20
    assert timeless(one) == timeless(two)
    assert {result.error for result in one} == {None}
    assert any(result.generations for result in one)


def test_seeds_are_paired_and_do_not_depend_on_the_order():
    first = run_experiment(write_plan(HEAD + 'agents = ["random", "one-step"]'), "first")
    second = run_experiment(write_plan(HEAD + 'agents = ["one-step", "random"]\nlevels = [1, 0]'), "second")
    other = run_experiment(write_plan(HEAD + RANDOM + "seed = 1"), "other")
    assert set(timeless(first)) == set(timeless(second))
    assert len({(result.level, result.run, result.seed) for result in first}) == 4
    assert len({result.seed for result in [*first, *other]}) == 8


def test_play_reproduces_a_result():
    result = run_experiment(write_plan(HEAD + LEARNER), "out").results[-1]
    settings = {"population": 6, "horizon": 5, "allowance": 3000}
    run = hyperheur.play("plans/maze.txt", result.level, seed=result.seed, budget="100calls", settings=settings)
    assert (run.episodes[0].actions, run.episodes[0].score) == (result.actions, result.score)


def test_a_population_is_carried_as_far_as_the_plan_says():
    plan = write_plan(HEAD.replace('"maze.txt"', '"maze.txt", "picnic"') + "levels = [0, 1]\n" + LEARNER)
    edit(plan, "horizon", 'carry = ["none", "levels", "games"]\nhorizon')
    results = {result.key: result for result in run_experiment(plan, "out", runs=1)}

    def played(carry):
        found = [results[f"gp carry={carry}", game, level, 1, 1] for game in ("maze", "picnic") for level in (0, 1)]
        assert {result.error for result in found} == {None}
        return [(result.actions, result.evaluations, result.learner_calls) for result in found]

    def same(first, second):
        return [a == b for a, b in zip(played(first), played(second), strict=True)]

    assert same("none", "levels") == [True, False, True, False]
    assert same("levels", "games") == [True, True, False, False]


def test_lists_are_swept_and_name_their_agents():
    agents = '[[agents]]\nname = "rhea-gp"\npopulation = [4, 8]\ngp.merge = [true, false]\n' + LEARNER
    entries = load_plan(write_plan(HEAD + agents)).experiment.agents
    assert [entry.label for entry in entries] == [
        *(f"rhea-gp population={size} gp.merge={merge}" for size in (4, 8) for merge in ("true", "false")),
        "gp",
    ]
    assert (entries[3].name, entries[3].settings["population"], entries[3].settings["gp.merge"]) == (
        "rhea-gp",
        8,
        False,
    )


def test_an_own_agent_may_take_a_list_and_still_resume():
    plan = write_plan(HEAD + 'agents = [{name = "walker.py", weights = [[1, 2]]}]')
    edit("plans/walker.py", 'gate=""', 'gate="", weights: tuple[int, ...] = (), home=Path("x")')
    assert [result.error for result in newly_played(plan)] == [None] * 4
    assert newly_played(plan) == []
    assert load_results("out").experiment.agents[0].settings["weights"] == [1, 2]


def test_published_figures_that_the_user_put_in_the_folder_stay():
    run_experiment(plan := write_plan(HEAD + RANDOM), "out", runs=1)
    Path("out/published.csv").write_text("mine")
    assert run_experiment(plan, "out").published.read_text() == "mine"


def test_sets_come_from_the_plan_or_from_the_games_folder(tmp_path):
    write_game(tmp_path, LEVELS[0], name="theirs")
    Path("sets.toml").write_text('far = ["theirs", "vault"]\nnear = ["roller"]')
    plan = write_plan(RANDOM + 'games = ["near", "far", "picnic"]\n[sets]\nnear = ["vault"]')
    assert [(game.name, game.sets, game.levels) for game in load_plan(plan, tmp_path).experiment.games] == [
        ("vault", ["near", "far"], [0, 1, 2]),
        ("theirs", ["far"], [0]),
        ("picnic", [], [0, 1, 2]),
    ]


def test_a_plan_saved_on_windows_loads_like_a_clean_one():
    clean = load_plan(mixed_plan())
    for path in Path("plans").rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_plan("plans/plan.toml").experiment == clean.experiment


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + RANDOM + "level = [0]", "unknown key 'level'. Did you mean 'levels'?"),
        (HEAD, "agents is missing"),
        (RANDOM, "games must name"),
        (HEAD + "agents = [3]", "must be a name, or a table"),
        (HEAD + 'agents = ["rhae"]', "Did you mean 'rhea'?"),
        (HEAD + 'agents = ["rhea", "rhea"]', "two agents are called 'rhea'"),
        (HEAD + 'agents = ["absent.py"]', "absent.py: cannot be read"),
        (HEAD + "agents = [{population = 3}]", "agent 1: name is missing"),
        (HEAD + 'agents = [{name = "rhea", populaton = 3}]', "Did you mean 'population'?"),
        (HEAD + 'agents = [{name = "rhea", population = [5, -1]}]', "population cannot be '-1'"),
        (HEAD + 'agents = [{name = "rhea", population = []}]', "population must be"),
        (HEAD + 'agents = [{name = "rhea", population = 2020-01-01}]', "population must be"),
        (HEAD + 'agents = [{name = "rhea", carry = "levels"}]', "no population to carry"),
        (HEAD + 'agents = [{name = "gp", carry = true}]', "carry cannot be"),
        (HEAD + f'agents = [{{name = "gp", a = {[*range(99)]}, b = {[*range(99)]}}}]', "limit of 1,000 agents"),
        (HEAD + RANDOM + "levels = [0, 7]", "has no level 7"),
        (HEAD + RANDOM + "levels = [0, 0]", "names a level twice"),
        (HEAD + RANDOM + "levels = [0.5]", "a level is a number or a file"),
        (HEAD + RANDOM + 'levels = ["absent.txt"]', "absent.txt: cannot be read"),
        (HEAD + RANDOM + "seed = 99999999999", "a seed must be"),
        (HEAD + RANDOM + 'published = "absent.csv"', "absent.csv: cannot be read"),
        (HEAD + RANDOM + 'published = "maze.txt"', "agent"),
        (RANDOM + 'games = ["vault"]\nruns = 0', "runs cannot be '0'"),
        (RANDOM + 'games = ["vault"]\nbudget = "9s"', "a budget is"),
        (RANDOM + 'games = ["vaolt"]', "Did you mean 'vault'?"),
        (RANDOM + 'games = ["favorites"]\nsets.favourites = ["vault"]', "Did you mean 'favourites'?"),
        pytest.param(RANDOM + f'games = ["{"x" * 5000}"]', "xxx", id="a long name"),
        ("games = [", "not valid TOML"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(text, message):
    result = invoke("experiment", write_plan(text), "--out", "out")
    assert (result.exit_code, Path("out").exists()) == (1, False)
    assert message in result.stderr
    assert "plan.toml" in result.stderr


@pytest.mark.parametrize("options", [["--runs", 0], ["--workers", 0], ["--workers", 1, "--cluster", "x"]])
def test_bad_options_are_refused(options):
    result = invoke("experiment", write_plan(HEAD + RANDOM), "--out", "out", *options)
    assert (result.exit_code, Path("out").exists()) == (1, False)
    assert options[0].lstrip("-") in result.stderr


def test_runs_agents_and_levels_can_be_added():
    assert len(newly_played(write_plan(HEAD + RANDOM + "levels = [0]"), runs=1)) == 1
    plan = write_plan(HEAD + 'agents = ["one-step", "random"]')
    assert len(newly_played(plan)) == 7
    assert newly_played(plan) == []
    assert timeless(load_results("out")) == timeless(run_experiment(plan, "at-once"))


def test_a_smaller_plan_keeps_the_other_results_and_still_guards_them():
    run_experiment(write_plan(HEAD + 'agents = ["walker.py", "random"]'), "out")
    results = run_experiment(write_plan(HEAD + RANDOM + "levels = [1]"), "out", runs=1)
    assert len(results) == results.experiment.planned == 8
    edit("plans/maze_lvl0.txt", "c", ".")
    with pytest.raises(HyperheurError, match="level 0 of 'maze'"):
        run_experiment(write_plan(HEAD + RANDOM), "out")


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("plans/plan.toml", "100calls", "200calls", "budget (was 100calls, is 200calls)"),
        ("plans/plan.toml", "runs = 2", "seed = 5", "seed (was 0, is 5)"),
        ("plans/plan.toml", "horizon = 5", "horizon = 6", "horizon of 'gp carry=none' (was 5, is 6)"),
        ("plans/plan.toml", "runs = 2", "levels = [1, 0]", "the sequence of maze's levels of 'gp carry=levels'"),
        ("plans/maze.txt", "limit=150", "limit=151", "the rules of 'maze'"),
        ("plans/maze_lvl1.txt", "t", ".", "level 1 of 'maze'"),
        ("plans/walker.py", "0.02", "0.03", "the files of 'Walker'"),
        ("plans/own/plugin.py", "2 * value", "3 * value", "the templates of 'gp carry=none'"),
        ("out/experiment.json", f'"{hyperheur.__version__}"', '"0.0.1"', "the version of hyperheur (was 0.0.1"),
    ],
)
def test_changed_results_are_never_mixed(file, old, new, named):
    run_experiment(plan := mixed_plan(), "out", runs=1, workers=1)
    edit(file, old, new)
    before = {path: path.read_bytes() for path in Path("out").glob("*.*")}
    result = invoke("experiment", plan, "--out", "out")
    assert result.exit_code == 1
    assert named in result.stderr
    assert {path: path.read_bytes() for path in Path("out").glob("*.*")} == before


def test_a_plan_and_its_results_can_be_moved():
    run_experiment(mixed_plan(), "out", runs=1)
    shutil.move("plans", "elsewhere")
    assert newly_played("elsewhere/plan.toml", runs=1) == []


def test_a_folder_of_other_files_or_in_use_is_refused():
    plan = write_plan(HEAD + RANDOM)
    with pytest.raises(HyperheurError, match="holds other files"):
        run_experiment(plan, "plans")
    with holding(Path("out")), pytest.raises(HyperheurError, match="another experiment"):
        run_experiment(plan, "out")


@pytest.mark.parametrize(("cut", "missing"), [(1, 0), (2, 1), (60, 1)])
def test_a_torn_last_line_is_ignored_and_repaired(cut, missing):
    whole, path = run_experiment(plan := write_plan(HEAD + RANDOM), "out"), Path("out/results.jsonl")
    path.write_bytes(path.read_bytes()[:-cut])
    assert len(load_results("out")) == len(load_results("out", actions=False)) == 4 - missing
    assert len(newly_played(plan, runs=3)) == 2 + missing
    assert len(lines("out")) == 6
    assert set(timeless(whole)) < set(timeless(load_results("out")))


def test_a_sequence_that_lacks_a_game_is_played_again_from_its_start():
    whole = run_experiment(plan := write_plan(HEAD + LEARNER + 'carry = "levels"'), "out")
    Path("out/results.jsonl").write_text("\n".join(lines("out")[:-1]) + "\n")
    assert [result.level for result in newly_played(plan)] == [0, 1]
    assert timeless(load_results("out")) == timeless(whole)


@pytest.mark.parametrize(
    ("line", "message"), [("{}", r"results.jsonl:1: this line is damaged"), (None, "is there twice")]
)
def test_damage_is_named(line, message):
    run_experiment(write_plan(HEAD + RANDOM), "out")
    Path("out/results.jsonl").write_text("\n".join([line or lines("out")[0], *lines("out"), ""]))
    with pytest.raises(HyperheurError, match=message):
        load_results("out")


@pytest.mark.parametrize(("fault", "cause"), [("raises", "ZeroDivisionError"), ("dies", "exited with code 9")])
def test_a_crash_is_an_error_and_is_tried_again_by_the_next_command(fault, cause):
    plan = write_plan(HEAD + f'agents = [{{name = "walker.py", fault = "{fault}"}}, "random"]')
    result = invoke("experiment", plan, "--out", "out", "--runs", 1)
    assert result.exit_code == 1
    assert "2 of the games crashed" in result.stderr
    assert [(each.outcome == "error", cause in (each.error or "")) for each in load_results("out")] == [
        *[(True, True)] * 2,
        *[(False, False)] * 2,
    ]
    Path("mended").touch()
    assert len(newly_played(plan, runs=1)) == 2
    assert [each.error for each in load_results("out")] == [None] * 4


def test_an_agent_that_only_ever_crashed_may_be_corrected():
    run_experiment(plan := write_plan(HEAD + 'agents = [{name = "walker.py", fault = "raises"}, "random"]'), "out")
    edit("plans/walker.py", "1 / 0", "0")
    assert [result.error for result in newly_played(plan)] == [None] * 4


@pytest.mark.parametrize("victim", ["runner", "worker"])
def test_every_game_is_there_once_after_a_kill(victim):
    command = [*COMMAND, "experiment", str(gated_plan()), "--out", "out", "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as runner:
        try:
            wait_for(lambda: len(waiting_at_gate()) == 2 and lines("out"))
            workers = [psutil.Process(pid) for pid in waiting_at_gate()]
            (runner if victim == "runner" else workers[0]).kill()
            if victim == "runner":
                wait_for(lambda: all(not each.is_running() or each.status() == "zombie" for each in workers))
        finally:
            open_gate()
    assert (len(lines("out")) == 12) == (runner.returncode == 0) == (victim == "worker")
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert len(lines("out")) == 12
    assert timeless(load_results("out")) == timeless(run_experiment("plans/plan.toml", "undisturbed"))


@pytest.mark.parametrize(("cores", "workers", "at_once"), [(2, 8, [2, 1]), (5, 8, [5, 2]), (8, 3, [3, 3])])
def test_a_time_budget_never_oversubscribes_the_cores(monkeypatch, cores, workers, at_once):
    pools = []

    def note_pool(function, jobs, size):
        pools.append(({job.agent for job in jobs}, size))
        return []

    monkeypatch.setattr(experiment, "usable_cores", lambda: cores)
    monkeypatch.setattr(experiment, "run_tasks", note_pool)
    agents = 'agents = [{name = "gp", learner = ["process", "inline"]}, "rhea"]'
    run_experiment(write_plan(HEAD.replace("100calls", "5ms") + agents), "out", workers=workers)
    assert pools == [({"rhea", "gp learner=inline"}, at_once[0]), ({"gp learner=process"}, at_once[1])]


@pytest.mark.parametrize(
    ("cores", "budget", "placed"), [(1, "5ms", "inline"), (2, "5ms", "process"), (1, "9calls", None)]
)
def test_the_folder_and_the_workers_are_told_where_a_learner_works(monkeypatch, cores, budget, placed):
    jobs = []
    monkeypatch.setattr(placement, "usable_cores", lambda: cores)
    monkeypatch.setattr(experiment, "usable_cores", lambda: cores)
    monkeypatch.setattr(experiment, "run_tasks", lambda function, given, size: jobs.extend(given) or [])
    stored = run_experiment(write_plan(HEAD.replace("100calls", budget) + 'agents = ["rhea-gp"]'), "out").experiment
    assert (stored.agents[0].settings["gp.learner"], stored.learner_has_own_core) == (placed, placed == "process")
    assert {job.recipe.resolve().gp.learner for job in jobs} == {placed}


def test_a_learner_in_real_time_has_a_second_core_or_is_refused(monkeypatch):
    learner = LEARNER + 'primitives = "own/set.toml"\nlearner = "process"'
    plan = write_plan(HEAD.replace("100calls", "20ms") + "levels = [0]\n" + learner)
    monkeypatch.setattr(experiment, "usable_cores", lambda: 1)
    with pytest.raises(HyperheurError, match="needs two cores"):
        run_experiment(plan, "out")
    monkeypatch.setattr(experiment, "usable_cores", lambda: 2)
    results = run_experiment(plan, "out", runs=1)
    assert results.experiment.learner_has_own_core
    assert [result.error for result in results] == [None]


def test_json_output_holds_only_results_and_published_figures_are_copied():
    plan = write_plan(HEAD + 'agents = ["walker.py"]\npublished = "theirs.csv"')
    Path("plans/theirs.csv").write_text("agent,game,win_rate\nWalker,maze,0.5\n")
    finished = run_command("experiment", plan, "--out", "out", "--json")
    assert finished.returncode == 0
    assert finished.stdout.splitlines() == lines("out")
    assert json.loads(lines("out")[0])["agent"] == "Walker"
    assert "hyperheur report out" in finished.stderr
    assert load_results("out").published.read_text() == Path("plans/theirs.csv").read_text()


def test_sets_beside_the_plan_may_name_each_other_and_themselves():
    plan = write_plan(RANDOM + 'games = ["all"]')
    Path("plans/sets.toml").write_text('all = ["some", "vault"]\nsome = ["roller", "all"]\nvault = ["vault", "picnic"]')
    assert [game.name for game in load_plan(plan).experiment.games] == ["roller", "vault", "picnic"]


def test_the_demo_needs_no_other_games():
    assert load_plan(ROOT / "experiments/demo.toml").experiment.planned


@needs_shared
@pytest.mark.parametrize(
    ("name", "sets", "games"), [("dissertation", 2, 4000), ("cig2014", 3, 1500), ("core", 3, 185), ("unseen", 1, 73)]
)
def test_the_shipped_protocols_work_on_a_plain_clone(name, sets, games):
    for folder in ("gridphysics", "gameDesign"):  # GVGAI repeats names, and has no sets.toml.
        shutil.copytree(SHARED / "games/gridphysics", Path("examples", folder))
    planned = load_plan(ROOT / f"experiments/{name}.toml", "examples").experiment
    assert planned.planned == games * len(planned.agents)
    assert len({tuple(game.sets) for game in planned.games}) == sets


def test_a_misspelt_key_is_named_even_if_it_was_a_required_one():
    with pytest.raises(HyperheurError, match=r"unknown key 'agent'. Did you mean 'agents'"):
        load_plan(write_plan(HEAD + 'agent = ["random"]'))
