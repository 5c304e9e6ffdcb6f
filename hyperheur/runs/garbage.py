"""Keeping Python's garbage collector away from an agent's clock."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_COLLECTIONS = 5.0  # so that full collections take about 1% of the time
_USUAL_THRESHOLD, _OBJECTS_LOADED = 2000, 300_000
_last_collection = time.monotonic()


@contextmanager
def _collecting_after(young_objects: int) -> Iterator[None]:
    earlier, *older = gc.get_threshold()
    gc.set_threshold(young_objects, *older)
    try:
        yield
    finally:
        gc.set_threshold(earlier, *older)


@contextmanager
def rare_garbage_collections() -> Iterator[None]:
    """Loading makes many objects and little garbage."""
    with _collecting_after(_OBJECTS_LOADED):
        yield


@contextmanager
def short_garbage_collections() -> Iterator[None]:
    """A full collection over the loaded libraries takes long enough to disqualify, so set them aside."""
    gc.freeze()
    try:
        with _collecting_after(min(gc.get_threshold()[0], _USUAL_THRESHOLD)):
            yield
    finally:
        gc.unfreeze()


def collect_if_due() -> None:
    """Freezing resets the collector's counts, so between games it would never make a full collection by itself."""
    global _last_collection
    if time.monotonic() - _last_collection >= _SECONDS_BETWEEN_COLLECTIONS:
        gc.collect()
        _last_collection = time.monotonic()
