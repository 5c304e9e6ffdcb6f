"""One step of a generational algorithm with elitism, for any kind of individual."""

from typing import Any

from deap import algorithms, base, tools


def next_generation(
    parents: list[Any], toolbox: base.Toolbox, size: int, elites: int, crossover: float, mutation: float
) -> list[Any]:
    """Copies of the best parents, best first, then children. The toolbox has select, clone, mate and mutate."""
    survivors = [toolbox.clone(parent) for parent in tools.selBest(parents, min(elites, size))]
    wanted = size - len(survivors)
    chosen = toolbox.select(parents, wanted + wanted % 2)  # They mate in pairs.
    return survivors + algorithms.varAnd(chosen, toolbox, crossover, mutation)[:wanted]
