"""Plays VGDL games while genetic programming evolves the heuristics that it plays by."""

# Names load on first use, because importing Numba alone takes longer than `--help` may.
lazy from hyperheur.agents.agent import Agent
lazy from hyperheur.analysis.comparison import Comparison
lazy from hyperheur.analysis.evolve import evolve
lazy from hyperheur.analysis.standings.tables import Report, report
lazy from hyperheur.engine.events import Event
lazy from hyperheur.engine.game import Game, State, load_game
lazy from hyperheur.errors import HyperheurError
lazy from hyperheur.model.clock import Clock
lazy from hyperheur.model.observation import Observation
lazy from hyperheur.runs.heuristic import Heuristic
lazy from hyperheur.runs.level_solver import Solution
lazy from hyperheur.runs.play import play
lazy from hyperheur.runs.reuse import load_heuristic
lazy from hyperheur.runs.run import Run, load_run
lazy from hyperheur.studies.results import Results, load_results
lazy from hyperheur.studies.runner import run_experiment
lazy from hyperheur.studies.solving import solve
lazy from hyperheur.vgdl.actions import Action
lazy from hyperheur.views.pictures.comparison_figure import save_figure

__version__ = "0.2.0"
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
