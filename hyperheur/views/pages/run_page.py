"""One self-contained HTML page: the lasting tree, every episode, the trees and their values, curves and tables."""

import json
from dataclasses import replace
from typing import Any

from hyperheur.analysis.decisions import EpisodeReview
from hyperheur.analysis.inspection import InspectedTree, Inspection
from hyperheur.runs.replays import checked_episode
from hyperheur.trees.simplify import simplify
from hyperheur.views.exports import tree_markup
from hyperheur.views.pages.embedding import filled, packed
from hyperheur.views.pages.run_boards import Boards
from hyperheur.views.pages.run_values import TickValues, Tracks
from hyperheur.views.pictures.diagram import Diagram
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.inspection_report import heading_of
from hyperheur.views.terminal.listings import Listing, describe, overview, trials_of

_MOST_ROWS = 500
_CURVE_KEYS = ("episode", "tick", "generation", "best_fitness", "mean_fitness", "best_size", "mean_size")


def page(
    inspection: Inspection,
    picked: InspectedTree | None = None,
    episode: int | None = None,
    tick: int | None = None,
    *,
    simplified: bool = False,
    every_node: bool = False,
) -> str:
    """Without a tree `picked` to show throughout, the reader chooses between the lasting tree and the tree in force.

    It opens on the tree in force if an episode or a tick is given, and else on the lasting tree.
    """
    run, main = inspection.run, picked or inspection.pick()
    lengths = [len(each.actions) + 1 for each in run.episodes] if run else [1] if inspection.game else []
    tracks = [_tracks(inspection, picked, number, length) for number, length in enumerate(lengths)]
    trees = {main.place: main} | {tree.place: tree for each in tracks for shown in each.values() for tree in shown}
    places = {place: index for index, place in enumerate(trees)}
    boards, values, episodes = Boards(), TickValues(inspection, sum(lengths)), []
    for number, own in enumerate(tracks):
        review = EpisodeReview(inspection, number)  # One at a time, since each holds all its states.
        episodes.append(
            {
                "title": _title(inspection, review),
                "warning": review.replay.warning,
                "tracks": {name: [places[each.place] for each in shown] for name, shown in own.items()},
                **boards.of(review.replay),
                **values.of(review, own),
            }
        )
    data = {
        "opening": _opening(inspection, tracks, episode, tick) | {"isSimplified": simplified},
        "trees": [_tree(inspection, each, every_node) for each in trees.values()],
        "episodes": episodes,
        "tiles": list(boards.tiles),
        "curves": _curves(inspection),
        "tables": _tables(inspection, main),
    }
    return filled(
        "inspect.html",
        heading=plain(heading_of(inspection)),
        lead=_lead(inspection, simplified),
        has_board=bool(episodes),
        has_choice=bool(tracks) and len(tracks[0]) > 1,
        has_curves=bool(data["curves"]),
        data=packed(json.dumps(data, separators=(",", ":")).encode()),
        shades=packed(bytes(values.shades)),
    )


def _tracks(inspection: Inspection, picked: InspectedTree | None, episode: int, length: int) -> Tracks:
    tracks = {"lasting": [inspection.lasting] * length} if inspection.lasting and not picked else {}
    return tracks | {"other": [picked or inspection.in_force(episode, tick) for tick in range(length)]}


def _opening(inspection: Inspection, tracks: list[Tracks], episode: int | None, tick: int | None) -> dict[str, Any]:
    """Unless told, the last episode, at the first move of an evolved tree."""
    if not tracks:
        return {}
    number = checked_episode(inspection.run, episode) if inspection.run else 0
    track = next(iter(tracks[number])) if episode is None and tick is None else "other"
    if tick is None:
        tick = next((at for at, each in enumerate(tracks[number][track]) if each.generation is not None), 0)
    return {"episode": number, "tick": tick, "track": track}


def _title(inspection: Inspection, review: EpisodeReview) -> str:
    if not inspection.run:
        return plain(review.replay.title)
    result = inspection.run.episodes[review.episode]
    return plain(f"Episode {review.episode}, level {result.level}: {review.replay.summary}")


def _lead(inspection: Inspection, simplified: bool) -> dict[str, Any] | None:
    if not (run := inspection.run) or not run.episodes:
        return None
    wins, count = sum(each.outcome == "win" for each in run.episodes), len(run.episodes)
    played = f"won {wins} of {count} episode{'s' * (count != 1)}"
    if not (lasting := inspection.lasting):
        return {"played": played}
    verdict, *levels = trials_of(inspection, lasting)
    return {
        "played": played,
        "formula": plain(inspection.formula(simplify(lasting.tree) if simplified else lasting.tree)),
        "wins": sum(trial.outcome == "win" for trial in lasting.trials),
        "trials": len(lasting.trials),
        "verdict": verdict,
        "levels": levels,
    }


def _tree(inspection: Inspection, inspected: InspectedTree, every_node: bool) -> dict[str, Any]:
    forms = [
        {
            "title": describe(replace(inspected, tree=tree)),
            "formula": plain(inspection.formula(tree)),
            "svg": tree_markup.svg(Diagram(tree, inspection.type_names, every_node)),
            "uses": {plain(name): count for name, count in inspection.templates_in(tree).items()},
        }
        for tree in (inspected.tree, simplify(inspected.tree))
    ]
    return {"forms": forms, "obstacle": plain(inspection.obstacle(inspected.tree))}


def _curves(inspection: Inspection) -> dict[str, Any] | None:
    if not inspection.generations or not (inspection.run and inspection.run.episodes):
        return None
    return {
        "generations": [
            {key: round(getattr(record, key), 4) for key in _CURVE_KEYS} for record in inspection.generations
        ],
        "champions": [
            {
                "number": period.champion.place[1],
                "episode": period.episode,
                "tick": period.tick,
                "generation": period.champion.generation,
                "fitness": period.fixed_fitness,
            }
            for period in inspection.history
            if period.fixed_fitness is not None
        ],
        "lasting": inspection.lasting.fitness if inspection.lasting else None,
    }


def _tables(inspection: Inspection, main: InspectedTree) -> list[dict[str, Any]]:
    listings = overview(inspection, main)
    templates = [
        row | {"meaning": inspection.catalogue[row["template"]].help} for row in listings.pop("templates").rows
    ]
    listings = {"templates": Listing("Template use", templates), **listings}
    return [_table(name, listing) for name, listing in listings.items() if listing.rows]


def _table(name: str, listing: Listing) -> dict[str, Any]:
    rows = listing.cells(_MOST_ROWS)
    return {
        "name": name,
        "title": listing.title + (f" ({len(rows)} of {len(listing.rows):,})" if len(rows) < len(listing.rows) else ""),
        "columns": [{"name": column, "isText": listing.is_text(column)} for column in listing.columns],
        "rows": rows,
    }
