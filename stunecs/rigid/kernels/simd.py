"""Four numbers at a time, so that one instruction serves four contacts.

A field of a batch holds one value for each lane. Such values take + - * / < > ==, `abs`,
`math.sqrt` and the vector algebra of `math2d.py`, and `value[lane]` reads one. They cannot branch:
`where` chooses instead. `each(pool, indices)` reads and writes the fields of four records as lanes.
Code that says `LANES`, and never 4, also serves the eight of `solver/wide_lanes.py`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ...kernels import inline
from ...native.bundle import LANES
from ...native.compiler.gather_type import each
from ...native.compiler.lanes_type import FLAGS, NUMBERS, converted, define, lane_of, spread
from ..records import Lanes
from .math2d import SMALL_ANGLE, rotated, small_turn

__all__ = [
    "LANES",
    "each",
    "first_true",
    "four_from",
    "how_many",
    "larger",
    "largest",
    "smaller",
    "spread",
    "total_of",
    "turns_by",
    "where",
    "where_vector",
    "with_lane",
    "within",
]


# These bodies say what each means. Kernels get the LLVM code below.
def where(flags: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(flags, chosen, otherwise)


def larger(a: Lanes, b: Lanes) -> Lanes:
    return where(b > a, b, a)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return where(b < a, b, a)


def largest(values: Lanes) -> float:
    return float(max(values))


def total_of(values: Lanes) -> float:
    return float(sum(values))


@inline
def within(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return smaller(larger(value, low), high)


@inline
def where_vector(flags: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    real = where(flags, chosen.real, otherwise.real)
    return complex(real, where(flags, chosen.imag, otherwise.imag))


@inline
def turns_by(angle: Lanes) -> Lanes:
    """The unit vectors at those angles. A wide angle is halved first, and the result squared."""
    halvings = 0
    while how_many(abs(angle) > SMALL_ANGLE) and halvings < 64:
        angle, halvings = angle * 0.5, halvings + 1
    turn = small_turn(angle)
    for _ in range(halvings):
        turn = rotated(turn, turn)
    return turn


def how_many(flags: Lanes) -> int:
    return int(np.count_nonzero(flags))


def first_true(flags: Lanes) -> int:
    return int(np.argmax(flags))


@inline
def four_from(first: int, last: int) -> Any:
    """Indices for `each`. Those past the last repeat it."""
    two, three, four = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    return np.int32(first), np.int32(two), np.int32(three), np.int32(four)


def with_lane(values: Lanes, lane: int, value: float) -> Lanes:
    return where(np.arange(LANES) == lane, value, values)


def _insert(builder: Any, values: Any, lane: Any, value: Any) -> Any:
    return builder.insert_element(values, converted(builder, value, values.type.element), lane)


def _second_if(sign: str) -> Any:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, b, a), b, a)


def _in_pairs(combine: Any) -> Any:
    def emit(builder: Any, values: Any) -> Any:
        parts = [lane_of(builder, values, ir.IntType(32)(i)) for i in range(values.type.count)]
        while len(parts) > 1:
            parts = [combine(builder, *parts[i : i + 2]) for i in range(0, len(parts), 2)]
        return parts[0]

    return emit


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


def _count(builder: Any, flags: Any) -> Any:
    return builder.ctpop(_bits(builder, flags))


def _first(builder: Any, flags: Any) -> Any:
    return builder.cttz(_bits(builder, flags), ir.IntType(1)(0))


define(where, NUMBERS, FLAGS, NUMBERS, NUMBERS, emit=ir.IRBuilder.select)
define(larger, NUMBERS, NUMBERS, NUMBERS, emit=_second_if(">"))
define(smaller, NUMBERS, NUMBERS, NUMBERS, emit=_second_if("<"))
define(largest, types.float64, NUMBERS, emit=_in_pairs(_second_if(">")))
define(total_of, types.float64, NUMBERS, emit=_in_pairs(ir.IRBuilder.fadd))
define(with_lane, NUMBERS, NUMBERS, types.intp, types.float64, emit=_insert)
define(first_true, types.int64, FLAGS, emit=_first)
define(how_many, types.int64, FLAGS, emit=_count)
