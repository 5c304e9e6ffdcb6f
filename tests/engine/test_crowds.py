"""The short cuts for crowds, piles and masks of types change nothing in play."""

import random

import pytest
from random_games import random_game
from support import MAZE, make_game

from hyperheur import Action, HyperheurError
from hyperheur.engine import tables

NO_CROWDS = 40_000
PILES = """
BasicGame square_size=10
    SpriteSet
        ball > Missile orientation=RIGHT
        post > Passive
        avatar > MovingAvatar
    LevelMapping
        . >
        p > ball ball ball ball post post post
    InteractionSet
        ball post > {effect} scoreChange=1
"""


def history(game, seed):
    generator, state, seen = random.Random(seed), game.start(seed), []
    while not state.outcome and state.tick < 40 and len(state.packed) < 50_000:
        state.advance(generator.choice(list(Action)))
        seen.append((state.score, state.sprites().tobytes()))
    return seen


@pytest.mark.filterwarnings("ignore")  # Random games are full of harmless mistakes.
def test_random_games_play_the_same_with_and_without_crowds(monkeypatch):
    compared = 0
    for seed in range(300):
        monkeypatch.setattr(tables, "CROWD_SIZE", NO_CROWDS)
        try:
            expected = history(random_game(seed), seed)
        except HyperheurError:
            continue
        monkeypatch.setattr(tables, "CROWD_SIZE", 1)
        assert history(random_game(seed), seed) == expected, f"game {seed}"
        compared += 1
    assert compared > 100


@pytest.mark.parametrize(("effect", "meetings"), [("reverseDirection", 24), ("killSprite", 8), ("turnAround", 8)])
def test_each_of_a_pile_meets_the_other_pile_until_it_dies_or_leaves(effect, meetings):
    state = make_game("A.p.p\n.....\n.....", PILES.format(effect=effect)).start()
    state.advance(Action.NIL)
    assert state.score == meetings


def test_more_types_than_a_mask_has_bits_play_as_few_do():
    level = ["wwwwwwwwww", "wA.c.b.s.w", "w.b..o.tbw", "w..c.b..gw", "wwwwwwwwww"]

    def sprites_by_name(extra_types):
        names = [f"extra{number}" for number in range(extra_types)]
        declared = "".join(f"\n        {name} > Missile orientation=DOWN speed=0.1" for name in names)
        rules = MAZE.replace("SpriteSet", f"SpriteSet{declared}").replace("g > goal", f"g > goal {' '.join(names)}")
        rules = rules.replace("InteractionSet", "InteractionSet\n        extra0 wall > reverseDirection")
        game, seen = make_game("\n".join(level), rules), []
        for seed in range(10):
            generator, state = random.Random(seed), game.start(seed)
            while not state.outcome:
                state.advance(generator.choice(list(Action)))
                named = [(game.type_names[kind], x, y) for kind, x, y, *_ in state.sprites().tolist()]
                seen.append((state.score, [each for each in named if each[0] not in names[1:]]))
        return seen

    assert sprites_by_name(1) == sprites_by_name(62) == sprites_by_name(150)
