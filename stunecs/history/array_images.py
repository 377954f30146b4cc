"""Copies of a set of arrays that hold only the blocks in which they differ from a full copy."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from ..ecs.fields import Array
from ..native.bundle import address_of
from .walk_layout import BLOCK
from .walker import kernels

_CONTENTS = bytes.__basicsize__ - 1  # where a `bytes` has its first byte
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
        copy, changes = image
        assert len(copy) == self._nbytes
        contents = id(copy) + _CONTENTS, id(changes) + _CONTENTS
        self._kernels.write_back(*self._arguments, *contents, len(changes))
