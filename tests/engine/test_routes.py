"""Path chasers step as Java's search says, and a crowd of them does not pay for a search each."""

import random

import pytest
from support import make_game

from hyperheur import Action

RULES = """
BasicGame square_size=16 obs=wall
    SpriteSet
        hound > PathChaser stype=avatar cooldown={}
    LevelMapping
        h > hound
        . >
    InteractionSet
        avatar wall EOS > stepBack
    TerminationSet
        Timeout limit=99 win=True
"""


def javas_step(free, start, goal):
    """Java's search, word for word: a binary heap that is keyed on distance alone."""
    heap, seen = [(0, start)], {start: start}
    while heap and goal not in seen:
        (distance, cell), last, place = heap[0], heap.pop(), 0
        while (child := 2 * place + 1) < len(heap):
            child += child + 1 < len(heap) and heap[child + 1][0] < heap[child][0]
            if last[0] <= heap[child][0]:
                break
            heap[place], place = heap[child], child
        if heap:
            heap[place] = last
        for dx, dy in ((0, -1), (0, 1), (-1, 0), (1, 0)):
            if (near := (cell[0] + dx, cell[1] + dy)) in free and near not in seen:
                seen[near] = seen[cell] if distance else near
                heap.append((distance + 1, near))
    return seen.get(goal, start)


def hounds_of(state):
    sprites = state.sprites()
    return [(x // 16, y // 16) for kind, x, y, *_ in sprites.tolist() if state.game.type_names[kind] == "hound"]


@pytest.mark.parametrize("seed", range(12))
def test_a_crowd_breaks_ties_as_java_does(seed):
    draw = random.Random(seed)
    columns, rows = draw.randint(2, 30), draw.randint(2, 30)
    grid = [draw.choices("wh.", (seed % 4, 1, 6), k=columns) for _ in range(rows)]
    grid[rows // 2][columns // 2] = "A"
    free = {(x, y) for y, row in enumerate(grid) for x, letter in enumerate(row) if letter != "w"}
    game = make_game("\n".join(map("".join, grid)), RULES.format(0))
    for _ in range(2):  # The second game meets what the first has remembered.
        state = game.start()
        for _ in range(8):
            before, last = hounds_of(state), state.avatar
            action = draw.choice([Action.UP, Action.DOWN, Action.LEFT, Action.RIGHT])
            state.advance(action)
            # Hounds move before a wall sends the avatar back, and have no path into a wall.
            is_blocked = (last.x, last.y) == (state.avatar.x, state.avatar.y)
            goal = None if is_blocked else (state.avatar.x // 16, state.avatar.y // 16)
            assert hounds_of(state) == [javas_step(free, hound, goal) for hound in before]


def effort_of_a_tick(level, cooldown=0):
    game = make_game(level, RULES.format(cooldown))
    game.start().advance(Action.NIL)
    return game.rules.record["work"]["route_effort"]


def test_a_crowd_with_no_ties_shares_one_flood():
    one, crowd = ("A" + "." * (900 - count) + "h" * count + "\n" + "w" * 901 for count in (1, 300))
    assert 0 < effort_of_a_tick(crowd) < 2 * effort_of_a_tick(one)


def test_chasers_that_are_cooling_down_seek_no_path():
    assert effort_of_a_tick("A...\n..hh", cooldown=4) == 0
