"""The package's one way of compiling with Numba. A function's annotations are its machine signature."""

import ctypes
import inspect
import mmap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, wraps
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable

from hyperheur.compiling.backend import cached_cfunc, emit_call, emit_propagating_call, lower_kernel
from hyperheur.compiling.cache import cache_for
from hyperheur.errors import HyperheurError

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}
_CTYPES: dict[Any, Any] = {types.int64: ctypes.c_int64, types.float64: ctypes.c_double, types.void: None}


def machine_type(annotation: Any) -> Any:
    """Numba's type for an annotation; a record is written `Annotated[Any, its dtype's Numba type]`."""
    if get_origin(annotation) is Annotated:
        base, mark, *_ = get_args(annotation)
        return mark if isinstance(mark, types.Type) else machine_type(base)
    if get_origin(annotation) is tuple:
        return types.Tuple([machine_type(item) for item in get_args(annotation)])
    return _SCALARS[annotation]


@cache
def signature_of(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    try:
        result, *parameters = (
            machine_type(hints[name]) for name in ("return", *inspect.signature(function).parameters)
        )
    except KeyError:
        raise refusal(function, "needs its result and every parameter annotated, as int, float, bool or View") from None
    return result(*parameters)


def place_of(function: Callable[..., Any]) -> str:
    code = function.__code__
    return f"{code.co_filename}:{code.co_firstlineno}: {function.__name__!r}"


def refusal(function: Callable[..., Any], problem: str) -> HyperheurError:
    return HyperheurError(f"{place_of(function)} {problem}")


@dataclass(frozen=True)
class Guard:
    """Marks a parameter that users' code may get wrong. `check` is a kernel of the first argument and this one."""

    check: Callable[..., None]


@dataclass(frozen=True)
class _Options:
    inline: bool | None  # None leaves it to LLVM
    is_users: bool


_KERNELS: dict[Callable[..., Any], _Options] = {}
_being_lowered: list[_Options] = []


@cache
def _lowered(function: Callable[..., Any]) -> Any:
    options = _KERNELS[function]
    _being_lowered.append(options)
    try:
        return lower_kernel(function, signature_of(function), bool(options.inline), options.is_users)
    finally:
        _being_lowered.pop()


def call_kernel(context: Any, builder: Any, function: Callable[..., Any], args: Any) -> tuple[Any, Any]:
    """Emit a call; returns Numba's status, which says whether it raised, and the result."""
    return emit_call(context, builder, _lowered(function), args)


def _guards(function: Callable[..., Any]) -> list[tuple[int, Guard]]:
    hints = get_type_hints(function, include_extras=True)
    marks = [get_args(hints[name]) for name in inspect.signature(function).parameters]
    return [(place, mark) for place, each in enumerate(marks) for mark in each if isinstance(mark, Guard)]


def kernel[Function: Callable[..., Any]](
    function: Function, inline: bool | None = None, is_users: bool = False
) -> Function:
    """Let compiled code call a function. It is compiled once, for its annotations.

    A user's has its indices checked, its loops limited, and the guards of the kernels that it calls applied.
    """
    _KERNELS[function] = _Options(inline, is_users)

    @wraps(function)
    def declared(*args: Any) -> Any:
        return signature_of(function)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for place, guard in _guards(function) if _being_lowered and _being_lowered[-1].is_users else ():
            emit_propagating_call(context, builder, _lowered(guard.check), [args[0], args[place]])
        return emit_propagating_call(context, builder, _lowered(function), args, stays_a_call=inline is False)

    type_callable(function)(lambda context: declared)
    lower_builtin(function, types.VarArg(types.Any))(generate)
    return function


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is small and hot enough to be copied into every caller."""
    return kernel(function, inline=True)


def outlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is never copied into its caller, whose usual path then has the registers to itself."""
    return kernel(function, inline=False)


class Entry:
    """A compiled function that Python can call and kernels can call by address, compiled or loaded on first use.

    Records are passed as addresses. The call holds the GIL except where it asks `must_stop`, which no tick does.
    """

    def __init__(self, function: Callable[..., Any], signature: Any = None, is_users: bool = False) -> None:
        self.function, self._is_users = function, is_users
        self.signature = signature or signature_of(function)

    @staticmethod
    def load_beside(*owners: type, but: Entry | None = None) -> None:
        """Load every entry that the modules of these classes define or import."""
        for owner in owners:
            for value in list(vars(inspect.getmodule(owner)).values()):
                if isinstance(value, Entry) and value is not but:
                    value.load()

    @cached_property
    def _cfunc(self) -> Any:
        with cache_for(self.function.__module__, self.function.__name__):
            return cached_cfunc(self.function, self.signature, self._is_users)

    def load(self) -> None:
        """Compile now, so that it does not happen while a clock runs."""
        self._cfunc  # noqa: B018

    @property
    def address(self) -> int:
        return int(self._cfunc.address)

    @cached_property
    def call(self) -> Callable[..., Any]:
        arguments = [_CTYPES.get(argument, ctypes.c_void_p) for argument in self.signature.args]
        return ctypes.PYFUNCTYPE(_CTYPES[self.signature.return_type], *arguments)(self.address)


class Block:
    """A zeroed record, or a run of them, at a fixed address. Its pages take no memory until they are written."""

    def __init__(self, dtype: np.dtype[np.void], count: int = 1) -> None:
        size = dtype.itemsize * count
        # A private mapping, so that a forked child gets its own copy.
        try:
            mapping = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        except OSError as error:
            raise HyperheurError(f"cannot reserve {size >> 20} MB of address space: {error.strerror}") from error
        memory = np.frombuffer(mapping, dtype)
        self.record: Any = memory[0]
        self.address: int = memory.ctypes.data
        self.bytes = memoryview(mapping)

    def field(self, name: str) -> Any:
        """A number of the first record, whose `value` is several times quicker to read and write than through NumPy."""
        dtype, offset = self.record.dtype.fields[name]
        return np.ctypeslib.as_ctypes_type(dtype).from_buffer(self.bytes, offset)


def pointer_to(memory: Any) -> Any:
    """An entry's argument for a writable array or buffer. `array.ctypes` takes several times as long."""
    return ctypes.byref(ctypes.c_char.from_buffer(memory))
