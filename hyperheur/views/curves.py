"""The learning curves of a comparison, in the terminal and as a figure."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from rich.text import Text

from hyperheur.arena.comparison import Comparison
from hyperheur.arena.statistics import Estimate, mean_interval
from hyperheur.arena.storage import reporting_faults
from hyperheur.views.board import plain

_MARKS = "ox+#*%@&=^~$"
_COLOURS = ("cyan", "yellow", "green", "magenta", "red", "blue")
_ROWS, _WIDEST = 12, 72
_LINE_STYLES = ("-", "--", "-.", ":")
FIGURE_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "svg.hashsalt": "hyperheur",  # The same results give the same file.
    "text.parse_math": False,
    "text.usetex": False,
}


def terminal_curves(comparison: Comparison, width: int) -> Text:
    """Each set's mean champion fitness by generation, in marks that need no colour."""
    means = [np.mean(comparison.curves(name), axis=0) for name in comparison.runs]
    marks = [(_MARKS[place], _COLOURS[place % len(_COLOURS)]) for place in range(len(means))]
    low, high, last = float(np.min(means)), float(np.max(means)), len(means[0]) - 1
    labels = {0: f"{high:.5g}", _ROWS - 1: f"{low:.5g}" if low < high else ""}
    margin = max(map(len, labels.values()))
    columns = max(min(width, _WIDEST) - margin - 2, len(means))
    cells = [[(" ", "")] * columns for _ in range(_ROWS)]
    for column in range(columns):
        # The sets take turns to be on top, so that none hides another all the way.
        for place in np.roll(range(len(means)), column):
            value = np.interp(column / max(columns - 1, 1) * last, range(last + 1), means[place])
            cells[round((high - value) / (high - low or 1) * (_ROWS - 1))][column] = marks[place]

    chart = Text()
    for row, line in enumerate(cells):
        chart += Text.assemble(f"{labels.get(row, ''):>{margin}} |", *line)
        chart.rstrip()
        chart.append("\n")
    chart.append(f"{'':>{margin}} +{'-' * columns}\n{'':>{margin}}  0{f'generation {last}':>{columns - 1}}\n")
    legend = (
        Text(f"{mark} {plain(name)}", colour) for name, (mark, colour) in zip(comparison.runs, marks, strict=True)
    )
    return chart + Text("   ").join(legend)


def save_figure(comparison: Comparison) -> Path:
    """Write comparison.png and comparison.svg into the comparison's folder, and return the first."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with rc_context(FIGURE_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(10, 6.5), layout="constrained")
        (fitness, size), (wins, score) = figure.subplots(2, 2)
        names = [plain(name)[:30] for name in comparison.runs]
        for axes, field, label in ((fitness, "champion_fitness", "Fitness"), (size, "champion_size", "Nodes")):
            for place, name in enumerate(comparison.runs):
                _draw_curve(axes, comparison.curves(name, field), place)
            axes.set(xlabel="Generation", ylabel=label, title=f"Champion's {field.removeprefix('champion_')}")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        fitness.legend(fitness.lines, names, frameon=False)
        where = "unseen levels" if comparison.is_held_out else "new seeds, but levels seen in training"
        for axes, measure, label in ((wins, "win_rate", "Win rate"), (score, "score", "Score")):
            for place, name in enumerate(comparison.runs):
                _draw_sample(axes, comparison.sample(name, measure), comparison.estimate(name, measure), place)
            axes.set_xticks(range(len(names)), names, rotation=30 if sum(map(len, names)) > 45 else 0)
            axes.set(ylabel=label, title=f"{label} on {where}", xlim=(-0.6, len(names) - 0.4))
        size.set_ylim(bottom=0)
        wins.set_ylim(-0.05, 1.05)
        figure.suptitle(f"{plain(comparison.study.course.game)}: means with 95% intervals; a dot is one GP run")
        path = comparison.folder / "comparison.png"
        with reporting_faults(path, "written"):
            figure.savefig(path, dpi=110)
            figure.savefig(path.with_suffix(".svg"), metadata={"Date": None})
    return path


def _draw_curve(axes: Any, curves: list[list[float]], place: int) -> None:
    means = [mean_interval(values) for values in np.transpose(curves)]
    line = {"linestyle": _LINE_STYLES[place % len(_LINE_STYLES)], "marker": "o" if len(means) == 1 else ""}
    axes.plot([mean.value for mean in means], color=f"C{place}", **line)
    if len(curves) > 1:
        lows, highs = [mean.low for mean in means], [mean.high for mean in means]
        axes.fill_between(range(len(means)), lows, highs, color=f"C{place}", alpha=0.12, linewidth=0)


def _draw_sample(axes: Any, sample: list[float], mean: Estimate, place: int) -> None:
    axes.scatter(place + np.linspace(-0.3, 0.1, len(sample)), sample, s=16, color=f"C{place}", alpha=0.7)
    axes.plot(place + 0.25, mean.value, "D", color="black", markersize=4)
    if mean.low is not None:
        axes.vlines(place + 0.25, mean.low, mean.high, color="black")
