"""Which of the types that an avatar makes count with it as a world's own part, and so can be played in a solo."""

from collections.abc import Iterator, Set

from hyperheur.vgdl.description import WALL, GameDescription, Rule, SpriteType
from hyperheur.vgdl.effects import Trait
from hyperheur.vgdl.keys import Form, named_types


def avatar_types(game: GameDescription) -> set[int]:
    return {number for number, each in enumerate(game.types) if each.sprite_class and each.sprite_class.is_avatar}


def made_by_avatars(game: GameDescription) -> set[int]:
    return {number for avatar in avatar_types(game) for number in _named_by(game.types[avatar], only_made=True)}


def own_shots(game: GameDescription, placed: Set[int]) -> set[int]:
    """They are only ever shot, are short-lived and draw nothing. The scene can know of them only by colliding."""
    avatars = avatar_types(game)
    trails = {game.types[avatar].values.get("spawnBehind") for avatar in avatars}
    shots = {number for number in made_by_avatars(game) - placed - trails if _is_short_lived(game, number)}
    known = {number for other in set(range(len(game.types))) - avatars for number in _named_by(game.types[other])}
    for rule in (*game.rules, *game.terminations):
        known.update(rule.named_types())
    for first, second, rule in [*game.pairs, *((each, each, rule) for each, rule in (*game.edges, *game.timed))]:
        if _may_fill_a_purse(rule) or Trait.MAKES_KIN in rule.declaration.traits:
            known.update((first, second))
    for first, second, _ in game.pairs:  # A solo plays each of its sprites apart.
        if all((shots | avatars).intersection(game.types[side].family) for side in (first, second)):
            known.update((first, second))
    shots -= {member for number in known for member in game.types[number].family}
    others = placed | game.products()
    return {shot for shot in shots if not any(_are_rivals(game, shot, other) for other in others - {shot})}


def _named_by(sprite_type: SpriteType, only_made: bool = False) -> Iterator[int]:
    for name, key in sprite_type.sprite_class.keys.items() if sprite_type.sprite_class else ():
        if key.made or not only_made:
            yield from named_types(key, sprite_type.values[name])


def _is_short_lived(game: GameDescription, number: int) -> bool:
    """A solo copies every shot, so it is of use only while they are few."""
    shot = game.types[number]
    if not shot.sprite_class or shot.sprite_class.rule not in ("drift", "flicker") or shot.values["timeToLive"] >= 0:
        return False
    limits = [*game.edges, *((first, rule) for first, second, rule in game.pairs if second == WALL)]
    is_stopped = any(first in shot.family and rule.declaration.name == "killSprite" for first, rule in limits)
    return is_stopped or shot.sprite_class.rule == "flicker" or number in shot.rivals


def _may_fill_a_purse(rule: Rule) -> bool:
    declaration = rule.declaration
    return Trait.CHANGES_B in declaration.traits or any(key.form == Form.RESOURCE for key in declaration.keys.values())


def _are_rivals(game: GameDescription, one: int, other: int) -> bool:
    return one in game.types[other].rivals or other in game.types[one].rivals
