"""The solid parts of colliders, for the features that keep a copy of them: paths and shadows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..ecs.fields import Array
from ..rigid.collider import Collider, setting_of
from ..rigid.shapes import Compound, Fixture, Shape

FREE = -1
"""The owner of a slot that is not in use."""


def solid_parts(collider: Collider, shape: Any = None) -> Iterator[tuple[Shape, int]]:
    """Each part of the collider's shape, or of `shape`, that can stop something, with its layer."""
    shape = collider.shape if shape is None else shape
    if isinstance(shape, Compound):
        for member in shape.shapes:
            yield from solid_parts(collider, member)
        return
    fixture = shape if isinstance(shape, Fixture) else None
    layer, mask = setting_of(collider, fixture, "layer"), setting_of(collider, fixture, "mask")
    if layer and mask and not setting_of(collider, fixture, "sensor"):
        yield from ((part, layer) for part in _members(fixture.shape if fixture else shape))


def _members(shape: Any) -> Iterator[Shape]:
    if isinstance(shape, Compound):
        for member in shape.shapes:
            yield from _members(member)
    else:
        yield shape


class Slots:
    """A growing array of records that never move. Each belongs to a row of the table."""

    def __init__(self, dtype: Any) -> None:
        self.records: Array = np.zeros(0, dtype)
        self.owners: Array = np.zeros(0, np.int64)

    def of(self, rows: Array) -> Array:
        """The slots that these rows own."""
        is_wanted = np.zeros(max(self.owners.max(initial=0), rows.max(initial=0)) + 2, bool)
        is_wanted[rows] = True  # `FREE` reads the last one, which stays false
        return np.flatnonzero(is_wanted[self.owners]).astype(np.int64)

    def add(self, records: Array, owners: Array) -> Array:
        """Returns the slots that the records were put in."""
        if (missing := len(records) - int(np.count_nonzero(self.owners == FREE))) > 0:
            more = max(missing, len(self.owners) // 2)
            dtype = self.records.dtype  # unless it is given, NumPy drops the padding
            self.records = np.concatenate([self.records, np.zeros(more, dtype)], dtype=dtype)
            self.owners = np.concatenate([self.owners, np.full(more, FREE, np.int64)])
        slots = np.flatnonzero(self.owners == FREE)[: len(records)].astype(np.int64)
        self.records[slots], self.owners[slots] = records, owners
        return slots

    def remove(self, slots: Array) -> None:
        self.owners[slots] = FREE
