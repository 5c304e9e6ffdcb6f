"""hyperheur report"""

from pathlib import Path

import click

from hyperheur.cli import options, viewing_options
from hyperheur.errors import HyperheurError, suggestion
lazy from hyperheur.analysis.standings.tables import TABLES, report
lazy from hyperheur.views.exports import report_latex, report_text
lazy from hyperheur.views.exports.inspections import FIGURE_SUFFIXES
lazy from hyperheur.views.exports.outputs import output_path, write_outputs
lazy from hyperheur.views.pages.report_page import report_page
lazy from hyperheur.views.pictures import comparison_figure as learning
lazy from hyperheur.views.pictures import report_charts as bars
lazy from hyperheur.views.pictures import sweep_chart as lines
lazy from hyperheur.views.pictures.rendering import rendered
lazy from hyperheur.views.report_cells import DETAILS, one_line

_PAGE_FILE = "report.html"
_TABLE_SUFFIXES = (".csv", ".md", ".tex")


@click.command("report")
@click.argument("folder", metavar="DIR", required=False)
@click.option("--agent", "agents", metavar="LABEL", multiple=True, help="Rank and compare only these. Repeatable.")
@click.option("--game", "games", metavar="NAME", multiple=True, help="Only this game or set of games. Repeatable.")
@click.option("--against", metavar="KEY", multiple=True, help="Show the sweep of only this setting. Repeatable.")
@click.option("--published", metavar="FILE", help="Figures to show beside ours. [default: DIR/published.csv]")
@click.option("--table", "tables", metavar="NAME", multiple=True, help="Only this table, such as ranking. Repeatable.")
@click.option("--all", "every_table", is_flag=True, help="Add each game's tests to the terminal, Markdown and LaTeX.")
@click.option("--export", metavar="FILE", multiple=True, help="The tables as .md, .tex or .csv (a file for each).")
@click.option("--chart", metavar="FILE", help="Bars of the win rates, as .svg .png or .pdf.")
@click.option("--score-chart", metavar="FILE", help="Bars of the scores, as .svg .png or .pdf.")
@click.option("--sweep-chart", metavar="FILE", help="Wins and score against each varied setting, as .svg .png or .pdf.")
@click.option("--curves", metavar="FILE", help="For evolve: learning curves and each run's results, in those formats.")
@click.option(
    "--html", metavar="[FILE]", is_flag=False, flag_value="", help=f"One page with it all. [default: DIR/{_PAGE_FILE}]"
)
@viewing_options.force
@options.as_json
def command(
    folder: str | None,
    agents: tuple[str, ...],
    games: tuple[str, ...],
    against: tuple[str, ...],
    published: str | None,
    tables: tuple[str, ...],
    every_table: bool,
    export: tuple[str, ...],
    chart: str | None,
    score_chart: str | None,
    sweep_chart: str | None,
    curves: str | None,
    html: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Rank and compare the agents of an experiment, or the variants of evolve, finished or not.

    \b
    Example:
      hyperheur report results
      hyperheur report results --html --export tables.tex --chart wins.pdf
      hyperheur report results --game zelda --against population --sweep-chart sweep.pdf
    """
    if folder is None and html:  # `report --html DIR`
        folder, html = html, ""
    if folder is None:
        raise click.MissingParameter(param_type="argument", param_hint="'DIR'")

    for name in tables:
        if name not in TABLES:
            raise HyperheurError(f"no table is called {name!r}. {suggestion(name, TABLES)}")
    # Which files a .csv stands for is known only with the tables.
    table_paths = [output_path(name, _TABLE_SUFFIXES, force or name.lower().endswith(".csv")) for name in export]
    page_path = output_path(html, [".html", ".htm"], force) if html else None

    found = report(folder, published=published, agents=agents, games=games, against=against)
    if absent := [name for name in tables if name not in found.tables]:
        raise HyperheurError(f"{folder}: it has no table {absent[0]!r}, which needs evolved champions")
    names = list(dict.fromkeys(tables or found.tables))
    shown = [name for name in names if tables or every_table or name != DETAILS]
    files: dict[Path, str | bytes] = {}
    for path in table_paths:
        if path.suffix.lower() == ".csv":
            files |= {
                output_path(each, (), force): text for each, text in report_text.csv_files(found, names, path).items()
            }
        else:
            files[path] = (report_text.markdown if path.suffix.lower() == ".md" else report_latex.latex)(found, shown)
    if chart or score_chart or sweep_chart or curves:
        for target, figure, obstacle in (
            (chart, bars.win_rate_figure, bars.obstacle),
            (score_chart, bars.score_figure, bars.obstacle),
            (sweep_chart, lines.sweep_figure, lines.obstacle),
            (curves, learning.report_figure, learning.obstacle),
        ):
            if target:
                if cause := obstacle(found):
                    raise HyperheurError(cause)
                path = output_path(target, FIGURE_SUFFIXES, force)
                if path in files:
                    raise click.UsageError("the charts need different files")
                files[path] = rendered(figure(found), path.suffix)
    if html is not None:
        files[page_path or found.folder / _PAGE_FILE] = report_page(found, names)

    if as_json:
        click.echo("\n".join(report_text.json_lines(found, names)))
    elif not files:
        report_text.print_report(found, shown)
    else:
        for note in found.opening:
            click.echo(one_line(note), err=True)
    write_outputs(files)
