"""A learner on one drawn level."""

from support import Bench, make_game, observe

from hyperheur.agents.catalogue import agent_settings
from hyperheur.evolution.cases import Case, Judge
from hyperheur.evolution.learner import Learner
from hyperheur.evolution.snapshots import Snapshot
from hyperheur.search.rollout import Manner
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree

# The goal is far beyond the lookahead, and there is no score on the way.
HALL = """
wwwwwwwwwwwwwwwwwwwww
w.........w.........w
w.A.......w...t...g.w
w.........w.........w
w...o.....w....o....w
w...................w
wwwwwwwwwwwwwwwwwwwww
"""


def learner_for(seed, agent="gp", formulas=(), **overrides):
    state, settings = make_game(HALL).start(), agent_settings(agent, overrides)
    primitives = load_primitive_set(settings.primitives)
    snapshot = Snapshot(observe(state), Bench(state).model.memory)
    seeds = [parse_tree(formula, primitives.catalogue, state.game.type_names) for formula in formulas]
    case = Case(snapshot, 0, Manner(settings.horizon, settings.coast))
    return Learner(settings, primitives, seed, lambda _: case, Judge(settings, primitives), seeds)
