from pathlib import Path

import pytest
from reported_experiments import as_published, played, stored
from scipy import stats

from hyperheur import HyperheurError
from hyperheur.analysis.standings import tables as standings
from hyperheur.analysis.standings.tables import report
from hyperheur.studies.published import read_published
from hyperheur.studies.results import load_results


def cells(found, table, *columns, **where):
    rows = [row for row in found.tables[table].rows if where.items() <= row.items()]
    return [row[columns[0]] if len(columns) == 1 else tuple(row[column] for column in columns) for row in rows]


def says(found, *words):
    return any(all(word in note for word in words) for note in found.notes)


def test_the_dissertations_table_gives_its_points_and_counts():
    found = report(as_published())
    # It printed 412 and 382, giving the tie in modality to the stat tree.
    assert cells(found, "ranking", "agent", "f1", "published_f1", "win_rate", "gap", set="all games") == [
        ("rhea-tree-seeding", 415.5, 415.5, 0.49675, 0),
        ("rhea-stat-tree", 378.5, 378.5, 0.48375, 0),
        ("rhea-shift", 315, 315, 0.45925, 0),
        ("rhea", 291, 291, 0.46775, 0),
    ]
    assert sum(cells(found, "ranking", "f1", set="first-half")) == 10 * (25 + 18 + 15 + 12)
    for test in ("Mann-Whitney, uncorrected", "Mann-Whitney on the published win rates"):
        assert cells(found, "wins_counts", "over_4", test=test) == [0, 0, 2, None]
        assert cells(found, "wins_counts", "over_1", "over_3", test=test, agent="rhea-tree-seeding") == [(3, 2)]
    assert not found.notes


def test_a_small_experiment_by_hand():
    found = report(
        stored(
            played("a", "g", "WWWWWWWL", scores=[9, 8, 7, 6, 5, 4, 3, 3]),
            played("b", "g", "LLLLLLWL", scores=[1, 1, 1, 1, 1, 1, 1, 4]),
            played("a", "h", "WL"),
            played("b", "h", "LW"),
            sets={"only": ["g", "h"]},
        )
    )
    assert cells(found, "ranking", "set", "place", "f1", "win_rate") == [
        ("only", 1, 25 + 21.5, (7 / 8 + 1 / 2) / 2),
        ("only", 2, 18 + 21.5, (1 / 8 + 1 / 2) / 2),
    ]
    assert cells(found, "scores", "scaled_score") == [(37 / 64 + 0.5) / 2, (3 / 64 + 0.5) / 2]
    assert cells(found, "game_tests", "u", "ahead", "behind", "effect", "p", "p_holm", game="g") == [
        (56, 6, 0, 0.75, 2 / 64, 4 / 64),
        (61.5, 7, 1, pytest.approx(34 / 36), 4 / 256, 8 / 256),
    ]
    assert cells(found, "wins_counts", "over_2", agent="a") == [1, 0]
    assert cells(found, "score_counts", "over_2", agent="a") == [1, 1]
    assert cells(found, "paired_tests", "n", "ahead", "behind", "p") == [
        (10, 7, 1, 18 / 256),
        (2, 1, 0, 1),
        (2, 1, 0, 1),
    ]
    wilson = stats.binomtest(7, 8).proportion_ci(method="wilson")
    assert cells(found, "game_wins", "win_rate_low", "win_rate_high")[0] == pytest.approx(wilson)


def test_unequal_counts_favour_nobody():
    # Both always win level 0 and lose level 1, but one has played mostly the easy level.
    found = report(
        stored(
            played("a", "g", "W" * 20, "L"),
            played("b", "g", "W", "L" * 20),
            played("a", "easy", "WW", "WW"),
            played("a", "half", "LL", "WW"),
            played("b", "half", "L"),
            agents={"late": {}},
            games=["unplayed"],
        )
    )
    assert cells(found, "ranking", "games", "place", "f1", "win_rate") == [(2, 1, 43, 0.25)] * 2
    assert cells(found, "game_wins", "levels", "runs", "f1", "win_rate", agent="a") == [
        (2, 21, 21.5, 0.5),
        (2, 4, None, 1),
        (1, 2, 21.5, 0),
    ]
    assert cells(found, "game_tests", "game", "n", "p_mann_whitney", measure="wins") == [("g", 2, 1), ("half", 1, 1)]
    assert cells(found, "game_wins", "win_rate_low")[0] < 0.2  # One run of level 1 decides half of the mean.
    assert found.summary.startswith("Unfinished: 51 of 480")
    assert says(found, "late") and says(found, "easy, unplayed") and says(found, "half (1 of 2)")


def test_agents_with_no_seed_in_common_are_not_compared():
    found = report(stored(played("a", "g", "W."), played("b", "g", ".L"), played("c", "g", "WL")))
    assert cells(found, "wins_counts", "over_2", "over_3", agent="a") == [(None, 0)] * 2
    assert not cells(found, "paired_tests", "n", first="a", second="b")


def test_an_agents_own_error_counts_as_a_disqualification_does():
    crashed, disqualified = (
        report(stored(played("a", "g", f"WW{x}{x}"), played("b", "g", "WWWL"), played("c", "g", x * 4), folder=x))
        for x in "CD"
    )
    assert crashed.tables == disqualified.tables
    assert cells(crashed, "ranking", "agent", "win_rate") == [("b", 0.75), ("a", 0.5), ("c", 0)]
    assert says(crashed, "Errors", "count as losses", "a (2), c (4)", "ValueError: boom")


@pytest.mark.parametrize(
    ("cause", "is_agents"),
    [
        ("/home/me/safe.py:8: IndexError: Cannot choose from an empty sequence", True),
        ("/home/me/safe.py:8: OSError: its worker left the cluster (attempt 3)", True),
        ("/home/me/safe.py:8: OSError: weights: cannot be read: no such file", True),
        ("/home/me/safe.py: act must return an Action, not None", True),
        ("SystemExit: 0 (quits.py:4)", True),
        ("its worker exited with code 0 (attempt 3)", True),
        ("its worker was killed by signal 11 (attempt 3)", True),
        ("its worker was killed by signal 6 (attempt 3)", True),
        ("its learner failed: ZeroDivisionError: division by zero", True),
        ("its worker was killed by signal 9 (attempt 3)", False),
        ("its worker was killed by signal 15 (attempt 3)", False),
        ("its worker left the cluster (attempt 3)", False),
        ("its learner failed: the learner's process died", False),
        ("/home/me/safe.py was edited while the experiment was running", False),
        ("/home/me/safe.py: cannot be read: No such file or directory", False),
        ("the game has outgrown the limit of 65,536 moving sprites and timers", False),
    ],
)
def test_whose_fault_an_error_of_format_1_was_follows_from_its_cause(cause, is_agents):
    (line,) = played("a", "g", "E")
    del line["agents_fault"]
    (result,) = load_results(stored([line | {"error": cause}]))
    assert (result.outcome, result.agents_fault, result.score) == ("error", is_agents, -1000 * is_agents)


def test_other_errors_are_not_losses_but_disqualifications_are():
    found = report(stored(played("a", "g", "WEEE"), played("b", "g", "WWLD"), played("c", "g", "EEEE")))
    assert cells(found, "ranking", "agent", "win_rate") == [("a", 1), ("b", 0.5)]
    assert cells(found, "scores", "score", "scaled_score", agent="b") == [(-998 / 4, 0.5)]
    assert cells(found, "game_tests", "n") == [1, 1]
    assert says(found, "Errors", "a (3), c (4)", "ValueError: boom") and says(found, "Disqualifications", "b (1)")


def test_one_agent_and_a_choice_of_agents():
    results = load_results(stored(played("a", "g", "WL"), played("a", "h", "WW"), played("b", "g", "LE")))
    found = report(results, agents=["a"])
    assert cells(found, "ranking", "f1", "win_rate") == [(50, 0.75)]
    assert not (found.notes or found.tables["wins_counts"].rows or found.tables["paired_tests"].rows)
    with pytest.raises(HyperheurError, match="Did you mean 'a'"):
        report(results, agents=["A"])


@pytest.mark.parametrize(
    ("budget", "learner", "words"),
    [
        ("40ms", "process", "core of its own"),
        ("40ms", "inline", "on one core"),
        ("9calls", None, "on top of the budget"),
    ],
)
def test_it_says_what_a_learner_was_given(budget, learner, words):
    agents = {"gp": {"learns": True, "carry": "levels", "settings": {"learner": learner}}}
    found = report(stored(played("gp", "g", "W"), played("b", "g", "W"), agents=agents, budget=budget))
    assert says(found, words, ": gp.")
    assert says(found, "gp (across levels)")


def test_tests_stop_at_their_limit(monkeypatch):
    monkeypatch.setattr(standings, "MOST_MATCHES", 2)
    found = report(stored(*(played(agent, "g", "W") for agent in "abc")))
    assert says(found, "No tests") and found.tables["ranking"].rows and not found.tables["game_tests"].rows


def test_published_figures_need_the_same_name_and_the_same_games():
    games = [played(agent, game, "W") for agent in ("rhea", "rhea[x=1]", "gp") for game in "gh"]
    folder = stored(*games, sets={"first": ["g"]})
    (folder / "published.csv").write_text("agent,game,win_rate\nrhea,g,0.25\nGP,g,1\ngp,all games,0.5\n")
    found = report(folder)
    assert cells(found, "game_wins", "gap") == [0.75, *[None] * 5]
    assert cells(found, "ranking", "published_win_rate") == [None, None, 0.5, 0.25, None, None]
    assert set(cells(found, "ranking", "published_f1")) == {None}
    assert says(found, "unused", "GP") and says(found, "no published figure", ": h.")

    Path("other.csv").write_text("agent,game,win_rate\ngp,h,0\n")
    assert cells(report(folder, published="other.csv"), "game_wins", "gap") == [*[None] * 5, 1]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffagent,game,runs,win_rate,mean_score\r\nrhea,g,,0.385,-1.5\r\n,,,,\r\n",
        "sep=;\nAgent;Game;Win rate;Mean score;;\nrhea;g;0,385;-1,5;;\n",
        "game\tagent\twin_rate\tmean_score\tremark\ng\trhea\t38.5 %\t-1.5\tsee page 3\n",
        '\r"agent", "game", "win_rate", "mean_score", "score_sd"\r"rhea", "g", "3.85E-01", -1.5',
    ],
)
def test_published_figures_are_read_as_spreadsheets_save_them(text):
    Path("p.csv").write_bytes(text.encode())
    figure = read_published(Path("p.csv"))["rhea", "g"]
    assert (figure.win_rate, figure.mean_score, figure.runs, figure.score_sd) == (0.385, -1.5, None, None)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "lacks agent, game, win_rate"),
        ("agent,game,win_rate\n", "no figures"),
        ("agent,game,winrate\na,g,1", "Did you mean 'win_rate'"),
        ("agent,game,win_rate,score\na,g,1,2", "unknown column 'score'"),
        ("agent,game,win_rate,game\na,g,1,h", "twice"),
        ("agent,game,win_rate\na,g,38", r"p.csv:2: win_rate is '38'; write a rate from 0 to 1"),
        ("agent,game,win_rate\na,g,nan", "from 0 to 1"),
        ("agent,game,win_rate\na,g,0,38", "more cells than headings"),
        ("agent,game,win_rate\na,,1", "game is empty"),
        ("agent,game,win_rate\na,g,1\n\na,g,0", "p.csv:4: 'a' on 'g' has a row already"),
        ('agent,game,win_rate,mean_score\na,g,1,"2,724"', "separator of thousands"),
        ("agent,game,win_rate,runs\na,g,1,0", "runs is '0'"),
        ('agent,game,win_rate\na,"g,1', "not CSV"),
        ("a\0g\0", "UTF-16"),
    ],
)
def test_bad_published_figures_are_refused_with_the_cause(text, cause):
    Path("p.csv").write_text(text)
    with pytest.raises(HyperheurError, match=cause):
        read_published(Path("p.csv"))
