"""Episodes recorded from the Java engine, and the check that ours plays them the same."""

import json
import zlib

import numpy as np

import hyperheur
from hyperheur import Action


def read_episodes(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def digester(game):
    checksums = np.array([zlib.crc32(name.encode()) for name in game.type_names], np.uint32)

    def digest(state):
        sprites = np.asarray(state.sprites())
        h = (checksums[sprites["type"]] * 1000003 + sprites["x"].view("u4")) * 1000003 + sprites["y"].view("u4")
        h = (h ^ (h >> 15)) * 0x2C1B3C6D
        return int((h ^ (h >> 12)).sum(dtype=np.uint32))

    return digest


def assert_plays_as_recorded(episode, folder):
    game = hyperheur.load_game(folder / episode["game"], folder / episode["level"])
    digest, changes = digester(game), dict(episode["scores"])
    state, score = game.start(episode["seed"]), 0
    where = f"{episode['level']} seed {episode['seed']}"
    assert digest(state) == episode["digests"][0], f"{where}: the level as loaded"
    for tick, letter in enumerate(episode["actions"], start=1):
        assert state.outcome is None, f"{where}: ended before action {tick}"
        state.advance(Action.from_letter(letter))
        score = changes.get(tick, score)
        assert digest(state) == episode["digests"][tick], f"{where}: sprites after action {tick}"
        assert state.score == score, f"{where}: score after action {tick}"
    assert (state.outcome or "unfinished", state.tick) == (episode["outcome"], episode["ticks"]), where
