"""Keys that their owner lacks. Java ignores them all, but a mistyped one changes the game."""

from collections.abc import Collection, Mapping

from hyperheur.errors import suggestion
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS
from hyperheur.vgdl.keys import GAME_KEYS, Setting
from hyperheur.vgdl.py_vgdl import translation
from hyperheur.vgdl.slips import meant_word

_DECLARED = {name for table in (CLASSES, EFFECTS, TERMINATIONS) for each in table.values() for name in each.keys}
_DECLARED |= GAME_KEYS.keys()


def check_keys(owner: str, settings: Mapping[str, Setting], known: Collection[str]) -> list[str]:
    """Refuse a slip of a known key, and return a warning for each other unknown key."""
    warnings = []
    for name, setting in settings.items():
        if name in known:
            continue
        problem, advice = f"{owner} has no key {name!r}", translation("key", name)
        if meant := _meant_key(name, settings, known):
            raise setting.line.error(problem, name, advice or f"Did you mean {meant!r}?")
        if not advice and name not in _DECLARED:
            advice = suggestion(name, known)
        warnings.append(setting.line.message(f"{problem}, so it is ignored", name, advice))
    return warnings


def _meant_key(name: str, settings: Mapping[str, Setting], known: Collection[str]) -> str | None:
    if name not in _DECLARED:
        return meant_word(name, known)
    # Another class's key is probably a leftover, not a typo: `total` on a Missile does not mean `portal`.
    return meant_word(name, [key for key in known if key not in settings], most=1)
