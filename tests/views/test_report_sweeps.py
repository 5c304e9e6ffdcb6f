from pathlib import Path

import pytest
from reported_experiments import played, stored, swept
from support import invoke

from hyperheur import report
from hyperheur.views.pictures.sweep_chart import sweep_figure


def test_every_form_has_the_sweep_and_the_filter():
    asked = "report", swept(), "--game", "easy"
    assert invoke(*asked, "--export", "t.md", "--export", "t.tex", "--html", "t.html").exit_code == 0
    texts = [Path(name).read_text(encoding="utf-8") for name in ("t.md", "t.tex", "t.html")]
    for text in (invoke(*asked).stdout, *texts):
        assert "Filtered to easy" in text and "by setting" in text and "resampling games" in text
    assert texts[2].count("<img") == 3


def test_lines_show_the_table():
    found = report(swept())
    rows, (numbers, _, words, _) = found.tables["sweeps"].rows[:3], sweep_figure(found).axes
    assert list(numbers.lines[0].get_ydata()) == [row["win_rate"] for row in rows]
    assert [segment[0, 1] for segment in numbers.collections[0].get_segments()] == [row["win_rate_low"] for row in rows]
    assert [label.get_text() for label in words.get_xticklabels()] == ["tournament", "lexicase"]
    assert (len(numbers.lines), len(words.lines)) == (2, 3)


@pytest.mark.parametrize("values", [[True, False], [None, 3], [1, 1000], [0, 0.5], [r"$\x_{$", "<b>", [1, 2]]])
def test_any_values_can_be_charted(values):
    agents = {f"a{place}": {"varied": {"x": value}} for place, value in enumerate(values)}
    folder = stored(*(played(agent, "g", "W") for agent in agents), agents=agents)
    assert invoke("report", folder, "--sweep-chart", "s.svg").exit_code == 0
    assert len(report(folder).tables["sweeps"].rows) == len(values)


def test_without_a_sweep_there_is_no_chart():
    assert "no sweep" in invoke("report", stored(played("a", "g", "W")), "--sweep-chart", "s.svg").stderr
