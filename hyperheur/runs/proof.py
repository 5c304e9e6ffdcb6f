"""When running out of states proves that a level cannot be won.

A search tells states apart by what an agent sees. That is all there is to a state only under the rules listed here:
nothing moves by itself, counts time, draws a random number or changes unseen.
"""

from hyperheur.engine.game import Game
from hyperheur.engine.layout import LAST_TICK
from hyperheur.vgdl.description import GameDescription, Rule, SpriteType
from hyperheur.vgdl.keys import named_types

_PLAIN_BEHAVIOURS = {"drift", "moving_avatar", "oriented_avatar"}
_PLAIN_EFFECTS = {
    *("stepBack", "undoAll", "killSprite", "killBoth", "killAll", "transformTo", "transformToAll", "spawn"),
    *("killIfHasMore", "killIfHasLess", "spawnIfHasLess"),
}
# Health and holdings can be seen only on the avatar. A push by another sprite depends on which is older.
_IF_FIRST_IS_AVATAR = {"changeResource", "addHealthPoints", "subtractHealthPoints", "spawnIfHasMore"}
_IF_SECOND_IS_AVATAR = {"bounceForward", "collectResource", "collectResourceIfHeld", "killIfOtherHasMore"}


def obstacle_to_proof(game: Game, latest_tick: int) -> str | None:
    """Why a search that has met every state that looks different, up to that tick, may have missed a win."""
    description = game.description
    in_play = set(game.start().sprites()["type"].tolist()) | description.products()
    for number in sorted(in_play):
        if not _is_plain(sprite_type := description.types[number]):
            return f"{sprite_type.name!r} moves by itself or counts time"
    pairs = [*description.pairs, *((first, None, rule) for first, rule in description.edges)]
    for first, second, rule in pairs:
        if not _is_plain_effect(description, first, second, rule):
            return f"the effect {rule.declaration.name} may depend on chance, or on what cannot be seen"
        if hidden := _hidden_among(description, _changed_by(first, second, rule)):
            return f"{hidden!r} is hidden, and can change"
    if description.timed:
        return "some effects run on a timer"
    for rule in description.terminations:
        is_timeout = rule.declaration.name == "Timeout"
        can_win = rule.values["win"] or rule.values["count_score"]
        if rule.declaration.name == "StopCounter" or (is_timeout and (can_win or latest_tick >= rule.values["limit"])):
            return "the game's end depends on time"
    return "the game's end depends on time" if latest_tick >= LAST_TICK else None


def _is_plain(sprite_type: SpriteType) -> bool:
    sprite_class, values = sprite_type.sprite_class, sprite_type.values
    if not sprite_class:
        return True
    is_timeless = values["cooldown"] <= 1 and values["timeToLive"] < 0 and not values["physicstype"]
    return sprite_class.rule in _PLAIN_BEHAVIOURS and is_timeless and (sprite_class.is_avatar or not values["speed"])


def _is_plain_effect(description: GameDescription, first: int, second: int | None, rule: Rule) -> bool:
    name = rule.declaration.name
    is_of_avatar = (name in _IF_FIRST_IS_AVATAR and _is_avatar(description, first)) or (
        name in _IF_SECOND_IS_AVATAR and second is not None and _is_avatar(description, second)
    )
    hurts_another = name == "subtractHealthPoints" and _named_by(rule)
    return (name in _PLAIN_EFFECTS or is_of_avatar) and rule.values["prob"] >= 1 and not hurts_another


def _is_avatar(description: GameDescription, number: int) -> bool:
    classes = [description.types[kin].sprite_class for kin in description.types[number].family]
    return all(sprite_class.is_avatar for sprite_class in classes if sprite_class)


def _named_by(rule: Rule) -> list[int]:
    keys = [(rule.declaration.keys[name], rule.values[name]) for name in ("stype", "stypeTo") if name in rule.values]
    return [number for key, value in keys for number in named_types(key, value)]


def _changed_by(first: int, second: int | None, rule: Rule) -> list[int]:
    kills_second = rule.declaration.name == "killBoth" or bool(rule.values.get("killSecond"))
    kills_second |= rule.declaration.name == "changeResource" and rule.values["killResource"]
    return [first, *_named_by(rule), *([second] if kills_second and second is not None else [])]


def _hidden_among(description: GameDescription, numbers: list[int]) -> str | None:
    kin = (description.types[member] for number in numbers for member in description.types[number].family)
    return next((each.name for each in kin if each.sprite_class and each.values["hidden"]), None)
