"""A state, a tree, a run and a report as a notebook shows them."""

import io
from typing import Any

from PIL import Image

from hyperheur.analysis.standings.tables import Report
from hyperheur.engine.game import State
from hyperheur.runs.heuristic import Heuristic
from hyperheur.runs.run import Run
from hyperheur.runs.wording import player_words
from hyperheur.trees.text import format_tree
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.limits import MAX_TYPES
from hyperheur.views.exports.tree_markup import svg
from hyperheur.views.pages.embedding import embedded, filled
from hyperheur.views.pictures.diagram import Diagram
from hyperheur.views.pictures.painter import BACKGROUND, Painter
from hyperheur.views.report_cells import GAME_LISTS, one_line, sheets
from hyperheur.views.terminal.trials import trial_lines

_MOST_ROWS, _ICON_PIXELS = 20, 16


def as_html(value: State | Tree | Heuristic | Run | Report) -> str:
    match value:
        case State():
            parts = _state_parts(value)
        case Run():
            parts = _run_parts(value)
        case Report():
            parts = _report_parts(value)
        case _:
            parts = _tree_parts(value)
    return filled("notebook.html", **parts)


def as_png(value: object) -> bytes | None:
    return _png(Painter(value.game).paint(value)) if isinstance(value, State) else None


def as_svg(value: object) -> str | None:
    return svg(Diagram(*_named(value))) if isinstance(value, Tree | Heuristic) else None


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _named(value: Tree | Heuristic) -> tuple[Tree, list[str]]:
    """A tree that no game is known for calls its sprite types by their numbers."""
    tree = value if isinstance(value, Tree) else value.tree
    return tree, list(tree.type_names) or [f"type {number}" for number in range(MAX_TYPES)]


def _state_parts(state: State) -> dict[str, Any]:
    painter, legend = Painter(state.game), []
    for number in dict.fromkeys(painter.placed(state)[::-1, 0].tolist()):
        tile = painter.tiles[number].resize((_ICON_PIXELS, _ICON_PIXELS))
        icon = Image.alpha_composite(Image.new("RGBA", tile.size, BACKGROUND), tile)
        legend.append((embedded(_png(icon)), one_line(state.game.type_names[number])))
    status = f"tick {state.tick}, score {state.score:g}, {state.outcome or 'playing'}"
    return {"board": embedded(_png(painter.paint(state))), "legend": legend, "closing": [status]}


def _tree_parts(value: Tree | Heuristic) -> dict[str, Any]:
    tree, names = _named(value)
    return {"formula": one_line(format_tree(tree, names)), "diagram": embedded(svg(Diagram(tree, names)).encode())}


def _run_parts(run: Run) -> dict[str, Any]:
    info, episodes = run.info, run.episodes
    rows = [
        [number, one_line(str(each.level)), each.seed, each.outcome, f"{each.score:g}", each.ticks]
        for number, each in enumerate(episodes[:_MOST_ROWS])
    ]
    cut = f" The first {_MOST_ROWS} are shown." if len(episodes) > _MOST_ROWS else ""
    table = {
        "title": f"Won {sum(each.outcome == 'win' for each in episodes):,} of {len(episodes):,}.{cut}",
        "headings": ["episode", "level", "seed", "outcome", "score", "ticks"],
        "groups": [("", rows)],
    }
    parts = {"title": one_line(f"{info.game}: {player_words(info.agent, info.budget)}"), "tables": [table]}
    if run.formula:
        parts |= _tree_parts(run.tree(run.formula))
        parts["tree_title"] = "The lasting tree" if run.lasting else "The last tree in force"
    trials = trial_lines(run.lasting.trials, info.levels) if run.lasting else []
    return parts | {"closing": [*trials, one_line(f"run: {run.folder}")]}


def _report_parts(report: Report) -> dict[str, Any]:
    return {
        "title": one_line(report.title),
        "opening": [one_line(text) for text in report.opening],
        "tables": list(sheets(report, ("ranking", GAME_LISTS), _MOST_ROWS)),
        "closing": [f"In .tables: {', '.join(report.tables)}"],
    }
