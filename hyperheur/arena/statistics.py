"""Tests, effect sizes and intervals. Each gives a finite answer on any finite sample, even an empty or constant one."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

Sample = Sequence[float] | np.ndarray[Any, Any]

SIGNIFICANCE = 0.05
_MOST_SPLITS = 20_000  # Eight against eight has 12,870.
_MAGNITUDES = ((0.71, "large"), (0.64, "medium"), (0.56, "small"))  # Vargha and Delaney's thresholds


@dataclass(frozen=True)
class Estimate:
    """A mean or a share with its interval. What the sample is too small to give is None."""

    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class RankTest:
    u: float  # pairs in which the first sample's value is greater; a tie counts as half
    p: float
    effect: float  # Vargha and Delaney's A: U as a share of all pairs, so 0.5 is no difference


def mann_whitney(first: Sample, second: Sample) -> RankTest:
    """Two-sided. Small samples get the exact p, ties included; others the normal one, corrected for ties."""
    sizes = len(first), len(second)
    if not all(sizes):
        return RankTest(0.0, 1.0, 0.5)
    ranks = stats.rankdata(np.concatenate([first, second]))
    pairs = sizes[0] * sizes[1]
    u = float(ranks[: sizes[0]].sum()) - sizes[0] * (sizes[0] + 1) / 2
    if u == pairs / 2:
        p = 1.0
    elif pairs < _MOST_SPLITS and math.comb(sum(sizes), sizes[0]) <= _MOST_SPLITS:
        # SciPy's exact method ignores ties, and its normal one finds three wins against three losses significant.
        splits = np.array(list(itertools.combinations((ranks - ranks.mean()).tolist(), min(sizes))))
        p = float(np.mean(np.abs(splits.sum(axis=1)) >= abs(u - pairs / 2)))
    else:
        p = float(stats.mannwhitneyu(np.asarray(first, float), np.asarray(second, float), method="asymptotic").pvalue)
    return RankTest(u, p, u / pairs)


def effect_magnitude(effect: float) -> str:
    """The customary word for a Vargha-Delaney A."""
    return next((word for least, word in _MAGNITUDES if round(max(effect, 1 - effect), 9) >= least), "negligible")


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values of one family of tests, adjusted by Holm's method, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()


def mean_interval(sample: Sample, confidence: float = 0.95) -> Estimate:
    """By Student's t."""
    values = np.asarray(sample, float)
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else None)
    mean, error = float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))
    margin = error * float(stats.t.ppf((1 + confidence) / 2, len(values) - 1))
    return Estimate(mean, mean - margin, mean + margin)


def share_interval(successes: int, trials: int, confidence: float = 0.95) -> Estimate:
    """By Wilson's method, which stays within 0 and 1 and has a width even at either end."""
    if not trials:
        return Estimate(None)
    low, high = stats.binomtest(successes, trials).proportion_ci(confidence, "wilson")
    return Estimate(successes / trials, float(low), float(high))
