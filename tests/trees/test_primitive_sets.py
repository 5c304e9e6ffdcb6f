"""Sets in TOML, and users' own templates, operators, fitness functions and selection operators."""

import re
import shlex
from pathlib import Path

import pytest
from support import ROOT, invoke, make_game, value_of, write_game

import hyperheur
from hyperheur import HyperheurError
from hyperheur.trees.gp_types import RADIUS, SPRITE_TYPE
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.simplify import simplify
from hyperheur.trees.text import parse_tree

PAGE = (ROOT / "docs/primitives.md").read_text(encoding="utf-8")
HEADER = "from hyperheur.plugin import *\n\n\n"


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def set_with(code, toml='extends = "minimal"\nplugins = ["own.py"]'):
    Path("own.py").write_text(HEADER + code)
    Path("own.toml").write_text(toml)
    return "own.toml"


@pytest.fixture
def walk_through():
    Path("mine.py").write_text(block("python"))
    Path("mine.toml").write_text(block("toml"))


def test_the_walk_through_in_the_docs(walk_through):
    listed, played = (invoke(*shlex.split(line)[2:]) for line in block("console").splitlines())
    assert "crowding(kind: SpriteType, radius: Radius) -> Measure" in listed.stdout
    assert played.exit_code == 0
    run = hyperheur.load_run(next(Path("runs").iterdir()))
    assert any("crowding(" in tree.formula for tree in run.population.trees)
    assert all(record.best_fitness * 6 == round(record.best_fitness * 6) for record in run.generations)
    state = make_game("Acc.cg").start()
    assert value_of("crowding(coin, 2) + squash(0) + squash(99)", state, "mine.toml") == 3


def test_the_formula_in_the_docs_plays():
    Path("typed.txt").write_text(block("text"))
    assert hyperheur.play("vault", seed=1, budget="306calls", heuristic="typed.txt").episodes[0].score > 0


def test_every_observation_is_in_the_docs():
    from hyperheur import plugin

    assert [name for name in plugin.__all__ if not re.search(rf"\b{name}\b", PAGE)] == []


def test_a_users_template_works_in_the_learners_process(walk_through, tmp_path):
    Path("mine.toml").write_text('members = ["weighted"]\nplugins = ["mine.py"]')
    game = write_game(tmp_path, "Ac.wg")
    run = hyperheur.play(game, budget="5ms", primitives="mine.toml", settings={"population": 4, "horizon": 5})
    assert run.episodes[0].learner_failure is None
    assert all("crowding(" in tree.formula for tree in run.population.trees)


def test_a_stored_run_never_runs_a_plug_in(tmp_path):
    code = 'open("ran", "w").close()\n@template\ndef east(view: View) -> float:\n'
    code += "    return position_of(view, avatar_of(view))[0]\n"
    own = set_with(code, 'members = ["weighted"]\nplugins = ["own.py"]')
    game = write_game(tmp_path, "A.......g")
    settings = {"population": 2, "formula": "east"}
    folder = hyperheur.play(game, budget="50calls", seed=1, primitives=own, settings=settings).folder
    Path("ran").unlink()
    Path("own.py").write_text(HEADER + code + "# edited, so that it would run again\n")
    run = hyperheur.load_run(folder)
    assert run.tree(run.formula)[2].name == "east"
    with pytest.raises(HyperheurError, match="--primitives"):
        hyperheur.play(game, budget="50calls", heuristic=folder)
    assert not Path("ran").exists()


def test_a_users_list_template_simulation_and_selection(tmp_path):
    own = set_with(
        "@template\n"
        "def futures(view: View, out: NumbersOut, steps: Steps) -> None:\n"
        "    future = imagine(view)\n"
        "    for _ in range(steps):\n"
        "        advance(future, Action.RIGHT.value)\n"
        "        append(out, score_of(future) + 10 * has_won(future) + 100 * score_of(view))\n"
        "@selection\n"
        "def clones(individuals, k):\n"
        "    return [min(individuals, key=lambda tree: tree.fitness)] * k\n"
    )
    assert value_of("total(futures(3))", make_game("Accg").start(), own) == 1 + 2 + 12
    still = dict.fromkeys(("crossover", "constant_mutation", "grow_mutation", "add_mutation", "prune_mutation"), 0)
    settings = {**still, "newcomers": 0, "elites": 0, "selection": "clones", "population": 6, "horizon": 3}
    run = hyperheur.play(write_game(tmp_path, "A.wg"), seed=1, budget="9calls", primitives=own, settings=settings)
    assert [record.distinct for record in run.generations[:2]] == [6, 1]


def test_a_plug_in_keeps_a_name_that_a_built_in_member_took_later():
    own = set_with(
        "@template\ndef stuck(view: View) -> float:\n    return 42.0\n"
        "@operator\ndef first_while(condition: bool, a: float, b: float) -> float:\n    return b\n"
        "@fitness\ndef placed(rollout):\n    return 1\n",
        'extends = "default"\nplugins = ["own.py"]',
    )
    primitives, formula = load_primitive_set(own), "first_while(1 < 2, 0, stuck)"
    assert (primitives.odds["first_while"], "placed" in primitives.odds) == (1, False)
    assert primitives.hook("fitness", "placed")(None) == 1
    assert value_of(formula, make_game("Ag").start(), own) == 42
    assert simplify(parse_tree(formula, primitives.catalogue, []))[0].name == "first_while"
    assert load_primitive_set("default").catalogue["stuck"].is_built_in

    Path("other.py").write_text(Path("own.py").read_text())
    Path("both.toml").write_text('extends = "own.toml"\nplugins = ["other.py"]')
    with pytest.raises(HyperheurError, match="'stuck' is taken"):
        load_primitive_set("both.toml")


def test_a_run_keeps_a_users_member_that_has_a_built_in_ones_name(tmp_path):
    code = "@template\ndef stuck(view: View) -> float:\n    return position_of(view, avatar_of(view))[0]\n"
    own, game = set_with(code, 'members = ["weighted"]\nplugins = ["own.py"]'), write_game(tmp_path, "A.......g")
    settings = {"population": 2, "formula": "stuck"}
    run = hyperheur.load_run(hyperheur.play(game, budget="50calls", seed=1, primitives=own, settings=settings).folder)
    assert run.tree(run.formula)[2].name == "stuck"
    with pytest.raises(HyperheurError, match="--primitives"):
        hyperheur.play(game, budget="50calls", heuristic=run)
    assert hyperheur.play(game, budget="50calls", heuristic=run, primitives=own).episodes[0].outcome == "win"


def test_the_general_set_is_all_of_the_default_one_that_names_no_sprite():
    wanted = {member.name for member in load_primitive_set("default").members if SPRITE_TYPE not in member.arguments}
    assert set(load_primitive_set("general").odds) == wanted


def test_a_set_extends_drops_and_sets_ranges():
    Path("base.toml").write_text('extends = "paper"\ndrop = ["tick"]\n[ranges]\nradius = [7, 7]')
    Path("sub").mkdir()
    Path("sub/own.toml").write_bytes('\ufeffextends = "../base.toml"\r\nmembers = ["visits"]  # é\r\n'.encode())
    own = load_primitive_set("sub/own.toml")
    assert set(own.odds) == set(load_primitive_set("paper").odds) - {"tick"} | {"visits"}
    assert own.random_constant(RADIUS, []).value == 7
    assert parse_tree("tick", own.catalogue, [])[2].name == "tick"


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('members = ["weighted", "scor"]', "Did you mean 'score'"),
        ('extends = "minimal"\ndrop = ["visits"]', "'visits' is not a member"),
        ('extends = "minmal"', "Did you mean 'minimal'"),
        ('extends = "own.toml"', "extends itself"),
        ('member = ["score"]', "Did you mean 'members'"),
        ('members = "score"', "members cannot be 'score'"),
        ("members = [", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("", "no finite tree has the type Number"),
        ('members = ["add", "score"]', "no finite tree has the type Number.*weighted"),
        ('members = ["weighted", "minimum"]', "no finite tree has the type Numbers, which minimum needs"),
        ('extends = "minimal"\n[ranges]\nradius = [5, 2]', "range of radius"),
        ('extends = "minimal"\n[ranges]\nradius = [1.5, 2]', "whole numbers"),
        ('extends = "minimal"\n[ranges]\nradius = [3]', "ranges.radius"),
        ('extends = "minimal"\n[ranges]\nweight = [-1, 1]', "the sign is drawn"),
        ('extends = "minimal"\n[ranges]\nwieght = [1, 2]', "Did you mean 'weight'"),
        ('extends = "minimal"\n[odds]\nscore = 0', "greater than 0"),
        ('plugins = ["absent.py"]', "cannot be read"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_set_is_refused_before_play(toml, cause):
    Path("own.toml").write_text(toml)
    result = invoke("play", "--primitives", "own.toml")
    assert result.exit_code == 1
    assert re.search(cause, result.stderr)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (
            "@template\ndef f(view: View) -> float:\n    x = 1\n    return open('x')",
            r"own.py:7: cannot compile 'f'.*open",
        ),
        ("@template\ndef f(view: View) -> float:\n    x = [1.0]\n    return x[0]", r"own.py:6: cannot compile 'f'"),
        ("@template\ndef f(view: View) -> float:\n    return count_of(view)", r"own.py:6: cannot compile 'f'"),
        ("@template\ndef f(view: View) -> float:\n    return view.scor", r"own.py:4: cannot compile 'f'.*'scor'"),
        ("@template\ndef f(view: View) -> float:\n    return 'a'", r"own.py:6: cannot compile 'f'"),
        (
            "@kernel\ndef g(x: int) -> int:\n    return y\n@operator\ndef f(a: float) -> float:\n    return g(1)",
            "own.py:6: ",
        ),
        (
            "@kernel\ndef g(x):\n    return x\n@operator\ndef f(a: float) -> float:\n    return g(a)",
            "own.py:4: .*annotat",
        ),
        ("@operator\ndef f(a: float) -> float:\n    return f(a)", "own.py:4: .*itself"),
        ("@operator\ndef f(a: float) -> float:\n    raise ValueError('no')", "own.py:4: .*raise"),
        ("@template\ndef f(view: View, n: int) -> float:\n    return n", r"own.py:4: .*'n' annotated"),
        ("@template\ndef f(view: View):\n    return 1", "must be annotated"),
        ("@template\ndef f(a: float) -> float:\n    return a", "`view: View` first"),
        ("@template\ndef score(view: View) -> float:\n    return 1", "'score' is taken"),
        ("def f(:", "own.py:4: SyntaxError"),
        ("import absent_module", "own.py:4: ModuleNotFoundError"),
    ],
    ids=range(15),
)
def test_a_bad_plug_in_gets_a_short_message_with_its_line(code, cause):
    result = invoke("play", "--primitives", set_with(code))
    message = result.stderr[result.stderr.index(str(Path("own.py").resolve())) :]
    assert result.exit_code == 1
    assert re.search(cause, message)
    assert len(message) < 600
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("code", "setting", "cause"),
    [
        ("@fitness\ndef bad(rollout):\n    return rollout.scor", "fitness=bad", "AttributeError"),
        ("@fitness\ndef bad(rollout):\n    return float('nan')", "fitness=bad", "finite"),
        ("@selection\ndef bad(individuals, k):\n    return 1 / 0", "selection=bad", "ZeroDivisionError"),
        ("@selection\ndef bad(individuals, k):\n    return []", "selection=bad", "must return"),
    ],
    ids=range(4),
)
def test_a_failing_hook_is_named(code, setting, cause):
    result = invoke("play", "--primitives", set_with(code), "--set", setting, "--budget", "9calls")
    assert result.exit_code == 1
    assert re.search(f"'bad'.*{cause}", result.stderr)
