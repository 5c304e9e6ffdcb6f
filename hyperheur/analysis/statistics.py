"""Tests, effect sizes and intervals. Each gives a finite answer on any finite sample, even an empty or constant one."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special  # scipy.stats costs a millisecond a test, and a report can make 100,000 tests.

Array = np.ndarray[Any, Any]
Sample = Sequence[float] | Array

SIGNIFICANCE = 0.05
F1_POINTS = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)
_MOST_EXACT_SIGNS = 50
_DIGITS = 9  # Means and differences that agree this far are tied; the rest is rounding.
_MOST_SPLITS = 20_000  # for an exact test; two samples of eight can be split in 12,870 ways
_MAGNITUDES = ((0.71, "large"), (0.64, "medium"), (0.56, "small"))  # Vargha and Delaney's thresholds


@dataclass(frozen=True)
class Estimate:
    """A mean or a share with its interval. What the sample is too small to give is None."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def columns(self, name: str) -> dict[str, float | None]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class RankTest:
    u: float  # pairs in which the first sample's value is greater; a tie counts as half
    p: float
    effect: float  # Vargha and Delaney's A: U as a share of all pairs, so 0.5 is no difference


@dataclass(frozen=True)
class PairedTest:
    ahead: int  # pairs in which the first is higher
    behind: int
    p: float
    effect: float  # from -1 to 1, and positive if the first is higher


def _ranks(values: Array) -> Array:
    """From 1, with ties sharing their mean rank."""
    order = values.argsort()
    ascending, ranks = values[order], np.empty(len(values))
    ranks[order] = ascending.searchsorted(ascending, "left") + ascending.searchsorted(ascending, "right")
    return (ranks + 1) / 2


def _normal_p(distance: float, variance: float) -> float:
    return min(1.0, math.erfc(distance / math.sqrt(2 * variance)))


@lru_cache(maxsize=64)
def _splits(total: int, size: int) -> Array:
    return np.array(list(itertools.combinations(range(total), size)))


def mann_whitney(first: Sample, second: Sample) -> RankTest:
    """Two-sided. Small samples get the exact p, ties included; others the normal one, corrected for ties."""
    sizes = len(first), len(second)
    if not all(sizes):
        return RankTest(0.0, 1.0, 0.5)
    pairs, total = sizes[0] * sizes[1], sum(sizes)
    centred = _ranks(np.concatenate([first, second])) - (total + 1) / 2
    u = float(centred[: sizes[0]].sum()) + pairs / 2
    if u == pairs / 2:
        p = 1.0
    elif pairs < _MOST_SPLITS and math.comb(total, sizes[0]) <= _MOST_SPLITS:
        # SciPy's exact method ignores ties, and its normal one finds three wins against three losses significant.
        splits = centred[_splits(total, min(sizes))]
        p = float(np.mean(np.abs(splits.sum(axis=1)) >= abs(u - pairs / 2)))
    else:
        variance = pairs * float(np.square(centred).sum()) / (total * (total - 1))
        p = _normal_p(abs(u - pairs / 2) - 0.5, variance)
    return RankTest(u, p, u / pairs)


def mcnemar(ahead: int, behind: int, pairs: int) -> PairedTest:
    """Exact and two-sided, from the pairs that only one side won. The effect is the difference in win rate."""
    p = 1.0 if ahead == behind else min(1.0, 2 * float(special.bdtr(min(ahead, behind), ahead + behind, 0.5)))
    return PairedTest(ahead, behind, p, (ahead - behind) / max(pairs, 1))


def wilcoxon(differences: Sample) -> PairedTest:
    """The two-sided signed-rank test, without the zeros. The effect is the rank-biserial correlation.

    Up to 50 differences get the exact p, ties included; more get the normal one, corrected for ties.
    """
    values = np.asarray(differences, float).round(_DIGITS)
    values = values[values != 0]
    if not len(values):
        return PairedTest(0, 0, 1.0, 0.0)
    ranks, is_ahead = _ranks(np.abs(values)), values > 0
    total, above, ahead = float(ranks.sum()), float(ranks[is_ahead].sum()), int(is_ahead.sum())
    if len(values) <= _MOST_EXACT_SIGNS:
        # ways[s] is the number of choices of signs whose positive ranks add up to s / 2.
        ways = np.zeros(round(2 * min(above, total - above)) + 1)
        ways[0] = 1
        for step in (2 * ranks).astype(int).tolist():
            ways[step:] = ways[step:] + ways[:-step]
        p = min(1.0, 2 * float(ways.sum()) / 2 ** len(values))
    else:
        p = _normal_p(abs(above - total / 2), float(np.square(ranks).sum()) / 4)
    return PairedTest(ahead, len(values) - ahead, p, 2 * above / total - 1)


def places(results: Sequence[Sequence[float]]) -> list[range]:
    """From 0 for the highest, comparing item by item. Results that tie span several places together."""
    keys = [tuple(round(value, _DIGITS) for value in result) for result in results]
    order = sorted(keys, reverse=True)
    return [range(order.index(key), order.index(key) + order.count(key)) for key in keys]


def f1_points(results: Sequence[Sequence[float]]) -> list[float]:
    """Results that tie share the points of their places equally, so a game always gives out the same total."""
    return [sum(F1_POINTS[span.start : span.stop]) / len(span) for span in places(results)]


def effect_magnitude(effect: float) -> str:
    """The customary word for a Vargha-Delaney A."""
    return next((word for least, word in _MAGNITUDES if round(max(effect, 1 - effect), 9) >= least), "negligible")


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values of one family of tests, adjusted by Holm's method, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()


def effective_size(weights: Array) -> float:
    """Kish's: the number of equally weighted values that would give a mean as precise."""
    return round(float(weights.sum() ** 2 / (weights**2).sum()), _DIGITS)


def deviation(sample: Array, weights: Array) -> float | None:
    """With equal weights, the usual standard deviation of a sample."""
    size = effective_size(weights)
    if size <= 1:
        return None
    squares = (sample - np.average(sample, weights=weights)) ** 2
    return math.sqrt(np.average(squares, weights=weights) * size / (size - 1)) if np.ptp(sample) else 0.0


def mean_interval(sample: Sample, confidence: float = 0.95, weights: Array | None = None) -> Estimate:
    """By Student's t."""
    values = np.asarray(sample, float)
    if not len(values):
        return Estimate(None)
    weights = np.ones(len(values)) if weights is None else weights
    mean, size = float(np.average(values, weights=weights)), effective_size(weights)
    if (spread := deviation(values, weights)) is None:
        return Estimate(mean)
    margin = spread / math.sqrt(size) * float(special.stdtrit(size - 1, (1 + confidence) / 2))
    return Estimate(mean, mean - margin, mean + margin)


def share_interval(successes: float, trials: float, confidence: float = 0.95) -> Estimate:
    """By Wilson's method, which stays within 0 and 1 and has a width even at either end."""
    if not trials:
        return Estimate(None)
    share, z = successes / trials, float(special.ndtri((1 + confidence) / 2))
    centre = (successes + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(successes * (1 - share) + z**2 / 4) / (trials + z**2)
    return Estimate(share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0)
