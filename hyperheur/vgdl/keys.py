"""The kinds of `key=value` parameters, and how their text is read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from hyperheur.errors import suggestion
from hyperheur.vgdl.limits import MAX_LISTED_NAMES, MAX_NUMBER
from hyperheur.vgdl.py_vgdl import DIALECT, WORDS
from hyperheur.vgdl.source import Line

UPWARD, LEFTWARD, DOWNWARD, RIGHTWARD = (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0), (1.0, 0.0)
STILL, UNDECIDED = (0.0, 0.0), (-1.0, -1.0)
NO_TYPE = -1

DIRECTIONS = {"UP": UPWARD, "LEFT": LEFTWARD, "DOWN": DOWNWARD, "RIGHT": RIGHTWARD, "NONE": STILL, "NIL": UNDECIDED}
DIRECTIONS |= {f"D{name}": vector for name, vector in DIRECTIONS.items()}
_PHYSICS = {"GRID": False, "CONT": True, "0": False, "1": True}
_INTEGER = re.compile(r"[-+]?[0-9]{1,20}")
_REAL = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[fFdD]?")


class Form(Enum):
    """What a value must look like; the text completes "must be ..."."""

    INTEGER = "a whole number"
    REAL = "a number"
    FLAG = "True or False"
    DIRECTION = "UP, LEFT, DOWN, RIGHT, NONE or NIL"
    PHYSICS = "GRID or CONT"
    SPRITE = "a sprite"
    SPRITES = "a list of sprites"
    RESOURCE = "a resource"
    RESOURCES = "a list of resources"
    TEXT = "text"


@dataclass(frozen=True)
class Key:
    form: Form
    default: Any
    required: bool = False
    per_player: bool = False  # a comma list, of which the first item counts
    made: bool = False  # sprites of the named type get created


@dataclass(frozen=True)
class Setting:
    """A value as it was written."""

    text: str
    line: Line


def integer(default: int) -> Key:
    return Key(Form.INTEGER, default)


def real(default: float) -> Key:
    return Key(Form.REAL, float(default))


def direction(default: tuple[float, float]) -> Key:
    return Key(Form.DIRECTION, default)


ON, OFF = Key(Form.FLAG, True), Key(Form.FLAG, False)
PLAYER_FLAG = Key(Form.FLAG, False, per_player=True)
SCORE = Key(Form.INTEGER, 0, per_player=True)
TEXT = Key(Form.TEXT, "")
SPRITE = Key(Form.SPRITE, NO_TYPE, required=True)
OPTIONAL_SPRITE = Key(Form.SPRITE, NO_TYPE)
NEW_SPRITE = Key(Form.SPRITE, NO_TYPE, required=True, made=True)
OPTIONAL_NEW_SPRITE = Key(Form.SPRITE, NO_TYPE, made=True)
SPRITES = Key(Form.SPRITES, (), required=True)
OPTIONAL_SPRITES = Key(Form.SPRITES, ())
NEW_SPRITES = Key(Form.SPRITES, (), required=True, made=True)
RESOURCE = Key(Form.RESOURCE, NO_TYPE, required=True)
OPTIONAL_RESOURCE = Key(Form.RESOURCE, NO_TYPE)
OPTIONAL_RESOURCES = Key(Form.RESOURCES, ())

GAME_KEYS = {
    "square_size": integer(0),
    "obs": OPTIONAL_SPRITES,
    "no_players": integer(1),
    "no_counters": integer(0),
    "key_handler": TEXT,
}


def split_settings(line: Line, tokens: list[str]) -> tuple[list[str], dict[str, Setting]]:
    """The plain words among `tokens`, and the settings."""
    settings = {}
    for token in tokens:
        if "=" in token:
            name, text, *_ = token.split("=")
            if not name or not text:
                raise line.error("expected key=value, with no space around the '='", token)
            settings[name] = Setting(text, line)
    return [token for token in tokens if "=" not in token], settings


def read_values(keys: Mapping[str, Key], settings: Mapping[str, Setting], types: Mapping[str, int]) -> dict[str, Any]:
    """A value for every key: as set, or its default."""
    return {
        name: _read_value(name, key, settings[name], types) if name in settings else key.default
        for name, key in keys.items()
    }


def require_keys(owner: str, keys: Mapping[str, Key], settings: Mapping[str, Setting], line: Line) -> None:
    for name, key in keys.items():
        if key.required and name not in settings:
            advice = f"In {DIALECT} it is optional; hyperheur plays GVGAI's." if name == "resource_name" else ""
            raise line.error(f"{owner} needs {name}=, which must be {key.form.value}", advice=advice)


def named_types(key: Key, value: Any) -> tuple[int, ...]:
    """The sprite types that a value names."""
    if key.form in (Form.SPRITES, Form.RESOURCES):
        return tuple(value)
    return (value,) if key.form in (Form.SPRITE, Form.RESOURCE) and value != NO_TYPE else ()


def _read_value(name: str, key: Key, setting: Setting, types: Mapping[str, int]) -> Any:
    text = setting.text.partition(",")[0] if key.per_player else setting.text
    match key.form:
        case Form.INTEGER if _INTEGER.fullmatch(text):
            return _within_range(name, int(text), setting)
        case Form.REAL if number := _REAL.fullmatch(text):
            return _within_range(name, float(number[1]), setting)
        case Form.FLAG if text.lower() in ("true", "false"):
            return text.lower() == "true"
        case Form.DIRECTION if text in DIRECTIONS:
            return DIRECTIONS[text]
        case Form.PHYSICS if text in _PHYSICS:
            return _PHYSICS[text]
        case Form.PHYSICS if text in WORDS["physicstype"]:
            return key.default  # Java ignores py-vgdl's names, which old copies of GVGAI's games still have.
        case Form.SPRITE | Form.RESOURCE:
            return _type_number(text, key, setting.line, types)
        case Form.SPRITES | Form.RESOURCES:
            words = text.rstrip(",").split(",")
            if len(words) > MAX_LISTED_NAMES:
                raise setting.line.error(f"{name} lists more than the limit of {MAX_LISTED_NAMES} names", name)
            return tuple(_type_number(word, key, setting.line, types) for word in words)
        case Form.TEXT:
            return text
    words_by_form = {
        Form.FLAG: ["True", "False"],
        Form.DIRECTION: list(DIRECTIONS)[:6],
        Form.PHYSICS: ["GRID", "CONT"],
    }
    advice = suggestion(text, words_by_form.get(key.form, []))
    if key.form == Form.DIRECTION and text.startswith("("):
        advice = f"A vector is in {DIALECT}; hyperheur plays GVGAI's, which has only these names."
    raise setting.line.error(f"{name} must be {key.form.value}, not {text[:100]!r}", text, advice)


def _within_range(name: str, number: float, setting: Setting) -> float:
    if abs(number) > MAX_NUMBER:
        raise setting.line.error(f"{name} is over the limit of {MAX_NUMBER:,}", setting.text)
    return number


def _type_number(word: str, key: Key, line: Line, types: Mapping[str, int]) -> int:
    if word not in types:
        raise line.unknown("resource" if key.form in (Form.RESOURCE, Form.RESOURCES) else "sprite", word, types)
    return types[word]
