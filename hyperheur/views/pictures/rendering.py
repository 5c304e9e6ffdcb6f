"""The style that all figures share, and a figure as a file's contents."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from hyperheur.views.terminal.console import plain

STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "pdf.fonttype": 42,
    "svg.hashsalt": "hyperheur",  # The same results give the same file.
    "text.parse_math": False,  # Users' text is never read as maths.
    "text.usetex": False,
}
_MOST_PIXELS = 8000


@mpl.rc_context(STYLE)
def rendered(figure: Figure, suffix: str, dpi: float = 300) -> bytes:
    """As a .svg, .png or .pdf file."""
    kind = suffix[1:].lower()
    file, dpi = io.BytesIO(), min(dpi, _MOST_PIXELS / max(figure.get_size_inches()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(file, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()


def add_footnote(figure: Figure, text: str) -> None:
    """The figure grows to hold it."""
    if lines := textwrap.wrap(plain(text), round(figure.get_figwidth() * 15)):
        figure.set_figheight(figure.get_figheight() + 0.14 * len(lines))
        figure.supxlabel("\n".join(lines), size=8)
