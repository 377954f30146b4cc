"""Four numbers at a time, so that one instruction serves four contacts.

A field of a batch holds one value for each lane. Such values take + - * / > ==, `abs`,
`math.sqrt` and the vector algebra of `math2d.py`, and `value[lane]` reads one. They cannot branch:
`where` chooses instead. `each(pool, indices)` reads and writes the fields of four records as lanes.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types

from ...kernels import inline
from ...native.bundle import LANES
from ...native.compiler.gather_type import each, prefetch
from ...native.compiler.lanes_type import FLAGS, NUMBERS, define, spread

__all__ = [
    "LANES",
    "Lanes",
    "each",
    "how_many",
    "larger",
    "largest",
    "prefetch",
    "smaller",
    "spread",
    "where",
    "with_lane",
]

Lanes: TypeAlias = Any


# These bodies say what each means. Kernels get the LLVM code below.
def where(flags: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(flags, chosen, otherwise)


def larger(a: Lanes, b: Lanes) -> Lanes:
    return where(b > a, b, a)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return where(b < a, b, a)


@inline
def largest(values: Lanes) -> float:
    return float(max(max(values[0], values[1]), max(values[2], values[3])))


def how_many(flags: Lanes) -> int:
    return int(np.count_nonzero(flags))


def with_lane(values: Lanes, lane: int, value: float) -> Lanes:
    return where(np.arange(LANES) == lane, value, values)


def _insert(builder: Any, values: Any, lane: Any, value: Any) -> Any:
    return builder.insert_element(values, value, lane)


def _second_if(sign: str) -> Any:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, b, a), b, a)


def _count(builder: Any, flags: Any) -> Any:
    return builder.ctpop(builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64)))


define(where, NUMBERS, FLAGS, NUMBERS, NUMBERS, emit=ir.IRBuilder.select)
define(larger, NUMBERS, NUMBERS, NUMBERS, emit=_second_if(">"))
define(smaller, NUMBERS, NUMBERS, NUMBERS, emit=_second_if("<"))
define(with_lane, NUMBERS, NUMBERS, types.intp, types.float64, emit=_insert)
define(how_many, types.int64, FLAGS, emit=_count)
