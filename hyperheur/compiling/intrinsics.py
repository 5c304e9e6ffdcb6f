"""The few machine operations that kernels need and Numba's Python lacks."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hyperheur.compiling.jit import machine_type, signature_of


def record_at(annotation: Any) -> Callable[[int], Any]:
    """A compiled function that reads an address as a record."""
    record_type = machine_type(annotation)

    def typed(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(record_type))

        return record_type(types.int64), generate

    return cast(Callable[[int], Any], intrinsic(typed))


def switch(kernels: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """A compiled function of (n, *args) that calls the n-th kernel, or else gives 0. All share one signature."""

    def typed(typing_context: Any, choice: Any, *args: Any) -> Any:
        shared = signature_of(kernels[0])

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = cgutils.alloca_once(builder, context.get_value_type(shared.return_type), zfill=True)
            done = builder.append_basic_block()
            jump = builder.switch(values[0], done)
            for number, member in enumerate(kernels):
                jump.add_case(number, case := builder.append_basic_block())
                builder.position_at_end(case)
                call = context.get_function(member, shared)
                builder.store(call(builder, cgutils.unpack_tuple(builder, values[1])), result)
                builder.branch(done)
            builder.position_at_end(done)
            return builder.load(result)

        return shared.return_type(types.int64, types.StarArgTuple.from_types(shared.args)), generate

    return cast(Callable[..., Any], intrinsic(typed))


def _call_by_address(result: Any, args: Sequence[Any]) -> Any:
    widened = [types.int64 if isinstance(argument, types.Integer) else argument for argument in args]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = cgutils.unpack_tuple(builder, values[1])
        returned = ir.VoidType() if result == types.void else context.get_value_type(result)
        function_type = ir.FunctionType(returned, [argument.type for argument in arguments])
        value = builder.call(builder.inttoptr(values[0], function_type.as_pointer()), arguments)
        return context.get_dummy_value() if result == types.void else value

    return result(types.int64, types.StarArgTuple.from_types(widened)), generate


@intrinsic
def call_at(typing_context: Any, address: Any, *args: Any) -> Any:
    """Call an `Entry` that returns nothing by its address, so that the caller holds no copy of it."""
    return _call_by_address(types.void, args)


@intrinsic
def value_at(typing_context: Any, address: Any, *args: Any) -> Any:
    """As `call_at`, for a function that returns a double."""
    return _call_by_address(types.float64, args)


@intrinsic
def address_of(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], ir.IntType(64))

    return types.int64(record), generate


@intrinsic
def start_of(typing_context: Any, array: Any) -> Any:
    """The address of an array's first item."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, args[0]).data, ir.IntType(64))

    return types.int64(array), generate


@intrinsic
def copy_bytes(typing_context: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, start = (builder.inttoptr(address, cgutils.voidptr_t) for address in args[:2])
        cgutils.raw_memcpy(builder, to, start, args[2], 1)
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def trunc(typing_context: Any, number: Any) -> Any:
    """Java's (int) cast: toward zero, saturating, and 0 for NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(ir.IntType(32), [ir.DoubleType()])
        cast_function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.fptosi.sat.i32.f64")
        return builder.sext(builder.call(cast_function, args), ir.IntType(64))

    return types.int64(types.float64), generate


def _hint(weights: list[int]) -> Callable[[object], bool]:
    def typed(typing_context: Any, condition: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            # A branch of its own, which LLVM merges with the caller's. It would drop `llvm.expect` on the way there.
            start, holds, done = builder.block, builder.append_basic_block(), builder.append_basic_block()
            builder.cbranch(args[0], holds, done).set_weights(weights)
            builder.position_at_end(holds)
            builder.branch(done)
            builder.position_at_end(done)
            result = builder.phi(args[0].type)
            result.add_incoming(cgutils.true_bit, holds)
            result.add_incoming(cgutils.false_bit, start)
            return result

        return types.boolean(types.boolean), generate

    return cast(Callable[[object], bool], intrinsic(typed))


# Each gives the truth of a condition, and has the usual case laid out with no jump.
rarely, usually = _hint([1, 200]), _hint([200, 1])


@intrinsic
def bit_count(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), generate


@intrinsic
def bits_of(typing_context: Any, real: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.IntType(64))

    return types.int64(types.float64), generate
