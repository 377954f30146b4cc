"""Finds the blocks in which some arrays differ from an earlier copy, and writes both back.

`regions` is the address of each array's own address and size in bytes. The copy holds the arrays
end to end. A change is a block's offset in that copy, followed by its new contents. The last block
of an array overlaps the one before it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from ...kernels import inline, kernel
from ...native.compiler.c_interface import WORD, item_at
from ..walk_layout import BLOCK
from .python import word_at

_BLOCK = ir.VectorType(WORD, BLOCK // 8)
_CHANGE = 8 + BLOCK


def _block_at(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _BLOCK.as_pointer())


def _differ(_: Any, first: Any, second: Any) -> Any:
    def write(context: Any, builder: Any, _: Any, addresses: Any) -> Any:
        a, b = (builder.load(_block_at(builder, one), align=1) for one in addresses)
        mask = builder.bitcast(builder.icmp_unsigned("!=", a, b), ir.IntType(_BLOCK.count))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return types.boolean(types.int64, types.int64), write


def _copy(_: Any, target: Any, source: Any) -> Any:
    def write(context: Any, builder: Any, _: Any, addresses: Any) -> Any:
        target, source = (_block_at(builder, one) for one in addresses)
        builder.store(builder.load(source, align=1), target, align=1)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), write


# Each takes two addresses, and handles a block as one SIMD vector.
blocks_differ, copy_block = intrinsic(_differ), intrinsic(_copy)


@inline
def _record(block: int, old: int, offset: int, change: int) -> int:
    """Write the change, and return its size: 0 if it is none. A branch would be mispredicted."""
    item_at(change, np.int64)[0] = offset
    copy_block(change + 8, block)
    return _CHANGE * int(blocks_differ(block, old))


@kernel
def record_changes(regions: int, count: int, copy: int, changes: int, room: int) -> int:
    """Returns how many bytes of `changes` it has filled, or -1 if `room` is too little."""
    start, end, limit = 0, changes, changes + room - 2 * _CHANGE
    if limit < changes:
        return -1
    for region in range(count):
        array, last = word_at(regions, 2 * region), word_at(regions, 2 * region + 1) - BLOCK
        at = 0
        while at < last and end <= limit:
            end += _record(array + at, copy + start + at, start + at, end)
            at += BLOCK
        end += _record(array + last, copy + start + last, start + last, end)
        if end > limit:
            return -1
        start += last + BLOCK
    return end - changes


@kernel
def write_back(regions: int, count: int, copy: int, changes: int, used: int) -> None:
    start, end = 0, changes + used
    for region in range(count):
        array, size = word_at(regions, 2 * region), word_at(regions, 2 * region + 1)
        for at in range(0, size - BLOCK, BLOCK):
            copy_block(array + at, copy + start + at)
        copy_block(array + size - BLOCK, copy + start + size - BLOCK)
        while changes < end and word_at(changes, 0) < start + size:
            copy_block(array + word_at(changes, 0) - start, changes + 8)
            changes += _CHANGE
        start += size
