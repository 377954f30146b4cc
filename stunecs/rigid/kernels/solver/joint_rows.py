"""Fills batches of joints, and keeps their rows in step with the bodies' poses.

A joint's rows are made orthogonal to its rigid rows (Gram-Schmidt, weighted by inverse mass). That
factors its block of equations: one iteration solves the joint exactly, and a motor or spring feels
the true inertia about its hinge.
"""

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, LIMIT, MOTOR, MOUSE, ROWS_PER_JOINT, SPRING, Record, Space
from .. import tuning
from ..math2d import centre_at, dot, rotated, small_turn, times
from ..simd import LANES, Lanes, each, how_many, larger, smaller, spread, where
from .joint_types import Frame, lay_out_rows, set_directions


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
        batch.arm_a = rotated(joint.anchor_a - a.local_centre, a.turn)
        batch.arm_b = rotated(joint.anchor_b - b.local_centre, b.turn)
        batch.offset = b.centre - (joint.target if batch.kind == MOUSE else a.centre)
        batch.axis = rotated(joint.axis, a.turn)
        batch.angle = b.angle - a.angle - joint.reference_angle
        batch.force = batch.force_a = 0j
        batch.torque = 0.0
        lay_out_rows(s, batch)
        for k in range(batch.end - batch.first):
            row, memory = s.rows[batch.first + k], each(s.row_memory[k:], batch.memory)
            row.seen, row.impulse = memory.seen, memory.force if warm else 0.0
            row.hidden = row.mix_0 = row.mix_1 = row.total = row.kinematic_speed = 0.0


@inline
def _is_on_its_own_path(body: Record) -> bool:
    moves = body.path_velocity or body.path_acceleration or body.path_spin
    return bool(body.kind != DYNAMIC and moves)


@helper
def store_joints(s: Space, batches: Array, h: float) -> None:
    """Keep the loads, and each row's force and error for the next step."""
    per_step = 1 / s.header[0].dt
    for batch in batches:
        joint = each(s.joints, batch.joint)
        joint.force, joint.force_a = times(batch.force, per_step), times(batch.force_a, per_step)
        joint.torque, joint.impacts = batch.torque * per_step, spread(0.0)
        _unmix(s, batch)
        for k in range(batch.end - batch.first):
            row, memory = s.rows[batch.first + k], each(s.row_memory[k:], batch.memory)
            memory.force, memory.seen = row.impulse * (1 / h), row.seen


@inline
def _unmix(s: Space, batch: Record) -> None:
    """Turn the rigid rows' impulses back into those of the plain rows."""
    first, second, rigid = s.rows[batch.first], s.rows[batch.first + 1], batch.rigid - batch.first
    if rigid:
        if batch.first + 2 < batch.end and rigid > 1:
            third = s.rows[batch.first + 2]
            first.impulse -= third.mix_0 * third.total
            second.impulse -= third.mix_1 * third.total
        index = batch.first + 1
        while index < (batch.first + 2 if rigid > 1 else batch.end):
            row = s.rows[index]
            first.impulse -= row.mix_0 * (row.impulse if rigid > 1 else row.total)
            index = row.end


@helper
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


@inline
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
    """Rebuild the rows for the bodies' poses at that time, keeping their impulses."""
    a, b = each(s.states, batch.a), each(s.states, batch.b)
    moved_a, moved_b = a.delta_position, b.delta_position
    turned_a, turned_b = a.delta_angle, b.delta_angle
    if batch.carried:
        path_a, velocity_a, spin_a = _on_path(each(s.bodies, batch.body_a), time)
        path_b, velocity_b, spin_b = _on_path(each(s.bodies, batch.body_b), time)
        moved_a, moved_b = moved_a + path_a, moved_b + path_b
        turned_a, turned_b = turned_a + spin_a * time, turned_b + spin_b * time
    turn_a = _turn_by(turned_a)
    arm_a = rotated(batch.arm_a, turn_a)
    batch.arm = arm_b = rotated(batch.arm_b, _turn_by(turned_b))
    between = batch.offset + (moved_b - moved_a) + (arm_b - arm_a)
    angle = batch.angle + (turned_b - turned_a)
    _unmix(s, batch)
    set_directions(s, batch, Frame(moved_a, turn_a, arm_a, arm_b, between, angle))

    first, second, index = s.rows[batch.first], s.rows[batch.first + 1], batch.first
    unseen = 1 - time / s.header[0].dt
    while index < batch.end:
        lead, mixes = s.rows[index], min(index, batch.rigid) - batch.first
        lead.kinematic_speed = 0.0
        if batch.carried:
            sliding = dot(lead.along, velocity_b) - dot(lead.along_a, velocity_a)
            lead.kinematic_speed = sliding + lead.lever_b * spin_b - lead.lever_a * spin_a
        plain = inverse_mass = _inner(batch, lead, lead)
        shared = spread(0.0)  # the part of its error that the rigid rows will mend
        if mixes:
            lead.mix_0 = _make_orthogonal(batch, lead, first)
            shared = lead.mix_0 * first.error
            if mixes > 1:
                lead.mix_1 = _make_orthogonal(batch, lead, second)
                shared += lead.mix_1 * second.error
            inverse_mass = _inner(batch, lead, lead)
        movable = inverse_mass > 1e-12 * plain
        lead.mass, lead.inverse_mass = where(movable, 1.0 / inverse_mass, 0.0), inverse_mass
        total = spread(0.0)
        for i in range(index, lead.end):
            row = s.rows[i]
            if row.kind != MOTOR:
                error = lead.value - row.target
                if starting:
                    _hide(s, batch, row, error)
                row.seen, error = error, error - row.hidden * unseen
                row.error = error if row.kind == SPRING else error - shared
            row.impulse = where(movable, row.impulse, 0.0)
            total += row.impulse
        lead.total = total
        if mixes:
            first.impulse += lead.mix_0 * total
            if mixes > 1:
                second.impulse += lead.mix_1 * total
        index = lead.end


@inline
def solved_pose(body: Record, states: Array, time: float) -> tuple[complex, float]:
    if body.state:
        state = states[body.state]
        return body.centre + state.delta_position, body.angle + state.delta_angle
    return centre_at(body, time), body.angle + body.path_spin * time
