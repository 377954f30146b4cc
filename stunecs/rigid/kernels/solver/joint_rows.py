"""Fills batches of joints, and keeps their rows in step with the bodies' poses.

A joint's rows are made orthogonal to its point constraint or its rigid rows (Gram-Schmidt, weighted
by inverse mass). Then one iteration solves the joint exactly, and a motor or spring feels the true
inertia about its hinge.
"""

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, LIMIT, MOTOR, MOUSE, ROWS_PER_JOINT, SPRING, Record, Space
from .. import tuning
from ..math2d import centre_at, dot, rotated, small_turn, times
from ..simd import LANES, Lanes, each, how_many, larger, smaller, spread, where
from .joint_types import Frame, lay_out_rows, set_directions
from .point_constraint import point_velocity, prepare_point, set_turning_row
from .velocities import Velocities, row_speed

_X, _Y = ROWS_PER_JOINT - 2, ROWS_PER_JOINT - 1  # where a point constraint has its memory


@helper
def load_joints(s: Space, batches: Array, warm: bool) -> None:
    """Fill batches that know only their joints so far. If `warm`, the rows start from forces."""
    for batch in batches:
        batch.carried = False
        for lane in range(LANES):
            index = batch.joint[lane]
            end_a, end_b = s.joints[index].body_a, s.joints[index].body_b
            batch.body_a[lane], batch.a[lane] = end_a, s.bodies[end_a].state
            batch.body_b[lane], batch.b[lane] = end_b, s.bodies[end_b].state
            batch.memory[lane] = index * ROWS_PER_JOINT
            batch.carried |= _is_on_its_own_path(s.bodies[end_a])
            batch.carried |= _is_on_its_own_path(s.bodies[end_b])
        joint, batch.kind = each(s.joints, batch.joint), s.joints[batch.joint[0]].kind
        a, b = each(s.bodies, batch.body_a), each(s.bodies, batch.body_b)
        batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
        batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia
        batch.first_arm_a = rotated(joint.anchor_a - a.local_centre, a.turn)
        batch.first_arm_b = rotated(joint.anchor_b - b.local_centre, b.turn)
        batch.offset = b.centre - (joint.anchor_a if batch.kind == MOUSE else a.centre)
        batch.angle = b.angle - a.angle - joint.reference_angle
        batch.force = batch.force_a = 0j
        batch.torque = 0.0
        lay_out_rows(s, batch)
        if batch.pinned:
            x, y = each(s.row_memory[_X:], batch.memory), each(s.row_memory[_Y:], batch.memory)
            batch.impulse = complex(x.force, y.force) if warm else 0j
            batch.error, batch.hidden = complex(x.seen, y.seen), 0j
        else:
            batch.axis = rotated(joint.axis, a.turn)
        for k in range(batch.end - batch.first):
            row, memory = s.rows[batch.first + k], each(s.row_memory[k:], batch.memory)
            row.seen, row.impulse = memory.seen, memory.force if warm else 0.0
            row.along = 0j
            row.hidden = row.mix_0 = row.mix_1 = row.total = row.kinematic_speed = 0.0


@inline
def _is_on_its_own_path(body: Record) -> bool:
    return bool(
        body.kind != DYNAMIC and (body.path_velocity or body.path_acceleration or body.path_spin)
    )


@helper
def store_joints(s: Space, batches: Array, h: float) -> None:
    """Keep the loads, and each row's force and error for the next step."""
    per_step = 1 / s.header[0].dt
    for batch in batches:
        joint = each(s.joints, batch.joint)
        joint.force, joint.force_a = (
            times(batch.force, per_step),
            times(batch.force if batch.pinned else batch.force_a, per_step),
        )
        joint.torque, joint.impacts = batch.torque * per_step, spread(0.0)
        if batch.pinned:
            x, y = each(s.row_memory[_X:], batch.memory), each(s.row_memory[_Y:], batch.memory)
            force = times(batch.on_b if batch.first < batch.end else batch.impulse, 1 / h)
            x.force, y.force = force.real, force.imag
            x.seen, y.seen = batch.error.real, batch.error.imag
        else:
            _unmix(s, batch)
        for k in range(batch.end - batch.first):
            row, memory = s.rows[batch.first + k], each(s.row_memory[k:], batch.memory)
            memory.force, memory.seen = row.impulse * (1 / h), row.seen


@inline
def _unmix(s: Space, batch: Record) -> None:
    """Turn the rigid rows' impulses back into those of the plain rows."""
    first, second, rigid = s.rows[batch.first], s.rows[batch.first + 1], batch.rigid - batch.first
    if rigid > 1 and batch.rigid < batch.end:
        second.impulse -= s.rows[batch.rigid].mix_1 * s.rows[batch.rigid].total
    index = batch.first + 1
    while rigid and index < batch.end:
        row = s.rows[index]
        first.impulse -= row.mix_0 * (row.impulse if index < batch.rigid else row.total)
        index = row.end


@inline
def _turn_by(angle: Lanes) -> Lanes:
    """The unit vector at that angle. A wide one is halved first, and the result squared."""
    halvings = 0
    while how_many(larger(angle, -angle) > tuning.SMALL_ANGLE) and halvings < 64:
        angle, halvings = angle * 0.5, halvings + 1
    turn = small_turn(angle)
    for _ in range(halvings):
        turn = rotated(turn, turn)
    return turn


@inline
def _on_path(body: Record, time: float) -> tuple[Lanes, Lanes, Lanes]:
    """The displacement, velocity and spin of those that are not dynamic, and 0 for the others."""
    own = where(body.inverse_mass > 0.0, 0.0, 1.0)
    gained = times(body.path_acceleration, time / 2)
    mean = body.path_velocity + gained
    return times(mean, own * time), times(mean + gained, own), body.path_spin * own


@inline
def _inner(batch: Record, one: Record, two: Record) -> Lanes:
    turning = batch.inverse_inertia_a * one.lever_a * two.lever_a
    turning += batch.inverse_inertia_b * one.lever_b * two.lever_b
    sliding = batch.inverse_mass_a * dot(one.along_a, two.along_a)
    return sliding + batch.inverse_mass_b * dot(one.along, two.along) + turning


@inline
def _make_orthogonal(batch: Record, row: Record, rigid: Record) -> Lanes:
    mix = _inner(batch, row, rigid) * rigid.mass
    row.along -= times(rigid.along, mix)
    row.along_a -= times(rigid.along_a, mix)
    row.lever_a -= mix * rigid.lever_a
    row.lever_b -= mix * rigid.lever_b
    row.kinematic_speed -= mix * rigid.kinematic_speed
    return mix


@helper
def _hide(s: Space, batch: Record, row: Record, error: Lanes) -> None:
    """Note what an impact, a correction or a teleport has added to the row's error.

    It is shown bit by bit. All at once, the stiff row would be loaded with energy from nowhere.
    """
    if row.kind == LIMIT:
        added = row.sign * error - smaller(row.sign * row.seen, 0.0)
        row.hidden = row.sign * smaller(added, 0.0)
    elif row.kind == SPRING:  # who moves a spring's end by hand means to load it
        row.hidden = where(each(s.joints, batch.joint).impacts > 0.0, error - row.seen, 0.0)
    else:
        row.hidden = error - row.seen


@helper
def prepare_rows(s: Space, batch: Record, time: float, starting: bool) -> None:
    """Rebuild the constraints for the bodies' poses at that time, keeping their impulses."""
    a, b = each(s.states, batch.a), each(s.states, batch.b)
    moved_a, moved_b = a.delta_position, b.delta_position
    turned_a, turned_b = a.delta_angle, b.delta_angle
    if batch.carried:
        path_a, velocity_a, spin_a = _on_path(each(s.bodies, batch.body_a), time)
        path_b, velocity_b, spin_b = _on_path(each(s.bodies, batch.body_b), time)
        moved_a, moved_b = moved_a + path_a, moved_b + path_b
        turned_a, turned_b = turned_a + spin_a * time, turned_b + spin_b * time
        kinematic = Velocities(velocity_a, velocity_b, spin_a, spin_b)
    turn_a = _turn_by(turned_a)
    batch.arm_a = arm_a = rotated(batch.first_arm_a, turn_a)
    batch.arm_b = arm_b = rotated(batch.first_arm_b, _turn_by(turned_b))
    between = batch.offset + (moved_b - moved_a) + (arm_b - arm_a)
    angle, unseen = batch.angle + (turned_b - turned_a), 1 - time / s.header[0].dt
    if batch.pinned:
        if starting:
            batch.hidden = between - batch.error
        batch.error = between - times(batch.hidden, unseen)
        prepare_point(batch)
        if batch.carried:
            batch.kinematic_velocity = point_velocity(kinematic, batch)
        if batch.first < batch.end:
            lead = s.rows[batch.first]
            plain = batch.impulse + times(lead.along, lead.total)
            inverse_mass = set_turning_row(batch, lead, angle)
            _weigh(lead, inverse_mass, batch.inverse_inertia_a + batch.inverse_inertia_b)
            if batch.carried:
                lead.kinematic_speed = row_speed(kinematic, lead)
            _set_errors(s, batch, batch.first, -dot(lead.along, batch.error), unseen, starting)
            batch.impulse = plain - times(lead.along, lead.total)
        return
    _unmix(s, batch)
    set_directions(s, batch, Frame(moved_a, turn_a, arm_a, arm_b, between, angle))
    index = batch.first
    while index < batch.end:
        lead = s.rows[index]
        lead.kinematic_speed = row_speed(kinematic, lead) if batch.carried else 0.0
        _mix_group(s, batch, index, unseen, starting)
        index = lead.end


@inline
def _mix_group(s: Space, batch: Record, index: int, unseen: float, starting: bool) -> None:
    first, second, lead = s.rows[batch.first], s.rows[batch.first + 1], s.rows[index]
    mixes, shared = min(index, batch.rigid) - batch.first, spread(0.0)
    plain = _inner(batch, lead, lead)
    if mixes:
        lead.mix_0 = _make_orthogonal(batch, lead, first)
        shared = lead.mix_0 * first.error
    if mixes > 1:
        lead.mix_1 = _make_orthogonal(batch, lead, second)
        shared += lead.mix_1 * second.error
    _weigh(lead, _inner(batch, lead, lead) if mixes else plain, plain)
    _set_errors(s, batch, index, shared, unseen, starting)
    if mixes:
        first.impulse += lead.mix_0 * lead.total
    if mixes > 1:
        second.impulse += lead.mix_1 * lead.total


@inline
def _weigh(row: Record, inverse_mass: Lanes, plain: Lanes) -> None:
    """A row of which only rounding is left takes no impulse."""
    row.mass = where(inverse_mass > 1e-12 * plain, 1.0 / inverse_mass, 0.0)
    row.inverse_mass = inverse_mass


@inline
def _set_errors(
    s: Space, batch: Record, first: int, shared: Lanes, unseen: float, starting: bool
) -> None:
    """For one group. `shared` is the part of its error that the rigid constraints will mend."""
    lead, total = s.rows[first], spread(0.0)
    for index in range(first, lead.end):
        row = s.rows[index]
        if row.kind != MOTOR:
            error = lead.value - row.target
            if starting:
                _hide(s, batch, row, error)
            row.seen, error = error, error - row.hidden * unseen
            row.error = error if row.kind == SPRING else error - shared
        row.impulse = where(lead.mass > 0.0, row.impulse, 0.0)
        total += row.impulse
    lead.total = total


@inline
def solved_pose(body: Record, states: Array, time: float) -> tuple[complex, float]:
    if body.state:
        state = states[body.state]
        return body.centre + state.delta_position, body.angle + state.delta_angle
    return centre_at(body, time), body.angle + body.path_spin * time
