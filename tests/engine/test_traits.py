"""Each effect's traits say what its kernel does.

The tables trust them: sprites that no effect changes are stored once for all states, and types that nothing makes are
never updated. So a missing trait gives wrong play, and no error.
"""

import ast
import inspect
import random
from dataclasses import replace
from functools import cache

import pytest
from support import make_game

from hyperheur import Action
from hyperheur.engine import effects
from hyperheur.engine.layout import field_name
from hyperheur.vgdl.effects import COMMON_EFFECT_KEYS, EFFECTS, Trait
from hyperheur.vgdl.keys import Form
from hyperheur.vgdl.source import VGDLError

USES = Trait.USES_A | Trait.USES_B
CHECKED = USES | Trait.CHANGES_A | Trait.CHANGES_B | Trait.CHANGES_STYPE | Trait.MAKES_KIN
# Java skips this effect where there is no b, although it has no use for one.
DEMANDED_BY_JAVA = {"transformIfCount": Trait.USES_B}

# Each sort of a meets each sort of b. All but the missile are stored as terrain unless a trait forbids it.
SCENE = """
BasicGame square_size=10
    SpriteSet
        a > speed=1 healthPoints=5
            a_block > Immovable orientation=RIGHT
            a_coin > Resource limit=9 speed=0 orientation=UP
        b > orientation=DOWN speed=1 healthPoints=5
            b_block > Immovable
            b_portal > Portal stype=exit
            b_missile > Missile speed=0.2
        named > Immovable speed=1 healthPoints=5
            child >
            unplaced >
        exit > Immovable
        gold > Resource limit=9
        avatar > MovingAvatar
    LevelMapping
        . >
        1 > a_block b_block
        2 > a_block b_portal
        3 > a_block b_missile
        4 > a_coin b_block
        5 > a_coin b_portal
        6 > a_coin b_missile
        n > named child
        e > exit
    InteractionSet
        a b > {line}
"""
LEVEL = "A.......\n.123456.\n........\n.n....e."
SCENES = 16
VALUES = {
    Form.INTEGER: [0, 1, 2],
    Form.REAL: [0.5, 2],
    Form.FLAG: [True, False],
    Form.DIRECTION: ["UP", "LEFT"],
    Form.PHYSICS: ["GRID", "CONT"],
    Form.SPRITE: ["named"],
    Form.SPRITES: ["named"],
    Form.RESOURCE: ["gold"],
    Form.RESOURCES: ["gold"],
    Form.TEXT: ["undoAll"],
}


def lines_of(effect):
    """The effect with the first value for each of its own keys, and then with seeded choices."""
    generator = random.Random(effect.name)
    own = {name: key for name, key in effect.keys.items() if name not in COMMON_EFFECT_KEYS}
    yield " ".join([effect.name, *(f"{name}={VALUES[key.form][0]}" for name, key in own.items())])
    for _ in range(SCENES):
        chosen = [name for name, key in own.items() if key.required or generator.random() < 0.7]
        yield " ".join([effect.name, *(f"{name}={generator.choice(VALUES[own[name].form])}" for name in chosen)])


def load_scene(line):
    try:
        return make_game(LEVEL, SCENE.format(line=line))
    except VGDLError:  # Not all values go together.
        return None


def fault_in_play(line):
    if not (game := load_scene(line)):
        return None
    rules, state = game.rules.record, game.start(1)
    terrain = rules["terrain"][: 64 * rules["standing_words"]]
    before, placed = terrain.copy(), len(state.sprites())
    for _ in range(2):  # A missile first moves in its second tick.
        state.advance(Action.NIL)
        if changed := {game.type_names[number] for number in terrain["type"][terrain != before]}:
            return f"`a b > {line}` changes {sorted(changed)}, so it needs CHANGES_A, CHANGES_B or CHANGES_STYPE"
        sprites = state.sprites()
        if made := set(sprites["type"][sprites["id"] >= placed].tolist()) - game.description.products():
            return f"`a b > {line}` makes {game.type_names[min(made)]}, so it needs MAKES_KIN or a NEW_SPRITE key"
    return None


def kernel_of(name):
    modules = [module for _, module in inspect.getmembers(effects, inspect.ismodule)]
    return next(vars(module)[field_name(name)] for module in modules if field_name(name) in vars(module))


@cache
def needs(kernel, position):
    """Whether a kernel, or one that it calls, touches the sprite at that position without allowing for its absence."""
    name = list(inspect.signature(kernel).parameters)[position]

    def is_guard(node):
        return any(text in ast.unparse(node) for text in (f"{name}.handle != NONE", "rule.kill_second"))

    def touches(node):
        match node:
            case ast.Name(id=found):
                return found == name
            case ast.If(test=test, orelse=otherwise) if is_guard(test):
                return any(map(touches, otherwise))
            case ast.IfExp(test=test, orelse=otherwise) if is_guard(test):
                return touches(otherwise)
            case ast.Call(args=[*_, ast.Attribute() as condition]) if is_guard(condition):
                return False
            case ast.Call(func=ast.Name(id=called), args=args) if inspect.isfunction(kernel.__globals__.get(called)):
                return any(
                    needs(kernel.__globals__[called], place) if ast.unparse(each) == name else touches(each)
                    for place, each in enumerate(args)
                )
        return any(map(touches, ast.iter_child_nodes(node)))

    return touches(ast.parse(inspect.getsource(kernel)))


def fault_in_traits(name):
    effect, used = EFFECTS[name], DEMANDED_BY_JAVA.get(name, Trait.NONE)
    for trait, position in ((Trait.USES_A, -2), (Trait.USES_B, -1)):
        if needs(kernel_of(name), position):
            used |= trait
    if effect.traits & USES != used:
        return f"its kernel calls for {used}, but it declares {effect.traits & USES}"
    return next(filter(None, map(fault_in_play, dict.fromkeys(lines_of(effect)))), None)


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_does_no_more_than_its_traits_say(name):
    assert fault_in_traits(name) is None
    assert any(map(load_scene, lines_of(EFFECTS[name]))), "VALUES makes no valid line of it"


@pytest.mark.parametrize(
    ("name", "trait"), [(name, trait) for name, effect in EFFECTS.items() for trait in effect.traits & CHECKED], ids=str
)
def test_removing_any_trait_is_noticed(name, trait, monkeypatch):
    monkeypatch.setitem(EFFECTS, name, replace(EFFECTS[name], traits=EFFECTS[name].traits & ~trait))
    assert fault_in_traits(name), "either the trait is needless, or SCENE lacks what brings it out"
