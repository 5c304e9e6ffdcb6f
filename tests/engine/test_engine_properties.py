"""Seeded properties of the parser and the engine, on games that nobody wrote."""

import ast
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_games import play_at_random, random_game
from support import MAZE, TESTS, make_game

from hyperheur import Action, Game, HyperheurError
from hyperheur.agents.catalogue import AGENTS
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS
from hyperheur.vgdl.library import BUILT_IN, games_under
from hyperheur.vgdl.source import Source

PATHS = [path for folder in (BUILT_IN, TESTS / "games") for (path,) in games_under(folder).values()]
SCRAPS = [
    "",
    " ",
    "\t",
    "\n",
    ">",
    " > ",
    "=",
    ",",
    "#",
    "-",
    "0",
    "9" * 12,
    "1e9",
    "EOS",
    "TIME",
    "avatar",
    "A",
    "é",
    "²",
]
SCRAPS += [f" {word} " for word in (*CLASSES, *EFFECTS)][::5]
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), st.sampled_from(SCRAPS)), max_size=3)


def mutated(path, edits):
    text = path.read_text()
    for place, length, scrap in edits:
        start = place * 7919 % len(text)
        text = text[:start] + scrap + text[start + length :]
    return Source(path.name, text)


@settings(max_examples=600)
@given(st.sampled_from(PATHS), EDITS, EDITS)
def test_mutated_text_loads_or_raises_our_own_error(path, game_edits, level_edits):
    game, level = mutated(path, game_edits), mutated(path.with_stem(f"{path.stem}_lvl0"), level_edits)
    try:
        state = Game(game, level).start(1)
    except HyperheurError as error:
        assert str(error).startswith((game.name, level.name))
    else:
        play_at_random(state, 1, 10)
        assert state.tick > 0


@given(st.integers(0, 10**6), st.integers(0, 20))
def test_a_pickled_state_goes_on_identically(seed, ticks):
    try:
        state = random_game(seed).start(seed)
    except HyperheurError:
        return
    play_at_random(state, seed, ticks)
    thawed = pickle.loads(pickle.dumps(state))
    assert thawed.game is not state.game
    for each in (state, thawed):
        play_at_random(each, seed, 15)
    assert (thawed.sprites().tolist(), thawed.score) == (state.sprites().tolist(), state.score)


def test_no_game_agent_or_template_reads_out_of_range():
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    command = [sys.executable, TESTS / "random_games.py", "500"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    counts = ast.literal_eval(result.stdout)
    assert result.stderr.count("overrun:") == 1, result.stderr  # the planted one
    assert [agent for agent in AGENTS if counts.get(agent, 0) < 2] == []
    assert counts["played"] > 300
    assert counts["evolved"] == 5
    assert counts["left the screen"] > 100
    assert (counts["at the cap"], counts["planted overruns noticed"]) == (10_001, 1)


def test_outgrowing_the_pool_is_an_error_that_leaves_the_state_as_it_was():
    flood = "coin floor > addTimer timer=1000 ftype=undoAll repeat=8000"
    rules = MAZE.replace("crate > Passive", "crate > Passive\n        floor > Immovable").replace(
        "c > coin", "c > coin floor"
    )
    state = make_game("A" + "c" * 17 + "g", rules.replace("avatar trap bat > killSprite", flood)).start()
    with pytest.raises(HyperheurError, match="limit of 65,536 moving sprites and timers"):
        state.advance(Action.NIL)
    assert (state.tick, len(state.sprites())) == (0, 36)


def test_a_tick_that_would_take_for_ever_is_an_error():
    chain = "bat bat > cloneSprite repeat=4\n        bat bat > undoAll"
    rules = MAZE.replace("b > bat", "b > bat bat").replace("bat > RandomNPC", "bat > Passive")
    with pytest.raises(HyperheurError, match="collisions in one tick"):
        make_game("Abg", rules.replace("avatar trap bat > killSprite", chain)).start().advance(Action.NIL)
