"""The two equations that pin a hinge's or a weld's anchors together, solved as one block."""

from ....kernels import inline
from ...records import Record
from ..math2d import cross, dot, left_of, times
from ..simd import Lanes, how_many, larger, where
from .velocities import Velocities, push


@inline
def prepare_point(batch: Record) -> None:
    """Invert the 2 x 2 matrix that turns an impulse into the anchors' relative velocity."""
    a, b, masses = batch.arm_a, batch.arm_b, batch.inverse_mass_a + batch.inverse_mass_b
    turned_a, turned_b = times(a, batch.inverse_inertia_a), times(b, batch.inverse_inertia_b)
    xx = masses + turned_a.imag * a.imag + turned_b.imag * b.imag
    yy = masses + turned_a.real * a.real + turned_b.real * b.real
    xy = turned_a.real * a.imag + turned_b.real * b.imag
    determinant = xx * yy - xy * xy
    scale = where(determinant > 0.0, 1.0 / determinant, 0.0)
    batch.mass_xx, batch.mass_xy, batch.mass_yy = yy * scale, xy * scale, xx * scale


@inline
def impulse_for(batch: Record, velocity: Lanes) -> Lanes:
    x, y = velocity.real, velocity.imag
    return complex(batch.mass_xx * x + batch.mass_xy * y, batch.mass_xy * x + batch.mass_yy * y)


@inline
def point_velocity(v: Velocities, batch: Record) -> Lanes:
    """Of b's anchor against a's, without what a kinematic body adds."""
    swing = left_of(times(batch.arm_b, v.spin_b) - times(batch.arm_a, v.spin_a))
    return v.velocity_b - v.velocity_a + swing


@inline
def apply_point(v: Velocities, batch: Record, impulse: Lanes) -> Velocities:
    return push(
        v, batch, impulse, impulse, cross(batch.arm_a, impulse), cross(batch.arm_b, impulse)
    )


@inline
def point_pull(batch: Record, rate: float, h: float) -> Lanes:
    """The impulse that mends the error, short of turning a body by over a radian in the substep."""
    pull = impulse_for(batch, times(batch.error, rate))
    turn_a = abs(cross(batch.arm_a, pull)) * batch.inverse_inertia_a
    turn = larger(turn_a, abs(cross(batch.arm_b, pull)) * batch.inverse_inertia_b) * h
    return times(pull, 1.0 / larger(turn, 1.0)) if how_many(turn > 1.0) else pull


@inline
def set_turning_row(batch: Record, row: Record, angle: Lanes) -> Lanes:
    """Make it the turn about the pin, orthogonal to the block. Returns its inverse mass."""
    a, b = batch.arm_a, batch.arm_b
    coupling = left_of(times(a, batch.inverse_inertia_a) + times(b, batch.inverse_inertia_b))
    row.along = row.along_a = along = times(impulse_for(batch, coupling), -1.0)
    row.lever_a, row.lever_b, row.value = 1.0 + cross(a, along), 1.0 + cross(b, along), angle
    return batch.inverse_inertia_a + batch.inverse_inertia_b + dot(along, coupling)
