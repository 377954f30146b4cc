"""Stops Numba at LLVM code.

Left alone, it optimises each function and makes machine code of it for this processor, then does
both again inside every caller. This overrides private methods, so Numba's version is pinned.
"""

from functools import cache
from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler, registry, types


class Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Holds LLVM code as it was written, and knows the libraries that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to bind

    def linked(self) -> Any:
        """One module with this library and all that it reaches, once each."""
        reached = [self]
        for library in reached:
            if isinstance(library, Library):  # Numba's own have their callees inside them
                callees = dict.fromkeys(library._linking_libraries)
                reached += [callee for callee in callees if callee not in reached]
        for library in reached[1:]:
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        return self._final_module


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


class Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state = self.state
        state.typingctx = _remembering(state.typingctx)
        state.library = Library(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()


class Function(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Or each constant and each width of integer would get a copy of the function to itself.
        plain = [types.int64 if isinstance(a, types.Integer) else types.unliteral(a) for a in args]
        return super().get_call_template(tuple(plain), kws)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.__name__} has no machine code here; use `native.loader.load`")
