"""A checked game and level, as plain data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hyperheur.vgdl.classes import SpriteClass
from hyperheur.vgdl.effects import Declaration, Trait
from hyperheur.vgdl.keys import Form, Key, Setting, named_types
from hyperheur.vgdl.source import Line

WALL, AVATAR = 0, 1

LevelMapping = dict[str, tuple[list[str], Line | None]]  # the names that a character places, and the line that says so


@dataclass(frozen=True)
class SpriteType:
    name: str
    sprite_class: SpriteClass | None  # an inner type may have none, and then cannot be made
    values: Mapping[str, Any]
    family: tuple[int, ...]  # ancestors, itself, descendants
    rivals: tuple[int, ...]  # while a sprite of one of these types exists, none of this type is made
    settings: Mapping[str, Setting]
    line: Line


@dataclass(frozen=True, eq=False)
class Rule:
    """An effect or a termination with its values. The pairs of one line share one rule."""

    declaration: Declaration
    values: Mapping[str, Any]
    line: Line
    timed: bool = False
    delayed: Rule | None = None  # what addTimer queues

    def named_types(self) -> list[int]:
        return [number for name, key in self.declaration.keys.items() for number in named_types(key, self.values[name])]


@dataclass
class GameDescription:
    types: list[SpriteType]
    sprite_order: list[int]
    square_size: int | None
    obstacles: tuple[int, ...]
    rules: list[Rule] = field(default_factory=list)
    # These three are in the order in which they run.
    pairs: list[tuple[int, int, Rule]] = field(default_factory=list)
    edges: list[tuple[int, Rule]] = field(default_factory=list)
    timed: list[tuple[int, Rule]] = field(default_factory=list)
    terminations: list[Rule] = field(default_factory=list)
    mapping: LevelMapping = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def type_numbers(self) -> dict[str, int]:
        return {sprite_type.name: number for number, sprite_type in enumerate(self.types)}

    def resources(self) -> list[int]:
        """The types that something treats as a resource."""
        forms = (Form.RESOURCE, Form.RESOURCES)
        return sorted({n for key, value in self._keyed_values() if key.form in forms for n in named_types(key, value)})

    def products(self) -> set[int]:
        """The types that may be created in play."""
        made = {number for key, value in self._keyed_values() if key.made for number in named_types(key, value)}
        for subject, rule in [*((first, rule) for first, _, rule in self.pairs), *self.edges, *self.timed]:
            if Trait.MAKES_KIN in rule.declaration.traits:
                made.update(self.types[rule.values.get("stype", subject)].family)
        return made

    def _keyed_values(self) -> Iterator[tuple[Key, Any]]:
        for sprite_type in self.types:
            if sprite_type.sprite_class:
                yield from ((key, sprite_type.values[name]) for name, key in sprite_type.sprite_class.keys.items())
        for rule in self.rules:
            yield from ((key, rule.values[name]) for name, key in rule.declaration.keys.items())


@dataclass(frozen=True)
class Level:
    columns: int
    rows: int
    block_size: int
    placements: list[tuple[int, int, int]]  # type, column, row; in order of creation
    warnings: list[str]
