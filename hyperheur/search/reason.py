"""Why a move was made. A search in real time cannot be run again, so this is noted as it chooses."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Literal

from hyperheur.vgdl.actions import Action

Search = Literal[
    "lookahead",
    "rhea",
    "statistics-tree",
    "probing",
    "solving",
    "plan",
    "beam",
    "exploring",
    "gathering",
    "veto",
    "last-resort",
    "random",
    "late",
]


@dataclass(frozen=True)
class Reason:
    search: Search
    values: Mapping[Action, float] = field(default_factory=dict)  # of the first actions that the search compared
    plan: bytes = b""  # from this move on
    risks: Mapping[Action, float] = field(default_factory=dict)  # by the death check
    vetoed: Set[Action] = frozenset()
