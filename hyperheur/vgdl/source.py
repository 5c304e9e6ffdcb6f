"""Lines of a game file, nested by indentation, and messages that point into them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.vgdl.limits import MAX_NESTING
from hyperheur.vgdl.py_vgdl import DIALECT, translation
from hyperheur.vgdl.slips import meant_word

_LONGEST_QUOTE = 200
_MAX_LINES = 10_000
_MAX_LINE_LENGTH = 10_000
GAME_HEADINGS = ("BasicGame", "GameSpace")
TAB_RULE = "a tab counts as one column"


class VGDLError(HyperheurError):
    """A game or level that cannot be played."""

    line_number = 0  # 0 where no one line is at fault


@dataclass(frozen=True)
class Source:
    """A file's text, and the name by which messages call it."""

    name: str
    text: str


@dataclass
class Line:
    file: str
    number: int
    text: str
    children: list[Line] = field(default_factory=list)

    @property
    def indentation(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def tokens(self) -> list[str]:
        return self.text.split()

    def message(self, problem: str, word: str = "", advice: str = "", column: int | None = None) -> str:
        """Where, what, the line itself with `word` underlined, and a way forward."""
        quote = "".join(c if c.isprintable() else " " for c in self.text[:_LONGEST_QUOTE]).rstrip()
        parts = [f"{self.file}:{self.number}: {problem}", f"    {quote}"]
        if column is None and word:
            found = re.search(rf"(?<![^\s=,]){re.escape(word[:_LONGEST_QUOTE])}(?![^\s=,])", quote)
            column = found.start() if found else None
        if column is not None and column < len(quote):
            parts.append("    " + " " * column + "^" * len(word))
        return "\n".join([*parts, advice] if advice else parts)

    def error(self, problem: str, word: str = "", advice: str = "") -> VGDLError:
        error = VGDLError(self.message(problem, word, advice))
        error.line_number = self.number
        return error

    def unknown(self, what: str, word: str, valid: Iterable[str], advice: str = "") -> VGDLError:
        advice = translation(what, word) or advice or suggestion(word, valid)
        return self.error(f"unknown {what} {word[:_LONGEST_QUOTE]!r}", word, advice)

    def unknown_term(self, what: str, word: str, valid: Iterable[str]) -> VGDLError:
        """For a class, effect or termination. Many look alike and do something else, so only a slip is corrected."""
        if meant := meant_word(word, valid):
            return self.unknown(what, word, valid, f"Did you mean {meant!r}?")
        advice = f"GVGAI has no such {what}; it may come from a fork of GVGAI or of py-vgdl."
        return self.unknown(what, word, valid, f"{advice} docs/vgdl-reference.md lists ours.")

    def sides(self) -> tuple[list[str], list[str]]:
        """The tokens before and after the '>'."""
        tokens = self.tokens
        if tokens.count(">") != 1 or tokens[0] == ">":
            raise self.error("expected a name, then one '>' with a space on each side", advice=self.arrow_advice())
        arrow = tokens.index(">")
        return tokens[:arrow], tokens[arrow + 1 :]

    def arrow_advice(self) -> str:
        is_tight = self.text.count(">") == 1 and ">" not in self.tokens
        return f"The spaces are optional in {DIALECT}; hyperheur plays GVGAI's." if is_tight else ""

    def flat_children(self) -> Iterator[Line]:
        """The lines of a section in which nothing nests."""
        for child in self.children:
            if child.children:
                raise child.children[0].error(
                    "this line is indented further than the one above, so GVGAI would ignore it",
                    advice=f"Line it up with its neighbours; {TAB_RULE}.",
                )
            yield child


def read_outline(source: Source) -> Line:
    """The game line, with every other line nested under it."""
    lineage: list[Line] = []
    for count, line in enumerate(meaningful_lines(source)):
        if count >= _MAX_LINES or len(line.text) > _MAX_LINE_LENGTH:
            raise line.error(f"over the limit of {_MAX_LINES:,} lines of {_MAX_LINE_LENGTH:,} characters")
        if not lineage and line.tokens[0] == "GameSpace":
            raise line.error(
                "this is a GameSpace file, a family of games for GVGAI's game design track, which is not supported",
                "GameSpace",
                "To play one of them, start with 'BasicGame', put in a value for each parameter and drop ParameterSet.",
            )
        if not lineage and line.tokens[0] != "BasicGame":
            raise line.error(
                "a game starts with 'BasicGame'", line.tokens[0], "If this file is a level, give it as the level."
            )
        while lineage and lineage[-1].indentation >= line.indentation:
            if len(lineage) == 1:
                raise line.error(f"every line after 'BasicGame' must be indented under it; {TAB_RULE}")
            lineage.pop()
        if lineage:
            lineage[-1].children.append(line)
        lineage.append(line)
        if len(lineage) > MAX_NESTING + 2:
            raise line.error(f"nested deeper than the limit of {MAX_NESTING} levels")
    if not lineage:
        raise VGDLError(f"{source.name}: the game file is empty")
    return lineage[0]


def meaningful_lines(source: Source) -> Iterator[Line]:
    for number, text in enumerate(source.text.split("\n"), start=1):
        code = text.partition("#")[0].rstrip()
        if code:
            yield Line(source.name, number, code)
