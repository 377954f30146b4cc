"""Periodic boundaries: a world that wraps round at its edges."""

import math
from typing import Annotated, Any

import numpy as np

from ..ecs.checks import any_number, rectangle
from ..ecs.component import Component
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..ecs.table import Table


def _bounds(label: str, value: Any) -> tuple[float, float, float, float]:
    left, bottom, right, top = bounds = rectangle(label, value, any_number)
    for low, high in ((left, right), (bottom, top)):
        if math.isinf(high - low) and (low, high) != (-math.inf, math.inf):
            raise InvalidValueError(f"{label} needs both edges of an axis or neither, not {value}")
    return bounds


@saved_as("WrapAround")
class WrapAround(Component):
    """What leaves `bounds` on one side comes in on the other. Spawn it as an entity of its own.

    They are `(left, bottom, right, top)`. An axis from `-inf` to `inf` does not wrap.
    `Bodies.pairs` and springs reach across the edges. Of several, the newest counts.
    """

    bounds: Annotated[tuple[float, float, float, float], _bounds]


def wrap_of(table: Table) -> tuple[int, WrapAround] | None:
    """The one that counts, and its entity."""
    if (store := table.stores.get(WrapAround)) is None or not store.count:
        return None
    row = table.select(WrapAround)[-1]
    return store.entity_at(row), store.objects[row]


def periods_of(table: Table) -> tuple[float, float]:
    """The width and the height, each 0 if that axis does not wrap."""
    if not (found := wrap_of(table)):
        return 0.0, 0.0
    left, bottom, right, top = found[1].bounds
    width, height = (0.0 if math.isinf(size) else size for size in (right - left, top - bottom))
    return width, height


def nearest_image(table: Table, offsets: Array) -> Array:
    """(n, 2) offsets by the shortest way round."""
    if not any(periods := periods_of(table)):
        return offsets
    shortest: Array = offsets - np.floor(offsets / [p or math.inf for p in periods] + 0.5) * periods
    return shortest
