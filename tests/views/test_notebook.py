"""What IPython makes of our values."""

import base64
import io
import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from reported_experiments import ODD_NAMES, oddly_named, played, stored
from support import MAZE, STORED, make_game

import hyperheur
from hyperheur.trees.tree import Tree
from hyperheur.views.pictures.painter import Painter

LEVEL = "wwwww\nwAcgw\nwwwww"


def shown(value):
    """By media type. A formatter that fails only prints its traceback, and so leaves its type out."""
    forms, _ = DisplayFormatter().format(value)
    assert len(forms["text/plain"]) < 300 and "\n" not in forms["text/plain"]
    return forms


def text_of(forms):
    return unescape(re.sub("<[^>]*>", " ", forms["text/html"]))


def test_a_state_is_its_board_with_a_legend():
    state = make_game(LEVEL).start(1)
    state.advance(hyperheur.Action.RIGHT)
    forms = shown(state)
    assert set(forms) == {"text/plain", "text/html", "image/png"}
    png = forms["image/png"]
    picture = Image.open(io.BytesIO(png if isinstance(png, bytes) else base64.b64decode(png)))
    assert picture.tobytes() == Painter(state.game).paint(state).tobytes()
    assert " ".join(text_of(forms).split()) == "avatar goal wall tick 1, score 1, playing"


def test_a_tree_is_its_formula_and_diagram_and_names_stay_text():
    game = make_game(LEVEL, MAZE.replace("goal", "<b&"))
    heuristic = hyperheur.load_heuristic('score - path_to("<b&")', game)
    for tree, name in ((heuristic, "<b&"), (heuristic.tree, "<b&"), (Tree(heuristic.tree), "type 2")):
        forms = shown(tree)
        assert f'path_to("{name}")' in ElementTree.fromstring(forms["image/svg+xml"]).itertext()
        assert f'1 * score - 1 * path_to("{name}")' in text_of(forms) and "<b" not in forms["text/html"]


@pytest.mark.parametrize("has_trees", [True, False])
def test_a_run_is_its_results_and_its_tree(has_trees):
    run = hyperheur.load_run(STORED / "run")
    forms = shown(run if has_trees else replace(run, champions=[], episodes=run.episodes * 11))
    assert forms["text/plain"].startswith(f"<Run of {run.info.agent} on {run.info.game}, won ")
    assert f"<td>{run.episodes[1].ticks}</td>" in forms["text/html"]
    assert (run.formula in text_of(forms)) == ("image/svg+xml" in forms["text/html"]) == has_trees
    assert ("The first 20 are shown" in text_of(forms)) != has_trees


def test_a_report_is_its_verdict_and_ranking():
    found = hyperheur.report(stored(played("a", "g", "W" * 12), played("b", "g", "L" * 12)))
    text = text_of(shown(found))
    assert all(part in text for part in (*found.verdict, "100.0% (75.8-100.0)", "Games in which two agents differ"))
    assert "No game has been finished" in text_of(shown(hyperheur.report(stored(agents={"a": {}}, games=["g"]))))
    odd = shown(hyperheur.report(oddly_named()))
    assert ODD_NAMES[1] in text_of(odd) and "<b>" not in odd["text/html"]
