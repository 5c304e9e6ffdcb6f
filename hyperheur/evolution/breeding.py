"""The DEAP toolbox for trees."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from deap import base, gp, tools

from hyperheur.errors import HyperheurError
from hyperheur.evolution.generation import next_generation
from hyperheur.evolution.settings import GPSettings
from hyperheur.trees.branches import Branch
from hyperheur.trees.gp_types import NUMBER, WEIGHT
from hyperheur.trees.primitive_set import PrimitiveSet, weight_node
from hyperheur.trees.tree import Tree, is_constant, member_node

_GROWN_HEIGHT = 4
_GROWING_ATTEMPTS = 200
_REDRAW_CHANCE = 0.3


class Fitness(base.Fitness):
    """Rounds of the race reached, then the mean result in them, then fewer nodes."""

    weights = (1.0, 1.0, -1.0)


class Individual(Tree):
    def __init__(self, nodes: Iterable[Any] = ()) -> None:
        super().__init__(nodes)
        self.fitness = Fitness()


def _checked_selection(select: Callable[..., Any], individuals: list[Individual], count: int) -> list[Individual]:
    try:
        chosen = list(select(list(individuals), count))
    except (Exception, SystemExit) as error:
        raise HyperheurError(f"the selection operator {select.__name__!r} failed: {error!r}") from error
    if len(chosen) != count or not all(isinstance(tree, Individual) for tree in chosen):
        raise HyperheurError(f"the selection operator {select.__name__!r} must return k of the individuals")
    return chosen


def _drop_repeated_terms(tree: Individual) -> None:
    """The last term of each measure stays. The sum is balanced, which leaves room under the height limit."""
    terms = {(term.children[1] if term.name == "weighted" else term).tree.key: term for term in Branch.of(tree).terms()}

    def summed(parts: list[Branch]) -> Branch:
        half = len(parts) // 2
        return Branch(tree[0], (summed(parts[:half]), summed(parts[half:]))) if half else parts[0]

    tree[0 : len(tree)] = summed(list(terms.values())).tree


class Breeder:
    """Makes each generation from the last. It draws from `random`, as DEAP does."""

    def __init__(self, settings: GPSettings, primitives: PrimitiveSet) -> None:
        self._settings, self._primitives = settings, primitives
        self._sprite_types: Sequence[int] = ()
        if primitives.least_heights[NUMBER] > settings.max_height:
            raise HyperheurError(
                f"max_height must be at least {primitives.least_heights[NUMBER]} for this primitive set"
            )

        self.toolbox = toolbox = base.Toolbox()
        if settings.selection == "tournament":
            toolbox.register("select", tools.selTournament, tournsize=settings.tournament)
        else:
            toolbox.register("select", _checked_selection, primitives.hook("selection", settings.selection))
        toolbox.register("mate", gp.cxOnePoint)
        toolbox.register("mutate", self._mutate)
        for name in ("mate", "mutate"):
            toolbox.decorate(name, gp.staticLimit(attrgetter("height"), settings.max_height))
            toolbox.decorate(name, gp.staticLimit(len, settings.max_size))

    def breed(self, parents: list[Individual], sprite_types: Sequence[int]) -> list[Individual]:
        """Parents without a fitness are seeds: they are kept as they are. New trees refer only to `sprite_types`."""
        settings, self._sprite_types = self._settings, sprite_types
        if all(parent.fitness.valid for parent in parents) and parents:
            elites = min(settings.elites, settings.population - 1)
            size = max(settings.population - round(settings.newcomers * settings.population), elites)
            children = next_generation(parents, self.toolbox, size, elites, settings.crossover, mutation=1.0)
            children[:elites] = map(self.toolbox.clone, children[:elites])  # They race again, for a new fitness.
        else:
            children = parents[: settings.population]
        return children + [self._newcomer() for _ in range(settings.population - len(children))]

    def _newcomer(self) -> Individual:
        settings = self._settings
        for _ in range(_GROWING_ATTEMPTS):
            tree = Individual(self._grow(NUMBER, min(settings.initial_height, settings.max_height)))
            if settings.distinct_terms:
                _drop_repeated_terms(tree)
            if len(tree) <= settings.max_size and tree.height <= settings.max_height:
                return tree
        raise HyperheurError(f"this primitive set grows no tree within max_size={settings.max_size}")

    def _grow(self, kind: Any, height: int) -> list[Any]:
        return self._primitives.grow(kind, height, self._sprite_types)

    def _mutate(self, tree: Individual) -> tuple[Individual]:
        settings = self._settings
        for rate, mutation in (
            (settings.prune_mutation, self._prune),
            (settings.constant_mutation, self._change_constant),
            (settings.grow_mutation, self._regrow),
            (settings.add_mutation, self._add_term),
        ):
            if random.random() < rate:
                mutation(tree)
        if settings.distinct_terms:
            _drop_repeated_terms(tree)
        return (tree,)

    def _change_constant(self, tree: Individual) -> None:
        place = random.choice([place for place, node in enumerate(tree) if is_constant(node)] or [None])
        if place is None:
            return
        node = tree[place]
        if node.ret is WEIGHT and node.value and random.random() > _REDRAW_CHANCE:
            tree[place] = weight_node(node.value * math.exp(random.gauss(0, 1)))
        else:
            tree[place] = self._primitives.random_constant(node.ret, self._sprite_types)

    def _regrow(self, tree: Individual) -> None:
        # A tree that the user handed over may hold types that this set cannot grow.
        if all(node.ret in self._primitives.least_heights for node in tree):
            gp.mutUniform(tree, lambda pset, type_: self._grow(type_, _GROWN_HEIGHT), self._primitives)

    def _add_term(self, tree: Individual) -> None:
        if "add" in self._primitives.odds:
            term = self._grow(NUMBER, random.randint(2, _GROWN_HEIGHT))
            tree[0 : len(tree)] = [member_node(self._primitives.catalogue["add"]), *tree, *term]

    @staticmethod
    def _prune(tree: Individual) -> None:
        places = [
            place for place, node in enumerate(tree) if node.ret is NUMBER and NUMBER in getattr(node, "args", ())
        ]
        if not places:
            return
        whole = tree.searchSubtree(random.choice(places))
        operands = [tree.searchSubtree(whole.start + 1)]
        while operands[-1].stop < whole.stop:
            operands.append(tree.searchSubtree(operands[-1].stop))
        tree[whole] = tree[random.choice([operand for operand in operands if tree[operand.start].ret is NUMBER])]
