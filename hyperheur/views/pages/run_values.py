"""What a run's page says of each tick: the actions' values and the heat maps, within limits of time and size."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from hyperheur.analysis.decisions import EpisodeReview
from hyperheur.analysis.inspection import InspectedTree, Inspection
from hyperheur.search.lookahead import WIN_VALUE
from hyperheur.vgdl.actions import Action

Tracks = dict[str, list[InspectedTree]]  # what the reader can follow through an episode, as a tree for each tick

_HEAT_SECONDS, _LOOKAHEAD_SECONDS = 3.0, 1.5  # of CPU time, for the whole page
_HEAT_VALUES = 2_500_000
_MOST_HEAT_CELLS = 10_000
_SHADES = 64
_ROUNDING = 1e-12  # Values this close, relative to their size, differ only by rounding.
_END_IN_SIGHT = WIN_VALUE / 100  # A mean beyond this holds a win or a loss, even if few lookaheads found it.
_AFRESH = "What chose it is not on record. These values are worked out afresh by lookahead, and may favour another."
_LEFT_OUT = "What chose it is not on record. To work out its values afresh, use inspect --episode {} --tick {}."
_UNPLAYED = "Each action's value, by lookahead with this tree."


class _Allowance:
    """Spreads work that may not all fit over the ticks of a run."""

    def __init__(self, seconds: float, values: float = math.inf) -> None:
        self._seconds, self._values = seconds, values
        self._time_share = self._size_share = 0.0

    def permits(self, progress: float, is_urgent: bool = False) -> bool:
        """Urgent work may run further ahead of the share of the ticks that have passed."""
        return max(self._time_share, self._size_share) <= (0.3 if is_urgent else 0.1) + 0.7 * progress

    @contextmanager
    def spending(self, values: int = 0) -> Iterator[None]:
        started = time.process_time()
        yield
        self._time_share += (time.process_time() - started) / self._seconds
        self._size_share += values / self._values


class TickValues:
    """Takes the episodes in order. `shades` has a byte for each cell of each map, in the order of the maps."""

    def __init__(self, inspection: Inspection, all_ticks: int) -> None:
        self.shades = bytearray()
        self._inspection, self._all_ticks, self._ticks_done = inspection, all_ticks, 0
        self._heat, self._lookahead = _Allowance(_HEAT_SECONDS, _HEAT_VALUES), _Allowance(_LOOKAHEAD_SECONDS)

    def of(self, review: EpisodeReview, tracks: Tracks) -> dict[str, Any]:
        states, has_heat = review.replay.states, 0 < len(review.cells) <= _MOST_HEAT_CELLS
        maps = {name: _HeatMaps(review) for name in tracks}
        moves = []
        for tick in range(len(states)):  # One pass, since going back makes the review observe every state again.
            for name, shown in tracks.items() if has_heat else ():
                self._add_map(maps[name], shown[tick], tick)
            moves.append(self._move(review, tick, tracks["other"][tick]))
            self._ticks_done += 1
        for each in maps.values():
            self.shades += each.changes
        return {
            "actions": [action.name for action in sorted({action for state in states for action in state.actions})],
            "moves": moves,
            "cells": review.cells.tolist() if has_heat else [],
            "heatObstacle": "" if has_heat else f"A heat map needs a level of 1 to {_MOST_HEAT_CELLS:,} open cells.",
            "maps": {name: each.legends for name, each in maps.items()},
            "shadeCount": _SHADES,
        }

    @property
    def _progress(self) -> float:
        return self._ticks_done / self._all_ticks

    def _add_map(self, maps: _HeatMaps, inspected: InspectedTree, tick: int) -> None:
        is_first = inspected is not maps.last_tree
        if self._heat.permits(self._progress, is_first) and not self._inspection.obstacle(inspected.tree):
            with self._heat.spending(maps.cell_count):
                maps.add(inspected, tick)

    def _move(self, review: EpisodeReview, tick: int, shown: InspectedTree) -> dict[str, Any]:
        states = review.replay.states
        if not self._inspection.run:
            return {"summary": _UNPLAYED} | self._afresh(review, tick, shown)
        if tick == len(states) - 1:
            return {"summary": "The episode is over."}
        in_force = review.in_force(tick)
        move: dict[str, Any] = {"taken": states[tick + 1].last_action.name}
        if not (choice := review.choice(tick)):
            values = self._afresh(review, tick, in_force)
            return move | {"summary": _AFRESH if values else _LEFT_OUT.format(review.episode, tick)} | values
        if choice.plan_length > 1:
            move |= {"plan": "".join(action.letter for action in choice.plan), "planLength": choice.plan_length}
        if choice.risks:
            move["risks"] = {action.name: risk for action, risk in choice.risks.items()}
            move["vetoed"] = [action.name for action in choice.vetoed]
        return move | {"summary": choice.summary, "champion": in_force.place[1]} | _valued(choice.values)

    def _afresh(self, review: EpisodeReview, tick: int, inspected: InspectedTree) -> dict[str, Any]:
        if not self._lookahead.permits(self._progress) or self._inspection.obstacle(inspected.tree):
            return {}
        with self._lookahead.spending():
            return _valued(review.decision(inspected.tree, tick).action_values)


def _valued(values: Mapping[Action, float]) -> dict[str, Any]:
    ends = {action: "win" if value > 0 else "loss" for action, value in values.items() if abs(value) >= _END_IN_SIGHT}
    return {
        "values": {action.name: float(f"{value:.7g}") for action, value in values.items()},
        "ends": {action.name: end for action, end in ends.items()},
    }


class _HeatMaps:
    """Of one track in one episode. Each is kept as its change from the one before, which packs far better."""

    def __init__(self, review: EpisodeReview) -> None:
        self.legends: list[dict[str, Any]] = []
        self.changes = bytearray()
        self.last_tree: InspectedTree | None = None
        self.cell_count = len(review.cells)
        self._review, self._last_shades = review, np.zeros(self.cell_count, np.uint8)

    def add(self, inspected: InspectedTree, tick: int) -> None:
        values = self._review.heat_map(inspected.tree, tick)
        low, high = float(values.min()), float(values.max())
        is_flat = math.isclose(low, high, rel_tol=_ROUNDING)
        shades = ((values - low) / (math.inf if is_flat else high - low) * (_SHADES - 1)).round().astype(np.uint8)
        self.changes += (shades - self._last_shades).tobytes()
        self.legends.append({"tick": tick, "ends": _told_apart(low, low if is_flat else high)})
        self.last_tree, self._last_shades = inspected, shades


def _told_apart(low: float, high: float) -> list[str]:
    """With enough digits to show the first two of their difference. One text if they are the same."""
    if low == high:
        return [f"{low + 0.0:,.7g}"]
    decimals = max(1 - math.floor(math.log10(high - low)), 0)
    return [f"{value:z,.{decimals}f}" if decimals < 15 else f"{value:z.3g}" for value in (low, high)]
