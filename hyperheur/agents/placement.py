"""Where a learner works in real time: in a process of its own, or inline, within the controller's time."""

import os
from collections.abc import Mapping
from typing import Any

from hyperheur.agents.budget import Budget
from hyperheur.evolution.settings import Placement

_KEYS = ("learner", "gp.learner")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_placement() -> Placement:
    return "process" if usable_cores() > 1 else "inline"


def placement_of(settings: Mapping[str, Any]) -> Placement:
    """By a learning agent's stored settings in real time. Those of format 1 had no choice."""
    return "inline" if any(settings.get(key) == "inline" for key in _KEYS) else "process"


def open_placement(settings: Mapping[str, Any], budget: Budget, placement: Placement) -> dict[str, Placement]:
    """The setting that a learning agent still lacks, so that what is stored says where its learner worked."""
    return {key: placement for key in _KEYS if budget.is_real_time and settings.get(key, "") is None}
