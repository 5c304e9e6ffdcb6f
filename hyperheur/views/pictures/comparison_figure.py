"""A comparison of variants as a figure: learning curves above, and each run's test results below."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from hyperheur.analysis.comparison import Comparison
from hyperheur.analysis.standings.tables import Report
from hyperheur.analysis.standings.training import training_summary
from hyperheur.analysis.statistics import Array, Estimate, mean_interval
from hyperheur.runs.storage import write_whole
from hyperheur.views.pictures.intervals import limit_axis, mark_cut_ends
from hyperheur.views.pictures.rendering import STYLE, add_footnote, rendered
from hyperheur.views.pictures.report_charts import NARROW_WIDTH, shortened

_LINE_STYLES = ("-", "--", "-.", ":")
_DPI = 110
_MEAN_OFFSET = 0.25  # from the middle of a variant's place, to be clear of its dots


def save_figure(comparison: Comparison) -> Path:
    """Write comparison.png and comparison.svg into the comparison's folder, and return the first."""
    figure, path = comparison_figure(comparison), comparison.folder / "comparison.png"
    for suffix in (".png", ".svg"):
        write_whole(path.with_suffix(suffix), rendered(figure, suffix, _DPI))
    return path


def obstacle(report: Report) -> str:
    return "" if report.comparison else "There are learning curves only when every variant of `evolve` has a result."


def report_figure(report: Report, narrow: bool = False) -> Figure:
    assert report.comparison
    return comparison_figure(report.comparison, narrow)


@mpl.rc_context(STYLE)
def comparison_figure(comparison: Comparison, narrow: bool = False) -> Figure:
    """With `narrow`, for a phone, the four plots stand in one column."""
    figure = Figure(figsize=(NARROW_WIDTH, 10.5) if narrow else (10, 6.5), layout="constrained")
    fitness, size, wins, score = figure.subplots(*((4, 1) if narrow else (2, 2))).flat
    places = {name: place for place, name in enumerate(comparison.runs)}
    for axes, field, label in ((fitness, "champion_fitness", "Fitness"), (size, "champion_size", "Nodes")):
        for name, (steps, curves) in (aligned := comparison.aligned_curves(field)).items():
            _draw_curve(axes, steps, curves, places[name])
        limit_axis(axes, [end for _, curves in aligned.values() for end in (curves.min(), curves.max())])
        title = f"Champion's {field.removeprefix('champion_')} in training"
        axes.set(xlabel=comparison.axis.capitalize(), ylabel=label, title=title)
        axes.xaxis.set(major_locator=MaxNLocator(6, integer=True, min_n_ticks=1), major_formatter=EngFormatter(sep=""))
    fitness.legend(fitness.lines, [shortened(name) for name in aligned], frameon=False)
    names = [textwrap.fill(shortened(name), 14, break_long_words=False) for name in places]
    is_crowded = len(names) * max(len(line) for name in names for line in name.split("\n")) > (40 if narrow else 60)
    scores = "Scaled score" if len(comparison.games) > 1 else "Score"
    for axes, measure, label in ((wins, "win_rate", "Win rate"), (score, "score", scores)):
        for name, place in places.items():
            _draw_sample(axes, comparison.sample(name, measure), comparison.estimate(name, measure), place)
        axes.set_xticks(range(len(names)), names, **({"rotation": 30, "ha": "right"} if is_crowded else {}))
        axes.set(ylabel=label, title=f"{label} in the test", xlim=(-0.6, len(names) - 0.4))
    size.set_ylim(bottom=0)
    wins.set_ylim(-0.05, 1.05)
    limit_axis(score, [value for name in places for value in comparison.sample(name, "score")])
    ends = np.array([(mean.low, mean.high) for mean in (comparison.estimate(name, "score") for name in places)], float)
    mark_cut_ends(score, np.arange(len(places)) + _MEAN_OFFSET, ends[:, 0], ends[:, 1], "black")
    experiment = comparison.results.experiment
    dot = "one GP run on each game" if experiment.scope == "each game" else "one GP run"
    title = f"{shortened(experiment.title)}: means with 95% intervals; a dot is {dot}"
    figure.suptitle(textwrap.fill(title, 42) if narrow else title)
    add_footnote(figure, training_summary(experiment))
    return figure


def _draw_curve(axes: Any, steps: Array, curves: Array, place: int) -> None:
    means = [mean_interval(values) for values in curves.T]
    line = {"linestyle": _LINE_STYLES[place % len(_LINE_STYLES)], "marker": "o" if len(means) == 1 else ""}
    axes.plot(steps, [mean.value for mean in means], color=f"C{place}", **line)
    if len(curves) > 1:
        lows, highs = [mean.low for mean in means], [mean.high for mean in means]
        axes.fill_between(steps, lows, highs, color=f"C{place}", alpha=0.12, linewidth=0)


def _draw_sample(axes: Any, sample: list[float], mean: Estimate, place: int) -> None:
    axes.scatter(place + np.linspace(-0.3, 0.1, len(sample)), sample, s=16, color=f"C{place}", alpha=0.7)
    axes.plot(place + _MEAN_OFFSET, mean.value, "D", color="black", markersize=4)
    if mean.low is not None:
        axes.vlines(place + _MEAN_OFFSET, mean.low, mean.high, color="black")
