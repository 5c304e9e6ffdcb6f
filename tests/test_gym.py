import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import MAZE, TESTS, write_game
from traces import read_episodes

from hyperheur import Action, HyperheurError
from hyperheur.gym import VGDLEnv
from hyperheur.vgdl.library import BUILT_IN, games_under


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", [*games_under(BUILT_IN), TESTS / "games/orbit.txt"], ids=str)
def test_gymnasiums_own_checks(game):
    check_env(gymnasium.make("hyperheur/VGDL-v0", game=game).unwrapped)


def test_the_observation_is_a_grid_of_visible_types(tmp_path):
    env = VGDLEnv(write_game(tmp_path, "wAc\nh.g"), render_mode="ansi")
    grid, _ = env.reset(seed=1)
    shown = {(env.game.type_names[number], column, row) for row, column, number in np.argwhere(grid)}
    assert shown == {("wall", 0, 0), ("avatar", 1, 0), ("coin", 2, 0), ("goal", 2, 1)}
    assert env.render().startswith("██@@")


def test_a_recorded_win_plays_out_through_the_environment():
    episode = next(e for e in read_episodes(TESTS / "traces/builtin/picnic.jsonl") if e["outcome"] == "win")
    env = VGDLEnv("picnic", episode["level"], render_mode="rgb_array")
    env.reset(seed=episode["seed"])
    first = env.render()
    steps = [env.step(env.actions.index(Action.from_letter(letter))) for letter in episode["actions"]]
    assert sum(reward for _, reward, *_ in steps) == episode["score"]
    assert [terminated for _, _, terminated, _, _ in steps] == [False] * (episode["ticks"] - 1) + [True]
    assert steps[-1][-1]["outcome"] == "win"
    assert first.shape[2] == 3
    assert (first != env.render()).any()


def test_a_saved_state_goes_on_identically_in_another_environment():
    env, other = VGDLEnv("picnic"), VGDLEnv("picnic")
    env.reset(seed=3)
    env.step(1)
    saved = pickle.dumps(env.save_state())
    expected = [env.step(2)[0] for _ in range(20)]
    other.restore_state(pickle.loads(saved))
    assert np.array_equal([other.step(2)[0] for _ in range(20)], expected)
    with pytest.raises(HyperheurError, match="another game"):
        VGDLEnv("vault").restore_state(pickle.loads(saved))


@pytest.mark.parametrize(
    ("timeout", "ending"),
    [
        ("limit=2001 win=True", (False, True, "loss")),
        ("limit=2000 win=False", (True, False, "loss")),
        ("limit=2000 win=True", (True, False, "win")),
    ],
)
def test_only_the_cap_on_ticks_truncates(timeout, ending, tmp_path):
    env = VGDLEnv(write_game(tmp_path, "A.g", MAZE.replace("limit=150 win=False", timeout)))
    env.reset()
    nil = env.actions.index(Action.NIL)
    assert not any(any(env.step(nil)[2:4]) for _ in range(2000))
    *_, terminated, truncated, info = env.step(nil)
    assert (terminated, truncated, info["outcome"]) == ending


def test_reset_changes_to_a_level_of_the_same_shape(tmp_path):
    env = VGDLEnv(write_game(tmp_path, "A.g"), render_mode="ansi")
    (tmp_path / "maze_lvl1.txt").write_text("g.A")
    (tmp_path / "maze_lvl2.txt").write_text("A..g")
    first, _ = env.reset(options={})
    second, _ = env.reset(options={"level": np.int64(1)})
    assert np.array_equal(second, first[:, ::-1])
    assert env.render().rstrip().endswith("@@")
    for options, cause in [
        ({"level": 2}, "shape"),
        ({"level": 3}, "no level 3"),
        ({"level": 1.5}, "a number or a file"),
        ({"level": 0, "speed": 2}, "no option 'speed'"),
    ]:
        with pytest.raises(HyperheurError, match=cause):
            env.reset(options=options)
    assert np.array_equal(env.reset()[0], second)
