"""A tree with its results, as DEAP's operators and users' plug-ins see it."""

from collections.abc import Iterable
from typing import Any, Self

from deap import base

from hyperheur.trees.tree import Tree


class Fitness(base.Fitness):
    """Rounds of the race reached, then the mean result in them, then fewer nodes."""

    weights = (1.0, 1.0, -1.0)


class Individual(Tree):
    def __init__(self, nodes: Iterable[Any] = ()) -> None:
        super().__init__(nodes)
        self.fitness = Fitness()
        self.results: list[tuple[float, ...]] = []  # for each case that it played, every objective

    @property
    def cases(self) -> list[float]:
        """Its fitness in each case that it played. All trees of a generation meet the cases in one order."""
        return [objectives[0] for objectives in self.results]

    @property
    def objectives(self) -> tuple[float, ...]:
        """The mean of each over its cases."""
        return tuple(sum(values) / len(values) for values in zip(*self.results, strict=True))

    def __deepcopy__(self, memo: Any) -> Self:
        """Nodes are never changed in place, so copies share them."""
        copy = type(self)(self)
        copy.fitness.wvalues, copy.results = self.fitness.wvalues, list(self.results)
        return copy
