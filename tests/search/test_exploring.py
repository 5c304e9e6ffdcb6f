"""What keeps gp-search from resting on luck, and a bad tree from stalling it."""

import math

import pytest
from support import MAZE, Bench, make_game
from test_deep_search import letters, played

from hyperheur import Action
from hyperheur.model.clock import Clock
from hyperheur.model.observation import Meter
from hyperheur.search import best_first
from hyperheur.search.beam import Beam
from hyperheur.search.exploring import Explorer
from hyperheur.search.pace import Pace
from hyperheur.search.plan_replay import PlanReplay

GAMBLE = MAZE.replace("avatar trap bat >", "trap avatar > spawn stype=statue prob=0.15\n        avatar statue >")
ENDLESS = MAZE.replace("limit=150", "limit=400")
# A lever sends a slow stone down a lane, and the gate at its end opens when it arrives.
LEVER = """
BasicGame square_size=10
    SpriteSet
        goal > Door
        gate > Immovable
        lever > Immovable
        stone > Passive
        rolling > Missile orientation=RIGHT speed=0.1
        avatar > MovingAvatar
    LevelMapping
        . >
        g > goal
        x > gate
        l > lever
        o > stone
    InteractionSet
        avatar wall gate EOS > stepBack
        avatar lever > transformToAll stype=stone stypeTo=rolling
        rolling gate > killBoth
        goal avatar > killSprite
    TerminationSet
        SpriteCounter stype=goal win=True
"""
LANE = "l.......\n....A...\nwwwwwww.\no......x\nwwwwwwwg"


def swept(level, shadows, seed, first_actions=frozenset(Action)):
    bench = Bench(make_game(level, GAMBLE).start(), "-path_to(crate)", seed=seed)
    beam, pace = Beam(*bench.parts, 0.9, longest=12), Pace(bench.model)
    beam.most_shadows = shadows
    pace.begin_move(meter := Meter(limit=20_000), Clock(math.inf))
    beam.sweep(pace, first_actions, len(Action), b"")
    assert meter.left >= 0
    values, plan = beam.action_values(), beam.best_plan()
    assert values[Action(plan[0])] == pytest.approx(max(values.values()))  # What `inspect` shows must explain the move.
    return letters(plan)


def test_shadows_take_the_long_way_round_what_one_lucky_future_walks_through():
    def crossings(shadows):
        return sum(swept("At.o\n....\nwwww\ngwww", shadows, seed).startswith("R") for seed in range(20))

    assert crossings(shadows=0) >= 12
    assert crossings(shadows=64) == 0


def test_lines_that_lose_shadows_go_on_if_all_do():
    assert len(swept("Attt\ntttt\nwwww\ngwww", 64, 1, {Action.RIGHT, Action.DOWN})) == 12


def test_the_explorer_prefers_a_rare_sprite_to_nearer_common_ones():
    def value(level):
        bench = Bench(make_game(level).start())
        return bench.model.value(Explorer())

    assert value("cc.A.....g\nc.........") == value("cc..A....g\nc.........") - 1


@pytest.mark.parametrize(("explore", "outcome"), [(True, "win"), (False, "loss")])
def test_a_tree_that_holds_the_avatar_back_gives_way_to_exploring(explore, outcome):
    level = f"oA{'.' * 40}g\n{'w' * 43}\n..b{'.' * 40}"
    referee = played(level, "-path_to(crate)", "600calls", ENDLESS, explore=explore)
    assert referee.outcome == outcome
    assert referee.state.tick > 100


def searched(settles):
    state = make_game(LANE, LEVER).start()
    bench = Bench(state)
    root, search = PlanReplay(bench.model), best_first.BestFirst(*bench.parts, 10**8)
    root.begin(b"", seed=1)
    search.begin(root.state, 1, expected_calls=10**5, counts_time=False, settles=settles)
    while search.search(97) == best_first.SEARCHING:
        pass
    for action in search.plan:
        state.advance(Action(action))
    assert (state.outcome, state.tick) == ("win", len(search.plan))
    return search.reach.states


def test_a_search_that_settles_wins_through_far_fewer_states():
    assert 5 * searched(settles=True) < searched(settles=False)


def test_a_replay_tells_how_long_the_scene_has_been_at_rest():
    replay = PlanReplay(Bench(make_game(LANE, LEVER).start()).model)
    to_the_lever = bytes([Action.UP, *[Action.LEFT] * 4, Action.DOWN])
    resting = []
    for wait in (30, 200, 210):
        replay.begin(to_the_lever + bytes(wait), seed=1)
        replay.play(10**6)
        resting.append(replay.steps_at_rest)
    assert resting[0] == 0
    assert resting[2] == resting[1] + 10 > 100
