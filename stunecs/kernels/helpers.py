"""Compiles the functions that only kernels call, in a third of Numba's usual time.

Numba optimises each function and makes machine code of it, then does both again inside
every caller. A helper needs only its LLVM code, for the kernel that finally uses it.
This leans on Numba's internals, so `compiler.py` uses it only with versions known to fit.
"""

import gc
from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler, registry, types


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
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    library_type: Any = _Flattening

    def define_pipelines(self) -> Any:
        state = self.state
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


class HelperCompiler(KernelCompiler):
    library_type = _LinkOnly


class Helper(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Or each constant argument would get a copy of the function to itself.
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)
