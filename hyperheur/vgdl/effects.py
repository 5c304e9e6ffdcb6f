"""The effects and terminations. The engine binds each to the function with its name in snake_case."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto

from hyperheur.vgdl.keys import (
    NEW_SPRITE,
    OFF,
    ON,
    OPTIONAL_NEW_SPRITE,
    OPTIONAL_SPRITE,
    OPTIONAL_SPRITES,
    PLAYER_FLAG,
    RESOURCE,
    SCORE,
    SPRITE,
    TEXT,
    Form,
    Key,
    integer,
    real,
)


class Trait(Flag):
    """What an effect does to its sprites, a and b. Sprites that nothing changes are stored as terrain."""

    NONE = 0
    USES_A = auto()  # needs an a, so addTimer cannot run it
    USES_B = auto()  # needs a b, so EOS and TIME lines and addTimer cannot run it
    CHANGES_A = auto()  # writes to a; killing it and undoing its move do not count
    CHANGES_B = auto()
    CHANGES_STYPE = auto()  # writes to sprites in the family of stype
    MAKES_KIN = auto()  # may create any type in the family of stype, or else of a
    CONDITIONAL = auto()  # decides for itself whether scoreChange is paid
    BATCH = auto()  # meets all partners at once
    REMEMBERS = auto()  # keeps one bit from run to run
    PRIVATE = auto()  # changes nothing but a's sprite, and draws nothing; searches then share the rest of the tick


COMMON_EFFECT_KEYS = {
    "scoreChange": SCORE,
    "prob": real(1),
    "repeat": integer(1),
    "enabled": ON,
    "applyScore": ON,
    "inBatch": OFF,
    "sequential": OFF,
}
TIMER_KEYS = {"timer": integer(-1), "nextExecution": integer(-1), "repeating": OFF}
COMMON_TERMINATION_KEYS = {"win": PLAYER_FLAG, "limit": integer(0), "count_score": OFF}


@dataclass(frozen=True)
class Declaration:
    name: str
    summary: str
    keys: Mapping[str, Key]
    traits: Trait = Trait.NONE


EFFECTS: dict[str, Declaration] = {}
TERMINATIONS: dict[str, Declaration] = {}


def _effect(name: str, traits: Trait, summary: str, **keys: Key) -> None:
    EFFECTS[name] = Declaration(name, summary, {**COMMON_EFFECT_KEYS, **keys}, traits)


def _termination(name: str, summary: str, **keys: Key) -> None:
    TERMINATIONS[name] = Declaration(name, summary, {**COMMON_TERMINATION_KEYS, **keys})


_A, _B, _IF, _NEITHER = Trait.USES_A, Trait.USES_B, Trait.CONDITIONAL, Trait.NONE
_SETS_A, _SETS_B, _SETS_STYPE = _A | Trait.CHANGES_A, _B | Trait.CHANGES_B, Trait.CHANGES_STYPE
_holding = {"resource": RESOURCE, "limit": integer(0)}

# Killing, health and resources
_effect("killSprite", _A, "Kills a.")
_effect("killBoth", _A | _B, "Kills a and b.")
_effect("killAll", _NEITHER, "Kills every sprite whose exact type is stype.", stype=SPRITE)
_effect("killIfAlive", _A | _B, "Kills a unless b was killed in this tick.")
_effect("killIfHasMore", _A | _IF, "Kills a if it holds at least limit.", **_holding)
_effect("killIfHasLess", _A | _IF, "Kills a if it holds at most limit.", **_holding)
_effect("killIfOtherHasMore", _A | _SETS_B | _IF, "Kills a if b holds at least limit.", subtract=OFF, **_holding)
_effect("killIfFromAbove", _A | _B | _IF, "Kills a if b came down on it.")
_effect("killIfFrontal", _A | _B | _IF, "Kills a if it stood still or met b head on.")
_effect("killIfNotFrontal", _A | _B | _IF, "Kills a if it stood still or did not meet b head on.")
_effect("killIfSlow", _A | _B, "Kills a if the impact is slower than limspeed.", limspeed=real(1))
_effect("killIfFast", _A | _B, "Kills a if the impact is faster than limspeed.", limspeed=real(1))
_effect("killIfNotUpright", _A, "Kills a unless it points upwards.")
_effect(
    "subtractHealthPoints",
    _SETS_A | _SETS_STYPE,
    "Takes health from a, or from a sprite of stype, and kills it at limit.",
    value=integer(1),
    limit=integer(0),
    stype=OPTIONAL_SPRITE,
    scoreChangeIfKilled=SCORE,
)
_healing = {"value": integer(1), "killSecond": OFF}
_effect("addHealthPoints", _SETS_A | _IF, "Heals a if it stays below limitHealthPoints.", **_healing)
_effect("addHealthPointsToMax", _SETS_A, "Heals a, up to limitHealthPoints.", **_healing)
_effect(
    "changeResource",
    _SETS_A | _B | _IF,
    "Adds value to what a holds, if all of it fits.",
    resource=RESOURCE,
    value=integer(1),
    killResource=OFF,
)
_collects = _A | _SETS_B | _IF | Trait.REMEMBERS
_effect("collectResource", _collects, "Gives the resource a to b, unless b is full.", killResource=ON)
_effect(
    "collectResourceIfHeld",
    _collects,
    "Gives the resource a to b, if b holds value of heldResource.",
    heldResource=RESOURCE,
    value=integer(1),
    killResource=ON,
)
_effect("removeScore", _A, "Sets the score to 0 if a, or stype, is an avatar.", stype=OPTIONAL_SPRITE, killSecond=OFF)
_effect(
    "shieldFrom",
    _A,
    "Spares a's type the effect ftype from stype for the rest of the tick.",
    stype=SPRITE,
    ftype=Key(Form.TEXT, "", required=True),
)

# Creating and transforming
_converting = {"stype": NEW_SPRITE, "killSecond": OFF, "forceOrientation": OFF}
_selecting = {**_converting, "stype": SPRITE}
_effect("transformTo", _A, "Turns a into stype.", **_converting)
_effect("transformToAll", _NEITHER, "Turns every stype into stypeTo.", stypeTo=NEW_SPRITE, **_selecting)
_effect(
    "transformIfCount",
    _A | _B | _IF,
    "Turns a into stype if there are geq to leq of stypeCount, else into estype.",
    stypeCount=SPRITE,
    geq=integer(0),
    leq=integer(10_000),
    estype=OPTIONAL_NEW_SPRITE,
    **_converting,
)
_effect("transformToRandomChild", _A | Trait.MAKES_KIN, "Turns a into a random relative of stype.", **_selecting)
_effect(
    "transformToSingleton",
    _A | _B,
    "Turns every stype into stype_other, then a into stype.",
    stype=NEW_SPRITE,
    stype_other=NEW_SPRITE,
    takeOrientation=OFF,
)
_effect("cloneSprite", _A | Trait.MAKES_KIN, "Creates a fresh sprite of a's type at a.")
_effect("spawn", _A, "Creates stype at a, with chance prob.", stype=NEW_SPRITE)
_effect(
    "spawnIfHasMore",
    _SETS_A | _IF,
    "Creates stype at a if it holds at least limit, and takes spend.",
    stype=NEW_SPRITE,
    spend=integer(0),
    **_holding,
)
_effect("spawnIfHasLess", _A | _IF, "Creates stype at a if it holds at most limit.", stype=NEW_SPRITE, **_holding)
_effect("spawnBehind", _B, "Creates stype where b came from.", stype=NEW_SPRITE)
for _side, _where in {"Above": "above", "Below": "below", "Left": "left of", "Right": "right of"}.items():
    _effect(f"spawn{_side}", _B, f"Creates stype one block {_where} b.", stype=NEW_SPRITE, stepBack=OFF)
_effect(
    "spawnIfCounterSubTypes",
    _A | _IF,
    "Creates stype at a if stypeCount has the given count and variety, else estype.",
    stype=NEW_SPRITE,
    estype=NEW_SPRITE,
    stypeCount=SPRITE,
    limit=integer(0),
    subTypesNum=integer(-1),
)
_effect("updateSpawnType", _NEITHER, "Makes every spawnPoint spawn stype.", spawnPoint=SPRITE, stype=NEW_SPRITE)
_effect(
    "addTimer",
    _NEITHER,
    "Runs the effect ftype, with this line's keys, after timer ticks.",
    ftype=Key(Form.TEXT, "", required=True),
    **TIMER_KEYS,
)

# Position, direction and speed
_effect("stepBack", _A | Trait.PRIVATE, "Puts a back where it was, or flush against b.", pixelPerfect=OFF)
_effect("undoAll", _NEITHER, "Puts every sprite back, but for the types in notStype.", notStype=OPTIONAL_SPRITES)
_effect("bounceForward", _SETS_A | _B, "Pushes a the way that b moved.")
_effect("pullWithIt", _SETS_A | _B | Trait.REMEMBERS, "Carries a along with b.", pixelPerfect=OFF)
_effect("turnAround", _SETS_A, "Puts a back, drops it two steps and reverses it.")
_effect("reverseDirection", _SETS_A | Trait.PRIVATE, "Reverses a.")
_effect("flipDirection", _SETS_A, "Gives a a random direction.")
_effect("attractGaze", _SETS_A | _B, "Gives a the direction of b, with chance prob.", align=OFF)
_effect("align", _SETS_A | _B, "Gives a the position and direction of b.", orient=ON)
_effect("wrapAround", _SETS_A | Trait.PRIVATE, "Moves a to the edge that it faces away from.", offset=real(0))
_effect("teleportToExit", _SETS_A | _B, "Moves a to a random exit of the Portal b; with none, kills a.")
_effect("halfSpeed", _SETS_A, "Halves a's speed.")
_effect("setSpeedForAll", _SETS_STYPE, "Sets the speed of every stype.", stype=SPRITE, value=real(0))
_effect("increaseSpeedToAll", _SETS_STYPE, "Speeds up every stype.", stype=SPRITE, value=real(0.1))
_effect("decreaseSpeedToAll", _SETS_STYPE, "Slows down every stype.", stype=SPRITE, value=real(0.1))
_effect("waterPhysics", _SETS_A, "Sets a's gravity to 0.2.")

# Walls and bounces
_effect("wallStop", _SETS_A | _B | Trait.PRIVATE, "Stops a at b, and lets it slide along.")
_effect("wallBounce", _SETS_A | _B | Trait.BATCH, "Reflects a off its partners.", inBatch=ON)
_effect("wallReverse", _SETS_A | _B | Trait.BATCH, "Lets a walk on floors, and turns it at walls.", inBatch=ON)
_effect("bounceDirection", _SETS_A | _B, "Reflects a off the paddle b.", maxBounceAngleDeg=real(60))

_three_types = dict.fromkeys(("stype1", "stype2", "stype3"), OPTIONAL_SPRITE) | {"min": OFF}
_termination("SpriteCounter", "At most limit of stype are left.", stype=SPRITE)
_termination("SpriteCounterMore", "There are at least limit of stype.", stype=SPRITE)
_termination("MultiSpriteCounter", "The counts add up to exactly limit; with min, to at least limit.", **_three_types)
_termination(
    "MultiSpriteCounterSubTypes",
    "There are limit of stype1, of subTypesNum different types.",
    stype1=SPRITE,
    subTypesNum=integer(-1),
)
_termination("Timeout", "The tick has reached limit.", use_counter=TEXT, compare=TEXT, limits=TEXT)
_termination("StopCounter", "Never ends a game, but suspends the counters while its sum is limit.", **_three_types)
