"""A report as one self-contained HTML page, with no scripts."""

from collections.abc import Sequence

from hyperheur.analysis.standings.tables import Report
from hyperheur.views.pages.embedding import embedded, filled
from hyperheur.views.pictures import report_charts, sweep_chart
from hyperheur.views.pictures.comparison_figure import comparison_figure
from hyperheur.views.pictures.rendering import rendered
from hyperheur.views.report_cells import DETAILS, one_line, sheets

_MOST_ROWS = 2000


def report_page(report: Report, names: Sequence[str]) -> str:
    drawings = {
        "sweeps": (sweep_chart.sweep_figure, sweep_chart.obstacle(report)),
        "game_wins": (report_charts.win_rate_figure, report_charts.obstacle(report)),
        "game_scores": (report_charts.score_figure, report_charts.obstacle(report)),
    }
    if not report.tables["sweeps"].rows:
        del drawings["sweeps"]
    charts = {
        name: embedded(rendered(figure(report), ".svg"))
        for name, (figure, obstacle) in drawings.items()
        if name in names and not obstacle
    }
    if report.comparison and "champions" in names:
        charts["champions"] = embedded(rendered(comparison_figure(report.comparison), ".svg"))
    obstacles = dict.fromkeys(obstacle for _, obstacle in drawings.values())
    return filled(
        "report.html",
        title=one_line(report.title),
        summary=one_line(report.summary),
        notes=[one_line(note) for note in (*report.notes, *obstacles) if note],
        sheets=list(sheets(report, names, _MOST_ROWS)),
        charts=charts,
        folded=DETAILS,
    )
