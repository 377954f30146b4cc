"""Lets a kernel call C functions, be called as one, and reach memory by its address.

A library links to nothing, so that one file serves every version of Python. The loader fills in
the addresses that it needs. Inside a kernel, a pointer is an `int`.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, get_type_hints

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

from .pipeline import inline

F = TypeVar("F", bound=Callable[..., Any])

Pointer: TypeAlias = Annotated[int, "pointer"]
"""Also for `Py_ssize_t`, which is as wide. In WebAssembly, a negative one arrives as positive."""
CInt: TypeAlias = Annotated[int, "int"]
"""C's `int`. Python's `int` stands for `long long`, and `float` for `double`."""

WORD = ir.IntType(64)
_C_TYPES = {
    Pointer: cgutils.voidptr_t,
    CInt: cgutils.int32_t,
    int: WORD,
    float: ir.DoubleType(),
    None: ir.VoidType(),
}

GIVEN: dict[str, None] = {}
"""The names whose values the code that has been compiled so far needs from the loader."""


def given_variable(module: Any, name: str) -> Any:
    GIVEN[name] = None
    if (symbol := f"given.{name}") not in module.globals:
        variable = ir.GlobalVariable(module, WORD, symbol)
        variable.linkage, variable.initializer = "linkonce_odr", WORD(0)
    return module.globals[symbol]


def numba_type(annotation: Any) -> Any:
    return {float: types.float64, None: types.none}.get(annotation, types.int64)


def to_c(builder: Any, value: Any, annotation: Any) -> Any:
    if annotation == Pointer:
        return builder.inttoptr(value, _C_TYPES[Pointer])
    return builder.trunc(value, _C_TYPES[CInt]) if annotation == CInt else value


def from_c(builder: Any, value: Any, annotation: Any) -> Any:
    if annotation == Pointer:
        return builder.ptrtoint(value, WORD)
    return builder.sext(value, WORD) if annotation == CInt else value


def c_type(result: Any, parameters: Any) -> Any:
    return ir.FunctionType(_C_TYPES[result], [_C_TYPES[one] for one in parameters])


def callback(function: F) -> F:
    """A function that C calls. The loaded module has its address. List it in `entry_points.py`."""
    *parameters, result = get_type_hints(function, include_extras=True).values()
    compiled: Any = inline(function)
    compiled.c_signature = result, parameters
    return compiled  # type: ignore[no-any-return]


def c_function(name: str | None, result: Any, *parameters: Any) -> Any:
    """The function of that name in Python's C API. With None, its address is the first argument."""

    def function() -> None:
        raise TypeError(f"only a kernel can call {name}")

    inputs = [types.int64] * (name is None) + [numba_type(one) for one in parameters]

    class Typing(ConcreteTemplate):  # type: ignore[misc]
        key, cases = function, (numba_type(result)(*inputs),)

    def call(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if name is None:
            address, *arguments = arguments
        else:
            address = builder.load(given_variable(builder.module, name))
        target = builder.inttoptr(address, c_type(result, parameters).as_pointer())
        values = [to_c(builder, *pair) for pair in zip(arguments, parameters, strict=True)]
        returned = builder.call(target, values)
        return context.get_dummy_value() if result is None else from_c(builder, returned, result)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, *inputs)(call)
    return function


def _intrinsic(definition: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(definition)


@_intrinsic
def given(_: Any, name: Any) -> Any:
    """The number that the loader was given under this name, which must be a literal."""

    def load(context: Any, builder: Any, *_: Any) -> Any:
        return builder.load(given_variable(builder.module, name.literal_value))

    return (types.int64(name), load) if isinstance(name, types.StringLiteral) else None


@_intrinsic
def pointer_at(_: Any, address: Any) -> Any:
    def load(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        place = builder.inttoptr(arguments[0], _C_TYPES[Pointer].as_pointer())
        return from_c(builder, builder.load(place), Pointer)

    return types.int64(types.int64), load


@_intrinsic
def set_pointer_at(_: Any, address: Any, pointer: Any) -> Any:
    def store(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        place = builder.inttoptr(arguments[0], _C_TYPES[Pointer].as_pointer())
        builder.store(to_c(builder, arguments[1], Pointer), place)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), store


@_intrinsic
def item_at(_: Any, address: Any, dtype: Any) -> Any:
    """A record of that dtype, to read and write in place. For a number, index it with 0."""
    item = dtype.dtype

    def view(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(item, types.Record):
            return builder.inttoptr(arguments[0], context.get_value_type(item))
        return builder.inttoptr(arguments[0], context.get_value_type(item).as_pointer())

    result = item if isinstance(item, types.Record) else types.CPointer(item)
    return result(types.int64, dtype), view


@_intrinsic
def stack_words(_: Any, count: Any) -> Any:
    """The address of so many words of 8 bytes, which last until the calling function returns."""

    def allocate(context: Any, builder: Any, *_: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once(builder, WORD, count.literal_value), WORD)

    return (types.int64(count), allocate) if isinstance(count, types.IntegerLiteral) else None
