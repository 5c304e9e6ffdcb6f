"""A level's width, and levels in the format of GVGAI's generators."""

import pytest
from support import MAZE, TESTS

import hyperheur
from hyperheur import HyperheurError
from hyperheur.vgdl.game import parse_game
from hyperheur.vgdl.level import parse_level
from hyperheur.vgdl.source import Source


def level_of(text):
    return parse_level(Source("level.txt", text), parse_game(Source("game.txt", MAZE)))


@pytest.mark.parametrize(
    "rows",
    [
        ["wwww", "wA wwwwwww", "w   c c gw", "wwwwwwwwww"],
        ["w", "A    g", "w"],
        ["www", "A  g", "w"],
        ["www", "A  g", "wwww"],
        ["wwww", "A g", "www"],
    ],
)
def test_a_level_without_trailing_blanks_is_the_padded_one(rows):
    width = max(map(len, rows))
    stripped = level_of("\n".join(rows))
    assert stripped == level_of("\n".join(row.ljust(width) for row in rows))
    assert (stripped.columns, stripped.warnings) == (width, [])


@pytest.mark.parametrize(("strays", "even_rows"), [(1, 1), (2, 17)])
def test_a_stray_character_past_an_even_edge_is_cut(strays, even_rows):
    level = level_of("A.g\n" + "wwww\n" * strays + "www\n" * even_rows)
    assert (level.columns, len(level.warnings)) == (3, strays)


@pytest.mark.parametrize("name", ["game_glvl.txt", "game_glvl_no_A.txt"])
def test_a_generated_level_loads_as_in_java(name):
    game = hyperheur.load_game(TESTS / "cases/generated-level/game.txt", name)
    sprites = [(game.type_names[number], x, y) for number, x, y, *_ in game.start().sprites().tolist()]
    assert (game.columns, game.rows, game.warnings) == (6, 3, ())
    assert [sprite[0] for sprite in sprites[:15]] == ["wall"] * 15
    assert sprites[15:] == [("avatar", 20, 20), ("plum", 60, 20)]


def test_a_generated_mapping_replaces_the_games():
    level = level_of("LevelMapping\n  #>avatar\n  . > \nLevelDescription\n#.wAg\n")
    assert (level.placements, len(level.warnings)) == ([(1, 0, 0)], 3)


def test_a_generated_level_keeps_its_blank_edges():
    level = level_of("LevelMapping\n    h > avatar \n\nLevelDescription\n   \n h \n   \n")
    assert (level.columns, level.rows, level.placements) == (3, 3, [(1, 1, 1)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("LevelMapping\n h > avatr\nLevelDescription\nh", "level.txt:2: unknown sprite 'avatr'"),
        ("LevelMapping\n h > avatar\nwhw", "level.txt:3: expected a character"),
        ("LevelMapping\n h > avatar\nLevelDescription\n", "empty"),
    ],
)
def test_a_faulty_generated_level_is_refused(text, cause):
    with pytest.raises(HyperheurError, match=cause):
        level_of(text)
