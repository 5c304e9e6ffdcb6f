"""Plays a game with a Numba that seems to lack every hook, and prints the sprites after each tick.

To keep the compile short, the engine gets only the classes and effects that the game names.
"""

import sys
from pathlib import Path

import hyperheur
from hyperheur.compiling import internals
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS


def history(path):
    state, ticks = hyperheur.load_game(path).start(1), []
    for letter in "XRRDLNRURRDR":
        state.advance(hyperheur.Action.from_letter(letter))
        ticks.append((state.score, state.outcome, state.sprites().tolist()))
    return ticks


def users_function(number: int) -> int:
    return (1, 2, 3)[number]


def main(path):
    for name in internals.HOOKS:
        internals.HOOKS[name] += ("numba.core:removed_in_this_version",)
    # The records must get their fields from the whole vocabulary.
    import hyperheur.engine.layout  # noqa: F401
    from hyperheur.compiling.jit import Entry, kernel

    words = {*path.read_text().split(), "Immovable", "MovingAvatar"}
    for registry in (CLASSES, EFFECTS, TERMINATIONS):
        for name in registry.keys() - words:
            del registry[name]

    kernel(users_function, is_users=True)

    def ask() -> int:
        return users_function(1)

    assert Entry(ask, is_users=True).call() == 2
    assert not any(map(internals.hook, internals.HOOKS))
    print(history(path))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
