"""The report's page in a browser."""

import base64
import re
from pathlib import Path

import pytest
from browser import PHONE, at_both_widths, chromium, needs_chromium, opened, scrolls_sideways
from reported_experiments import ODD_NAMES, oddly_named, played, stored
from support import invoke

pytestmark = needs_chromium

CHART_FONT_POINTS = 9


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    outcomes = {"rhea-tree-seeding": "W" * 12, "evolved name=gp-search": "W" * 11 + "L", "random": "L" * 12}
    games = ("missilecommand", "waitforbreakfast")
    agents = {agent: {"varied": {"population": 5 * place}} for place, agent in enumerate(outcomes, 1)}
    results = (played(agent, game, letters) for agent, letters in outcomes.items() for game in games)
    folder = stored(*results, agents=agents, folder=tmp_path_factory.mktemp("results"))
    figures = "".join(f"{agent},{game},0.5,1234.5\n" for agent in outcomes for game in games)
    (folder / "published.csv").write_text(f"agent,game,win_rate,mean_score\n{figures}")
    assert invoke("report", folder, "--html").exit_code == 0
    return folder / "report.html"


@pytest.fixture
def page(browser, page_file, screen):
    with opened(browser, page_file, screen) as shown:
        yield shown


def is_on_screen(locator):
    box, screen = locator.bounding_box(), locator.page.viewport_size
    return all(0 <= box[start] <= screen[size] - box[size] for start, size in (("x", "width"), ("y", "height")))


@at_both_widths
def test_the_first_screen_has_the_verdict_and_all_can_be_read(page):
    verdict = page.locator("#verdict")
    assert is_on_screen(verdict) and is_on_screen(page.locator("nav a").first) and not scrolls_sideways(page)
    assert "8.3 points ahead of evolved (gp-search) (95% interval" in verdict.inner_text()
    assert "cannot be told apart from evolved (gp-search)" in verdict.inner_text()

    for table in ("ranking", "game_wins", "sweeps"):
        win_rate = page.locator(f"#{table} td", has_text="%").first
        page.evaluate("y => scrollBy(0, y - 200)", win_rate.bounding_box()["y"])
        assert is_on_screen(win_rate)

    charts = page.evaluate("[...document.images].map(image => [image.currentSrc, image.width])")
    assert len(charts) == 3
    for source, pixels in charts:
        points = float(re.search(rb'width="([\d.]+)pt"', base64.b64decode(source.partition(",")[2]))[1])
        assert CHART_FONT_POINTS * pixels / points >= 9


@at_both_widths
def test_the_contents_lead_to_every_table_by_mouse(page):
    titles = page.locator("summary").all_inner_texts()
    assert page.locator("nav a").all_inner_texts() == titles
    for place in range(len(titles)):
        page.locator("nav a").nth(place).click()
        assert is_on_screen(page.locator("summary").nth(place))
    page.click("#game_tests summary")
    assert page.locator("#game_tests td").first.is_visible() and not scrolls_sideways(page)
    page.click("#to-contents")
    page.click("nav >> text=Games in which two agents differ")
    row = page.locator("#differing_games tbody tr").nth(1)
    assert is_on_screen(row) and row.locator("th").inner_text() == "rhea-tree-seeding over random"
    assert row.locator(".list").inner_text() == "missilecommand, waitforbreakfast"


@at_both_widths
def test_a_folded_table_is_reached_and_opened_by_keyboard(page):
    for key in ["Tab"] * page.locator("nav a").count() + ["Enter", "Tab", "Enter", "Tab"]:
        page.keyboard.press(key)
    assert page.locator("#game_tests td").first.is_visible()
    assert page.evaluate("document.activeElement.ariaLabel") == "Tests by game"


@pytest.mark.parametrize("screen", [PHONE], ids=["phone"])
@pytest.mark.parametrize("device", ["mouse", "keyboard"])
def test_names_stay_while_their_numbers_scroll(page, device):
    table, row = page.locator("#ranking .scrolling"), page.locator("#ranking tbody tr").nth(1)
    table.hover()
    assert not is_on_screen(row.locator("td").last)
    if device == "mouse":
        page.mouse.wheel(500, 0)
    else:
        for _ in range(8):
            table.press("ArrowRight")
    page.wait_for_function("box => box.scrollLeft > box.scrollWidth - box.clientWidth - 2", arg=table.element_handle())
    assert is_on_screen(row.locator("td").last) and is_on_screen(row.locator("th"))
    assert is_on_screen(page.locator("#ranking .group div").first)


def test_names_stay_text(browser):
    tables = [word for name in ("ranking", "differences", "paired_tests") for word in ("--table", name)]
    assert invoke("report", oddly_named(), *tables, "--html", "page.html").exit_code == 0
    with opened(browser, Path("page.html"), PHONE) as page:
        assert set(ODD_NAMES[:3]) < set(page.locator("#ranking .who span").all_text_contents())
        assert ODD_NAMES[1] in page.inner_text("#verdict") and not scrolls_sideways(page)
        assert (page.inner_text("h1"), page.locator("b").count()) == (ODD_NAMES[1] + ODD_NAMES[4], 0)
