"""Loads a batch of joints at the start of a substep, and stores what it has borne."""

from ....kernels import helper, inline
from ...records import HINGE, MOUSE, ROWS_PER_JOINT, WELD, Batch, Lanes, Space
from .. import tuning
from ..math2d import length, times, turn_by
from ..paths import centre_at
from ..simd import LANES, each, spread, where, where_vector, with_lane
from .joint_types import direction_of, kind_of, measure_joints


@inline
def _with_vector(vectors: Lanes, lane: int, vector: complex) -> Lanes:
    real = with_lane(vectors.real, lane, vector.real)
    return complex(real, with_lane(vectors.imag, lane, vector.imag))


@inline
def _end(s: Space, index: int, anchor: complex) -> tuple[complex, complex, complex, float, float]:
    """An end's arm and its start, its body's turn and angle, and 1 if the arm turns with it."""
    body, now = s.bodies[index], s.header[0].now
    turn = body.turn * turn_by(body.path_spin * now) if now else body.turn
    arm, start = (anchor - body.local_centre) * turn, centre_at(body, now)
    angle = body.angle + body.path_spin * now
    if not body.holder:
        return arm, start, turn, angle, 1.0
    holder = s.bodies[body.holder]
    pivot = body.pivot * holder.turn * turn_by(holder.path_spin * now)
    if body.pivot_row == body.row:
        return pivot + arm, centre_at(holder, now), turn, angle, 1.0
    return pivot, start + arm - pivot, turn, angle, 0.0


@inline
def _elasticity(s: Space, batch: Batch) -> Lanes:
    """A level bridge of rigid joints has endless tension, so one that can break stretches first.

    A joint too weak for the island's whole weight is meant to break under it, and stays rigid.
    """
    strength, weight = each(s.joints, batch.item).break_force, s.island[0].weight
    strain = tuning.BREAKING_STRAIN * (1.0 - weight / strength)
    return where(strength > weight, strain * batch.size / strength, 0.0)


@helper
def load_joints(s: Space, index: int, first: int) -> None:
    """Lay out a batch's rows from that one on, with the forces that they last had."""
    batch, frame, kind = s.batches[index], s.frames[index], kind_of(s.batches[index])
    zero = spread(0.0)
    arms_a = arms_b = offsets = origins = axes = turns = complex(zero, zero)
    angles = turns_a = turns_b = sizes = zero
    for lane in range(LANES):
        joint = s.joints[batch.item[lane]]
        arm_a, start_a, turn_a, angle_a, turning_a = _end(s, joint.body_a, joint.anchor_a)
        arm_b, start_b, _, angle_b, turning_b = _end(s, joint.body_b, joint.anchor_b)
        if kind == MOUSE:
            start_a = joint.anchor_a
        arms_a, arms_b = _with_vector(arms_a, lane, arm_a), _with_vector(arms_b, lane, arm_b)
        origins = _with_vector(origins, lane, start_a)
        offsets = _with_vector(offsets, lane, start_b - start_a)
        axes = _with_vector(axes, lane, joint.axis * turn_a)
        angles = with_lane(angles, lane, angle_b - angle_a - joint.reference_angle)
        turns_a, turns_b = with_lane(turns_a, lane, turning_a), with_lane(turns_b, lane, turning_b)
        own = joint.body_b if s.members[batch.b[lane]].inverse_mass else joint.body_a
        sizes = with_lane(sizes, lane, s.bodies[own].size + joint.length)
    moves_a = each(s.members, batch.a).inverse_mass > 0.0
    moves_b = each(s.members, batch.b).inverse_mass > 0.0
    reach_a, reach_b = where(moves_a, length(arms_a), 0.0), where(moves_b, length(arms_b), 0.0)
    frame.follows_b = zero
    if kind in (HINGE, WELD):  # a pin's rows turn with its longer arm, as its force tends to
        is_b = reach_b > reach_a * (1 - tuning.TOUCHING)
        frame.follows_b = where(is_b, 1.0, 0.0)
        arm = where_vector(is_b, arms_b, where_vector(moves_a, times(arms_a, -1.0), turns))
        axes = direction_of(arm)
    frame.arm_a, frame.arm_b, frame.offset, frame.origin = arms_a, arms_b, offsets, origins
    frame.axis, frame.angle, frame.turns_a, frame.turns_b = axes, angles, turns_a, turns_b
    frame.on_b = frame.off_a = complex(zero, zero)
    frame.torque = zero
    batch.size = sizes + reach_a + reach_b
    batch.first, batch.elasticity = first, _elasticity(s, batch)
    measure_joints(s, index, s.rows)
    for k in range(batch.end - first):
        force = stretch = zero
        for lane in range(LANES):
            memory = s.row_memory[batch.item[lane] * ROWS_PER_JOINT + k]
            force = with_lane(force, lane, memory.force)
            stretch = with_lane(stretch, lane, memory.stretch)
        s.rows[first + k].force, s.rows[first + k].stretch = force, stretch


@helper
def store_joints(s: Space, index: int, until: float) -> None:
    """Add to the joints' loads. Unless it was an impact, keep the forces for the next substep."""
    header, batch, frame = s.header[0], s.batches[index], s.frames[index]
    per_step, duration = 1 / header.dt, until - header.now
    for lane in range(batch.count):
        joint = s.joints[batch.item[lane]]
        if joint.step != header.step:
            joint.step, joint.until = header.step, 0.0
            joint.force, joint.force_a, joint.torque = 0j, 0j, 0.0
        on_b = complex(frame.on_b.real[lane], frame.on_b.imag[lane])
        off_a = complex(frame.off_a.real[lane], frame.off_a.imag[lane])
        # The rest of its last substep has not happened, if this one has cut that short.
        lost = max(joint.until - header.now, 0.0) if duration else 0.0
        joint.force += times(on_b - times(joint.substep_force, lost), per_step)
        joint.force_a += times(off_a - times(joint.substep_force_a, lost), per_step)
        joint.torque += (frame.torque[lane] - joint.substep_torque * lost) * per_step
        if duration:
            joint.until, joint.substep_torque = until, frame.torque[lane] / duration
            joint.substep_force = times(on_b, 1 / duration)
            joint.substep_force_a = times(off_a, 1 / duration)
            s.members[batch.a[lane]].pushed = s.members[batch.b[lane]].pushed = True
            for k in range(batch.end - batch.first):
                memory = s.row_memory[batch.item[lane] * ROWS_PER_JOINT + k]
                memory.force = s.rows[batch.first + k].force[lane]
                memory.stretch = s.rows[batch.first + k].stretch[lane] if s.island[0].exact else 0.0
