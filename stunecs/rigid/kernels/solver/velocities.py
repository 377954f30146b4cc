"""The velocities of a batch's bodies, held in registers while its constraints are solved."""

from typing import NamedTuple

from ....kernels import inline
from ...records import Record
from ..math2d import dot, times
from ..simd import Lanes


class Velocities(NamedTuple):
    velocity_a: Lanes
    velocity_b: Lanes
    spin_a: Lanes
    spin_b: Lanes


@inline
def read(a: Record, b: Record) -> Velocities:
    return Velocities(a.velocity, b.velocity, a.spin, b.spin)


@inline
def write(a: Record, b: Record, v: Velocities) -> None:
    a.velocity, b.velocity, a.spin, b.spin = v


@inline
def push(
    v: Velocities, batch: Record, off_a: Lanes, on_b: Lanes, turn_a: Lanes, turn_b: Lanes
) -> Velocities:
    """Add an impulse and an angular impulse to b, and take the other two from a."""
    return Velocities(
        v.velocity_a - times(off_a, batch.inverse_mass_a),
        v.velocity_b + times(on_b, batch.inverse_mass_b),
        v.spin_a - batch.inverse_inertia_a * turn_a,
        v.spin_b + batch.inverse_inertia_b * turn_b,
    )


@inline
def row_speed(v: Velocities, row: Record) -> Lanes:
    """How fast the bodies separate along the row, without its kinematic speed."""
    sliding = dot(v.velocity_b, row.along) - dot(v.velocity_a, row.along_a)
    return sliding + (v.spin_b * row.lever_b - v.spin_a * row.lever_a)


@inline
def apply_row(v: Velocities, batch: Record, row: Record, impulse: Lanes) -> Velocities:
    off_a, on_b = times(row.along_a, impulse), times(row.along, impulse)
    return push(v, batch, off_a, on_b, row.lever_a * impulse, row.lever_b * impulse)


@inline
def apply_impulse(
    a: Record, b: Record, along: complex, lever_a: float, lever_b: float, impulse: float
) -> None:
    """The same for two single states."""
    a.velocity -= times(along, a.inverse_mass * impulse)
    b.velocity += times(along, b.inverse_mass * impulse)
    a.spin -= a.inverse_inertia * impulse * lever_a
    b.spin += b.inverse_inertia * impulse * lever_b
