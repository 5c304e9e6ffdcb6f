"""How each sprite type is drawn: a role, which sets its shape, and a colour."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from hyperheur.engine import layout
from hyperheur.engine.game import Game, State
from hyperheur.engine.tables import category_of
from hyperheur.vgdl.description import WALL, SpriteType


class Role(IntEnum):
    """In drawing order: later ones cover earlier ones."""

    UNSEEN = 0  # floors, and what the game calls invisible
    GROUND = 1  # an immovable that fills much of the level
    WALL = 2
    FIXTURE = 3
    PORTAL = 4
    RESOURCE = 5
    MOVABLE = 6
    NPC = 7
    AVATAR = 8


@dataclass(frozen=True)
class Look:
    role: Role
    colour: str  # "#rrggbb", for a dark background
    fill: float  # the share of its box that the shape takes


_NAMED_COLOURS = {
    "BLACK": "#565b66",
    "BLUE": "#4a86f0",
    "BROWN": "#b0793f",
    "DARKBLUE": "#3b55c4",
    "DARKGRAY": "#6b7280",
    "GOLD": "#e5a50a",
    "GRAY": "#9aa0aa",
    "GREEN": "#3fbf5f",
    "LIGHTBLUE": "#8fd3ff",
    "LIGHTGRAY": "#cfd3da",
    "LIGHTGREEN": "#9be88a",
    "LIGHTORANGE": "#ffc08a",
    "LIGHTRED": "#ff8f8f",
    "LIGHTYELLOW": "#fff2a8",
    "ORANGE": "#ff9430",
    "PINK": "#ff8fc7",
    "RED": "#f04a4a",
    "WHITE": "#f5f5f5",
    "YELLOW": "#ffe14a",
}
_ROLES = {
    layout.AVATAR: Role.AVATAR,
    layout.RESOURCE: Role.RESOURCE,
    layout.PORTAL: Role.PORTAL,
    layout.NPC: Role.NPC,
    layout.IMMOVABLE: Role.FIXTURE,
    layout.MOVABLE: Role.MOVABLE,
}
_PALETTES = {
    Role.UNSEEN: ("BLACK",),
    Role.GROUND: ("BROWN", "DARKBLUE", "GREEN"),
    Role.WALL: ("DARKGRAY", "GRAY"),
    Role.FIXTURE: ("LIGHTGREEN", "LIGHTORANGE", "BLUE", "PINK", "GOLD", "LIGHTGRAY"),
    Role.PORTAL: ("GREEN", "BLUE", "PINK"),
    Role.RESOURCE: ("GOLD", "LIGHTBLUE", "LIGHTGREEN", "PINK"),
    Role.MOVABLE: ("LIGHTBLUE", "LIGHTGRAY", "LIGHTORANGE", "YELLOW", "BLUE"),
    Role.NPC: ("RED", "ORANGE", "PINK", "LIGHTBLUE", "LIGHTGREEN"),
    Role.AVATAR: ("WHITE", "YELLOW", "LIGHTBLUE"),
}
_GROUND_SHARE = 0.15
_LEAST_FILL = 0.3


def looks_of(game: Game) -> list[Look]:
    """By type number. A game's own `color=` is kept; other types take turns through their role's palette."""
    description = game.description
    named = {name for first, second, _ in description.pairs for name in (first, second)}
    colliding = {member for name in named for member in description.types[name].family}
    counts = Counter(game.start().sprites()["type"].tolist())
    turns: Counter[Role] = Counter()
    looks = []
    for number, kind in enumerate(description.types):
        role = _ROLES[category_of(kind)]
        is_widespread = counts[number] > _GROUND_SHARE * game.columns * game.rows
        if (kind.values["invisible"] and role != Role.AVATAR) or (
            role == Role.FIXTURE and number not in colliding and (is_widespread or kind.values["hidden"])
        ):
            role = Role.UNSEEN
        elif role == Role.FIXTURE and WALL in kind.family[: kind.family.index(number) + 1]:
            role = Role.WALL
        elif role == Role.FIXTURE and is_widespread and _fill(kind) == 1:
            role = Role.GROUND
        colour = kind.values["color"]
        if colour not in _NAMED_COLOURS:
            colour = _PALETTES[role][turns[role] % len(_PALETTES[role])]
            turns[role] += kind.family[-1] == number  # A type with subtypes is seldom drawn, so it uses up no colour.
        looks.append(Look(role, _NAMED_COLOURS[colour], _fill(kind)))
    return looks


def _fill(kind: SpriteType) -> float:
    """The engine ignores `shrinkfactor`, so it may be any text."""
    try:
        return min(1.0, max(_LEAST_FILL, float(kind.values["shrinkfactor"] or 1)))
    except ValueError:
        return 1.0


def drawn_sprites(state: State, looks: list[Look]) -> np.ndarray[Any, Any]:
    """A row of type, x and y for each sprite that shows, from the lowest to the uppermost."""
    sprites = np.asarray(state.sprites())
    roles = np.array([look.role for look in looks])[sprites["type"]]
    order = np.argsort(roles, kind="stable")[np.count_nonzero(roles == Role.UNSEEN) :]
    return np.column_stack([sprites[name][order] for name in ("type", "x", "y")])
