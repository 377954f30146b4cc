"""The algebra of rows, which contacts, joints and impacts all share: sequential impulses."""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import (
    FRICTION,
    LIMIT,
    NORMAL,
    RIGID,
    Batch,
    Lanes,
    Pool,
    Row,
    Space,
    State,
)
from ..math2d import cross, dot, times
from ..simd import each, larger, largest, spread, where, within


class Velocities(NamedTuple):
    """Those of a batch's bodies, held in registers while its rows are solved."""

    velocity_a: Lanes
    velocity_b: Lanes
    spin_a: Lanes
    spin_b: Lanes


class Jacobian(NamedTuple):
    along_a: Lanes
    along: Lanes
    lever_a: Lanes
    lever_b: Lanes


@inline
def read(states: Pool[State], batch: Batch) -> Velocities:
    a, b = each(states, batch.a), each(states, batch.b)
    return Velocities(a.velocity, b.velocity, a.spin, b.spin)


@inline
def read_moves(states: Pool[State], batch: Batch) -> Velocities:
    """How far the bodies have moved in this substep."""
    a, b = each(states, batch.a), each(states, batch.b)
    return Velocities(a.delta_position, b.delta_position, a.delta_angle, b.delta_angle)


@inline
def write(states: Pool[State], batch: Batch, v: Velocities) -> None:
    a, b = each(states, batch.a), each(states, batch.b)
    a.velocity, b.velocity, a.spin, b.spin = v


@inline
def jacobian_of(row: Row) -> Jacobian:
    return Jacobian(row.along_a, row.along, row.lever_a, row.lever_b)


@inline
def speed_of(j: Jacobian, v: Velocities) -> Lanes:
    sliding = dot(v.velocity_b, j.along) - dot(v.velocity_a, j.along_a)
    return sliding + (v.spin_b * j.lever_b - v.spin_a * j.lever_a)


@inline
def applied(v: Velocities, batch: Batch, j: Jacobian, impulse: Lanes) -> Velocities:
    return Velocities(
        v.velocity_a - times(times(j.along_a, batch.inverse_mass_a), impulse),
        v.velocity_b + times(times(j.along, batch.inverse_mass_b), impulse),
        v.spin_a - batch.inverse_inertia_a * j.lever_a * impulse,
        v.spin_b + batch.inverse_inertia_b * j.lever_b * impulse,
    )


@inline
def solve_row(
    v: Velocities, batch: Batch, row: Row, j: Jacobian,
    bias: Lanes, share: Lanes, low: Lanes, high: Lanes,
) -> Velocities:  # fmt: skip
    """Correct one row's impulse. `share` is 1 for a rigid row, and 1 / (1 + compliance * mass)."""
    mass = share * row.mass
    impulse = within(share * row.impulse - mass * bias - mass * speed_of(j, v), low, high)
    change, row.impulse = impulse - row.impulse, impulse
    return applied(v, batch, j, change)


@inline
def put_row(row: Row, kind: int, j: Jacobian, value: Lanes) -> None:
    row.along_a, row.along, row.lever_a, row.lever_b = j
    row.kind, row.value = kind, value


@inline
def load_masses(s: Space, batch: Batch) -> None:
    a, b = each(s.states, batch.a), each(s.states, batch.b)
    batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
    batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia


@inline
def weigh(s: Space, batch: Batch) -> None:
    """Give each row its mass. A row with no direction is absent from its lane."""
    for row in s.rows[batch.first : batch.end]:
        inverse = batch.inverse_mass_a * dot(row.along_a, row.along_a)
        inverse += batch.inverse_mass_b * dot(row.along, row.along)
        inverse += batch.inverse_inertia_a * row.lever_a * row.lever_a
        inverse += batch.inverse_inertia_b * row.lever_b * row.lever_b
        row.mass = where(inverse > 0.0, 1.0 / inverse, 0.0)


@helper
def scale_rows(s: Space) -> None:
    """Give each row the `scale` and the `give` that `sweep` and the direct solve go by."""
    island = s.island[0]
    for batch in s.batches[: s.island[0].batches]:
        extent, inverse_mass = spread(island.extent), spread(1 / island.mass)
        if island.shared:
            body = each(s.bodies, each(s.members, batch.b).body)
            extent, inverse_mass = larger(body.size, body.reach), body.inverse_mass
        extent, batch.span = batch.size + extent, batch.size
        for row in s.rows[batch.first : batch.end]:
            sliding = dot(row.along, row.along) + dot(row.along_a, row.along_a)
            row.scale = where(sliding > 0.0, batch.size, 1.0)
            row.give = where(sliding > 0.0, 1.0, 1.0 / (extent * extent)) * inverse_mass
            lever_a = where(batch.inverse_inertia_a > 0.0, abs(row.lever_a), 0.0)
            lever = larger(lever_a, where(batch.inverse_inertia_b > 0.0, abs(row.lever_b), 0.0))
            batch.span = larger(batch.span, where(sliding > 0.0, lever, 0.0))


@inline
def aim(row: Row, bias: Lanes, compliance: Lanes, low: Lanes, high: Lanes) -> None:
    """Say what `sweep` is to solve the row for."""
    row.bias, row.compliance, row.low, row.high = bias, compliance, low, high


@inline
def aim_rigidly(row: Row, bias: Lanes, compliance: Lanes, is_closed: Lanes) -> None:
    """The same for a row that holds a position. Where a gap is not closed, it takes no impulse."""
    if row.kind == RIGID:
        aim(row, bias, compliance, spread(-math.inf), spread(math.inf))
    else:
        aim(row, bias, compliance, spread(0.0), where(is_closed, math.inf, 0.0))


@inline
def friction_limit(batch: Batch, row: Row, load: Lanes) -> Lanes:
    """Coulomb's law, and its like for rolling."""
    return (batch.friction if row.kind == FRICTION else batch.rolling) * load


@inline
def motor_bias(row: Row, h: float) -> Lanes:
    """A motor stalls at a limit, rather than press on it."""
    return within(row.value, row.room_above * (-1 / h), row.room_below * (1 / h))


@helper
def sweep(s: Space, states: Pool[State], frictional: bool) -> float:
    """One iteration of projected Gauss-Seidel. Returns the largest correction, in sizes a second.

    If `frictional`, the bounds of friction follow the normal impulses.
    """
    worst = spread(0.0)
    for batch in s.batches[: s.island[0].batches]:
        v, load = read(states, batch), spread(0.0)
        for row in s.rows[batch.first : batch.end]:
            if frictional and row.kind >= FRICTION:
                row.high = friction_limit(batch, row, load)
                row.low = -row.high
            before, share = row.impulse, 1.0 / (1.0 + row.compliance * row.mass)
            v = solve_row(v, batch, row, jacobian_of(row), row.bias, share, row.low, row.high)
            correction = abs(row.impulse - before) / (row.mass * row.scale)
            worst = larger(worst, where(row.mass > 0.0, correction, 0.0))
            if row.kind == NORMAL:
                load += row.impulse
        write(states, batch, v)
    return largest(worst)


@inline
def sweep_repeatedly(s: Space, states: Pool[State], frictional: bool, sweeps: int) -> None:
    for _ in range(sweeps):
        sweep(s, states, frictional)


@helper
def warm_start(s: Space, states: Pool[State], factor: float) -> None:
    """Apply `factor` times each row's impulse."""
    for batch in s.batches[: s.island[0].batches]:
        v = read(states, batch)
        for row in s.rows[batch.first : batch.end]:
            v = applied(v, batch, jacobian_of(row), row.impulse * factor)
        write(states, batch, v)


@helper
def start_from_forces(s: Space, states: Pool[State], duration: float) -> None:
    """Apply what each row's lasting force gives in that time."""
    for batch in s.batches[: s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            row.impulse = where(row.mass > 0.0, row.force * duration, 0.0)
    warm_start(s, states, 1.0)


@inline
def tally_joints(s: Space, index: int, at_start: bool) -> None:
    """Count a batch's impulses towards what its joints put on body b, about its anchor."""
    batch, frame = s.batches[index], s.frames[index]
    arm = frame.arm_b if at_start else frame.lever
    for row in s.rows[batch.first : batch.end]:
        frame.on_b += times(row.along, row.impulse)
        frame.off_a += times(row.along_a, row.impulse)
        frame.torque += (row.lever_b - cross(arm, row.along)) * row.impulse
        row.total += row.impulse


@helper
def tally(s: Space, at_start: bool) -> None:
    """Count the impulses that a solve has ended with towards the substep's totals."""
    island = s.island[0]
    for index in range(island.joint_batches):
        tally_joints(s, index, at_start)
    for batch in s.batches[island.joint_batches : island.batches]:
        for row in s.rows[batch.first : batch.end]:
            row.total += row.impulse


@inline
def hide_error(row: Row, explained: Lanes) -> None:
    """Hide from the solver as much of a row's error as its load does not explain.

    That part comes from a spawn or a teleport. To push it out would give energy that nobody put in.
    """
    most = spread(math.inf) if row.kind <= LIMIT else explained
    row.hidden = row.value - within(row.value, -explained, most)
    row.gap = row.value - row.hidden
