"""Plays VGDL games while genetic programming evolves the heuristics that it plays by."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hyperheur.engine.game import Game, State, load_game
    from hyperheur.errors import HyperheurError
    from hyperheur.vgdl.actions import Action

__version__ = "0.1.0"
__all__ = ["Action", "Game", "HyperheurError", "State", "load_game"]

# Names load on first use, because importing Numba alone takes longer than `--help` may.
_HOMES = {
    "Action": "vgdl.actions",
    "Game": "engine.game",
    "HyperheurError": "errors",
    "State": "engine.game",
    "load_game": "engine.game",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hyperheur' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hyperheur.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
