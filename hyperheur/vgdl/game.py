"""A game file turned into a checked description."""

from collections.abc import Mapping
from typing import Any

from hyperheur.vgdl.causes import with_cause
from hyperheur.vgdl.description import GameDescription
from hyperheur.vgdl.interactions import read_interactions, read_terminations
from hyperheur.vgdl.keys import (
    GAME_KEYS,
    Key,
    named_types,
    read_values,
    require_keys,
    split_settings,
)
from hyperheur.vgdl.limits import MAX_BLOCK_SIZE, MAX_RESOURCES
from hyperheur.vgdl.source import TAB_RULE, Line, Source, VGDLError, read_outline
from hyperheur.vgdl.sprite_set import read_sprite_set
from hyperheur.vgdl.unknown_keys import check_keys

_SECTIONS = ("SpriteSet", "InteractionSet", "LevelMapping", "TerminationSet")


def parse_game(source: Source) -> GameDescription:
    """Raise `VGDLError` for any mistake that would change the game; lesser ones become warnings."""
    try:
        return _parse(source)
    except VGDLError as error:
        raise with_cause(error, source, _parse) from None


def _parse(source: Source) -> GameDescription:
    root = read_outline(source)
    _, settings = split_settings(root, root.tokens)
    players = read_values({"no_players": GAME_KEYS["no_players"]}, settings, {})["no_players"]
    if players != 1:
        raise root.error(f"this game is for {players} players; two-player games are not supported", "no_players")

    sections = _read_sections(root)
    warnings = check_keys("BasicGame", settings, GAME_KEYS)
    types, order = read_sprite_set(sections["SpriteSet"], warnings)
    values = read_values(GAME_KEYS, settings, {sprite_type.name: n for n, sprite_type in enumerate(types)})
    if "square_size" in settings and not 1 <= values["square_size"] <= MAX_BLOCK_SIZE:
        raise root.error(f"square_size must be from 1 to {MAX_BLOCK_SIZE}", "square_size")

    game = GameDescription(types, order, values["square_size"] or None, values["obs"], warnings=warnings)
    read_interactions(sections["InteractionSet"], game)
    read_terminations(sections["TerminationSet"], game)
    _read_mapping(sections["LevelMapping"], game)
    for rule in game.rules:
        _check_products(game, rule.declaration.keys, rule.values, rule.line, set())
    if len(game.resources()) > MAX_RESOURCES:
        raise sections["SpriteSet"].error(f"over the limit of {MAX_RESOURCES} resources")
    return game


def check_can_be_made(game: GameDescription, number: int, line: Line, checked: set[int]) -> None:
    """Refuse a type that `line` creates, unless it and all that it creates in turn are complete."""
    if number in checked:
        return
    checked.add(number)
    made = game.types[number]
    if made.sprite_class is None:
        advice = f"Give it a class on line {made.line.number}, or name one of its subtypes."
        raise line.error(f"{made.name!r} has no class, so it cannot be created", made.name, advice)
    require_keys(f"the {made.sprite_class.name} {made.name!r}", made.sprite_class.keys, made.settings, made.line)
    _check_products(game, made.sprite_class.keys, made.values, made.line, checked)


def _check_products(
    game: GameDescription, keys: Mapping[str, Key], values: Mapping[str, Any], line: Line, checked: set[int]
) -> None:
    for name, key in keys.items():
        if key.made:
            for number in named_types(key, values[name]):
                check_can_be_made(game, number, line, checked)


def _read_sections(root: Line) -> dict[str, Line]:
    sections: dict[str, Line] = {}
    for line in root.children:
        name = line.text.strip()
        if name == "ParameterSet":
            raise line.error("a ParameterSet belongs to a GameSpace file, which is not supported", name)
        if ">" in name or "=" in name:
            raise line.error(f"this line is no section, but is indented like one; {TAB_RULE}")
        if name not in _SECTIONS:
            raise line.unknown("section", name, _SECTIONS)
        sections.setdefault(name, Line(line.file, line.number, line.text)).children.extend(line.children)
        for child in line.children:
            if child.text.strip() in _SECTIONS:
                raise child.error(f"this section is indented further than {name}; {TAB_RULE}")
    if "SpriteSet" not in sections:
        raise root.error("the game has no SpriteSet")
    return {name: sections.get(name, Line(root.file, root.number, root.text)) for name in _SECTIONS}


def _read_mapping(section: Line, game: GameDescription) -> None:
    game.mapping = {"w": (["wall"], None), "A": (["avatar"], None)}
    for line in section.flat_children():
        tokens = line.tokens
        if len(tokens) < 2 or tokens[1] != ">":
            raise line.error("expected a character, then '>' with a space on each side", advice=line.arrow_advice())
        game.mapping[tokens[0][0]] = (tokens[2:], line)
        game.warnings += mapping_warnings(tokens[2:], line, game)


def mapping_warnings(names: list[str], line: Line, game: GameDescription) -> list[str]:
    """An unknown sprite does no harm until a level uses its character."""
    types = game.type_numbers
    return [str(line.unknown("sprite", name, types)) for name in names if name not in types][:1]
