"""Marks functions for the compiler, and stops Numba at their LLVM code."""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from numba.core import codegen, compiler, registry, types

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on the compiler's mood. Kernels allocate nothing, so
# they need no reference counting (_nrt), which is most of Numba's compile time.
_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "no_rewrites": True,
}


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
        # An unsigned index stays one, since a loop with a signed one is not vectorised.
        plain = [
            types.int64
            if isinstance(a, types.Integer) and a != types.uint64
            else types.unliteral(a)
            for a in args
        ]
        return super().get_call_template(tuple(plain), kws)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.__name__} has no machine code here; use `native.loader.load`")


def kernel(function: F) -> F:
    """A function that Python calls. Annotate it in full, and list it in `entry_points.py`."""
    return helper(function)


def helper(function: F) -> F:
    """A function that only kernels call."""
    return _compiled(function, forceinline=False)  # or a caller's would hold


def inline(function: F) -> F:
    """Like `helper`, but compiled into its callers: for small or hot functions."""
    return _compiled(function, forceinline=True)


def _compiled(function: F, **options: Any) -> F:
    return cast(F, Function(function, targetoptions=_OPTIONS | options, pipeline_class=Compiler))
