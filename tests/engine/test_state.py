import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import MAZE, SHARED, TESTS, make_game, needs_shared

import hyperheur
from hyperheur import Action
from hyperheur.vgdl.library import BUILT_IN, games_under

OWN_GAMES = [path for folder in (BUILT_IN, TESTS / "games") for (path,) in games_under(folder).values()]


def snapshot(state):
    return state.tick, state.score, state.outcome, state.avatar, state.sprites().tolist()


def play(state, actions):
    history = []
    for action in actions:
        state.advance(action)
        history.append(snapshot(state))
    return history


def assert_copies_are_independent(game):
    generator = random.Random(1)
    actions = generator.choices(list(Action), k=60)
    undisturbed = play(game.start(5), actions)

    state = game.start(5)
    play(state, actions[:20])
    twin, thawed, before = state.copy(), pickle.loads(pickle.dumps(state)), snapshot(state)
    play(state.copy(), generator.choices(list(Action), k=40))
    assert snapshot(state) == before
    for each in (twin, thawed, state):
        assert play(each, actions[20:]) == undisturbed[20:]


@pytest.mark.parametrize("path", OWN_GAMES, ids=lambda path: path.stem)
def test_copies_and_pickles_go_on_like_the_original_and_never_change_it(path):
    assert_copies_are_independent(hyperheur.load_game(path))


@needs_shared
def test_copies_of_gvgai_games_are_independent():
    for name, (path,) in games_under(SHARED / "games/gridphysics").items():
        if name != "invest":
            assert_copies_are_independent(hyperheur.load_game(path))


def test_a_pickled_state_is_small_and_goes_on_in_a_fresh_process():
    state = hyperheur.load_game("picnic").start(3)
    play(state, [Action.LEFT] * 10)
    frozen = pickle.dumps(state)
    script = (
        "import pickle, sys; s = pickle.loads(sys.stdin.buffer.read())\n"
        "for _ in range(30): s.advance(1)\n"
        "print(s.sprites().tolist())"
    )
    printed = subprocess.run([sys.executable, "-c", script], input=frozen, capture_output=True, check=True).stdout
    assert printed.decode().strip() == str(play(state, [Action.UP] * 30)[-1][-1])
    assert len(frozen) < 20_000


def test_threads_can_share_a_game():
    game, actions = hyperheur.load_game("squall"), [Action.NIL] * 200
    alone = [play(game.start(seed), actions) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda seed: play(game.start(seed), actions), range(4))) == alone


def test_the_documented_attributes():
    game = make_game("Acg")
    state = game.start(seed=1)
    assert (state.tick, state.score, state.outcome) == (0, 0, None)
    assert [(game.type_names[s["type"]], s["x"], s["y"]) for s in state.sprites()] == [
        ("avatar", 0, 0),
        ("goal", 20, 0),
        ("coin", 10, 0),
    ]
    state.advance(Action.RIGHT)
    assert (state.score, state.avatar.resources) == (1, {game.type_names.index("coin"): 1})
    play(state, [Action.RIGHT] * 3)
    assert (state.tick, state.outcome, state.actions) == (2, "win", ())


@pytest.mark.parametrize(
    ("avatar_class", "letters", "reached"),
    [
        ("MovingAvatar", "LRDUN", (20, 20)),
        ("HorizontalAvatar", "LRN", (20, 10)),
        ("VerticalAvatar", "UDN", (10, 20)),
        ("NullAvatar", "N", (10, 10)),
    ],
)
def test_an_action_that_the_avatar_lacks_is_nil(avatar_class, letters, reached):
    state = make_game("...\n.A.\ng..", MAZE.replace("ShootAvatar stype=dart", avatar_class)).start()
    assert "".join(action.letter for action in state.actions) == letters
    play(state, [Action.RIGHT, Action.DOWN])
    assert (state.avatar.x, state.avatar.y) == reached


@pytest.mark.parametrize("action", [6, -1, "UP", None, 1.5])
def test_a_value_that_is_no_action_is_refused(action):
    with pytest.raises(ValueError, match="not an Action"):
        make_game("Ag").start().advance(action)


def test_a_game_with_no_end_is_lost_after_2001_ticks():
    state = make_game("Ag", MAZE.replace("Timeout limit=150 win=False", "")).start()
    while not state.outcome:
        state.advance(Action.NIL)
    assert (state.tick, state.outcome) == (2001, "loss")
