"""Raw memory and C functions, by address: an int64, also where a pointer has 32 bits."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from ..walk_layout import BLOCK

intrinsic: Callable[[Any], Callable[..., int]] = extending.intrinsic

_WORD, _POINTER = ir.IntType(64), cgutils.voidptr_t
_BLOCK = ir.VectorType(_WORD, BLOCK // 8)


def _place(builder: Any, address: Any, kind: Any) -> Any:
    return builder.inttoptr(address, kind.as_pointer())


def _of_words(result: Any, count: int, write: Any) -> Any:
    """What `intrinsic` wants, for a function of so many integers."""
    return result(*[types.int64] * count), lambda _, builder, __, words: write(builder, *words)


@intrinsic
def pointer_at(_: Any, address: Any, index: Any) -> Any:
    """An item of the array of pointers at `address`."""

    def write(builder: Any, address: Any, index: Any) -> Any:
        place = builder.gep(_place(builder, address, _POINTER), [index])
        return builder.ptrtoint(builder.load(place), _WORD)

    return _of_words(types.int64, 2, write)


@intrinsic
def word_at(_: Any, address: Any, index: Any) -> Any:
    """An item of the array of int64 at `address`."""

    def write(builder: Any, address: Any, index: Any) -> Any:
        return builder.load(builder.gep(_place(builder, address, _WORD), [index]), align=1)

    return _of_words(types.int64, 2, write)


@intrinsic
def set_word(_: Any, address: Any, value: Any) -> Any:
    def write(builder: Any, address: Any, value: Any) -> Any:
        builder.store(value, _place(builder, address, _WORD), align=1)
        return value

    return _of_words(types.int64, 2, write)


@intrinsic
def blocks_differ(_: Any, first: Any, second: Any) -> Any:
    def write(builder: Any, *addresses: Any) -> Any:
        a, b = (builder.load(_place(builder, one, _BLOCK), align=1) for one in addresses)
        mask = builder.bitcast(builder.icmp_unsigned("!=", a, b), ir.IntType(_BLOCK.count))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return _of_words(types.boolean, 2, write)


@intrinsic
def copy_block(_: Any, target: Any, source: Any) -> Any:
    def write(builder: Any, target: Any, source: Any) -> Any:
        block = builder.load(_place(builder, source, _BLOCK), align=1)
        builder.store(block, _place(builder, target, _BLOCK), align=1)
        return target

    return _of_words(types.int64, 2, write)


def _caller(result: Any) -> Callable[..., int]:
    """WebAssembly checks a callee's signature, so each type of result needs its own."""

    @intrinsic
    def call(_: Any, function: Any, arguments: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            values = [
                builder.inttoptr(one, _POINTER) for one in cgutils.unpack_tuple(builder, given[1])
            ]
            kind = ir.FunctionType(result, [_POINTER] * len(values))
            value = builder.call(_place(builder, given[0], kind), values)
            if result == _POINTER:
                return builder.ptrtoint(value, _WORD)
            return _WORD(0) if result == ir.VoidType() else builder.sext(value, _WORD)

        return types.int64(types.int64, types.UniTuple(types.int64, len(arguments))), write

    return call


# Each takes a C function and a tuple of its arguments, which are pointers or as wide as those.
call_for_pointer = _caller(_POINTER)
call_for_int = _caller(ir.IntType(32))
call_for_nothing = _caller(ir.VoidType())
