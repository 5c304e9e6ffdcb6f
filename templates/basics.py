"""Plain readings of the game and the avatar."""

from hyperheur.plugin import (
    Action,
    Amount,
    SpriteType,
    Steps,
    View,
    advance,
    avatar_health,
    avatar_holds_in_all,
    avatar_of,
    imagine,
    last_successful_action,
    score_of,
    template,
    tick_of,
    type_of,
)


@template
def score(view: View) -> float:
    """The game's score."""
    return score_of(view)


@template
def tick(view: View) -> float:
    """How many actions have been taken."""
    return tick_of(view)


@template
def health(view: View) -> float:
    """The avatar's health points."""
    return avatar_health(view)


@template
def score_after(view: View, steps: Steps) -> float:
    """The score after doing nothing for some ticks. Each tick is a forward-model call."""
    future = imagine(view)
    for _ in range(steps):
        advance(future, Action.NIL.value)
    return score_of(future)


@template
def resources_held(view: View) -> float:
    """The total of all that the avatar holds."""
    return avatar_holds_in_all(view)


@template
def last_action_was_use(view: View) -> float:
    """1 if the last action that succeeded was USE, else 0."""
    return last_successful_action(view) == Action.USE.value


@template
def avatar_is(view: View, sprite_type: SpriteType) -> bool:
    """Whether the avatar is of this type now."""
    return type_of(view, avatar_of(view)) == sprite_type


@template
def holds_fewer(view: View, amount: Amount) -> bool:
    """Whether the avatar holds fewer things than this in all."""
    return avatar_holds_in_all(view) < amount
