"""Writing and reading records so that an interruption loses nothing that was finished."""

import csv
import io
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import pydantic

from hyperheur.errors import HyperheurError
from hyperheur.files import decode, read_text
from hyperheur.runs.records import FORMAT, Record
from hyperheur.settings import main_fault

_MAX_RECORD_CHARACTERS = 100_000_000


@contextmanager
def reporting_faults(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HyperheurError(f"{error.filename or path}: cannot be {doing}: {error.strerror}") from error


def new_folder(parent: Path, name: str) -> Path:
    """Create a folder that nobody else has, even if another process asks for the same name at once."""
    with reporting_faults(parent, "created"):
        parent.mkdir(parents=True, exist_ok=True)
        for attempt in itertools.count(1):
            folder = parent / (name if attempt == 1 else f"{name}-{attempt}")
            try:
                folder.mkdir()
                break
            except FileExistsError:
                continue
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A reader finds either the old file or the new one, and a full disk leaves the old one as it was."""
    target = path.resolve()  # So that a symbolic link is written through, and not replaced.
    draft = target.with_name(f"{target.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise HyperheurError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def append_text(path: Path, text: str) -> None:
    with reporting_faults(path, "written"), path.open("a", encoding="utf-8", newline="\n") as file:
        file.write(text)


def write_record(path: Path, record: Record) -> None:
    write_whole(path, record.model_dump_json(indent=1) + "\n")


def append_record(path: Path, record: Record, omits_defaults: bool = False) -> None:
    append_text(path, record.model_dump_json(exclude_defaults=omits_defaults) + "\n")


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for cells in [*rows[:1], *(row.values() for row in rows)]:
        # A spreadsheet would run text that starts like a formula.
        writer.writerow(f"'{cell}" if isinstance(cell, str) and cell[:1] in "=+-@\t\r" else cell for cell in cells)
    return text.getvalue()


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def is_torn(path: Path) -> bool:
    """Whether it stops in the middle of a line."""
    if not (size := size_of(path)):
        return False
    with reporting_faults(path, "read"), path.open("rb") as file:
        file.seek(size - 1)
        return file.read() != b"\n"


def read_stored(path: Path) -> str:
    """A file that grows during a run, so that a crash may have torn its last character."""
    with reporting_faults(path, "read"):
        return decode(path.read_bytes(), path, may_be_cut=True)


def read_record[Stored: Record](path: Path, kind: type[Stored]) -> Stored:
    """Read a file that carries a format version."""
    text = read_text(path, _MAX_RECORD_CHARACTERS)
    try:
        version = json.loads(text)["format"]
    except json.JSONDecodeError as error:
        raise HyperheurError(f"{path}:{error.lineno}: the file is damaged; it is not JSON: {error.msg}") from None
    except ValueError, KeyError, TypeError, RecursionError:
        version = None
    if not isinstance(version, int | float) or version < 1:
        raise HyperheurError(f"{path}: the file is damaged, or is not one that hyperheur wrote")
    if version > FORMAT:
        raise HyperheurError(
            f"{path}: this is format {version}, and this version reads format {FORMAT}; upgrade hyperheur"
        )
    return _validated(text, kind, str(path))


def read_records[Stored: Record](path: Path, kind: type[Stored]) -> list[Stored]:
    """The lines of a file that grows during a run. A last line that was cut short is left out."""
    *lines, last = (read_stored(path) if path.exists() else "").split("\n")
    records = [_validated(line, kind, f"{path}:{number}") for number, line in enumerate(lines, 1) if line.strip()]
    try:
        return [*records, kind.model_validate_json(last)]
    except pydantic.ValidationError:
        return records


def _validated[Stored: Record](text: str, kind: type[Stored], where: str) -> Stored:
    try:
        return kind.model_validate_json(text)
    except pydantic.ValidationError as error:
        fault = main_fault(error)
        key = ".".join(map(str, fault["loc"]))
        cause = f"unknown key {key!r}" if fault["type"] == "extra_forbidden" else f"{key} {fault['msg']}"
        raise HyperheurError(f"{where}: the file is damaged, or of another kind: {cause}") from None
