import json
import shutil
from base64 import b64decode
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

import pytest
from browser import DESKTOP, PHONE, at_both_widths, chromium, needs_chromium, opened, scrolls_sideways
from inspected_runs import LEVEL, ODD_NAMES, odd_run, own_template_run, played_by
from PIL import Image
from support import STORED, invoke, write_game

import hyperheur
from hyperheur.runs import lasting
from hyperheur.views.pages import run_values

pytestmark = needs_chromium

TRAP_BEFORE_GOAL = """
    wwwwwww
    w.Atg.w
    w.....w
    wwwwwww
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two levels of different sizes, with several champions."""
    folder = tmp_path_factory.mktemp("learnt")
    game, settings = write_game(folder, LEVEL), {"population": 8, "horizon": 8, "depth": 2, "allowance": 1500}
    (folder / "maze_lvl1.txt").write_text(f"{'w' * 24}\nwA{'c.' * 10}gw\n{'w' * 24}\n", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lasting, "_SECONDS", 600)  # A busy machine must not cut the curve or the trials short.
        return hyperheur.play(game, [0, 1], seed=1, budget="100calls", settings=settings, out=folder)


@pytest.fixture(scope="module")
def run_page(run):
    assert invoke("inspect", run.folder, "--html").exit_code == 0
    return run.folder / "inspect.html"


@pytest.fixture
def show(browser):
    def show(file, screen=DESKTOP):
        page = pages.enter_context(opened(browser, file, screen))
        page.wait_for_selector("body[data-ready]")
        return page

    with ExitStack() as pages:
        yield show


@pytest.fixture
def inspect(show):
    def inspect(*arguments, screen=DESKTOP):
        assert invoke("inspect", *arguments, "--html", "page.html", "--force").exit_code == 0
        return show("page.html", screen)

    return inspect


def board_of(page):
    return page.evaluate("document.getElementById('board').toDataURL()")


def moment_of(page):
    return int(page.input_value("#episode")), int(page.inner_text("#status").split()[1])


def rows_of(page, table):
    """By their first cell."""
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return {name: cells for name, *cells in page.locator(f"{table} tr:has(td)").evaluate_all(script)}


def is_in_view(page, selector):
    box = page.locator(selector).bounding_box()
    return 0 < box["y"] + box["height"] / 2 < page.viewport_size["height"]


def go_to(page, episode, tick):
    page.select_option("#episode", str(episode))
    page.fill("#tick", str(tick))


@at_both_widths
def test_the_lasting_tree_leads_and_every_episode_plays_by_mouse(show, run, run_page, screen):
    page, trials = show(run_page, screen), run.lasting.trials
    assert page.inner_text("#lead .formula") == page.inner_text("#formula") == f"h = {run.lasting.formula}"
    wins = sum(trial.outcome == "win" for trial in trials)
    assert page.inner_text("#lead h2").endswith(f"won {wins} of {len(trials)} trials")
    assert is_in_view(page, "#lead")
    assert moment_of(page) == (1, 0)

    page.check("#track-other")
    boards = []
    for number, episode in enumerate(run.episodes):
        go_to(page, number, 0)
        boards.append(board_of(page))
        page.click("#forward")
        assert moment_of(page) == (number, 1)
        page.fill("#tick", str(episode.ticks))
        assert page.inner_text("#status").endswith(episode.outcome)
        assert page.inner_text("#formula") == f"h = {[c for c in run.champions if c.episode <= number][-1].formula}"
        boards.append(board_of(page))
        page.click("#back")
        assert moment_of(page) == (number, episode.ticks - 1)
        assert not scrolls_sideways(page)
    assert len(set(boards)) == 4

    page.click("#champions button >> nth=0")
    assert (moment_of(page), board_of(page), is_in_view(page, "#board")) == ((0, 0), boards[0], True)
    page.click("#episodes button >> nth=1")
    assert (moment_of(page), board_of(page)) == ((1, 0), boards[2])
    page.click("#play")
    page.locator("#status", has_not_text="Tick 0 ").wait_for()


@at_both_widths
def test_keys_work_anywhere_and_do_not_scroll(show, run_page, screen):
    page = show(run_page, screen)
    for place in ("h1", "#simplified", "#tick", "#generations summary"):
        page.click(place)
        page.keyboard.press("p")
        assert moment_of(page) == (0, 0)
        for key in ("n", "Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        assert moment_of(page) == (1, 11)
        top = page.locator(place).bounding_box()["y"]
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            assert page.inner_text("#play") == label
        assert page.locator(place).bounding_box()["y"] == pytest.approx(top, abs=60)  # Notes may gain a line.
    assert page.is_checked("#simplified")

    page.focus("#track-lasting")
    for key in ("ArrowDown", "Tab", "Space"):
        page.keyboard.press(key)
    assert (page.is_checked("#track-other"), page.is_checked("#simplified")) == (True, False)
    assert page.inner_text("#play") == "Play"


@at_both_widths
def test_the_curves_lead_to_their_moments(show, run, run_page, screen):
    page, first, last = show(run_page, screen), run.generations[0], run.generations[-1]
    sizes = page.locator("#curves svg").last
    sizes.click(position={"x": sizes.bounding_box()["width"] - 12, "y": 40})
    assert (moment_of(page), page.is_checked("#track-other")) == ((last.episode, last.tick), True)
    assert page.inner_text("#reading").startswith(f"Generation {last.generation},")
    assert is_in_view(page, "#board")
    assert page.locator("#curves text").last.bounding_box()["height"] >= 12

    number = run.lasting.curve[-1].champion
    page.locator("#curves circle.fixed").last.click(force=True)
    assert moment_of(page) == (run.champions[number - 1].episode, run.champions[number - 1].tick)
    assert page.inner_text("#tree-title").startswith(f"Champion {number}:")
    page.locator("#curves text.lasting").click(force=True)
    assert page.is_checked("#track-lasting")

    go_to(page, 0, 0)
    sizes.click(position={"x": 5, "y": 40})
    assert moment_of(page) == (first.episode, first.tick)
    page.press("#curves", "ArrowDown")
    assert page.inner_text("#reading").startswith(f"Generation {run.generations[1].generation},")
    assert moment_of(page) == (run.generations[1].episode, run.generations[1].tick)
    page.keyboard.press("Enter")
    assert is_in_view(page, "#board")


def test_the_templates_and_the_actions_follow_the_moment(show, run, run_page):
    page = show(run_page)
    page.check("#track-other")
    playing = [number for number, moves in enumerate(run.moves_of_champions(), 1) if moves]
    for number in (playing[0], playing[len(playing) // 2], playing[-1]):
        champion = run.champions[number - 1]
        go_to(page, champion.episode, champion.tick)
        names, uses = [node.name for node in run.tree(champion.formula)], rows_of(page, "#templates")
        assert page.inner_text("#templates summary").endswith(f"champion {number})")
        assert {name: int(cells[0]) for name, cells in uses.items()} == {name: names.count(name) for name in uses}

    go_to(page, 0, 5)
    told = json.loads(invoke("inspect", run.folder, "--episode", 0, "--tick", 5, "--json").stdout)
    rows = rows_of(page, "#actions")
    assert page.inner_text("#move-title").startswith(f"The agent chose {told['action']},")
    assert [name for name, cells in rows.items() if "taken" in cells[2]] == [told["action"]]
    shown = {name: float(cells[0].replace(",", "")) for name, cells in rows.items()}
    assert shown == pytest.approx({row["action"]: row["value"] for row in told["actions"]}, rel=5e-3)


def test_a_bright_cell_that_is_fatal_is_explained(inspect, tmp_path):
    run = played_by('12769 - 0.001 * distance_to("goal")', tmp_path, write_game(tmp_path, TRAP_BEFORE_GOAL))
    page = inspect(run.folder, "--tick", 0)
    assert "no lasting tree" in page.inner_text("#lead")
    assert rows_of(page, "#actions")["RIGHT"][1:] == ["", "a loss in sight"]
    assert page.inner_text("#scale").split() == ["avoided", "12,768.9960", "12,769.0000", "preferred"]
    board = Image.open(BytesIO(b64decode(board_of(page).partition(",")[2])))
    near, far = (board.getpixel(((column + 0.1) * board.width / 7, 0.7 * board.height))[1] for column in (4, 1))
    assert near > far + 100  # in green, which rises along the scale


def test_a_deeper_search_shows_its_plan_and_its_vetoes(inspect, run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "planned")
    move = {"tick": 0, "search": "veto", "values": {"D": 2.5}, "plan": "DDR", "plan_length": 50}
    move |= {"risks": {"D": 0, "R": 0.75}, "vetoed": "R"}
    (folder / "moves-1.jsonl").write_text(json.dumps(move) + "\n", encoding="utf-8")
    page = inspect(folder)
    assert "death check vetoed" in page.inner_text("#move-note")
    assert "of 50 steps: DDR…" in page.inner_text("#move-note")
    value, _, remarks = rows_of(page, "#actions")["RIGHT"]
    assert (value, remarks.endswith("vetoed, death risk 0.75")) == ("\N{EN DASH}", True)


def test_a_run_of_format_1_gets_as_many_values_as_fit(inspect, monkeypatch):
    monkeypatch.setattr(run_values, "_HEAT_VALUES", 1)
    monkeypatch.setattr(run_values, "_LOOKAHEAD_SECONDS", 1e-9)
    page = inspect(STORED / "run", "--rank", 1, "--episode", 0, "--tick", 3)
    assert moment_of(page) == (0, 3)
    assert "at tick 0" in page.inner_text("#heat-note")
    assert page.inner_text("#move-note").endswith("--episode 0 --tick 3.")
    page.fill("#tick", "0")
    assert "worked out afresh" in page.inner_text("#move-note")
    assert rows_of(page, "#actions")["UP"][0] == "0"
    page.keyboard.press("n")
    assert page.inner_text("#tree-title").startswith("Rank 1:")
    assert "left out" in page.inner_text("#heat-note")


def test_names_stay_text_and_a_long_formula_is_whole(inspect, tmp_path):
    page = inspect(odd_run(tmp_path).folder, screen=PHONE)
    assert set(ODD_NAMES) < set(page.locator("#legend span").all_text_contents())
    assert 'count("<b>")' in page.locator("#tree text").all_text_contents()
    assert 'count("<b>")' in page.inner_text("#champions")
    assert page.locator("b").count() == 0
    is_clipped = "box => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth"
    assert not any(page.locator(box).evaluate(is_clipped) for box in ("#formula", "#champions .scrolling"))
    assert not scrolls_sideways(page)


def test_a_formula_has_a_page_with_or_without_a_game(inspect):
    Path("<i>.txt").write_text("score + score + 12769", encoding="utf-8")
    page = inspect("<i>.txt", "--simplified")
    assert (page.inner_text("h1"), page.inner_text("#formula")) == ("<i>.txt", "h = 2 * score + 12769")
    assert page.locator("#tree").bounding_box()["height"] < 80
    assert rows_of(page, "#templates")["score"] == ["1", "The game's score."]
    page.uncheck("#simplified")
    assert rows_of(page, "#templates")["score"][0] == "2"

    page = inspect("<i>.txt", "--game", "vault")
    assert "h is 12,769 wherever the avatar stands" in page.inner_text("#heat-note")
    assert not page.is_visible("#scale")


def test_only_the_heat_map_needs_a_users_code(inspect, tmp_path):
    run, own_set, was_run = own_template_run(tmp_path)
    page = inspect(run.folder)
    assert "--primitives" in page.inner_text("#heat-note")
    assert "lucky(3)" in page.text_content("#tree")
    assert rows_of(page, "#actions")["UP"][0] != "\N{EN DASH}"
    assert not was_run.exists()
    assert "h is 42 " in inspect(run.folder, "--primitives", own_set).inner_text("#heat-note")
