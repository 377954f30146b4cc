"""Solves joints, whatever their kind, one row at a time.

A joint's rows are made orthogonal to its rigid rows (Gram-Schmidt, weighted by inverse
mass). Then one iteration solves the joint exactly, and a motor or spring feels the true
inertia about its hinge.
"""

from typing import NamedTuple

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import (
    DYNAMIC,
    LIMIT,
    MOTOR,
    MOUSE,
    RIGID,
    ROWS_PER_JOINT,
    SPRING,
    WHEEL,
    Record,
    Space,
)
from ..math2d import centre_at, clamp, cross, dot, times, unit
from .joint_types import Frame, describe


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
def rows_of(s: Space, index: int) -> slice:
    return slice(index * ROWS_PER_JOINT, index * ROWS_PER_JOINT + s.joints[index].rows)


@inline
def solved_pose(body: Record, states: Array, time: float) -> tuple[complex, float]:
    if body.state:
        state = states[body.state]
        return body.centre + state.delta_position, body.angle + state.delta_angle
    return centre_at(body, time), body.angle + body.path_spin * time


@inline
def _inner(a: Record, b: Record, one: Record, two: Record) -> float:
    turning = a.inverse_inertia * one.lever_a * two.lever_a
    turning += b.inverse_inertia * one.lever_b * two.lever_b
    sliding = a.inverse_mass * dot(one.along_a, two.along_a)
    return float(sliding + b.inverse_mass * dot(one.along, two.along) + turning)


@inline
def _ease_in(row: Record, progress: float, impacted: bool) -> None:
    """Show the row bit by bit what an impact, a correction or a teleport has added to its error.

    All at once, its stiff spring would be loaded with energy that nobody put in.
    """
    if not progress:
        # Who moves a spring's end by hand means to load it.
        row.hidden = row.error - row.seen if impacted or row.kind != SPRING else 0.0
        if row.kind == LIMIT:
            row.hidden = min(row.error - min(row.seen, 0.0), 0.0)
    row.seen = row.error
    row.error -= row.hidden * (1 - progress)


@helper
def prepare_rows(s: Space, index: int, states: Array, time: float, solving: bool) -> None:
    """Rebuild the joint's rows for the bodies' present poses, keeping its impulses."""
    joint, rows = s.joints[index], s.rows
    a, b = s.bodies[joint.body_a], s.bodies[joint.body_b]
    centre_a, angle_a = solved_pose(a, states, time)
    centre_b, angle_b = solved_pose(b, states, time)
    turn_a = unit(angle_a)
    arm_a = turn_a * (joint.anchor_a - a.local_centre)
    joint.arm_b = unit(angle_b) * (joint.anchor_b - b.local_centre)
    start = joint.target if joint.kind == MOUSE else centre_a + arm_a
    between, angle = centre_b + joint.arm_b - start, angle_b - angle_a - joint.reference_angle

    first = index * ROWS_PER_JOINT
    for i in range(first + joint.rows - 1, first, -1):  # impulses back to the plain rows
        for j in range(first, min(i, first + 3)):
            rows[j].impulse -= rows[i].mix[j - first] * rows[i].impulse
    end = describe(
        joint, Frame(start, arm_a, joint.arm_b, between, turn_a * joint.axis, angle), rows, first
    )
    fresh, joint.rows = end - first != joint.rows, end - first

    for i in range(first, end):
        row = rows[i]
        if fresh:
            row.impulse = row.seen = 0.0
        if solving and row.kind != MOTOR:
            _ease_in(row, time / s.header[0].dt, joint.impacted)
        if a.kind != DYNAMIC:
            row.kinematic_speed -= (
                dot(row.along_a, a.path_velocity + times(a.path_acceleration, time))
                + row.lever_a * a.path_spin
            )
        if b.kind != DYNAMIC:
            row.kinematic_speed += (
                dot(row.along, b.path_velocity + times(b.path_acceleration, time))
                + row.lever_b * b.path_spin
            )
        plain = _inner(a, b, row, row)
        for j in range(first, min(i, first + 3)):
            rigid = rows[j]
            mix = row.mix[j - first] = _inner(a, b, row, rigid) * rigid.mass * (rigid.kind == RIGID)
            row.along -= times(rigid.along, mix)
            row.along_a -= times(rigid.along_a, mix)
            row.lever_a -= mix * rigid.lever_a
            row.lever_b -= mix * rigid.lever_b
            row.kinematic_speed -= mix * rigid.kinematic_speed
            if row.kind in (RIGID, LIMIT):
                row.error -= mix * rigid.error
            rigid.impulse += mix * row.impulse
        inverse_mass = _inner(a, b, row, row)
        row.mass = 1 / inverse_mass if inverse_mass > 1e-12 * plain else 0.0


@inline
def row_speed(a: Record, b: Record, row: Record) -> float:
    """How fast two states separate along the row, without its kinematic speed."""
    sliding = dot(b.velocity, row.along) - dot(a.velocity, row.along_a)
    return float(sliding + b.spin * row.lever_b - a.spin * row.lever_a)


@inline
def apply_impulse(
    a: Record, b: Record, along: complex, lever_a: float, lever_b: float, impulse: float
) -> None:
    a.velocity -= times(along, a.inverse_mass * impulse)
    b.velocity += times(along, b.inverse_mass * impulse)
    a.spin -= a.inverse_inertia * impulse * lever_a
    b.spin += b.inverse_inertia * impulse * lever_b


@inline
def apply_row(a: Record, b: Record, row: Record, impulse: float) -> None:
    a.velocity -= times(row.along_a, a.inverse_mass * impulse)
    b.velocity += times(row.along, b.inverse_mass * impulse)
    a.spin -= a.inverse_inertia * impulse * row.lever_a
    b.spin += b.inverse_inertia * impulse * row.lever_b


@inline
def add_load(joint: Record, row: Record, force: float) -> None:
    """Count a row's force towards what the joint puts on body b, about its anchor."""
    joint.force += times(row.along, force)
    joint.force_a += times(row.along_a, force)
    joint.torque += force * (row.lever_b - cross(joint.arm_b, row.along))


@helper
def warm_start_joints(s: Space, index: int, states: Array) -> None:
    while index:
        joint = s.joints[index]
        a, b = states[s.bodies[joint.body_a].state], states[s.bodies[joint.body_b].state]
        if joint.motor_limit and joint.kind != WHEEL:
            _relieve_limits(s.rows[rows_of(s, index)])
        for row in s.rows[rows_of(s, index)]:
            apply_row(a, b, row, row.impulse)
        index = joint.next


@inline
def _relieve_limits(rows: Array) -> None:
    """Cancel what a stalled motor and a limit hold against each other, or the limit would give."""
    motor = rows[0]
    for row in rows:
        if row.kind == MOTOR:
            motor = row
        elif row.kind == LIMIT and motor.kind == MOTOR:
            sign = 1.0 if dot(row.along, motor.along) + row.lever_b * motor.lever_b > 0.0 else -1.0
            shared = clamp(-sign * motor.impulse, 0.0, row.impulse)
            row.impulse -= shared
            motor.impulse += sign * shared


@helper
def solve_joints(s: Space, index: int, states: Array, h: float, soft: Softness) -> None:
    """One iteration over a list of joints. A rate of 0 relaxes."""
    relaxing = soft.rate == 0.0
    while index:
        joint = s.joints[index]
        a, b = states[s.bodies[joint.body_a].state], states[s.bodies[joint.body_b].state]
        for row in s.rows[rows_of(s, index)]:
            speed = row_speed(a, b, row) + row.kinematic_speed
            if not row.mass:
                change = -row.impulse
            elif row.kind == LIMIT and row.error > 0.0:
                change = -row.mass * (speed + row.error / h)
            elif row.kind in (RIGID, LIMIT):
                change = -row.mass * soft.mass_scale * (speed + _pull(a, b, row, h, soft))
                change -= (1 - soft.mass_scale) * row.impulse
            elif row.kind == MOTOR:
                change = -row.mass * (speed - _motor_speed(joint, row, h, soft))
            else:
                change = 0.0 if relaxing else _spring_change(row, speed, h)
            low = 0.0 if row.kind == LIMIT else -row.bound * h
            impulse = clamp(row.impulse + change, low, row.bound * h)
            apply_row(a, b, row, impulse - row.impulse)
            row.impulse = impulse
            if relaxing:
                add_load(joint, row, impulse / s.header[0].dt)
        index = joint.next


@inline
def _pull(a: Record, b: Record, row: Record, h: float, soft: Softness) -> float:
    """The speed that mends the error, short of turning a body by over a radian in the substep."""
    speed: float = soft.rate * row.error
    turning = max(abs(row.lever_a) * a.inverse_inertia, abs(row.lever_b) * b.inverse_inertia)
    turn = abs(speed) * h * row.mass * turning
    return speed / turn if turn > 1.0 else speed


@inline
def _motor_speed(joint: Record, row: Record, h: float, soft: Softness) -> float:
    """A motor stalls at its joint's limit, which would give under its force like any spring."""
    if joint.kind == WHEEL:  # its limits are on the suspension
        return float(joint.motor_speed)
    below, above = row.error - joint.lower, joint.upper - row.error
    slowest = -below / h if below > 0.0 else -below * soft.rate
    fastest = above / h if above > 0.0 else above * soft.rate
    return clamp(joint.motor_speed, slowest, fastest)


@inline
def _spring_change(row: Record, speed: float, h: float) -> float:
    """Hooke's law: explicit, which keeps energy, but implicit where that would be unstable."""
    implicit = clamp(4 * row.stiffness * h * h / row.mass - 0.5, 0.0, 1.0)
    damping = h * (row.damping + implicit * h * row.stiffness)
    wanted = -h * row.stiffness * row.error - damping * speed
    return float((wanted - row.impulse) / (1 + damping / row.mass))
