"""Which sprite types agents may not see."""

from typing import Any

import numpy as np

from hyperheur.engine.game import Game


def hidden_types(game: Game) -> np.ndarray[Any, Any]:
    """A flag for each type number."""
    return game.rules.record["kinds"]["hidden"]
