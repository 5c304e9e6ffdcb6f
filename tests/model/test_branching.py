"""Branches that share the tick of a scene, and a store that shares its bytes, give what whole ticks and copies give."""

import random
from dataclasses import replace
from itertools import batched
from typing import Annotated, Any

import pytest
from random_games import random_game
from support import SHARED, TESTS, Bench, make_game, needs_shared

from hyperheur import HyperheurError, load_game
from hyperheur.compiling.bits import random_member
from hyperheur.compiling.intrinsics import address_of, record_at, start_of
from hyperheur.compiling.jit import Block, Entry, kernel
from hyperheur.compiling.record_types import overlay_type, record, record_type
from hyperheur.engine.layout import NONE, SPRITE, WORLD, World
from hyperheur.model.branching import branch
from hyperheur.model.forward import PLAYING, copy, draw, evaluate, legal_actions, try_action
from hyperheur.model.keys import state_key
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, STORE, EvaluatorRecord, Model, SimState, rules_in, world_in
from hyperheur.model.store import OVERRUN, empty, put_away, take_out
from hyperheur.model.survey import note_visit
from hyperheur.trees.gp_types import MEASURE, NUMBERS, OBJECT, OBJECTS, RADIUS
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.vgdl.effects import EFFECTS, Trait
from hyperheur.vgdl.library import BUILT_IN, games_under

LINES, MOST_GROWTH, ROOM = 4, 100, 8 << 20
NOTES, SCORE, FAULT = (WORLD.fields[name][1] for name in ("scene_name", "score", "fault"))
X, HANDLE, LASTMOVE, PURSE = (SPRITE.fields[name][1] for name in ("x", "handle", "lastmove", "purse"))
BEAM = record(
    stored=("i8", LINES),
    store=STORE,
    memory=("u1", 2 * (ROOM + OVERRUN)),
    parent=SIM_STATE,
    child=SIM_STATE,
    twin=SIM_STATE,
    twins=(SIM_STATE, LINES),
)
Beam = Annotated[Any, record_type(BEAM)]
word_at = record_at(Annotated[Any, overlay_type(record(value="i8"))])


@kernel
def differ(one: int, other: int, start: int, stop: int) -> bool:
    differences = 0
    for offset in range(start, stop, 8):
        differences |= word_at(one + offset).value ^ word_at(other + offset).value
    return differences != 0


@kernel
def groups_differ(one: World, other: World, sprite_type: int) -> bool:
    """In anything but slots and ids."""
    group, twin = one.groups[sprite_type], other.groups[sprite_type]
    is_unlike = (group.count, group.dead, group.razed, group.shot) != (twin.count, twin.dead, twin.razed, twin.shot)
    handle, twins_handle = group.head, twin.head
    while handle != NONE and twins_handle != NONE:
        sprite, double = one.sprites[handle], other.sprites[twins_handle]
        is_unlike |= (sprite.type, sprite.lie, sprite.doomed) != (double.type, double.lie, double.doomed)
        is_unlike |= differ(address_of(sprite), address_of(double), X, HANDLE)
        is_unlike |= differ(address_of(sprite), address_of(double), LASTMOVE, PURSE)
        is_unlike |= sprite.id >= one.next_id or (sprite.next != NONE and one.sprites[sprite.next].id <= sprite.id)
        handle, twins_handle = sprite.next, double.next
    return is_unlike or handle != twins_handle


@kernel
def are_alike(model: Model, state: SimState, twin: SimState) -> bool:
    rules, one, other = rules_in(model), world_in(state), world_in(twin)
    is_unlike = differ(address_of(one), address_of(other), 0, NOTES) or one.total != other.total
    is_unlike |= differ(address_of(one), address_of(other), SCORE, FAULT)
    is_unlike |= differ(start_of(one.standing), start_of(other.standing), 0, 8 * rules.standing_words)
    for sprite_type in range(rules.type_count):
        is_unlike |= groups_differ(one, other, sprite_type)
    other.scene_key = 0
    return not is_unlike and state_key(model, state) == state_key(model, twin)


@Entry
def count_differences(model: Model, evaluator: EvaluatorRecord, beam: Beam, steps: int) -> int:
    """A few lines go on at random, each beside a twin that makes only whole ticks. One that ends starts again."""
    differences = 0
    for step in range(steps):
        seed = draw(model)
        empty(beam.store, start_of(beam.memory) + (step & 1) * (ROOM + OVERRUN), ROOM)
        for line in range(LINES):
            twin = beam.twins[line]
            if (
                step == 0
                or twin.outcome != PLAYING
                or world_in(twin).used_slots > world_in(model.root).used_slots + MOST_GROWTH
            ):
                copy(model, twin, model.root)
                beam.stored[line] = put_away(model, beam.store, model.root)
            take_out(model, beam.parent, beam.stored[line])
            chosen = random_member(legal_actions(model, twin), draw(model))
            for turn in range(1, ACTION_COUNT + 1):
                action = (chosen + turn) % ACTION_COUNT
                branch(model, beam.child, beam.parent, action, seed)
                try_action(model, beam.twin, twin, action, seed)
                differences += not are_alike(model, beam.child, beam.twin)
                differences += evaluate(model, evaluator, beam.child) != evaluate(model, evaluator, beam.twin)
            differences += not are_alike(model, beam.parent, twin)
            beam.stored[line] = put_away(model, beam.store, beam.child)
            copy(model, twin, beam.twin)
    return differences


def compare(game, steps, formula="0"):
    """How many branches differ from their twins, and the share that needed no whole tick."""
    bench, beam, work = Bench(game.start(1), formula), Block(BEAM), game.rules.record["work"]
    epoch = int(work["epoch"])
    differences = bench.model.run(count_differences, 10**9, bench.evaluator.address, beam.address, steps)
    return differences, 2 * (1 - (int(work["epoch"]) - epoch) / bench.model.calls)


def shared_measures(game):
    """A formula with every template whose value states may share, on random types."""
    draw, terms = random.Random(len(game.type_names)), []
    names = [f'"{name}"' for name in game.type_names]

    def call(member):
        sprite = draw.choice(["avatar", f"nearest({draw.choice(names)}, 2)", f"oldest({draw.choice(names)}, 2)"])
        arguments = {RADIUS: "3", OBJECT: sprite, OBJECTS: f"all_of({draw.choice(names)})"}
        listed = ", ".join(arguments.get(kind) or draw.choice(names) for kind in member.arguments)
        return f"{member.name}({listed})" if listed else member.name

    for member in load_primitive_set("default").catalogue.values():
        if member.role == "template" and member.reads != "anything" and member.result in (MEASURE, NUMBERS):
            terms += [call(member) if member.result is MEASURE else f"total({call(member)})" for _ in range(2)]
    while len(terms) > 1:  # A balanced sum stays under the height limit.
        terms = [f"({' + '.join(pair)})" for pair in batched(terms, 2, strict=False)]
    return terms[0]


def check_folders(*folders, steps):
    paths = [path for folder in folders for name, (path, *_) in games_under(folder).items() if name != "invest"]
    games = ((path.stem, load_game(path)) for path in paths)
    results = {name: compare(game, steps, shared_measures(game)) for name, game in games}
    assert [name for name, (differences, _) in results.items() if differences] == []
    assert sum(share > 0.3 for _, share in results.values()) > len(results) / 4


@pytest.mark.filterwarnings("ignore")
def test_our_games_branch_as_they_step():
    check_folders(BUILT_IN, TESTS / "games", steps=300)


@needs_shared
@pytest.mark.filterwarnings("ignore")
def test_gvgais_games_branch_as_they_step():
    check_folders(SHARED / "games" / "gridphysics", SHARED / "games" / "contphysics", steps=200)


@pytest.mark.filterwarnings("ignore")  # Random games are full of harmless mistakes.
def test_random_games_branch_as_they_step():
    shared = 0
    for seed in range(400):
        try:
            game = random_game(seed)
        except HyperheurError:
            continue
        differences, share = compare(game, 15)
        assert not differences, f"game {seed}"
        shared += share > 0.1
    assert shared > 50


def test_walking_and_shooting_beside_a_bat_seldom_needs_a_whole_tick():
    differences, share = compare(make_game("wwwwwww\nwA.w.bw\nw..w.gw\nwwwwwww"), 100)
    assert not differences
    assert share > 0.9


def test_branches_share_the_scene_that_their_shot_has_hit():
    rules = """
        BasicGame
            SpriteSet
                avatar > FlakAvatar stype=dart
                dart > Missile orientation=UP singleton=True
                leaf > Immovable
            LevelMapping
                l > leaf
            InteractionSet
                avatar EOS > stepBack
                dart EOS > killSprite
                leaf dart > killSprite scoreChange=1
            TerminationSet
                Timeout limit=100 win=True
    """
    differences, share = compare(make_game("\n".join(["l" * 9] * 20 + ["    A    "]), rules), 40)
    assert not differences
    assert share > 0.7  # With no such sharing it is 0.26.


@pytest.mark.parametrize("target", ["bat", "dart", "avatar"])
def test_what_templates_keep_of_a_scene_holds_for_every_branch(target):
    level = "wwwwwwwwwwww\nwA.........w\nw..o.......w\nwwww.wwwwwww\nwbbbbbbbb.gw\nw.o........w\nwwwwwwwwwwww"
    terms = [f"{name}({sprite}, {target})" for name in ("beside", "moves_to_bring") for sprite in ("crate", "bat")]
    differences, share = compare(make_game(level), 200, " + ".join(terms))
    assert not differences
    assert share > 0.5


def test_an_effect_that_is_wrongly_called_private_is_noticed(monkeypatch):
    monkeypatch.setitem(EFFECTS, "killSprite", replace(EFFECTS["killSprite"], traits=Trait.USES_A | Trait.PRIVATE))
    assert compare(make_game("wwwww\nwAtgw\nwwwww"), 10)[0]


@pytest.mark.parametrize(("reads", "formula"), [("scene", "path_to(goal)"), ("position", "total(paths_to_shots)")])
def test_a_template_that_reads_more_than_it_declares_is_noticed(monkeypatch, reads, formula):
    catalogue = load_primitive_set("default").catalogue
    for name in ("path_to", "paths_to_shots"):
        monkeypatch.setitem(vars(catalogue[name]), "reads", reads)
    assert compare(make_game("wwwwwwwww\nwA.....gw\nw.......w\nwwwwwwwww"), 50, formula)[0]


@Entry
def rises_with_a_visit(model: Model, evaluator: EvaluatorRecord, beam: Beam) -> int:
    branch(model, beam.child, model.root, 4, 1)
    before = evaluate(model, evaluator, beam.child)
    note_visit(model, beam.child)
    return evaluate(model, evaluator, beam.child) > before


def test_a_shared_value_follows_the_levels_memory():
    bench, beam = Bench(make_game("wwwww\nwA..w\nw...w\nw..gw\nwwwww").start(), "path_to_unvisited"), Block(BEAM)
    assert bench.model.run(rises_with_a_visit, 10, bench.evaluator.address, beam.address)


@Entry
def is_left_as_parent(model: Model, beam: Beam, action: int) -> int:
    branch(model, beam.child, model.root, action, 1)
    return model.exhausted and beam.child.tick == 0 and state_key(model, beam.child) == state_key(model, model.root)


def test_with_no_calls_left_a_branch_is_a_copy():
    model, beam = Bench(make_game("A.b.g").start()).model, Block(BEAM)
    assert [model.run(is_left_as_parent, calls, beam.address, 4) for calls in (0, 1, 0)] == [True, False, True]
