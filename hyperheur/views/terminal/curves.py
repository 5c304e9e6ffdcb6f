"""The learning curves of a comparison, drawn in the terminal."""

import numpy as np
from rich.text import Text

from hyperheur.studies.offline.comparison import Comparison
from hyperheur.views.terminal.console import plain

_MARKS = "ox+#*%@&=^~$"
_COLOURS = ("cyan", "yellow", "green", "magenta", "red", "blue")
_ROWS, _WIDEST = 12, 72


def terminal_curves(comparison: Comparison, width: int) -> Text:
    """Each set's mean champion fitness by generation, in marks that need no colour."""
    means = [np.mean(comparison.curves(name), axis=0) for name in comparison.runs]
    marks = [(_MARKS[place], _COLOURS[place % len(_COLOURS)]) for place in range(len(means))]
    low, high, last = float(np.min(means)), float(np.max(means)), len(means[0]) - 1
    labels = {0: f"{high:.5g}", _ROWS - 1: f"{low:.5g}" if low < high else ""}
    margin = max(map(len, labels.values()))
    columns = max(min(width, _WIDEST) - margin - 2, len(means))
    cells = [[(" ", "")] * columns for _ in range(_ROWS)]
    for column in range(columns):
        # The sets take turns to be on top, so that none hides another all the way.
        for place in np.roll(range(len(means)), column):
            value = np.interp(column / max(columns - 1, 1) * last, range(last + 1), means[place])
            cells[round((high - value) / (high - low or 1) * (_ROWS - 1))][column] = marks[place]

    chart = Text()
    for row, line in enumerate(cells):
        chart += Text.assemble(f"{labels.get(row, ''):>{margin}} |", *line)
        chart.rstrip()
        chart.append("\n")
    chart.append(f"{'':>{margin}} +{'-' * columns}\n{'':>{margin}}  0{f'generation {last}':>{columns - 1}}\n")
    legend = (
        Text(f"{mark} {plain(name)}", colour) for name, (mark, colour) in zip(comparison.runs, marks, strict=True)
    )
    return chart + Text("   ").join(legend)
