"""Compiles the functions that only kernels call, in under half of Numba's usual time.

Numba optimises each function and makes machine code of it, then does both again inside
every caller. A helper needs only its LLVM code, for the kernel that finally uses it.
This leans on Numba's internals, so `compiler.py` uses it only with versions known to fit.
"""

import gc
from functools import cache
from types import SimpleNamespace
from typing import Any

from numba import version_info
from numba.core import codegen, compiler, registry, types

_CAN_SET_ATTRIBUTES = version_info.short >= (0, 68)  # 0.62's llvmlite puts them on the result


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _LinkOnly(_Library):
    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to bind


class _Flattening(_Library):
    """Links every helper that a kernel reaches, once each."""

    def finalize(self) -> None:
        reached: list[Any] = list(dict.fromkeys(self._linking_libraries))
        for library in reached:
            if isinstance(library, _LinkOnly):
                reached += [
                    other
                    for other in dict.fromkeys(library._linking_libraries)
                    if other not in reached
                ]
        self._linking_libraries[:] = reached
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Internal functions can be dropped once inlined, and called in cheaper ways.
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
                # One vast function would take LLVM much longer than its parts.
                inlined = b"alwaysinline" in b" ".join(function.attributes)
                if _CAN_SET_ATTRIBUTES and "stunecs" in function.name and not inlined:
                    function.add_function_attribute("noinline")
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False)
        passes.run(self._final_module, builder)


class _Remembering:
    """A typing context that answers each question once. Inference asks them over and over."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._calls: dict[Any, Any] = {}
        self.resolve_getattr = cache(context.resolve_getattr)
        self.resolve_setattr = cache(context.resolve_setattr)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        key = (function, tuple(args), tuple(dict(kws).items()))
        if key not in self._calls:
            self._calls[key] = self._context.resolve_function_type(function, args, kws)
        return self._calls[key]

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        key = ("item", value, type(index), repr(index))
        if key not in self._calls:
            self._calls[key] = self._context.resolve_static_getitem(value=value, index=index)
        return self._calls[key]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


_remembering = cache(_Remembering)


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    library_type: Any = _Flattening

    def define_pipelines(self) -> Any:
        state = self.state
        state.typingctx = _remembering(state.typingctx)
        state.library = self.library_type(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()

    def compile_extra(self, function: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects that live until it is done
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def load_lightly(dispatcher: Any) -> None:
    """Loading from the cache needs none of Numba's library, which is slow to import."""
    cache = dispatcher._cache

    def load_overload(signature: Any, target_context: Any) -> Any:
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, target_context)

    cache.load_overload = load_overload


class HelperCompiler(KernelCompiler):
    library_type = _LinkOnly


class Helper(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Or each constant and each width of integer would get a copy of the function to itself.
        plain = [types.int64 if isinstance(a, types.Integer) else types.unliteral(a) for a in args]
        return super().get_call_template(tuple(plain), kws)
