"""Bodies that are near each other, for forces between neighbours."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.arrays import read_only
from ..ecs.errors import InvalidValueError, SimulationError
from ..ecs.fields import Array
from ..native.bundle import Bundle
from .step_state import kernels

if TYPE_CHECKING:
    from .bodies import Bodies

MAX_PAIRS = 20_000_000


_CELL = np.dtype(
    [(name, "i8") for name in ("column", "row", "start", "stop")]
    + [(name, "f8") for name in ("left", "right", "bottom", "top")]
)


class Grid(Bundle):
    """One search's cells. By axis: `periods`, the `counts` of cells in one, and `scales`."""

    periods: Array
    counts: Array
    scales: Array
    slots: Array
    cells: Array
    homes: Array
    order: Array
    sorted: Array
    around: Array
    sorted_already: Array

    @classmethod
    def blank(cls, count: int, periods: tuple[float, float]) -> Grid:
        whole = partial(np.zeros, dtype=np.int64)
        axes = np.array(periods), whole(2), np.zeros(2)
        table = np.zeros(2 << count.bit_length(), np.int32), np.zeros(count + 1, _CELL)
        points = whole(count), whole(count), np.empty((2, count))
        return cls(*axes, *table, *points, whole(9), whole(1))


class Pairs:
    """What `Bodies.pairs` finds: m pairs (a, b), with `(m, 2)` per vector and `(m, 1)` per scalar.

    The same bodies in the same places give the same pairs in the same order.

    >>> from stunecs import Position, World
    >>> with World() as world:
    ...     _ = world.spawn_many(Position.many([(0, 0), (1, 0), (2, 0), (9, 0)]))
    ...     world.arrays(Position).pairs(within=1.5).total(1, 1).ravel().tolist()  # neighbours
    [1.0, 2.0, 1.0, 0.0]
    """

    def __init__(
        self, bodies: Bodies, others: Bodies | None, within: float, periods: tuple[float, float]
    ) -> None:
        self._bodies, self._others = bodies, others
        self._ends, spans = _search(bodies, others, within, periods)
        self.offset = read_only(spans[:2].T)
        """From a's centre of mass to b's, by the shortest way if the world wraps round."""
        self.distance = read_only(spans[2:].T)
        """The length of that."""

    def __len__(self) -> int:
        return len(self.distance)

    @cached_property
    def a(self) -> Bodies:
        """Each pair's first body, as in `near.a.velocity`."""
        return self._bodies._at(self._ends[0])

    @cached_property
    def b(self) -> Bodies:
        """Each pair's second body. It is one of the `others`, if those were given."""
        return (self._bodies if self._others is None else self._others)._at(self._ends[1])

    def sides(self, values: ArrayLike, of_others: ArrayLike | None = None) -> tuple[Array, Array]:
        """Your own `values`, with a row for each body, as their rows for a and for b.

        Between two kinds, `of_others` is the same for the others.
        """
        if (of_others is None) != (self._others is None):
            raise InvalidValueError("sides takes one array for one kind of body, and two for two")
        ours = theirs = _lanes("sides", values, len(self._bodies))
        if self._others is not None:
            theirs = _lanes("sides", of_others, len(self._others))
        return ours.take(self._ends[0], axis=1).T, theirs.take(self._ends[1], axis=1).T

    def total(self, to_a: ArrayLike, to_b: ArrayLike | None = None) -> Array:
        """For each body, the sum over its pairs: a gets `to_a`, and b `to_b` or else the opposite.

        Each is an array with a row for each pair, or one number. The `others` get nothing.
        """
        first = _lanes("total", to_a, len(self))
        totals = np.zeros((len(first), len(self._bodies)))
        kernels().add_by_index(totals, self._ends[0], first, 1.0)
        second = first if to_b is None or to_b is to_a else _lanes("total", to_b, len(self))
        if len(second) != len(first):
            raise InvalidValueError(f"total got {len(first)} columns for a and {len(second)} for b")
        if self._others is None:
            kernels().add_by_index(totals, self._ends[1], second, -1.0 if to_b is None else 1.0)
        return totals.T


def _lanes(method: str, values: Any, count: int) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or (array.ndim and (array.ndim, len(array)) != (2, count)):
        raise InvalidValueError(
            f"{method} needs numbers of shape ({count}, 1) or ({count}, 2), "
            f"not {array.dtype.name} of shape {array.shape}"
        )
    return np.ascontiguousarray(array.T, float) if array.ndim else np.full((1, count), float(array))


def _search(
    bodies: Bodies, others: Bodies | None, within: float, periods: tuple[float, float]
) -> tuple[Array, Array]:
    points = theirs = np.ascontiguousarray(bodies.center_of_mass.T)
    if others is not None:
        theirs = np.ascontiguousarray(others.center_of_mass.T)
    grid, same = Grid.blank(theirs.shape[1], periods), others is None
    # Ample, since pages that are never touched cost nothing.
    room, spare = min(128 * len(bodies), MAX_PAIRS), theirs.shape[1]
    while True:
        found = np.empty((room + spare, 2), np.int32)
        count = kernels().find_pairs(grid, points, theirs, within, same, found)
        if 0 <= count <= MAX_PAIRS:
            break
        if room == MAX_PAIRS:
            raise SimulationError(
                f"more than {MAX_PAIRS:,} pairs of bodies are within {within:g} m of each other; "
                "give a smaller `within`, or spread the bodies out"
            )
        room = min(16 * room, MAX_PAIRS)
    found = found[:count]
    if others is not None:  # a body of both kinds is no neighbour of itself
        itself = bodies.entities.take(found[:, 0]) == others.entities.take(found[:, 1])
        found = found[~itself] if itself.any() else found
    ends, spans = np.empty((2, len(found)), np.int64), np.empty((3, len(found)))
    kernels().measure_pairs(grid, points, theirs, same, found, ends, spans)
    return ends, spans
