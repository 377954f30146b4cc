"""A substep for an island that is too large to solve exactly: Box2D's Soft Step (Catto, 2024).

Its constraints are stiff springs, and it is cut into shorter steps in which the contacts keep their
directions. Each of those kicks the bodies, sweeps the rows once, moves the bodies, and sweeps again
without the springs' push.
"""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import MOTOR, NORMAL, RIGID, SPRING, Batch, Lanes, Row, Space
from .. import tuning
from ..math2d import dot, times
from ..simd import larger, smaller, spread, where, within
from .joint_types import measure_joints
from .rows import (
    Jacobian,
    Velocities,
    friction_limit,
    hide_error,
    jacobian_of,
    motor_bias,
    read,
    read_moves,
    solve_row,
    speed_of,
    tally_joints,
    warm_start,
    weigh,
    write,
)
from .states import kick, set_responses


class _Softness(NamedTuple):
    rate: Lanes
    """The speed at which an error is mended, for each unit of it."""
    share: Lanes
    """See `solve_row`."""


@inline
def _softness(phase: Lanes, damping_ratio: float, h: float) -> _Softness:
    """That of a spring which swings by `phase` in a time h, integrated implicitly."""
    p = 2 * damping_ratio + phase
    return _Softness(phase / (h * p), phase * p / (1.0 + phase * p))


@inline
def contact_phase(batch: Batch) -> Lanes:
    """The immovable cannot be pushed into ringing, so a contact with it can be stiffer."""
    return where(batch.inverse_mass_a > 0.0, 1.0, 2.0) * tuning.CONTACT_PHASE


@helper
def take_soft_substep(s: Space, duration: float, count: int) -> None:
    """It leaves the rows with their lasting forces."""
    island, h = s.island[0], duration / count
    joints = s.batches[: island.joint_batches]
    contacts = s.batches[island.joint_batches : island.batches]
    _prepare(s, h)
    jointed = _softness(spread(tuning.JOINT_PHASE), tuning.JOINT_DAMPING, h)
    rigid = _Softness(spread(0.0), spread(1.0))
    # Without joints or drag, adding all that the last short step added saves the warm start.
    may_repeat = not (island.joints or s.header[0].dragged)
    for k in range(count):
        _kick_all(s, h, may_repeat and k > 0)
        if not (may_repeat and k > 0):
            warm_start(s, s.states, 1.0)
        for batch in joints:
            _sweep_joints(s, batch, h, jointed, True)
        for batch in contacts:
            _sweep_contacts(s, batch, h, True)
        for state in s.states[1 : island.bodies + 1]:
            state.delta_position += times(state.velocity, h)
            state.delta_angle += state.spin * h
        for index, batch in enumerate(joints):
            measure_joints(s, index, s.rows)
            weigh(s, batch)
            _sweep_joints(s, batch, h, rigid, False)
            tally_joints(s, index, False)
        for batch in contacts:
            _sweep_contacts(s, batch, h, False)
    # A substep that is cut very short sees a blow as a huge force, which must not outlast it.
    trust = min(2 * h * island.pace / s.header[0].dt, 1.0)
    for batch in joints:
        for row in s.rows[batch.first : batch.end]:
            _update_force(row, row.impulse * (1 / h), trust)
    for batch in contacts:
        _finish_contacts(s, batch, h, duration, trust)


@helper
def forget_shocks(s: Space) -> None:
    """An exact substep may end on a shock's force, with which soft contacts would fly apart."""
    island = s.island[0]
    for batch in s.batches[island.joint_batches : island.batches]:
        for row in s.rows[batch.first : batch.end]:
            row.force = where(abs(row.force) > 2 * island.weight, 0.0, row.force)


@inline
def _prepare(s: Space, h: float) -> None:
    set_responses(s, h, h)
    for index in range(1, s.island[0].bodies + 1):  # an exact substep may have been tried first
        member, state = s.members[index], s.states[index]
        state.velocity, state.spin = member.first_velocity, member.first_spin
        state.delta_position, state.delta_angle = 0j, 0.0
    # A joint may pull itself shut, since the second sweep takes most of that speed away again. A
    # shorter step pulls faster, so it is shown less of the gap, or the rest would add energy.
    shutting = min(tuning.SHUTTING_STEPS * h / s.header[0].dt, 1.0)
    for index, batch in enumerate(s.batches[: s.island[0].batches]):
        is_joint = index < s.island[0].joint_batches
        phase = spread(tuning.JOINT_PHASE) if is_joint else contact_phase(batch)
        for row in s.rows[batch.first : batch.end]:
            row.impulse = where(row.mass > 0.0, row.force * h, 0.0)
            if row.kind <= RIGID:
                sag = where(row.mass > 0.0, abs(row.impulse) * h / (row.mass * phase * phase), 0.0)
                opening = smaller(abs(row.value), batch.size * tuning.DEEP)
                # Its load may grow, but room without a limit would let overlap feed the force.
                room = smaller(sag, batch.size * tuning.SAG)
                hide_error(row, sag + room + opening * (shutting if row.kind == RIGID else 0.0))


@inline
def _kick_all(s: Space, h: float, repeat: bool) -> None:
    for index in range(1, s.island[0].bodies + 1):
        member, state = s.members[index], s.states[index]
        velocity, spin = state.velocity, state.spin
        if repeat:
            state.velocity += velocity - member.last_velocity
            state.spin += spin - member.last_spin
        else:
            kick(member, state, h)
        if member.turning:  # Cayley's form of a rotation, whose length is exactly 1
            half = complex(1.0, member.turning * h / 2)
            state.velocity = times(state.velocity * half * half, 1 / dot(half, half))
        member.last_velocity, member.last_spin = velocity, spin


@inline
def _solve_gap(
    v: Velocities, batch: Batch, row: Row, j: Jacobian, h: float, soft: _Softness
) -> Velocities:
    """A row that is apart may close its gap and no more."""
    apart = row.gap > 0.0
    bias, share = row.gap * where(apart, 1 / h, soft.rate), where(apart, 1.0, soft.share)
    return solve_row(v, batch, row, j, bias, share, spread(0.0), spread(math.inf))


@inline
def _sweep_contacts(s: Space, batch: Batch, h: float, pushing: bool) -> None:
    v, load, soft = read(s.states, batch), spread(0.0), _Softness(spread(0.0), spread(1.0))
    moves = v if pushing else read_moves(s.states, batch)
    if pushing:
        own = _softness(spread(tuning.CONTACT_PHASE), tuning.CONTACT_DAMPING, h)
        stiff = _softness(spread(2 * tuning.CONTACT_PHASE), tuning.CONTACT_DAMPING, h)
        moves_a = batch.inverse_mass_a > 0.0
        rate = where(moves_a, own.rate, stiff.rate)
        soft = _Softness(rate, where(moves_a, own.share, stiff.share))
    for index in range(batch.first, batch.end):
        row = s.rows[index]
        j = Jacobian(row.along, row.along, row.lever_a, row.lever_b)
        if row.kind == NORMAL:
            if not pushing:  # to first order in the turn, which is exact for a rolling ball
                row.gap = row.value - row.hidden + speed_of(j, moves)
            v = _solve_gap(v, batch, row, j, h, soft)
            load += row.impulse
        else:
            limit = friction_limit(batch, row, load)
            v = solve_row(v, batch, row, j, row.value, spread(1.0), -limit, limit)
        if not pushing:
            row.total += row.impulse
    write(s.states, batch, v)


@inline
def _sweep_joints(s: Space, batch: Batch, h: float, soft: _Softness, pushing: bool) -> None:
    v, endless = read(s.states, batch), spread(math.inf)
    for index in range(batch.first, batch.end):
        row = s.rows[index]
        j = jacobian_of(row)
        if row.kind == MOTOR:
            least, most = row.least * h, row.most * h
            v = solve_row(v, batch, row, j, motor_bias(row, h), spread(1.0), least, most)
        elif row.kind == SPRING:
            v = _solve_spring(v, batch, row, h) if pushing else v
        elif row.kind == RIGID:
            row.gap = row.value - row.hidden
            v = solve_row(v, batch, row, j, row.gap * soft.rate, soft.share, -endless, endless)
        else:
            row.gap = row.value - row.hidden
            v = _solve_gap(v, batch, row, j, h, soft)
    write(s.states, batch, v)


@inline
def _solve_spring(v: Velocities, batch: Batch, row: Row, h: float) -> Velocities:
    """Hooke's law: explicit, which keeps energy, but implicit where that would be unstable."""
    implicit = within(4 * h * h * row.stiffness / row.mass - 0.5, spread(0.0), spread(1.0))
    resistance = h * (row.damping + implicit * h * row.stiffness)
    resistance = larger(resistance, tuning.ROUNDING * row.mass)
    acts = (row.mass > 0.0) & ((row.most > 0.0) | (row.value > 0.0))
    bias = where(acts, h * row.stiffness * row.value / resistance, 0.0)
    share = where(acts, resistance / (resistance + row.mass), 0.0)
    return solve_row(v, batch, row, jacobian_of(row), bias, share, row.least * h, row.most * h)


@inline
def _update_force(row: Row, force: Lanes, trust: float) -> None:
    row.force = row.force * (1.0 - trust) + force * trust


@inline
def _finish_contacts(s: Space, batch: Batch, h: float, duration: float, trust: float) -> None:
    load = lasting = spread(0.0)
    for row in s.rows[batch.first : batch.end]:
        if row.kind == NORMAL:  # a shock at the end is no force to start the next substep with
            force = smaller(row.impulse * (1 / h), row.total * (1.25 / duration))
            load, lasting = load + row.impulse, lasting + force
        else:
            force = where(load > 0.0, row.impulse * lasting / load, 0.0)
        _update_force(row, force, trust)
