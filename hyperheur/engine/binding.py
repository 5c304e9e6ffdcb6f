"""Binds the declarations in `vgdl` to kernels by name, and numbers them for the rule tables."""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from hyperheur.engine import terminations
from hyperheur.engine.behaviours import avatars, npcs, simple
from hyperheur.engine.effects import bouncing, creating, killing, moving
from hyperheur.engine.intrinsics import switch
from hyperheur.engine.layout import field_name
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS


def _bind(names: Iterable[str], *modules: ModuleType) -> tuple[dict[str, int], Callable[..., Any]]:
    kernels = {name: value for module in modules for name, value in vars(module).items()}
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    return codes, switch([kernels[field_name(name)] for name in codes])


NPC_CODES, update_npc = _bind((c.rule for c in CLASSES.values() if not c.is_avatar), simple, npcs)
AVATAR_CODES, update_avatar = _bind((c.rule for c in CLASSES.values() if c.is_avatar), avatars)
EFFECT_CODES, run_effect = _bind(EFFECTS, killing, creating, moving, bouncing)
TERMINATION_CODES, termination_holds = _bind(TERMINATIONS, terminations)
