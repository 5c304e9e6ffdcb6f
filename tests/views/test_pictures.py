from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor
from support import MAZE, SHARED, invoke, make_game, needs_shared, write_game

from hyperheur import Action, HyperheurError, load_game
from hyperheur.vgdl.library import BUILT_IN, games_under
from hyperheur.views.looks import Role
from hyperheur.views.pictures.painter import BACKGROUND, Painter

LEVEL = """
    wwwwww
    wA.cgw
    wwwwww
"""


def colour_at(painter, picture, column, row):
    return "#{:02x}{:02x}{:02x}".format(*picture.getpixel(((column + 0.5) * painter.cell, (row + 0.7) * painter.cell)))


def test_each_sprite_is_painted_in_its_cell_and_colour():
    game = make_game(LEVEL)
    painter, state = Painter(game), game.start()
    colours = {name: look.colour for name, look in zip(game.type_names, painter.looks, strict=True)}
    before = painter.paint(state)
    state.advance(Action.RIGHT)
    state.advance(Action.RIGHT)
    state.advance(Action.RIGHT)
    after = painter.paint(state)

    assert (before.mode, before.size) == ("RGB", (6 * painter.cell, 3 * painter.cell))
    row = [colours["wall"], colours["avatar"], BACKGROUND, colours["coin"]]
    assert [colour_at(painter, before, column, 1) for column in range(4)] == row
    assert colour_at(painter, after, 1, 1) == BACKGROUND
    assert after.getpixel((0, 0)) == ImageColor.getrgb(colours["wall"])


def test_a_picture_does_not_depend_on_earlier_ones():
    game = make_game(LEVEL)
    painter, state = Painter(game), game.start()
    for _ in range(3):
        painter.paint(state)
        state.advance(Action.RIGHT)
    assert painter.paint(state).tobytes() == Painter(game).paint(state).tobytes()


def lookalikes(game):
    """The pairs of visible types whose pictures differ clearly in only a few pixels."""
    painter, pictures = Painter(game, 24), {}
    for kind, look, tile in zip(game.description.types, painter.looks, painter.tiles, strict=True):
        if kind.sprite_class and look.role != Role.UNSEEN:
            cell = Image.alpha_composite(Image.new("RGBA", (24, 24), BACKGROUND), tile.resize((24, 24)))
            pictures[kind.name] = np.asarray(cell, float)
    return [
        (one, other)
        for one, other in combinations(pictures, 2)
        if np.count_nonzero(np.linalg.norm(pictures[one] - pictures[other], axis=2) > 25) < 8
    ]


@pytest.mark.parametrize("folder", [BUILT_IN, pytest.param(SHARED / "games" / "gridphysics", marks=needs_shared)])
def test_no_two_visible_types_of_a_game_look_alike(folder):
    found, refused = {}, []
    for name, (path, *_) in games_under(folder).items():
        try:
            found[name] = lookalikes(load_game(path, 0))
        except HyperheurError:
            refused.append(name)
    assert len(refused) <= 1 < len(found)  # GVGAI's invest uses an effect that does not exist.
    assert not {name: pairs for name, pairs in found.items() if pairs}


def test_types_of_one_colour_keep_it_while_marks_last():
    gems = "".join(f"\n        gem{number} > Passive color=RED shrinkfactor=0.3" for number in range(40))
    game = make_game(LEVEL, MAZE.replace("SpriteSet", "SpriteSet" + gems))
    looks = dict(zip(game.type_names, Painter(game).looks, strict=True))
    assert not lookalikes(game)
    assert {looks[f"gem{number}"].colour for number in range(9)} == {"#f04a4a"}


def test_prey_differs_from_a_hunter_in_shape_and_names_suggest_colours():
    npcs = ["redOk > Chaser stype=avatar", "redSc > Fleeing stype=avatar", "bigRed > RandomNPC", "scared > RandomNPC"]
    game = make_game(LEVEL, MAZE.replace("SpriteSet", "\n        ".join(["SpriteSet", *npcs])))
    painter = Painter(game)
    hunter, prey, big, scared = (game.type_names.index(line.split()[0]) for line in npcs)
    assert painter.looks[hunter].colour == painter.looks[prey].colour == painter.looks[big].colour
    assert painter.looks[scared].colour != painter.looks[hunter].colour
    assert painter.tiles[hunter].getchannel("A").tobytes() != painter.tiles[prey].getchannel("A").tobytes()


def test_check_exports_its_levels_with_their_legends(tmp_path):
    game = write_game(tmp_path, LEVEL, MAZE.replace("coin", "$\\a$"))
    assert "loads" in invoke("check", game, "--export", "one.png").output
    colours = {colour[:3] for _, colour in Image.open("one.png").getcolors(1 << 20)}
    assert {ImageColor.getrgb(look.colour) for look in Painter(make_game(LEVEL)).looks[:2]} < colours

    assert invoke("check", game, "--level", 0, "--level", 0, "--export", "two.svg").exit_code == 0
    drawing = Path("two.svg").read_text(encoding="utf-8")
    assert [drawing.count(f"<!-- {text} -->") for text in ("maze_lvl0", "$\\a$", "bat")] == [2, 2, 0]


@pytest.mark.parametrize(
    ("game", "file", "complaint"),
    [("vault", "level.jpg", "must end in"), ("vault", "kept.png", "--force"), ("bare.txt", "a.png", "no level")],
)
def test_check_refuses_a_picture_that_it_cannot_write(game, file, complaint):
    Path("kept.png").write_bytes(b"mine")
    Path("bare.txt").write_text(MAZE, encoding="utf-8")
    result = invoke("check", game, "--export", file)
    assert (result.exit_code != 0, complaint in result.output) == (True, True)
    assert Path("kept.png").read_bytes() == b"mine"
