"""What makes one rollout better than another."""

import math

from hyperheur.plugin import Rollout, fitness

_ENDING = 1000.0


@fitness
def outcome(rollout: Rollout) -> float:
    """A win (sooner is better), then survival, then score, then discovery."""
    elapsed = rollout.steps / rollout.horizon
    if rollout.outcome == "win":
        return _ENDING * (2 - elapsed)
    gain = rollout.score + 0.25 * rollout.early_score
    discovery = rollout.novelty / rollout.horizon + 0.25 * min(rollout.contacts, 2) + 0.1 * min(rollout.changes, 3)
    achieved = 50 * math.copysign(math.log1p(abs(gain)), gain) + 15 * discovery
    return achieved - (_ENDING * (2 - elapsed) if rollout.outcome == "loss" else 0)


@fitness
def value_gain(rollout: Rollout) -> float:
    """As published: how much the tree's own value rose."""
    return rollout.last_value - rollout.first_value
