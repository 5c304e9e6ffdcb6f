"""The learner that works within the controller's time."""

import multiprocess
import pytest
from support import MAZE, Bench, invoke, make_game, observe, write_game

import hyperheur
from hyperheur.agents import placement
from hyperheur.evolution import online
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.trees.set_files import load_primitive_set

LEVEL = "wwwwwwwww\nwA.c..wgw\nwwwwwwwww"
SMALL = {"population": 4, "horizon": 5, "coast": 0}


def learner_and_snapshot(monkeypatch, move_seconds):
    """By its clock, each call takes a microsecond."""
    state, primitives = make_game(LEVEL).start(), load_primitive_set("default")
    primitives.compile_members()
    learner = online.TimedLearner(GPSettings(**SMALL), primitives, 1, [], move_seconds)
    monkeypatch.setattr(online, "thread_seconds", lambda: learner.progress.calls / 1e6)
    return learner, Snapshot(observe(state), Bench(state).model.memory)


def test_a_turn_ends_with_its_share_of_the_move(monkeypatch):
    monkeypatch.setattr(online, "_SLICE_LIMIT", 1e6)
    learner, snapshot = learner_and_snapshot(monkeypatch, 0.001)
    learner.exchange(snapshot)
    assert 400 <= learner.progress.calls < 800


def test_it_breeds_only_at_the_start_of_a_turn(monkeypatch):
    learner, snapshot = learner_and_snapshot(monkeypatch, 1000)
    for turn in range(1, 4):
        assert learner.exchange(snapshot)[-1].number == turn - 1
        assert learner.progress.generations == turn


def test_a_generation_that_is_cut_off_is_begun_again(monkeypatch):
    learner, snapshot = learner_and_snapshot(monkeypatch, 1000)
    with monkeypatch.context() as slow:
        slow.setattr(learner._learner._judge, "_slice_limit", 0)
        learner.exchange(snapshot)
        assert learner.progress.generations == 0 < learner.progress.calls
    assert learner.exchange(snapshot)[-1].number == 0


@pytest.mark.parametrize(("cores", "settings"), [(1, {}), (2, {"learner": "inline"})])
def test_it_needs_no_second_process_and_the_run_says_so(monkeypatch, tmp_path, cores, settings):
    monkeypatch.setattr(placement, "usable_cores", lambda: cores)
    monkeypatch.delattr(multiprocess, "Process")
    game = write_game(tmp_path, LEVEL, MAZE.replace("limit=150", "limit=5"))
    run = hyperheur.play(game, budget="100ms", settings=SMALL | settings | {"generations": 2})
    assert (run.info.settings["learner"], run.episodes[0].generations) == ("inline", 2)
    assert "learner=inline" in invoke("inspect", run.folder).stdout
