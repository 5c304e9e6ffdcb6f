"""Plays VGDL games while genetic programming evolves the heuristics that it plays by."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hyperheur.agents.agent import Agent
    from hyperheur.arena.evolve import evolve
    from hyperheur.arena.experiment import run_experiment
    from hyperheur.arena.play import play
    from hyperheur.arena.results import load_results
    from hyperheur.arena.run import Run, load_run
    from hyperheur.arena.standings import report
    from hyperheur.engine.game import Game, State, load_game
    from hyperheur.errors import HyperheurError
    from hyperheur.heuristics.observation import Observation
    from hyperheur.vgdl.actions import Action

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Agent",
    "Game",
    "HyperheurError",
    "Observation",
    "Run",
    "State",
    "evolve",
    "load_game",
    "load_results",
    "load_run",
    "play",
    "report",
    "run_experiment",
]

# Names load on first use, because importing Numba alone takes longer than `--help` may.
_HOMES = {
    "Action": "vgdl.actions",
    "Agent": "agents.agent",
    "Game": "engine.game",
    "HyperheurError": "errors",
    "Observation": "heuristics.observation",
    "Run": "arena.run",
    "State": "engine.game",
    "evolve": "arena.evolve",
    "load_game": "engine.game",
    "load_results": "arena.results",
    "load_run": "arena.run",
    "play": "arena.play",
    "report": "arena.standings",
    "run_experiment": "arena.experiment",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hyperheur' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hyperheur.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
