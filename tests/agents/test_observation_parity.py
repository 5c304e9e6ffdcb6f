"""A user's agent can get everything that the built-in agents and templates read."""

import inspect
import math
import random
from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from support import write_game

import hyperheur
from hyperheur import Agent, plugin
from hyperheur.model import keys
from hyperheur.model.forward_model import ForwardModel, Memory
from hyperheur.model.observation import Meter
from hyperheur.model.records import CONTACT_STATISTICS, IMPASSABLE

LEVEL = "wwwwwwwww\nwA.c.t.bw\nwcs.w..hw\nw..ow..gw\nwwwwwwwww"
TYPE = {"goal": 2, "trap": 3, "coin": 4, "crate": 5, "bat": 6}


def of_type(seen, name):
    return seen.sprites()[seen.sprites()["type"] == TYPE[name]]


def npcs(seen):
    return seen.sprites()[seen.sprites()["category"] == plugin.NPCS]


def cell(seen, sprite):
    return tuple(int(pixel + seen.block_size // 2) // seen.block_size for pixel in (sprite.x, sprite.y))


def to_goal(seen):
    return seen.path_length(cell(seen, seen.avatar), cell(seen, of_type(seen, "goal")[0]))


def least_visited(seen):
    free = np.argwhere(seen.cell_costs() == 0)
    return min(seen.path_length(cell(seen, seen.avatar), (x, y)) + 2 * seen.visits()[x, y] for x, y in free)


def cost(seen, x, y):
    is_inside = 0 <= x < seen.size[0] and 0 <= y < seen.size[1]
    return min(seen.cell_costs()[x, y], IMPASSABLE) if is_inside else IMPASSABLE


def moves(seen, name, start, target):
    """From one cell to another, as a type has been seen to move."""
    statistics, graph = seen.contact_statistics()[TYPE[name]], nx.DiGraph()
    for x, y in np.argwhere(seen.cell_costs() < math.inf).tolist():
        for bit, (dx, dy) in enumerate([(0, -1), (-1, 0), (0, 1), (1, 0)]):
            is_pushed = (statistics.is_pushed or not statistics.directions) and not cost(seen, x - dx, y - dy)
            if (is_pushed or statistics.directions >> bit & 1) and cost(seen, x + dx, y + dy) < IMPASSABLE:
                graph.add_edge((x, y), (x + dx, y + dy))
    graph.add_node(start)
    return nx.single_source_shortest_path_length(graph, start).get(target, 2 * sum(seen.size))


def bats_matched_to_coins(seen):
    bats, coins = ([cell(seen, sprite) for sprite in of_type(seen, name)] for name in ("bat", "coin"))
    costs = np.array([[moves(seen, "bat", bat, coin) for coin in coins] for bat in bats])
    return costs[linear_sum_assignment(costs)].sum()


def tick_after_a_step(seen):
    future = seen.copy()
    future.advance(hyperheur.Action.NIL)
    return future.tick


# For each function of hyperheur.plugin that reads the game: a template's use of it, and the same from an observation.
ME, DOOR = "avatar_of(view)", "first_of(view, 2)"
READINGS = {
    "advance": ("tick_after_a_step(view)", tick_after_a_step),
    "imagine": ("tick_of(imagine(view))", lambda seen: seen.copy().tick),
    "avatar_facing": ("avatar_facing(view)[1]", lambda seen: seen.avatar.orientation[1]),
    "avatar_health": ("avatar_health(view)", lambda seen: seen.avatar.health),
    "avatar_holds": ("avatar_holds(view, 4)", lambda seen: seen.avatar.resources.get(4, 0)),
    "avatar_holds_in_all": ("avatar_holds_in_all(view)", lambda seen: sum(seen.avatar.resources.values())),
    "avatar_of": (f"position_of(view, {ME})[1]", lambda seen: seen.avatar.y / seen.block_size),
    "category_of": (f"category_of(view, {DOOR})", lambda seen: of_type(seen, "goal")[0].category),
    "cell_of": (f"cell_of(view, {ME})[0]", lambda seen: cell(seen, seen.avatar)[0]),
    "cheapest_matching": ("cheapest_matching(view, 6, 4)", bats_matched_to_coins),
    "cost_of_cell": ("cost_of_cell(view, 5, 1) + cost_of_cell(view, 0, 0)", lambda seen: cost(seen, 5, 1) + IMPASSABLE),
    "count_in": ("count_in(view, NPCS)", lambda seen: len(npcs(seen))),
    "count_of": ("count_of(view, 4)", lambda seen: len(of_type(seen, "coin"))),
    "first_in": ("type_of(view, first_in(view, PORTALS))", lambda seen: of_type(seen, "goal")[0].type),
    "first_of": (f"cell_of(view, {DOOR})[0]", lambda seen: cell(seen, of_type(seen, "goal")[0])[0]),
    "has_lost": ("has_lost(view)", lambda seen: seen.outcome == "loss"),
    "has_won": ("has_won(view)", lambda seen: seen.outcome == "win"),
    "is_harmful": ("is_harmful(view, 3)", lambda seen: seen.contact_statistics()[3].harms > 0.5),
    "is_in_cell": ("is_in_cell(view, 4, 3, 1)", lambda seen: seen.grid()[3, 1, 4] > 0),
    "is_in_play": (f"is_in_play(view, {DOOR})", lambda seen: of_type(seen, "goal")[0].id in seen.sprites()["id"]),
    "is_rewarding": ("is_rewarding(view, 4)", lambda seen: seen.contact_statistics()[4].pays > 0.5),
    "last_successful_action": ("last_successful_action(view)", lambda seen: seen.last_successful_action),
    "level_size": ("level_size(view)[0]", lambda seen: seen.size[0]),
    "manhattan": (
        f"manhattan(view, {ME}, {DOOR})",
        lambda seen: (abs(seen.avatar.x - 70) + abs(seen.avatar.y - 30)) / seen.block_size,
    ),
    "movable_in_cell": ("movable_in_cell(view, 3, 3)", lambda seen: of_type(seen, "crate")[0].type),
    "moves_by_itself": ("moves_by_itself(view, 6, 0, 1)", lambda seen: seen.contact_statistics()[6].directions & 4 > 0),
    "moves_to_nearest": ("moves_to_nearest(view, 5, 6, 3, 2)", lambda seen: moves(seen, "crate", (6, 3), (7, 3))),
    "next_in": ("next_in(view, first_in(view, NPCS)) != NOBODY", lambda seen: len(npcs(seen)) > 1),
    "next_of": ("next_of(view, first_of(view, 4)) != NOBODY", lambda seen: len(of_type(seen, "coin")) > 1),
    "path_length": (f"path_length(view, {ME}, {DOOR})", to_goal),
    "path_to_cell": (f"path_to_cell(view, {ME}, 7, 3)", to_goal),
    "path_to_least_visited": ("path_to_least_visited(view, 2)", least_visited),
    "path_to_nearest": (f"path_to_nearest(view, {ME}, 2)", to_goal),
    "position_of": (f"position_of(view, {ME})[0]", lambda seen: seen.avatar.x / seen.block_size),
    "score_of": ("score_of(view)", lambda seen: seen.score),
    "speed_seen": ("speed_seen(view, 6)", lambda seen: seen.contact_statistics()[6].speed),
    "tick_of": ("tick_of(view)", lambda seen: seen.tick),
    "type_count": ("type_count(view)", lambda seen: seen.grid().shape[2]),
    "type_of": (f"type_of(view, {ME})", lambda seen: seen.avatar.type),
    "visits_to": ("visits_to(view, 1, 1)", lambda seen: seen.visits()[1, 1]),
}


def inventory(seen):
    return seen.avatar.type, tuple(seen.avatar.resources.items())


def pose(seen):
    return seen.avatar.x, seen.avatar.y, seen.avatar.orientation


def avatar(seen):
    has_fired = seen.last_successful_action == hyperheur.Action.USE
    return inventory(seen), pose(seen), seen.score, seen.avatar.health, seen.avatar.alive, seen.avatar.speed, has_fired


def scene(seen):
    return tuple(sorted(seen.sprites()[["type", "x", "y"]][seen.sprites()["category"] != plugin.AVATARS].tolist()))


# For each key of a state: what it is a hash of. `state_key` joins the others, and `Observation.key` gives it.
KEYS = {
    "inventory_key": inventory,
    "pose_key": pose,
    "avatar_key": avatar,
    "census_key": lambda seen: tuple(np.bincount(seen.sprites()["type"])),
    "scene_key": scene,
    "state_key": lambda seen: (scene(seen), avatar(seen)),
}
# For each part of the built-in agents' memory: whether an observation gives the same.
MEMORY = {
    "visits": lambda seen, own: (seen.visits().T.ravel() == own).all(),
    "seen_types": lambda seen, own: tuple(np.flatnonzero(seen.contact_statistics()["seen"])) == own,
    "cell_costs": lambda seen, own: (np.minimum(seen.cell_costs().T.ravel(), IMPASSABLE) == own).all(),
    "contact_statistics": lambda seen, own: all(
        (seen.contact_statistics()[name] == np.frombuffer(own, CONTACT_STATISTICS)[name]).all()
        for name in set(CONTACT_STATISTICS.names) - {"known"}
    ),
}


def functions_of(parameter, names, module):
    """The public ones that take a parameter of this type."""
    found = {name: getattr(module, name) for name in names if not name.startswith("_")}
    functions = {name: value for name, value in found.items() if inspect.isfunction(value)}
    return {name: value for name, value in functions.items() if parameter in inspect.get_annotations(value).values()}


def write_probe():
    """One template, whose argument chooses the reading."""
    cases = "".join(
        f"    if n == {n}:\n        return 1.0 * ({use})\n" for n, (use, _) in enumerate(READINGS.values(), 1)
    )
    Path("probe.py").write_text(
        "from hyperheur.plugin import *\n"
        "@kernel\ndef tick_after_a_step(view: View) -> int:\n"
        "    future = imagine(view)\n    advance(future, 0)\n    return tick_of(future)\n"
        f"@template\ndef probe(view: View, n: Rank) -> float:\n{cases}    return 0.0\n"
    )
    Path("probe.toml").write_text('extends = "minimal"\nplugins = ["probe.py"]')


class Reader(Agent):
    """Compares what it can ask for with what templates, keys and a built-in agent's own model give."""

    def __init__(self, probes):
        self.probes, self.values, self.keys = probes, {name: set() for name in READINGS}, set()

    def start(self, observation, clock):
        self.model = ForwardModel(observation, 0, surveys=True)

    def act(self, observation, clock):
        self.model.observe(observation._metered_by(Meter()))
        for name, (_, read) in READINGS.items():
            self.values[name].add(value := self.probes[name](observation))
            assert value == pytest.approx(float(read(observation))), name
        for name, is_same in MEMORY.items():
            assert is_same(observation, getattr(self.model.memory, name)), name
        safe = []
        for action in observation.actions:
            future = observation.copy()
            future.advance(action)
            self.keys.add((KEYS["state_key"](future), future.key))
            safe += [] if future.outcome else [action]
        return random.choice(safe or observation.actions)


def test_a_users_agent_can_get_everything_that_the_built_in_ones_read(tmp_path):
    assert set(READINGS) == set(functions_of(plugin.View, plugin.__all__, plugin))
    own = [name for name, value in vars(keys).items() if getattr(value, "__module__", None) == keys.__name__]
    assert set(KEYS) == set(functions_of(keys.SimState, own, keys))
    assert set(MEMORY) == {field.name for field in fields(Memory)}

    path = write_game(tmp_path, LEVEL)
    game = hyperheur.load_game(path)
    assert all(game.type_names[number] == name for name, number in TYPE.items())
    write_probe()
    probes = {name: hyperheur.load_heuristic(f"probe({n})", game, "probe.toml") for n, name in enumerate(READINGS, 1)}
    reader = Reader(probes)
    hyperheur.play(path, [0, 0], agent=reader, budget="200calls", seed=1)

    assert all(1.0 in reader.values[name] for name in ("is_harmful", "is_rewarding", "avatar_holds"))
    assert all(1.0 in reader.values[name] for name in ("moves_by_itself", "speed_seen"))
    assert math.inf not in reader.values["path_length"]
    seen, hashed = zip(*reader.keys, strict=True)
    assert len(set(seen)) == len(set(hashed)) == len(reader.keys) > 50
