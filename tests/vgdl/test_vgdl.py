"""Reading games and levels: what is refused, what is warned of, and what makes no difference."""

import re
from pathlib import Path

import pytest
from support import MAZE, ROOT, SHARED, TESTS, invoke, make_game, needs_shared, write_game
from traces import assert_plays_as_recorded, read_episodes

import hyperheur
from hyperheur import Action, HyperheurError
from hyperheur.vgdl import limits
from hyperheur.vgdl.library import BUILT_IN
from hyperheur.vgdl.reference import reference_page


def test_an_error_shows_file_line_the_line_and_the_nearest_word():
    with pytest.raises(HyperheurError) as error:
        make_game("Ag", MAZE.replace("statue dart > killBoth", "statue dart > killBoht"))
    assert str(error.value).splitlines() == [
        "game.txt:28: unknown effect 'killBoht'",
        "            statue dart > killBoht scoreChange=5",
        "                          ^^^^^^^^",
        "Did you mean 'killBoth'?",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("> Passive", "> Pasive", "unknown class 'Pasive'.*Did you mean 'Passive'"),
        ("Timeout", "TimeOut", "unknown termination 'TimeOut'.*Did you mean 'Timeout'"),
        ("goal avatar >", "gaol avatar >", "unknown sprite 'gaol'.*Did you mean 'goal'"),
        ("stype=dart", "stype=darts", "unknown sprite 'darts'"),
        ("g > goal", "g > gaol", "unknown sprite 'gaol'"),
        ("killBoth", "killIfHasMore resource=coins", "unknown resource 'coins'"),
        ("killBoth", "addTimer timer=3 ftype=kilAll", "Did you mean 'killAll'"),
        ("speed=1", "sped=1", "no key 'sped'.*Did you mean 'speed'"),
        ("speed=1", "SPEED=1", "Did you mean 'speed'"),
        ("speed=1", "ocoldwon=1", "Did you mean 'cooldown'"),
        ("stype=dart", "stpye=dart", "Did you mean 'stype'"),
        ("scoreChange=5", "scorechange=5", "Did you mean 'scoreChange'"),
        ("killBoth", "addTimer timer=3 ftype=killAll styp=bat", "Did you mean 'stype'"),
        ("goal avatar > killSprite", "goal TIME > killSprite timr=3", "Did you mean 'timer'"),
        ("goal avatar > killSprite", "goal avatar TIME > killSprite", "TIME cannot stand here"),
        ("win=True", "wni=True", "Did you mean 'win'"),
        ("SpriteCounter stype=goal", "MultiSpriteCounter stype=goal", "Did you mean 'stype1'"),
        ("square_size=10", "squareSize=10", "Did you mean 'square_size'"),
        ("speed=1", "physicstype=grid", "Did you mean 'GRID'"),
        ("speed=1", "speed=fast", "speed must be a number, not 'fast'"),
        ("speed=1", "speed=0,5", "speed must be a number"),
        ("speed=1", "cooldown=2.5", "cooldown must be a whole number"),
        ("speed=1", "orientation=left", "Did you mean 'LEFT'"),
        ("speed=1", "singleton=1", "must be True or False"),
        ("speed=1", "speed=1e99", "over the limit"),
        ("speed=1", "speed = 1", "no space around the '='"),
        ("speed=1", "wMult=99", "at most 32"),
        ("scoreChange=5", "scoreChange=0.5", "must be a whole number"),
        ("win=True", "win=yes", "must be True or False"),
        ("crate > Passive", "crate Passive", "'>' with a space on each side"),
        ("goal avatar > kill", "goal avatar>kill", "'>' with a space on each side"),
        ("goal avatar > killSprite", "goal > killSprite", "two names"),
        ("goal avatar > killSprite", "goal avatar >", "expected an effect"),
        ("goal avatar > killSprite", "goal avatar > transformTo", "transformTo needs stype="),
        ("goal avatar > killSprite", "goal TIME > killSprite repeating=True", "timer of at least 1"),
        ("goal > Door", "goal >", "'goal' has no class"),
        (" stype=dart", "", "needs stype="),
        ("        goal avatar", "          goal avatar", "indented further"),
        ("    LevelMapping", "     LevelMapping", "indented further than SpriteSet"),
        ("    LevelMapping", "LevelMapping", "must be indented"),
        ("LevelMapping", "Levelmapping", "Did you mean 'LevelMapping'"),
        ("square_size=10", "square_size=0", "square_size must be from 1"),
        ("square_size=10", "no_players=2", "two-player games are not supported"),
    ],
)
def test_a_mistake_that_changes_the_game_is_an_error(old, new, cause):
    assert old in MAZE
    with pytest.raises(HyperheurError, match=re.compile(rf"^game.txt:\d+: .*{cause}", re.DOTALL)):
        make_game("Ag", MAZE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "level", "warning"),
    [
        ("speed=1", "total=1", "Ag", "has no key 'total'"),
        ("square_size=10", "fps=10", "Ag", "has no key 'fps'"),
        ("square_size=10", "block_size=10", "Ag", "nearest here is square_size"),
        ("speed=1", "physicstype=ContinuousPhysics", "Ag", "nearest here is CONT"),
        ("goal avatar >", "TIME goal bat >", "Ag", "'bat' is ignored"),
        ("scoreChange=5", "score=5", "Ag", "killBoth has no key 'score'"),
        ("", "", "A?g", "'?' is not in the LevelMapping"),
        ("", "", "Ag\n..c", "cut after 2 characters"),
        ("c > coin", "c > cion", "Ag", "unknown sprite 'cion'"),
        ("crate > Passive", "box > Passive\n            crate > Missile", "Ag", "Passive that it inherits overrides"),
        ("dart wall EOS > killSprite", "dart EOS > killBoth", "Ag", "does nothing"),
    ],
)
def test_a_lesser_mistake_loads_and_check_warns_of_it(old, new, level, warning, tmp_path):
    result = invoke("check", write_game(tmp_path, level, MAZE.replace(old, new)))
    assert result.exit_code == 0
    assert warning in result.stdout
    assert "1 warning\n" in result.stdout


def test_check_draws_each_level_and_keeps_names_as_text(tmp_path):
    result = invoke("check", write_game(tmp_path, "wwww\nwAgw\nwwww", MAZE.replace("goal", "[red]<b>")))
    assert "████████\n██@@[]██\n████████" in result.stdout
    assert "[red]<b>" in result.stdout
    assert "3 levels, 0 warnings" in invoke("check", "vault").stdout


@needs_shared
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("invest", "unknown effect 'killIfScoreNegative'"),
        ("bloodshed", "unknown class 'OrientedFlakAvatar'"),
        ("centipede", "unknown resource 'null'"),
        ("cake", "two-player"),
    ],
)
def test_the_four_shared_games_that_must_be_refused(name, cause):
    for command in ("check", "play"):
        result = invoke(command, name, "--games", SHARED / "games")
        assert (result.exit_code, cause in result.stderr) == (1, True)


def sprite_lines(lines):
    return MAZE.replace("    LevelMapping", "".join(f"        {line}\n" for line in lines) + "    LevelMapping")


def rule_lines(lines):
    return MAZE.replace("    TerminationSet", "".join(f"        {line}\n" for line in lines) + "    TerminationSet")


REFUSED = {
    "no avatar": (MAZE, "..g", "no avatar; place one with 'A'"),
    "level as game": ("wwww\nwAgw", "Ag", "If this file is a level"),
    "game as level": (MAZE, MAZE, "a game file, not a level"),
    "empty game": ("\n# nothing\n", "Ag", "empty"),
    "empty level": (MAZE, " \n\n", "empty"),
    "binary game": ("\x89PNG\0\0", "Ag", "binary"),
    "binary level": (MAZE, "A\0g", "binary"),
    "file size": (MAZE + "#" * 1_000_000, "Ag", "1,000,000 characters"),
    "lines": (MAZE + "        Timeout\n" * 10_000, "Ag", "10,000 lines"),
    "nesting": (sprite_lines(f"{' ' * n}s{n} >" for n in range(40)), "Ag", "32 levels"),
    "types": (sprite_lines(f"s{n} > Passive" for n in range(300)), "Ag", "256 sprite types"),
    "resources": (sprite_lines(f"s{n} > Resource" for n in range(40)), "Ag", "32 resources"),
    "listed names": (MAZE.replace("stype=dart", "stype=" + "dart," * 40), "Ag", "32 names"),
    "rules": (rule_lines(["bat trap > killSprite"] * 3000), "Ag", "2,048 rules"),
    "interactions": (rule_lines(["bat trap > killSprite repeat=2000000000"]), "Ag", "8,192 interactions"),
    "edge visits": (rule_lines(["bat EOS > stepBack"] * 100), "Ag", "8,192 interactions"),
    "remembering": (rule_lines(["bat dart > pullWithIt"] * 70), "Ag", "63 lines"),
    "terminations": (MAZE + "        Timeout\n" * 70, "Ag", "64 terminations"),
    "width": (MAZE, "Ag" + "." * 1000, "1000 a side"),
    "height": (MAZE, "A\ng" + "\n." * 1000, "1000 rows"),
    "cells": (MAZE, "Ag" + ("." * 199 + "\n") * 200, "40,000 cells"),
    "sprites": (MAZE.replace("c > coin", "c > coin coin coin"), "Ag" + ("c" * 190 + "\n") * 190, "100,000 sprites"),
}


@pytest.mark.parametrize(("rules", "level", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_is_no_game_or_is_past_a_limit_is_refused(rules, level, cause):
    Path("g.txt").write_text(rules, encoding="latin-1")
    Path("l.txt").write_text(level)
    result = invoke("check", "g.txt", "--level", "l.txt")
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr


def sections_reversed(text):
    head, *sections = re.split(r"(?m)^(?=\s*(?:SpriteSet|InteractionSet|LevelMapping|TerminationSet)$)", text)
    return head + "".join(section.rstrip("\n") + "\n" for section in reversed(sections))


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "trailing blanks": lambda text: text.replace("\n", " \t \n").encode(),
    "blanks on the first line": lambda text: text.replace("\n", "  \n", 1).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "blank lines around": lambda text: f"\n \n{text}\n\n  \n".encode(),
    "accents": lambda text: text.replace("SpriteSet", "SpriteSet # clé").encode(),
    "sections reversed": lambda text: sections_reversed(text).encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them_play_the_same(save):
    folder = Path("mes jeux vidéo")
    folder.mkdir()
    episode = read_episodes(TESTS / "traces/builtin/picnic.jsonl")[0]
    for name in (episode["game"], episode["level"]):
        (folder / name).write_bytes(save((BUILT_IN / name).read_text()))
    assert_plays_as_recorded(episode, folder)
    assert hyperheur.load_game("picnic", games=folder).columns == hyperheur.load_game("picnic").columns


def test_a_level_of_more_than_10000_sprites_is_whole_and_can_still_spawn():
    state = make_game("A." + "c" * 125 + "g\n" + ("c" * 128 + "\n") * 127).start()
    state.advance(Action.USE)
    assert len(state.sprites()) == 128 * 128


def test_a_sprite_that_is_no_portal_teleports_nothing():
    state = make_game("Ao.g", MAZE.replace("avatar trap bat > killSprite", "avatar crate > teleportToExit")).start()
    state.advance(Action.RIGHT)
    assert (state.outcome, state.avatar.x) == (None, 10)


def test_only_the_first_avatar_is_kept():
    state = make_game(".A.\nAgA").start()
    assert (len(state.sprites()), state.avatar.x, state.avatar.y) == (2, 10, 0)


@pytest.mark.parametrize(
    "chaser",
    [
        "PathAltChaser stype1=crate randomTarget=True",
        "PathChaser stype=avatar",
        "Chaser stype=crate",
        "Spreader spreadprob=1",
        "SpawnPoint stype=bat",
    ],
)
def test_where_java_crashes_the_game_goes_on(chaser):
    state = make_game("A....wg\n.....w.\n....bw.", MAZE.replace("bat > RandomNPC", f"bat > {chaser}")).start(1)
    first = state.sprites().tolist()
    for _ in range(2):
        state.advance(Action.NIL)
    assert (state.tick, state.outcome) == (2, None)
    assert state.sprites().tolist() != first


def test_the_reference_page_follows_from_the_declarations():
    assert (ROOT / "docs/vgdl-reference.md").read_text(encoding="utf-8") == reference_page()


def test_the_docs_state_every_limit():
    page = (ROOT / "docs/games.md").read_text(encoding="utf-8")
    assert [name for name, value in vars(limits).items() if name.isupper() and f"{value:,}" not in page] == []


def test_a_game_key_on_a_sprite_is_left_over_and_no_slip():
    game = make_game("A.g", MAZE.replace("bat > RandomNPC", "bat > PathChaser stype=avatar obs=wall"))
    assert "has no key 'obs', so it is ignored" in game.warnings[0]
