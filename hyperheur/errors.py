"""The errors that bad input raises, and the help that goes with them."""

import difflib
from collections.abc import Iterable


class HyperheurError(Exception):
    """A problem that the user can fix; the message says what and where."""


def suggestion(word: str, valid: Iterable[str]) -> str:
    """Point at the nearest valid word, or list them when none is near."""
    by_lower_case = {name.lower(): name for name in valid}
    nearest = difflib.get_close_matches(word[:100].lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    names = sorted(by_lower_case.values())
    return f"Choose from: {', '.join(names)}." if names else ""
