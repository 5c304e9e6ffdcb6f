import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hyperheur.arena.statistics import (
    Estimate,
    RankTest,
    effect_magnitude,
    holm,
    mann_whitney,
    mean_interval,
    share_interval,
)

samples = st.lists(st.integers(0, 4), max_size=12)


@given(samples, samples)
def test_u_counts_pairs_and_the_test_is_symmetric(first, second):
    test, mirrored = mann_whitney(first, second), mann_whitney(second, first)
    assert test.u == sum((a > b) + (a == b) / 2 for a in first for b in second)
    assert 0 < test.p <= 1
    assert (test.p, test.effect) == pytest.approx((mirrored.p, 1 - mirrored.effect))


def test_small_samples_get_the_exact_p():
    assert mann_whitney([1, 1, 1], [0, 0, 0]) == RankTest(9, 2 / 20, 1.0)
    first, second = [1, 4, 6, 9, 12], [2, 3, 5, 0]
    assert mann_whitney(first, second).p == pytest.approx(stats.mannwhitneyu(first, second, method="exact").pvalue)


def test_large_samples_are_corrected_for_ties():
    # U = 70 against a mean of 50, with a variance of 100 / 12 * (21 - 2 * 990 / 380).
    test = mann_whitney([True] * 7 + [False] * 3, [True] * 3 + [False] * 7)
    assert (test.u, test.p, test.effect) == pytest.approx((70, 0.08914, 0.7), abs=1e-4)


@pytest.mark.parametrize("first, second", [([], []), ([1], []), ([2], [2]), ([3] * 50, [3] * 40)])
def test_samples_that_cannot_differ_show_no_difference(first, second):
    test = mann_whitney(first, second)
    assert (test.p, test.effect) == (1, 0.5)


def test_effects_are_named_alike_in_both_directions():
    words = [effect_magnitude(effect) for effect in (0.5, 0.44, 0.64, 0.29, 1)]
    assert words == ["negligible", "small", "medium", "large", "large"]


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert (holm([0.6, 0.7]), holm([0.2]), holm([])) == ([1, 1], [0.2], [])


def test_intervals():
    mean, share = mean_interval([1, 2, 3]), share_interval(0, 10)
    assert (mean.value, mean.low, mean.high) == pytest.approx((2, -0.4841, 4.4841), abs=1e-4)
    assert (share.value, share.low, share.high) == pytest.approx((0, 0, 0.2775), abs=1e-4)
    assert mean_interval([]) == share_interval(0, 0) == Estimate(None)
    assert (mean_interval([5]), mean_interval([5, 5])) == (Estimate(5), Estimate(5, 5, 5))
