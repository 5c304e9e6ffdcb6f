"""A report as one self-contained HTML page, with no scripts."""

from collections.abc import Sequence

from hyperheur.analysis.standings.tables import Report
from hyperheur.views.pages.embedding import embedded, filled
from hyperheur.views.pictures import report_charts
from hyperheur.views.pictures.rendering import rendered
from hyperheur.views.report_cells import DETAILS, one_line, sheets

_MOST_ROWS = 2000


def report_page(report: Report, names: Sequence[str]) -> str:
    obstacle = report_charts.obstacle(report)
    figures = {"game_wins": report_charts.win_rate_figure, "game_scores": report_charts.score_figure}
    charts = {
        name: embedded(rendered(figure(report), ".svg"))
        for name, figure in figures.items()
        if name in names and not obstacle
    }
    return filled(
        "report.html",
        title=one_line(report.title),
        summary=one_line(report.summary),
        notes=[one_line(note) for note in (*report.notes, obstacle) if note],
        sheets=list(sheets(report, names, _MOST_ROWS)),
        charts=charts,
        folded=DETAILS,
    )
