"""Each kind of joint as rows: what it holds, and in which direction.

The rigid rows come first. A spring, a motor and limits follow, along the direction that is free.
"""

import math
from typing import NamedTuple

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
    RIGID,
    SLIDER,
    SPRING,
    WELD,
    WHEEL,
    Batch,
    Constraint,
    Joint,
    Lanes,
    Pool,
    Row,
    Space,
)
from .. import tuning
from ..math2d import cross, dot, left_of, length, rotated, times
from ..simd import LANES, each, larger, spread, turns_by, where, where_vector, with_lane
from .rows import Jacobian, put_row, read_moves

_KIND, _SPRUNG, _DRIVEN, _LOWER, _UPPER, _BUNGEE = 15, 16, 32, 64, 128, 256
"""The bits of a layout."""


class _Pose(NamedTuple):
    """The joints' geometry at one moment. The arms run from each centre of mass to its anchor."""

    arm_a: Lanes
    arm_b: Lanes
    between: Lanes
    axis: Lanes
    angle: Lanes
    turns_a: Lanes
    turns_b: Lanes


@inline
def layout_of(joint: Joint) -> int:
    """Joints with the same layout have the same rows, and so can share a batch."""
    is_rope = joint.kind == DISTANCE and joint.upper < math.inf
    springs = joint.stiffness + joint.damping * (joint.kind != DISTANCE or is_rope) > 0.0
    layout = joint.kind + _SPRUNG * springs + _DRIVEN * (joint.motor_limit > 0.0)
    layout += _BUNGEE * (is_rope and joint.stiffness > 0.0)
    return layout + _LOWER * (joint.lower > -math.inf) + _UPPER * (joint.upper < math.inf)


@inline
def kind_of(joints: Batch | Constraint) -> int:
    return joints.layout & _KIND


@inline
def is_sprung(batch: Batch) -> bool:
    return bool(batch.layout & _SPRUNG) or kind_of(batch) == MOUSE


@inline
def _pin(p: _Pose, along: Lanes) -> Jacobian:
    """The anchors' separation along a direction."""
    return Jacobian(along, along, cross(p.arm_a, along), cross(p.arm_b, along))


@inline
def _guide(p: _Pose, along: Lanes) -> Jacobian:
    """The same along a direction that turns with body a."""
    lever_a = cross(p.arm_a, along) + p.turns_a * cross(p.between, along)
    return Jacobian(along, along, lever_a, cross(p.arm_b, along))


@inline
def _turn(p: _Pose) -> Jacobian:
    nowhere = complex(spread(0.0), 0.0)
    return Jacobian(nowhere, nowhere, p.turns_a, p.turns_b)


@inline
def direction_of(vector: Lanes) -> Lanes:
    """The unit vector, which is up if there is none."""
    span = length(vector)
    return where_vector(span > 0.0, times(vector, 1.0 / span), complex(spread(0.0), 1.0))


@inline
def _put(rows: Pool[Row], at: int, kind: int, j: Jacobian, value: Lanes) -> int:
    put_row(rows[at], kind, j, value)
    return at + 1


@inline
def _set_spring(row: Row, stiffness: Lanes, damping: Lanes, least: Lanes, most: Lanes) -> None:
    row.stiffness, row.damping, row.least, row.most = stiffness, damping, least, most


@helper
def measure_joints(s: Space, index: int, rows: Pool[Row]) -> None:
    """Put a batch's directions and errors in `rows`, for where its bodies have moved to."""
    batch, frame = s.batches[index], s.frames[index]
    kind, at, moves = kind_of(batch), batch.first, read_moves(s.states, batch)
    turn_a, turn_b = turns_by(moves.spin_a), turns_by(moves.spin_b)
    arm_a, arm_b = rotated(frame.arm_a, turn_a), rotated(frame.arm_b, turn_b)
    between = frame.offset + (moves.velocity_b - moves.velocity_a) + (arm_b - arm_a)
    angle = frame.angle + frame.turns_b * moves.spin_b - frame.turns_a * moves.spin_a
    axis = where_vector(frame.turns_a > 0.0, rotated(frame.axis, turn_a), frame.axis)
    axis = where_vector(frame.follows_b > 0.0, rotated(frame.axis, turn_b), axis)
    p = _Pose(arm_a, arm_b, between, axis, angle, frame.turns_a, frame.turns_b)
    free, value = _turn(p), angle
    if kind in (HINGE, WELD):
        # Along an arm and across it, the two rows of a pin hardly affect each other.
        at = _put(rows, at, RIGID, _pin(p, axis), dot(between, axis))
        at = _put(rows, at, RIGID, _pin(p, left_of(axis)), cross(axis, between))
        if kind == WELD:
            at = _put(rows, at, RIGID, free, angle)
    elif kind in (SLIDER, WHEEL):
        at = _put(rows, at, RIGID, _guide(p, left_of(axis)), cross(axis, between))
        if kind == SLIDER:
            at = _put(rows, at, RIGID, free, angle)
        free, value = _guide(p, axis), dot(between, axis)
    elif kind == DISTANCE:
        free, value = _pin(p, direction_of(between)), length(between)
        if batch.layout == DISTANCE:
            at = _put(rows, at, RIGID, free, value - each(s.joints, batch.item).length)
    else:
        batch.end = _put_others(s, batch, rows, p, frame.origin + moves.velocity_a + arm_a)
    if kind < MOUSE:
        batch.end = at if batch.layout == kind else _put_drive(s, batch, rows, at, p, free, value)
    frame.lever = arm_b


@inline
def _put_drive(
    s: Space, batch: Batch, rows: Pool[Row], at: int, p: _Pose, free: Jacobian, value: Lanes
) -> int:
    """The spring, the motor and the limits."""
    joint, layout, kind = each(s.joints, batch.item), batch.layout, kind_of(batch)
    if layout & _SPRUNG:
        most = spread(0.0 if layout & _BUNGEE else math.inf)
        _set_spring(rows[at], joint.stiffness, joint.damping, spread(-math.inf), most)
        at = _put(rows, at, SPRING, free, value - joint.length)
    if layout & _DRIVEN:
        row = rows[at]
        row.least, row.most = -joint.motor_limit, joint.motor_limit
        row.room_below = larger(value - joint.lower, 0.0)
        row.room_above = larger(joint.upper - value, 0.0)
        if kind == WHEEL:  # its motor drives its spin, which has no limits
            row.room_below = row.room_above = spread(math.inf)
        at = _put(rows, at, MOTOR, _turn(p) if kind == WHEEL else free, -joint.motor_speed)
    if layout & _LOWER:
        at = _put(rows, at, LIMIT, free, value - joint.lower)
    if layout & _UPPER and not layout & _BUNGEE:
        back = times(free.along, -1.0)
        closing = Jacobian(back, back, -free.lever_a, -free.lever_b)
        at = _put(rows, at, LIMIT, closing, joint.upper - value)
    return at


@helper
def _put_others(s: Space, batch: Batch, rows: Pool[Row], p: _Pose, anchor_a: Lanes) -> int:
    joint, kind, at = each(s.joints, batch.item), kind_of(batch), batch.first
    if kind == MOUSE:
        for along in (complex(spread(1.0), 0.0), complex(spread(0.0), 1.0)):
            most = joint.motor_limit
            _set_spring(rows[at], joint.stiffness, joint.damping, -most, most)
            at = _put(rows, at, SPRING, _pin(p, along), dot(p.between, along))
        grip, endless = joint.damping * tuning.MOUSE_GRIP * dot(p.arm_b, p.arm_b), spread(math.inf)
        _set_spring(rows[at], spread(0.0), grip, -endless, endless)
        return _put(rows, at, SPRING, _turn(p), p.angle)
    if kind == PULLEY:
        return _put_pulley(joint, rows, at, p, anchor_a)
    if kind == GEAR:
        return _put_gear(joint, rows, at, p)
    # The pinion b rolls along the rack a, on the side where it was placed.
    radius = where(cross(joint.axis, joint.anchor_a) < 0.0, -joint.length, joint.length)
    j = _guide(p, p.axis)
    j = Jacobian(j.along, j.along, j.lever_a + radius * p.turns_a, j.lever_b + radius * p.turns_b)
    return _put(rows, at, RIGID, j, dot(p.between, p.axis) + radius * p.angle)


@inline
def _put_pulley(joint: Lanes, rows: Pool[Row], at: int, p: _Pose, anchor_a: Lanes) -> int:
    """Each end stops `lower` short of its pulley, where it would have no direction."""
    to_a, to_b = joint.over_a - anchor_a, joint.over_b - anchor_a - p.between
    for k in range(3):  # the whole rope, and then each side while the other is at its stop
        along_a = times(direction_of(to_a), 0.0 if k == 2 else -1.0)
        along = times(direction_of(to_b), joint.ratio * (0.0 if k == 1 else 1.0))
        j = Jacobian(along_a, along, cross(p.arm_a, along_a), cross(p.arm_b, along))
        side_a = joint.lower if k == 2 else length(to_a)
        side_b = joint.lower if k == 1 else length(to_b)
        at = _put(rows, at, LIMIT, j, joint.length - side_a - joint.ratio * side_b)
    return at


@inline
def _put_gear(joint: Lanes, rows: Pool[Row], at: int, p: _Pose) -> int:
    """Both turns count from the line between the axles, so gears work on a carrier that turns.

    On one axle there is no such line, and they count from the world's x.
    """
    apart, share = where(joint.length > 0.0, dot(p.between, p.between), 0.0), 1.0 - joint.ratio
    error = p.angle
    for lane in range(LANES):
        line = complex(p.between.real[lane], p.between.imag[lane]) if apart[lane] else 1 + 0j
        line *= complex(p.axis.real[lane], -p.axis.imag[lane])
        own = p.angle[lane] - share[lane] * atan2(line.imag, line.real)
        period = math.tau * abs(share[lane])
        if period:  # the line's own count of turns is not kept
            own -= period * float(math.floor(own / period + 0.5))
        error = with_lane(error, lane, own)
    j = _pin(p, times(left_of(p.between), where(apart > 0.0, -share / apart, 0.0)))
    j = Jacobian(j.along, j.along, j.lever_a + joint.ratio * p.turns_a, j.lever_b + p.turns_b)
    return _put(rows, at, RIGID, j, error)
