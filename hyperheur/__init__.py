"""Plays VGDL games while genetic programming evolves the heuristics that it plays by."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hyperheur.agents.agent import Agent
    from hyperheur.agents.budget import Clock
    from hyperheur.arena.experiments.results import Results, load_results
    from hyperheur.arena.experiments.runner import run_experiment
    from hyperheur.arena.offline.comparison import Comparison
    from hyperheur.arena.offline.evolve import evolve
    from hyperheur.arena.play import play
    from hyperheur.arena.run import Run, load_run
    from hyperheur.arena.standings.tables import Report, report
    from hyperheur.engine.game import Game, State, load_game
    from hyperheur.errors import HyperheurError
    from hyperheur.heuristics.observation import Observation
    from hyperheur.vgdl.actions import Action
    from hyperheur.views.comparison_figure import save_figure

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Agent",
    "Clock",
    "Comparison",
    "Game",
    "HyperheurError",
    "Observation",
    "Report",
    "Results",
    "Run",
    "State",
    "evolve",
    "load_game",
    "load_results",
    "load_run",
    "play",
    "report",
    "run_experiment",
    "save_figure",
]

# Names load on first use, because importing Numba alone takes longer than `--help` may.
_HOMES = {
    "Action": "vgdl.actions",
    "Agent": "agents.agent",
    "Clock": "agents.budget",
    "Comparison": "arena.offline.comparison",
    "Game": "engine.game",
    "HyperheurError": "errors",
    "Observation": "heuristics.observation",
    "Report": "arena.standings.tables",
    "Results": "arena.experiments.results",
    "Run": "arena.run",
    "State": "engine.game",
    "evolve": "arena.offline.evolve",
    "load_game": "engine.game",
    "load_results": "arena.experiments.results",
    "load_run": "arena.run",
    "play": "arena.play",
    "report": "arena.standings.tables",
    "run_experiment": "arena.experiments.runner",
    "save_figure": "views.comparison_figure",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hyperheur' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hyperheur.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
