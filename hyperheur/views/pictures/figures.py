"""Figures through matplotlib: a tree, a run's learning curves, and a heat map."""

from itertools import pairwise
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.ticker import MaxNLocator

from hyperheur.analysis.inspection import Inspection
from hyperheur.engine.game import State
from hyperheur.views.pictures.diagram import BOX_HEIGHT, FONT_SIZE, INK, LINE, Diagram
from hyperheur.views.pictures.painter import Painter, fitting_cell
from hyperheur.views.pictures.rendering import STYLE

HEAT_COLOURS = "viridis"
_POINTS_PER_INCH = 72
_HEAT_PIXELS = 1400  # about the width of the map in print
_BEST, _MEAN, _FIXED = "#0b62c4", "#d9730d", "#1a7f4b"
_START = -1  # where a champion from before the first generation is drawn


@mpl.rc_context(STYLE)
def tree_figure(diagram: Diagram) -> Figure:
    figure = Figure((diagram.width / _POINTS_PER_INCH, diagram.height / _POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, diagram.width), ylim=(diagram.height, 0))
    axes.set_axis_off()
    axes.add_collection(LineCollection(list(diagram.edges()), colors=LINE, linewidths=0.8, zorder=0))
    font: Any = {"family": "DejaVu Sans Mono", "color": INK, "ha": "center"}
    for box in diagram.boxes:
        corner, style = (box.x, box.y - BOX_HEIGHT / 2), "round,pad=0,rounding_size=3"
        axes.add_patch(FancyBboxPatch(corner, box.width, BOX_HEIGHT, style, fc=box.colour, ec=LINE, lw=0.6))
        axes.text(box.x + box.width / 2, box.y + 3.4, box.label, size=FONT_SIZE, **font)
        if box.edge_label:
            axes.text(box.edge_label_x, box.y - 3, box.edge_label, size=8, **font)
    return figure


@mpl.rc_context(STYLE)
def learning_figure(inspection: Inspection) -> Figure:
    """Fitness on the fixed cases, if it was measured, above fitness in play and size.

    A dotted line marks the start of an episode.
    """
    generations, lasting = inspection.generations, inspection.lasting
    points = [
        (_START if period.champion.generation is None else period.champion.generation, period.fixed_fitness)
        for period in inspection.history
        if period.fixed_fitness is not None
    ]
    mark = lasting.fitness if lasting else None
    has_fixed = bool(points) or mark is not None
    figure = Figure((5.5, 4.7 if has_fixed else 3.4), layout="constrained")
    *_, fitness, size = figure.subplots(3 if has_fixed else 2, sharex=True)
    numbers = [record.generation for record in generations]
    marker = "." if len(numbers) < 30 else ""
    for axes, measure, label in ((fitness, "fitness", "fitness"), (size, "size", "size (nodes)")):
        for which, colour, line in (("best", _BEST, "-"), ("mean", _MEAN, "--")):
            values = [getattr(record, f"{which}_{measure}") for record in generations]
            axes.plot(numbers, values, color=colour, linestyle=line, linewidth=1.2, marker=marker, label=which)
        axes.set_ylabel(label)
    handles: list[Artist] = list(fitness.lines)
    labels = ["best tree", "population mean"]
    if has_fixed:
        _draw_fixed(figure.axes[0], points, mark, numbers[-1])
        more_handles, more_labels = figure.axes[0].get_legend_handles_labels()
        handles, labels = [*more_handles, *handles], more_labels + labels
    for earlier, later in pairwise(generations):
        if earlier.episode != later.episode:
            for axes in figure.axes:
                axes.axvline(later.generation, color=LINE, linestyle=":", linewidth=0.8)
    size.set_xlabel("generation")
    size.set_ylim(bottom=0)
    size.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    size.xaxis.set_major_formatter(lambda place, _: "start" if place == _START else f"{place:.0f}")
    figure.legend(handles, labels, loc="outside upper right", ncols=len(labels), frameon=False, columnspacing=1.2)
    figure.align_ylabels()
    return figure


def _draw_fixed(axes: Axes, points: list[tuple[int, float]], lasting: float | None, last_generation: int) -> None:
    if points:
        axes.plot(*zip(*points, strict=True), color=_FIXED, linewidth=1.2, marker="o", markersize=3, label="champions")
    if lasting is not None:
        axes.plot(last_generation, lasting, "*", color=INK, markersize=9, label="lasting tree")
    axes.margins(y=0.12)
    axes.set_ylabel("fitness on\nfixed cases")


@mpl.rc_context(STYLE)
def heat_figure(state: State, cells: np.ndarray[Any, Any], values: np.ndarray[Any, Any]) -> Figure:
    """The values under the sprites."""
    game = state.game
    grid = np.full((game.rows, game.columns), np.nan)
    grid[cells[:, 1], cells[:, 0]] = values
    figure = Figure((5.5, min(max(4.6 * game.rows / game.columns, 1.2), 6)), layout="compressed")
    axes, extent = figure.subplots(), (0, game.columns, game.rows, 0)
    axes.set_axis_off()
    heat = axes.imshow(grid, HEAT_COLOURS, extent=extent, interpolation="nearest")
    axes.imshow(np.asarray(Painter(game, fitting_cell(game, _HEAT_PIXELS)).overlay(state)), extent=extent)
    figure.colorbar(heat, label="value with the avatar here")
    return figure
