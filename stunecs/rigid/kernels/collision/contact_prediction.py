"""Contact points that move during a step.

The solver keeps a contact's normal and arms for a whole step. Taken from its start, they would lag
behind a rocking body, and a restoring torque that lags feeds the swing. So a single point is
predicted for the middle of the step. A rope's tension makes a light link rock on a peg far faster
still, so such a contact is tracked: it is found anew in each substep.
"""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, FEWEST_SUBSTEPS, Record, Space
from .. import tuning
from ..math2d import dot, length, times, unit
from ..solver.joint_rows import solved_pose
from .ghost_collisions import nearest_face
from .manifold import Pose, collide


@inline
def predict_contact(s: Space, index: int) -> None:
    pair, touch = s.pairs[index], s.firsts[index]
    a, b, normal, gap = s.bodies[pair.body_a], s.bodies[pair.body_b], pair.axis, pair.distance
    # A held force moves a body by (n + 1) / 2n of its gain in velocity over n substeps. Taking
    # it after the rest of the step keeps the area in phase space, and so the energy.
    time = s.header[0].dt * (0.5 - 0.5 / max(b.substeps, FEWEST_SUBSTEPS))
    if (
        gap > tuning.PREDICTED_SEPARATION * pair.size
        or max(abs(a.start_spin), abs(b.start_spin)) * time > tuning.WIDEST_TURN
    ):
        return
    face_a, vertex_a = nearest_face(s, pair.a, 0.0, normal)
    face_b, vertex_b = nearest_face(s, pair.b, 0.0, -normal)
    flat_a, flat_b = dot(face_a, normal) > tuning.PARALLEL, -dot(face_b, normal) > tuning.PARALLEL
    is_peg = a.kind != DYNAMIC and not a.start_spin and not flat_a  # it stands in for a face
    if flat_a == flat_b and not is_peg:
        return

    # The normal turns with the face. The point goes with the corner, or the round piece's centre.
    faced, pointed, vertex, reach = a, b, vertex_b, -(s.pieces[pair.b].radius + gap / 2)
    if flat_b:
        faced, pointed, vertex, reach = b, a, vertex_a, s.pieces[pair.a].radius + gap / 2
    # The pair may have been stored as it is later in the step, with another corner or face.
    swung = length(pair.normal - normal) - abs(faced.path_spin) * s.header[0].dt
    strayed = length(vertex + times(normal, reach) - pair.point) - a.travel - b.travel
    if swung < tuning.ROUNDING and strayed < tuning.SAME_POINT * pair.size:
        pair.normal, touch.separation = normal * unit(faced.start_spin * time), gap
        arm = (vertex - pointed.centre) * unit(pointed.start_spin * time)
        point = pointed.centre + times(pointed.start_velocity, time) + arm
        point += times(pair.normal, reach)
        touch.arm_a = point - a.centre - times(a.start_velocity, time)
        touch.arm_b = point - b.centre - times(b.start_velocity, time)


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
            inverse_mass = (a.inverse_inertia + b.inverse_inertia) * radius
            inverse_mass += (a.inverse_mass + b.inverse_mass) / pair.size
            pair.tracked = (
                max(load, s.firsts[contact.pair].normal_force) * inverse_mass * dt * dt
                > tuning.SLOW_ROCKING
            )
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
        centre_a, angle_a = solved_pose(a, s.states, time)
        centre_b, angle_b = solved_pose(b, s.states, time)
        pose_a, pose_b = _frame(a, centre_a, angle_a), _frame(b, centre_b, angle_b)
        piece_a, piece_b, bias = s.pieces[pair.a], s.pieces[pair.b], tuning.FACE_BIAS * pair.size
        m = collide(s.corners, piece_a, pose_a, piece_b, pose_b, math.inf, bias)
        pair.normal, touch.separation = m.normal, min(m.gap_1, m.gap_2)
        pair.point = m.point_1 if m.gap_1 <= m.gap_2 else m.point_2
        touch.arm_a, touch.arm_b = pair.point - centre_a, pair.point - centre_b
