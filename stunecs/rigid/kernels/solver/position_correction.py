"""Undoes overlap by split impulses, which move bodies without giving them speed.

A contact's spring may push back only the sag that its load explains. Any more overlap, from
a spawn or a teleport, would be energy that nobody put in, and bodies would fly apart.
"""

from typing import NamedTuple

from ....ecs.fields import Array
from ....kernels import helper, inline
from ....native.bundle import LANES
from ...records import Record, Space
from .. import tuning
from ..math2d import dot, times
from ..simd import Lanes, each, how_many, larger, smaller, where
from .islands import batches_of, is_linkage
from .point_constraint import apply_point, impulse_for, point_velocity
from .velocities import Velocities, apply_row, row_speed


class Overlap(NamedTuple):
    """Counts of points, and the deepest overlap to undo and their sum, in sizes."""

    unexplained: int
    deep: int
    worst: float
    total: float


@inline
def split_overlap(p: Record, weight: Lanes, size: Lanes, phase: Lanes, h: float) -> Overlap:
    """Hide the unexplained overlap from the spring, and note how much of it to undo.

    `weight` is the load to expect from a body that has only just slid onto the piece.
    """
    sag = larger(p.normal_impulse, weight * h) * h / (p.mass * phase * phase)
    p.hidden = excess = larger(0.0, -p.base_separation - tuning.EXPLAINED * sag)
    p.base_separation = p.separation = p.base_separation + excess
    harmful = excess > tuning.SLOP * size
    p.undo = where(harmful, smaller(excess, tuning.WORST_OVERLAP * size), 0.0)
    if not how_many(harmful):
        return Overlap(0, 0, 0.0, 0.0)
    depths, worst, total = where(harmful, p.undo / size, 0.0), 0.0, 0.0
    for lane in range(LANES):
        worst, total = max(worst, depths[lane]), total + depths[lane]
    return Overlap(how_many(harmful), how_many(excess > tuning.DEEP * size), worst, total)


@inline
def separation_at(a: Record, b: Record, normal: Lanes, p: Record, time: float) -> Lanes:
    """To first order in the turn, which is exact for a rolling ball."""
    turning = b.delta_angle * p.lever_b - a.delta_angle * p.lever_a
    return (
        p.base_separation
        + p.kinematic_speed * time
        + dot(b.delta_position - a.delta_position, normal)
        + turning
    )


@helper
def has_stalled(s: Space, island: Record, total: float) -> bool:
    """Whether pushing has long stopped helping. It starts again when the overlap changes."""
    members = s.members[: island.bodies]
    before, steps = s.bodies[island.first_body].overlap, tuning.STALL_STEPS
    for member in members:
        steps = min(steps, s.bodies[member.body].stalled)
    if steps == tuning.STALL_STEPS:
        changed = abs(total - before) > tuning.UNCHANGED * before
    else:
        changed = not (1 - tuning.PROGRESS) * before < total < tuning.NEW_OVERLAP * before
    steps = 0 if changed else min(steps + 1, tuning.STALL_STEPS)
    for member in members:
        body = s.bodies[member.body]
        body.stalled, body.overlap = steps, total if steps in (0, tuning.STALL_STEPS) else before
    return steps == tuning.STALL_STEPS


@helper
def correct_positions(s: Space, island: Record, batches: Array, overlap: Overlap) -> None:
    """Open the gaps that need it. Close no other, and change no joint, from how they are now.

    Overlaps push as springs that each step relaxes, so a crowd that has no room settles where
    their pushes balance. All are scaled alike, since a cap on each would undo that balance.
    """
    # A crowd opens from its rim inwards, one body per iteration.
    hard = 2 * (overlap.deep + overlap.unexplained) > island.points or is_linkage(island)
    iterations = max(
        tuning.POSITION_ITERATIONS,
        hard * min(tuning.CROWD_ITERATIONS, tuning.CROWD_WORK // island.points),
    )
    share = min(tuning.SHARE_PER_STEP, tuning.PUSH_PER_STEP / overlap.worst)
    inverse_mass = tuning.COMPLIANCE / iterations
    dt = s.header[0].dt
    _hold_joints(s, s.joint_batches[batches_of(island)], True)
    for iteration in range(iterations):
        for batch in batches:
            a, b, normal = each(s.states, batch.a), each(s.states, batch.b), batch.normal
            springy = where(
                batch.inverse_mass_a > 0.0, inverse_mass, tuning.WALL_COMPLIANCE * inverse_mass
            )
            for index in range(batch.first, batch.end):
                p = s.points[index]
                if not iteration:
                    p.push = 0.0
                soft = where(p.undo > 0.0, springy, 0.0)
                wanted = share * (1 + inverse_mass) * p.undo + smaller(p.separation, 0.0)
                push = p.mass * (wanted - separation_at(a, b, normal, p, dt)) - soft * p.push
                push = larger(push / (1.0 + soft), -p.push)
                p.push += push
                a.delta_position -= times(normal, batch.inverse_mass_a * push)
                b.delta_position += times(normal, batch.inverse_mass_b * push)
                a.delta_angle -= batch.inverse_inertia_a * push * p.lever_a
                b.delta_angle += batch.inverse_inertia_b * push * p.lever_b
        _hold_joints(s, s.joint_batches[batches_of(island)], False)


@helper
def _hold_joints(s: Space, batches: Array, noting: bool) -> None:
    """Note how far each rigid constraint has `moved`, or bring it back to that."""
    for batch in batches:
        a, b = each(s.states, batch.a), each(s.states, batch.b)
        v = Velocities(a.delta_position, b.delta_position, a.delta_angle, b.delta_angle)
        if batch.pinned and noting:
            batch.moved = point_velocity(v, batch)
        elif batch.pinned:
            v = apply_point(v, batch, impulse_for(batch, batch.moved - point_velocity(v, batch)))
        for row in s.rows[batch.first : batch.rigid]:
            if noting:
                row.moved = row_speed(v, row)
            else:
                v = apply_row(v, batch, row, row.mass * (row.moved - row_speed(v, row)))
        a.delta_position, b.delta_position, a.delta_angle, b.delta_angle = v
