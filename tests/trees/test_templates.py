"""Each template against values worked out from one drawn level."""

import networkx as nx
import pytest
from support import MAZE, Bench, make_game, value_of

import hyperheur
from hyperheur import Action
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree

# The avatar is at (1, 1), facing right. Path lengths from it, worked out by hand:
#   statues (2,1) 1 and (5,1) 8;  coins (1,3) 2 and (4,3) 5;  crates (2,3) 3 and (6,3) 7
#   trap (3,3) 4;  goal (6,1) 9.  The ghost at (4,1) is hidden.
LEVEL = """
wwwwwwww
wAswhsgw
w.ww.w.w
wcotc.ow
wwwwwwww
"""
WORKED_OUT = {
    "score": 0,
    "tick": 0,
    "health": 7,
    "distance_between_types(coin, statue)": 1 + 2,  # centres (2.5, 3) and (3.5, 1)
    "distance_between_types(coin, bat)": 0,
    "nearby_npcs(1)": 0,
    "nearby_npcs(4)": 1,
    "nearby_npcs(5)": 2,
    "distance_from_corner(top_left)": 2,
    "distance_from_corner(bottom_right)": 6 + 3,
    "total(paths_from_movables(oldest(trap, 1)))": 1 + 3,
    "total(paths_from_movables(oldest(bat, 1)))": 0,
    "total(manhattan_distances(avatar, all_of(coin)))": 2 + 5,
    "maximum(manhattan_distances(nearest(statue, 2), all_in(movables)))": 5,
    "minimum(manhattan_distances(oldest(coin, 9), all_of(goal)))": 4,
    "total(manhattan_distances(nearest(coin, 1), all_of(goal)))": 7,
    "total(manhattan_distances(nearest(bat, 1), all_of(goal)))": 0,
    "facing_npc": 1,
    "resources_held": 0,
    "immovable_count": 1,
    "npc_count": 2,
    "last_action_was_use": 0,
    "touching_walls": 2,
    "minimum(paths_to_npcs)": 1,
    "maximum(paths_to_npcs)": 8,
    "total(paths_to_immovables)": 4,
    "total(paths_to_portals)": 9,
    "product(paths_to_resources)": 2 * 5,
    "quotient(paths_to_resources)": 2 / 5,
    "mean(paths_to_movables)": 5,
    "total(paths_to_shots)": 0,
    "path_to(goal)": 9,
    "path_to(coin)": 2,
    "path_to(bat)": 0,
    "path_to(wall)": 1 + 8 + 5,  # off the graph: Manhattan, plus width and height
    "effort_to_clear(coin)": 2 + 2 * (8 + 5),
    "distance_to(goal)": 5,
    "closeness(goal)": 1 / 6,
    "closeness(bat)": 0,
    "count(crate)": 2,
    "count(ghost)": 0,
    "visits": 1,
    "path_to_unvisited": 1,
    "effort_to_bring(crate, trap)": 1 + 3,
    "effort_to_bring(crate, bat)": 0,
    "line_of_fire(trap)": 2,
    "line_of_fire(goal)": 0,
    "effort_to_collect + danger": 0,  # nothing has been tried yet; see test_survey.py
    "1 if any_left(coin) and not any_left(bat) else 2": 1,
    "1 if avatar_is(goal) or health < 7 else 2": 2,
    "placed(crate, crate) + placed(crate, trap)": 2,  # The rest of these templates' cases are in test_arrangement.py.
    "beside(crate, coin) + 10 * beside(crate, wall)": 1 + 10 * (2 + 2),
    "stuck(crate, goal)": 1,  # the one in the corner
    "moves_to_bring(crate, trap)": 1 + 2 * (8 + 5),
    "moves_to_match(crate, trap)": 1,
    "path_to_unplaced(crate, trap)": 3,
    "path_to_push(crate, trap)": 2,
    "time_to_collision(statue)": 10,
    "first_while(holds_fewer(1), health, 2)": 7,
    "first_while(any_left(bat), health, 2)": 1002,
    "smaller(health, 3) * larger(2, npc_count + 2) / 8": 1.5,
}


def after(letters, level=LEVEL):
    state = make_game(level).start()
    for letter in letters:
        state.advance(Action.from_letter(letter))
    return state


@pytest.mark.parametrize(("formula", "expected"), WORKED_OUT.items())
def test_value_on_the_drawn_level(formula, expected):
    assert value_of(formula, after("")) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("letters", "formula", "expected"),
    [
        ("DDD", "resources_held + 10 * score + 100 * tick", 311),
        ("DDD", "path_to(coin)", 3),
        ("DDD", "(1 if holds_fewer(1) else 0) + (10 if holds_fewer(2) else 0)", 10),
        ("D", "facing_npc", -1),
        ("DD", "touching_walls", 2),
        ("X", "last_action_was_use", 1),
        ("XN", "last_action_was_use", 1),
        ("XD", "last_action_was_use", 0),
        ("DXN", "total(paths_to_shots)", 2),
        ("DXN", "total(paths_to_movables)", 3 + 7),
    ],
)
def test_value_after_some_moves(letters, formula, expected):
    assert value_of(formula, after(letters)) == expected


def test_score_after_simulates_and_counts_its_calls():
    state = after("X", "A...sg")
    assert [value_of(f"score_after({steps})", state) for steps in (1, 2, 3, 4)] == [0, 0, 5, 5]
    bench = Bench(state, "score_after(4)")
    bench.value()
    assert (bench.model.calls, state.score) == (4, 0)


def test_a_reachable_corner_is_measured_by_its_path():
    assert value_of("distance_from_corner(top_right)", after("", "Aw.\n..g")) == 4


def test_every_template_and_operator_has_a_worked_example():
    catalogue, names = load_primitive_set("default").catalogue, make_game(LEVEL).type_names
    used = {node.name for formula in WORKED_OUT for node in parse_tree(formula, catalogue, names)}
    assert set(catalogue) - used == {"score_after"}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        *(
            (f"{reduce}(paths_to_shots)", 0)
            for reduce in ("minimum", "maximum", "total", "mean", "product", "quotient")
        ),
        ("health / score", 1),
        ("quotient(manhattan_distances(oldest(coin, 2), all_of(coin)))", 3),
        ("1e9 * health * 1e9", 1e9),
        ("-1e9 * health - 1e9", -1e9),
        ("1 / 1e-320", 1e9),
    ],
)
def test_awkward_input_gives_a_defined_value(formula, expected):
    assert value_of(formula, after("")) == expected


def test_overflow_inside_a_list_stays_finite():
    state = after("", "A" + "c" * 400 + "g")
    assert value_of("product(paths_to_resources)", state) == 1e9
    assert value_of("product(manhattan_distances(oldest(coin, 400), all_of(coin)))", state) == 0


def test_walls_that_the_avatar_starts_on_are_floor():
    game = make_game("Awwg", MAZE.replace("g > goal", "g > wall goal\n        A > wall avatar"))
    assert value_of("path_to(goal)", game.start()) == 3


@pytest.mark.parametrize("name", ["vault", "roller", "picnic"])
def test_path_lengths_equal_networkx_astar(name):
    game = hyperheur.load_game(name, 2)
    state, catalogue = game.start(1), load_primitive_set("default").catalogue
    bench = Bench(state)
    start = (state.avatar.x // game.block_size, state.avatar.y // game.block_size)
    compared = 0
    for number in set(state.sprites()["type"].tolist()) - {0}:
        cells = [
            (x // game.block_size, y // game.block_size) for t, x, y, *_ in state.sprites().tolist() if t == number
        ]
        if all(cell in bench.model.graph and nx.has_path(bench.model.graph, start, cell) for cell in cells):
            tree = parse_tree(f"path_to({game.type_names[number]!r})", catalogue, game.type_names)
            bench.evaluator.load(tree)
            assert bench.value() == min(nx.astar_path_length(bench.model.graph, start, cell) for cell in cells)
            compared += 1
    assert compared >= 3


def test_paths_on_a_level_too_large_for_a_full_table():
    rows = ["." * 150 if row % 2 == 0 else ("w" * 149 + ".")[:: 1 if row % 4 == 1 else -1] for row in range(99)]
    state = after("", "\n".join(["A" + rows[0][1:], *rows[1:-1], "o" * 149 + "g"]))
    bench = Bench(state, "total(paths_from_movables(oldest(goal, 1))) + path_to(goal)")
    lengths = nx.single_source_shortest_path_length(bench.model.graph, (149, 98))
    assert bench.value() == sum(lengths[column, 98] for column in range(149)) + lengths[0, 0]
