"""A priority queue in the caller's memory: the lowest rank first, then the highest value, then the oldest."""

from typing import Annotated, Any

from hyperheur.compiling.intrinsics import record_at
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.compiling.record_types import record, record_type

PLACE = record(value="f8", rank="i4", item="i4")
RANKING = record(places="i8", count="i8")
Place = Annotated[Any, record_type(PLACE)]
Ranking = Annotated[Any, record_type(RANKING)]

_place_at, _PLACE_SIZE = record_at(Place), PLACE.itemsize


@inlined
def _place(ranking: Ranking, index: int) -> Place:
    return _place_at(ranking.places + index * _PLACE_SIZE)


@inlined
def _order(place: Place) -> tuple[int, float, int]:
    return int(place.rank), -place.value, int(place.item)


@inlined
def _put(place: Place, order: tuple[int, float, int]) -> None:
    place.rank, place.value, place.item = order[0], -order[1], order[2]


@kernel
def push(ranking: Ranking, item: int, rank: int, value: float) -> None:
    index, order = int(ranking.count), (rank, -value, item)
    ranking.count += 1
    while index and order < _order(_place(ranking, (index - 1) >> 1)):
        _put(_place(ranking, index), _order(_place(ranking, (index - 1) >> 1)))
        index = (index - 1) >> 1
    _put(_place(ranking, index), order)


@kernel
def pop(ranking: Ranking) -> int:
    first = int(_place(ranking, 0).item)
    ranking.count -= 1
    index, order = 0, _order(_place(ranking, ranking.count))
    while 2 * index + 1 < ranking.count:
        child = 2 * index + 1
        child += child + 1 < ranking.count and _order(_place(ranking, child + 1)) < _order(_place(ranking, child))
        if order < _order(_place(ranking, child)):
            break
        _put(_place(ranking, index), _order(_place(ranking, child)))
        index = child
    _put(_place(ranking, index), order)
    return first
