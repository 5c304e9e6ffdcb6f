from reported_experiments import played, stored
from support import ROOT

from hyperheur import report


def verdict(*games):
    return report(stored(*games)).verdict


def test_it_gives_the_lead_its_interval_and_who_cannot_be_told_apart():
    found = report(
        stored(played("c", "g", "L" * 20), played("b", "g", "W" * 18 + "LL"), played("a", "g", "W" * 20)),
    )
    row = found.tables["differences"].rows[-1]
    low, high = (-100 * row[f"win_rate_lead_{end}"] for end in ("high", "low"))
    assert found.verdict == [
        f"a leads, with a win rate of 100.0% over one game: 10.0 points ahead of b (95% interval {low:+z.1f} to "
        f"{high:+.1f}).",
        "It is significantly better than c, but cannot be told apart from b (McNemar on wins, Holm-corrected, at 5%).",
    ]


def test_a_lead_that_comes_from_one_game_is_said_to():
    games = [played("a", game, "W" * 12) for game in "ghij"] + [played("b", game, "W" * 12) for game in "hij"]
    assert verdict(*games, played("b", "g", "L" * 12))[1:] == [
        "It is significantly better than b (McNemar on wins, at 5%).",
        "The interval reaches 0, so the lead may not hold on other games.",
        "Its win rate differs from that of b in g (+100).",
    ]


def test_an_interval_of_few_runs_is_not_taken_for_a_test():
    _, test, warning = verdict(played("a", "g", "WW"), played("b", "g", "LL"))
    assert test.startswith("It cannot be told apart from b") and warning.startswith("Trust the test")


def test_scores_decide_if_all_win_equally_often():
    tie, lead, test = verdict(played("a", "g", "W" * 8, scores=[1] * 8), played("b", "g", "W" * 8, scores=[2] * 8))
    assert tie == "Every agent has a win rate of 100.0% over one game."
    assert lead.startswith("b leads on scaled score: 1.000 ahead of a")
    assert test == "It is significantly better than a (Wilcoxon on scores, at 5%)."


def test_a_shared_lead_on_scores_is_no_ones():
    games = [played(agent, "g", "WW", scores=[score] * 2) for agent, score in {"a": 2, "b": 2, "c": 1}.items()]
    assert verdict(*games)[1] == "a and b share the lead on scaled score."


def test_a_shared_lead_is_no_ones():
    assert verdict(played("a", "g", "W"), played("b", "g", "W"), played("c", "g", "L"))[0].startswith("a and b share")


def test_another_leader_on_points_is_named():
    wins = [played("a", "g", "WWWW"), played("b", "g", "LLLL")]
    scores = [played(agent, game, "LLLL", scores=[score] * 4) for game in "hi" for score, agent in enumerate("ab")]
    assert verdict(*wins, *scores)[-1] == "First on F1 points, which also count scores: b."


def test_agents_with_no_seed_in_common_are_not_compared():
    assert verdict(played("a", "g", "W."), played("b", "g", ".L")) == [
        "a leads, with a win rate of 100.0% over one game."
    ]


def test_one_agent_has_its_win_rate_and_none_has_no_verdict():
    assert verdict(played("a", "g", "WWWL")) == [
        "a has a win rate of 75.0% over one game (95% interval 30.1% to 95.4%)."
    ]
    assert verdict(played("a", "g", "E")) == []


def test_champions_are_compared_over_gp_runs():
    assert "(Mann-Whitney over GP runs, at 5%)" in report(ROOT / "tests/format-1/evolve").verdict[2]


def test_the_differing_games_are_those_that_are_counted():
    outcomes = {"g": ("W" * 12, "L" * 12), "h": ("L" * 12, "W" * 5 + "L" * 7), "i": ("W" * 12, "W" * 12)}
    games = (played(agent, game, each[side]) for game, each in outcomes.items() for side, agent in enumerate("ab"))
    tables = report(stored(*games)).tables
    named = [row for row in tables["differing_games"].rows if row["measure"] == "wins"]
    assert [(row["test"][:7], row["better"], row["game"]) for row in named] == [
        ("McNemar", "a", "g"),
        ("Mann-Wh", "a", "g"),
        ("Mann-Wh", "b", "h"),
    ]
    assert sum(row[f"over_{number}"] or 0 for row in tables["wins_counts"].rows for number in (1, 2)) == len(named)
