import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hyperheur.analysis.statistics import (
    Estimate,
    PairedTest,
    RankTest,
    deviation,
    effect_magnitude,
    f1_points,
    holm,
    mann_whitney,
    mcnemar,
    mean_interval,
    share_interval,
    wilcoxon,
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


def test_u_with_ties_by_hand():
    # The ranks are 1, 3, 3 against 3, 5. Of the ten ways to pick two, three have a sum of 8 and three of 4.
    assert mann_whitney([1, 2, 2], [2, 3]) == RankTest(1, 6 / 10, 1 / 6)


@given(*[st.lists(st.integers(0, 6), min_size=10, max_size=60)] * 2)
def test_u_agrees_with_scipy(first, second):
    test = mann_whitney(first, second)
    if len({*first, *second}) > 1:
        assert (test.u, test.p) == pytest.approx(tuple(stats.mannwhitneyu(first, second, method="asymptotic")))


def test_mcnemar_by_hand():
    assert mcnemar(1, 5, 20) == PairedTest(1, 5, pytest.approx(2 * (1 + 6) / 64), -0.2)
    assert mcnemar(0, 0, 0) == PairedTest(0, 0, 1, 0)


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_agrees_with_scipy(ahead, behind):
    assert mcnemar(ahead, behind, 6000).p == pytest.approx(stats.binomtest(ahead, ahead + behind).pvalue)


def test_wilcoxon_by_hand():
    # The ranks are 1.5, -1.5, 3 and 4. Three of the 16 choices of signs have negative ranks of 1.5 or less.
    assert wilcoxon([0.3 - 0.2, 0.1 - 0.2, 0, 2, 5]) == PairedTest(3, 1, 6 / 16, pytest.approx(0.7))
    assert wilcoxon([]) == wilcoxon([0, 0.1 + 0.2 - 0.3]) == PairedTest(0, 0, 1, 0)


@given(st.lists(st.integers(-3, 3).filter(bool), min_size=1, max_size=8))
def test_wilcoxon_is_exact_with_ties(differences):
    ranks = stats.rankdata(np.abs(differences))
    sums = np.array(list(itertools.product((-1, 1), repeat=len(ranks)))) @ ranks
    assert wilcoxon(differences).p == pytest.approx(np.mean(np.abs(sums) >= abs(np.sign(differences) @ ranks)))


@pytest.mark.parametrize("size, digits, method", [(20, 8, "exact"), (50, 8, "exact"), (200, 0, "approx")])
def test_wilcoxon_agrees_with_scipy(size, digits, method):
    differences = np.random.default_rng(size).normal(0.3, 2, size).round(digits)
    assert wilcoxon(differences).p == pytest.approx(stats.wilcoxon(differences, method=method).pvalue)


def test_f1_points_and_their_ties():
    assert f1_points([(0.5, 9), (0.6, 1), (0.5, 10)]) == [15, 25, 18]
    assert f1_points([(0.3, 1), (0.1 + 0.2, 1), (0, 7)]) == [21.5, 21.5, 15]
    assert f1_points([(1, 0)] + [(0, 0)] * 3) == [25, 15, 15, 15]
    assert f1_points([(max(3 - place, -6),) for place in range(13)])[8:] == [2, 0.25, 0.25, 0.25, 0.25]


@given(st.integers(0, 50), st.integers(0, 50))
def test_intervals_agree_with_scipy(wins, losses):
    sample = [1] * (wins + 1) + [0] * (losses + 1)
    mean, share = mean_interval(sample), share_interval(wins, len(sample))
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(sample, 0).confidence_interval())
    assert (share.low, share.high) == pytest.approx(stats.binomtest(wins, len(sample)).proportion_ci(method="wilson"))


def test_a_weighted_mean_by_hand():
    # The effective size is 8 / 3, and the weighted mean square is 4.5.
    sample, weights = np.array([0.0, 2, 5]), np.array([1, 1, 2])
    mean = mean_interval(sample, weights=weights)
    assert deviation(sample, weights) == pytest.approx(np.sqrt(4.5 * 8 / 5))
    assert (mean.value, mean.high) == pytest.approx((3, 3 + np.sqrt(4.5 * 3 / 5) * stats.t.ppf(0.975, 5 / 3)))
