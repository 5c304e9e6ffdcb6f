"""An experiment's finished games as arrays, weighted so that unequal counts favour nobody."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from hyperheur.analysis.statistics import Array, Estimate, effective_size, mean_interval, share_interval
from hyperheur.studies.records import GameEntry, Result
from hyperheur.studies.results import Results


@dataclass(frozen=True)
class WeightedSample:
    """One agent's results. Every level of a game weighs the same, and so does every game."""

    won: Array
    score: Array
    scaled_score: Array
    weights: Array
    runs: Array | None = None  # the number of each value's GP run, if the values are means over its test games

    @classmethod
    def joined(cls, samples: Sequence[WeightedSample]) -> WeightedSample:
        """GP runs of the same number make one sample, since a general tree is the same one in every game."""
        if numbers := [each.runs for each in samples if each.runs is not None]:
            shared = reduce(np.intersect1d, numbers)
            parts = [
                np.array([each.won, each.score, each.scaled_score])[:, np.isin(runs, shared) if len(shared) else [0]]
                for each, runs in zip(samples, numbers, strict=True)
            ]
            won, score, scaled = np.mean(parts, axis=0).round(12)
            return cls(won, score, scaled, np.ones(len(won)), shared)
        columns = ((each.won, each.score, each.scaled_score, each.weights) for each in samples)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    @cached_property
    def win_rate(self) -> Estimate:
        size = effective_size(self.weights)
        # With every game won, or none, Student's t would claim certainty.
        if self.runs is not None and (mean := mean_interval(self.won)).value not in (0, 1):
            return (
                mean
                if mean.low is None or mean.high is None
                else Estimate(mean.value, max(mean.low, 0), min(mean.high, 1))
            )
        return share_interval(float(np.average(self.won, weights=self.weights)) * size, size)

    @cached_property
    def mean_score(self) -> Estimate:
        return mean_interval(self.score, weights=self.weights)

    @cached_property
    def mean_scaled_score(self) -> Estimate:
        return mean_interval(self.scaled_score, weights=self.weights)

    @property
    def standing(self) -> tuple[float, float]:
        """What agents are ranked by."""
        return self.win_rate.value or 0.0, self.mean_score.value or 0.0


class GameSamples:
    """One game. Each array has a row for each agent, and a column for each level and seed that any of them played.

    With `by_run`, a column is a GP run, and holds the means of its champion's test games.
    """

    def __init__(self, game: GameEntry, agents: Sequence[str], results: Sequence[Result], by_run: bool) -> None:
        self.name, self.planned_levels, self.by_run = game.name, len(game.levels), by_run
        row_of = {agent: row for row, agent in enumerate(agents)}
        level_of = {level: place for place, level in enumerate(game.levels)}
        column_of: dict[tuple[int, int, int], int] = {}
        cells = (
            [row_of[each.agent] for each in results],
            [column_of.setdefault((level_of[each.level], each.run, each.seed), len(column_of)) for each in results],
        )
        shape = len(agents), len(column_of)
        self.played, self.won, self.score = np.zeros(shape, bool), np.zeros(shape), np.zeros(shape)
        self.played[cells] = True
        self.won[cells] = [each.outcome == "win" for each in results]
        self.score[cells] = [each.score for each in results]

        # A forfeit's penalty would squeeze every real score against 1.
        earned = [each.score for each in results if not each.is_forfeit] or [0.0]
        low, high = min(earned), max(earned)
        self.scaled_score = np.clip((self.score - low) / (high - low) if low < high else self.score - low + 0.5, 0, 1)

        self.level = np.array([level for level, _, _ in column_of])
        self.run = np.array([run for _, run, _ in column_of])
        if by_run:
            self._merge_runs()
        self._counts = np.array([np.bincount(self.level[row], minlength=self.planned_levels) for row in self.played])
        self._is_shared: Array = self._counts.min(axis=0) > 0
        self.shared_levels = int(self._is_shared.sum())  # those that every agent has played
        self.samples = {agent: self._sample(row) for row, agent in enumerate(agents) if self.played[row].any()}
        self.levels = {
            agent: len(game.levels) if by_run else int(self._counted_levels(row).sum())
            for row, agent in enumerate(agents)
        }

    def _merge_runs(self) -> None:
        """Over the test games that all champions of that number have played."""
        numbers = np.unique(self.run)
        within = self.run[:, None] == numbers
        has_run = self.played @ within
        shared = within & (self.played.sum(axis=0)[:, None] == has_run.sum(axis=0))
        shares = shared / np.maximum(shared.sum(axis=0), 1)
        # Rounded, so that equal means tie in a rank test whatever the order of their terms.
        means = ((each @ shares).round(12) for each in (self.won, self.score, self.scaled_score))
        self.won, self.score, self.scaled_score = means
        self.played, self.run, self.level = has_run & shared.any(axis=0), numbers, np.zeros(len(numbers), int)
        self.planned_levels = 1

    @property
    def is_ranked(self) -> bool:
        return self.shared_levels > 0

    def _counted_levels(self, row: int) -> Array:
        return self._is_shared if self.is_ranked else self._counts[row] > 0

    def _sample(self, row: int) -> WeightedSample:
        levels = self._counted_levels(row)
        kept = self.played[row] & levels[self.level]
        weights = 1 / (self._counts[row, self.level[kept]] * levels.sum())
        runs = self.run[kept] if self.by_run else None
        return WeightedSample(self.won[row, kept], self.score[row, kept], self.scaled_score[row, kept], weights, runs)


def game_samples(results: Results, agents: Sequence[str]) -> list[GameSamples]:
    """The games that any of these agents has finished."""
    finished: dict[str, list[Result]] = {game.name: [] for game in results.experiment.games}
    wanted = set(agents)
    for result in results:
        if result.counts and result.agent in wanted:
            finished[result.game].append(result)
    games, by_run = results.experiment.games, bool(results.experiment.scope)
    return [GameSamples(game, agents, finished[game.name], by_run) for game in games if finished[game.name]]
