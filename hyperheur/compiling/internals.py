"""Every use of Numba's internals. Other modules reach them only through `hook`, and do without where it gives None.

Code generation also uses Numba's low-level extension interface, which has no substitute: `numba.extending`,
`numba.core.cgutils`, subclasses of `types.Record` and `types.NestedArray`, and the `context` that a lowering is handed.
"""

import pkgutil
from functools import cache
from types import SimpleNamespace

HOOKS = {
    # Lowers a kernel without optimising it. Without it, `njit` compiles each one in full, which takes twice as long.
    "link-only kernels": (
        "numba.core.codegen:JITCodeLibrary",
        "numba.core.codegen:JITCodeLibrary._optimize_final_module",
        "numba.core.codegen:JITCodeLibrary._optimize_functions",
        "numba.core.codegen:JITCodeLibrary._get_module_for_linking",
        "numba.core.codegen:JITCodeLibrary._finalize_final_module",
        "numba.core.compiler:Compiler",
        "numba.core.compiler:Flags",
        "numba.core.compiler:compile_extra",
        "numba.core.registry:cpu_target",
    ),
    # Optimises an entry and its kernels as one program. Without it, Numba's usual passes run, and a tick is slower.
    "whole entries": (
        "numba.core.codegen:JITCodeLibrary",
        "numba.core.codegen:JITCodeLibrary._optimize_final_module",
        "numba.core.codegen:JITCodeLibrary._get_module_for_linking",
        "numba.core.codegen:JITCodeLibrary.enable_object_caching",
        "numba.core.compiler:Compiler",
    ),
    # Calls a kernel without zeroing stack slots, and keeps it outlined. Without it, a tick is a little slower.
    "lean calls": (
        "numba.core.base:BaseContext.get_arg_packer",
        "numba.core.base:BaseContext.get_returned_value",
        "numba.core.callconv:RETCODE_NONE",
        "numba.core.callconv:RETCODE_OK",
    ),
    # Loads cached code without importing SciPy. Without it, `cfunc` loads it, and each start takes 0.3 s longer.
    "quick loading": (
        "numba.core.caching:FunctionCache._load_overload",
        "numba.core.ccallback:CFunc",
        "numba.core.ccallback:CFunc.enable_caching",
    ),
    # Counts the turns of a user's loops. Without it, the usual pipeline runs, and an endless loop is not cut short.
    "loop limit": (
        "numba.core.analysis:compute_cfg_from_blocks",
        "numba.core.compiler:CompilerBase",
        "numba.core.compiler:DefaultPassBuilder",
        "numba.core.compiler_machinery:FunctionPass",
        "numba.core.compiler_machinery:register_pass",
        "numba.core.ir",
        "numba.core.untyped_passes:FixupArgs",
    ),
}


@cache
def hook(name: str) -> SimpleNamespace | None:
    """The hook's parts, each under the last word of its path; or None if this Numba lacks any of them."""
    try:
        parts = {path.replace(":", ".").rpartition(".")[2]: pkgutil.resolve_name(path) for path in HOOKS[name]}
    except ImportError, AttributeError:
        return None
    return SimpleNamespace(**parts)
