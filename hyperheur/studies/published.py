"""Other people's figures, read from a CSV file as spreadsheets save it."""

import csv
import difflib
import io
import re
from collections.abc import Iterator
from pathlib import Path

import pydantic

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.files import read_text

_NAMES = ("agent", "game")
_MOST_RUNS = 1_000_000


class PublishedFigure(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    agent: str
    game: str
    win_rate: float = pydantic.Field(ge=0, le=1)
    runs: int | None = pydantic.Field(None, ge=1, le=_MOST_RUNS)
    mean_score: float | None = None
    score_sd: float | None = pydantic.Field(None, ge=0)


Published = dict[tuple[str, str], PublishedFigure]  # by agent and game


def read_published(path: Path) -> Published:
    text = re.sub(r"\Asep=.\n", "\n", read_text(path))  # Excel's hint
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    rows = _rows(path, text, delimiter)
    columns = _columns(*next(rows, (str(path), [])))
    figures: Published = {}
    for where, cells in rows:
        if any(cells[len(columns) :]):
            raise HyperheurError(f"{where}: there are more cells than headings; write decimals with a point")
        given = {name: cell for name, cell in zip(columns, cells, strict=False) if cell}
        figure = _figure(where, given, has_decimal_commas=delimiter == ";")
        if figures.setdefault((figure.agent, figure.game), figure) is not figure:
            raise HyperheurError(f"{where}: {figure.agent!r} on {figure.game!r} has a row already")
    if not figures:
        raise HyperheurError(f"{path}: there are no figures under the headings")
    return figures


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield f"{path}:{reader.line_num}", cells
    except csv.Error as error:
        raise HyperheurError(f"{path}:{reader.line_num}: this is not CSV: {error}") from None


def _columns(where: str, headings: list[str]) -> list[str]:
    """Columns of the user's own, such as remarks, are passed over. One that looks like a slip is refused."""
    columns, known = [re.sub(r"[\s-]+", "_", heading.lower()) for heading in headings], PublishedFigure.model_fields
    absent = [name for name in known if name not in columns]
    for column in columns:
        if column in known and columns.count(column) > 1:
            raise HyperheurError(f"{where}: the column {column!r} appears twice")
        if column not in known and difflib.get_close_matches(column[:100], absent, cutoff=0.65):
            raise HyperheurError(f"{where}: unknown column {column!r}. {suggestion(column, absent)}")
    if needed := [name for name in absent if known[name].is_required()]:
        raise HyperheurError(f"{where}: the first row must name the columns, and it lacks {', '.join(needed)}")
    return columns


def _figure(where: str, cells: dict[str, str], has_decimal_commas: bool) -> PublishedFigure:
    values: dict[str, str | float] = {
        name: cell.replace(",", ".") if has_decimal_commas and name not in _NAMES else cell
        for name, cell in cells.items()
    }
    if percent := re.fullmatch(r"([0-9]*\.?[0-9]{1,20})\s*%", str(values.get("win_rate"))[:50]):
        values["win_rate"] = float(f"{percent[1]}e-2")
    try:
        return PublishedFigure.model_validate(values)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        if name not in cells:
            raise HyperheurError(f"{where}: {name} is empty") from None
        cause = fault["msg"].replace("Input", "it")
        if "," in cells[name] and fault["type"].endswith("parsing"):
            cause = "write it with a decimal point and no separator of thousands"
        elif name == "win_rate":
            cause = "write a rate from 0 to 1, such as 0.38, or a percentage, such as 38%"
        raise HyperheurError(f"{where}: {name} is {cells[name][:50]!r}; {cause}") from None
