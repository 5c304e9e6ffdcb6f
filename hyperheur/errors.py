"""The errors that bad input raises, and the help that goes with them."""

import difflib
import traceback
from collections.abc import Iterable

USER_MODULE_PREFIX = "hyperheur_user_"


class HyperheurError(Exception):
    """A problem that the user can fix; the message says what and where."""


class OutsideFault(HyperheurError):
    """Something other than the agent spoilt a game."""


class GameWarning(UserWarning):
    """A lesser mistake in a game or level, which loads as it does in Java."""


class Overdue(BaseException):
    """Ends a turn that has taken far too long. Like Ctrl-C, it passes through `except Exception`."""


def suggestion(word: str, valid: Iterable[str]) -> str:
    """Point at the nearest valid word, or list them when none is near."""
    by_lower_case = {name.lower(): name for name in valid}
    nearest = difflib.get_close_matches(word[:100].lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    names = sorted(by_lower_case.values())
    return f"Choose from: {', '.join(names)}." if names else ""


def users_place(error: BaseException) -> str | None:
    """The last file and line of a user's code that an exception passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(f, line) for f, line in frames if f.f_globals.get("__name__", "").startswith(USER_MODULE_PREFIX)]
    return f"{own[-1][0].f_code.co_filename}:{own[-1][1]}" if own else None
