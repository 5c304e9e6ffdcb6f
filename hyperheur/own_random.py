"""DEAP and users' code draw from the global generators, so each evolution and each agent swaps in its own."""

import random
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
from numpy.random import mtrand

_GLOBAL_STATE = threading.RLock()


@contextmanager
def drawing_from(generator: random.Random, bits: np.random.BitGenerator | None = None) -> Iterator[None]:
    """Within the block, `random` continues `generator`, and `np.random` continues `bits` if they are given.

    The caller's own sequences are left as they were.
    """
    with _GLOBAL_STATE:
        callers, callers_bits = random.getstate(), mtrand.get_bit_generator()
        random.setstate(generator.getstate())
        if bits:
            mtrand.set_bit_generator(bits)
        try:
            yield
        finally:
            generator.setstate(random.getstate())
            random.setstate(callers)
            if bits:
                mtrand.set_bit_generator(callers_bits)


def numpy_bits(*seeds: int) -> np.random.BitGenerator:
    return np.random.MT19937([seed % 2**64 for seed in seeds])


def seeded(seed: int) -> AbstractContextManager[None]:
    return drawing_from(random.Random(seed), numpy_bits(seed))
