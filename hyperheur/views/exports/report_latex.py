"""A report as LaTeX that fits a paper of one column or two."""

import math
import re
from collections.abc import Iterator, Sequence

from hyperheur.analysis.standings.tables import Report
from hyperheur.views.report_cells import Sheet, column_parts, one_line, sheets

# In points at \footnotesize. The room is the text of a one-column article, and less than that of two columns.
_ROOM, _GAP, _NARROW, _WIDE, _NAME_ROOM, _LABEL_ROOM = 340, 6, 4.3, 7.5, 90, 190
_LINES_A_FLOAT, _FLOATS_AT_A_TIME, _LONGEST_WORD = 44, 16, 16
_WIDE_CHARACTER = re.compile(r"[^ -~]|[A-Zmw%&#@=+<>]")
_PREAMBLE = r"""% Needs \usepackage{booktabs}. A table takes one column if it fits there, and both if not.
\providecommand{\hyperheurbody}[1]{{\footnotesize\setlength{\tabcolsep}{3pt}#1}}
\providecommand{\hyperheurfloat}[3]{\begin{#1}[tp]\centering#2\smallskip\hyperheurbody{#3}\end{#1}}
\providecommand{\hyperheurtable}[2]{\sbox0{\hyperheurbody{#2}}%
  \ifdim\wd0>\columnwidth\hyperheurfloat{table*}{#1}{#2}\else\hyperheurfloat{table}{#1}{#2}\fi}"""
_TEX = {
    **{character: f"\\{character}" for character in "{}$&#_%"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",  # At the start of a row, these two would be read as part of the last row's end.
    "*": "{*}",
    "±": r"$\pm$",
}


def latex(report: Report, names: Sequence[str]) -> str:
    """In floats, since longtable does not work in two columns. A long or wide table goes on in further ones."""
    lines, floats = [_PREAMBLE], 0
    lines += [rf"{{\raggedright\noindent {_prose(text)}\par}}" for text in (report.title, *report.opening)]
    for sheet in sheets(report, names):
        caption = rf"\caption[{sheet.title}]{{\sloppy {sheet.title}. {_tex(sheet.caption)}}}"
        for tabular in _tabulars(sheet):
            if floats and floats % _FLOATS_AT_A_TIME == 0:
                lines.append(r"\clearpage")  # LaTeX can hold back only so many floats.
            lines += ["", rf"\hyperheurtable{{{caption}}}{{%", tabular + "}"]
            caption, floats = r"\tablename~\thetable, continued\par", floats + 1
    return "\n".join(lines) + "\n"


def _spelt(text: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for, so those past Latin-1 are spelt as code points."""
    return "".join(each if ord(each) < 256 else f"(U+{ord(each):04X})" for each in one_line(text))


def _tex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_TEX.get(each, each) for each in _spelt(text)))


def _prose(text: str) -> str:
    """A long word, such as a path, may break anywhere as a last resort."""
    words = _spelt(text).split(" ")
    return " ".join(
        r"\penalty99{}".join(map(_tex, word)) if len(word) > _LONGEST_WORD else _tex(word) for word in words
    )


def _width(text: str) -> float:
    """An estimate that errs on the wide side."""
    text = _spelt(text)
    return _NARROW * len(text) + (_WIDE - _NARROW) * len(_WIDE_CHARACTER.findall(text))


def _fitted(text: str, room: float) -> tuple[str, int]:
    """With the number of lines that it may take."""
    if _width(text) <= room:
        return _tex(text), 1
    return rf"\parbox[t]{{{room:.0f}pt}}{{\raggedright {_prose(text)}\strut}}", math.ceil(1.2 * _width(text) / room)


def _tabulars(sheet: Sheet) -> Iterator[str]:
    every = [sheet.headings, *(row for _, rows in sheet.groups for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*every, strict=True)]
    # Names wrap to fit the room that the numbers leave, before a table is split.
    while sum(widths) + _GAP * len(widths) > _ROOM and (widest := max(widths[: sheet.name_columns])) > _NAME_ROOM:
        widths[widths.index(widest)] = min(widest - 1, _ROOM)
    for part in column_parts(sheet, [width + _GAP for width in widths], _ROOM):
        heading = " & ".join(_tex(sheet.headings[column]) for column in part)
        start = rf"\begin{{tabular}}{{@{{}}{'l' * sheet.name_columns:r<{len(part)}}@{{}}}}"
        for body in _bodies(sheet, {column: widths[column] for column in part}):
            yield "\n".join([start, rf"\toprule {heading} \\ \midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _bodies(sheet: Sheet, widths: dict[int, float]) -> Iterator[list[str]]:
    """As many rows as a page holds at a time. A group is cut only if it is longer than that."""
    body: list[str] = []
    used = 0
    for label, rows in sheet.groups:
        text, label_height = _fitted(label, max(sum(widths.values()), _LABEL_ROOM) / 1.2)  # Bold is wider.
        heading = rf"\multicolumn{{{len(widths)}}}{{@{{}}l@{{}}}}{{\textbf{{{text}}}}} \\"
        cells = [[_fitted(row[column], width) for column, width in widths.items()] for row in rows]
        heights = [max(height for _, height in row) for row in cells]
        for place, (row, height) in enumerate(zip(cells, heights, strict=True)):
            if body and used + (height if place else label_height + sum(heights)) > _LINES_A_FLOAT:
                yield body
                body, used = [], 0
            if not (place and body):
                body.append(heading)
                used += label_height
            body.append(" & ".join(text for text, _ in row) + r" \\")
            used += height
    yield body
