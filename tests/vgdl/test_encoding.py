"""Bytes that are not UTF-8 are refused, never replaced."""

from pathlib import Path

import pytest

from hyperheur import HyperheurError
from hyperheur.files import read_text
from hyperheur.runs.storage import read_stored


@pytest.mark.parametrize("read", [read_text, read_stored])
@pytest.mark.parametrize("start", [b"one\ntwo\n", b"one\r\ntwo\r", b"\xef\xbb\xbf\n\n"])
def test_another_encoding_is_refused_with_file_line_and_cause(read, start):
    Path("f.txt").write_bytes(start + "é > apple\n".encode("cp1252"))
    with pytest.raises(HyperheurError, match=r"^f.txt:3: byte 0xE9 is not UTF-8"):
        read(Path("f.txt"))


def test_only_a_stored_file_may_stop_in_the_middle_of_a_character():
    Path("f.txt").write_bytes("clé\n€".encode()[:-1])
    assert read_stored(Path("f.txt")) == "clé\n"
    with pytest.raises(HyperheurError, match=r"f.txt:2: .*not UTF-8"):
        read_text(Path("f.txt"))


def test_the_size_limit_counts_characters():
    Path("f.txt").write_text("€" * 100, encoding="utf-8-sig")
    assert read_text(Path("f.txt"), 100) == "€" * 100
    for most in (99, 10, 11, 12):
        with pytest.raises(HyperheurError, match="over the limit"):
            read_text(Path("f.txt"), most)
