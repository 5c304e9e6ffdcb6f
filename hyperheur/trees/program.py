"""A tree as a flat program of calls by address, and the kernel that runs it. Nothing is compiled for a tree."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hyperheur.compiling.intrinsics import address_of
from hyperheur.compiling.jit import Block, Entry, inlined
from hyperheur.compiling.record_types import record, record_type
from hyperheur.errors import HyperheurError
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.records import LIST, View
from hyperheur.trees.gp_types import BOOL, LIST_TYPES, MEASURE, NUMBER
from hyperheur.trees.readings import UNSHARED, Reading, answer_key, kept_reading, least_sharing, reading_of
from hyperheur.trees.registry import MAX_ARGUMENTS, OUTPUT_PARAMETER, VIEW_PARAMETER, Member
from hyperheur.trees.tree import LARGEST_VALUE, MAX_NODES, Tree, is_constant

MAX_LISTS = 16
NONE = -1
# Registers: the view's address, a zero, each list's address, and then one for each node of the tree.
_VIEW_REGISTER, _ZERO_REGISTER, FIRST_LIST_REGISTER, FIRST_NODE_REGISTER = 0, 1, 2, 2 + MAX_LISTS

# Most nodes are weights and sums, which would cost more to call than to do. So each instruction goes on to multiply its
# result by `weight` and to add the register `addend`. One with no address starts from the last instruction's result.
# The first instruction of a `Reading` describes it; if its value is known, the machine skips to the last.
INSTRUCTION = record(
    address="i8",
    weight="f8",
    question="i8",
    types="i8",
    addend="i2",
    shape="i2",
    result="i2",
    fills="i2",
    skips="i2",
    sharing="i1",
    ends_reading="?",
    arguments=("i2", MAX_ARGUMENTS),
)
_MACHINE = record(
    function="i8",
    instruction_count="i8",
    registers=("f8", FIRST_NODE_REGISTER + MAX_NODES),
    instructions=(INSTRUCTION, MAX_NODES),
    lists=(LIST, MAX_LISTS),
)
Machine = Annotated[Any, record_type(_MACHINE)]


class TreeEvaluator(Evaluator):
    """Values states by the tree that it has last loaded."""

    def __init__(self, catalogue: Mapping[str, Member], tree: Tree | None = None) -> None:
        super().__init__(_run, Block(_MACHINE))
        self._catalogue, self._machine = catalogue, self._block.record
        lists = [self._machine["lists"][index:].ctypes.data for index in range(MAX_LISTS)]
        self._machine["registers"][FIRST_LIST_REGISTER:FIRST_NODE_REGISTER] = lists
        if tree:
            self.load(tree)

    def load(self, tree: Tree) -> None:
        machine, (instructions, registers) = self._machine, _compile_tree(tree, self._catalogue)
        machine["instruction_count"] = len(instructions)
        machine["instructions"][: len(instructions)] = [_as_row(instruction) for instruction in instructions]
        machine["registers"][FIRST_NODE_REGISTER : FIRST_NODE_REGISTER + len(registers)] = registers


@dataclass(slots=True)
class _Instruction:
    result: int
    fills: int = NONE
    address: int = 0
    shape: int = 0
    arguments: tuple[int, ...] = (_VIEW_REGISTER,) * MAX_ARGUMENTS
    weight: float = 1.0
    addend: int = _ZERO_REGISTER
    question: int = 0
    types: int = 0
    skips: int = 0
    sharing: int = UNSHARED
    ends_reading: bool = False


_as_row = attrgetter(*INSTRUCTION.names or ())


def _compile_tree(tree: Tree, catalogue: Mapping[str, Member]) -> tuple[list[_Instruction], list[float]]:
    """Also returns a register for each node; a constant's holds its value."""
    instructions: list[_Instruction] = []
    registers: list[float] = []
    free_lists = list(range(MAX_LISTS))
    settled: dict[int, Reading | float] = {}  # by register: constants, and the sprites and lists that are readings

    def note_reading(member: Member, children: list[int], register: int) -> None:
        arguments = [settled.pop(child) for child in children if child in settled]
        if member.reads == "anything" or len(arguments) < len(children) or member.result in (NUMBER, BOOL):
            return
        reading = reading_of(member, arguments)
        if member.result is MEASURE:
            first, instructions[-1].ends_reading = instructions[-reading.calls], True
            first.question, first.types, first.sharing = reading.question, reading.types, reading.sharing
            first.skips = reading.calls - 1
        else:
            settled[register] = reading

    def emit(node: Any, children: list[int]) -> int:
        register = FIRST_NODE_REGISTER + len(registers)
        if is_constant(node):
            registers.append(node.value)
            settled[register] = node.value
            return register
        registers.append(0.0)
        member, fills = catalogue[node.name], NONE
        # A first operand is worked out last, and a constant not at all.
        last_result = instructions[-1].result if instructions and member.is_built_in else NONE
        if node.name == "add" and last_result == children[0]:
            if instructions[-1].addend != _ZERO_REGISTER:
                instructions.append(_Instruction(children[0]))
            instructions[-1].addend = children[1]
            return children[0]
        if node.name == "weighted" and last_result == children[1]:
            instructions[-1].weight = registers[children[0] - FIRST_NODE_REGISTER]
            return children[1]
        if member.result in LIST_TYPES:
            if not free_lists:
                raise HyperheurError(f"the tree needs more than the limit of {MAX_LISTS} lists at once")
            fills = free_lists.pop()
        given = {VIEW_PARAMETER: _VIEW_REGISTER, OUTPUT_PARAMETER: FIRST_LIST_REGISTER + fills}
        child = iter(children)
        arguments = [given[kind] if isinstance(kind, str) else next(child) for kind in member.call_parameters]
        padded = (*arguments, *(_VIEW_REGISTER,) * (MAX_ARGUMENTS - len(arguments)))
        instructions.append(_Instruction(register, fills, member.entry.address, member.call_shape, padded))
        free_lists.extend(used - FIRST_LIST_REGISTER for used in children if used < FIRST_NODE_REGISTER)
        register = register if fills == NONE else FIRST_LIST_REGISTER + fills
        note_reading(member, children, register)
        return register

    tree.fold(emit)
    return instructions, registers


@intrinsic
def _call_shaped(typing_context: Any, address: Any, shape: Any, values: Any) -> Any:
    """Call a member, passing each value as a real or a whole number as `shape` says."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        reals = cgutils.unpack_tuple(builder, args[2])
        result = cgutils.alloca_once(builder, ir.DoubleType(), zfill=True)
        done = builder.append_basic_block()
        jump = builder.switch(args[1], done)
        for code in range(1, 2 << MAX_ARGUMENTS):
            jump.add_case(code, case := builder.append_basic_block())
            builder.position_at_end(case)
            passed = [
                value if code >> place & 1 else builder.fptosi(value, ir.IntType(64))
                for place, value in enumerate(reals[: code.bit_length() - 1])
            ]
            function_type = ir.FunctionType(ir.DoubleType(), [value.type for value in passed])
            builder.store(builder.call(builder.inttoptr(args[0], function_type.as_pointer()), passed), result)
            builder.branch(done)
        builder.position_at_end(done)
        return builder.load(result)

    return types.float64(types.int64, types.int64, types.UniTuple(types.float64, MAX_ARGUMENTS)), generate


@inlined
def _call(machine: Machine, index: int) -> float:
    registers, instruction = machine.registers, machine.instructions[index]
    if instruction.fills != NONE:
        machine.lists[instruction.fills].count = 0
    at = instruction.arguments
    first, second = registers[at[0]], registers[at[1]]
    values = first, second, registers[at[2]], registers[at[3]], registers[at[4]], registers[at[5]]
    return _call_shaped(instruction.address, instruction.shape, values)


@inlined
def _bounded(value: float) -> float:
    if abs(value) <= LARGEST_VALUE:
        return value
    return LARGEST_VALUE if value > 0 else -LARGEST_VALUE if value < 0 else 0.0


@Entry
def _run(machine: Machine, view: View) -> float:
    registers, value, index, key = machine.registers, 0.0, 0, 0
    registers[_VIEW_REGISTER], least_shared = address_of(view), least_sharing(view)
    while index < machine.instruction_count:
        instruction, is_known = machine.instructions[index], False
        if instruction.sharing >= least_shared:
            key = answer_key(view, instruction.question, instruction.types, instruction.sharing)
            is_known = key != 0 and kept_reading(view, key).key == key
        if is_known:
            index += instruction.skips
            instruction, value, key = machine.instructions[index], kept_reading(view, key).value, 0
        elif instruction.address:
            value = _bounded(_call(machine, index))
            if key and instruction.ends_reading:
                kept = kept_reading(view, key)
                kept.key, kept.value, key = key, value, 0
        value = _bounded(registers[instruction.addend] + _bounded(instruction.weight * value))
        registers[instruction.result], index = value, index + 1
    return value
