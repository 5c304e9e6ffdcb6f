"""Weighted sums of cached columns, in one call and with no arrays in between."""

import ctypes
import struct
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.intrinsics import record_at
from hyperheur.compiling.jit import Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.trees.tree import MAX_NODES

Array = np.ndarray[Any, np.dtype[np.float32]]
# The caller's memory is only as large as it needs.
Column = Annotated[Any, record_type(record(values=("f4", 1 << 28)))]
Terms = Annotated[Any, record_type(record(items=(record(column="i8", weight="f8"), MAX_NODES)))]
_column_at, _TERM = record_at(Column), struct.Struct("qd")


def weighted_sum(terms: Sequence[tuple[float, Array | None]], rows: int) -> Array:
    """Of weights and their columns. None stands for a column of zeros."""
    total = np.zeros(rows, np.float32)
    packed = [_TERM.pack(_address(column), weight) for weight, column in terms if column is not None]
    _add_terms.call(_address(total), rows, b"".join(packed), len(packed))
    return total


def _address(column: Array) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(column))


@Entry
def _add_terms(total: Column, rows: int, terms: Terms, count: int) -> None:
    for index in range(count):
        column, weight = _column_at(terms.items[index].column), np.float32(terms.items[index].weight)
        for row in range(rows):
            total.values[row] += weight * column.values[row]
