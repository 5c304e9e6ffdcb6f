"""Win rates and scores against each varied setting."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hyperheur.analysis.standings.pairs import Row
from hyperheur.analysis.standings.sweeps import is_number, value_text
from hyperheur.analysis.standings.tables import Report
from hyperheur.views.pictures.rendering import STYLE, add_footnote
from hyperheur.views.pictures.report_charts import LEGEND, NARROW_WIDTH, colour, grouped, legend_entries, shortened

_WIDTH, _HEIGHT = 7, 2.5  # The width of a two-column page, in inches.
_NARROW_HEIGHT = 4.2
_MOST_SETTINGS, _MOST_LINES, _MOST_TICKS, _LOG_RATIO = 8, 20, 12, 20
_MARKERS = "os^Dv"  # They tell lines apart in black and white.


def _settings(report: Report) -> list[tuple[str, list[Row]]]:
    """In the first set, which holds every game of the report."""
    sets = grouped(report.tables["sweeps"].rows, "set")
    return grouped(sets[0][1], "setting") if sets else []


def obstacle(report: Report) -> str:
    """Why there can be no chart, if so."""
    if not (settings := _settings(report)):
        return "There is no sweep to chart until agents that differ in a setting have finished the same level."
    if len(settings) > _MOST_SETTINGS or any(len(grouped(rows, "line")) > _MOST_LINES for _, rows in settings):
        return (
            f"A sweep's chart holds up to {_MOST_SETTINGS} settings of {_MOST_LINES} lines. "
            "Choose some with --against or --agent."
        )
    return ""


@mpl.rc_context(STYLE)
def sweep_figure(report: Report, narrow: bool = False) -> Figure:
    """A strip for each setting. The scores of several games are scaled, since their ranges differ."""
    settings = _settings(report)
    width, height, grid = (NARROW_WIDTH, _NARROW_HEIGHT, (2, 1)) if narrow else (_WIDTH, _HEIGHT, (1, 2))
    legends = [legend_entries([line for line, _ in grouped(rows, "line")], width) for _, rows in settings]
    heights = [height + legend_height for _, _, legend_height in legends]
    figure = Figure((width, sum(heights)), layout="constrained")
    strips = figure.subfigures(len(settings), 1, squeeze=False, height_ratios=heights)[:, 0]
    for strip, (setting, rows), (labels, across, _) in zip(strips, settings, legends, strict=True):
        wins, scores = strip.subplots(*grid)
        handles = _draw_lines(wins, rows, "win_rate")
        _draw_lines(scores, rows, "scaled_score" if rows[0]["games"] > 1 else "score")
        wins.yaxis.set_major_formatter(PercentFormatter(1))
        for axes in (wins, scores):
            axes.set_xlabel(shortened(setting))
        strip.legend(handles, labels, loc="outside lower center", ncols=across, **LEGEND)
    first = settings[0][1][0]
    title = f"{shortened(first['set'])} ({first['games']} ranked), with 95% intervals"
    figure.suptitle(textwrap.fill(title, round(width * 13)), size="medium")
    add_footnote(figure, report.training)
    return figure


def _draw_lines(axes: Any, rows: Sequence[Row], measure: str) -> list[Any]:
    values = list(dict.fromkeys(row["value"] for row in rows))
    is_numeric = all(is_number(value) and math.isfinite(value) for value in values)
    places = {value: value if is_numeric else place for place, value in enumerate(values)}
    if is_numeric and 0 < min(values) <= max(values) / _LOG_RATIO:
        axes.set_xscale("log")
    if not is_numeric or len(values) <= _MOST_TICKS:
        names = [shortened(value_text(value), 24) for value in values]
        slant = {"rotation": 30, "ha": "right"} if len(names) * max(map(len, names)) > 40 else {}
        axes.set_xticks(list(places.values()), names, **slant)
        axes.minorticks_off()

    lines, handles, scale = grouped(rows, "line"), [], axes.xaxis.get_transform()
    span = np.ptp(scale.transform(np.array(list(places.values()), float)))
    for number, (_, points) in enumerate(lines):
        apart = span * min(0.015, 0.08 / len(lines)) * (number - (len(lines) - 1) / 2)  # so that no interval is hidden
        x = scale.inverted().transform(scale.transform(np.array([places[row["value"]] for row in points])) + apart)
        y, low, high = (np.array([row[measure + end] for row in points], float) for end in ("", "_low", "_high"))
        style = {"marker": _MARKERS[number % len(_MARKERS)], "ms": 4, "linestyle": "-" if is_numeric else ":"}
        handles += axes.plot(x, y, color=colour(number), **style)
        axes.vlines(x, low, high, color=colour(number), linewidth=0.9)
    axes.margins(x=0.05 if is_numeric else 0.2)
    axes.set_ylabel(measure.replace("_", " "))
    axes.grid(axis="y", color="#e8eaee")
    axes.set_axisbelow(True)
    return handles
