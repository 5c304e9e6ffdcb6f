"""The reference page, which follows from the declarations. `python -m hyperheur.vgdl.reference` prints it."""

from collections.abc import Iterable, Mapping

from hyperheur.vgdl.classes import CLASSES, COMMON_KEYS, SpriteClass
from hyperheur.vgdl.effects import (
    COMMON_EFFECT_KEYS,
    COMMON_TERMINATION_KEYS,
    EFFECTS,
    TERMINATIONS,
    Declaration,
    Trait,
)
from hyperheur.vgdl.keys import DIRECTIONS, Form, Key

_PLACEHOLDERS = {
    Form.SPRITE: "SPRITE",
    Form.SPRITES: "SPRITE,…",
    Form.RESOURCE: "RESOURCE",
    Form.RESOURCES: "RESOURCE,…",
    Form.TEXT: "TEXT",
}


def reference_page() -> str:
    classes = [declared for declared in CLASSES.values() if not declared.is_avatar]
    avatars = [declared for declared in CLASSES.values() if declared.is_avatar]
    sections = [
        "# VGDL reference",
        "Made from the declarations by `python -m hyperheur.vgdl.reference`.",
        "Keys show their defaults; those in bold are required.",
        "## Sprite classes",
        f"Every class takes {_keys(COMMON_KEYS, {})}.",
        _table("Class", classes, COMMON_KEYS),
        "## Avatars",
        _table("Class", avatars, COMMON_KEYS),
        "## Effects",
        "In `a b > effect`, a is the first sprite and b the second.",
        f"Every effect takes {_keys(COMMON_EFFECT_KEYS, {})}.",
        _table("Effect", EFFECTS.values(), COMMON_EFFECT_KEYS),
        "## Terminations",
        f"The first that holds ends the game. Every termination takes {_keys(COMMON_TERMINATION_KEYS, {})}.",
        _table("Termination", TERMINATIONS.values(), COMMON_TERMINATION_KEYS),
    ]
    return "\n\n".join(sections) + "\n"


def _table(heading: str, declarations: Iterable[SpriteClass | Declaration], common: Mapping[str, Key]) -> str:
    rows = [f"| `{each.name}` | {each.summary}{_remark(each)} | {_keys(each.keys, common)} |" for each in declarations]
    return "\n".join([f"| {heading} | What it does | Own keys |", "|---|---|---|", *rows])


def _remark(declared: SpriteClass | Declaration) -> str:
    if isinstance(declared, Declaration):
        return " Scores only then." if Trait.CONDITIONAL in declared.traits else ""
    return f" Actions: {' '.join(action.name for action in declared.actions)}." if declared.actions else ""


def _keys(keys: Mapping[str, Key], common: Mapping[str, Key]) -> str:
    own = {name: key for name, key in keys.items() if common.get(name) != key}
    return ", ".join(f"{'**' * key.required}`{name}={_default(key)}`{'**' * key.required}" for name, key in own.items())


def _default(key: Key) -> str:
    if key.form == Form.DIRECTION:
        return next(name for name, vector in DIRECTIONS.items() if vector == key.default)
    if key.form == Form.PHYSICS:
        return "CONT" if key.default else "GRID"
    return _PLACEHOLDERS.get(key.form) or str(key.default).removesuffix(".0")


if __name__ == "__main__":
    print(reference_page(), end="")
