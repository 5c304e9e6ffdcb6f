"""Judging terms without simulating: by how well their cached values rank a demonstration's states above their rivals.

The loss is that of a conditional logit, which is convex in a sum's weights.
"""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hyperheur.evolution.cases import OutOfWork
from hyperheur.model.observation import UNLIMITED
from hyperheur.search.examples import LevelExamples
from hyperheur.trees.branches import Branch
from hyperheur.trees.gp_types import MEASURE
from hyperheur.trees.primitive_set import weight_node
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.registry import Member
from hyperheur.trees.tree import member_node

Array = np.ndarray[Any, Any]

_NEWTON_STEPS, _SHORTLIST = 6, 24
_RIDGE, _LEAST_WEIGHT = 1.0, 1e-3
_MOST_CACHED_VALUES = 30_000_000
_LARGEST_DIFFERENCE = 1000.0


class Ranking:
    def __init__(self, levels: Sequence[LevelExamples], catalogue: Mapping[str, Member]) -> None:
        self.calls_left = math.inf  # for templates that simulate
        self._levels, self._evaluator = levels, TreeEvaluator(catalogue)
        self._weighted = member_node(catalogue["weighted"])
        sizes = np.concatenate([level.sizes for level in levels])
        self._starts, self._decision_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        self._columns: dict[Any, Array | None] = {}
        self._cached_values = 0

    def column(self, branch: Branch) -> Array | None:
        """A measure's or a number's values, less that of each decision's own state. None if they decide nothing."""
        key = branch.key
        if key not in self._columns:
            if self._cached_values > _MOST_CACHED_VALUES:
                self._columns, self._cached_values = {}, 0
            self._evaluator.load((self._term(1.0, branch) if branch.node.ret is MEASURE else branch).tree)
            values = np.concatenate([self._values(level) for level in self._levels])
            values = (values - values[self._starts][self._decision_of]).clip(-_LARGEST_DIFFERENCE, _LARGEST_DIFFERENCE)
            self._columns[key] = values.astype(np.float32) if values.any() else None
            self._cached_values += len(values)
        return self._columns[key]

    def sum_of(self, terms: Sequence[Branch]) -> Array:
        """From their columns."""
        total = None
        for weight, measure in map(weight_and_measure, terms):
            if (column := self.column(measure)) is not None:
                scaled = weight * column
                total = scaled if total is None else np.add(total, scaled, total)
        return np.zeros(len(self._decision_of), np.float32) if total is None else total

    def decides(self, term: Branch) -> bool:
        """Whether it tells any two states of a decision apart."""
        return self.column(weight_and_measure(term)[1]) is not None

    def fitted(self, terms: Sequence[Branch]) -> list[Branch]:
        """With the weights that rank best. A term that decides nothing, or has no weight, stays as it is."""
        places = [place for place, term in enumerate(terms) if term.name == "weighted" and self.decides(term)]
        if not places:
            return list(terms)
        weights = self._fit(np.stack([self.column(terms[place].children[1]) for place in places]))  # type: ignore[misc]
        new = {
            place: self._term(weight, terms[place].children[1])
            for place, weight in zip(places, weights, strict=True)
            if abs(weight) > _LEAST_WEIGHT
        }
        return [new.get(place, term) for place, term in enumerate(terms)]

    def best_addition(self, terms: Sequence[Branch], candidates: Sequence[Branch]) -> Branch | None:
        """One of the best candidates, drawn by how much it would improve the sum's ranking, and weighted to suit."""
        useful = [term.children[1] for term in candidates if term.name == "weighted" and self.decides(term)]
        if not useful:
            return None
        values = self.sum_of(terms)
        # Only the order of a tree's values matters to a search, so its scale is fitted first.
        scale = self._fit(values[None])[0]
        shares = self._shares(max(scale, 0) * values)
        columns = np.stack([self.column(measure) for measure in useful])  # type: ignore[misc]
        means = np.add.reduceat(columns * shares, self._starts, axis=1)
        slopes = -means.sum(axis=1)
        curvatures = np.maximum((columns * columns) @ shares - (means * means).sum(axis=1), 0) + _RIDGE
        gains = slopes**2 / curvatures + 1e-9
        best = np.sort(np.argsort(-gains)[:_SHORTLIST])
        (place,) = random.choices(best.tolist(), gains[best].tolist())
        return self._term(slopes[place] / curvatures[place] / (scale if scale > 1e-3 else 1.0), useful[place])

    def _values(self, level: LevelExamples) -> Array:
        before = level.model.calls
        values = level.values(self._evaluator, int(max(min(self.calls_left, UNLIMITED // 2), 0)))
        self.calls_left -= level.model.calls - before
        if level.model.is_exhausted:
            raise OutOfWork
        return values

    def _term(self, weight: float, measure: Branch) -> Branch:
        return Branch(self._weighted, (Branch(weight_node(float(weight))), measure))

    def _shares(self, values: Array) -> Array:
        """The softmax within each decision."""
        raised = np.exp(values - np.maximum.reduceat(values, self._starts)[self._decision_of])
        return raised / np.add.reduceat(raised, self._starts)[self._decision_of]

    def _fit(self, columns: Array) -> Array:
        """Newton's method, halving any step that raises the loss."""
        weights: Array = np.zeros(len(columns), np.float32)
        least = np.inf
        best, step = weights, weights
        for _ in range(_NEWTON_STEPS):
            shares = self._shares(weights @ columns)
            loss = -np.log(shares[self._starts] + 1e-30).sum() + _RIDGE / 2 * weights @ weights
            if loss < least:
                best, least, weighted = weights, loss, columns * shares
                means = np.add.reduceat(weighted, self._starts, axis=1)
                curvature = weighted @ columns.T - means @ means.T + _RIDGE * np.eye(len(columns))
                step = np.linalg.lstsq(curvature, means.sum(axis=1) + _RIDGE * weights)[0].astype(np.float32)
            else:
                step = step / 2
            weights = best - step
        return best


def weight_and_measure(term: Branch) -> tuple[float, Branch]:
    return (term.children[0].node.value, term.children[1]) if term.name == "weighted" else (1.0, term)
