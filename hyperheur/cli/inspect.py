"""hyperheur inspect"""

from dataclasses import replace
from functools import cache
from typing import Any

import click

from hyperheur.cli import options, viewing_options
lazy from hyperheur.analysis.decisions import EpisodeReview
lazy from hyperheur.analysis.inspection import inspect
lazy from hyperheur.engine.game import load_game
lazy from hyperheur.trees.simplify import simplify
lazy from hyperheur.views.exports import inspections as exports
lazy from hyperheur.views.exports.outputs import output_path, write_outputs
lazy from hyperheur.views.pages.run_page import page
lazy from hyperheur.views.terminal.console import plain
lazy from hyperheur.views.terminal.inspection_report import overall_report, tick_report

_PAGE_FILE = "inspect.html"


@click.command("inspect")
@click.argument("source", metavar="RUN|FILE|DIR", required=False)
@click.option("--tick", type=int, metavar="N", help="Explain the decision at this tick, by the tree then in force.")
@viewing_options.episode
@click.option("--champion", type=int, metavar="N", help="Take this champion, in place of the lasting tree.")
@click.option("--rank", type=int, metavar="N", help="Take this tree of the population; 1 is the best.")
@click.option("--simplified", is_flag=True, help="Show and export the tree simplified, on the page too.")
@click.option("--every-node", is_flag=True, help="Draw each constant and each addition as a node of its own.")
@click.option("--all", "every_row", is_flag=True, help="Print every row of the tables, and whole formulas.")
@click.option("--export", metavar="FILE", multiple=True, help="The tree as .txt .json .dot .tex .svg .png or .pdf.")
@click.option("--curves", metavar="FILE", help="The learning curves, as .svg .png or .pdf.")
@click.option("--heat-map", metavar="FILE", help="The tree's value over the level at --tick, as .svg .png or .pdf.")
@click.option(
    "--html", metavar="[FILE]", is_flag=False, flag_value="", help=f"One page with it all. [default: RUN/{_PAGE_FILE}]"
)
@viewing_options.force
@click.option("--primitives", metavar="NAME|FILE", help="The set that holds your own templates. Its code is run.")
@click.option("--game", metavar="GAME", help="A game to show a FILE's tree on, or the game of an experiment's result.")
@options.level
@options.games
@viewing_options.result_options
@options.as_json
def command(
    source: str | None,
    tick: int | None,
    episode: int | None,
    champion: int | None,
    rank: int | None,
    simplified: bool,
    every_node: bool,
    every_row: bool,
    export: tuple[str, ...],
    curves: str | None,
    heat_map: str | None,
    html: str | None,
    force: bool,
    primitives: str | None,
    game: str | None,
    level: str,
    games: str | None,
    as_json: bool,
    **picks: Any,
) -> None:
    """Show what evolved, and why it moves as it does.

    Of a run it shows the lasting tree, and how that did from the level's start. A folder of runs stands for the
    newest. FILE is a typed formula, a JSON export or a population.json. The folder of experiment or evolve stands
    for one of its results.

    \b
    Example:
      hyperheur inspect runs --tick 40
      hyperheur inspect runs/vault-gp-20270102-120000 --simplified --export tree.pdf --html
    """
    if source is None and html:  # `inspect --html RUN`
        source, html = html, ""
    if source is None:
        raise click.MissingParameter(param_type="argument", param_hint="'RUN|FILE'")
    if champion is not None and rank is not None:
        raise click.UsageError("give --champion or --rank, not both")

    path = viewing_options.run_or_file(source)
    if result := viewing_options.picked_result(path, game, level, games, picks):
        inspection = inspect(result, primitives)
    elif not game and viewing_options.is_given("level"):
        raise click.UsageError("--level goes with --game; choose one of a run's levels with --episode")
    else:
        inspection = inspect(path, primitives, load_game(game, level, games=games) if game else None)
    for cut in inspection.run.cut_files if inspection.run else ():
        click.echo(plain(f"warning: {cut} is missing or cut short; only what is left of the run is shown"), err=True)
    tree_paths = [output_path(name, exports.TREE_SUFFIXES, force) for name in export]
    curves_path = output_path(curves, exports.FIGURE_SUFFIXES, force) if curves else None
    heat_path = output_path(heat_map, exports.FIGURE_SUFFIXES, force) if heat_map else None
    page_path = None
    if html == "" and inspection.run:
        page_path = inspection.source / _PAGE_FILE
    elif html is not None:
        page_path = output_path(html or f"{inspection.source.stem}.html", [".html", ".htm"], force)

    review = cache(lambda: EpisodeReview(inspection, episode))
    is_picked = champion is not None or rank is not None
    inspected = inspection.pick(champion, rank, episode)
    picked = inspected if is_picked else None
    if tick is not None:
        review().check_tick(tick)
        inspected = inspected if is_picked else review().in_force(tick)
    if simplified:
        inspected = replace(inspected, tree=simplify(inspected.tree))

    files = {path: exports.export_tree(inspection, inspected, path.suffix, every_node) for path in tree_paths}
    if curves_path:
        files[curves_path] = exports.export_curves(inspection, curves_path.suffix)
    if heat_path:
        files[heat_path] = exports.export_heat_map(review(), inspected, tick, heat_path.suffix)
    if page_path:
        files[page_path] = page(inspection, picked, episode, tick, simplified=simplified, every_node=every_node)

    if as_json or not files:
        report = (
            overall_report(inspection, inspected)
            if tick is None
            else tick_report(inspection, inspected, review(), tick)
        )
        if as_json:
            click.echo(report.json_line())
        else:
            report.print(every_row, every_node)
    valued = [inspected] if tick is not None or page_path else []
    if page_path and not is_picked:
        valued += [inspection.pick(), *(period.champion for period in inspection.history)]
    if obstacle := inspection.obstacle(*(each.tree for each in valued)):
        click.echo(plain(f"note: {obstacle}"), err=True)
    write_outputs(files)
