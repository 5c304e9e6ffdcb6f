"""One self-contained HTML page: the lasting tree, the replay, the trees' heat maps, the curves and the tables."""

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
from hyperheur.views.terminal.listings import describe, number, overview, trials_of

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
    opens_in_force: bool = False,
) -> str:
    """Without an `inspected` to show throughout, the reader chooses between the lasting tree and the tree in force.

    It opens with the lasting tree unless `opens_in_force`, and at `tick` or else at an evolved tree's first move.
    """
    ticks, lasting = range(len(review.replay.states) if review else 1), inspection.lasting
    tracks = {}  # What can be followed, as a tree for each tick.
    if lasting and not inspected:
        tracks["lasting"] = [lasting for _ in ticks]
    if review or not tracks:
        tracks["other"] = [inspected or (review.in_force(each) if review else inspection.pick()) for each in ticks]
    opening = "other" if opens_in_force and "other" in tracks else next(iter(tracks))
    if tick is None:
        tick = next((number for number, each in enumerate(tracks[opening]) if each.generation is not None), 0)
    trees = {each.place: each for shown in tracks.values() for each in shown}
    places = {place: index for index, place in enumerate(trees)}
    curves, cursor = _curves(inspection, review)
    data = {
        "trees": [_tree(inspection, each, every_node) for each in trees.values()],
        "tracks": {name: [places[each.place] for each in shown] for name, shown in tracks.items()},
        "opening": opening,
        "replay": review and {**_replay(review), "start": tick},
        "heat": review and _heat(inspection, review, tracks),
        "cursor": cursor,
    }
    return filled(
        "inspect.html",
        heading=plain(heading_of(inspection)),
        replay=review and plain(f"{review.replay.title}: {review.replay.summary}"),
        lasting=lasting and _lasting(inspection, lasting),
        has_choice=len(tracks) > 1,
        curves=curves,
        listings=overview(inspection, tracks[opening][-1]),
        most_rows=_MOST_ROWS,
        data=embedded(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)),
    )


def _lasting(inspection: Inspection, lasting: InspectedTree) -> dict[str, Any]:
    verdict, *levels = trials_of(inspection, lasting)
    return {"formula": plain(inspection.formula(lasting.tree)), "verdict": verdict, "levels": levels}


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


def _heat(inspection: Inspection, review: EpisodeReview, tracks: dict[str, list[InspectedTree]]) -> dict[str, Any]:
    cells = review.cells
    if not 0 < len(cells) <= _MOST_HEAT_CELLS:
        return {"obstacle": f"A heat map needs a level of 1 to {_MOST_HEAT_CELLS:,} open cells.", "maps": {}}
    maps = {name: _heat_maps(inspection, review, shown, 1 / len(tracks)) for name, shown in tracks.items()}
    colours = [mpl.colors.to_hex(colour) for colour in mpl.colormaps[HEAT_COLOURS](np.linspace(0, 1, _SHADES))]
    return {"cells": cells.tolist(), "colours": colours, "maps": maps}


def _heat_maps(
    inspection: Inspection, review: EpisodeReview, shown: list[InspectedTree], share: float
) -> list[dict[str, Any]]:
    """As many as fit in a share of the page's limits."""
    maps: list[dict[str, Any]] = []
    started, cell_count = time.process_time(), len(review.cells)
    for tick, inspected in enumerate(shown):
        spent = max((time.process_time() - started) / _HEAT_SECONDS, len(maps) * cell_count / _HEAT_VALUES) / share
        # A tree's first heat map may overdraw the time allowed so far by more, so that each tree gets one.
        lead = 0.1 if maps and shown[maps[-1]["tick"]] is inspected else 0.4
        if spent > lead + 0.6 * tick / len(shown) or inspection.obstacle(inspected.tree):
            continue
        values = review.heat_map(inspected.tree, tick)
        low, high = values.min(), values.max()
        shades = ((values - low) / (high - low or 1) * (_SHADES - 1)).round().astype(np.uint8)
        maps.append({"tick": tick, "low": number(low), "high": number(high), "shades": embedded(shades.tobytes())})
    return maps


def _curves(inspection: Inspection, review: EpisodeReview | None) -> tuple[str, list[tuple[int, float]]]:
    """The figure, and for each of the episode's generations its tick and its share of the way across the figure."""
    if not inspection.generations:
        return "", []
    figure = learning_figure(inspection)
    picture = embedded(rendered(figure, ".svg"))
    axes = figure.axes[0]
    span, limits = axes.get_position().intervalx, axes.get_xlim()
    return picture, [
        (record.tick, round(float(np.interp(record.generation, limits, span)), 4))
        for record in inspection.generations
        if review and record.episode == review.episode
    ]
