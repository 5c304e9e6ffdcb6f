"""Tests between each two agents, on the levels and seeds that both have played."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np

from hyperheur.analysis.standings.samples import GameSamples
from hyperheur.analysis.statistics import (
    SIGNIFICANCE,
    PairedTest,
    RankTest,
    holm,
    mann_whitney,
    mcnemar,
    wilcoxon,
)
from hyperheur.studies.published import Published, PublishedFigure

Row = dict[str, Any]
_Finding = tuple[str, str, str, float, float]  # game, first, second, the first's lead, p

MEASURES = ("wins", "score")
MCNEMAR = "McNemar on wins"
WILCOXON_ON_WINS, WILCOXON_ON_SCORES = "Wilcoxon on the games' win rates", "Wilcoxon on the games' scaled scores"


@dataclass(frozen=True)
class _Match:
    """Two agents on one game."""

    game: str
    pairs: int
    unpaired: dict[str, RankTest]  # by measure
    paired: dict[str, PairedTest]
    win_rate_lead: float
    scaled_score_lead: float


def _match(game: GameSamples, first: int, second: int) -> _Match | None:
    both = game.played[first] & game.played[second]
    if not (pairs := int(both.sum())):
        return None
    won, score, scaled = ((each[first, both], each[second, both]) for each in (game.won, game.score, game.scaled_score))
    ahead, behind = int(np.count_nonzero(won[0] > won[1])), int(np.count_nonzero(won[0] < won[1]))
    # McNemar's test needs wins and losses, but a GP run's value is a win rate over its test games.
    wins = wilcoxon(won[0] - won[1]) if game.by_run else mcnemar(ahead, behind, pairs)
    return _Match(
        game.name,
        pairs,
        {"wins": mann_whitney(*won), "score": mann_whitney(*score)},
        {"wins": wins, "score": wilcoxon(score[0] - score[1])},
        float((won[0] - won[1]).sum()) / pairs,
        float((scaled[0] - scaled[1]).sum()) / pairs,
    )


class PairTests:
    def __init__(self, agents: Sequence[str], games: Sequence[GameSamples]) -> None:
        self._agents, self._by_run = agents, any(game.by_run for game in games)
        self._matches = {
            (agents[first], agents[second]): [match for game in games if (match := _match(game, first, second))]
            for first, second in combinations(range(len(agents)), 2)
        }
        self.by_game = {measure: _corrected(self._game_rows(measure)) for measure in MEASURES}

    def _game_rows(self, measure: str) -> Iterator[Row]:
        for (first, second), matches in self._matches.items():
            for match in matches:
                test = match.unpaired[measure]
                names = {"measure": measure, "first": first, "second": second, "game": match.game}
                unpaired = {"n": match.pairs, "u": test.u, "a": test.effect, "p_mann_whitney": test.p}
                yield names | unpaired | vars(match.paired[measure])

    def counts(self, measure: str, published: Published) -> list[Row]:
        """For each test, a square table of the games in which one agent beats another."""
        findings = self._findings(measure)
        if measure == "wins":
            findings["Mann-Whitney on the published win rates"] = list(_published(self.by_game[measure], published))
        return [{"test": test, **row} for test, found in findings.items() if found for row in self._square(found)]

    def differing_games(self, measure: str) -> list[Row]:
        """The games behind `counts`, with the stricter test first."""
        place = {agent: number for number, agent in enumerate(self._agents)}
        return [
            {"measure": measure, "test": test, "better": better, "worse": worse, "game": game, "p": p}
            for test, found in reversed(self._findings(measure).items())
            for better, worse, game, p in sorted(_significant(found), key=lambda each: (place[each[0]], place[each[1]]))
        ]

    def _findings(self, measure: str) -> dict[str, list[_Finding]]:
        """By test."""
        rows, names = self.by_game[measure], itemgetter("game", "first", "second")
        paired = "McNemar" if measure == "wins" and not self._by_run else "Wilcoxon"
        return {
            "Mann-Whitney, uncorrected": [(*names(row), row["a"] - 0.5, row["p_mann_whitney"]) for row in rows],
            f"{paired}, paired and Holm-corrected": [(*names(row), row["effect"], row["p_holm"]) for row in rows],
        }

    def _square(self, findings: Sequence[_Finding]) -> Iterator[Row]:
        compared = {frozenset(finding[1:3]) for finding in findings}
        beaten = Counter((better, worse) for better, worse, _, _ in _significant(findings))
        for number, agent in enumerate(self._agents, 1):
            cells = {
                f"over_{column}": beaten[agent, other] if {agent, other} in compared else None
                for column, other in enumerate(self._agents, 1)
            }
            yield {"number": number, "agent": agent, **cells}

    def across_games(self, sets: Mapping[str, Collection[str]]) -> list[Row]:
        rows = []
        for name, games in sets.items():
            families: dict[str, list[Row]] = {}
            for (first, second), every_match in self._matches.items():
                if matches := [match for match in every_match if match.game in games]:
                    for test, (size, result) in _across(matches, self._by_run).items():
                        row = {"set": name, "test": test, "first": first, "second": second, "n": size}
                        families.setdefault(test, []).append(row | asdict(result))
            rows += [row for family in families.values() for row in _corrected(family)]
        return rows


def _significant(findings: Iterable[_Finding]) -> Iterator[tuple[str, str, str, float]]:
    """The better agent, the worse one, the game and p."""
    for game, first, second, lead, p in findings:
        if p < SIGNIFICANCE:
            yield (first, second, game, p) if lead > 0 else (second, first, game, p)


def _across(matches: Sequence[_Match], by_run: bool) -> dict[str, tuple[int, PairedTest]]:
    wins, pairs = [match.paired["wins"] for match in matches], sum(match.pairs for match in matches)
    pooled = mcnemar(sum(test.ahead for test in wins), sum(test.behind for test in wins), pairs)
    return {
        **({} if by_run else {MCNEMAR: (pairs, pooled)}),
        WILCOXON_ON_WINS: (len(matches), wilcoxon([each.win_rate_lead for each in matches])),
        WILCOXON_ON_SCORES: (len(matches), wilcoxon([each.scaled_score_lead for each in matches])),
    }


def _corrected(family: Iterable[Row]) -> list[Row]:
    rows = list(family)
    return [row | {"p_holm": p} for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True)]


def _published(rows: Iterable[Row], published: Published) -> Iterator[_Finding]:
    """A win rate and a number of runs are the whole sample, so its test can be made again."""
    for row in rows:
        first, second = (_published_wins(published.get((row[side], row["game"]))) for side in ("first", "second"))
        if len(first) and len(second):
            test = mann_whitney(first, second)
            yield row["game"], row["first"], row["second"], test.effect - 0.5, test.p


def _published_wins(figure: PublishedFigure | None) -> np.ndarray[Any, Any]:
    return np.arange(figure.runs) < round(figure.win_rate * figure.runs) if figure and figure.runs else np.zeros(0)
