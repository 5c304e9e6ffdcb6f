"""A report as one self-contained HTML page, with no scripts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from hyperheur.analysis.standings.tables import Report
from hyperheur.views.pages.embedding import embedded, filled
from hyperheur.views.pictures import report_charts, sweep_chart
from hyperheur.views.pictures.comparison_figure import report_figure
from hyperheur.views.pictures.rendering import rendered
from hyperheur.views.report_cells import DETAILS, GAME_LISTS, Sheet, one_line, sheets

_MOST_ROWS = 2000
_WITH_INTERVAL = re.compile(r"([-+\d.,e%]+) ([(±].*)")


class _Row(NamedTuple):
    place: str
    names: list[str]
    games: str | None
    numbers: list[tuple[str, str]]  # each with its interval, which a phone shows on a line of its own


def report_page(report: Report, names: Sequence[str]) -> str:
    drawings = {
        "sweeps": (sweep_chart.sweep_figure, sweep_chart.obstacle(report)),
        "game_wins": (report_charts.win_rate_figure, report_charts.obstacle(report)),
        "game_scores": (report_charts.score_figure, report_charts.obstacle(report)),
    }
    if not report.tables["sweeps"].rows:
        del drawings["sweeps"]
    charts = {
        name: _both_widths(figure, report)
        for name, (figure, obstacle) in drawings.items()
        if name in names and not obstacle
    }
    if report.comparison and "champions" in names:
        charts["champions"] = _both_widths(report_figure, report)
    obstacles = dict.fromkeys(obstacle for _, obstacle in drawings.values())
    return filled(
        "report.html",
        title=one_line(report.title),
        verdict=[one_line(sentence) for sentence in report.verdict],
        summary=one_line(report.summary),
        notes=[one_line(note) for note in (*report.notes, *obstacles) if note],
        sheets=list(sheets(report, names, _MOST_ROWS)),
        charts=charts,
        folded=DETAILS,
        parted=_parted,
    )


def _parted(sheet: Sheet, cells: list[str]) -> _Row:
    names, numbers = cells[: sheet.name_columns], cells[sheet.name_columns :]
    place = names.pop(0) if sheet.is_numbered else ""
    games = names.pop() if sheet.name == GAME_LISTS else None
    matches = ((cell, _WITH_INTERVAL.fullmatch(cell)) for cell in numbers)
    return _Row(place, names, games, [(parts[1], parts[2]) if parts else (cell, "") for cell, parts in matches])


def _both_widths(figure: Callable[[Report, bool], Figure], report: Report) -> dict[str, str]:
    """Shrunk to a phone, the wide chart's text would be too small to read."""
    return {name: embedded(rendered(figure(report, name == "narrow"), ".svg")) for name in ("wide", "narrow")}
