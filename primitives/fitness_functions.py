"""What makes one rollout better than another."""

import math

from hyperheur.plugin import Rollout, fitness

_WIN_FITNESS = 1000.0
_FEW_CALLS = 100  # Saving calls matters little once a search takes fewer.


def _worth(score: float) -> float:
    """Points that are lost count for little: some games are won only by paying for it."""
    return 50 * math.log1p(score) if score >= 0 else -4 * math.log1p(-score)


@fitness
def outcome(rollout: Rollout) -> float:
    """A win (sooner is better), then survival, then score, then discovery."""
    if rollout.searched:
        return _of_search(rollout)
    if rollout.is_whole:
        return _of_whole_level(rollout)
    ending = _WIN_FITNESS * (2 - rollout.steps / rollout.horizon)
    if rollout.outcome == "win":
        return ending + _worth(rollout.score) / 20
    discovery = rollout.novelty / rollout.horizon + 0.25 * min(rollout.contacts, 2) + 0.1 * min(rollout.changes, 3)
    achieved = _worth(rollout.score + 0.25 * rollout.early_score) + 20 * discovery + 40 * rollout.cleared
    if rollout.outcome == "loss":
        return achieved - ending
    return achieved + 80 * _health_kept(rollout) + _prospects(rollout)


def _health_kept(rollout: Rollout) -> float:
    return math.log((max(rollout.last_health, 0) + 1) / (max(rollout.first_health, 0) + 1))


def _of_whole_level(rollout: Rollout) -> float:
    """Stalling is no better than dying here, so what counts short of a win is how far it came."""
    if rollout.outcome == "win":
        margin = _worth(rollout.score) / 3 + 50 * _health_kept(rollout) - 15 * math.log(rollout.steps)
        return _WIN_FITNESS * (1 + 0.87**rollout.mishaps) + margin - rollout.size / 2
    discovery = 10 * math.log1p(rollout.novelty) + 5 * rollout.contacts + 10 * min(rollout.changes, 5)
    safety = (
        10 * math.log(rollout.steps) + 50 * _health_kept(rollout) - 10 * rollout.mishaps - 30 * bool(rollout.outcome)
    )
    return _worth(rollout.score) + 100 * rollout.cleared + discovery + safety - rollout.size / 2


def _of_search(rollout: Rollout) -> float:
    """Each halving of the calls is worth the same. A search that found no win counts as up to four times as long."""
    fitness = 2 * _WIN_FITNESS - 100 * math.log(rollout.searched + _FEW_CALLS) - rollout.size / 10
    if rollout.outcome == "win":
        return fitness
    progress = _worth(rollout.score + 0.25 * rollout.early_score) + 10 * math.log(rollout.changes)
    return fitness - 100 * math.log(2 + 2 * math.exp(-progress / 100))


def _prospects(rollout: Rollout) -> float:
    """What followed while the avatar stood still."""
    to_spare = 1 - rollout.coasted / max(rollout.coast, 1)
    later = {"win": 50 + 50 * to_spare, "loss": -15 * to_spare, None: 0}[rollout.later_outcome]
    return later + 0.5 * _worth(rollout.later_score)


@fitness
def value_gain(rollout: Rollout) -> float:
    """As published: how much the tree's own value rose."""
    return rollout.last_value - rollout.first_value
