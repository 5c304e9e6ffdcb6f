"""Events, categories and ids: the engine's side of what a GVGAI agent sees."""

from dataclasses import astuple

import pytest
from support import ROOT, TESTS, make_game
from traces import read_episodes

import hyperheur
from hyperheur import Action
from hyperheur.engine import layout
from hyperheur.engine.events import Event


@pytest.mark.parametrize("episode", read_episodes(TESTS / "traces/events.jsonl"), ids=lambda episode: episode["game"])
def test_events_add_up_to_the_history_that_java_recorded(episode):
    state, history = hyperheur.load_game(ROOT / episode["game"], ROOT / episode["level"]).start(episode["seed"]), []
    for action in map(Action.from_letter, episode["actions"]):
        history += state.events_of(action)
        state.advance(action)
    assert [list(astuple(event)) for event in history] == episode["events"]


def test_asking_for_events_leaves_the_state_as_it_is():
    game = make_game("Ag")
    state, (avatar, goal) = game.start(), map(game.type_names.index, ("avatar", "goal"))
    before = state.packed
    assert state.events_of(Action.RIGHT) == (Event(0, False, avatar, goal, 0, 1, 10, 0),)
    assert state.events_of(Action.NIL) == ()
    assert state.packed == before
    state.advance(Action.RIGHT)
    assert state.events_of(Action.RIGHT) == ()
    with pytest.raises(ValueError, match="not an Action"):
        state.events_of(6)


def test_sprites_have_a_category_and_an_id():
    game = make_game("A...\nwcos\ng...")
    state = game.start()
    state.advance(Action.USE)
    assert {game.type_names[each["type"]]: (each["category"], each["id"]) for each in state.sprites()} == {
        "avatar": (layout.AVATAR, 0),
        "wall": (layout.IMMOVABLE, 1),
        "coin": (layout.RESOURCE, 2),
        "crate": (layout.MOVABLE, 3),
        "statue": (layout.NPC, 4),
        "goal": (layout.PORTAL, 5),
        "dart": (layout.FROM_AVATAR, 6),
    }
