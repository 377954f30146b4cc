"""Contacts whose point and normal are found anew in each substep.

Most keep theirs for a step. But a rope's tension makes a light link rock on a peg far faster than
that, and a torque that lags so much would shake the link until it jammed.
"""

import math

from ...kernels import helper, inline
from ..records import Record, Space
from .joint_rows import solved_pose
from .manifold import Pose, collide
from .plane import unit
from .sweep import FACE_BIAS

_SLOW_ROCKING = 0.1  # squared radians of its phase per step


@helper
def choose_tracked(s: Space, island: Record) -> bool:
    """Mark the single points on jointed bodies that would rock fast. Returns whether any does."""
    dt, found, index = s.header[0].dt, False, island.first_contact
    load = island.weight / max(island.supports, 1)
    while index >= 0:
        contact, index = s.contacts[index], s.contacts[index].next
        pair = s.pairs[contact.pair]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        if pair.count == 1 and not contact.smoothed and (a.first_joint or b.first_joint):
            radius = s.pieces[pair.a].radius + s.pieces[pair.b].radius
            give = (a.inverse_inertia + b.inverse_inertia) * radius
            give += (a.inverse_mass + b.inverse_mass) / pair.size
            pair.tracked = max(load, s.firsts[contact.pair].load) * give * dt * dt > _SLOW_ROCKING
            found |= pair.tracked > 0
    return found


@inline
def _frame(body: Record, centre: complex, angle: float) -> Pose:
    turn = unit(angle) if body.reach and angle != body.angle else body.turn
    return centre - turn * body.local_centre, turn


@helper
def track_contacts(s: Space, index: int, time: float) -> None:
    """Measure the tracked ones of a list of contacts, where the substeps have got to."""
    while index >= 0:
        pair, touch = s.pairs[s.contacts[index].pair], s.firsts[s.contacts[index].pair]
        index = s.contacts[index].next
        if not pair.tracked:
            continue
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        centre_a, angle_a = solved_pose(a, s.seats, time)
        centre_b, angle_b = solved_pose(b, s.seats, time)
        pose_a, pose_b = _frame(a, centre_a, angle_a), _frame(b, centre_b, angle_b)
        piece_a, piece_b, bias = s.pieces[pair.a], s.pieces[pair.b], FACE_BIAS * pair.size
        m = collide(s.corners, piece_a, pose_a, piece_b, pose_b, math.inf, bias)
        pair.normal, touch.gap = m.normal, min(m.gap_1, m.gap_2)
        pair.point = m.point_1 if m.gap_1 <= m.gap_2 else m.point_2
        touch.arm_a, touch.arm_b = pair.point - centre_a, pair.point - centre_b
