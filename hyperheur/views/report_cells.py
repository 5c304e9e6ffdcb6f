"""A report's tables as people read them: rounded, with intervals beside their means, and in groups."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from hyperheur.analysis.standings.pairs import Row
from hyperheur.analysis.standings.sweeps import value_text
from hyperheur.analysis.standings.tables import Report, Table
from hyperheur.analysis.statistics import SIGNIFICANCE
from hyperheur.runs.wording import agent_words
from hyperheur.views.terminal.console import plain

DETAILS = "game_tests"  # This table is long, so it is shown only on request.
GAME_LISTS = "differing_games"  # Its last column of names is a list, which may need several lines.
_AGENTS = ("agent", "first", "second", "better", "worse", "line")
_NAMES = (*_AGENTS, "game", "in_games", "value", "template")
_GAMES_A_ROW = 40  # LaTeX cannot break a row across pages.
_GAP = "The gap is our win rate less the published one, in points."
_UNSHOWN = {"sweeps": "agent", "paired_tests": "p", "game_tests": "p", "run_tests": "p"}
_GROUPED_BY = {
    "training": "{scope}",
    "run_tests": "{measure}",
    "champions": "{of}",
    "templates": "of {of} champions",
    "ranking": "{set} ({games} ranked)",
    "scores": "{set} ({games} ranked)",
    "sweeps": "{set} ({games} ranked): {line}, by {setting}",
    "differences": "{set}, resampling {resampled}: the lead of {first}",
    "differing_games": "{measure}: {test}",
    "game_wins": "{game}",
    "game_scores": "{game}",
    "wins_counts": "{test}",
    "score_counts": "{test}",
    "paired_tests": "{set}: {test}",
    "game_tests": "{measure}: {first} against {second}",
}
_HEADINGS = {
    "a": "A",
    "f1": "F1",
    "gap": "gap to publ.",
    "gp_runs": "GP runs",
    "number": "",
    "p_holm": "p (Holm)",
    "p_mann_whitney": "p",
    "published_f1": "publ. F1",
    "published_score": "published",
    "published_sd": "publ. sd",
    "published_win_rate": "published",
    "scaled_score_lead": "scaled score",
    "u": "U",
    "win_rate_lead": "win rate",
}
_FORMATS = {
    "a": ".2f",
    "effect": "+z.3f",
    "published_win_rate": ".1%",
    "scaled_score": ".3f",
    "scaled_score_lead": "+z.3f",
    "share": ".0%",
    "win_rate": ".1%",
}


@dataclass(frozen=True)
class Sheet:
    name: str
    title: str
    caption: str
    headings: list[str]
    name_columns: int  # The first columns say whom a row is about; numbers follow.
    groups: list[tuple[str, list[list[str]]]]
    is_numbered: bool  # whether the first column is a place or a number


def one_line(text: str) -> str:
    return plain(text).replace("\n", " ")


def sheets(report: Report, names: Collection[str], most_rows: int | None = None) -> Iterator[Sheet]:
    """Of those tables that have rows."""
    return (_sheet(name, report.tables[name], most_rows) for name in names if report.tables[name].rows)


def column_parts(sheet: Sheet, widths: Sequence[float], room: float) -> list[list[int]]:
    """Columns that do not fit follow in another part, with the names again."""
    names = list(range(sheet.name_columns))
    parts = [[*names, sheet.name_columns]]
    for column in range(sheet.name_columns + 1, len(widths)):
        if sum(widths[place] for place in [*parts[-1], column]) > room:
            parts.append([*names])
        parts[-1].append(column)
    return parts


def _sheet(name: str, table: Table, most_rows: int | None) -> Sheet:
    every_row = _game_lists(table.rows) if name == GAME_LISTS else table.rows
    rows, label = [_worded(row) for row in every_row[:most_rows]], _GROUPED_BY[name]
    columns = [
        column
        for column in rows[0]
        if f"{{{column}}}" not in label
        and not (column == _UNSHOWN.get(name) or column.endswith(("_low", "_high")))
        and any(row[column] is not None for row in rows)
    ]
    groups = [
        (one_line(heading), [[_cell(column, row) for column in columns] for row in members])
        for heading, members in groupby(rows, label.format_map)
    ]
    cut = f" (the first {len(rows):,} of {len(every_row):,} rows; CSV has all)" if len(rows) < len(every_row) else ""
    headings = [_HEADINGS.get(column, column.replace("_", " ")) for column in columns]
    if name == "templates":
        headings[-1] = "lead"
    name_columns = max(place for place, column in enumerate(columns, 1) if column in _NAMES)
    caption = f"{table.caption} {_GAP}" if "gap" in columns else table.caption
    return Sheet(name, table.title + cut, caption, headings, name_columns, groups, columns[0] in ("place", "number"))


def _game_lists(rows: Sequence[Row]) -> list[Row]:
    """One row for each pair of agents, in place of one for each game."""
    keys, lists = ("measure", "test", "better", "worse"), []
    for values, members in groupby(rows, itemgetter(*keys)):
        games = [row["game"] for row in members]
        for part in (games[start : start + _GAMES_A_ROW] for start in range(0, len(games), _GAMES_A_ROW)):
            lists.append(dict(zip(keys, values, strict=True)) | {"in_games": ", ".join(part), "count": len(part)})
    return lists


def _worded(row: Row) -> Row:
    measure = {"measure": row["measure"].replace("_", " ")} if "measure" in row else {}
    return row | measure | {key: agent_words(row[key]) for key in _AGENTS if key in row}


def _cell(column: str, row: Row) -> str:
    value, low, high = row[column], row.get(f"{column}_low"), row.get(f"{column}_high")
    if column == "value":
        return one_line(value_text(value))
    if value is None:
        return "-"
    if low is None or high is None:
        return _value(column, value)
    if column == "win_rate":
        return f"{_value(column, value)} ({100 * low:.1f}-{100 * high:.1f})"
    if column.endswith("_lead"):
        return f"{_value(column, value)} ({_value(column, low)}, {_value(column, high)})"
    return f"{_value(column, value)} ± {_value(column, high - value)}"


def _p_value(p: float) -> str:
    """With as many digits as it takes to show on which side of the threshold it lies."""
    texts = (f"{p:.{digits}g}" for digits in range(2, 18))
    text = next(each for each in texts if (float(each) < SIGNIFICANCE) == (p < SIGNIFICANCE)) if p else "<1e-300"
    return f"* {text}" if p < SIGNIFICANCE else text


def _value(column: str, value: Any) -> str:
    if isinstance(value, str):
        return one_line(value)
    if column in ("gap", "win_rate_lead"):
        return f"{100 * value:+z.1f}"
    if column in ("p_holm", "p_mann_whitney"):
        return _p_value(value)
    if column in _FORMATS:
        return format(value, _FORMATS[column])
    if column in ("u", "f1", "published_f1") or isinstance(value, int):
        return f"{value:,.1f}".removesuffix(".0")
    return format(value, "z,.2f" if abs(value) < 1e7 else ".3g")
