"""Files that were written for another engine, or that only look right, are refused with the real cause."""

import pytest
from support import MAZE, ROOT

from hyperheur import HyperheurError
from hyperheur.vgdl.game import parse_game
from hyperheur.vgdl.py_vgdl import WORDS
from hyperheur.vgdl.source import Source


def refusal(text):
    with pytest.raises(HyperheurError) as error:
        parse_game(Source("game.txt", text))
    return str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("> ShootAvatar", "> MarioAvatar", "PlatformerAvatar"),
        ("> RandomNPC", "> WalkJumper", "WalkerJumper"),
        ("killBoth", "changeScore", "scoreChange="),
        ("killBoth", "nothing", "leave the line out"),
        ("killBoth", "killIfOtherHasLess", "nothing like it"),
        ("killBoth", "killIfSlow limitspeed=2", "limspeed"),
        ("killBoth", "someForksOwnEffect", "no such effect"),
        ("Timeout", "ResourceCounter", "nothing like it"),
        ("TerminationSet", "ConditionalSet", "nothing like it"),
        ("speed=1", "orientation=(1,0)", "vector"),
        ("crate > Passive", "crate>Passive", "spaces are optional"),
        ("scoreChange=5", "scoreChange=0.5 bonus=1", "has 'bonus'"),
    ],
)
def test_py_vgdl_is_named_with_our_spelling(old, new, hint):
    message = refusal(MAZE.replace(old, new))
    assert "py-vgdl" in message
    assert hint in message
    assert "Did you mean" not in message


def test_the_docs_list_every_word_of_py_vgdl():
    page = (ROOT / "docs/games.md").read_text(encoding="utf-8")
    assert [word for words in WORDS.values() for word in words if f"`{word}`" not in page] == []


@pytest.mark.parametrize("start", ["bat >", "t >", "goal avatar", "Timeout"])
@pytest.mark.parametrize("indentation", ["\t", "\t\t"])
def test_a_tab_among_spaces_is_named_with_its_line(start, indentation):
    text = MAZE.replace(f"        {start}", f"{indentation}{start}")
    number = text[: text.index("\t")].count("\n") + 1
    assert refusal(text).startswith(f"game.txt:{number}: a tab among spaces")


def test_a_harmless_tab_is_not_blamed():
    text = MAZE.replace("        Timeout", "    \tTimeout").replace("killBoth", "killBoht")
    assert "tab" not in refusal(text)


def test_a_game_space_is_named():
    assert "is a GameSpace file" in refusal(MAZE.replace("BasicGame", "GameSpace"))
    assert "GameSpace file" in refusal(MAZE + "    ParameterSet\n")
