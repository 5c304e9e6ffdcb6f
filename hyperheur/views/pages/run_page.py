"""One self-contained HTML page: the replay, the tree in force, its heat map, the learning curves and the tables."""

import gzip
import io
import json
import time
from typing import Any

import matplotlib as mpl
import numpy as np

from hyperheur.analysis.decisions import EpisodeReview
from hyperheur.analysis.inspection import InspectedTree, Inspection
from hyperheur.trees.simplify import simplify
from hyperheur.views.exports import tree_markup
from hyperheur.views.pages.embedding import embedded, filled
from hyperheur.views.pictures.diagram import Diagram
from hyperheur.views.pictures.figures import HEAT_COLOURS, learning_figure
from hyperheur.views.pictures.painter import BACKGROUND, Painter
from hyperheur.views.pictures.rendering import rendered
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.inspection_report import heading_of
from hyperheur.views.terminal.listings import describe, number, overview

_HEAT_SECONDS = 3.0  # of CPU time; past it, or past the next limit, the maps are spread evenly over the ticks
_HEAT_VALUES = 2_500_000
_MOST_HEAT_CELLS = 10_000
_MOST_ROWS = 500
_SHADES = 256
_SIDE = 1 << 16  # A sprite is one number: type, x and y, each in this base.


def page(
    inspection: Inspection,
    inspected: InspectedTree | None,
    review: EpisodeReview | None,
    tick: int | None = None,
    every_node: bool = False,
) -> str:
    """It opens at `tick`, or else at the first move of an evolved tree.

    Without a `inspected` to show throughout, it follows the tree in force.
    """
    shown = [inspected or inspection.pick()]
    if review:
        shown = [inspected or review.in_force(each) for each in range(len(review.replay.states))]
    if tick is None:
        tick = next((number for number, each in enumerate(shown) if each.generation is not None), 0)
    trees = {each.place: each for each in shown}
    places = {place: index for index, place in enumerate(trees)}
    curves, cursor = _curves(inspection, review)
    data = {
        "trees": [_tree(inspection, each, every_node) for each in trees.values()],
        "treeAt": [places[each.place] for each in shown],
        "replay": review and {**_replay(review), "start": tick},
        "heat": review and _heat(inspection, review, shown),
        "cursor": cursor,
    }
    return filled(
        "inspect.html",
        heading=plain(heading_of(inspection)),
        replay=review and plain(f"{review.replay.title}: {review.replay.summary}"),
        curves=curves,
        listings=overview(inspection, shown[-1]),
        most_rows=_MOST_ROWS,
        data=embedded(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)),
    )


def _tree(inspection: Inspection, inspected: InspectedTree, every_node: bool) -> dict[str, Any]:
    forms = [
        {
            "formula": plain(inspection.formula(tree)),
            "svg": tree_markup.svg(Diagram(tree, inspection.type_names, every_node)),
        }
        for tree in (inspected.tree, simplify(inspected.tree))
    ]
    return {"title": describe(inspected), "forms": forms, "obstacle": plain(inspection.obstacle(inspected.tree))}


def _replay(review: EpisodeReview) -> dict[str, Any]:
    """Each tick lists the sprites that came or went, so that it can be played in either direction."""
    replay = review.replay
    painter = Painter(replay.game)
    changes, before, used = [], np.zeros(0, np.int64), set()
    for state in replay.states:
        kinds, x, y = painter.placed(state).T
        now = np.unique((kinds * _SIDE + x + _SIDE // 2) * _SIDE + y + _SIDE // 2)
        changed, before = np.setxor1d(before, now, assume_unique=True), now
        changes.append(np.diff(changed, prepend=0).tolist())
        used.update((changed // _SIDE**2).tolist())
    types = {}
    for kind in used:
        painter.tiles[kind].save(file := io.BytesIO(), "png")
        name, layer = plain(replay.game.type_names[kind]), int(painter.looks[kind].role)
        types[kind] = {"name": name, "layer": layer, "tile": embedded(file.getvalue())}
    return {
        "episode": review.episode,
        "size": painter.size,
        "cell": painter.cell,
        "background": BACKGROUND,
        "base": _SIDE,
        "types": types,
        "changes": changes,
        "scores": [f"{state.score:g}" for state in replay.states],
        "moves": [*(f"chose {state.last_action.name}" for state in replay.states[1:]), replay.outcome],
    }


def _heat(inspection: Inspection, review: EpisodeReview, shown: list[InspectedTree]) -> dict[str, Any]:
    cells = review.cells
    maps: list[dict[str, Any]] = []
    if not 0 < len(cells) <= _MOST_HEAT_CELLS:
        return {"obstacle": f"A heat map needs a level of 1 to {_MOST_HEAT_CELLS:,} open cells.", "maps": maps}
    started = time.process_time()
    for tick, inspected in enumerate(shown):
        spent = max((time.process_time() - started) / _HEAT_SECONDS, len(maps) * len(cells) / _HEAT_VALUES)
        # A tree's first heat map may overdraw the time allowed so far by more, so that each tree gets one.
        lead = 0.1 if maps and shown[maps[-1]["tick"]] is inspected else 0.4
        if spent > lead + 0.6 * tick / len(shown) or inspection.obstacle(inspected.tree):
            continue
        values = review.heat_map(inspected.tree, tick)
        low, high = values.min(), values.max()
        shades = ((values - low) / (high - low or 1) * (_SHADES - 1)).round().astype(np.uint8)
        maps.append({"tick": tick, "low": number(low), "high": number(high), "shades": embedded(shades.tobytes())})
    colours = [mpl.colors.to_hex(colour) for colour in mpl.colormaps[HEAT_COLOURS](np.linspace(0, 1, _SHADES))]
    return {"cells": cells.tolist(), "colours": colours, "maps": maps}


def _curves(inspection: Inspection, review: EpisodeReview | None) -> tuple[str, list[tuple[int, float]]]:
    """The figure, and for each of the episode's generations its tick and its share of the way across the figure."""
    if not inspection.generations:
        return "", []
    figure = learning_figure(inspection.generations)
    picture = embedded(rendered(figure, ".svg"))
    axes = figure.axes[0]
    span, limits = axes.get_position().intervalx, axes.get_xlim()
    return picture, [
        (record.tick, round(float(np.interp(record.generation, limits, span)), 4))
        for record in inspection.generations
        if review and record.episode == review.episode
    ]
