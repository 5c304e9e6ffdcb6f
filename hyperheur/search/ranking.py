"""A priority queue in the caller's memory: the lowest rank first, then the highest value, then the oldest.

One that `is_by_value` puts the value before the rank.
"""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import bits_of, record_at
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.compiling.record_types import record, record_type

# The rank, the value and the item, packed into two numbers that sort as they do.
PLACE = record(high="i8", low="i8")
RANKING = record(places="i8", count="i8", is_by_value="?")
Place = Annotated[Any, record_type(PLACE)]
Ranking = Annotated[Any, record_type(RANKING)]
Order = tuple[int, int]

_place_at, _PLACE_SIZE = record_at(Place), PLACE.itemsize
_ITEM_BITS, _RANK_BITS = 32, 16
_MAGNITUDE = (1 << 63) - 1
_KEPT_HIGH = 64 - _RANK_BITS  # bits of the value, under the rank


@inlined
def _place(ranking: Ranking, index: int) -> Place:
    return _place_at(ranking.places + index * _PLACE_SIZE)


@inlined
def _order(ranking: Ranking, item: int, rank: int, value: float) -> Order:
    bits = bits_of(0.0 - value)
    falling = bits ^ (bits >> 63 & _MAGNITUDE)  # The bits of negative reals sort backwards.
    if ranking.is_by_value:
        return falling, rank << _ITEM_BITS | item
    high = (rank << _KEPT_HIGH) + (falling >> _RANK_BITS) + (1 << _KEPT_HIGH - 1)
    return high, (falling & (1 << _RANK_BITS) - 1) << _ITEM_BITS | item


@inlined
def _order_at(ranking: Ranking, index: int) -> Order:
    return _place(ranking, index).high, _place(ranking, index).low


@inlined
def _precedes(one: Order, other: Order) -> bool:
    """With no branch, since it would be mispredicted half of the time."""
    return (one[0] < other[0]) | ((one[0] == other[0]) & (one[1] < other[1]))


@inlined
def _put(ranking: Ranking, index: int, order: Order) -> None:
    _place(ranking, index).high, _place(ranking, index).low = order


@kernel
def push(ranking: Ranking, item: int, rank: int, value: float) -> None:
    index, order = int(ranking.count), _order(ranking, item, rank, value)
    ranking.count += 1
    while index and _precedes(order, _order_at(ranking, (index - 1) >> 1)):
        _put(ranking, index, _order_at(ranking, (index - 1) >> 1))
        index = (index - 1) >> 1
    _put(ranking, index, order)


@inlined
def first_rank(ranking: Ranking) -> int:
    high, low = _order_at(ranking, 0)
    return low >> _ITEM_BITS if ranking.is_by_value else high >> _KEPT_HIGH


@kernel
def pop(ranking: Ranking) -> int:
    first = _order_at(ranking, 0)[1] & (1 << _ITEM_BITS) - 1
    ranking.count -= 1
    index, order = 0, _order_at(ranking, ranking.count)
    while 2 * index + 1 < ranking.count:
        child = 2 * index + 1
        child += (child + 1 < ranking.count) & _precedes(_order_at(ranking, child + 1), _order_at(ranking, child))
        if _precedes(order, _order_at(ranking, child)):
            break
        _put(ranking, index, _order_at(ranking, child))
        index = child
    _put(ranking, index, order)
    return first
