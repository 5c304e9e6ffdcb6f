"""A priority queue in the caller's memory: the lowest rank first, then the highest value, then the oldest.

One that `is_by_value` puts the value before the rank.
"""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import record_at
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.compiling.record_types import record, record_type

PLACE = record(value="f8", rank="i4", item="i4")
RANKING = record(places="i8", count="i8", is_by_value="?")
Place = Annotated[Any, record_type(PLACE)]
Ranking = Annotated[Any, record_type(RANKING)]
Order = tuple[int, float, int, int]

_place_at, _PLACE_SIZE = record_at(Place), PLACE.itemsize


@inlined
def _place(ranking: Ranking, index: int) -> Place:
    return _place_at(ranking.places + index * _PLACE_SIZE)


@inlined
def _order(ranking: Ranking, place: Place) -> Order:
    return 0 if ranking.is_by_value else int(place.rank), -place.value, int(place.rank), int(place.item)


@inlined
def _order_at(ranking: Ranking, index: int) -> Order:
    return _order(ranking, _place(ranking, index))


@inlined
def _put(place: Place, order: Order) -> None:
    place.value, place.rank, place.item = -order[1], order[2], order[3]


@kernel
def push(ranking: Ranking, item: int, rank: int, value: float) -> None:
    index, order = int(ranking.count), (0 if ranking.is_by_value else rank, -value, rank, item)
    ranking.count += 1
    while index and order < _order_at(ranking, (index - 1) >> 1):
        _put(_place(ranking, index), _order_at(ranking, (index - 1) >> 1))
        index = (index - 1) >> 1
    _put(_place(ranking, index), order)


@inlined
def first_rank(ranking: Ranking) -> int:
    return int(_place(ranking, 0).rank)


@kernel
def pop(ranking: Ranking) -> int:
    first = int(_place(ranking, 0).item)
    ranking.count -= 1
    index, order = 0, _order_at(ranking, ranking.count)
    while 2 * index + 1 < ranking.count:
        child = 2 * index + 1
        child += child + 1 < ranking.count and _order_at(ranking, child + 1) < _order_at(ranking, child)
        if order < _order_at(ranking, child):
            break
        _put(_place(ranking, index), _order_at(ranking, child))
        index = child
    _put(_place(ranking, index), order)
    return first
