"""`java.util.Random`, draw for draw, on the world's own seed."""

from hyperheur.compiling.bits import wrapped_product
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import World

_MULTIPLIER = 0x5DEECE66D
_MASK = (1 << 48) - 1
_SPARE_SALT = 0x3C6EF372FE94


@inlined
def seeded_generators(seed: int) -> tuple[int, int]:
    """The states of the seeded generator and of the spare one."""
    return (seed ^ _MULTIPLIER) & _MASK, (seed ^ _SPARE_SALT) & _MASK


@inlined
def reseed(world: World, seed: int) -> None:
    world.random, world.spare_random = seeded_generators(seed)


@inlined
def _successor(seed: int) -> int:
    return (wrapped_product(seed, _MULTIPLIER) + 11) & _MASK


@inlined
def _next_bits(world: World, count: int) -> int:
    world.random = _successor(world.random)
    return int(world.random >> (48 - count))


@inlined
def next_int(world: World, bound: int) -> int:
    bits = _next_bits(world, 31)
    if bound & (bound - 1) == 0:
        return (bound * bits) >> 31
    while bits - bits % bound + bound - 1 >= 1 << 31:
        bits = _next_bits(world, 31)
    return bits % bound


@inlined
def next_float(world: World) -> float:
    return _next_bits(world, 24) / (1 << 24)


@inlined
def next_double(world: World) -> float:
    high = _next_bits(world, 26)
    return ((high << 27) + _next_bits(world, 27)) / (1 << 53)


@kernel
def spare_double(world: World) -> float:
    """A draw that Java leaves unseeded; it does not disturb the seeded ones."""
    world.spare_random = _successor(world.spare_random)
    return float(world.spare_random / (1 << 48))
