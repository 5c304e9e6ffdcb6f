"""Seeded games that combine every class and effect at random, and random play on them.

Run as a script with NUMBA_BOUNDSCHECK=1, it fails on any index out of range, a negative one included.
"""

import contextlib
import random
import sys
from collections import Counter

from support import MAZE, Bench, make_game

from hyperheur import Action, HyperheurError
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS
from hyperheur.vgdl.keys import Form

NAMES = ["wall", "avatar", "hero", "group", *(f"s{number}" for number in range(6))]
VALUES = {
    Form.INTEGER: [0, 1, 1, 2, 3, 5, -1, 2**31 - 1],
    Form.REAL: [0, 0.01, 0.3, 0.5, 1, 1, 2, -1, 30, 2e9],
    Form.FLAG: [True, False],
    Form.DIRECTION: ["UP", "LEFT", "DOWN", "RIGHT", "NIL", "NONE"],
    Form.PHYSICS: ["GRID", "CONT"],
    Form.TEXT: list(EFFECTS),
}
EVERY_TEMPLATE = (
    "path_to(s0) + effort_to_clear(wall) + touching_walls + visits + facing_npc + nearby_npcs(3) + score_after(2)"
    " + distance_from_corner(bottom_right) + total(paths_from_movables(nearest(s1, 2))) + minimum(paths_to_npcs)"
    " + total(manhattan_distances(oldest(s2, 3), all_in(shots))) + distance_between_types(s3, avatar) + resources_held"
)


def random_settings(generator, keys, share):
    def value(key):
        if key.form in VALUES:
            return generator.choice(VALUES[key.form])
        return ",".join(generator.choices(NAMES, k=2 if key.form in (Form.SPRITES, Form.RESOURCES) else 1))

    chosen = [name for name, key in keys.items() if key.required or generator.random() < share]
    return " ".join(f"{name}={value(keys[name])}" for name in chosen)


def random_game(seed):
    generator = random.Random(seed)

    def sprite(name, is_avatar):
        declared = generator.choice([each for each in CLASSES.values() if each.is_avatar == is_avatar])
        return f"  {name} > {declared.name} {random_settings(generator, declared.keys, 0.06)}"

    def rule():
        effect = generator.choice(list(EFFECTS.values()))
        second = generator.choice([*NAMES, "EOS", "EOS", "TIME"])
        settings = random_settings(generator, {k: v for k, v in effect.keys.items() if k != "repeat"}, 0.25)
        timing = " timer=3 repeating=True" if second == "TIME" or effect.name == "addTimer" else ""
        return f"  {generator.choice(NAMES)} {second} > {effect.name} {settings}{timing}"

    lines = [f"BasicGame obs=wall square_size={generator.choice([1, 7, 20, 1000])}", " SpriteSet"]
    lines += [sprite("avatar", True), sprite("hero", True), *(sprite(f"s{number}", False) for number in range(4))]
    lines += [sprite("group", False), "   s4 >", "   s5 >", " LevelMapping", *(f"  {n} > s{n}" for n in range(6))]
    lines += [" InteractionSet", *(rule() for _ in range(14))]
    level = ["".join(generator.choices("012345w ", [1] * 6 + [3, 9], k=7)) + "w" for _ in range(5)]
    return make_game("\n".join([*level, "A012345w"]), "\n".join(lines))


def play_at_random(state, seed, ticks, most_sprites=200):
    generator = random.Random(seed)
    with contextlib.suppress(HyperheurError):  # A game may outgrow a limit.
        for _ in range(ticks):
            if len(state.sprites()) <= most_sprites:
                state.advance(generator.choice(list(Action)))


def main(games):
    faults, counts = [], Counter()
    sys.unraisablehook = faults.append
    for seed in range(games):
        try:
            state = random_game(seed).start(seed)
            play_at_random(state, seed, 60)
        except HyperheurError:
            continue
        if len(state.sprites()) <= 200:
            Bench(state, EVERY_TEMPLATE, merge=True, depth=1).lookahead.action_values(1)
        counts["played"] += 1
        counts["left the screen"] += bool((state.sprites()["x"] < 0).any())
        assert not faults, f"game {seed}: {faults[0].exc_value!r}"

    breeding = MAZE.replace("bat > RandomNPC", "bat > RandomBomber stype=bat").replace("bat wall EOS", "trap wall")
    swarm = make_game("A.b.g", breeding.replace("avatar trap bat", "avatar trap")).start(1)
    for _ in range(20):
        swarm.advance(Action.NIL)
    counts["at the cap"] = len(swarm.sprites())
    assert not faults, repr(faults[0].exc_value)

    # An avatar in slot -1 must be noticed, or all of the above proves nothing.
    planted = make_game("Ag").start()
    offset = planted.game._world.record.dtype.fields["avatar"][1]
    planted.packed = planted.packed[:offset] + b"\xff" * 4 + planted.packed[offset + 4 :]
    planted.advance(Action.NIL)
    counts["planted overruns noticed"] = len(faults)
    print(dict(counts))


if __name__ == "__main__":
    main(int(sys.argv[1]))
