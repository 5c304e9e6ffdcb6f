"""The sprite classes. The engine binds each one's `rule` to the function of that name."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hyperheur.vgdl.actions import Action
from hyperheur.vgdl.keys import (
    NEW_SPRITE,
    NEW_SPRITES,
    OFF,
    ON,
    OPTIONAL_NEW_SPRITE,
    OPTIONAL_RESOURCE,
    OPTIONAL_RESOURCES,
    PLAYER_FLAG,
    RESOURCE,
    RIGHTWARD,
    SPRITE,
    SPRITES,
    STILL,
    TEXT,
    UNDECIDED,
    Form,
    Key,
    direction,
    integer,
    real,
)

_DRAWING_KEYS = ("color", "img", "shrinkfactor", "frameRate", "autotiling", "randomtiling", "draw_arrow")

COMMON_KEYS = {
    "speed": real(0),
    "cooldown": integer(1),
    "orientation": direction(STILL),
    "physicstype": Key(Form.PHYSICS, False),
    "mass": real(1),
    "gravity": real(0),
    "friction": real(0),
    "max_speed": real(-1),
    "jump_strength": real(1),
    "rotation": real(0),
    "wMult": real(1),
    "hMult": real(1),
    "healthPoints": integer(0),
    "maxHealthPoints": integer(0),
    "limitHealthPoints": integer(1000),
    "timeToLive": integer(-1),
    "hidden": PLAYER_FLAG,
    "invisible": PLAYER_FLAG,
    **dict.fromkeys(("singleton", "solid", "stationary", "only_active", "rotateInPlace", "on_ground"), OFF),
    **dict.fromkeys(("is_static", "is_oriented", "is_npc", "is_resource", "is_stochastic", "portal"), OFF),
    **dict.fromkeys(_DRAWING_KEYS, TEXT),
}


@dataclass(frozen=True)
class SpriteClass:
    name: str
    summary: str
    rule: str
    keys: Mapping[str, Key]
    actions: tuple[Action, ...] | None = None  # None for everything but avatars
    feels_ground: bool = False

    @property
    def is_avatar(self) -> bool:
        return self.actions is not None


CLASSES: dict[str, SpriteClass] = {}


def _declare(
    name: str,
    parent: SpriteClass,
    summary: str,
    rule: str = "",
    actions: str | None = None,
    feels_ground: bool = False,
    **keys: Key,
) -> SpriteClass:
    """Add a class that is like `parent` in everything not given."""
    CLASSES[name] = replace(
        parent,
        name=name,
        summary=summary,
        rule=rule or parent.rule,
        keys={**parent.keys, **keys},
        actions=parent.actions if actions is None else tuple(map(Action.from_letter, actions)),
        feels_ground=feels_ground or parent.feels_ground,
    )
    return CLASSES[name]


_sprite = SpriteClass("", "", "drift", COMMON_KEYS)

# Simple sprites
_immovable = _declare("Immovable", _sprite, "Never moves.", is_static=ON)
_door = _declare("Door", _immovable, "Never moves; agents see it as a portal.", portal=ON)
_declare("Portal", _door, "A door whose exits are the sprites of stype.", stype=SPRITE)
_declare("Conveyor", _immovable, "Never moves, but has a direction for effects to pass on.", is_oriented=ON)
_declare("Passive", _sprite, "Moves only when pushed.")
_declare("SpriteProducer", _sprite, "The same as Passive.")
_resource = _declare(
    "Resource",
    _sprite,
    "Can be collected; limit is the most that a sprite can hold.",
    is_resource=ON,
    value=integer(1),
    limit=integer(2),
    resource_name=OPTIONAL_RESOURCE,
)
_declare("ResourcePack", _resource, "A fixed supply of another resource.", is_static=ON, resource_name=RESOURCE)
_missile = _declare("Missile", _sprite, "Flies along its orientation.", speed=real(1), is_oriented=ON)
_declare("ErraticMissile", _missile, "The same as Missile.")
_declare(
    "RandomMissile", _missile, "Flies off in a random direction.", "random_missile", orientation=direction(UNDECIDED)
)
_flicker = _declare("Flicker", _sprite, "Vanishes on its update number limit + 2.", "flicker", limit=integer(1))
_declare("OrientedFlicker", _flicker, "A Flicker with a direction.", is_oriented=ON)
_declare(
    "Spreader",
    _flicker,
    "A Flicker that may create stype on each side on its second update.",
    "spreader",
    spreadprob=real(1),
    stype=OPTIONAL_NEW_SPRITE,
)

# Spawners
_spawner = _declare(
    "SpawnPoint",
    _immovable,
    "Creates stype with chance prob every cooldown ticks, and dies after total.",
    "spawn_point",
    stype=NEW_SPRITE,
    prob=real(1),
    total=integer(0),
    spawnorientation=direction(STILL),
)
_bomber = _declare(
    "Bomber", _spawner, "A SpawnPoint that flies.", is_static=OFF, is_npc=ON, orientation=direction(RIGHTWARD)
)
_declare("RandomBomber", _bomber, "A SpawnPoint that walks at random.", "random_bomber", speed=real(1))
_declare(
    "BomberRandomMissile",
    _bomber,
    "A Bomber that draws what it drops from stypeMissile.",
    "bomber_random_missile",
    stype=OPTIONAL_NEW_SPRITE,
    stypeMissile=NEW_SPRITES,
)
_declare(
    "SpawnPointMultiSprite",
    _bomber,
    "A SpawnPoint that creates all of stypes at once.",
    "spawn_point_multi_sprite",
    is_static=ON,
    stype=OPTIONAL_NEW_SPRITE,
    stypes=NEW_SPRITES,
)

# Walkers and chasers
_npc = _declare(
    "RandomNPC",
    _sprite,
    "Walks at random, repeating each direction cons times.",
    "random_npc",
    is_npc=ON,
    speed=real(1),
    cons=integer(0),
)
_declare("RandomInertial", _npc, "A RandomNPC with inertia.", physicstype=Key(Form.PHYSICS, True), is_oriented=ON)
_chaser = _declare(
    "Chaser", _npc, "Heads for the nearest stype.", "chaser", stype=SPRITE, fleeing=OFF, maxDistance=integer(-1)
)
_declare("Fleeing", _chaser, "Runs from the nearest stype.", fleeing=ON)
_declare("LOSChaser", _chaser, "Chases only what is straight ahead.", "line_of_sight_chaser")
_declare("PathChaser", _chaser, "Follows the shortest path to the nearest stype.", "path_chaser")
_alternate = _declare(
    "AlternateChaser",
    _npc,
    "Heads for the nearest of stype1.",
    "alternate_chaser",
    stype1=SPRITES,
    stype2=TEXT,
    fleeing=OFF,
)
_declare(
    "RandomAltChaser",
    _alternate,
    "An AlternateChaser that moves at random with chance epsilon.",
    "random_alt_chaser",
    epsilon=real(0),
)
_tracker = _declare(
    "PathAltChaser",
    _alternate,
    "Follows the shortest path to one remembered target.",
    "path_alt_chaser",
    randomTarget=OFF,
)
_declare(
    "RandomPathAltChaser",
    _tracker,
    "A PathAltChaser that moves at random with chance epsilon.",
    "random_path_alt_chaser",
    epsilon=real(0),
)
_walker = _declare(
    "Walker",
    _sprite,
    "Walks sideways at max_speed.",
    "walker",
    feels_ground=True,
    speed=real(5),
    max_speed=real(5),
    is_oriented=ON,
    airsteering=OFF,
)
_declare(
    "WalkerJumper", _walker, "Walks, and jumps with the given probability.", "walker_jumper", probability=real(0.1)
)

# Avatars
_avatar = _declare("MovingAvatar", _sprite, "Moves in four directions.", "moving_avatar", "LRDU", speed=real(1))
_declare("HorizontalAvatar", _avatar, "Moves left and right.", actions="LR")
_declare("VerticalAvatar", _avatar, "Moves up and down.", actions="UD")
_declare("NullAvatar", _avatar, "Takes no input.", actions="")
_declare(
    "FlakAvatar",
    _avatar,
    "Moves left and right, and creates stype where it stands.",
    "flak_avatar",
    "XLR",
    stype=NEW_SPRITE,
    ammo=OPTIONAL_RESOURCE,
    minAmmo=integer(-1),
    ammoCost=integer(1),
)
_oriented = _declare(
    "OrientedAvatar",
    _avatar,
    "Turns first, then moves.",
    "oriented_avatar",
    orientation=direction(RIGHTWARD),
    is_oriented=ON,
    rotateInPlace=ON,
)
_shooter = _declare(
    "ShootAvatar",
    _oriented,
    "An OrientedAvatar that shoots the first of stype for which it has ammo.",
    "shoot_avatar",
    "XLRDU",
    stype=NEW_SPRITES,
    ammo=OPTIONAL_RESOURCES,
)
_declare(
    "ShootOnlyAvatar", _shooter, "Stands still; each action shoots another of stype.", "shoot_only_avatar", "LURDX"
)
_declare("MissileAvatar", _oriented, "Flies on, whatever the input.", "missile_avatar")
_declare("OngoingAvatar", _oriented, "Keeps moving; a key turns it.", "ongoing_avatar")
_declare("OngoingShootAvatar", _shooter, "An OngoingAvatar that shoots.", "ongoing_shoot_avatar")
_declare(
    "OngoingTurningAvatar",
    _oriented,
    "Keeps moving, turns by right angles and leaves a trail of spawnBehind.",
    "ongoing_turning_avatar",
    spawnBehind=Key(Form.SPRITE, 0, made=True),
)
_declare(
    "AimedAvatar",
    _shooter,
    "A turret that aims with UP and DOWN.",
    "aimed_avatar",
    "XDU",
    speed=real(0),
    stationary=ON,
    angle_diff=real(0.15),
)
_craft = {"speed": real(5), "orientation": direction(STILL), "angle_diff": real(0.3)}
_declare("SpaceshipAvatar", _shooter, "Turns, thrusts both ways and shoots.", "spaceship_avatar", None, False, **_craft)
_declare("LanderAvatar", _oriented, "Turns and thrusts forwards.", "lander_avatar", None, False, **_craft)
_declare("CarAvatar", _oriented, "Steers; UP and DOWN change gear.", "car_avatar", speed=real(0), angle_diff=real(0.15))
_declare("BirdAvatar", _oriented, "Flies to the right, and flaps on USE.", "bird_avatar", "X", jump_strength=real(10))
_platformer = _declare(
    "PlatformerAvatar",
    _avatar,
    "Runs, and jumps from solid ground.",
    "platformer_avatar",
    "LRX",
    feels_ground=True,
    jump_strength=real(10),
    max_speed=real(30),
    ground_speedup_factor=real(1),
    air_slowdown_factor=real(2),
)
_declare(
    "WizardAvatar",
    _platformer,
    "A PlatformerAvatar that casts all of stype on UP.",
    "wizard_avatar",
    "LRXU",
    speed=real(0),
    stype=NEW_SPRITES,
)
