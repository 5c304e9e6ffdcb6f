"""A report in the terminal, and as JSON, CSV and Markdown."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.text import Text

from hyperheur.analysis.standings.tables import Report
from hyperheur.runs.storage import as_csv
from hyperheur.views.report_cells import GAME_LISTS, Sheet, column_parts, one_line, sheets
from hyperheur.views.terminal.console import table_console

_PROSE_WIDTH = 100
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#]")


def print_report(report: Report, names: Sequence[str]) -> None:
    """The notes come last, where they stay on the screen."""
    console = table_console()

    def say(prose: str, style: str = "") -> None:
        for line in Text(one_line(prose), style).wrap(console, min(console.width, _PROSE_WIDTH)):
            line.rstrip()
            console.print(line)

    say(report.title, "bold")
    for sentence in report.verdict:
        say(sentence)
    say(report.summary, "dim")
    for sheet in sheets(report, names):
        console.line()
        say(sheet.title, "bold")
        lines = _list_lines if sheet.name == GAME_LISTS else _lines
        for line, style in lines(sheet, console.width):
            console.out(line, style=style)
        say(sheet.caption, "dim")
    for note in report.notes:
        console.line()
        say(note, "yellow")


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]


def _padded(sheet: Sheet, row: Sequence[str], widths: Sequence[int]) -> list[str]:
    gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
    return [cell + gaps[place] if place < sheet.name_columns else gaps[place] + cell for place, cell in enumerate(row)]


def _lines(sheet: Sheet, room: int) -> Iterator[tuple[str, str]]:
    widths = _widths([sheet.headings, *(row for _, rows in sheet.groups for row in rows)])

    def line(row: Sequence[str], part: list[int]) -> str:
        cells = _padded(sheet, row, widths)
        return "".join(f"  {cells[column]}" for column in part)

    for part in column_parts(sheet, [width + 2 for width in widths], room):
        yield line(sheet.headings, part), "dim"
        for label, rows in sheet.groups:
            yield textwrap.fill(label, max(room, 1)), "cyan"
            yield "\n".join(line(row, part) for row in rows), ""


def _list_lines(sheet: Sheet, room: int) -> Iterator[tuple[str, str]]:
    room = max(min(room, _PROSE_WIDTH), 8)
    for label, rows in sheet.groups:
        yield textwrap.fill(label, room), "cyan"
        for better, worse, games, _ in rows:
            line = f"  {better} over {worse}: {games}"
            yield textwrap.fill(line, room, subsequent_indent=" " * 6, break_on_hyphens=False), ""


def json_lines(report: Report, names: Sequence[str]) -> Iterator[str]:
    """A line about the report, then one for each row."""
    about = {key: getattr(report, key) for key in ("title", "verdict", "summary", "notes")}
    yield json.dumps({"kind": "report", **about})
    for name in names:
        yield from (json.dumps({"kind": name, **row}) for row in report.tables[name].rows)


def csv_files(report: Report, names: Sequence[str], path: Path) -> dict[Path, str]:
    """One table goes into `path`. Several get a file each, named after it, and so do the notes."""
    if len(names) == 1:
        return {path: as_csv(report.tables[names[0]].rows)}
    tables = {name: report.tables[name].rows for name in names}
    tables["notes"] = [{"note": note} for note in (report.summary, *report.notes)]
    return {path.with_stem(f"{path.stem}-{name}"): as_csv(rows) for name, rows in tables.items()}


def markdown(report: Report, names: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(text))

    blocks = [f"# {escaped(report.title)}", *map(escaped, report.opening)]
    for sheet in sheets(report, names):
        rows = [list(map(escaped, sheet.headings))]
        for label, members in sheet.groups:
            heading = [""] * len(sheet.headings)
            heading[sheet.name_columns - 1] = f"**{escaped(label.strip())}**"
            rows += [heading, *(list(map(escaped, row)) for row in members)]
        rows.insert(1, [":--" if place < sheet.name_columns else "--:" for place in range(len(sheet.headings))])
        widths = _widths(rows)
        table = "\n".join(f"| {' | '.join(_padded(sheet, row, widths))} |" for row in rows)
        blocks += [f"## {sheet.title}", table, escaped(sheet.caption)]
    return "\n\n".join(blocks) + "\n"
