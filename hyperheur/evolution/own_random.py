"""DEAP's operators draw from the global `random`, so each evolution swaps in a state of its own."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GLOBAL_STATE = threading.RLock()


@contextmanager
def drawing_from(generator: random.Random) -> Iterator[None]:
    """Within the block, `random` continues `generator`; the caller's own sequence is left as it was."""
    with _GLOBAL_STATE:
        callers = random.getstate()
        random.setstate(generator.getstate())
        try:
            yield
        finally:
            generator.setstate(random.getstate())
            random.setstate(callers)
