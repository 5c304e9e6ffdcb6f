import csv
import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright
from reported_experiments import played, stored
from support import invoke

from hyperheur.analysis.standings.tables import TABLES, report
from hyperheur.views.pictures import report_charts

ODD_NAMES = ["=1+1", "<b>a|b</b>", r"[red]$\x_{$ 100%", "*`é游\x1b"]
EVERY_FILE = ["--export", "t.csv", "--export", "t.md", "--export", "t.tex", "--html"]


@pytest.fixture
def folder():
    games = [played("a", "g", "WWWL"), played("b", "g", "WLLE"), played("a", "h", "WWWW"), played("b", "h", "LLDL")]
    path = stored(*games, sets={"easy": ["g"]})
    (path / "published.csv").write_text("agent,game,win_rate,mean_score\na,g,0.625,7\n")
    return path


@pytest.fixture
def odd_folder():
    games = [played(agent, game, "WL") for agent in ODD_NAMES for game in ODD_NAMES]
    return stored(*games, title=ODD_NAMES[1], sets={ODD_NAMES[2]: ODD_NAMES[:1]})


def csv_rows(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8").splitlines()))


def test_every_form_shows_the_same_tables(folder):
    terminal = invoke("report", folder).stdout
    written = invoke("report", folder, *EVERY_FILE)
    assert (written.exit_code, written.stdout) == (0, "") and "not losses" in written.stderr
    texts = [Path(name).read_text(encoding="utf-8") for name in ("t.md", "t.tex", "results/report.html")]
    for text in (terminal, *texts):
        assert "75.0% (30.1-95.4)" in text.replace("\\", "") and "+12.5" in text and "not losses" in text
    assert "Tests by game" not in terminal and "Tests by game" in invoke("report", folder, "--all").stdout

    head, *lines = map(json.loads, invoke("report", folder, "--json").stdout.splitlines())
    found = report(folder)
    assert head["notes"] == found.notes == [row["note"] for row in csv_rows("t-notes.csv")][1:]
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


def test_names_stay_text(odd_folder):
    terminal = invoke("report", odd_folder).stdout
    assert "\x1b" not in terminal and all(name in terminal for name in ODD_NAMES[:3])
    invoke("report", odd_folder, "--export", "t.csv", "--export", "t.md")
    assert csv_rows("t-ranking.csv")[0]["agent"] == "'=1+1"
    tokens = MarkdownIt().enable("table").parse(Path("t.md").read_text(encoding="utf-8"))
    assert set(ODD_NAMES[:3]) < {child.content for token in tokens for child in token.children or ()}


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is absent")
def test_the_page_stands_alone_and_fits_a_phone(odd_folder):
    assert invoke("report", odd_folder, "--html", "page.html").exit_code == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults, address = [], Path("page.html").resolve().as_uri()
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(("data:", address)) or faults.append(request.url))
        page.set_viewport_size({"width": 380, "height": 700})
        page.goto(address)
        shown = page.evaluate("[...document.querySelectorAll('details')].map(each => each.id)")
        assert shown == [
            name for name in TABLES if name not in ("sweeps", "training", "run_tests", "champions", "templates")
        ]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert set(ODD_NAMES[:3]) < set(page.locator("#ranking td").all_text_contents())
        assert (page.inner_text("h1"), page.locator("b").count(), faults) == (ODD_NAMES[1], 0, [])
