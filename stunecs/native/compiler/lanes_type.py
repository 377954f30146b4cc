"""Teaches Numba the types behind the solver's `simd.py`, as LLVM vectors.

LLVM makes of them whatever the processor has, down to scalar code, and the results are the
same everywhere: each lane does plain IEEE arithmetic.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
)

from ..bundle import LANES

DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(1), LANES)
_PLANAR = ir.LiteralStructType([DOUBLES, DOUBLES])
_PARTS = ("real", "imag")

Emit = Callable[..., Any]
"""Takes an LLVM builder and the arguments, and returns the result."""


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, llvm: Any) -> None:
        self.llvm = llvm
        super().__init__(name)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        spreads = self == NUMBERS and isinstance(other, types.Float | types.Integer)
        return Conversion.safe if spreads or (self, other) == (VECTORS, types.complex128) else None


NUMBERS = LanesType("Numbers", DOUBLES)
VECTORS = LanesType("Vectors", _PLANAR)
FLAGS = LanesType("Flags", _BITS)


@register_model(LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.llvm)


def vector_of(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(values[0].type, len(values)), ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
    return vector


def planar(builder: Any, real: Any, imag: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [real, imag], _PLANAR)


@lower_cast(types.Integer, LanesType)  # type: ignore[untyped-decorator]
@lower_cast(types.Float, LanesType)  # type: ignore[untyped-decorator]
def _spread(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return vector_of(builder, [context.cast(builder, value, source, types.float64)] * LANES)


@lower_cast(types.Complex, LanesType)  # type: ignore[untyped-decorator]
def _spread_both(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    parts = (builder.extract_value(value, part) for part in (0, 1))
    return planar(builder, *(vector_of(builder, [part] * LANES) for part in parts))


@intrinsic  # type: ignore[untyped-decorator]
def spread(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    return NUMBERS(NUMBERS), lambda context, builder, signature, values: values[0]


@infer_getattr
class _Parts(AttributeTemplate):  # type: ignore[misc]
    key = LanesType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return NUMBERS if kind == VECTORS and name in _PARTS else None


@lower_getattr_generic(LanesType)  # type: ignore[untyped-decorator]
def _part(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    return builder.extract_value(value, _PARTS.index(name))


def define(function: Any, result: Any, *arguments: Any, emit: Emit) -> None:
    """Give a function a meaning for lanes. A plain number may stand in for `NUMBERS`."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            if len(given) != len(arguments) or not any(isinstance(g, LanesType) for g in given):
                return None
            fits = all(map(self.context.can_convert, given, arguments))
            return result(*arguments) if fits else None

    infer_global(function)(Template)
    lower_builtin(function, *arguments)(lambda _, builder, __, values: emit(builder, *values))


def _both_parts(emit: Emit) -> Emit:
    return lambda builder, *values: planar(
        builder, *(emit(builder, *(builder.extract_value(v, i) for v in values)) for i in (0, 1))
    )


def _comparison(sign: str) -> Emit:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _intrinsic(function: str) -> Emit:
    kind, name = ir.FunctionType(DOUBLES, [DOUBLES]), f"llvm.{function}.v{LANES}f64"
    return lambda builder, value: builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), [value]
    )


def _define_operators() -> None:
    build, op = ir.IRBuilder, operator
    for plain, in_place, emit in (
        (op.add, op.iadd, build.fadd),
        (op.sub, op.isub, build.fsub),
        (op.mul, op.imul, build.fmul),
        (op.truediv, op.itruediv, build.fdiv),
    ):
        for function in (plain, in_place):
            define(function, NUMBERS, NUMBERS, NUMBERS, emit=emit)
            if plain in (op.add, op.sub):
                define(function, VECTORS, VECTORS, VECTORS, emit=_both_parts(emit))
    define(op.gt, FLAGS, NUMBERS, NUMBERS, emit=_comparison(">"))
    define(op.lt, FLAGS, NUMBERS, NUMBERS, emit=_comparison("<"))
    define(op.and_, FLAGS, FLAGS, FLAGS, emit=build.and_)
    define(op.or_, FLAGS, FLAGS, FLAGS, emit=build.or_)
    define(op.eq, FLAGS, NUMBERS, NUMBERS, emit=_comparison("=="))
    define(op.neg, NUMBERS, NUMBERS, emit=build.fneg)
    define(op.getitem, types.float64, NUMBERS, types.intp, emit=build.extract_element)
    define(math.sqrt, NUMBERS, NUMBERS, emit=_intrinsic("sqrt"))
    define(abs, NUMBERS, NUMBERS, emit=_intrinsic("fabs"))
    define(complex, VECTORS, NUMBERS, NUMBERS, emit=planar)


_define_operators()
