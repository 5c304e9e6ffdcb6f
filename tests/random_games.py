"""Seeded games that combine every class and effect at random, and play on them: at random, and by every agent.

Run as a script with NUMBA_BOUNDSCHECK=1, it fails on any index out of range, a negative one included.
"""

import contextlib
import random
import sys
import tempfile
import warnings
from collections import Counter
from itertools import cycle
from pathlib import Path

import every_template
from support import MAZE, make_game, write_game

import hyperheur
from hyperheur import Action, HyperheurError
from hyperheur.agents.catalogue import AGENTS, resolve_agent
from hyperheur.errors import OutsideFault
from hyperheur.studies.gp_run import run_gp
from hyperheur.studies.teaching import Training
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
MOST_SPRITES = 200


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


def play_at_random(state, seed, ticks):
    generator = random.Random(seed)
    with contextlib.suppress(HyperheurError):  # A game may outgrow a limit.
        for _ in range(ticks):
            if len(state.sprites()) <= MOST_SPRITES:
                state.advance(generator.choice(list(Action)))


def play_briefly(game, folder, seed, **options):
    rules, level = (source.text for source in game.sources)
    path = write_game(folder, level, f"{rules}\n TerminationSet\n  Timeout limit=3")
    return hyperheur.play(path, seed=seed, out=folder / "runs", **options).episodes[0]


def play_with_agents(game, folder, seed, agent):
    """Once with the agent as it comes, and once on a tree that holds every template and operator."""
    assert play_briefly(game, folder, seed, agent=agent, budget="1500calls").actions
    heuristic, primitives = folder / "tree.txt", every_template.write_set(folder / "all.toml")
    heuristic.write_text(every_template.formula(random.Random(seed), NAMES))
    assert play_briefly(game, folder, seed, primitives=primitives, heuristic=heuristic, budget="50calls").actions


def evolve_briefly(game, folder, seed):
    """Demonstrations, examples and rollouts of whole levels, over every template."""
    rules, level = (source.text for source in game.sources)
    short = make_game(level, f"{rules}\n TerminationSet\n  Timeout limit=12")
    settings = {"primitives": str(every_template.write_set(folder / "all.toml")), "population": 4, "depth": 2}
    run_gp(
        resolve_agent("gp", settings),
        Training([short], []),
        seed,
        generations=1,
        calls=100_000,
        on_generation=lambda point: None,
    )


def main(games, folder):
    faults, counts, agents = [], Counter(), cycle(AGENTS)

    def note_fault(fault):
        # An exception cannot leave compiled code. It is printed too, since this may be a learner's process.
        faults.append(fault)
        print(f"overrun: {fault.exc_value!r}", file=sys.stderr)

    sys.unraisablehook = note_fault
    warnings.simplefilter("ignore")  # Random games are full of harmless mistakes.
    for seed in range(games):
        try:
            state = random_game(seed).start(seed)
            play_at_random(state, seed, 60)
        except HyperheurError:
            continue
        if seed % 4 == 0 and state.tick == 60 and len(state.sprites()) <= MOST_SPRITES:
            with contextlib.suppress(OutsideFault):  # A game may outgrow a limit.
                play_with_agents(state.game, folder, seed, agent := next(agents))
                counts[agent] += 1
                if counts["evolved"] < 5:
                    evolve_briefly(state.game, folder, seed)
                    counts["evolved"] += 1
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
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(scratch))
