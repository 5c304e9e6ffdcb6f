"""What a fitness function is given."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rollout:
    """What one tree achieved from one state. A fitness function turns this into a number."""

    outcome: str | None  # "win", "loss", or None if the game goes on
    steps: int
    horizon: int
    score: float  # gained
    early_score: float  # each gain counted by the share of the horizon that was still to come
    novelty: float  # over the cells that it entered: 1 for a new one, less the more the real avatar has been there
    contacts: int  # visible types that the avatar, or a shot, met for the first time
    changes: int  # steps in which the avatar changed its type or what it holds
    first_value: float  # the tree's own value of the first state
    last_value: float
    first_health: int
    last_health: int
    cleared: float  # over the types that it has met, the square root of the share of their sprites that are gone
    # After the horizon the avatar stands still for up to `coast` steps, which shows what its deeds lead to.
    coast: int
    coasted: int
    later_outcome: str | None
    later_score: float  # gained meanwhile
    size: int  # the tree's nodes
    is_whole: bool  # whether it was to play the level to its end, and not only some steps
    mishaps: int  # deaths by chance that were taken back, since the controller's repeated lookahead mostly avoids them
    # If not 0, the calls of a best-first search that the tree led, in place of a rollout. `score` is then the best that
    # it reached, `changes` counts the different sprite counts and holdings that it met, and `steps` is a win's length.
    searched: int = 0
