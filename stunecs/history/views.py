"""NumPy arrays that are views of the same memory, so that a fork or a save can keep them so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..ecs.fields import Array


class SharedMemory(NamedTuple):
    """A copy of the bytes that some arrays span, and each of them with its offset in those."""

    data: bytearray
    views: list[tuple[Array, int]]


class _Bytes:
    """Shows NumPy the memory between two addresses."""

    def __init__(self, low: int, high: int) -> None:
        self.__array_interface__ = {"data": (low, True), "shape": (high - low,), "typestr": "|u1"}


def shared_memory(arrays: Iterable[Array]) -> Iterator[SharedMemory]:
    """The groups of writable arrays of numbers that overlap."""
    by_base: dict[int, list[Array]] = {}
    for view in arrays:
        if view.flags.writeable and view.size and not view.dtype.hasobject:
            base = view
            while isinstance(base.base, np.ndarray):
                base = base.base
            by_base.setdefault(id(base), []).append(view)
    for group in by_base.values():
        if len(group) == 1:
            continue
        bounds = sorted(map(byte_bounds, group))
        if any(second[0] < first[1] for first, second in pairwise(bounds)):
            low, high = bounds[0][0], max(end for _, end in bounds)
            data = bytearray(np.asarray(_Bytes(low, high)).data)
            yield SharedMemory(data, [(view, view.ctypes.data - low) for view in group])
