"""Aims a contact of one point at where it will be in the middle of the step.

The solver keeps a contact's normal and arms for a whole step. Taken from its start, they would
lag behind a rocking body, and a restoring torque that lags feeds the swing.
"""

from ...kernels import inline
from ..records import DYNAMIC, FEWEST_SUBSTEPS, Space
from .plane import dot, length, times, unit
from .seams import PARALLEL, nearest_face

_CLOSE = 0.01  # in sizes
_SAME_POINT = 0.1  # in sizes
_WIDEST_TURN = 0.25  # radians, past which another corner may be the one that touches


@inline
def lead_contact(s: Space, index: int) -> None:
    pair, touch = s.pairs[index], s.firsts[index]
    a, b, normal, gap = s.bodies[pair.body_a], s.bodies[pair.body_b], pair.axis, pair.distance
    # A held force moves a body by (n + 1) / 2n of its gain in velocity over n substeps. Taking
    # it after the rest of the step keeps the area in phase space, and so the energy.
    time = s.header[0].dt * (0.5 - 0.5 / max(b.substeps, FEWEST_SUBSTEPS))
    if gap > _CLOSE * pair.size or max(abs(a.start_spin), abs(b.start_spin)) * time > _WIDEST_TURN:
        return
    face_a, vertex_a = nearest_face(s, pair.a, 0.0, normal)
    face_b, vertex_b = nearest_face(s, pair.b, 0.0, -normal)
    flat_a, flat_b = dot(face_a, normal) > PARALLEL, -dot(face_b, normal) > PARALLEL
    is_peg = a.kind != DYNAMIC and not a.start_spin and not flat_a  # it stands in for a face
    if flat_a == flat_b and not is_peg:
        return

    # The normal turns with the face. The point goes with the corner, or the round piece's centre.
    faced, pointed, vertex, reach = a, b, vertex_b, -(s.pieces[pair.b].radius + gap / 2)
    if flat_b:
        faced, pointed, vertex, reach = b, a, vertex_a, s.pieces[pair.a].radius + gap / 2
    # The pair may have been stored as it is later in the step, with another corner or face.
    swung = length(pair.normal - normal) - abs(faced.twirl) * s.header[0].dt
    strayed = length(vertex + times(normal, reach) - pair.point) - a.travel - b.travel
    if swung < 1e-9 and strayed < _SAME_POINT * pair.size:
        pair.normal, touch.gap = normal * unit(faced.start_spin * time), gap
        arm = (vertex - pointed.centre) * unit(pointed.start_spin * time)
        point = pointed.centre + times(pointed.start_velocity, time) + arm
        point += times(pair.normal, reach)
        touch.arm_a = point - a.centre - times(a.start_velocity, time)
        touch.arm_b = point - b.centre - times(b.start_velocity, time)
