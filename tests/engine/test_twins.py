"""Terrain that transformToAll turns into a twin plays as it would in the pool."""

import random

import pytest
from support import make_game, value_of

from hyperheur import Action
from hyperheur.engine.terrain import Terrain

SEASONS = """
BasicGame square_size=10
    SpriteSet
        pond > Immovable healthPoints=3
        ice > Immovable
        snow > Immovable
        reed > Immovable
        winter > Immovable
        summer > Immovable
        duck > RandomNPC speed=0.5
        fox > PathAltChaser stype1=ice stype2=ice cooldown=3
        avatar > MovingAvatar speed=0.5
    LevelMapping
        . >
        p > pond
        r > pond reed
        + > winter
        - > summer
        * > winter summer
        d > duck
        f > fox
    InteractionSet
        avatar EOS ice > stepBack
        duck EOS pond > stepBack
        avatar winter > transformToAll stype=pond stypeTo=ice
        avatar summer > transformToAll stype=ice stypeTo=pond
        {line}
"""
LEVEL = "p.d..p\n.+A.-r\npf*d.p"
LINES = [
    "",
    "ice duck > killSprite scoreChange=1",
    "reed ice > killSprite scoreChange=1",
    "duck ice > flipDirection",
    "ice duck > transformTo stype=duck\n        duck fox > subtractHealthPoints scoreChange=1",
    "duck summer > transformToAll stype=ice stypeTo=snow\n        duck winter > transformToAll stype=snow stypeTo=pond",
    "duck pond > transformToAll stype=ice stypeTo=pond scoreChange=1",
    "duck winter > addTimer timer=3 ftype=transformToAll stype=ice stypeTo=pond",
    "duck TIME > transformToAll stype=pond stypeTo=ice timer=7 repeating=True",
    "duck summer > spawn stype=ice",
    "duck winter > transformToAll stype=pond stypeTo=snow",
    "fox pond > flipDirection scoreChange=1",
]


def history(line, seed):
    generator, state, seen = random.Random(seed), make_game(LEVEL, SEASONS.format(line=line)).start(seed), []
    while state.tick < 80 and len(state.sprites()) < 500:
        action = generator.choice(list(Action))
        events = state.events_of(action)
        state.advance(action)
        seen.append((state.score, events, state.sprites().tolist()))
    return seen


@pytest.mark.parametrize("line", LINES)
def test_twins_change_nothing_in_play(line, monkeypatch):
    with_twins = [history(line, seed) for seed in range(12)]
    monkeypatch.setattr(Terrain, "_keeps_terrain", lambda *_: False)
    assert [history(line, seed) for seed in range(12)] == with_twins


def test_templates_read_twins_as_they_read_the_pool(monkeypatch):
    formula = "path_to(ice) + 10 * count(ice) + 100 * beside(duck, ice) + 1000 * moves_to_bring(duck, pond)"

    def values():
        generator, state = random.Random(1), make_game(LEVEL, SEASONS.format(line=LINES[1])).start(1)
        for action in [Action.LEFT, *generator.choices(list(Action), k=60)]:
            state.advance(action)
            yield value_of(formula, state)

    with_twins = list(values())
    monkeypatch.setattr(Terrain, "_keeps_terrain", lambda *_: False)
    assert list(values()) == with_twins
    assert any(value % 100 for value in with_twins)


@pytest.mark.parametrize(("level", "result"), [("A+pppp", "ice"), ("A*pppp", "pond")])
def test_a_state_does_not_grow_when_its_terrain_is_transformed(level, result):
    game = make_game(level, SEASONS.format(line=""))
    state = game.start()
    state.advance(Action.RIGHT)
    assert (state.sprites()["type"] == game.type_names.index(result)).sum() == 4
    assert len(state.packed) == len(game.start().packed)
