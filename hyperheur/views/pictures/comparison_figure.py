"""A comparison of primitive sets as a figure: learning curves above, and each run's test results below."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hyperheur.analysis.statistics import Estimate, mean_interval
from hyperheur.runs.storage import write_whole
from hyperheur.studies.offline.comparison import Comparison
from hyperheur.views.pictures.rendering import STYLE, rendered
from hyperheur.views.terminal.console import plain

_LINE_STYLES = ("-", "--", "-.", ":")
_DPI = 110


def save_figure(comparison: Comparison) -> Path:
    """Write comparison.png and comparison.svg into the comparison's folder, and return the first."""
    figure, path = _figure(comparison), comparison.folder / "comparison.png"
    for suffix in (".png", ".svg"):
        write_whole(path.with_suffix(suffix), rendered(figure, suffix, _DPI))
    return path


@mpl.rc_context(STYLE)
def _figure(comparison: Comparison) -> Figure:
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
    return figure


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
