"""Reading the text files that users hand over."""

import codecs
from pathlib import Path

from hyperheur.errors import HyperheurError

MAX_FILE_CHARACTERS = 1_000_000
_LONGEST_CHARACTER = 4  # bytes


def read_text(path: Path, most: int = MAX_FILE_CHARACTERS) -> str:
    """The file's text with LF line ends, or an error that says why it cannot be used."""
    most_bytes = _LONGEST_CHARACTER * (most + 1)
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + _LONGEST_CHARACTER)
    except OSError as error:
        raise HyperheurError(f"{path}: cannot be read: {error.strerror}") from error
    if b"\0" in content:
        raise HyperheurError(f"{path}: this is a binary or UTF-16 file; save it as UTF-8 text")
    text = decode(content, path, may_be_cut=len(content) > most_bytes)
    if len(text) > most:
        raise HyperheurError(f"{path}: the file is over the limit of {most:,} characters")
    return text


def decode(content: bytes, path: Path, *, may_be_cut: bool) -> str:
    """UTF-8 as text with LF line ends. With `may_be_cut`, an unfinished last character is left out."""
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(content, final=not may_be_cut)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise HyperheurError(
            f"{path}:{line}: byte 0x{content[error.start]:02X} is not UTF-8 ({error.reason}); "
            "the file is in another encoding, or damaged. Save it as UTF-8 text."
        ) from None
