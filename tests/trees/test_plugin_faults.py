"""A mistake in a user's template or operator is an error that names it."""

from pathlib import Path
from textwrap import indent

import pytest
from support import Bench, make_game, value_of

from hyperheur import HyperheurError
from hyperheur.trees.set_files import load_primitive_set

LEVEL = "wwwwwww\nwAs.shw\nw.o..gw\nwwwwwww"
TEMPLATE, OPERATOR = "@template\ndef mine(view: View) -> float:\n", "@operator\ndef mine(values: Numbers) -> float:\n"
NO_SPRITE, NO_ITEM, ENDLESS = "no sprite of that state", "index is out of bounds", "100,000,000 turns"
HELPER = "@kernel\ndef odd(n: int) -> int:\n    while n != 0:\n        n = (n + 2) % 1000\n    return n\n"
DIES = "future = imagine(view)\nfor _ in range(3): advance(future, Action.USE.value)\n"


def plug_in(head, body):
    Path("mine.py").write_text(f"from hyperheur.plugin import *\n{head}{indent(body, '    ')}\n")
    Path("mine.toml").write_text('extends = "default"\nplugins = ["mine.py"]')
    return "mine.toml"


@pytest.mark.parametrize(
    ("head", "body", "formula", "cause"),
    [
        (OPERATOR, "return values.items[values.count]", "mine(paths_to_npcs)", NO_ITEM),
        (OPERATOR, "return values.items[values.count + 10**9]", "mine(paths_to_npcs)", NO_ITEM),
        (OPERATOR, "return values.items[0]", "mine(paths_to_shots)", NO_ITEM),
        (TEMPLATE, "return (1.0, 2.0)[type_count(view)]", "mine", "tuple index out of range"),
        (TEMPLATE, "return manhattan(view, avatar_of(view), 970)", "mine", NO_SPRITE),
        (TEMPLATE, "return type_of(view, 70000)", "mine", NO_SPRITE),
        (TEMPLATE, "return next_in(view, -7)", "mine", NO_SPRITE),
        (TEMPLATE, "return type_of(view, first_in(view, NPCS) + 2)", "mine", NO_SPRITE),  # the hidden ghost
        (TEMPLATE, DIES + "return type_of(future, first_in(view, NPCS))", "mine", NO_SPRITE),
        (TEMPLATE, "return count_of(view, first_of(view, WALL))", "mine", "as a sprite type"),
        (TEMPLATE, "return count_in(view, 9)", "mine", "as a category"),
        (TEMPLATE, "advance(view, 0)\nreturn 0.0", "mine", "needs a view from imagine"),
        (TEMPLATE, "assert tick_of(view) > 0, 'too early'\nreturn 0.0", "mine", "too early"),
        (TEMPLATE, "total = 0.0\nwhile tick_of(view) == 0:\n    total += 1\nreturn total", "mine", ENDLESS),
        (HELPER + TEMPLATE, "return odd(1 + tick_of(view))", "mine", ENDLESS),
        (
            "@operator\ndef mine(one: Object) -> Object:\n",
            "return one + 999",
            "total(paths_from_movables(mine(avatar)))",
            NO_SPRITE,
        ),
        (
            "@template\ndef mine(view: View, out: ObjectsOut) -> None:\n",
            "append(out, 123456789)",
            "total(manhattan_distances(avatar, mine))",
            NO_SPRITE,
        ),
        ("@template\ndef mine(view: View, out: NumbersOut) -> None:\n", "out.count = 10**9", "total(mine)", "count"),
    ],
    ids=range(18),
)
def test_a_fault_names_the_member(head, body, formula, cause):
    bench = Bench(make_game(LEVEL).start(), formula, plug_in(head, body))
    with pytest.raises(HyperheurError, match=rf"mine\.py:\d+: 'mine' failed: .*{cause}"):
        bench.value()


def test_a_fault_stops_a_search():
    bench = Bench(make_game(LEVEL).start(), "mine", plug_in(TEMPLATE, "return type_of(view, 999)"), depth=8)
    with pytest.raises(HyperheurError, match="'mine' failed"):
        bench.lookahead.action_values(8)
    assert bench.model.calls < 300


def test_a_lists_items_end_at_its_count():
    body = "total = 0.0\nfor item in values.items:\n    total += item\n"
    body += "return total + 10 * values.items[-1] + 100 * len(values.items)"
    assert value_of("mine(paths_to_npcs)", make_game(LEVEL).start(), plug_in(OPERATOR, body)) == 4 + 30 + 200


@pytest.mark.parametrize("head", ["import random", "from numpy import random", "import numpy as np"])
def test_unseeded_draws_are_refused(head):
    with pytest.raises(HyperheurError, match="'mine' cannot draw random numbers"):
        load_primitive_set(plug_in(f"{head}\n{TEMPLATE}", f"return {'np.' * ('np' in head)}random.random()"))


def test_a_template_may_declare_what_it_reads():
    head = TEMPLATE.replace("@template", '@template(reads="scene")')
    assert value_of("mine", make_game(LEVEL).start(), plug_in(head, "return count_in(view, NPCS)")) == 2
    with pytest.raises(HyperheurError, match="reads='walls' must be one of 'scene', 'position', 'anything'"):
        load_primitive_set(plug_in(head.replace("scene", "walls"), "return 1.0"))
