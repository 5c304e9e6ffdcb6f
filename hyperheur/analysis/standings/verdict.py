"""A report's opening sentences: who leads, by how much, and who cannot be told apart."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from hyperheur.analysis.standings.pairs import MCNEMAR, WILCOXON_ON_SCORES, WILCOXON_ON_WINS, Row
from hyperheur.analysis.statistics import SIGNIFICANCE
from hyperheur.runs.wording import agent_words
from hyperheur.studies.records import Scope

_Tables = Mapping[str, Sequence[Row]]
_MOST_AGENTS_NAMED, _MOST_GAMES_NAMED = 8, 3
_FEWEST_FOR_WILCOXON = 6  # games; with fewer it cannot reach 5%


@dataclass(frozen=True)
class _Test:
    """Between each two agents. An `effect` above `even` favours the first."""

    name: str
    rows: Sequence[Row]
    effect: str = "effect"
    even: float = 0.0


def verdict(tables: _Tables, scope: Scope | None) -> list[str]:
    """About the first set, which has every game. Win rates decide, or scaled scores if all win equally often."""
    if not (ranking := _of_first_set(tables["ranking"])):
        return []
    scores = {row["agent"]: row["scaled_score"] for row in _of_first_set(tables["scores"])}
    best, *others = sorted(ranking, key=lambda row: (-row["win_rate"], -scores[row["agent"]]))
    leader, rivals, rate = best["agent"], [row["agent"] for row in others], f"{best['win_rate']:.1%}"
    games = f"{best['games']:,} games" if best["games"] > 1 else "one game"
    if not rivals:
        interval = _interval(best["win_rate_low"], best["win_rate_high"], ".1%")
        return [f"{agent_words(leader)} has a win rate of {rate} over {games}{interval}."]

    by_wins = others[-1]["win_rate"] < best["win_rate"]
    measure = "win_rate" if by_wins else "scaled_score"
    pairs = _against(leader, [row for row in tables["differences"] if row["set"] == best["set"]])
    lead = _lead(pairs[rivals[0]], leader, measure) if rivals[0] in pairs else None
    by_how_much = f": {_lead_words(lead, by_wins)} ahead of {agent_words(rivals[0])}" if lead else ""
    by_how_much += _interval(*lead[1:], "+z.1f" if by_wins else "+z.3f") if lead else ""
    if not by_wins:
        sentences = [f"Every agent has a win rate of {rate} over {games}."]
        if scores[leader] > scores[rivals[0]]:
            sentences.append(f"{agent_words(leader)} leads on scaled score{by_how_much}.")
        elif scores[leader] > scores[rivals[-1]]:
            leaders = [agent for agent in (leader, *rivals) if scores[agent] == scores[leader]]
            sentences.append(f"{_names(leaders, 'and')} share the lead on scaled score.")
    elif tied := [row["agent"] for row in others if row["win_rate"] == best["win_rate"]]:
        sentences = [f"{_names([leader, *tied], 'and')} share the lead, with a win rate of {rate} over {games}."]
    else:
        sentences = [f"{agent_words(leader)} leads, with a win rate of {rate} over {games}{by_how_much}."]

    test = _deciding_test(tables, best, by_wins, scope)
    sides = {rival: _side(row, leader, test) for rival, row in _against(leader, test.rows).items()}
    subject = "It" if sentences[-1].startswith(f"{agent_words(leader)} leads") else agent_words(leader)
    sentences += _separations(subject, {rival: sides[rival] for rival in rivals if rival in sides}, test.name)
    if lead and lead[1] is not None and rivals[0] in sides:
        sentences += _disagreement(sides[rivals[0]] > 0, lead[1] > 0, pairs[rivals[0]]["resampled"])
    if best["games"] > 1 and by_wins:
        sentences += _widest_games(tables["game_wins"], leader, rivals[0])
    if best["games"] > 1 and tables["game_tests"] and not tables["differing_games"]:
        sentences.append("No game alone shows a significant difference.")
    if leader not in (firsts := [row["agent"] for row in ranking if row["place"] == 1]):
        sentences.append(f"First on F1 points, which also count scores: {_names(firsts, 'and')}.")
    return sentences


def _of_first_set(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["set"] == rows[0]["set"]]


def _against(agent: str, rows: Iterable[Row]) -> dict[str, Row]:
    """By the other agent of the pair."""
    sides = (("first", "second"), ("second", "first"))
    return {row[other]: row for row in rows for own, other in sides if row[own] == agent}


def _lead(row: Row, agent: str, measure: str) -> tuple[float, float | None, float | None]:
    """With its interval. Win rates are in points."""
    scale = (1 if row["first"] == agent else -1) * (100 if measure == "win_rate" else 1)
    value, *ends = (row[f"{measure}_lead{end}"] for end in ("", "_low", "_high"))
    low, high = (None, None) if None in ends else sorted(scale * end for end in ends)
    return scale * value, low, high


def _lead_words(lead: tuple[float, float | None, float | None], in_points: bool) -> str:
    return f"{lead[0]:z.1f} points" if in_points else f"{lead[0]:z.3f}"


def _interval(low: float | None, high: float | None, form: str) -> str:
    return "" if low is None or high is None else f" (95% interval {low:{form}} to {high:{form}})"


def _names(agents: Sequence[str], last_link: str) -> str:
    names = [agent_words(agent) for agent in agents]
    if len(names) > _MOST_AGENTS_NAMED:
        names[_MOST_AGENTS_NAMED - 1 :] = [f"{len(names) - _MOST_AGENTS_NAMED + 1:,} others"]
    return f"{', '.join(names[:-1])} {last_link} {names[-1]}" if len(names) > 1 else names[0]


def _deciding_test(tables: _Tables, best: Row, by_wins: bool, scope: Scope | None) -> _Test:
    """Champions that are each game's own are independent, so enough games stand in for GP runs."""
    if scope and not (scope == "each game" and best["games"] >= _FEWEST_FOR_WILCOXON):
        rows = [row for row in tables["run_tests"] if row["measure"] == ("win_rate" if by_wins else "score")]
        return _Test("Mann-Whitney over GP runs", rows, "a", 0.5)
    if not by_wins and best["games"] == 1:
        ranked = {row["game"] for row in tables["game_wins"] if row["f1"] is not None}
        rows = [row for row in tables["game_tests"] if row["measure"] == "score" and row["game"] in ranked]
        return _Test("Wilcoxon on scores", rows)
    name = WILCOXON_ON_SCORES if not by_wins else WILCOXON_ON_WINS if scope else MCNEMAR
    return _Test(name, [row for row in tables["paired_tests"] if (row["set"], row["test"]) == (best["set"], name)])


def _side(row: Row, agent: str, test: _Test) -> int:
    """1 if the agent is significantly better, -1 if it is significantly worse, and else 0."""
    if row["p_holm"] >= SIGNIFICANCE:
        return 0
    return 1 if (row[test.effect] > test.even) == (row["first"] == agent) else -1


def _separations(subject: str, sides: Mapping[str, int], test: str) -> Iterator[str]:
    phrases = {1: "is significantly better than", 0: "cannot be told apart from", -1: "is, on shared seeds, worse than"}
    claims = [
        f"{phrase} {_names(rivals, 'and' if side else 'or')}"
        for side, phrase in phrases.items()
        if (rivals := [rival for rival in sides if sides[rival] == side])
    ]
    if claims:
        level = f"{'Holm-corrected, ' if len(sides) > 1 else ''}at {SIGNIFICANCE:.0%}"
        yield f"{subject} {', but '.join(claims)} ({test}, {level})."


def _disagreement(is_significant: bool, interval_is_positive: bool, resampled: str) -> Iterator[str]:
    """The test and the interval answer different questions, and would otherwise seem to contradict each other."""
    if is_significant and not interval_is_positive:
        yield f"The interval reaches 0, so the lead may not hold on other {resampled}."
    elif interval_is_positive and not is_significant:
        yield "Trust the test over the interval, which is uncorrected, and too narrow on small samples."


def _widest_games(game_wins: Sequence[Row], leader: str, rival: str) -> Iterator[str]:
    rates = {(row["game"], row["agent"]): row["win_rate"] for row in game_wins if row["f1"] is not None}
    leads = {game: round(100 * (rate - rates[game, rival]), 6) for (game, by), rate in rates.items() if by == leader}
    if differing := sorted((game for game in leads if leads[game]), key=lambda game: -abs(leads[game])):
        games = ", ".join(f"{game} ({leads[game]:+.1f})".replace(".0)", ")") for game in differing[:_MOST_GAMES_NAMED])
        among = f"{len(differing):,} games, most in " if len(differing) > _MOST_GAMES_NAMED else ""
        yield f"Its win rate differs from that of {agent_words(rival)} in {among}{games}."
