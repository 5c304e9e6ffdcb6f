"""The package's one way of compiling with Numba. A function's annotations are its machine signature."""

import ctypes
import inspect
import mmap
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from hyperheur.engine.cache import cache_for

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Without reference counting, a record is a bare pointer and nothing allocates.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}
_CTYPES = {types.int64: ctypes.c_int64, types.float64: ctypes.c_double, types.void: None}


def machine_type(annotation: Any) -> Any:
    """Numba's type for an annotation; a record is written `Annotated[Any, its dtype's Numba type]`."""
    if get_origin(annotation) is Annotated:
        base, mark, *_ = get_args(annotation)
        return mark if isinstance(mark, types.Type) else machine_type(base)
    if get_origin(annotation) is tuple:
        return types.Tuple([machine_type(item) for item in get_args(annotation)])
    return _SCALARS[annotation]


def signature_of(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    return machine_type(hints["return"])(*(machine_type(hints[name]) for name in inspect.signature(function).parameters))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Compiled once, for its annotations, where a plain dispatcher compiles again for each width of integer."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        if not self.overloads:
            self.compile(signature_of(self.py_func))
            self.disable_compile()
        return super().get_call_template(args, kws)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.py_func.__name__} can be called from compiled code only")


def kernel(function: _Function) -> _Function:
    """A function for other compiled functions to call."""
    return cast(_Function, _Kernel(function, targetoptions={**_OPTIONS, "no_cfunc_wrapper": True}))


def inlined(function: _Function) -> _Function:
    """A kernel that is small and hot enough to be copied into every caller."""
    options = {**_OPTIONS, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(_Function, _Kernel(function, targetoptions=options))


class Entry:
    """A compiled function that Python can call and kernels can call by address, compiled or loaded on first use.

    Records are passed as addresses. The call holds the GIL, so scratch space needs no lock within it.
    """

    def __init__(self, function: Callable[..., Any], signature: Any = None) -> None:
        self.function = function
        self.signature = signature or signature_of(function)

    @cached_property
    def _cfunc(self) -> Any:
        options = {name: value for name, value in _OPTIONS.items() if name != "no_cpython_wrapper"}
        with cache_for(self.function.__module__, self.function.__name__):
            return numba.cfunc(self.signature, cache=True, **options)(self.function)

    @property
    def address(self) -> int:
        return int(self._cfunc.address)

    @cached_property
    def call(self) -> Callable[..., Any]:
        arguments = [_CTYPES.get(argument, ctypes.c_void_p) for argument in self.signature.args]
        return ctypes.PYFUNCTYPE(_CTYPES[self.signature.return_type], *arguments)(self.address)


class Block:
    """A zeroed record at a fixed address. Its pages take no memory until they are written."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        # A private mapping, so that a forked child gets its own copy.
        memory = np.frombuffer(mmap.mmap(-1, dtype.itemsize, access=mmap.ACCESS_COPY), dtype)
        self.record: Any = memory[0]
        self.address: int = memory.ctypes.data


def record_at(annotation: Any) -> Callable[[int], Any]:
    """A compiled function that reads an address as a record."""
    record_type = machine_type(annotation)

    def typed(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(record_type))

        return record_type(types.int64), generate

    return cast(Callable[[int], Any], intrinsic(typed))


def switch(kernels: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """A compiled function of (n, *args) that calls the n-th kernel. The kernels share one signature."""

    def typed(typing_context: Any, choice: Any, *args: Any) -> Any:
        shared = signature_of(cast(Any, kernels[0]).py_func)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = cgutils.alloca_once(builder, context.get_value_type(shared.return_type), zfill=True)
            done = builder.append_basic_block()
            jump = builder.switch(values[0], done)
            for number, member in enumerate(kernels):
                jump.add_case(number, case := builder.append_basic_block())
                builder.position_at_end(case)
                member_type = typing_context.resolve_value_type(member)
                call = context.get_function(member_type, member_type.get_call_type(typing_context, shared.args, {}))
                builder.store(call(builder, cgutils.unpack_tuple(builder, values[1])), result)
                builder.branch(done)
            builder.position_at_end(done)
            return builder.load(result)

        return shared.return_type(types.int64, types.StarArgTuple.from_types(shared.args)), generate

    return cast(Callable[..., Any], intrinsic(typed))


@intrinsic  # type: ignore[untyped-decorator]
def call_at(typing_context: Any, address: Any, *args: Any) -> Any:
    """Call an `Entry` that returns nothing by its address, so that the caller holds no copy of it."""
    widened = [types.int64 if isinstance(argument, types.Integer) else argument for argument in args]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = cgutils.unpack_tuple(builder, values[1])
        function_type = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], function_type.as_pointer()), arguments)
        return context.get_dummy_value()

    return types.void(types.int64, types.StarArgTuple.from_types(widened)), generate


@intrinsic  # type: ignore[untyped-decorator]
def address_of(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], ir.IntType(64))

    return types.int64(record), generate


@intrinsic  # type: ignore[untyped-decorator]
def copy_bytes(typing_context: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, start = (builder.inttoptr(address, cgutils.voidptr_t) for address in args[:2])
        cgutils.raw_memcpy(builder, to, start, args[2], 1)
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def trunc(typing_context: Any, number: Any) -> Any:
    """Java's (int) cast: toward zero, saturating, and 0 for NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(ir.IntType(32), [ir.DoubleType()])
        cast_function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.fptosi.sat.i32.f64")
        return builder.sext(builder.call(cast_function, args), ir.IntType(64))

    return types.int64(types.float64), generate
