"""The package's one way of compiling with Numba. A function's annotations are its machine signature."""

import ctypes
import dis
import inspect
import mmap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, wraps
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numba import types
from numba.core import compiler
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from hyperheur.compiling.cache import cache_for
from hyperheur.compiling.loop_limit import LoopLimitingCompiler
from hyperheur.errors import HyperheurError

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Without reference counting, a record is a bare pointer and nothing allocates.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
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
    inline: bool
    is_users: bool


_KERNELS: dict[Callable[..., Any], _Options] = {}
_being_lowered: list[_Options] = []


class _LinkOnlyLibrary(JITCodeLibrary):
    """Holds a kernel's IR for entries to link. Numba would also optimise and assemble it, callees and all."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _lowered(function: Callable[..., Any]) -> Any:
    options, flags = _KERNELS[function], compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    # Numba's rewrites are slow. They make a `raise` work without allocating, and users' code may need others.
    flags.no_rewrites = not options.is_users and dis.opmap["RAISE_VARARGS"] not in function.__code__.co_code[::2]
    flags.nrt, flags.error_model = _OPTIONS["_nrt"], _OPTIONS["error_model"]
    flags.forceinline, flags.boundscheck = options.inline, options.is_users
    target, signature = cpu_target.target_context, signature_of(function)
    library = _LinkOnlyLibrary(target.codegen(), function.__name__)
    pipeline = LoopLimitingCompiler if options.is_users else compiler.Compiler
    _being_lowered.append(options)
    try:
        return compiler.compile_extra(
            cpu_target.typing_context,
            target,
            function,
            signature.args,
            signature.return_type,
            flags,
            {},
            library,
            pipeline,
        )
    finally:
        _being_lowered.pop()


def call_kernel(context: Any, builder: Any, function: Callable[..., Any], args: Any) -> tuple[Any, Any]:
    """Emit a call; returns Numba's status, which says whether it raised, and the result."""
    lowered, signature = _lowered(function), signature_of(function)
    context.add_linking_libs([lowered.library])
    callee = context.declare_function(builder.module, lowered.fndesc)
    return context.call_conv.call_function(builder, callee, signature.return_type, signature.args, args)


def _call(context: Any, builder: Any, function: Callable[..., Any], args: Any) -> Any:
    """Numba's own call zeroes two stack slots on entry to the caller, which a switch of many calls pays for each."""
    lowered, signature = _lowered(function), signature_of(function)
    context.add_linking_libs([lowered.library])
    callee = context.declare_function(builder.module, lowered.fndesc)
    with builder.goto_entry_block():
        result = builder.alloca(callee.args[0].type.pointee)
    arguments = context.get_arg_packer(signature.args).as_arguments(builder, args)
    status = builder.call(callee, [result, builder.function.args[1], *arguments])
    failed = builder.and_(*(builder.icmp_signed("!=", status, code) for code in (RETCODE_OK, RETCODE_NONE)))
    with builder.if_then(failed, likely=False):
        builder.ret(status)
    return context.get_returned_value(builder, signature.return_type, builder.load(result))


def _guards(function: Callable[..., Any]) -> list[tuple[int, Guard]]:
    hints = get_type_hints(function, include_extras=True)
    marks = [get_args(hints[name]) for name in inspect.signature(function).parameters]
    return [(place, mark) for place, each in enumerate(marks) for mark in each if isinstance(mark, Guard)]


def kernel(function: _Function, inline: bool = False, is_users: bool = False) -> _Function:
    """Let compiled code call a function. It is compiled once, for its annotations.

    A user's has its indices checked, its loops limited, and the guards of the kernels that it calls applied.
    """
    _KERNELS[function] = _Options(inline, is_users)

    @wraps(function)
    def declared(*args: Any) -> Any:
        return signature_of(function)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for place, guard in _guards(function) if _being_lowered and _being_lowered[-1].is_users else ():
            _call(context, builder, guard.check, [args[0], args[place]])
        return _call(context, builder, function, args)

    type_callable(function)(lambda context: declared)
    lower_builtin(function, types.VarArg(types.Any))(generate)
    return function


def inlined(function: _Function) -> _Function:
    """A kernel that is small and hot enough to be copied into every caller."""
    return kernel(function, inline=True)


class Entry:
    """A compiled function that Python can call and kernels can call by address, compiled or loaded on first use.

    Records are passed as addresses. The call holds the GIL except where it asks `must_stop`, which no tick does.
    """

    def __init__(self, function: Callable[..., Any], signature: Any = None, is_users: bool = False) -> None:
        self.function, self._is_users = function, is_users
        self.signature = signature or signature_of(function)

    @staticmethod
    def load_beside(*owners: type) -> None:
        """Load every entry that the modules of these classes define or import."""
        for owner in owners:
            for value in list(vars(inspect.getmodule(owner)).values()):
                if isinstance(value, Entry):
                    value.load()

    @cached_property
    def _cfunc(self) -> Any:
        with cache_for(self.function.__module__, self.function.__name__):
            compiled: Any = CFunc(self.function, (self.signature.args, self.signature.return_type), {}, _OPTIONS)
            compiled.enable_caching()
            if not self._is_users:
                # Before it loads anything, Numba would import all that it can compile, SciPy's BLAS included. That
                # takes a third of a second, and only a user's code may need the symbols that those imports define.
                compiled._cache.load_overload = compiled._cache._load_overload
            compiled.compile()
        return compiled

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
            memory = np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)
        except OSError as error:
            raise HyperheurError(f"cannot reserve {size >> 20} MB of address space: {error.strerror}") from error
        self.record: Any = memory[0]
        self.address: int = memory.ctypes.data
