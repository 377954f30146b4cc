"""Inverse-square forces: fixed attractors, and bodies that all pull on each other.

Many bodies are sorted into a binary tree of cells, which takes n log n time. Two cells that are
far apart for their size act on each other as wholes, through third-order Taylor series about their
centres of mass. Both directions come from the same terms, so momentum is kept.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor, Mass, Position
from ..dynamics.components import MASS, POSE
from ..dynamics.motion import Motion
from ..dynamics.screen import OnScreen
from ..ecs import Component, checks
from ..ecs.arrays import rows_of, table_behind
from ..ecs.component import fields_of
from ..ecs.declarations import listed_as, saved_as, world_processor
from ..ecs.fields import Array
from ..ecs.required_components import bring
from ..ecs.table import Table
from ..native.loader import load

_kernels = cache(partial(load, "stunecs.forces.kernels"))

# Pairs are taken this many at a time, which bounds memory and stays in the cache.
_BLOCK = 16_384


def _record(floats: str, ints: str) -> np.dtype[Any]:
    return np.dtype([(n, "f8") for n in floats.split()] + [(n, "i8") for n in ints.split()])


STAR = _record("x y mass depth pull_x pull_y", "index")
CELL = _record(
    "x y mass radius "  # about the centre of mass
    "moment_xx moment_xy moment_yy "
    "depth dx dy dxx dxy dyy dxxx dxxy dxyy dyyy",  # the far field's sum of m / r, differentiated
    "start stop child",  # its stars, and the first of two children or 0
)


def tree_field(position: Array, mass: Array, softening: float) -> tuple[Array, Array]:
    """At each body, the sums over the others of `m * offset / r³` and of `m / r`."""
    count, run = len(mass), _kernels()
    stars = np.zeros(count, STAR)
    stars["x"], stars["y"] = position.T
    stars["mass"], stars["index"] = mass.ravel(), np.arange(count)
    # Room for the deepest possible tree. Pages that are never touched cost nothing.
    cells, pending = np.zeros(2 * count, CELL), np.empty((4 * count + 4, 2), np.int64)
    cells = cells[: run.build_tree(stars, cells)]
    run.gather_field(stars, cells, pending, softening * softening)
    field = np.empty((3, count))
    run.spread_field(stars, cells, field)
    return field[:2].T, field[2]


@saved_as("Attractor")
class Attractor(Component):
    """Gives every dynamic body the acceleration `strength / distance²` toward this entity.

    `strength` is G M, in m³/s²; a negative one repels. Within `radius` the pull fades to
    nothing at the centre, as inside a uniform planet. Nothing pulls back on the attractor.
    """

    strength: float
    radius: Annotated[float, checks.non_negative] = 0.0


bring(Position, along_with=[Attractor])
_STRENGTH, _RADIUS = (field.column for field in fields_of(Attractor))


def _sources(table: Table, kinds: tuple[type, ...]) -> Array:
    """The rows with all of `kinds` but the last."""
    return table.select_without(kinds[:-1], kinds[-1:]).astype(np.int64)


@listed_as("Attractors")
@world_processor(joins_with=Attractor)
class Attractors(ForceProcessor):
    """Applies every `Attractor`."""

    def force(self, bodies: Bodies) -> ArrayLike:
        table, rows = table_behind(bodies), rows_of(bodies)
        if isinstance(rows, slice):
            rows = np.arange(rows.start, rows.stop, dtype=np.int64)
        sources, forces = (
            table.cached(_sources, (Position, Attractor, OnScreen)),
            np.empty((2, len(rows))),
        )
        centres, motion = table[POSE], Motion.of(table.owner.world)
        motion.refresh()
        if motion.any_off_centre:
            centres, both = centres.copy(), np.append(rows, sources)
            centres[:2, both] = centres[:2, both] + motion.arms(both)
        columns = table[MASS], table[_STRENGTH], table[_RADIUS]
        _kernels().attract(centres, *columns, sources, rows.astype(np.int64, copy=False), forces)
        return forces.T

    def potential(self, bodies: Bodies) -> ArrayLike:
        sources, depth = bodies.others(Attractor), np.empty((len(bodies), 1))
        strength, radius = sources[Attractor].strength, sources[Attractor].radius
        for block, dx, dy in _offsets(bodies.center_of_mass, sources.center_of_mass):
            squared = dx * dx + dy * dy
            inverse = _inverse_root(np.maximum(squared, radius * radius))
            well = strength * inverse * (3 - squared * inverse**2) / 2  # strength / r outside
            well *= sources.entities[:, None] != bodies.entities[block]
            depth[block, 0] = well.sum(axis=0)
        return -bodies.mass * depth


@saved_as("MutualGravity")
class MutualGravity(ForceProcessor):
    """Newton's gravitation between all bodies, static ones included. It keeps momentum.

    `constant` is G. A `softening` s makes distances count as `sqrt(r² + s²)`, which tames close
    passes. Up to `exact_up_to` bodies every pair is summed. Past that a compiled tree takes over,
    whose root-mean-square error in the accelerations of a cloud or a disc is under 1%. Only bodies
    that have all of `requires` pull and are pulled.
    """

    def __init__(
        self,
        constant: float = 6.6743e-11,
        *,
        softening: float = 0.0,
        exact_up_to: int = 2000,
        requires: tuple[type, ...] = (),
    ) -> None:
        self.constant = checks.finite("MutualGravity.constant", constant)
        self.softening = checks.non_negative("MutualGravity.softening", softening)
        self.exact_up_to = checks.whole("MutualGravity.exact_up_to", exact_up_to, 0)
        self.requires = requires

    def force(self, bodies: Bodies) -> ArrayLike:
        sources = bodies.others(Mass, *self.requires)
        pull, _ = self._field(sources.center_of_mass, sources.mass)
        mine: Array = pull[np.searchsorted(sources.entities, bodies.entities)]
        return self.constant * bodies.mass * mine

    def potential(self, bodies: Bodies) -> ArrayLike:
        sources = bodies.others(Mass, *self.requires)
        places = np.searchsorted(sources.entities, bodies.entities)
        # Two moving bodies share their pair's energy. With a static one, the mover has it all.
        mass = sources.mass.copy()
        mass[places] /= 2
        _, depth = self._field(sources.center_of_mass, mass)
        mine: Array = depth[places, None]
        return -self.constant * bodies.mass * mine

    def _field(self, position: Array, mass: Array) -> tuple[Array, Array]:
        if len(mass) <= self.exact_up_to:
            return exact_field(position, mass, self.softening)
        return tree_field(position, mass, self.softening)


def exact_field(position: Array, mass: Array, softening: float) -> tuple[Array, Array]:
    """At each body, the sums over the others of `m * offset / r³` and of `m / r`."""
    pull, depth = np.empty((len(mass), 2)), np.empty(len(mass))
    for block, dx, dy in _offsets(position, position):
        inverse = _inverse_root(dx * dx + dy * dy + softening * softening)
        np.fill_diagonal(inverse[block], 0.0)
        well = mass * inverse
        pull[block], depth[block] = _summed(well * inverse * inverse, dx, dy), well.sum(axis=0)
    return pull, depth


def _offsets(points: Array, sources: Array) -> Iterator[tuple[slice, Array, Array]]:
    """Blocks of points, with the x and y from each (columns) to every source (rows)."""
    (x, y), size = np.ascontiguousarray(points.T), max(_BLOCK // max(len(sources), 1), 32)
    for start in range(0, len(points), size):
        block = slice(start, start + size)
        yield block, sources[:, :1] - x[block], sources[:, 1:] - y[block]


def _inverse_root(squared: Array) -> Array:
    """`1 / sqrt(squared)` in place, but 0 for 0: things on one spot do not pull each other."""
    root = np.sqrt(squared, out=squared)
    inverse: Array = np.divide(1.0, root, out=root, where=root > 0)
    return inverse


def _summed(weight: Array, dx: Array, dy: Array) -> Array:
    """It overwrites the offsets. `einsum` would fuse its multiplications and additions on ARM."""
    return np.array([np.multiply(offset, weight, out=offset).sum(axis=0) for offset in (dx, dy)]).T
