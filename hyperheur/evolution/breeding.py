"""The DEAP toolbox for trees."""

import math
import random
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from deap import base, gp

from hyperheur.errors import HyperheurError
from hyperheur.evolution.generation import next_generation
from hyperheur.evolution.individual import Individual
from hyperheur.evolution.ranking import Ranking
from hyperheur.evolution.selection import selection_named
from hyperheur.evolution.settings import GPSettings
from hyperheur.trees.branches import Branch, distinct_terms, summed
from hyperheur.trees.gp_types import MEASURE, NUMBER, WEIGHT
from hyperheur.trees.primitive_set import PrimitiveSet, weight_node
from hyperheur.trees.tree import Tree, is_constant, member_node

_GROWN_HEIGHT, _ARGUMENT_HEIGHT = 4, 2
_GROWING_ATTEMPTS = 200
_REDRAW_CHANCE = 0.3
_CANDIDATE_TERMS = 12
_BLIND_TERMS = 0.1
_FITTED_NEWCOMERS = 0.5


def _users_variation(role: str, vary: Callable[..., Any], trees: Sequence[Individual], *more: Any) -> list[Individual]:
    try:
        made = vary(*trees, *more)
        children = [Individual(child) for child in ([made] if isinstance(made, Tree) else made)]
    except (Exception, SystemExit) as error:
        raise HyperheurError(f"the {role} {vary.__name__!r} failed: {error!r}") from error
    if len(children) != len(trees) or not all(child.is_well_typed for child in children):
        raise HyperheurError(f"the {role} {vary.__name__!r} must return {len(trees)} whole, well-typed trees")
    return children


def _terms(tree: Tree) -> list[Branch]:
    return list(Branch.of(tree).terms())


def _become_sum(tree: Individual, terms: Sequence[Branch]) -> None:
    tree[0 : len(tree)] = summed(terms).tree


def _drop_repeated_terms(tree: Individual) -> None:
    _become_sum(tree, distinct_terms(_terms(tree)))


class Breeder:
    """Makes each generation from the last. It draws from `random`, as DEAP does."""

    def __init__(self, settings: GPSettings, primitives: PrimitiveSet, ranking: Ranking | None = None) -> None:
        self._settings, self._primitives, self._ranking = settings, primitives, ranking
        self._sprite_types: Sequence[int] = ()
        if primitives.least_heights[NUMBER] > settings.max_height:
            raise HyperheurError(
                f"max_height must be at least {primitives.least_heights[NUMBER]} for this primitive set"
            )

        self.toolbox = toolbox = base.Toolbox()
        self.selection = selection_named(settings.selection, settings.tournament, primitives)
        toolbox.register("select", self.selection.select)
        toolbox.register("mate", gp.cxOnePoint)
        toolbox.register("mutate", self._mutate)
        if settings.crossover_operator:
            cross = primitives.hook("crossover", settings.crossover_operator)
            toolbox.register("mate", lambda *parents: _users_variation("crossover", cross, parents))
        if settings.mutation_operator:
            mutate = primitives.hook("mutation", settings.mutation_operator)
            toolbox.register("mutate", lambda tree: _users_variation("mutation", mutate, [tree], self._grow))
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
            if self._ranking:
                _become_sum(tree, [term for term in _terms(tree) if self._may_matter(term)] or self._useful_terms(1))
                if random.random() < _FITTED_NEWCOMERS:
                    self._fit(tree)
            if len(tree) <= settings.max_size and tree.height <= settings.max_height:
                return tree
        raise HyperheurError(f"this primitive set grows no tree within max_size={settings.max_size}")

    def _grow(self, kind: Any, height: int = _GROWN_HEIGHT) -> list[Any]:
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
        if self._ranking and random.random() < settings.fit_mutation:
            self._fit(tree)
        return (tree,)

    def _may_matter(self, term: Branch) -> bool:
        """A term that decides no example is still tried now and then, since demonstrations do not show everything."""
        return not self._ranking or self._ranking.decides(term) or random.random() < _BLIND_TERMS

    def _useful_terms(self, count: int) -> list[Branch]:
        terms: list[Branch] = []
        while len(terms) < count:
            terms += filter(self._may_matter, _terms(Tree(self._grow(NUMBER, random.randint(2, _GROWN_HEIGHT)))))
        return terms

    @cached_property
    def _screened_terms(self) -> list[Branch]:
        """Of every template, whatever its odds: the one term that a puzzle needs may be too rare to be grown."""
        primitives, terms = self._primitives, {}
        for member in primitives.members if "weighted" in primitives.odds else ():
            for _ in range((self._settings.screened or 0) if member.result is MEASURE else 0):
                arguments = [node for kind in member.arguments for node in self._grow(kind, _ARGUMENT_HEIGHT)]
                term = Tree(
                    [member_node(primitives.catalogue["weighted"]), weight_node(1), member_node(member), *arguments]
                )
                terms[term.key] = term
        return [term for term in map(Branch.of, terms.values()) if self._ranking and self._ranking.decides(term)]

    def _fit(self, tree: Individual) -> None:
        assert self._ranking
        _become_sum(tree, self._ranking.fitted(_terms(tree)))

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
        if "add" in self._primitives.odds and self._ranking:
            terms, is_guided = _terms(tree), random.random() < self._settings.guided_terms
            candidates = self._useful_terms(_CANDIDATE_TERMS if is_guided else 1)
            best = self._ranking.best_addition(terms, candidates + self._screened_terms) if is_guided else None
            _become_sum(tree, [*terms, best or candidates[0]])
        elif "add" in self._primitives.odds:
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
