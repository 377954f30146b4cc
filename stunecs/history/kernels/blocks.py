"""Finds the blocks in which some arrays differ from an earlier copy, and writes both back.

`regions` is the address of each array's own address and size in bytes. The copy holds the arrays
end to end. A change is a block's offset in that copy, followed by its new contents. The last block
of an array overlaps the one before it.
"""

from ...kernels import kernel
from ..walk_layout import BLOCK
from .memory import blocks_differ, copy_block, set_word, word_at

_CHANGE = 8 + BLOCK


@kernel
def record_changes(regions: int, count: int, copy: int, changes: int, room: int) -> int:
    """Returns how many bytes of `changes` it has filled, or -1 if `room` is too little."""
    start, used = 0, 0
    for region in range(count):
        array, size = word_at(regions, 2 * region), word_at(regions, 2 * region + 1)
        at, last, old = 0, size - BLOCK, copy + start
        while True:
            while at < last and not blocks_differ(array + at, old + at):
                at += BLOCK
            at = min(at, last)
            if at < last or blocks_differ(array + at, old + at):
                if used + _CHANGE > room:
                    return -1
                set_word(changes + used, start + at)
                copy_block(changes + used + 8, array + at)
                used += _CHANGE
            if at == last:
                break
            at += BLOCK
        start += size
    return used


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
