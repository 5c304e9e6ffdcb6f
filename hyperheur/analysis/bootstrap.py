"""Bootstrap intervals for many weighted means at once."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special
lazy from scipy import stats

from hyperheur.analysis.statistics import SIGNIFICANCE, Array, Estimate

_SEED = 0
_RESAMPLES, _FEWEST_RESAMPLES = 2000, 400
_MOST_DRAWS, _DRAWS_A_BATCH, _SAMPLES_A_CALL = 10_000_000, 1_000_000, 1000  # These bound the time and the memory.


def bootstrap_means(samples: Sequence[tuple[Array, Array]]) -> list[Estimate]:
    """Each sample is its independent values and their positive weights. One value alone gives no interval.

    An interval depends on its own sample only, and is the same every time.
    """
    estimates = [Estimate(float(np.average(values, weights=weights))) for values, weights in samples]
    by_size: dict[int, list[int]] = {}
    for place, (values, _) in enumerate(samples):
        if len(values) > 1:
            by_size.setdefault(len(values), []).append(place)
    for places in by_size.values():
        for start in range(0, len(places), _SAMPLES_A_CALL):
            part = places[start : start + _SAMPLES_A_CALL]
            values, weights = (np.array([samples[place][side] for place in part]) for side in (0, 1))
            for place, low, high in zip(part, *_intervals(values, weights), strict=True):
                estimates[place] = Estimate(estimates[place].value, float(low), float(high))
    return estimates


def _intervals(values: Array, weights: Array) -> tuple[Array, Array]:
    """For each row. Columns are resampled by number, so that one matrix product serves every row."""

    size, totals = values.shape[1], values * weights

    def means(drawn: Array, axis: int) -> Array:
        counts = np.array([np.bincount(row, minlength=size) for row in np.atleast_2d(drawn).astype(int)], float).T
        found = (totals @ counts) / (weights @ counts)
        return found if drawn.ndim > 1 else found[:, 0]

    return stats.bootstrap(
        (np.arange(size),),
        means,
        n_resamples=max(min(_RESAMPLES, _MOST_DRAWS // size), _FEWEST_RESAMPLES),
        batch=max(_DRAWS_A_BATCH // size, 1),
        vectorized=True,
        confidence_level=_expanded_confidence(size),
        method="percentile",  # SciPy's default, BCa, has no answer for a constant sample.
        random_state=np.random.default_rng(_SEED),
    ).confidence_interval


def _expanded_confidence(size: int) -> float:
    """Plain percentiles are too close together on small samples, by the ratio of Student's interval to the normal."""
    reach = math.sqrt(size / (size - 1)) * float(special.stdtrit(size - 1, 1 - SIGNIFICANCE / 2))
    return min(math.erf(reach / math.sqrt(2)), 1 - 1e-9)
