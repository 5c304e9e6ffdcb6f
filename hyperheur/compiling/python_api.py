"""How a kernel lets the interpreter act. Kernels hold the GIL, and ctypes raises any exception that one leaves set."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _call_python(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    function_type = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), arguments)


def emit_has_raised(builder: Any) -> Any:
    return cgutils.is_not_null(builder, _call_python(builder, "PyErr_Occurred", cgutils.voidptr_t))


@intrinsic
def must_stop(typing_context: Any) -> Any:
    """Give other threads and signal handlers a turn; returns whether an exception, such as Ctrl-C's, is waiting."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.if_then(builder.not_(emit_has_raised(builder))):
            thread = _call_python(builder, "PyEval_SaveThread", cgutils.voidptr_t)
            _call_python(builder, "PyEval_RestoreThread", ir.VoidType(), thread)
            _call_python(builder, "PyErr_CheckSignals", ir.IntType(32))
        return emit_has_raised(builder)

    return types.boolean(), generate
