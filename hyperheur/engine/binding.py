"""Binds the declarations in `vgdl` to kernels by name, and numbers them for the rule tables."""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from hyperheur.compiling.intrinsics import switch
from hyperheur.compiling.jit import outlined
from hyperheur.engine import terminations
from hyperheur.engine.behaviours import avatars, npcs, simple
from hyperheur.engine.cells import locate
from hyperheur.engine.effects import bouncing, creating, killing, moving
from hyperheur.engine.layout import Kind, Rules, World, field_name
from hyperheur.engine.movement import prepare, repeat_move
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS


def _bind(
    names: Iterable[str], *modules: ModuleType, adapt: Callable[[Any], Any] = lambda bound: bound
) -> tuple[dict[str, int], Callable[..., Any]]:
    kernels = {name: value for module in modules for name, value in vars(module).items()}
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    for name in codes:
        if field_name(name) not in kernels:
            places = " or ".join(module.__name__ for module in modules)
            raise NotImplementedError(f"{name} is declared, but there is no kernel {field_name(name)} in {places}")
    return codes, switch([adapt(kernels[field_name(name)]) for name in codes])


def _for_whole_group(behaviour: Callable[..., None]) -> Callable[..., None]:
    """A loop of its own for each behaviour, so that the choice is made once for a type."""

    @outlined
    def update_group(rules: Rules, world: World, kind: Kind, first: int, last: int) -> None:
        # A sprite made by one of its own type comes after `last`, and waits for the next tick.
        handle = first
        while True:
            sprite = world.sprites[handle]
            if sprite.is_cruising:
                repeat_move(sprite)
                locate(rules, sprite)
            else:
                prepare(sprite)
                behaviour(rules, world, kind, sprite)
                if sprite.x != sprite.last_x or sprite.y != sprite.last_y:
                    sprite.is_cruising = kind.can_cruise
                    locate(rules, sprite)
            if handle == last:
                return
            handle = sprite.next

    return update_group


NPC_CODES, update_group = _bind(
    (c.rule for c in CLASSES.values() if not c.is_avatar), simple, npcs, adapt=_for_whole_group
)
AVATAR_CODES, update_avatar = _bind((c.rule for c in CLASSES.values() if c.is_avatar), avatars)
EFFECT_CODES, run_effect = _bind(EFFECTS, killing, creating, moving, bouncing)
TERMINATION_CODES, termination_holds = _bind(TERMINATIONS, terminations)
