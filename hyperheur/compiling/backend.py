"""Asking Numba for code: by a hook in `internals` where there is one, and otherwise by `njit` and `cfunc`."""

import dis
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba

from hyperheur.compiling.internals import hook
from hyperheur.compiling.loop_limit import loop_limiting_pipeline

# Without reference counting, a record is a bare pointer and nothing allocates.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def lower_kernel(function: Callable[..., Any], signature: Any, inline: bool, is_users: bool) -> Any:
    """Numba's result of compiling a function that only compiled code will call."""
    pipeline = loop_limiting_pipeline() if is_users else None
    options = {"forceinline": inline, "boundscheck": is_users, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    parts = hook("link-only kernels")
    if parts is None:
        options |= _OPTIONS | ({"pipeline_class": pipeline} if pipeline else {})
        return numba.njit(signature, **options)(function).overloads[signature.args]

    class LinkOnlyLibrary(parts.JITCodeLibrary):  # type: ignore[name-defined]
        """Holds a kernel's IR for entries to link. Numba would also optimise and assemble it, callees and all."""

        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments)
            self.callees: dict[Any, None] = {}  # all kernels that it reaches, each after those that call it

        def add_linking_library(self, library: Any) -> None:
            # Numba would copy a kernel into each caller, and that into each of its own callers.
            if not hasattr(library, "callees"):
                super().add_linking_library(library)
                return
            for callee in (library, *library.callees):
                self.callees.pop(callee, None)
                self.callees[callee] = None

        def own_module(self) -> Any:
            return super()._get_module_for_linking()

        def _get_module_for_linking(self) -> Any:
            whole = self.own_module().clone()
            for callee in self.callees:  # The linker takes only what is called already.
                whole.link_in(callee.own_module(), preserve=True)
            return whole

        def _optimize_functions(self, module: Any) -> None:
            # Numba would also build a pipeline of passes for each function that is only declared.
            defined = [function for function in module.functions if not function.is_declaration]
            module.data_layout = self._codegen._data_layout
            super()._optimize_functions(SimpleNamespace(functions=defined))

        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

    flags = parts.Flags()
    for name, value in options.items():
        setattr(flags, name, value)
    flags.no_compile, flags.nrt, flags.error_model = True, _OPTIONS["_nrt"], _OPTIONS["error_model"]
    # Numba's rewrites are slow. They make a `raise` work without allocating, and users' code may need others.
    flags.no_rewrites = not is_users and dis.opmap["RAISE_VARARGS"] not in function.__code__.co_code[::2]
    typing, target = parts.cpu_target.typing_context, parts.cpu_target.target_context
    library, pipeline = LinkOnlyLibrary(target.codegen(), function.__name__), pipeline or parts.Compiler
    return parts.compile_extra(
        typing, target, function, signature.args, signature.return_type, flags, {}, library, pipeline
    )


def emit_call(context: Any, builder: Any, lowered: Any, args: Any) -> tuple[Any, Any]:
    """Call a lowered kernel; returns Numba's status, which says whether it raised, and the result."""
    callee, signature = _declare(context, builder, lowered), lowered.signature
    return context.call_conv.call_function(builder, callee, signature.return_type, signature.args, args)


def emit_propagating_call(context: Any, builder: Any, lowered: Any, args: Any, stays_a_call: bool = False) -> Any:
    """Call a lowered kernel, and pass any exception on to the caller's caller."""
    callee, signature = _declare(context, builder, lowered), lowered.signature
    parts = hook("lean calls")
    if parts is None:
        return context.call_internal(builder, lowered.fndesc, signature, args)
    # Numba's own call zeroes two stack slots on entry to the caller, which a switch of many calls pays for each.
    with builder.goto_entry_block():
        result = builder.alloca(callee.args[0].type.pointee)
    arguments = context.get_arg_packer(signature.args).as_arguments(builder, args)
    status = builder.call(callee, [result, builder.function.args[1], *arguments], attrs=["noinline"] * stays_a_call)
    failed = builder.and_(*(builder.icmp_signed("!=", status, code) for code in (parts.RETCODE_OK, parts.RETCODE_NONE)))
    with builder.if_then(failed, likely=False):
        builder.ret(status)
    return context.get_returned_value(builder, signature.return_type, builder.load(result))


def _declare(context: Any, builder: Any, lowered: Any) -> Any:
    context.add_linking_libs([lowered.library])
    return context.declare_function(builder.module, lowered.fndesc)


def cached_cfunc(function: Callable[..., Any], signature: Any, is_users: bool) -> Any:
    """A C callback, loaded from Numba's cache or else compiled into it."""
    # Before it loads anything, Numba imports all that it can compile, SciPy's BLAS included. Only a user's code may
    # need the symbols that those imports define.
    parts, pipeline = None if is_users else hook("quick loading"), _whole_entry_pipeline()
    if parts is None:
        return numba.cfunc(signature, cache=True, **pipeline, **_OPTIONS)(function)
    compiled = parts.CFunc(function, (signature.args, signature.return_type), {}, _OPTIONS, **pipeline)
    compiled.enable_caching()
    compiled._cache.load_overload = compiled._cache._load_overload
    compiled.compile()
    return compiled


def _whole_entry_pipeline() -> dict[str, Any]:
    """As a keyword argument, if there is the hook."""
    parts = hook("whole entries")
    if parts is None:
        return {}

    class EntryLibrary(parts.JITCodeLibrary):  # type: ignore[name-defined]
        def _optimize_final_module(self) -> None:
            # For a function that nothing else can call, LLVM drops the status and the arguments that are not used.
            for function in self._final_module.functions:
                if function.linkage == llvm.Linkage.linkonce_odr:
                    function.linkage = "internal"
            tuning = llvm.create_pipeline_tuning_options(int(numba.config.OPT))
            # Most loops here turn a few times, fewer than it takes to repay their unrolling.
            tuning.loop_unrolling = tuning.loop_interleaving = False
            tuning.loop_vectorization = tuning.slp_vectorization = True
            passes = llvm.create_pass_builder(self._codegen._tm, tuning)
            passes.getModulePassManager().run(self._final_module, passes)

        def _get_module_for_linking(self) -> Any:
            # The cache holds this beside the machine code, and parses it at each start. Nothing links an entry, so
            # the names that it exports are enough.
            defined = (each for each in self._final_module.functions if not each.is_declaration)
            names = [each.name for each in defined if each.linkage == llvm.Linkage.external]
            return llvm.parse_assembly("\n".join(f'define void @"{name}"() {{ ret void }}' for name in names))

    class Pipeline(parts.Compiler):  # type: ignore[name-defined]
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            self.state.library = EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return {"pipeline_class": Pipeline}
