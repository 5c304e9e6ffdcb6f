"""One step of a generational algorithm with elitism, for any kind of individual."""

from typing import Any

from deap import algorithms, base, tools

FITNESS = "fitness.wvalues"  # what a `Fitness` compares by, without a call into Python for each comparison


def next_generation(
    parents: list[Any], toolbox: base.Toolbox, size: int, elites: int, crossover: float, mutation: float
) -> list[Any]:
    """The best parents, best first, then children. The toolbox has select, clone, mate and mutate."""
    survivors = tools.selBest(parents, min(elites, size), FITNESS)
    wanted = size - len(survivors)
    chosen = toolbox.select(parents, wanted + wanted % 2)  # They mate in pairs.
    return survivors + algorithms.varAnd(chosen, toolbox, crossover, mutation)[:wanted]
