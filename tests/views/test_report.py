import csv
import json
import re
from itertools import combinations
from pathlib import Path

import matplotlib as mpl
import pytest
from markdown_it import MarkdownIt
from reported_experiments import ODD_NAMES, oddly_named, played, stored
from support import invoke

from hyperheur.analysis.standings.tables import report
from hyperheur.views.pictures import report_charts
from hyperheur.views.pictures.rendering import STYLE
from hyperheur.views.report_cells import sheets

EVERY_FILE = ["--export", "t.csv", "--export", "t.md", "--export", "t.tex", "--html"]


@pytest.fixture
def folder():
    games = [played("a", "g", "WWWL"), played("b", "g", "WLLE"), played("a", "h", "WWWW"), played("b", "h", "LLDL")]
    path = stored(*games, sets={"easy": ["g"]})
    (path / "published.csv").write_text("agent,game,win_rate,mean_score\na,g,0.625,7\n")
    return path


def csv_rows(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8").splitlines()))


def test_every_form_shows_the_same_tables(folder):
    terminal = invoke("report", folder).stdout
    written = invoke("report", folder, *EVERY_FILE)
    assert (written.exit_code, written.stdout) == (0, "") and "not losses" in written.stderr
    texts = [Path(name).read_text(encoding="utf-8") for name in ("t.md", "t.tex", "results/report.html")]
    texts[2] = re.sub("</?span[^>]*>", "", texts[2])
    for text in (terminal, *texts):
        assert "75.0% (30.1-95.4)" in text.replace("\\", "") and "+12.5" in text and "not losses" in text
        assert "a leads, with a win rate of 87.5%" in text.replace("\\", "") and "900 calls" in text
        assert "The gap is our win rate less the published" in " ".join(text.split())
    assert "Tests by game" not in terminal and "Tests by game" in invoke("report", folder, "--all").stdout

    head, *lines = map(json.loads, invoke("report", folder, "--json").stdout.splitlines())
    found = report(folder)
    assert head["notes"] == found.notes == [row["note"] for row in csv_rows("t-notes.csv")][1:]
    assert head["verdict"] == found.verdict and found.verdict[0].startswith(terminal.splitlines()[1])
    assert lines == [{"kind": name, **row} for name, table in found.tables.items() for row in table.rows]
    for name, table in found.tables.items():
        rows = [{key: "" if value is None else str(value) for key, value in row.items()} for row in table.rows]
        assert csv_rows(f"t-{name}.csv") == rows


def test_a_narrow_terminal_breaks_no_number(folder, monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    text = invoke("report", folder).stdout
    assert max(map(len, text.splitlines())) <= 44
    assert "75.0% (30.1-95.4)" in text and "+12.5" in text


def test_one_table_goes_into_one_file(folder):
    assert invoke("report", folder, "--table", "ranking", "--agent", "b", "--export", "b.csv").exit_code == 0
    assert [row["agent"] for row in csv_rows("b.csv")] == ["b", "b"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["nowhere"], "not the folder of an experiment"),
        (["results", "--table", "rankng"], "Did you mean 'ranking'?"),
        (["results", "--published", "absent.csv"], "absent.csv: cannot be read"),
        (["results", "--export", "t.xlsx"], "must end in .csv or .md or .tex"),
        (["results", "--export", "t.md", "--export", "t.csv"], "t-scores.csv: the file exists"),
        (["results", "--export", "t.md", "--chart", "c.gif"], "must end in"),
        (["results", "--chart", "c.svg", "--score-chart", "c.svg"], "different files"),
    ],
)
def test_bad_requests_write_nothing(folder, arguments, cause):
    Path("t-scores.csv").write_text("mine")
    result = invoke("report", *arguments)
    assert result.exit_code and cause in result.stderr
    assert {path.name for path in Path().iterdir()} == {"results", "t-scores.csv"}
    assert Path("t-scores.csv").read_text() == "mine"


@pytest.mark.parametrize(
    "games",
    [
        [],
        [played("a", "g", "E")],
        [played("a", "g", "D")],
        [played("a", "g", "W"), played("b", "h", "L")],
        [played("a", "g", "W", "."), played("b", "g", ".", "L")],
    ],
)
def test_the_least_of_experiments_has_a_report(games):
    folder = stored(*games, agents={"a": {}}, games=["g"])
    assert invoke("report", folder, *EVERY_FILE).exit_code == 0
    assert "nan" not in invoke("report", folder, "--all").stdout.lower()
    assert "NaN" not in invoke("report", folder, "--json").stdout


def test_bars_show_the_tables(folder):
    axes = report_charts.win_rate_figure(report(folder)).axes[1]
    bars, intervals = axes.collections
    assert [path.vertices[1, 1] for path in bars.get_paths()] == pytest.approx([0.75, 1 / 3, 1, 0])
    assert intervals.get_segments()[0][:, 1] == pytest.approx([0.3006, 0.9544], abs=1e-4)
    assert axes.lines[0].get_ydata()[0] == 0.625
    assert invoke("report", folder, "--chart", "w.pdf", "--score-chart", "s.png").exit_code == 0
    assert Path("w.pdf").read_bytes().startswith(b"%PDF") and Path("s.png").read_bytes().startswith(b"\x89PNG")


def test_too_many_agents_have_a_page_but_no_chart():
    folder = stored(*(played(f"agent{number}", "g", "W") for number in range(21)))
    assert "up to 20 agents" in invoke("report", folder, "--chart", "w.svg").stderr
    assert invoke("report", "--html", folder).exit_code == 0
    assert "up to 20 agents" in (folder / "report.html").read_text(encoding="utf-8")


def test_names_stay_text():
    odd_folder = oddly_named()
    terminal = invoke("report", odd_folder).stdout
    assert "\x1b" not in terminal and all(name in terminal for name in ODD_NAMES[:3])
    invoke("report", odd_folder, "--export", "t.csv", "--export", "t.md")
    assert csv_rows("t-ranking.csv")[0]["agent"] == "'=1+1"
    tokens = MarkdownIt().enable("table").parse(Path("t.md").read_text(encoding="utf-8"))
    assert set(ODD_NAMES[:3]) < {child.content for token in tokens for child in token.children or ()}


def test_every_form_names_the_games_in_which_agents_differ():
    games = [played(agent, game, 12 * letter) for game in ("g", "h") for agent, letter in ("aW", "bL")]
    folder = stored(*games, played("a", "level", 12 * "W"), played("b", "level", 12 * "W"))
    assert "  a over b: g, h\n" in invoke("report", folder).stdout
    invoke("report", folder, "--table", "differing_games", *EVERY_FILE)
    assert all("g, h" in Path(name).read_text(encoding="utf-8") for name in ("t.md", "t.tex", "results/report.html"))
    assert [row["game"] for row in csv_rows("t.csv")] == ["g", "h"] * 4


@pytest.mark.parametrize("p, shown", [(0.012, "* 0.012"), (0.04996, "* 0.04996"), (0.05, "0.05"), (0.3, "0.3")])
def test_a_star_marks_each_p_that_reads_as_below_the_threshold(folder, p, shown):
    found = report(folder)
    found.tables["game_tests"].rows[0] |= {"p_mann_whitney": p, "p_holm": p}
    (sheet,) = sheets(found, ["game_tests"])
    cells = dict(zip(sheet.headings, sheet.groups[0][1][0], strict=True))
    assert cells["p"] == cells["p (Holm)"] == shown and "* marks each p < 0.05" in sheet.caption


def test_a_swept_name_is_shown_in_brackets_and_stored_as_it_was():
    folder = stored(played("evolved name=gp", "g", "W"), played("fixed name=gp", "g", "L"))
    text = invoke("report", folder).stdout
    assert "evolved (gp) leads" in text and "name=" not in text
    assert report(folder, agents=["evolved (gp)", "fixed name=gp"]).agents == ["evolved name=gp", "fixed name=gp"]


@pytest.mark.parametrize("narrow", [False, True])
def test_no_names_collide_in_a_chart(narrow):
    names = ["missilecommand", "survivezombies", "waitforbreakfast", "W" * 60, "plaqueattack", *"abcde"]
    found = report(stored(*(played(agent, game, "W") for agent in ("a", "long " * 12) for game in names)))
    figure = report_charts.win_rate_figure(found, narrow)
    with mpl.rc_context(STYLE):
        figure.draw_without_rendering()
        boxes = [label.get_window_extent() for axes in figure.axes for label in axes.get_xticklabels()]
        boxes.append(figure.legends[0].get_window_extent())
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)


def test_the_interval_of_two_runs_does_not_flatten_the_bars():
    folder = stored(played("a", "g", "WW", scores=[10, 30]), played("b", "g", "WW", scores=[10, 10]))
    figure = report_charts.score_figure(report(folder))
    assert figure.axes[0].get_ylim() == pytest.approx((-2, 28))
    assert [line.get_marker() for line in figure.axes[0].lines[1:]] == ["v", "^"]
    assert "it goes further" in [text.get_text() for text in figure.legends[0].texts]
