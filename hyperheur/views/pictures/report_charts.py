"""Bar charts of a report's win rates and scores, with their intervals and the published figures."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hyperheur.analysis.standings.pairs import Row
from hyperheur.analysis.standings.tables import Report
from hyperheur.views.pictures.diagram import INK
from hyperheur.views.pictures.rendering import STYLE, add_footnote
from hyperheur.views.report_cells import one_line

_WIDTH, _BARS_A_STRIP, _PANELS_A_ROW, _LONGEST_NAME = 10, 48, 5, 48
_MOST_AGENTS, _MOST_GAMES, _MOST_PANELS = 20, 200, 40
_PUBLISHED: dict[str, Any] = {"marker": "D", "ms": 3.5, "mfc": "white", "mec": INK, "linestyle": "", "clip_on": False}


def obstacle(report: Report) -> str:
    """Why there can be no chart, if so."""
    games = len(grouped(report.tables["game_wins"].rows, "game"))
    if not games:
        return "There is no chart until a game has been finished."
    if len(report.agents) > _MOST_AGENTS or games > _MOST_GAMES:
        return f"A chart holds up to {_MOST_AGENTS} agents and {_MOST_GAMES} games. Choose agents with --agent."
    return ""


@mpl.rc_context(STYLE)
def win_rate_figure(report: Report) -> Figure:
    """The sets, and then the games in as many strips as they need."""
    strips = []
    sets, games = grouped(report.tables["ranking"].rows, "set"), grouped(report.tables["game_wins"].rows, "game")
    for groups in (sets if len(games) > 1 else [], games):  # A set of one game would only repeat it.
        if groups:
            count = math.ceil(len(groups) / min(_BARS_A_STRIP // len(report.agents), 10))
            size = math.ceil(len(groups) / count)
            strips += [(groups[start : start + size], size) for start in range(0, len(groups), size)]
    figure = _figure(report, "win_rate", len(strips), 1)
    for axes, (groups, size) in zip(figure.axes, strips, strict=True):
        _draw_bars(axes, report.agents, groups, "win_rate")
        slant: dict[str, Any] = {"rotation": 15} if size * max(len(name) for name, _ in groups) > 165 else {}
        axes.set_xticks(range(len(groups)), [shortened(name) for name, _ in groups], **slant)
        margin = max(3 - size, 0) / 2
        axes.set(xlim=(-0.5 - margin, size - 0.5 + margin), ylim=(0, 1), yticks=(0, 0.5, 1), ylabel="win rate")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@mpl.rc_context(STYLE)
def score_figure(report: Report) -> Figure:
    """A plot for each game, since their scales differ. With too many games, a plot for each set's scaled score."""
    groups, measure = grouped(report.tables["game_scores"].rows, "game"), "score"
    if len(groups) > _MOST_PANELS and report.tables["scores"].rows:
        groups, measure = grouped(report.tables["scores"].rows, "set"), "scaled_score"
    groups = groups[:_MOST_PANELS]
    figure = _figure(report, measure, math.ceil(len(groups) / _PANELS_A_ROW), min(len(groups), _PANELS_A_ROW))
    for axes in figure.axes[::_PANELS_A_ROW]:
        axes.set_ylabel(measure.replace("_", " "))
    for axes, group in zip(figure.axes, groups, strict=False):
        _draw_bars(axes, report.agents, [group], measure)
        axes.set(xlim=(-0.6, 0.6), xticks=[])
        axes.set_title(shortened(group[0], 26), size="medium")
        axes.yaxis.set_major_locator(MaxNLocator(3))
    for axes in figure.axes[len(groups) :]:
        axes.remove()
    return figure


def grouped(rows: Sequence[Row], key: str) -> list[tuple[str, list[Row]]]:
    return [(name, list(members)) for name, members in groupby(rows, itemgetter(key))]


def shortened(name: str, most: int = _LONGEST_NAME) -> str:
    """The end is kept too, since that is where the agents of a sweep differ."""
    return one_line(name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}")


def colour(place: int) -> Any:
    """Ten strong colours, then their pale twins."""
    return mpl.colormaps["tab20"](place % 10 * 2 + place // 10)


def _figure(report: Report, measure: str, rows: int, columns: int) -> Figure:
    handles: list[Any] = [Patch(color=colour(place)) for place in range(len(report.agents))]
    labels = [shortened(agent) for agent in report.agents]
    handles.append(Line2D([], [], color=INK, marker="|", markersize=10, linestyle=""))
    labels.append("95% interval")
    if any(row.get(f"published_{measure}") is not None for table in report.tables.values() for row in table.rows):
        handles.append(Line2D([], [], **_PUBLISHED))
        labels.append("published")
    across = min(len(labels), 140 // (max(map(len, labels)) + 6))
    figure = Figure((_WIDTH, 1.7 * rows + 0.22 * math.ceil(len(labels) / across) + 0.2), layout="constrained")
    figure.subplots(rows, columns)
    add_footnote(figure, report.training)
    figure.legend(handles, labels, loc="outside upper center", ncols=across, frameon=False)
    return figure


def _draw_bars(axes: Any, agents: Sequence[str], groups: Sequence[tuple[str, list[Row]]], measure: str) -> None:
    """As collections, since a patch for each bar takes a millisecond."""
    width = 0.84 / len(agents)
    bars = [(place, agents.index(row["agent"]), row) for place, (_, rows) in enumerate(groups) for row in rows]
    centres = np.array([place + (agent + 0.5) * width - 0.42 for place, agent, _ in bars])
    values, lows, highs, published = (
        np.array([row.get(key) for _, _, row in bars], float)
        for key in (measure, f"{measure}_low", f"{measure}_high", f"published_{measure}")
    )
    corners = [
        [(x - width / 2, 0), (x - width / 2, y), (x + width / 2, y), (x + width / 2, 0)]
        for x, y in zip(centres, values, strict=True)
    ]
    boxes = PolyCollection(corners, facecolors=[colour(agent) for _, agent, _ in bars], edgecolors="white", lw=0.5)
    boxes.sticky_edges.y.append(0)
    axes.add_collection(boxes)
    apart = np.where(np.isnan(published), 0, width / 5)  # so that neither hides the other
    axes.vlines(centres - apart, lows, highs, color=INK, linewidth=0.9)
    axes.plot(centres + apart, published, **_PUBLISHED)[0].set_in_layout(False)
    axes.autoscale_view()
    axes.grid(axis="y", color="#e8eaee")
    axes.set_axisbelow(True)
