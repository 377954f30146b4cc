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

from ..bundle import LANES, WIDE_LANES

NUMBERS, VECTORS, FLAGS = "numbers", "vectors", "flags"
"""What lanes can hold."""
_PARTS = ("real", "imag")

Emit = Callable[..., Any]
"""Takes an LLVM builder and the arguments, and returns the result."""


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: "Width", holds: str, llvm: Any) -> None:
        self.width, self.holds, self.llvm = width, holds, llvm
        super().__init__(f"{width.count} {holds}")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        plain = {NUMBERS: (types.Float, types.Integer), VECTORS: types.Complex, FLAGS: ()}
        return Conversion.safe if isinstance(other, plain[self.holds]) else None


class Width:
    """A count of lanes, their precision, and their types."""

    def __init__(self, count: int, number: Any, llvm: Any) -> None:
        self.count, self.number, vector = count, number, ir.VectorType(llvm, count)
        self.numbers = LanesType(self, NUMBERS, vector)
        self.vectors = LanesType(self, VECTORS, ir.LiteralStructType([vector, vector]))
        self.flags = LanesType(self, FLAGS, ir.VectorType(ir.IntType(1), count))


NARROW = Width(LANES, types.float64, ir.DoubleType())
WIDE = Width(WIDE_LANES, types.float32, ir.FloatType())
WIDTHS = {width.count: width for width in (NARROW, WIDE)}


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
    return cgutils.make_anonymous_struct(builder, [real, imag])


def converted(builder: Any, value: Any, number: Any) -> Any:
    """A float or a vector of floats, in the precision of the LLVM type `number`."""
    is_vector = isinstance(value.type, ir.VectorType)
    wanted = ir.VectorType(number, value.type.count) if is_vector else number
    if value.type == wanted:
        return value
    return (builder.fptrunc if number == ir.FloatType() else builder.fpext)(value, wanted)


@lower_cast(types.Integer, LanesType)  # type: ignore[untyped-decorator]
@lower_cast(types.Float, LanesType)  # type: ignore[untyped-decorator]
def _spread(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    number = context.cast(builder, value, source, target.width.number)
    return vector_of(builder, [number] * target.width.count)


@lower_cast(types.Complex, LanesType)  # type: ignore[untyped-decorator]
def _spread_both(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    parts = cgutils.unpack_tuple(builder, value, 2)
    real, imag = (_spread(context, builder, source.underlying_float, target, p) for p in parts)
    return planar(builder, real, imag)


def spreader(width: Width) -> Any:
    """A function that puts one number in every lane."""

    def spread(typing: Any, value: Any) -> Any:
        return width.numbers(width.numbers), lambda context, builder, signature, values: values[0]

    return intrinsic(spread)


spread = spreader(NARROW)


@infer_getattr
class _Parts(AttributeTemplate):  # type: ignore[misc]
    key = LanesType

    def generic_resolve(self, kind: LanesType, name: str) -> Any:
        return kind.width.numbers if kind.holds == VECTORS and name in _PARTS else None


@lower_getattr_generic(LanesType)  # type: ignore[untyped-decorator]
def _part(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    return builder.extract_value(value, _PARTS.index(name))


def define(function: Any, *signature: Any, emit: Emit) -> None:
    """Give a function a meaning for lanes of each width. The result's type comes first.

    A plain number may stand in for `NUMBERS`.
    """

    def types_in(width: Width) -> list[Any]:
        return [getattr(width, kind) if isinstance(kind, str) else kind for kind in signature]

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            widths = {kind.width for kind in given if isinstance(kind, LanesType)}
            if len(given) != len(signature) - 1 or len(widths) != 1:
                return None
            result, *arguments = types_in(*widths)
            fits = all(map(self.context.can_convert, given, arguments))
            return result(*arguments) if fits else None

    infer_global(function)(Template)
    for width in WIDTHS.values():
        lower = lower_builtin(function, *types_in(width)[1:])
        lower(lambda _, builder, __, values: emit(builder, *values))


def _both_parts(emit: Emit) -> Emit:
    return lambda builder, *values: planar(
        builder, *(emit(builder, *(builder.extract_value(v, i) for v in values)) for i in (0, 1))
    )


def _comparison(sign: str) -> Emit:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _intrinsic(function: str) -> Emit:
    def emit(builder: Any, value: Any) -> Any:
        vector = value.type
        name = f"llvm.{function}.v{vector.count}{vector.element.intrinsic_name}"
        kind = ir.FunctionType(vector, [vector])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])

    return emit


def lane_of(builder: Any, values: Any, lane: Any) -> Any:
    return converted(builder, builder.extract_element(values, lane), ir.DoubleType())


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
    define(op.getitem, types.float64, NUMBERS, types.intp, emit=lane_of)
    define(math.sqrt, NUMBERS, NUMBERS, emit=_intrinsic("sqrt"))
    define(abs, NUMBERS, NUMBERS, emit=_intrinsic("fabs"))
    define(complex, VECTORS, NUMBERS, NUMBERS, emit=planar)


_define_operators()
