import re
import subprocess
import sys

import pytest
from reported_experiments import played, stored, swept

from hyperheur import load_results, report
from hyperheur.errors import HyperheurError


def points(found):
    return [(row["setting"], row["line"], row["value"]) for row in found.tables["sweeps"].rows if row["set"] != "easy"]


@pytest.mark.parametrize("recorded", [True, False])
def test_the_frame_agrees_with_the_report(recorded):
    results = load_results(swept(recorded=recorded))
    frame = results.to_pandas()
    assert list(frame)[:4] == ["agent", "population", "gp.selection", "game"]
    assert frame[frame.agent == "random"].population.isna().all()
    rates = frame.groupby(["gp.selection", "population"]).won.mean()
    found = report(results, against="population")
    lines = [f"rhea gp.selection={selection}" for selection in ("tournament", "lexicase")]
    assert points(found) == [("population", line, value) for line in lines for value in (5, 10, 20)]
    assert [row["win_rate"] for row in found.tables["sweeps"].rows[:3]] == pytest.approx(list(rates["tournament"]))


def test_the_frame_counts_errors_as_reports_do():
    frame = load_results(stored(played("a", "g", "WLDEC"))).to_pandas()
    assert (list(frame.run), list(frame.score)) == ([1, 2, 3, 5], [1, 0, -1000, -1000])
    assert list(frame.won) == [True, False, False, False]


def test_a_setting_never_hides_a_result():
    agents = {name: {"varied": {"generations": n, "won": n, "weights": [n]}} for n, name in enumerate("ab", 1)}
    frame = load_results(stored(played("a", "g", "W"), played("b", "g", "L"), agents=agents)).to_pandas()
    assert list(frame["setting.generations"]) == list(frame["setting.won"]) == [1, 2]
    assert (list(frame.generations), list(frame.weights)) == ([0, 0], ["[1]", "[2]"])


def test_an_empty_frame_has_its_columns():
    assert {"won", "x"} < set(load_results(stored(agents={"a": {"varied": {"x": 1}}})).to_pandas())


def test_without_pandas_the_extra_is_named():
    script = "import sys, hyperheur; sys.modules['pandas'] = None; hyperheur.load_results(sys.argv[1]).to_pandas()"
    ended = subprocess.run([sys.executable, "-c", script, stored()], capture_output=True, text=True)
    assert re.search(r"(?m)^hyperheur.errors.HyperheurError: .*hyperheur\[pandas\]", ended.stderr)


def test_two_sweeps_of_one_agent_are_two_lines():
    agents = {f"{name} x={x}": {"varied": {"x": x}} for name, x in [("a", 1), ("a", 2), ("b", 2), ("b", 3)]}
    found = report(stored(*(played(agent, "g", "W") for agent in agents), agents=agents))
    assert points(found) == [("x", "a", 1), ("x", "a", 2), ("x", "b", 2), ("x", "b", 3)]


@pytest.mark.parametrize(
    "games, sets, kept",
    [("easy", ["easy"], "gh"), ("g", ["g"], "g"), (["i", "g"], ["chosen games"], "gi")],
)
def test_a_filter_is_stated_and_no_part_passes_for_a_set(games, sets, kept):
    found = report(swept(), games=games)
    assert found.summary.startswith("Filtered to") and f"{len(kept)} of 3 games. All" in found.summary
    assert list({row["set"] for row in found.tables["ranking"].rows}) == sets
    assert {row["game"] for row in found.tables["game_wins"].rows} == set(kept) and not found.notes


def test_unknown_names_get_a_short_error():
    folder = swept(games=[f"game{number}" for number in range(250)], runs=1)
    with pytest.raises(HyperheurError, match="no game or set called 'zzz'") as caught:
        report(folder, games="zzz")
    assert len(str(caught.value)) < 320
    with pytest.raises(HyperheurError, match="Did you mean 'population'"):
        report(folder, against="populaton")
