"""The words of py-vgdl and its forks that GVGAI lacks, each with our nearest spelling, or "" where there is none."""

DIALECT = "py-vgdl's dialect of VGDL"

WORDS: dict[str, dict[str, str]] = {
    "class": {
        "AStarChaser": "PathChaser, with obs=wall on the BasicGame line",
        "Immutable": "Immovable",
        "InertialAvatar": "OrientedAvatar physicstype=CONT",
        "MarioAvatar": "PlatformerAvatar physicstype=CONT, with gravity=",
        "OrientedSprite": "Missile speed=0",
        "VGDLSprite": "Passive",
        "WalkJumper": "WalkerJumper",
        **dict.fromkeys(("RotatingAvatar", "RotatingFlippingAvatar", "NoisyRotatingFlippingAvatar"), ""),
        **dict.fromkeys(("AimedFlakAvatar", "ShootEverywhereAvatar", "ClimbingAvatar", "FrostBiteAvatar"), ""),
        **dict.fromkeys(("Floe", "FrostbiteIgloo", "Switch"), ""),
    },
    "effect": {
        "changeScore": "scoreChange=N on another effect of the pair",
        **dict.fromkeys(("nothing", "NullEffect"), "to leave the line out"),
        "KillOthers": "killAll",
        "SpendResource": "changeResource with a negative value",
        "TransformOthersTo": "transformToAll",
        "turn": "stepBack, then reverseDirection",
        **dict.fromkeys(("conveySprite", "windGust", "slipForward", "killIfOtherHasLess"), ""),
        **dict.fromkeys(("AvatarCollectResource", "SpendAvatarResource", "KillIfAvatarWithoutResource"), ""),
        **dict.fromkeys(("collideFromAbove", "killSpriteOnLanding", "transformToOnLanding", "triggerOnLanding"), ""),
        **dict.fromkeys(("trigger", "detrigger", "canActivateSwitch", "cannotActivateSwitch"), ""),
        "reverseFloeIfActivated": "",
    },
    "termination": dict.fromkeys(("ResourceCounter", "NoveltyTermination"), ""),
    "section": {"ConditionalSet": ""},
    "key": {
        "block_size": "square_size",
        "limitspeed": "limspeed",
        "res_type": "resource_name",
        "strength": "jump_strength, for a sprite that jumps",
        **dict.fromkeys(("bonus", "frame_rate", "title"), ""),
    },
    "physicstype": {
        "GridPhysics": "GRID",
        "ContinuousPhysics": "CONT",
        "NoFrictionPhysics": "CONT",
        "GravityPhysics": "CONT, with gravity=",
    },
}


def translation(kind: str, word: str) -> str:
    """What to tell the author of a py-vgdl word; "" for any other word."""
    spelling = WORDS.get(kind, {}).get(word)
    if spelling is None:
        return ""
    way_out = f"The nearest here is {spelling}." if spelling else "GVGAI has nothing like it."
    return f"{word!r} is in {DIALECT}; hyperheur plays GVGAI's. {way_out}"
