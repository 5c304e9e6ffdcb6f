"""Plays VGDL games while genetic programming evolves the heuristics that it plays by."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hyperheur.agents.agent import Agent
    from hyperheur.analysis.comparison import Comparison
    from hyperheur.analysis.evolve import evolve
    from hyperheur.analysis.standings.tables import Report, report
    from hyperheur.engine.events import Event
    from hyperheur.engine.game import Game, State, load_game
    from hyperheur.errors import HyperheurError
    from hyperheur.model.clock import Clock
    from hyperheur.model.observation import Observation
    from hyperheur.runs.heuristic import Heuristic
    from hyperheur.runs.level_solver import Solution
    from hyperheur.runs.play import play
    from hyperheur.runs.reuse import load_heuristic
    from hyperheur.runs.run import Run, load_run
    from hyperheur.studies.results import Results, load_results
    from hyperheur.studies.runner import run_experiment
    from hyperheur.studies.solving import solve
    from hyperheur.vgdl.actions import Action
    from hyperheur.views.pictures.comparison_figure import save_figure

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Agent",
    "Clock",
    "Comparison",
    "Event",
    "Game",
    "Heuristic",
    "HyperheurError",
    "Observation",
    "Report",
    "Results",
    "Run",
    "Solution",
    "State",
    "evolve",
    "load_game",
    "load_heuristic",
    "load_results",
    "load_run",
    "play",
    "report",
    "run_experiment",
    "save_figure",
    "solve",
]

# Names load on first use, because importing Numba alone takes longer than `--help` may.
_HOMES = {
    "Action": "vgdl.actions",
    "Agent": "agents.agent",
    "Clock": "model.clock",
    "Comparison": "analysis.comparison",
    "Event": "engine.events",
    "Game": "engine.game",
    "Heuristic": "runs.heuristic",
    "HyperheurError": "errors",
    "Observation": "model.observation",
    "Report": "analysis.standings.tables",
    "Results": "studies.results",
    "Run": "runs.run",
    "Solution": "runs.level_solver",
    "State": "engine.game",
    "evolve": "analysis.evolve",
    "load_game": "engine.game",
    "load_heuristic": "runs.reuse",
    "load_results": "studies.results",
    "load_run": "runs.run",
    "play": "runs.play",
    "report": "analysis.standings.tables",
    "run_experiment": "studies.runner",
    "save_figure": "views.pictures.comparison_figure",
    "solve": "studies.solving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hyperheur' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hyperheur.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
