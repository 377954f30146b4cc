"""A substep in which the constraints hold exactly: Andersen's RATTLE (1983).

Half a kick is followed by the impulses with which the constraints hold at the substep's end. Then
the other half is followed by those with which they hold for the velocities too. That keeps the
energy of a linkage, or of a body that slides along a curve.
"""

import math

from ....kernels import helper, inline
from ...records import MOTOR, NORMAL, RIGID, SPRING, Batch, Lanes, Row, Space
from .. import tuning
from ..math2d import dot, left_of, times
from ..simd import larger, largest, spread, where
from .contact_rows import count_points, measure_contacts, settle_friction
from .direct import improve, solve_exactly
from .joint_types import measure_joints
from .rows import (
    aim,
    aim_rigidly,
    hide_error,
    jacobian_of,
    motor_bias,
    put_row,
    read,
    speed_of,
    start_from_forces,
    sweep,
    tally,
    warm_start,
    weigh,
)
from .states import kick, set_responses


@helper
def hold_positions(s: Space, h: float, widest: float) -> float:
    """The first half. Returns the widest turn of a row, and gives up once that passes `widest`."""
    set_responses(s, h / 2, h)
    for index in range(1, s.island[0].bodies + 1):
        member, state = s.members[index], s.states[index]
        state.velocity, state.spin, member.deflection = member.first_velocity, member.first_spin, 0j
        kick(member, state, h / 2)
    for batch in s.batches[: s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            if row.kind <= RIGID:
                _hide_error(s, batch, row, h)
    start_from_forces(s, s.states, h / 2)

    # Newton's method, with the directions of the substep's start.
    tolerance, s.island[0].factored = tuning.CONVERGED / h, False
    turn = error = 0.0
    for iteration in range(tuning.MOST_ITERATIONS + 1):
        _drift(s, h)
        _measure_ahead(s)
        turn = _aim_at_the_end(s, h)
        if not turn <= widest:
            return turn
        error = sweep(s, s.states, True)
        if error > tolerance and iteration < tuning.MOST_ITERATIONS:
            improve(s, s.states, iteration, tolerance)
        elif not settle_friction(s):
            break
    _drift(s, h)
    # Where Newton's method has found no answer, a shorter substep will.
    return 2 * widest if error * h > tuning.TOUCHING else turn


@inline
def _compliance(s: Space, batch: Batch, row: Row, h: float, elastic: float) -> Lanes:
    """Even an exact constraint is a very stiff spring, so that a jam has a finite force.

    A linkage that is pulled straight jams, so a joint does not stiffen as the substeps shorten.
    """
    period = (h if row.kind == NORMAL else s.header[0].dt) / tuning.RIGID_PHASE
    return period * period * row.give + elastic * batch.elasticity * dot(row.along, row.along)


@inline
def _hide_error(s: Space, batch: Batch, row: Row, h: float) -> None:
    """A load explains only the stretch of its spring. To push out more would throw bodies apart."""
    if row.kind == NORMAL:
        hide_error(row, row.force * _compliance(s, batch, row, h, 1.0))
    else:
        hide_error(row, row.stretch)


@inline
def _drift(s: Space, h: float) -> None:
    """Move the states to the end of the substep."""
    for index in range(1, s.island[0].bodies + 1):
        member, state = s.members[index], s.states[index]
        if member.turning:  # it acts on the velocity that it helps to make, as in Boris's scheme
            angle = member.turning * h / 2
            plain = state.velocity - member.deflection
            member.deflection = times(left_of(state.velocity), angle)
            state.velocity = plain + member.deflection
        state.delta_position, state.delta_angle = times(state.velocity, h), state.spin * h


@inline
def _measure_ahead(s: Space) -> None:
    island = s.island[0]
    for index in range(island.joint_batches):
        measure_joints(s, index, s.ahead)
    for batch in s.batches[island.joint_batches : island.batches]:
        measure_contacts(s, batch, s.ahead, count_points(s, batch), True)


@inline
def _aim_at_the_end(s: Space, h: float) -> float:
    """Aim each row at where it is to be after the drift. Returns the widest turn of any."""
    widest, half, everywhere = spread(0.0), h / 2, spread(0.0) == 0.0
    for batch in s.batches[: s.island[0].batches]:
        v = read(s.states, batch)
        for index in range(batch.first, batch.end):
            row, ahead = s.rows[index], s.ahead[index]
            speed = speed_of(jacobian_of(row), v)
            if row.kind <= RIGID:
                bias = (ahead.value - row.hidden) * (1 / h) - speed
                compliance = _compliance(s, batch, row, h, 1.0) * (1 / (h * half))
                aim_rigidly(row, bias, compliance, everywhere)
            elif row.kind == SPRING:
                _aim_spring(row, (ahead.value - row.value) * (1 / h) - speed, ahead.value, h)
            else:  # a speed is taken at the middle of the substep
                bias = motor_bias(row, h) if row.kind == MOTOR else row.value
                bias += (speed_of(jacobian_of(ahead), v) - speed) * 0.5
                aim(row, bias, spread(0.0), row.least * half, row.most * half)
            widest = larger(widest, _squared_turn(batch, row, ahead))
    return math.sqrt(largest(widest))


@inline
def _squared_turn(batch: Batch, row: Row, ahead: Row) -> Lanes:
    """How much a row's direction and levers have changed, for the bodies that they act on."""
    swing, swing_a = ahead.along - row.along, ahead.along_a - row.along_a
    sliding = larger(dot(swing, swing), dot(swing_a, swing_a))
    sliding = sliding / larger(dot(row.along, row.along), 1.0)
    lever_a = where(batch.inverse_inertia_a > 0.0, abs(ahead.lever_a - row.lever_a), 0.0)
    lever_b = where(batch.inverse_inertia_b > 0.0, abs(ahead.lever_b - row.lever_b), 0.0)
    turning = larger(lever_a, lever_b) / batch.span
    return larger(sliding, turning * turning)


@inline
def _aim_spring(row: Row, bias: Lanes, end: Lanes, h: float) -> None:
    """Hooke's law at the mean of the two ends, which keeps energy at any stiffness."""
    resistance = row.stiffness * (h / 2) + row.damping
    acts = (resistance > 0.0) & ((row.most > 0.0) | (larger(row.value, end) > 0.0))
    bias = where(acts, bias + row.stiffness * row.value / resistance, 0.0)
    low, high = where(acts, row.least * (h / 2), 0.0), where(acts, row.most * (h / 2), 0.0)
    aim(row, bias, where(acts, 1.0 / (resistance * (h / 2)), 0.0), low, high)


@helper
def hold_velocities(s: Space, h: float) -> None:
    """The second half. It leaves the rows as they are at the end, with their lasting forces."""
    island, half = s.island[0], h / 2
    tally(s, True)
    for batch in s.batches[: s.island[0].batches]:
        for index in range(batch.first, batch.end):
            row, ahead = s.rows[index], s.ahead[index]
            mean_speed, row.force = (ahead.value - row.value) * (1 / h), row.impulse * (1 / half)
            put_row(row, row.kind, jacobian_of(ahead), ahead.value)
            if row.kind == MOTOR:
                row.room_below, row.room_above = ahead.room_below, ahead.room_above
            _aim_at_rest(s, batch, row, mean_speed, h)
        weigh(s, batch)
    for index in range(1, island.bodies + 1):
        member, state = s.members[index], s.states[index]
        deflection = times(left_of(state.velocity), member.turning * half)
        kick(member, state, half)
        state.velocity += deflection
    warm_start(s, s.states, 1.0)
    solve_exactly(s, s.states, True, tuning.CONVERGED / h)
    while settle_friction(s):
        solve_exactly(s, s.states, True, tuning.CONVERGED / h)
    tally(s, False)
    for batch in s.batches[: s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            # A shock falls in one half only, and is no force to start the next substep with.
            late = row.impulse * (1 / half)
            row.force = where(abs(late) < abs(row.force), late, row.force)


@inline
def _aim_at_rest(s: Space, batch: Batch, row: Row, mean_speed: Lanes, h: float) -> None:
    if row.kind <= RIGID:
        row.gap = row.value - row.hidden
        row.stretch = abs(row.gap) if row.kind == RIGID else larger(-row.gap, 0.0)
        is_closed = (row.impulse > 0.0) | (row.value < tuning.ROUNDING * row.scale)
        # At a dead point, a joint that did not yield a little would stop the linkage.
        compliance = _compliance(s, batch, row, h, h / tuning.CREEP_SECONDS)
        compliance *= 2 / (h * h) if row.kind == RIGID else 0.0
        aim_rigidly(row, -compliance * row.impulse, compliance, is_closed)
    elif row.kind == SPRING:
        # It gives the same impulse again. A damper that would reverse the speed gives less.
        stiff = row.damping * h / (row.mass + row.damping * h)
        resistance = larger(row.damping * stiff * (h / 2), tuning.ROUNDING * row.mass)
        compliance = where(row.mass > 0.0, 1.0 / resistance, 0.0)
        aim(row, -mean_speed - compliance * row.impulse, compliance, row.low, row.high)
    else:
        row.bias = motor_bias(row, h) if row.kind == MOTOR else row.value
