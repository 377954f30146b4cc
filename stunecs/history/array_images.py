"""Copies of a set of arrays that hold only the blocks in which they differ from a full copy."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..ecs.fields import Array
from ..native.bundle import address_of
from .walk_layout import BLOCK
from .walker import kernels

_CONTENTS = bytes.__basicsize__ - 1  # where a `bytes` has its first byte
_LARGE = 16_384  # bytes. A smaller array is quicker to copy whole.
_FULL_COPIES_IN_A_ROW = 8  # when nearly all changes, this many are made without comparing first

ArrayImage: TypeAlias = tuple[bytes, bytes]
"""The arrays end to end as they once were, and what had changed since."""


class ArrayCopier:
    """For contiguous arrays of numbers, each of them empty or at least `BLOCK` bytes long."""

    def __init__(self, arrays: Iterable[Array]) -> None:
        self._arrays = [array.reshape(-1).view(np.uint8) for array in arrays if array.size]
        assert all(len(array) >= BLOCK for array in self._arrays)
        self._regions = np.array([(address_of(a), len(a)) for a in self._arrays], np.int64)
        self._arguments = address_of(self._regions), len(self._arrays)
        self._nbytes = sum(map(len, self._arrays))
        scratch = np.empty(self._nbytes * 2 // 3, np.uint8)
        self._changes, self._room = scratch.data, (address_of(scratch), len(scratch))
        self._copy, self._kernels = b"", kernels()
        self._least = self._wasted = self._uncompared = 0

    def take(self) -> ArrayImage:
        """A new full copy is made once the changes since the last have grown to cost as much."""
        copy = self._copy
        if self._uncompared:
            self._uncompared -= 1
        elif copy and self._wasted < self._nbytes:
            used = self._kernels.record_changes(*self._arguments, id(copy) + _CONTENTS, *self._room)
            if used >= 0:
                if used < self._least:
                    self._least = used
                self._wasted += used - self._least
                return copy, self._changes[:used].tobytes()
            if self._least == self._nbytes:  # not even the first comparison was of use
                self._uncompared = _FULL_COPIES_IN_A_ROW
        self._copy = copy = b"".join(self._arrays)  # type: ignore[arg-type]
        self._least, self._wasted = self._nbytes, 0
        return copy, b""

    def put_back(self, image: ArrayImage) -> None:
        """The image may be of other arrays, but they had the sizes of these."""
        assert len(image[0]) == self._nbytes
        _write_back(self._arguments, image)


class LargeArrays:
    """A game's own arrays, such as a map. Each has a copier for as long as every walk meets it."""

    def __init__(self) -> None:
        self._copiers: dict[tuple[int, int], ArrayCopier] = {}
        self._last = self._copiers

    @staticmethod
    def suits(array: Array) -> bool:
        flags = array.flags
        is_large = array.nbytes >= _LARGE and not array.dtype.hasobject
        return is_large and flags.c_contiguous and flags.writeable

    def begin_walk(self) -> None:
        self._last, self._copiers = self._copiers, {}

    def read(self, array: Array) -> LargeArrayImage:
        key = address_of(array), array.nbytes
        copier = self._copiers[key] = self._last.get(key) or ArrayCopier([array])
        return LargeArrayImage(array.shape, array.nbytes, copier.take())


class LargeArrayImage(NamedTuple):
    shape: tuple[int, ...]
    nbytes: int
    image: ArrayImage

    def put_back(self, array: Array) -> None:
        if (array.shape, array.nbytes) == (self.shape, self.nbytes) and LargeArrays.suits(array):
            region = np.array([address_of(array), array.nbytes], np.int64)
            _write_back((address_of(region), 1), self.image)


def _write_back(regions: tuple[int, int], image: ArrayImage) -> None:
    copy, changes = image
    kernels().write_back(*regions, id(copy) + _CONTENTS, id(changes) + _CONTENTS, len(changes))
