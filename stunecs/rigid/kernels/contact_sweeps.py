"""The contact constraints: no overlap, Coulomb friction and rolling resistance."""

from typing import NamedTuple

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import Record, Space
from .lanes import Lanes, each, larger, smaller, where
from .overlap import gap_of
from .plane import cross, dot, left_of, times
from .softness import Softness


class _Motion(NamedTuple):
    """Of a batch's two bodies, while its points are solved."""

    velocity_a: Lanes
    velocity_b: Lanes
    spin_a: Lanes
    spin_b: Lanes


@inline
def _read(a: Record, b: Record) -> _Motion:
    return _Motion(a.velocity, b.velocity, a.spin, b.spin)


@inline
def _write(a: Record, b: Record, m: _Motion) -> None:
    a.velocity, b.velocity, a.spin, b.spin = m


@inline
def _push(m: _Motion, batch: Record, p: Record, load: Lanes, grip: Lanes) -> _Motion:
    impulse = times(batch.normal, load) + times(left_of(batch.normal), grip)
    return _Motion(
        m.velocity_a - times(impulse, batch.inverse_mass_a),
        m.velocity_b + times(impulse, batch.inverse_mass_b),
        m.spin_a - batch.inverse_inertia_a * (load * p.lever_a + grip * p.slide_a),
        m.spin_b + batch.inverse_inertia_b * (load * p.lever_b + grip * p.slide_b),
    )


@inline
def _twist(m: _Motion, batch: Record, roll: Lanes) -> _Motion:
    spin_a = m.spin_a - batch.inverse_inertia_a * roll
    return _Motion(m.velocity_a, m.velocity_b, spin_a, m.spin_b + batch.inverse_inertia_b * roll)


@inline
def _within(value: Lanes, limit: Lanes) -> Lanes:
    return smaller(larger(value, -limit), limit)


@inline
def _settle(
    m: _Motion, batch: Record, p: Record, bias: Lanes, mass: Lanes, kept_load: Lanes
) -> _Motion:
    """Correct one point's impulses so that it separates at `-bias`, and does not slide."""
    relative = m.velocity_b - m.velocity_a
    speed = dot(relative, batch.normal) + (m.spin_b * p.lever_b - m.spin_a * p.lever_a)
    slide = cross(batch.normal, relative) + (m.spin_b * p.slide_b - m.spin_a * p.slide_a)
    load = larger(kept_load - mass * (p.drift + bias) - mass * speed, 0.0)
    pushed = load - p.load
    # Friction sees the sliding that this push has just added by turning the bodies.
    grip = p.grip - p.slide_mass * (slide + p.slide_drift) - p.slide_mass * p.coupling * pushed
    grip = _within(grip, batch.friction * load)
    m = _push(m, batch, p, pushed, grip - p.grip)
    p.load, p.grip = load, grip
    if batch.rolls:
        stop = (m.spin_b - m.spin_a + batch.roll_drift) * batch.roll_mass
        roll = _within(p.roll - stop, batch.rolling * load)
        m, p.roll = _twist(m, batch, roll - p.roll), roll
    return m


@helper
def warm_start_points(s: Space, batches: Array, memory: float) -> None:
    for batch in batches:
        a, b = each(s.seats, batch.a), each(s.seats, batch.b)
        m = _read(a, b)
        for index in range(batch.first, batch.end):
            p = s.points[index]
            if memory < 1.0:
                p.load, p.grip = memory * p.load, memory * p.grip
            m = _push(m, batch, p, p.load, p.grip)
            if batch.rolls:
                m = _twist(m, batch, p.roll)
        _write(a, b, m)


@helper
def solve_points(s: Space, batches: Array, h: float, soft: Softness, firm: Softness) -> None:
    """One sweep in which overlap pushes back. `firm` is for contacts with the immovable."""
    for batch in batches:
        a, b = each(s.seats, batch.a), each(s.seats, batch.b)
        m, movable = _read(a, b), batch.inverse_mass_a > 0.0
        rate = where(movable, soft.rate, firm.rate)
        scale = where(movable, soft.mass_scale, firm.mass_scale)
        for index in range(batch.first, batch.end):
            p = s.points[index]
            apart = p.gap_now > 0.0  # then it may close its gap and no more
            bias, share = p.gap_now * where(apart, 1 / h, rate), where(apart, 1.0, scale)
            m = _settle(m, batch, p, bias, share * p.mass, share * p.load)
            p.peak = larger(p.peak, p.load)
        _write(a, b, m)


@helper
def relax_points(s: Space, batches: Array, time: float, h: float) -> None:
    """One sweep without that push, which must not leave speed behind."""
    for batch in batches:
        a, b = each(s.seats, batch.a), each(s.seats, batch.b)
        m = _read(a, b)
        for index in range(batch.first, batch.end):
            p = s.points[index]
            p.gap_now = gap_of(a, b, batch.normal, p, time)
            m = _settle(m, batch, p, larger(p.gap_now, 0.0) * (1 / h), p.mass, p.load)
            p.total += p.load
        _write(a, b, m)
