from PIL import ImageColor
from support import make_game

from hyperheur import Action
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
