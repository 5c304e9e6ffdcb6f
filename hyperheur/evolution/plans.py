"""The DEAP toolbox for rolling horizon plans."""

import random
from collections.abc import Iterable, Sequence

from deap import base, tools

from hyperheur.evolution.generation import FITNESS, next_generation


class Reward(base.Fitness):
    weights = (1.0,)


class ActionSequence(bytearray):
    """A sequence of actions."""

    __slots__ = ("fitness",)

    def __init__(self, actions: Iterable[int] = ()) -> None:
        bytearray.__init__(self, actions)
        self.fitness = Reward()


class PlanBreeder:
    """It draws from `random`, as DEAP does. `actions` are those that new genes may take."""

    def __init__(self, size: int, length: int, tournament: int, elites: int, crossover: float, mutation: float) -> None:
        self.actions: Sequence[int] = ()
        self.elites = elites
        self._size, self._length, self._crossover, self._mutation = size, length, crossover, mutation
        self._toolbox = toolbox = base.Toolbox()
        toolbox.register("select", tools.selTournament, tournsize=tournament, fit_attr=FITNESS)
        toolbox.register("clone", ActionSequence)
        toolbox.register("mate", tools.cxUniform, indpb=0.5)
        toolbox.register("mutate", self.mutate)

    def random_plan(self) -> ActionSequence:
        return ActionSequence(random.choices(self.actions, k=self._length))

    def mutate(self, plan: ActionSequence) -> tuple[ActionSequence]:
        """One gene changes."""
        place = random.randrange(len(plan))
        plan[place] = random.choice([action for action in self.actions if action != plan[place]] or self.actions)
        return (plan,)

    def shifted(self, plan: ActionSequence) -> ActionSequence:
        """The plan as it stands one tick later."""
        return ActionSequence([*plan[1:], random.choice(self.actions)])

    def breed(self, parents: list[ActionSequence]) -> list[ActionSequence]:
        """The elites, then children. There is always one child, so that a population of 1 climbs hills."""
        size = max(self._size, self.elites + 1)
        return next_generation(parents, self._toolbox, size, self.elites, self._crossover, self._mutation)


def replace_worst(population: list[ActionSequence], newcomer: ActionSequence, among_nearest: int | None = None) -> None:
    """Put the newcomer in place of the worst plan, or the worst of those most like it, if it is fitter."""
    places: Iterable[int] = range(len(population))
    if among_nearest:
        distances = [sum(map(int.__ne__, plan, newcomer, strict=True)) for plan in population]
        places = sorted(places, key=distances.__getitem__)[:among_nearest]
    worst = min(places, key=lambda place: population[place].fitness.wvalues)
    if newcomer.fitness > population[worst].fitness:
        population[worst] = newcomer
