"""Each kind of joint, as rows: what it holds, and in which direction.

Rigid rows come first. A hinge or a weld has a point constraint too, and rows only for its turn.
 A spring, a motor and limits along one direction form a group, whose first
row has the direction.
"""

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
    WHEEL,
    Record,
    Space,
)
from .. import tuning
from ..math2d import cross, dot, left_of, rotated, times
from ..simd import LANES, Lanes, each, spread, where, with_lane

_SPRUNG, _DRIVEN, _LOWER, _UPPER = 16, 32, 64, 128  # above the bits of a kind


class Frame(NamedTuple):
    """The joints' geometry at one moment. The arms run from each centre of mass to its anchor."""

    moved_a: Lanes
    turn_a: Lanes
    arm_a: Lanes
    arm_b: Lanes
    between: Lanes
    angle: Lanes


@inline
def layout_of(joint: Record) -> int:
    """Joints with the same layout have the same rows, and so can share a batch."""
    springs = joint.stiffness + joint.damping * (joint.kind != DISTANCE) > 0.0
    layout = joint.kind + _SPRUNG * springs + _DRIVEN * (joint.motor_limit > 0.0)
    return int(layout + _LOWER * (joint.lower > -math.inf) + _UPPER * (joint.upper < math.inf))


@helper
def _add(rows: Array, batch: Record, kind: int, target: Lanes, group: int) -> Record:
    """Append a row to the group that begins at that row."""
    row = rows[batch.end]
    row.kind, row.target, row.sign, row.bound = kind, target, 1.0, math.inf
    batch.end = rows[group].end = batch.end + 1
    batch.rigid += kind == RIGID
    return row


@helper
def lay_out_rows(s: Space, batch: Record) -> None:
    rows, joint, kind = s.rows, each(s.joints, batch.joint), batch.kind
    layout, zero = layout_of(s.joints[batch.joint[0]]), spread(0.0)
    batch.end = batch.rigid = batch.first
    batch.pinned = kind in (HINGE, WELD)
    if kind in (PULLEY, MOUSE):
        for _ in range(3):
            row = _add(rows, batch, LIMIT if kind == PULLEY else SPRING, zero, batch.end)
            row.stiffness, row.damping = joint.stiffness, joint.damping
            if batch.end < batch.first + 3 and kind == MOUSE:
                row.bound = joint.motor_limit
        row.stiffness = 0.0  # the third only keeps the body from spinning for ever
        row.damping *= tuning.MOUSE_GRIP * dot(batch.first_arm_b, batch.first_arm_b)
        return
    rest = joint.length if kind == DISTANCE else zero
    is_free = kind == HINGE or (kind == DISTANCE and layout != DISTANCE)
    for _ in range(0 if is_free else 2 if kind == SLIDER else 1):
        _add(rows, batch, RIGID, rest, batch.end)
    group = batch.end
    if layout & _SPRUNG:
        row = _add(rows, batch, SPRING, rest, group)
        row.stiffness, row.damping = joint.stiffness, joint.damping
    elif kind == DISTANCE and layout & _UPPER:  # a rope may have damping alone
        row = _add(rows, batch, SPRING, rest, group)
        row.stiffness, row.damping = zero, joint.damping
    batch.slackens = layout == DISTANCE + _SPRUNG + _UPPER
    if layout & _DRIVEN and kind != WHEEL:
        _add(rows, batch, MOTOR, joint.motor_speed, group).bound = joint.motor_limit
    if layout & _LOWER:
        _add(rows, batch, LIMIT, joint.lower, group)
    if layout & _UPPER and not batch.slackens:
        _add(rows, batch, LIMIT, joint.upper, group).sign = -1.0
    if layout & _DRIVEN and kind == WHEEL:
        _add(rows, batch, MOTOR, joint.motor_speed, batch.end).bound = joint.motor_limit


@inline
def _set(row: Record, along: Lanes, lever_a: Lanes, lever_b: Lanes, value: Lanes) -> None:
    row.along = row.along_a = along
    row.lever_a, row.lever_b, row.value = lever_a, lever_b, value


@inline
def _pin(row: Record, f: Frame, along: Lanes) -> None:
    """The anchors' separation along a direction that is fixed in the world."""
    _set(row, along, cross(f.arm_a, along), cross(f.arm_b, along), dot(f.between, along))


@inline
def _guide(row: Record, f: Frame, along: Lanes) -> None:
    """The anchors' separation along a direction that turns with body a."""
    _pin(row, f, along)
    row.lever_a += cross(f.between, along)


@inline
def _turn(row: Record, f: Frame) -> None:
    row.along = row.along_a = 0j
    row.lever_a, row.lever_b, row.value = 1.0, 1.0, f.angle


@inline
def _direction(between: Lanes) -> tuple[Lanes, Lanes]:
    """The unit vector, which is up if there is none, and the length."""
    span = math.sqrt(dot(between, between))
    along = times(between, where(span > 0.0, 1.0 / span, 0.0))
    return complex(along.real, where(span > 0.0, along.imag, 1.0)), span


@helper
def _set_pulley(s: Space, batch: Record, f: Frame) -> None:
    """Each end stops `lower` short of its pulley, where it would have no direction."""
    joint = each(s.joints, batch.joint)
    start = each(s.bodies, batch.body_a).centre + f.moved_a + f.arm_a
    to_a, drop_a = _direction(joint.over_a - start)
    to_b, drop_b = _direction(joint.over_b - start - f.between)
    for k in range(3):  # the whole rope, and then each side while the other is at its stop
        row = s.rows[batch.first + k]
        row.along_a = times(to_a, 0.0 if k == 2 else -1.0)
        row.along = times(to_b, joint.ratio * (0.0 if k == 1 else 1.0))
        row.lever_a, row.lever_b = cross(f.arm_a, row.along_a), cross(f.arm_b, row.along)
        side_a, side_b = joint.lower if k == 2 else drop_a, joint.lower if k == 1 else drop_b
        row.value = joint.length - side_a - joint.ratio * side_b


@helper
def _set_gear(s: Space, batch: Record, f: Frame) -> None:
    """Both turns count from the line between the axles, so gears work on a carrier that turns.

    On one axle there is no such line, and they count from the world's x.
    """
    joint, error = each(s.joints, batch.joint), f.angle
    apart, share = where(joint.length > 0.0, dot(f.between, f.between), 0.0), 1.0 - joint.ratio
    axis: Lanes = rotated(batch.axis, f.turn_a)
    for lane in range(LANES):
        line = complex(f.between.real[lane], f.between.imag[lane]) if apart[lane] else 1 + 0j
        line *= complex(axis.real[lane], -axis.imag[lane])
        own = f.angle[lane] - share[lane] * atan2(line.imag, line.real)
        period = math.tau * abs(share[lane])
        if period:  # the line's own count of turns is not kept
            own -= period * float(math.floor(own / period + 0.5))
        error = with_lane(error, lane, own)
    along = times(left_of(f.between), where(apart > 0.0, -share / apart, 0.0))
    lever_a, lever_b = joint.ratio + cross(f.arm_a, along), 1.0 + cross(f.arm_b, along)
    _set(s.rows[batch.first], along, lever_a, lever_b, error)


@inline
def _set_rack(s: Space, batch: Record, f: Frame) -> None:
    """The pinion b rolls along the rack a, on the side where it was placed."""
    joint, row = each(s.joints, batch.joint), s.rows[batch.first]
    radius = where(-cross(joint.axis, joint.anchor_a) > 0.0, -joint.length, joint.length)
    _guide(row, f, rotated(batch.axis, f.turn_a))
    row.lever_a, row.lever_b = row.lever_a + radius, row.lever_b + radius
    row.value += radius * f.angle


@helper
def set_directions(s: Space, batch: Record, f: Frame) -> None:
    """Give the first row of each group its direction, and the joint's `value` along that."""
    kind, first, second = batch.kind, s.rows[batch.first], s.rows[batch.first + 1]
    if kind == MOUSE:
        _pin(first, f, complex(spread(1.0), 0.0))
        _pin(second, f, complex(spread(0.0), 1.0))
        _turn(s.rows[batch.first + 2], f)
    elif kind == DISTANCE:
        along, span = _direction(f.between)
        _pin(first, f, along)
        if batch.slackens:  # a bungee pulls only when stretched
            first.bound = where(span > first.target, math.inf, 0.0)
    elif kind in (SLIDER, WHEEL):  # a wheel is a slider that spins, and its motor drives the spin
        axis = rotated(batch.axis, f.turn_a)
        _guide(first, f, left_of(axis))
        _guide(s.rows[batch.rigid], f, axis)
        last = s.rows[batch.end - 1]
        if kind == SLIDER or last.kind == MOTOR:
            _turn(second if kind == SLIDER else last, f)
    elif kind == PULLEY:
        _set_pulley(s, batch, f)
    elif kind == GEAR:
        _set_gear(s, batch, f)
    elif kind == RACK:
        _set_rack(s, batch, f)
