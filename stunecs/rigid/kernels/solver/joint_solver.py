"""Sequential impulses for joints, whatever their kind, four at a time."""

import math
from typing import NamedTuple

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import LIMIT, MOTOR, SPRING, Record, Space
from ..math2d import cross, times
from ..simd import Lanes, each, how_many, larger, smaller, spread, where
from .joint_rows import prepare_rows
from .point_constraint import apply_point, impulse_for, point_pull, point_velocity
from .velocities import apply_row, push, read, row_speed, write


class Softness(NamedTuple):
    rate: float
    mass_scale: float
    """q / (1 + q), which is also the share of the impulse that is kept."""


@inline
def softness(phase: float, damping_ratio: float, h: float) -> Softness:
    """Catto's soft constraint: a stiff, heavily damped spring, integrated implicitly.

    For frequency w, damping ratio z and substep h, let `phase` = hw, p = 2z + hw and q = hwp. Then
    impulse += -mass * (speed + error * w / p) * q / (1 + q) - impulse / (1 + q).
    """
    p = 2 * damping_ratio + phase
    q = phase * p
    return Softness(phase / (h * p), q / (1 + q))


@inline
def _sum_impulses(s: Space, batch: Record) -> None:
    """What all the constraints put on the bodies: the next warm start."""
    off_a = on_b = complex(spread(0.0), 0.0)
    turn_a = turn_b = spread(0.0)
    if batch.pinned:
        off_a = on_b = batch.impulse
        turn_a, turn_b = cross(batch.arm_a, on_b), cross(batch.arm_b, on_b)
    index = batch.first
    while index < batch.end:
        row = s.rows[index]
        total, index = row.impulse if index < batch.rigid else row.total, row.end
        off_a, on_b = off_a + times(row.along_a, total), on_b + times(row.along, total)
        turn_a, turn_b = turn_a + row.lever_a * total, turn_b + row.lever_b * total
    batch.off_a, batch.on_b, batch.turn_a, batch.turn_b = off_a, on_b, turn_a, turn_b


@inline
def add_load(s: Space, batch: Record) -> None:
    """Count the impulses towards what the joints put on body b, about its anchor."""
    if batch.first == batch.end:
        batch.force += batch.impulse
        return
    _sum_impulses(s, batch)
    batch.force += batch.on_b
    batch.force_a += batch.off_a
    batch.torque += batch.turn_b - cross(batch.arm_b, batch.on_b)


@helper
def scale_to_substep(s: Space, batches: Array, h: float) -> None:
    """The constraints hold forces so far, and get impulses."""
    for batch in batches:
        batch.impulse = times(batch.impulse, h)
        for index in range(batch.first, batch.end):
            row = s.rows[index]
            row.impulse, row.total, row.bound = row.impulse * h, row.total * h, row.bound * h
        if batch.first < batch.end:
            _sum_impulses(s, batch)


@helper
def warm_start_joints(s: Space, batches: Array) -> None:
    for batch in batches:
        a, b = each(s.states, batch.a), each(s.states, batch.b)
        if batch.first == batch.end:
            v = apply_point(read(a, b), batch, batch.impulse)
        else:
            v = push(read(a, b), batch, batch.off_a, batch.on_b, batch.turn_a, batch.turn_b)
        write(a, b, v)


@helper
def solve_joints(s: Space, batches: Array, h: float, soft: Softness) -> None:
    """One iteration in which errors pull back."""
    for batch in batches:
        _solve_batch(s, batch, h, soft)


@helper
def relax_joints(s: Space, batches: Array, time: float, h: float) -> None:
    """One iteration without that pull, at the poses that the substep has reached."""
    for batch in batches:
        prepare_rows(s, batch, time, False)
        _solve_batch(s, batch, h, Softness(0.0, 1.0))
        add_load(s, batch)


@inline
def _solve_batch(s: Space, batch: Record, h: float, soft: Softness) -> None:
    a, b = each(s.states, batch.a), each(s.states, batch.b)
    v = start = read(a, b)
    if batch.pinned:  # no other constraint changes a rigid one's speed
        velocity = point_velocity(start, batch)
        stop = impulse_for(
            batch, velocity + batch.kinematic_velocity if batch.carried else velocity
        )
        kept = batch.impulse - point_pull(batch, soft.rate, h) if soft.rate else batch.impulse
        pinning = times(kept - stop, soft.mass_scale)
        v, batch.impulse = apply_point(v, batch, pinning - batch.impulse), pinning
    for index in range(batch.first, batch.rigid):
        row = s.rows[index]
        speed = row_speed(start, row) + row.kinematic_speed
        if soft.rate:
            speed += _pull(batch, row, row.error, h, soft)
        impulse = soft.mass_scale * (row.impulse - row.mass * speed)
        v = apply_row(v, batch, row, impulse - row.impulse)
        row.impulse = row.total = impulse
    index = batch.rigid
    while index < batch.end:
        lead = s.rows[index]
        speed, total = row_speed(start if index == batch.rigid else v, lead), lead.total
        _solve_group(s, batch, index, speed + lead.kinematic_speed, h, soft)
        v, index = apply_row(v, batch, lead, lead.total - total), lead.end
    write(a, b, v)


@inline
def _solve_group(
    s: Space, batch: Record, first: int, speed: Lanes, h: float, soft: Softness
) -> None:
    """Solve the spring, the motor and the limits along one direction."""
    lead = s.rows[first]
    mass, total = lead.mass, spread(0.0)
    for index in range(first, lead.end):
        row = s.rows[index]
        if row.kind == LIMIT:
            apart = row.sign * row.error > 0.0  # then it may close its gap and no more
            bias, share = where(apart, row.error * (1 / h), 0.0), 1.0
            if soft.rate:
                bias = where(apart, bias, _pull(batch, lead, row.error, h, soft))
                share = where(apart, 1.0, soft.mass_scale)
            impulse = share * (row.impulse - mass * bias) - share * mass * speed
            impulse = larger(impulse, 0.0) if row.sign > 0.0 else smaller(impulse, 0.0)
        else:
            impulse = row.impulse
            if row.kind == MOTOR:
                wanted = _motor_speed(s, lead, index, h, soft)
                impulse = row.impulse + mass * wanted - mass * speed
            elif row.kind == SPRING and soft.rate:
                impulse = _spring_impulse(lead, row, speed, h)
            impulse = smaller(larger(impulse, -row.bound), row.bound)
        speed += (impulse - row.impulse) * lead.inverse_mass
        row.impulse, total = impulse, total + impulse
    lead.total = total


@inline
def _pull(batch: Record, row: Record, error: Lanes, h: float, soft: Softness) -> Lanes:
    """The speed that mends the error, short of turning a body by over a radian in the substep."""
    speed = soft.rate * error
    turning = larger(
        abs(row.lever_a) * batch.inverse_inertia_a, abs(row.lever_b) * batch.inverse_inertia_b
    )
    turn = abs(speed) * h * row.mass * turning
    return speed / larger(turn, 1.0) if how_many(turn > 1.0) else speed


@inline
def _motor_speed(s: Space, lead: Record, index: int, h: float, soft: Softness) -> Lanes:
    """A motor stalls at a limit, which would give under its force like any spring.

    For the same reason, what the two already hold against each other is cancelled.
    """
    motor = s.rows[index]
    speed = motor.target
    for i in range(index + 1, lead.end):
        limit = s.rows[i]
        sign, room = limit.sign, limit.target - lead.value
        most = room * where(sign * room > 0.0, soft.rate, 1 / h)
        speed = larger(speed, most) if sign > 0.0 else smaller(speed, most)
        if soft.rate:
            shared = sign * smaller(larger(-sign * motor.impulse, 0.0), sign * limit.impulse)
            limit.impulse, motor.impulse = limit.impulse - shared, motor.impulse + shared
    return speed


@inline
def _spring_impulse(lead: Record, row: Record, speed: Lanes, h: float) -> Lanes:
    """Hooke's law: explicit, which keeps energy, but implicit where that would be unstable."""
    implicit = smaller(larger(4 * h * h * row.stiffness * lead.inverse_mass - 0.5, 0.0), 1.0)
    damping = h * (row.damping + implicit * h * row.stiffness)
    wanted = -h * row.stiffness * row.error - damping * speed
    impulse = row.impulse + (wanted - row.impulse) / (1.0 + damping * lead.inverse_mass)
    return where(lead.mass > 0.0, impulse, 0.0)


@inline
def is_unbounded(row: Record) -> Lanes:
    return row.bound == math.inf
