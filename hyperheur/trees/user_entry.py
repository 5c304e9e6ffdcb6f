"""Calling a user's template or operator so that any fault in it becomes an error that names it."""

from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hyperheur.compiling.jit import Entry, call_kernel, place_of, signature_of
from hyperheur.compiling.python_api import emit_has_raised
from hyperheur.errors import HyperheurError
from hyperheur.model.guards import NOBODY


def user_entry(
    function: Callable[..., Any],
    signature: Any,
    check: Callable[..., None] | None = None,
    checked_places: Sequence[int] = (),
) -> Entry:
    """`signature` may have a view before the function's own parameters.

    After the function, `check` gets the arguments at `checked_places`; place -1 is the result.
    """

    def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
        values = list(zip(cgutils.unpack_tuple(builder, packed[0]), signature.args, strict=True))
        failed, done = builder.append_basic_block(), builder.append_basic_block()
        # The search goes on for a few steps after a fault, and NOBODY is a value that every member can take.
        answer = cgutils.alloca_once_value(builder, context.get_constant(types.float64, NOBODY))

        def attempt(kernel: Callable[..., Any], arguments: Sequence[tuple[Any, Any]]) -> tuple[Any, Any]:
            wanted = signature_of(kernel)
            cast = [context.cast(builder, *each, to) for each, to in zip(arguments, wanted.args, strict=True)]
            status, result = call_kernel(context, builder, kernel, cast)
            with builder.if_then(status.is_error, likely=False):
                _emit_raise(context, builder, status, function)
                builder.branch(failed)
            return result, wanted.return_type

        with builder.if_then(emit_has_raised(builder), likely=False):
            builder.branch(failed)
        result = attempt(function, values[len(values) - len(signature_of(function).args) :])
        if check:
            attempt(check, [[*values, result][place] for place in checked_places])
        if result[1] != types.void:
            builder.store(context.cast(builder, *result, types.float64), answer)
        builder.branch(done)

        builder.position_at_end(failed)
        if signature.return_type == types.void:  # It fills a list, which must be left empty.
            count = cgutils.get_record_member(builder, values[checked_places[-1]][0], 0, cgutils.intp_t)
            builder.store(cgutils.intp_t(0), count)
        builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value() if signature.return_type == types.void else builder.load(answer)

    @intrinsic
    def guarded(typing_context: Any, *args: Any) -> Any:
        return signature.return_type(types.StarArgTuple.from_types(signature.args)), generate

    return Entry(_forwarding(function, len(signature.args), guarded), signature, is_users=True)


def _forwarding(function: Callable[..., Any], arity: int, target: Any) -> Callable[..., Any]:
    """A function that calls `target`. It has the name and place of `function`, under which Numba caches it."""
    names, own = ", ".join(f"a{place}" for place in range(arity)), function.__code__
    code = compile(f"lambda {names}: target({names})", own.co_filename, "eval").co_consts[0]
    code = code.replace(co_name=own.co_name, co_qualname=own.co_qualname, co_firstlineno=own.co_firstlineno)
    return FunctionType(code, {"target": target, "__name__": function.__module__})


def _emit_raise(context: Any, builder: Any, status: Any, function: Callable[..., Any]) -> None:
    python = context.get_python_api(builder)
    with builder.if_then(builder.not_(emit_has_raised(builder))):
        context.call_conv.raise_error(builder, python, status)
    parts = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
    python.err_fetch(*parts)
    kind, value = (builder.load(part) for part in parts[:2])
    value = builder.select(cgutils.is_null(builder, value), python.borrow_none(), value)
    python.call_function_objargs(
        python.unserialize(python.serialize_object(partial(_blame, place_of(function)))), [kind, value]
    )


def _blame(member: str, kind: type[BaseException], value: Any) -> None:
    arguments = value if isinstance(value, tuple) else () if value is None else (value,)
    error = value if isinstance(value, BaseException) else kind(*arguments)
    if not isinstance(error, Exception):  # Ctrl-C, or the end of a move's time
        error.add_note(f"{member} was running")
        raise error
    advice = " A list's items go from 0 to below its count." if kind is IndexError else ""
    raise HyperheurError(f"{member} failed: {(str(error) or kind.__name__).rstrip('.')}.{advice}") from None
