"""Solving the levels that a user names."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hyperheur.model.observation import UNLIMITED
from hyperheur.runs.arguments import checked_seed, listed
from hyperheur.runs.heuristic import Heuristic
from hyperheur.runs.level_solver import USUAL_HEURISTIC, USUAL_MEMORY, LevelSolver, Progress, Solution
from hyperheur.runs.reuse import TreeSource, move_trees
from hyperheur.studies.plan import checked_count
from hyperheur.studies.plan_games import read_stages
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.vgdl.library import Location, find_game

_MOST_MEMORY = 64_000


def solve(
    game: Location,
    level: int | Location | Sequence[int | Location] = 0,
    *,
    heuristic: TreeSource | None = None,
    primitives: Location | None = None,
    bind: Mapping[str, str] | None = None,
    calls: int | None = None,
    memory: int = USUAL_MEMORY,
    seed: int = 0,
    games: Location | None = None,
    progress: Progress | None = None,
) -> Iterator[Solution]:
    """Do what `hyperheur solve` does. Each level is searched when its solution is asked for."""
    seed, memory = checked_seed(seed), checked_count("megabytes", memory, _MOST_MEMORY)
    allowed = UNLIMITED // 4 if calls is None else checked_count("calls", calls, UNLIMITED // 4)
    stages = read_stages(find_game(game, games), listed(level), Path())
    primitives = primitives or (heuristic.primitives if isinstance(heuristic, Heuristic) else "default")
    members = load_primitive_set(str(primitives))
    (tree,), _ = move_trees(USUAL_HEURISTIC if heuristic is None else heuristic, None, stages[0].load(), members, bind)
    solver = LevelSolver(TreeEvaluator(members.catalogue, tree), memory)
    return (solver.solve(stage.load(), stage.level, seed, allowed, progress) for stage in stages)
