"""NumPy records as Numba types, made for speed.

Their arrays take no negative index. Numba would wrap one round, which costs time at each access and hides a stray NONE
even from its bounds checks. And LLVM is told that different fields never overlap each other or an array, so that it can
keep one in a register while another is written.
"""

import operator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import (
    lower_builtin,
    lower_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

_CACHE_LINE, _LARGE = 64, 1 << 22


def record(**fields: Any) -> np.dtype[np.void]:
    """Large fields start on a cache line, so that the sprites in them span as few lines as they can."""
    formats, offsets, size = [np.dtype(each) for each in fields.values()], [], 0
    steps = [_CACHE_LINE if each.itemsize >= _LARGE else each.alignment for each in formats]
    for each, step in zip(formats, steps, strict=True):
        offsets.append(size + -size % step)
        size = offsets[-1] + each.itemsize
    layout = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size + -size % max(steps)}
    return np.dtype(layout, align=True)  # type: ignore[call-overload]


class _Record(types.Record):
    def __repr__(self) -> str:
        # Numba formats the types of every expression, and the usual text runs to pages.
        return f"Record({next(iter(self.fields))}, ...)"


class _Table(types.NestedArray):
    """An array inside a record."""


class _List(_Record):
    """A record of `count` and `items`, whose items read as an array of that length."""

    def typeof(self, key: str) -> Any:
        stored = super().typeof(key)
        return types.Array(stored.dtype, 1, "C") if key == "items" else stored


class _Overlay(_Record):
    """A record in memory that at other times holds a different one, so that its fields may overlap any."""


class _OverlayTable(_Table):
    """An array inside an overlay."""


register_model(_OverlayTable)(models.NestedArrayModel)
register_model(_Overlay)(models.RecordModel)
register_model(_Record)(models.RecordModel)
register_model(_List)(models.RecordModel)
register_model(_Table)(models.NestedArrayModel)


def list_type(dtype: np.dtype[Any]) -> Any:
    return record_type(dtype, _List)


def overlay_type(dtype: np.dtype[Any]) -> Any:
    return record_type(dtype, _Overlay)


def record_type(dtype: np.dtype[Any], kind: type[_Record] = _Record) -> Any:
    if dtype.fields:
        inner = _Overlay if kind is _Overlay else _Record
        fields = [
            (name, {"type": record_type(each[0], inner), "offset": each[1]}) for name, each in dtype.fields.items()
        ]
        return kind(fields, dtype.itemsize, True)
    table = _OverlayTable if kind is _Overlay else _Table
    return table(record_type(dtype.base), dtype.shape) if dtype.ndim else numba.from_dtype(dtype)


def _field_pointer(context: Any, builder: Any, kind: _Record, record: Any, name: str) -> Any:
    field = kind.typeof(name)
    stored = context.get_data_type(field.dtype if isinstance(field, types.NestedArray) else field)
    return cgutils.get_record_member(builder, record, kind.offset(name), stored)


def _tag(builder: Any, access: Any, label: str) -> Any:
    """Type-based alias analysis: accesses with different labels never overlap."""
    module, start = builder.module, cgutils.intp_t(0)
    field = module.add_metadata([label, module.add_metadata(["fields"]), start])
    access.set_metadata("tbaa", module.add_metadata([field, field, start]))
    return access


def _tag_field(builder: Any, access: Any, kind: _Record, name: str) -> Any:
    """Fields of one name and offset share a label, so one record may show part of another."""
    return access if isinstance(kind, _Overlay) else _tag(builder, access, f"{name} at {kind.offset(name)}")


def _tag_item(builder: Any, access: Any, table: _Table) -> Any:
    return access if isinstance(table, _OverlayTable) else _tag(builder, access, f"an item of {table.dtype}")


@lower_getattr_generic(_Record)
def _get_field(context: Any, builder: Any, kind: _Record, record: Any, name: str) -> Any:
    field, pointer = kind.typeof(name), _field_pointer(context, builder, kind, record, name)
    if isinstance(field, types.Record):
        return pointer
    if isinstance(field, types.NestedArray):
        return _array(context, builder, field, pointer, [cgutils.intp_t(side) for side in field.shape], field.strides)
    return context.data_model_manager[field].from_data(builder, _tag_field(builder, builder.load(pointer), kind, name))


@lower_setattr_generic(_Record)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    field, pointer = kind.typeof(name), _field_pointer(context, builder, kind, args[0], name)
    value = context.data_model_manager[field].as_data(builder, context.cast(builder, args[1], given, field))
    store = builder.store(value, pointer)
    if not isinstance(field, types.Record):
        _tag_field(builder, store, kind, name)


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], strides: tuple[int, ...]) -> Any:
    array, steps = context.make_array(kind)(context, builder), [cgutils.intp_t(stride) for stride in strides]
    context.populate_array(array, data=data, shape=shape, strides=steps, itemsize=steps[-1], meminfo=None)
    return array._getvalue()


@lower_getattr(_List, "items")
def _get_items(context: Any, builder: Any, kind: Any, record: Any) -> Any:
    stored = kind.fields["items"].type
    count = builder.load(cgutils.get_record_member(builder, record, kind.offset("count"), cgutils.intp_t))
    room = cgutils.intp_t(stored.shape[0])
    data = cgutils.get_record_member(builder, record, kind.offset("items"), context.get_data_type(stored.dtype))
    length = builder.select(builder.icmp_unsigned("<", count, room), count, room)
    return _array(context, builder, kind.typeof("items"), data, [length], stored.strides)


def _item_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    is_single = isinstance(signature.args[1], types.Integer)
    kinds, indices = (
        ([signature.args[1]], [args[1]]) if is_single else (signature.args[1], cgutils.unpack_tuple(builder, args[1]))
    )
    place = cgutils.intp_t(0)
    for kind, given, side in zip(kinds, indices, map(cgutils.intp_t, table.shape), strict=True):
        index = context.cast(builder, given, kind, types.intp)
        if context.enable_boundscheck:
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, side)):
                context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
        place = builder.add(builder.mul(place, side), index)
    return builder.gep(context.make_array(table)(context, builder, args[0]).data, [place], inbounds=True)


@lower_builtin(operator.getitem, _Table, types.BaseTuple)
@lower_builtin(operator.getitem, _Table, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, pointer = signature.args[0], _item_pointer(context, builder, signature, args)
    if isinstance(table.dtype, types.Number):
        return _tag_item(builder, builder.load(pointer), table)
    return context.unpack_value(builder, table.dtype, pointer)


@lower_builtin(operator.setitem, _Table, types.BaseTuple, types.Any)
@lower_builtin(operator.setitem, _Table, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    value = context.cast(builder, args[2], signature.args[2], table.dtype)
    pointer = _item_pointer(context, builder, signature, args)
    if isinstance(table.dtype, types.Number):
        _tag_item(builder, builder.store(value, pointer), table)
    else:
        context.pack_value(builder, table.dtype, value, pointer)
    return context.get_dummy_value()
