"""No agent can tell that hidden sprites are there, unless they affect the game."""

import pytest
from support import MAZE, write_game

import hyperheur
from hyperheur.agents.catalogue import AGENTS

# Ghosts fly straight, since one that drew random numbers would change the bat's moves.
RULES = MAZE.replace("ghost > RandomNPC", "ghost > Missile orientation=LEFT speed=0.5").replace("limit=150", "limit=25")
RULES = RULES.replace("        dart > ", "        relic > Resource hidden=True\n        dart > ")
RULES = RULES.replace("h > ghost", "h > ghost\n        r > relic")
LEVEL = "wwwwwwwwww\nwAr.w.hc.w\nw.{npc}.wrw.ww\nwhc.r.hwgw\nww.w.....w\nwwwwwwwwww"


def choices(agent, folder, level, rules=RULES):
    """The actions, and the trees too, since different trees may take one path."""
    run = hyperheur.play(write_game(folder, level, rules), agent=agent, seed=3, budget="1000calls")
    return run.episodes[0].actions, [tree.formula for tree in run.population.trees] if run.population else []


def emptied(level):
    return level.replace("h", ".").replace("r", ".")


@pytest.mark.parametrize("npc", ["b", "."], ids=["stochastic", "deterministic"])
@pytest.mark.parametrize("agent", AGENTS)
def test_hidden_sprites_that_affect_nothing_change_no_choice(agent, npc, tmp_path):
    level = LEVEL.format(npc=npc)
    assert choices(agent, tmp_path, level) == choices(agent, tmp_path, emptied(level))


def test_the_same_sprites_change_choices_when_they_show(tmp_path):
    level, shown = LEVEL.format(npc="."), RULES.replace(" hidden=True", "")
    assert choices("gp", tmp_path, level, shown) != choices("gp", tmp_path, emptied(level), shown)
