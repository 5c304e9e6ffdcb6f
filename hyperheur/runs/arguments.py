"""Checking the arguments that several calls share."""

import os
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from hyperheur.engine.game import Game
from hyperheur.errors import GameWarning, HyperheurError

MAX_LEVELS = 1000
_SEEDS = range(-(2**31), 2**31)


def listed(given: Any) -> list[Any]:
    """Of an argument that takes one level or file, or several."""
    return [given] if isinstance(given, int | str | os.PathLike) else list(given)


def checked_seed(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or int(seed) not in _SEEDS:
        raise HyperheurError(f"a seed must be a whole number from {_SEEDS[0]} to {_SEEDS[-1]}, as in Java")
    return int(seed)


def warn_of_mistakes(games: Iterable[Game]) -> None:
    """Python's default filter shows each text once."""
    for text in dict.fromkeys(text for game in games for text in game.warnings):
        warnings.warn(text, GameWarning, stacklevel=1)
