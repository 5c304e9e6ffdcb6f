import numpy as np
import pytest
from reported_experiments import played, stored
from scipy import stats

from hyperheur import report
from hyperheur.analysis.bootstrap import bootstrap_means


def lead(*games):
    (row,) = report(stored(*games)).tables["differences"].rows
    return row["resampled"], row["n"], *(row[f"win_rate_lead{end}"] for end in ("", "_low", "_high"))


def test_a_large_sample_gets_students_interval_whatever_is_beside_it():
    values = np.random.default_rng(1).normal(size=(2, 400))
    found = bootstrap_means([(row, np.ones(400)) for row in values])[1]
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values[1], 0).confidence_interval(), abs=0.01)
    assert bootstrap_means([(values[1], np.ones(400))])[0].low == pytest.approx(found.low)


def test_ten_values_cover_the_mean_about_as_often_as_claimed():
    found = bootstrap_means([(row, np.ones(10)) for row in np.random.default_rng(1).normal(size=(1500, 10))])
    assert 0.93 < np.mean([each.low < 0 < each.high for each in found]) < 0.97


def test_many_runs_do_not_make_two_games_certain():
    wins, losses = "W" * 50, "L" * 50
    games = played("a", "g", wins), played("b", "g", losses), played("a", "h", losses), played("b", "h", wins)
    assert lead(*games) == ("games", 2, 0, -1, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "first, second, expected",
    [
        (["WLWL"], ["WLWL"], (4, 0, 0, 0)),
        (["WW"], ["LL"], (2, 1, 1, 1)),
        (["W"], ["L"], (1, 1, None, None)),
        (["WL"] * 9, ["LL"] * 9, (2, 0.5, 0, 1)),
        (["WWW", "LWW"], ["LLL", "L.E"], (3, 0.5, 0.25, 1)),
    ],
)
def test_one_game_resamples_whole_paired_runs(first, second, expected):
    assert lead(played("a", "g", *first), played("b", "g", *second)) == ("runs", *expected)
