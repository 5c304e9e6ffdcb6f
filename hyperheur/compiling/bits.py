"""Hashing, and drawing from a set of bits."""

import numpy as np

from hyperheur.compiling.intrinsics import bit_count, lowest_bit
from hyperheur.compiling.jit import inlined


@inlined
def wrapped_product(one: int, other: int) -> int:
    """Modulo 2**64. LLVM assumes that a signed product never overflows, and may miscompile one that does."""
    return int(np.int64(np.uint64(one) * np.uint64(other)))


@inlined
def scramble(number: int) -> int:
    """A 64-bit mix, for hashing and for turning a counter into seeds."""
    number = wrapped_product(number ^ ((number >> 32) & 0xFFFFFFFF), 0x2545F4914F6CDD1D)
    number = wrapped_product(number ^ ((number >> 29) & 0x7FFFFFFFF), 0x3F58476D1CE4E5B9)
    return number ^ ((number >> 32) & 0xFFFFFFFF)


@inlined
def random_member(bits: int, noise: int) -> int:
    """The position of one of the set bits, chosen by the low 32 bits of `noise`."""
    for _ in range(((noise & 0xFFFFFFFF) * bit_count(bits)) >> 32):
        bits &= bits - 1
    return int(lowest_bit(bits))
