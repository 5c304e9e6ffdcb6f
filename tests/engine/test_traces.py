"""The engine plays every recorded episode as the Java engine did, at every tick."""

import pytest
from support import SHARED, TESTS, needs_shared
from traces import assert_plays_as_recorded, read_episodes

from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS
from hyperheur.vgdl.library import BUILT_IN

OWN = [(path, BUILT_IN) for path in sorted(TESTS.glob("traces/builtin/*.jsonl"))]
OWN += [(path, TESTS / "games") for path in sorted(TESTS.glob("traces/conformance/*.jsonl"))]
OWN += [(path, path.parent) for path in sorted(TESTS.glob("cases/*/java.jsonl"))]
DECLARED = {*CLASSES, *EFFECTS, *TERMINATIONS}
FROM_GVGAI = set((TESTS / "traces/vocabulary.txt").read_text().split())


@pytest.mark.parametrize(("path", "games"), OWN, ids=[f"{path.parent.name}/{path.stem}" for path, _ in OWN])
def test_own_games_play_as_in_java(path, games):
    for episode in read_episodes(path):
        assert_plays_as_recorded(episode, games)


@needs_shared
@pytest.mark.parametrize("folder", ["gridphysics", "contphysics", "community", "mixed"])
def test_shared_games_play_as_in_java(folder):
    episodes = [episode for path in sorted(SHARED.glob(f"traces/{folder}/*.jsonl")) for episode in read_episodes(path)]
    assert episodes
    for episode in episodes:
        assert_plays_as_recorded(episode, SHARED / "games")


def words_in(paths):
    lines = [line for path in paths for line in path.read_text().splitlines()]
    return {word for line in lines for word in line.partition("#")[0].split()}


def test_own_traces_name_every_class_effect_and_termination_taken_from_gvgai():
    assert set() == FROM_GVGAI - DECLARED
    assert FROM_GVGAI - words_in(games / read_episodes(path)[0]["game"] for path, games in OWN) == set()


def test_any_other_class_effect_or_termination_is_in_a_test_game():
    """Java can give no trace of it, but every game in tests/games is copied, pickled and mutated."""
    assert DECLARED - FROM_GVGAI - words_in(TESTS.glob("games/*.txt")) == set()


@pytest.mark.parametrize("field", ["digests", "scores", "outcome"])
def test_a_wrong_trace_is_noticed(field):
    episode = next(e for e in read_episodes(TESTS / "traces/builtin/vault.jsonl") if e["outcome"] == "win")
    wrong = {"digests": [*episode["digests"][:-1], 0], "scores": episode["scores"][1:], "outcome": "loss"}
    with pytest.raises(AssertionError):
        assert_plays_as_recorded({**episode, field: wrong[field]}, BUILT_IN)
