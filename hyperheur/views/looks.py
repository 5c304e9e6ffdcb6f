"""How each sprite type is drawn: a role, which sets its shape, a colour, and a mark if those are not enough."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from itertools import product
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


class Mark(Enum):
    """Drawn inside a shape, to tell apart types that have the same shape and much the same colour."""

    NONE = auto()
    DOT = auto()
    BAR = auto()
    POST = auto()
    CROSS = auto()
    SLASH = auto()
    BACKSLASH = auto()
    PLUS = auto()
    FRAME = auto()


@dataclass(frozen=True)
class Look:
    role: Role
    colour: str  # "#rrggbb", for a dark background
    fill: float  # the share of its box that the shape takes
    mark: Mark = Mark.NONE
    flees: bool = False  # such an NPC is usually prey, so it has a shape of its own


GROUND_OPACITY = 0.43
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
    Role.GROUND: ("BROWN", "DARKBLUE", "GREEN", "PINK"),
    Role.WALL: ("DARKGRAY", "GRAY", "BROWN"),
    Role.FIXTURE: ("LIGHTGREEN", "LIGHTORANGE", "BLUE", "PINK", "GOLD", "LIGHTGRAY", "RED", "GREEN", "BROWN"),
    Role.PORTAL: ("GREEN", "BLUE", "PINK", "ORANGE", "WHITE", "RED"),
    Role.RESOURCE: ("GOLD", "LIGHTBLUE", "LIGHTGREEN", "PINK", "RED", "BLUE", "WHITE"),
    Role.MOVABLE: ("LIGHTBLUE", "LIGHTGRAY", "LIGHTORANGE", "YELLOW", "BLUE", "PINK", "GREEN", "RED", "BROWN"),
    Role.NPC: ("RED", "ORANGE", "PINK", "LIGHTBLUE", "LIGHTGREEN", "YELLOW", "BLUE", "WHITE", "BROWN"),
    Role.AVATAR: ("WHITE", "YELLOW", "LIGHTBLUE", "PINK", "LIGHTGREEN", "ORANGE"),
}
_COLOUR_IN_NAME = re.compile("(?:^|_|(?=[A-Z]))(?i:(red|blue|green|yellow|orange|pink|brown|gold|white|gray|black))")
_GROUND_SHARE = 0.15
_LEAST_FILL, _LEAST_MARKED_FILL = 0.3, 0.75
_ALIKE = 70  # Colours are easily mistaken for each other within this distance in RGB.


def looks_of(game: Game) -> list[Look]:
    """By type number. No two types that can show look alike. A game's own `color=` is kept."""
    types, roles = game.description.types, _roles(game)
    mapped = {name for names, _ in game.description.mapping.values() for name in names}

    def turn(number: int) -> tuple[bool, ...]:
        """The plainest looks go to those who choose first. A type with subtypes is seldom drawn."""
        kind = types[number]
        return kind.family[-1] != number and kind.name not in mapped, number != WALL, not _own_colour(kind)

    looks: dict[int, Look] = {}
    taken: list[Look] = []
    for number in sorted(range(len(types)), key=turn):
        kind, role = types[number], roles[number]
        looks[number] = next(_candidates(kind, role))
        if role != Role.UNSEEN and kind.sprite_class:
            free = (look for look in _candidates(kind, role) if not any(_are_alike(look, other) for other in taken))
            looks[number] = next(free, looks[number])
            taken.append(looks[number])
    return [looks[number] for number in range(len(types))]


def _roles(game: Game) -> list[Role]:
    description = game.description
    named = {name for first, second, _ in description.pairs for name in (first, second)}
    colliding = {member for name in named for member in description.types[name].family}
    counts = Counter(game.start().sprites()["type"].tolist())
    roles = []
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
        roles.append(role)
    return roles


def _own_colour(kind: SpriteType) -> str | None:
    """Its `color=`, or else a colour in its name, as in `redGhost`."""
    if kind.values["color"] in _NAMED_COLOURS:
        return kind.values["color"]
    named = _COLOUR_IN_NAME.search(kind.name)
    return named[1].upper() if named and named[1].isascii() else None


def _candidates(kind: SpriteType, role: Role) -> Iterator[Look]:
    """The best first. A type gives up its own colour only when every mark is taken."""
    own, fill = _own_colour(kind), _fill(kind)
    flees = kind.sprite_class is not None and kind.sprite_class.name == "Fleeing"
    for colours in ((own,) if own else (), _PALETTES[role], _NAMED_COLOURS):
        for mark, colour in product(Mark, colours):
            shown_fill = fill if mark is Mark.NONE else max(fill, _LEAST_MARKED_FILL)
            yield Look(role, _NAMED_COLOURS[colour], shown_fill, mark, flees)


def _are_alike(one: Look, other: Look) -> bool:
    if (one.mark, one.flees) != (other.mark, other.flees):
        return False
    if one.role == other.role:
        return math.dist(_rgb(one), _rgb(other)) < _ALIKE
    # Both fill their cells, and the ground is dimmed.
    return {one.role, other.role} == {Role.GROUND, Role.WALL} and math.dist(_dimmed(one), _dimmed(other)) < _ALIKE / 2


def _rgb(look: Look) -> bytes:
    return bytes.fromhex(look.colour[1:])


def _dimmed(look: Look) -> list[float]:
    return [part * (GROUND_OPACITY if look.role == Role.GROUND else 1) for part in _rgb(look)]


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
