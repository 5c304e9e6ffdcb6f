"""Reading the text files that users hand over."""

from pathlib import Path

from hyperheur.errors import HyperheurError

MAX_FILE_CHARACTERS = 1_000_000


def read_text(path: Path, most: int = MAX_FILE_CHARACTERS) -> str:
    """The file's text with LF line ends, or an error that says why it cannot be used."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(most + 1)
    except OSError as error:
        raise HyperheurError(f"{path}: cannot be read: {error.strerror}") from error
    if "\0" in text:
        raise HyperheurError(f"{path}: this is a binary or UTF-16 file; save it as UTF-8 text")
    if len(text) > most:
        raise HyperheurError(f"{path}: the file is over the limit of {most:,} characters")
    return text
