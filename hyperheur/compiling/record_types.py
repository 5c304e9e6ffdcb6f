"""NumPy records as Numba types, with arrays that take no negative index.

Numba would wrap one round, which costs time at each access and hides a stray NONE even from its bounds checks.
"""

import operator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_getattr, models, register_model


def record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


class _Record(types.Record):
    def __repr__(self) -> str:
        # Numba formats the types of every expression, and the usual text runs to pages.
        return f"Record({next(iter(self.fields))}, ...)"


class _Table(types.NestedArray):
    """A one-dimensional array inside a record."""


class _List(_Record):
    """A record of `count` and `items`, whose items read as an array of that length."""

    def typeof(self, key: str) -> Any:
        stored = super().typeof(key)
        return types.Array(stored.dtype, 1, "C") if key == "items" else stored


register_model(_Record)(models.RecordModel)
register_model(_List)(models.RecordModel)
register_model(_Table)(models.NestedArrayModel)


def list_type(dtype: np.dtype[Any]) -> Any:
    return record_type(dtype, _List)


def record_type(dtype: np.dtype[Any], kind: type[_Record] = _Record) -> Any:
    if dtype.fields:
        fields = [(name, {"type": record_type(field[0]), "offset": field[1]}) for name, field in dtype.fields.items()]
        return kind(fields, dtype.itemsize, True)
    return _Table(record_type(dtype.base), dtype.shape) if dtype.ndim == 1 else numba.from_dtype(dtype)


@lower_getattr(_List, "items")
def _get_items(context: Any, builder: Any, kind: Any, record: Any) -> Any:
    stored = kind.fields["items"].type
    count = builder.load(cgutils.get_record_member(builder, record, kind.offset("count"), cgutils.intp_t))
    room, size = cgutils.intp_t(stored.shape[0]), cgutils.intp_t(stored.strides[0])
    array = context.make_array(kind.typeof("items"))(context, builder)
    context.populate_array(
        array,
        data=cgutils.get_record_member(builder, record, kind.offset("items"), context.get_data_type(stored.dtype)),
        shape=[builder.select(builder.icmp_unsigned("<", count, room), count, room)],
        strides=[size],
        itemsize=size,
        meminfo=None,
    )
    return array._getvalue()


def _item_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, index.type(table.shape[0]))):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    return builder.gep(context.make_array(table)(context, builder, args[0]).data, [index], inbounds=True)


@lower_builtin(operator.getitem, _Table, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.unpack_value(builder, signature.args[0].dtype, _item_pointer(context, builder, signature, args))


@lower_builtin(operator.setitem, _Table, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    item_type = signature.args[0].dtype
    value = context.cast(builder, args[2], signature.args[2], item_type)
    context.pack_value(builder, item_type, value, _item_pointer(context, builder, signature, args))
    return context.get_dummy_value()
