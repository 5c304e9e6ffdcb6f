"""What makes one rollout better than another."""

import math

from hyperheur.plugin import Rollout, fitness

_WIN_FITNESS = 1000.0


def _worth(score: float) -> float:
    """Points that are lost count for little: some games are won only by paying for it."""
    return 50 * math.log1p(score) if score >= 0 else -4 * math.log1p(-score)


@fitness
def outcome(rollout: Rollout) -> float:
    """A win (sooner is better), then survival, then score, then discovery."""
    ending = _WIN_FITNESS * (2 - rollout.steps / rollout.horizon)
    if rollout.outcome == "win":
        return ending + _worth(rollout.score) / 20
    discovery = rollout.novelty / rollout.horizon + 0.25 * min(rollout.contacts, 2) + 0.1 * min(rollout.changes, 3)
    achieved = _worth(rollout.score + 0.25 * rollout.early_score) + 20 * discovery + 40 * rollout.cleared
    if rollout.outcome == "loss":
        return achieved - ending
    health = math.log((max(rollout.last_health, 0) + 1) / (max(rollout.first_health, 0) + 1))
    return achieved + 80 * health + _prospects(rollout)


def _prospects(rollout: Rollout) -> float:
    """What followed while the avatar stood still."""
    to_spare = 1 - rollout.coasted / max(rollout.coast, 1)
    later = {"win": 50 + 50 * to_spare, "loss": -15 * to_spare, None: 0}[rollout.later_outcome]
    return later + 0.5 * _worth(rollout.later_score)


@fitness
def value_gain(rollout: Rollout) -> float:
    """As published: how much the tree's own value rose."""
    return rollout.last_value - rollout.first_value
