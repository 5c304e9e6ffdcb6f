import shutil
from pathlib import Path

import pytest
from inspected_runs import ODD_NAMES, learnt_run, odd_run, own_template_run
from playwright.sync_api import sync_playwright
from support import invoke

from hyperheur.views.pages import run_page as page_module

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is absent")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """Make and open a page. The test fails if it logs anything or asks for anything but itself."""
    page, faults, address = browser.new_page(), [], Path("page.html").resolve().as_uri()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(("data:", address)) or faults.append(request.url))

    def open_page(*arguments):
        assert invoke("inspect", *arguments, "--html", "page.html", "--force").exit_code == 0
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return learnt_run(tmp_path_factory.mktemp("learnt"))


def board_of(page):
    return page.evaluate("document.getElementById('board').toDataURL()")


def test_scrubbing_changes_the_board_and_the_tree(open_page, run):
    page = open_page(run.folder, "--episode", 0)
    assert int(page.input_value("#tick")) == next(each.tick for each in run.champions if each.generation is not None)
    page.fill("#tick", "0")
    page.uncheck("#heat")
    board, tree = board_of(page), page.inner_html("#tree")
    champion = [each for each in run.champions if each.episode == 0][-1]

    page.fill("#tick", str(run.episodes[0].ticks))
    assert board_of(page) != board
    assert page.inner_html("#tree") != tree
    assert page.inner_text("#formula") == f"h = {champion.formula}"
    assert run.episodes[0].outcome in page.inner_text("#status")
    assert page.is_visible("#cursor")

    page.click("#champions button >> nth=0")
    assert (board_of(page), page.inner_html("#tree")) == (board, tree)
    page.check("#heat")
    assert board_of(page) != board
    page.click("#play")
    page.locator("#status", has_not_text="tick 0 ").wait_for()


def test_the_page_leads_with_the_lasting_tree_and_goes_to_the_champions(open_page, run):
    page, lasting = open_page(run.folder), f"h = {run.lasting.formula}"
    assert lasting in page.inner_text("#lasting")
    assert ("level 0: won" if run.lasting.trials else "no time for a trial") in page.inner_text("#lasting")
    page.fill("#tick", str(run.episodes[1].ticks))
    assert (page.inner_text("#formula"), page.is_visible("#scale")) == (lasting, True)

    page.check("#track-other")
    assert (page.inner_text("#formula"), page.is_visible("#scale")) == (f"h = {run.champions[-1].formula}", True)
    page.check("#track-lasting")
    assert page.inner_text("#tree-title").startswith("The lasting tree")
    page.click("#champions button >> nth=0")
    assert (page.is_checked("#track-other"), page.inner_text("#tree-title").split()[0]) == (True, "Champion")


def test_heat_maps_thin_out_past_their_limit(open_page, run, monkeypatch):
    monkeypatch.setattr(page_module, "_HEAT_VALUES", 1)
    page = open_page(run.folder, "--rank", 1, "--tick", 3)
    assert page.inner_text("#status").startswith("tick 3 ")
    assert page.inner_text("#heat-note").endswith("at tick 0.")


def test_names_stay_text(open_page, tmp_path):
    page = open_page(odd_run(tmp_path).folder)
    assert set(ODD_NAMES) < set(page.locator("#legend span").all_text_contents())
    assert 'count("<b>")' in page.locator("#tree text").all_text_contents()
    assert 'count("<b>")' in page.inner_text("#champions")
    assert page.locator("b").count() == 0


def test_a_formula_has_a_page_with_or_without_a_game(open_page):
    Path("<i>.txt").write_text("path_to(key) + path_to(key)", encoding="utf-8")
    page = open_page("<i>.txt")
    page.check("#simplified")
    assert (page.inner_text("h1"), page.inner_text("#formula")) == ("<i>.txt", 'h = 2 * path_to("key")')
    assert open_page("<i>.txt", "--game", "vault").inner_text("#low") == "0"


def test_only_the_heat_map_needs_a_users_code(open_page, tmp_path):
    run, own_set, _ = own_template_run(tmp_path)
    page = open_page(run.folder)
    assert "--primitives" in page.inner_text("#heat-note")
    assert "lucky(3)" in page.text_content("#tree")
    assert open_page(run.folder, "--primitives", own_set).inner_text("#high") == "42"
