"""Short runs for the tests of `inspect`, its page and `replay`."""

from support import MAZE, write_game

import hyperheur

LEVEL = """
    wwwwwwwwww
    wA..c....w
    w.ww.ww..w
    w.t..o.s.w
    w...c...gw
    wwwwwwwwww
"""
ODD_NAMES = ("<b>", '"x"', "[red]", "$\\a$%")
ODD_FORMULA = r'-1 * path_to("goal") + 1 * count("<b>") + 1 * count("\"x\"") + 1 * count("[red]") + 1 * count("$\\a$%")'
_PLUGIN = """
from pathlib import Path

from hyperheur.plugin import Radius, View, template

Path(__file__).with_name("was_run").touch()


@template
def lucky(view: View, radius: Radius) -> float:
    return 7 * radius
"""


def learnt_run(folder):
    """Two episodes, with several champions."""
    settings = {"population": 8, "horizon": 8, "depth": 2, "allowance": 1500}
    return hyperheur.play(write_game(folder, LEVEL), [0, 0], seed=1, budget="100calls", settings=settings, out=folder)


def played_by(formula, folder, game=None, primitives=None, **settings):
    (folder / "formula.txt").write_text(formula, encoding="utf-8")
    return hyperheur.play(
        game or write_game(folder, LEVEL),
        heuristic=folder / "formula.txt",
        primitives=primitives,
        settings=settings,
        seed=1,
        budget="300calls",
        out=folder,
    )


def odd_run(folder):
    """Its game and sprites have names that are markup somewhere."""
    rules = MAZE
    for usual, odd in zip(("coin", "crate", "statue", "trap"), ODD_NAMES, strict=True):
        rules = rules.replace(usual, odd)
    return played_by(ODD_FORMULA, folder, write_game(folder, LEVEL, rules, "[b]maze"))


def own_template_run(folder):
    """The run, its set, and a file that exists only if the set's code is run again."""
    (folder / "own.py").write_text(_PLUGIN, encoding="utf-8")
    (folder / "own.toml").write_text('extends = "minimal"\nplugins = ["own.py"]', encoding="utf-8")
    run = played_by("2 * lucky(3)", folder, primitives=folder / "own.toml", depth=1)
    (folder / "was_run").unlink()
    (folder / "own.py").write_text(_PLUGIN + "\n", encoding="utf-8")  # A process runs each version once.
    return run, folder / "own.toml", folder / "was_run"
