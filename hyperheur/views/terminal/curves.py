"""The learning curves of a comparison, drawn in the terminal."""

import numpy as np
from rich.text import Text

from hyperheur.analysis.comparison import Comparison
from hyperheur.views.terminal.console import plain

_MARKS = "ox+#*%@&=^~$"
_COLOURS = ("cyan", "yellow", "green", "magenta", "red", "blue")
_ROWS, _WIDEST = 12, 72


def terminal_curves(comparison: Comparison, width: int) -> Text:
    """Each variant's mean champion fitness, in marks that need no colour. At least one must have evolved."""
    aligned = comparison.aligned_curves("champion_fitness")
    steps, means = [places for places, _ in aligned.values()], [rows.mean(axis=0) for _, rows in aligned.values()]
    marks = [(_MARKS[place % len(_MARKS)], _COLOURS[place % len(_COLOURS)]) for place in range(len(means))]
    low, high = min(map(min, means)), max(map(max, means))
    first, last = int(min(map(min, steps))), int(max(map(max, steps)))
    labels = {0: f"{high:.5g}", _ROWS - 1: f"{low:.5g}" if low < high else ""}
    margin = max(map(len, labels.values()))
    columns = max(min(width, _WIDEST) - margin - 2, len(means))
    cells = [[(" ", "")] * columns for _ in range(_ROWS)]
    for column in range(columns):
        # The variants take turns to be on top, so that none hides another all the way.
        for place in np.roll(range(len(means)), column):
            step = first + column / max(columns - 1, 1) * (last - first)
            if steps[place][0] <= step <= steps[place][-1]:
                value = np.interp(step, steps[place], means[place])
                cells[round((high - value) / (high - low or 1) * (_ROWS - 1))][column] = marks[place]

    chart = Text()
    for row, line in enumerate(cells):
        chart += Text.assemble(f"{labels.get(row, ''):>{margin}} |", *line)
        chart.rstrip()
        chart.append("\n")
    start, end = f"{first:,}", f"{last:,} calls" if comparison.axis == "calls" else f"generation {last}"
    chart.append(f"{'':>{margin}} +{'-' * columns}\n{'':>{margin}}  {start}{end.rjust(columns - len(start))}\n")
    legend = (Text(f"{mark} {plain(name)}", colour) for name, (mark, colour) in zip(aligned, marks, strict=True))
    return chart + Text("   ").join(legend)
