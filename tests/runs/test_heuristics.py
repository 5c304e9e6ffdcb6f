"""Trees as Python objects, objects as arguments of `play`, and moving trees between games."""

import pickle
from pathlib import Path

import pytest
from support import SHARED, invoke, needs_shared, value_of, write_game

import hyperheur
from hyperheur import Action, Agent, HyperheurError, load_game, load_heuristic
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.reuse import rebind
from hyperheur.trees.registry import built_in_members
from hyperheur.trees.text import format_tree, parse_tree

QUICK = {"budget": "200calls", "seed": 1}
LEARNER = {"population": 4, "horizon": 10, "allowance": 2000}


@pytest.fixture
def maze(tmp_path):
    return write_game(tmp_path, "wwwwwwww\nwA.c..gw\nw.ww.t.w\nwwwwwwww")


class Greedy(Agent):
    def __init__(self, heuristic: hyperheur.Heuristic | None = None):
        self.heuristic, self.left = heuristic, []

    def act(self, observation, clock):
        before = observation.meter.left
        self.heuristic(observation)
        self.left.append((before, observation.meter.left))
        return max(observation.actions, key=lambda action: self.value(observation.copy(), action))

    def value(self, future, action):
        future.advance(action)
        future.advance(action)
        return {"win": 1e9, "loss": -1e9}.get(future.outcome) or self.heuristic(future)


def test_a_tree_values_states_prints_and_pickles(maze):
    game = load_game(maze)
    tree, state = load_heuristic("score - path_to(goal)", game), game.start()
    copy = pickle.loads(pickle.dumps(tree))
    assert tree(state) == copy(state) == value_of("score - path_to(goal)", state) == -5
    assert str(copy) == str(tree) == str(load_heuristic(str(tree), game))
    with pytest.raises(HyperheurError, match="another game"):
        tree(load_game("vault").start())
    assert load_heuristic("tick", game)(load_game("vault").start()) == 0


def test_the_survey_is_charged_before_a_move_and_never_by_calling_a_tree(maze):
    agent = Greedy()
    run = hyperheur.play(maze, agent=agent, heuristic="-path_to(goal)", **QUICK)
    assert (run.info.agent, run.episodes[0].outcome) == ("Greedy", "win")
    assert all(before == after for before, after in agent.left)
    first, second, third, *_ = (before for before, _ in agent.left)
    assert second < third < first == 200


def test_an_agent_that_asks_for_no_tree_keeps_all_its_calls(maze):
    class Walker(Agent):
        def act(self, observation, clock):
            assert (observation.path_length((1, 1), (4, 2)), observation.visits().sum()) == (4, observation.tick + 1)
            return Action.NIL

    assert hyperheur.play(maze, agent=Walker, **QUICK).episodes[0].calls == 0


def test_a_class_may_take_a_tree_as_a_setting(maze):
    tree = load_heuristic("-path_to(goal)", load_game(maze))
    run = hyperheur.play(maze, agent=Greedy, settings={"heuristic": tree}, **QUICK)
    assert (run.episodes[0].outcome, run.info.settings) == ("win", {"heuristic": str(tree)})


def test_an_agent_from_a_notebook_fails_with_its_cell_and_line(maze):
    cell = {"__name__": "notebook", "Agent": Agent}
    exec(compile("class A(Agent):\n    def act(self, o, c):\n        return 1 / 0", "<cell 3>", "exec"), cell)
    with pytest.raises(HyperheurError, match="<cell 3>:3: ZeroDivisionError"):
        hyperheur.play(maze, agent=cell["A"], **QUICK)


def test_every_kind_of_source_gives_the_same_tree(maze):
    first = hyperheur.play(maze, settings=LEARNER, **QUICK)
    formula = first.lasting.formula
    Path("tree.txt").write_text(formula)
    for source in (first, first.folder, "runs", "tree.txt", formula, load_heuristic(first, load_game(maze))):
        assert str(load_heuristic(source, load_game(maze))) == formula
        assert hyperheur.play(maze, heuristic=source, out="again", **QUICK).champions[0].formula == formula
    again = hyperheur.play(maze, population=first, settings=LEARNER, **QUICK)
    assert again.champions[0].formula == formula


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"heuristic": "runs/vault-1"}, "runs/vault-1: cannot be read"),
        ({"heuristic": "best tree.txt"}, "tree.txt: cannot be read"),
        ({"heuristic": "runz"}, "no file or folder is called 'runz'"),
        ({"heuristic": "score - pat_to(crown)"}, "^formula.*Did you mean 'path_to'"),
        ({"heuristic": "score + " * 200}, "^formula"),
        ({"heuristic": len}, "a tree comes from"),
        ({"agent": 3}, "is no agent"),
        ({"agent": Agent}, "is no agent"),
        ({"agent": Greedy(), "settings": {"a": 1}}, "made already"),
        ({"agent": Greedy, "heuristic": "score", "learn": True}, "no learner"),
        ({"bind": {"a": "b"}}, "nothing to bind"),
        ({"heuristic": "score", "bind": ["a=b"]}, "bind takes names"),
        ({"heuristic": "count(crown)", "bind": {"crwn": "wall"}}, "Did you mean 'crown'"),
        ({"heuristic": "count(goal)", "bind": {"goal": "crwn"}}, "Did you mean 'crown'"),
    ],
)
def test_bad_objects_are_refused_before_anything_is_written(choices, cause):
    with pytest.raises(HyperheurError, match=cause):
        hyperheur.play(**choices)
    assert not list(Path().iterdir())


def test_the_command_prints_the_binding_and_takes_overrides(maze):
    run = hyperheur.play(maze, heuristic="count(wall) - path_to(goal)", **QUICK)
    arguments = ["play", "vault", "--budget", "9calls", "--heuristic"]
    result = invoke(*arguments, run.folder, "--bind", "goal=crown")
    assert "sprite types rebound: wall -> wall, goal -> crown\n" in result.stderr
    assert 'path_to("crown")' in result.stdout
    assert 'path_to("crown")' in invoke(*arguments, "path_to(goal)", "--bind", "goal=crown").stdout
    assert "OLD=NEW" in invoke(*arguments, run.folder, "--bind", "goal").stderr
    assert "rebound" not in invoke("play", maze, "--budget", "9calls", "--heuristic", run.folder).stderr


def test_types_are_not_merged_while_another_is_free(maze):
    tree = load_heuristic("count(bat) + count(statue) + count(ghost) + count(avatar)", load_game(maze))
    binding = load_heuristic(tree, load_game("vault")).binding
    assert len(set(binding.values())) == 4


@needs_shared
def test_names_count_when_the_user_moves_a_tree_and_not_when_an_agent_does():
    zelda, frogs = (load_game(name, games=SHARED / "games") for name in ("zelda", "frogs"))
    formula = "path_to(key) + path_to(goal)"
    binding = load_heuristic(load_heuristic(formula, zelda), frogs).binding
    assert binding["goal"] == "goal" != binding["key"]

    trees, types = [parse_tree(formula, built_in_members(), zelda.type_names)], describe_types(zelda)
    nameless = [each.model_copy(update={"name": f"type{n}"}) for n, each in enumerate(types)]
    one, other = (format_tree(rebind(trees, each, frogs)[0], frogs.type_names) for each in (types, nameless))
    assert one == other
