"""Intervals that do not flatten the values beside them. That of two runs is 13 times as wide as they are apart."""

from typing import Any

import numpy as np

from hyperheur.analysis.statistics import Array, Sample

# How far intervals may stretch the axis past the values, and past the foot of a bar, as shares of the values' range.
_REACH, _REACH_PAST_ZERO = 0.4, 0.1


def limit_axis(axes: Any, values: Sample) -> None:
    """Call it when all is drawn. An axis that the intervals stretch only a little stays as it is."""
    known = np.asarray(values, float)
    known = known[np.isfinite(known)]
    if len(known) and (span := np.ptp(known)):
        (bottom, top), low, high = axes.get_ylim(), known.min(), known.max()
        below, above = (span * (_REACH if end else _REACH_PAST_ZERO) for end in (low, high))
        axes.set_ylim(max(bottom, low - below), min(top, high + above))


def mark_cut_ends(axes: Any, places: Array, lows: Array, highs: Array, colour: str) -> bool:
    """Put an arrowhead where an interval leaves the axes, and say whether any does."""
    bottom, top = axes.get_ylim()
    ends = (lows < bottom, bottom, "v"), (highs > top, top, "^")
    for is_cut, edge, marker in ends:
        if is_cut.any():
            style = {"color": colour, "markersize": 4, "clip_on": False, "in_layout": False, "scaley": False}
            axes.plot(places[is_cut], np.full(is_cut.sum(), edge), marker, **style)
    return any(is_cut.any() for is_cut, _, _ in ends)
