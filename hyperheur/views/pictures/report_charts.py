"""Bar charts of a report's win rates and scores, with their intervals and the published figures."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hyperheur.analysis.standings.pairs import Row
from hyperheur.analysis.standings.tables import Report
from hyperheur.analysis.statistics import Array
from hyperheur.runs.wording import agent_words
from hyperheur.views.pictures.diagram import INK
from hyperheur.views.pictures.intervals import limit_axis, mark_cut_ends
from hyperheur.views.pictures.rendering import STYLE, add_footnote
from hyperheur.views.report_cells import one_line

NARROW_WIDTH = 3.8  # inches, which is a phone's 366 pixels at full size
LEGEND: dict[str, Any] = {"frameon": False, "handlelength": 1.4, "handletextpad": 0.5, "columnspacing": 1.2}
_WIDTH, _AXIS_WIDTH, _NARROWEST_BAR, _NAME_GAP, _LEGEND_KEY = 10, 0.8, 0.13, 0.12, 0.42  # inches
_MOST_A_STRIP, _PANELS_A_ROW, _NARROW_PANELS_A_ROW = 10, 5, 2
_LONGEST_NAME, _LONGEST_LINE = 48, 18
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
def win_rate_figure(report: Report, narrow: bool = False) -> Figure:
    """The sets, and then the games in as many strips as they need. `narrow` is for a phone."""
    strips, width = [], NARROW_WIDTH if narrow else _WIDTH
    sets, games = grouped(report.tables["ranking"].rows, "set"), grouped(report.tables["game_wins"].rows, "game")
    for groups in (sets if len(games) > 1 else [], games):  # A set of one game would only repeat it.
        if groups:
            size = _groups_a_strip([_tick_label(name) for name, _ in groups], len(report.agents), width)
            strips += [(groups[start : start + size], size) for start in range(0, len(groups), size)]
    figure = _figure(len(strips), 1, narrow)
    for axes, (groups, size) in zip(figure.axes, strips, strict=True):
        _draw_bars(axes, report.agents, groups, "win_rate")
        axes.set_xticks(range(len(groups)), [_tick_label(name) for name, _ in groups])
        margin = 0 if narrow else max(3 - size, 0) / 2
        axes.set(xlim=(-0.5 - margin, size - 0.5 + margin), ylim=(0, 1), yticks=(0, 0.5, 1), ylabel="win rate")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    _add_legend(figure, report, "win_rate", has_cut_ends=False)
    return figure


@mpl.rc_context(STYLE)
def score_figure(report: Report, narrow: bool = False) -> Figure:
    """A plot for each game, since their scales differ. With too many games, a plot for each set's scaled score."""
    groups, measure = grouped(report.tables["game_scores"].rows, "game"), "score"
    if len(groups) > _MOST_PANELS and report.tables["scores"].rows:
        groups, measure = grouped(report.tables["scores"].rows, "set"), "scaled_score"
    groups = groups[:_MOST_PANELS]
    across = min(len(groups), _NARROW_PANELS_A_ROW if narrow else _PANELS_A_ROW)
    figure, has_cut_ends = _figure(math.ceil(len(groups) / across), across, narrow), False
    for axes in figure.axes[::across]:
        axes.set_ylabel(measure.replace("_", " "))
    for axes, (name, rows) in zip(figure.axes, groups, strict=False):
        intervals = _draw_bars(axes, report.agents, [(name, rows)], measure)
        limit_axis(axes, [0, *(row.get(key) or 0 for row in rows for key in (measure, f"published_{measure}"))])
        has_cut_ends |= mark_cut_ends(axes, *intervals, INK)
        axes.set(xlim=(-0.6, 0.6), xticks=[])
        axes.set_title(_tick_label(name), size="medium")
        axes.yaxis.set_major_locator(MaxNLocator(3))
    for axes in figure.axes[len(groups) :]:
        axes.remove()
    _add_legend(figure, report, measure, has_cut_ends)
    return figure


def grouped(rows: Sequence[Row], key: str) -> list[tuple[str, list[Row]]]:
    return [(name, list(members)) for name, members in groupby(rows, itemgetter(key))]


def shortened(name: str, most: int = _LONGEST_NAME) -> str:
    """The end is kept too, since that is where the agents of a sweep differ."""
    return one_line(name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}")


def colour(place: int) -> Any:
    """Ten strong colours, then their pale twins."""
    return mpl.colormaps["tab20"](place % 10 * 2 + place // 10)


def legend_entries(names: Sequence[str], width: float) -> tuple[list[str], int, float]:
    """The labels, how many of them go in a row of that width, and the height of all rows. Lengths are in inches."""
    labels = [shortened(agent_words(name)) for name in names]
    if max(map(_text_width, labels)) + _LEGEND_KEY > width:
        labels = [textwrap.fill(label, _LONGEST_NAME // 2) for label in labels]
    across = min(len(labels), max(int(width / (max(map(_text_width, labels)) + _LEGEND_KEY)), 1))
    lines = max(label.count("\n") + 1 for label in labels)
    return labels, across, (0.05 + 0.15 * lines) * math.ceil(len(labels) / across)


def _text_width(text: str) -> float:
    """In inches, of its longest line."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        sizes = [text_to_path.get_text_width_height_descent(line, FontProperties(), False) for line in text.split("\n")]
    return max(width for width, _, _ in sizes) / 72


def _tick_label(name: str) -> str:
    return textwrap.fill(shortened(name, 2 * _LONGEST_LINE), _LONGEST_LINE)


def _groups_a_strip(labels: Sequence[str], agents: int, width: float) -> int:
    """As many as leave each bar its width and no two neighbours' names touching, spread evenly over the strips."""
    widths = [_text_width(label) for label in labels]
    for_names = max(((left + right) / 2 + _NAME_GAP for left, right in pairwise(widths)), default=0)
    most = min(max(int((width - _AXIS_WIDTH) / max(for_names, agents * _NARROWEST_BAR)), 1), _MOST_A_STRIP)
    return math.ceil(len(labels) / math.ceil(len(labels) / most))


def _figure(rows: int, columns: int, narrow: bool) -> Figure:
    layout = ConstrainedLayoutEngine(h_pad=0.08)  # so that a name is clearly nearer to its own bars
    figure = Figure((NARROW_WIDTH, 1.35 * rows) if narrow else (_WIDTH, 1.7 * rows), layout=layout)
    figure.subplots(rows, columns)
    return figure


def _add_legend(figure: Figure, report: Report, measure: str, has_cut_ends: bool) -> None:
    """The figure grows to hold it, and the footnote."""
    keys: list[tuple[str, Any]] = [(agent, Patch(color=colour(place))) for place, agent in enumerate(report.agents)]
    keys.append(("95% interval", Line2D([], [], color=INK, marker="|", markersize=10, linestyle="")))
    if has_cut_ends:
        keys.append(("it goes further", Line2D([], [], color=INK, marker="^", markersize=4, linestyle="")))
    if any(row.get(f"published_{measure}") is not None for table in report.tables.values() for row in table.rows):
        keys.append(("published", Line2D([], [], **_PUBLISHED)))
    labels, across, height = legend_entries([name for name, _ in keys], figure.get_figwidth())
    figure.set_figheight(figure.get_figheight() + height + 0.2)
    add_footnote(figure, report.training)
    figure.legend([key for _, key in keys], labels, loc="outside upper center", ncols=across, **LEGEND)


def _draw_bars(
    axes: Any, agents: Sequence[str], groups: Sequence[tuple[str, list[Row]]], measure: str
) -> tuple[Array, Array, Array]:
    """As collections, since a patch for each bar takes a millisecond. Returns the intervals' places and ends."""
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
    return centres - apart, lows, highs
