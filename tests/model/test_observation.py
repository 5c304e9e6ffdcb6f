"""What an observation gives besides the state's plain fields: the grid, events, seeds and paths."""

import gc
import math
import pickle
import random
from itertools import pairwise
from types import FunctionType, ModuleType

import networkx as nx
import numpy as np
import pytest
from support import MAZE, Bench, make_game, observe, write_game

import hyperheur
from hyperheur import Action, Agent, State

ROOM = "wwwwwww\nwAc..bw\nwc.w.hw\nw..wg.w\nwwwwwww"


def plain_grid(seen):
    """GVGAI's rule, word for word."""
    (columns, rows), block, grid = seen.size, seen.block_size, np.zeros_like(seen.grid())
    dead = [] if seen.avatar.alive else [(seen.avatar.type, seen.avatar.x, seen.avatar.y)]
    for kind, x, y in seen.sprites()[["type", "x", "y"]].tolist() + dead:
        column, row = int(x / block), int(y / block)
        if 0 <= column < columns and 0 <= row < rows:
            for right in range(1 + (x > 0 and x % block > 0 and column + 1 < columns)):
                for down in range(1 + (y > 0 and y % block > 0 and row + 1 < rows)):
                    grid[column + right, row + down, kind] += 1
    return grid


@pytest.mark.parametrize("name", ["squall", "picnic", "lowtide", "drift"])
def test_the_grid_follows_javas_rule(name):
    drift = MAZE.replace("bat > RandomNPC", "bat > RandomNPC speed=0.3").replace("bat wall EOS > stepBack", "")
    game = make_game("b..b\n.Ah.\nb.gb", drift) if name == "drift" else hyperheur.load_game(name)
    seen, generator = observe(game.start()), random.Random(1)
    while seen.actions and seen.tick < 150:
        seen.advance(generator.choice(seen.actions) if name != "drift" else Action.NIL)
        assert (seen.grid() == plain_grid(seen)).all()


def test_the_grid_holds_a_dead_avatar():
    seen = observe(make_game("Atg").start())
    seen.advance(Action.RIGHT), seen.advance(Action.RIGHT)
    assert (seen.outcome, seen.grid().shape[:2], seen.grid()[1, 0, seen.avatar.type]) == ("loss", (3, 1), 1)


def test_the_health_limit_is_the_avatars():
    game = make_game("Ag", MAZE.replace("healthPoints=7", "healthPoints=7 limitHealthPoints=12"))
    assert observe(game.start()).health_limit == 12


class Keeper(Agent):
    def __init__(self):
        self.seen = []

    def act(self, observation, clock):
        self.seen.append(observation)
        return random.choice(observation.actions)

    def end(self, observation):
        self.seen.append(observation)


def test_events_are_the_real_games_and_then_the_copys_own_without_hidden_sprites(tmp_path):
    rules = MAZE.replace("avatar trap bat > killSprite", "avatar ghost > stepBack")
    keeper = Keeper()
    run = hyperheur.play(
        write_game(tmp_path, "wwwww\nwAchw\nwchhw\nwwwww\ng", rules), agent=keeper, seed=1, budget="9calls"
    )
    states, ghost = run.states(), run.type_names.index("ghost")
    real = [event for state, after in pairwise(states) for event in state.events_of(after.last_action)]
    assert any(event.passive_type == ghost for event in real)
    for seen in keeper.seen:
        assert list(seen.events()) == [e for e in real if e.tick < seen.tick and e.passive_type != ghost]

    seen = keeper.seen[50]
    before, future = seen.events(), seen.copy()
    for _ in range(4):
        future.advance(Action.UP)
    later = future.copy().events()
    assert later == future.events() != before == later[: len(before)] == seen.events()
    assert (later[-1].tick, later[-1].passive_type) == (53, 0)


def test_no_real_state_can_be_reached_and_the_history_is_not_pickled(tmp_path):
    keeper = Keeper()
    run = hyperheur.play(write_game(tmp_path, ROOM), agent=keeper, seed=1, budget="9calls")
    real, last = {state.packed for state in run.states()}, keeper.seen[-1]
    met, pending = {}, [last]
    while pending:
        item = pending.pop()
        if id(item) not in met and not isinstance(item, type | ModuleType | FunctionType):
            met[id(item)] = item
            pending += gc.get_referents(item)
    assert not real & {item.packed for item in met.values() if isinstance(item, State)}
    sent = pickle.loads(pickle.dumps(last))
    assert last.events()
    assert (sent.events(), sent.key) == ((), last.key)


def test_a_reseeded_observation_and_its_copies_follow_from_the_seed():
    game = make_game("b......\n.......\n.......\nwwwwwww\nA.....g")

    def course(seen):
        return [seen.advance(Action.NIL) or seen.key for _ in range(30)]

    def courses(seed, start):
        seen = observe(game.start(), start)
        seen.reseed(seed)
        return [course(each) for each in (seen.copy(), seen.copy(), seen)]

    assert courses(7, start=1) == courses(7, start=2) != courses(-7, start=1)
    assert len({tuple(each) for each in courses(7, start=1)}) == 3


def test_path_lengths_equal_networkx_and_cost_no_calls():
    state = make_game(ROOM).start()
    seen, graph = observe(state), Bench(state).model.graph
    assert all(seen.path_length(a, b) == nx.astar_path_length(graph, a, b) for a in graph for b in graph)
    assert [seen.path_length((1, 1), cell) for cell in [(0, 0), (-1, 1), (7, 1), (1, 10**30)]] == [math.inf] * 4
    assert seen.meter.calls == 0
