"""Each kind of joint, as the directions that it holds. Rigid rows come first."""

import math
from typing import NamedTuple

from ....ecs.fields import Array
from ....kernels import helper, inline
from ....kernels.elementary import atan2
from ...records import (
    DISTANCE,
    GEAR,
    HINGE,
    LIMIT,
    MOTOR,
    MOUSE,
    PULLEY,
    RACK,
    RIGID,
    SLIDER,
    SPRING,
    WELD,
    Record,
)
from .. import tuning
from ..math2d import cross, dot, left_of, length, times


class Frame(NamedTuple):
    """A joint's geometry at one moment. The arms run from each centre of mass to its anchor."""

    start: complex
    arm_a: complex
    arm_b: complex
    between: complex
    axis: complex
    angle: float


class _Direction(NamedTuple):
    along: complex
    lever_a: float
    lever_b: float
    error: float


@inline
def _pinned(f: Frame, along: complex) -> _Direction:
    """The anchors' separation along a direction that is fixed in the world."""
    return _Direction(along, cross(f.arm_a, along), cross(f.arm_b, along), dot(f.between, along))


@inline
def _guided(f: Frame, along: complex) -> _Direction:
    """The anchors' separation along a direction that turns with body a."""
    lever_a = cross(f.arm_a + f.between, along)
    return _Direction(along, lever_a, cross(f.arm_b, along), dot(f.between, along))


@inline
def _turning(f: Frame) -> _Direction:
    return _Direction(0j, 1.0, 1.0, f.angle)


@inline
def _add(rows: Array, at: int, kind: int, d: _Direction, sign: float, target: float) -> int:
    row = rows[at]
    row.kind, row.along, row.error = kind, times(d.along, sign), sign * (d.error - target)
    row.lever_a, row.lever_b = sign * d.lever_a, sign * d.lever_b
    row.along_a, row.kinematic_speed, row.bound = row.along, 0.0, math.inf
    return at + 1


@inline
def _add_spring(rows: Array, at: int, joint: Record, d: _Direction, rest: float) -> int:
    rows[at].stiffness, rows[at].damping = joint.stiffness, joint.damping
    return _add(rows, at, SPRING, d, 1.0, rest) if joint.stiffness or joint.damping else at


@inline
def _add_motor(rows: Array, at: int, joint: Record, d: _Direction) -> int:
    if not joint.motor_limit:
        return at
    _add(rows, at, MOTOR, d, 1.0, 0.0)
    rows[at].bound = joint.motor_limit
    return at + 1


@inline
def _add_limits(rows: Array, at: int, joint: Record, d: _Direction) -> int:
    if joint.lower > -math.inf:
        at = _add(rows, at, LIMIT, d, 1.0, joint.lower)
    if joint.upper < math.inf:
        at = _add(rows, at, LIMIT, d, -1.0, joint.upper)
    return at


@inline
def _add_rope(rows: Array, at: int, f: Frame, to_a: complex, to_b: complex, slack: float) -> int:
    """The rope pulls a along `to_a` and b along `to_b`."""
    d = _Direction(to_b, -cross(f.arm_a, to_a), cross(f.arm_b, to_b), slack)
    _add(rows, at, LIMIT, d, 1.0, 0.0)
    rows[at].along_a = -to_a
    return at + 1


@inline
def _add_pulley(rows: Array, at: int, joint: Record, f: Frame) -> int:
    """Each end stops `lower` short of its pulley, where it would have no direction."""
    to_a, to_b = joint.over_a - f.start, joint.over_b - f.start - f.between
    drop_a, drop_b, ratio, stop = length(to_a), length(to_b), joint.ratio, joint.lower
    to_a = times(to_a, 1 / drop_a) if drop_a else 1j
    to_b = times(to_b, ratio / drop_b) if drop_b else 1j
    at = _add_rope(rows, at, f, to_a, to_b, joint.length - drop_a - ratio * drop_b)
    at = _add_rope(rows, at, f, to_a, 0j, joint.length - drop_a - ratio * stop)
    return _add_rope(rows, at, f, 0j, to_b, joint.length - stop - ratio * drop_b)


@inline
def _meshed(joint: Record, f: Frame) -> _Direction:
    """Both turns count from the line between the axles, so gears work on a carrier that turns.

    On one axle there is no such line, and they count from the world's x.
    """
    apart, share = joint.length and dot(f.between, f.between), 1 - joint.ratio
    line = (f.between if apart else 1 + 0j) * f.axis.conjugate()
    error, period = f.angle - share * atan2(line.imag, line.real), math.tau * abs(share)
    if period:  # the line's own count of turns is not kept
        error -= period * float(math.floor(error / period + 0.5))
    along = times(left_of(f.between), -share / apart) if apart else 0j
    return _Direction(along, joint.ratio + cross(f.arm_a, along), 1 + cross(f.arm_b, along), error)


@inline
def _rolled(joint: Record, f: Frame) -> _Direction:
    """The pinion b rolls along the rack a, on the side where it was placed."""
    d = _guided(f, f.axis)
    radius = math.copysign(joint.length, cross(joint.axis, joint.anchor_a))
    return _Direction(d.along, d.lever_a + radius, d.lever_b + radius, d.error + radius * f.angle)


@helper
def describe(joint: Record, f: Frame, rows: Array, at: int) -> int:
    """Write the joint's rows from `at` on, and return where they end."""
    rest, driven = 0.0, _turning(f)
    if joint.kind == PULLEY:
        return _add_pulley(rows, at, joint, f)
    if joint.kind in (GEAR, RACK):
        d = _meshed(joint, f) if joint.kind == GEAR else _rolled(joint, f)
        return _add(rows, at, RIGID, d, 1.0, 0.0)
    if joint.kind == MOUSE:
        for along in (1 + 0j, 1j):
            at = _add_spring(rows, at, joint, _pinned(f, along), 0.0)
            rows[at - 1].bound = joint.motor_limit
        # Damping keeps the body from spinning for ever.
        rows[at].stiffness = 0.0
        rows[at].damping = tuning.MOUSE_GRIP * joint.damping * dot(f.arm_b, f.arm_b)
        return _add(rows, at, SPRING, driven, 1.0, 0.0)
    if joint.kind == DISTANCE:  # a rope has an upper limit, a spring a stiffness, a rod neither
        span = length(f.between)
        free, rest = _pinned(f, times(f.between, 1 / span) if span else 1j), joint.length
        if joint.upper == math.inf and not joint.stiffness:
            return _add(rows, at, RIGID, free, 1.0, rest)
        if joint.upper < math.inf and joint.stiffness:  # a bungee pulls only when stretched
            at = _add_spring(rows, at, joint, free, rest)
            rows[at - 1].bound = math.inf if span > rest else 0.0
            return at
    elif joint.kind in (HINGE, WELD):
        at = _add(rows, at, RIGID, _pinned(f, 1 + 0j), 1.0, 0.0)
        at = _add(rows, at, RIGID, _pinned(f, 1j), 1.0, 0.0)
        free = _turning(f)
        if joint.kind == WELD:
            return _add(rows, at, RIGID, free, 1.0, 0.0)
    else:  # a slider, or a wheel: a slider that may spin, and whose motor drives the spin
        at = _add(rows, at, RIGID, _guided(f, left_of(f.axis)), 1.0, 0.0)
        free = _guided(f, f.axis)
        if joint.kind == SLIDER:
            at, driven = _add(rows, at, RIGID, _turning(f), 1.0, 0.0), free
    at = _add_spring(rows, at, joint, free, rest)
    at = _add_motor(rows, at, joint, driven)
    return _add_limits(rows, at, joint, free)
