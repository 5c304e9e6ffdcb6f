"""By how much one agent leads another, on the levels and seeds that both have played."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from hyperheur.analysis.bootstrap import bootstrap_means
from hyperheur.analysis.standings.pairs import Row
from hyperheur.analysis.standings.samples import GameSamples
from hyperheur.analysis.statistics import Array

_COLUMNS = ("win_rate_lead", "scaled_score_lead")


def differences(agents: Sequence[str], games: Sequence[GameSamples], sets: Mapping[str, Collection[str]]) -> list[Row]:
    """A set's games are resampled, or its runs if there is one game."""
    by_set: dict[str, list[Row]] = {name: [] for name in sets}
    cells, samples = [], []
    for first, second in combinations(range(len(agents)), 2):
        by_run = {game.name: found for game in games if (found := _leads_by_run(game, first, second))}
        by_game = {name: leads @ weights / weights.sum() for name, (leads, weights) in by_run.items()}
        for name, members in sets.items():
            if not (shared := [game for game in by_run if game in members]):
                continue
            if len(shared) == 1:
                unit, (leads, weights) = "runs", by_run[shared[0]]
            else:
                unit, leads, weights = "games", np.array([by_game[game] for game in shared]).T, np.ones(len(shared))
            row = {"set": name, "resampled": unit, "first": agents[first], "second": agents[second], "n": len(weights)}
            by_set[name].append(row)
            cells += [(row, column) for column in _COLUMNS]
            samples += [(values, weights) for values in leads]
    for (row, column), estimate in zip(cells, bootstrap_means(samples), strict=True):
        # Leads that cancel out leave 1e-17, which would seem to put 0 outside the interval.
        row |= {key: value and round(value, 12) + 0.0 for key, value in estimate.columns(column).items()}
    return [row for rows in by_set.values() for row in sorted(rows, key=lambda row: row["resampled"])]


def _leads_by_run(game: GameSamples, first: int, second: int) -> tuple[Array, Array] | None:
    """A row for each measure and a column for each run, with weights that make every level count the same.

    A run's levels stay together, since they may share a population or an evolved tree.
    """
    both = game.played[first] & game.played[second]
    if not both.any():
        return None
    levels, runs = game.level[both], game.run[both]
    shares = 1 / np.bincount(levels)[levels]
    weights = np.bincount(runs, shares)
    totals = [np.bincount(runs, (each[first] - each[second])[both] * shares) for each in (game.won, game.scaled_score)]
    kept = weights > 0
    return np.array(totals)[:, kept] / weights[kept], weights[kept]
