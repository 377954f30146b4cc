"""Undoes overlap by moving bodies, without giving them speed.

A contact's spring may push back only the sag that its load explains. Any more overlap, from
a spawn or a teleport, would be energy that nobody put in, and bodies would fly apart.
"""

from typing import NamedTuple

from ....ecs.fields import Array
from ....kernels import helper, inline
from ....native.bundle import LANES
from ...records import RIGID, Record, Space
from .. import tuning
from ..math2d import dot, times
from .joint_solver import rows_of
from .simd import Lanes, each, how_many, larger, smaller, where


class Overlap(NamedTuple):
    """Counts of points, and the deepest overlap to undo and their sum, in sizes."""

    unexplained: int
    deep: int
    worst: float
    total: float


@inline
def set_overlap_aside(p: Record, weight: Lanes, size: Lanes, phase: Lanes, h: float) -> Overlap:
    """Hide the unexplained overlap from the spring, and note how much of it to undo.

    `weight` is the load to expect from a body that has only just slid onto the piece.
    """
    sag = larger(p.load, weight * h) * h / (p.mass * phase * phase)
    p.hidden = excess = larger(0.0, -p.gap - tuning.EXPLAINED * sag)
    p.gap = p.gap_now = p.gap + excess
    harmful = excess > tuning.SLOP * size
    p.undo = where(harmful, smaller(excess, tuning.WORST_OVERLAP * size), 0.0)
    if not how_many(harmful):
        return Overlap(0, 0, 0.0, 0.0)
    depths, worst, total = where(harmful, p.undo / size, 0.0), 0.0, 0.0
    for lane in range(LANES):
        worst, total = max(worst, depths[lane]), total + depths[lane]
    return Overlap(how_many(harmful), how_many(excess > tuning.DEEP * size), worst, total)


@inline
def gap_of(a: Record, b: Record, normal: Lanes, p: Record, time: float) -> Lanes:
    """To first order in the turn, which is exact for a rolling ball."""
    turning = b.turned * p.lever_b - a.turned * p.lever_a
    return p.gap + p.drift * time + dot(b.shift - a.shift, normal) + turning


@helper
def has_stalled(s: Space, island: Record, total: float) -> bool:
    """Whether pushing has long stopped helping. It starts again when the overlap changes."""
    seated = s.seated[: island.bodies]
    before, steps = s.bodies[island.first_body].overlap, tuning.STALL_STEPS
    for member in seated:
        steps = min(steps, s.bodies[member.body].stalled)
    if steps == tuning.STALL_STEPS:
        changed = abs(total - before) > tuning.UNCHANGED * before
    else:
        changed = not (1 - tuning.PROGRESS) * before < total < tuning.NEW_OVERLAP * before
    steps = 0 if changed else min(steps + 1, tuning.STALL_STEPS)
    for member in seated:
        body = s.bodies[member.body]
        body.stalled, body.overlap = steps, total if steps in (0, tuning.STALL_STEPS) else before
    return steps == tuning.STALL_STEPS


@helper
def undo_overlap(s: Space, island: Record, batches: Array, overlap: Overlap) -> None:
    """Open the gaps that need it. Close no other, and change no joint, from how they are now.

    Overlaps push as springs that each step relaxes, so a crowd that has no room settles where
    their pushes balance. All are scaled alike, since a cap on each would undo that balance.
    """
    # A crowd opens from its rim inwards, one body per sweep.
    hard = 2 * (overlap.deep + overlap.unexplained) > island.points or island.joints > 0
    sweeps = max(
        tuning.POSITION_ITERATIONS,
        hard * min(tuning.CROWD_ITERATIONS, tuning.CROWD_WORK // island.points),
    )
    share, give = (
        min(tuning.SHARE_PER_STEP, tuning.PUSH_PER_STEP / overlap.worst),
        tuning.COMPLIANCE / sweeps,
    )
    dt = s.header[0].dt
    _hold_joints(s, island.first_joint, True)
    for sweep in range(sweeps):
        for batch in batches:
            a, b, normal = each(s.seats, batch.a), each(s.seats, batch.b), batch.normal
            springy = where(batch.inverse_mass_a > 0.0, give, tuning.WALL_COMPLIANCE * give)
            for index in range(batch.first, batch.end):
                p = s.points[index]
                if not sweep:
                    p.shove = 0.0
                soft = where(p.undo > 0.0, springy, 0.0)
                wanted = share * (1 + give) * p.undo + smaller(p.gap_now, 0.0)
                push = p.mass * (wanted - gap_of(a, b, normal, p, dt)) - soft * p.shove
                push = larger(push / (1.0 + soft), -p.shove)
                p.shove += push
                a.shift -= times(normal, batch.inverse_mass_a * push)
                b.shift += times(normal, batch.inverse_mass_b * push)
                a.turned -= batch.inverse_inertia_a * push * p.lever_a
                b.turned += batch.inverse_inertia_b * push * p.lever_b
        _hold_joints(s, island.first_joint, False)


@helper
def _hold_joints(s: Space, index: int, noting: bool) -> None:
    """Note in `jolt` how far each rigid row has moved in this step, or bring it back to that."""
    while index:
        joint = s.joints[index]
        a, b = s.seats[s.bodies[joint.body_a].seat], s.seats[s.bodies[joint.body_b].seat]
        for row in s.rows[rows_of(s, index)]:
            moved = dot(b.shift - a.shift, row.along)
            moved += b.turned * row.lever_b - a.turned * row.lever_a
            if noting:
                row.jolt = moved
            elif row.kind == RIGID:
                push = row.mass * (row.jolt - moved)
                a.shift -= times(row.along, a.inverse_mass * push)
                b.shift += times(row.along, b.inverse_mass * push)
                a.turned -= a.inverse_inertia * push * row.lever_a
                b.turned += b.inverse_inertia * push * row.lever_b
        index = joint.next
