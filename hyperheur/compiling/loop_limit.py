"""A Numba pipeline that counts the turns of a function's loops, so that a user's endless loop ends in an error."""

from functools import cache
from typing import Any

from numba.extending import register_jitable

from hyperheur.compiling.internals import hook
from hyperheur.compiling.python_api import must_stop

MAX_TURNS = 100_000_000
_ENDLESS = f"its loops made {MAX_TURNS:,} turns in one call; each `while` must move on, as with next_of"
_TURNS_BETWEEN_CHECKS = 1024


@register_jitable(_nrt=False)
def _check(turns: int) -> None:
    if turns >= MAX_TURNS or must_stop():
        raise RuntimeError(_ENDLESS)


@register_jitable(_nrt=False, forceinline=True)
def _count(turns: int) -> int:
    if turns & (_TURNS_BETWEEN_CHECKS - 1) == 0:
        _check(turns)
    return turns + 1


def _count_turns(parts: Any, function_ir: Any) -> bool:
    """Put a call of `_count` at the head of each loop; returns whether there was any."""
    ir, blocks, place = parts.ir, function_ir.blocks, function_ir.loc
    first = blocks[min(blocks)]
    turns, count = (first.scope.redefine(name, place) for name in ("loop.turns", "loop.count"))
    headers = list(parts.compute_cfg_from_blocks(blocks).loops())
    for header in headers:
        blocks[header].prepend(ir.Assign(ir.Expr.call(count, [turns], (), place), turns, place))
    if headers:
        first.prepend(ir.Assign(ir.Const(1, place), turns, place))
        first.prepend(ir.Assign(ir.Global("_count", _count, place), count, place))
    return bool(headers)


@cache
def loop_limiting_pipeline() -> Any:
    """The compiler class, or None where Numba lacks the hook."""
    parts: Any = hook("loop limit")
    if parts is None:
        return None

    @parts.register_pass(mutates_CFG=False, analysis_only=False)
    class CountTurns(parts.FunctionPass):
        _name = "hyperheur_count_turns"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            return _count_turns(parts, state.func_ir)

    class LoopLimitingCompiler(parts.CompilerBase):
        def define_pipelines(self) -> list[Any]:
            pipeline = parts.DefaultPassBuilder.define_nopython_pipeline(self.state)
            pipeline.add_pass_after(CountTurns, parts.FixupArgs)
            pipeline.finalize()
            return [pipeline]

    return LoopLimitingCompiler
