"""Removes ghost collisions, where a body would snag on the seam between two flush pieces.

Only the outside of a solid can be touched. A manifold that comes from a face or a corner which a
neighbouring piece hides is replaced by the manifold with the exposed face beside it.
"""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Body, Pair, Piece, Space
from .. import tuning
from ..math2d import cross, dot, left_of, length, times
from ..paths import Pose, pose_at
from .manifold import (
    Manifold,
    apart_by,
    collide_with_face,
    distance_to,
    extent,
    face_width,
    nearest_face,
    next_corner,
)


@helper
def without_ghosts(s: Space, pair: Pair, m: Manifold, time: float) -> Manifold:
    if not m.points or m.distance < -2 * tuning.DEEP * pair.size:  # any way out is better than none
        return m
    for side in range(2):
        obstacle, mover, sign = (pair.b, pair.a, -1.0) if side else (pair.a, pair.b, 1.0)
        body = s.bodies[s.pieces[obstacle].body]
        if s.pieces[obstacle].count > 1 and (body.kind != DYNAMIC or body.compound):
            corner = _hidden_corner(s, obstacle, mover, m, sign, pair.size, time)
            if corner >= 0:
                return _with_exposed_face(s, obstacle, mover, m, sign, corner, pair.size, time)
    return m


@inline
def _hidden_corner(
    s: Space, obstacle: int, mover: int, m: Manifold, sign: float, size: float, time: float
) -> int:
    """The obstacle's corner nearest the contact, if the contact is hidden there, or else -1."""
    piece = s.pieces[obstacle]
    pose, outward = pose_at(s.bodies[piece.body], time), times(m.normal, sign)
    back = pose[1].conjugate()
    face = nearest_face(s.corners, piece, back * outward)
    edge, width = s.corners[face], face_width(s.corners, piece, face)
    if dot(edge.normal, back * outward) > 1 - tuning.ROUNDING**1.5:
        middle = back * (times(m.point_1 + m.point_2, 0.5) - pose[0])
        along = dot(middle - edge.point, left_of(edge.normal))
        at_end = along > width / 2
        # A flat side that lies along the whole face is not catching on an end of it. This also
        # spares each of a body's pieces a search through all the others that rest on one ground.
        span = length(m.point_1 - m.point_2) if m.points == 2 else 0.0
        is_covered = span > width * (1 - tuning.FLUSH)
        is_near_end = not is_covered and min(along, width - along) < tuning.DEEP * size
        is_hidden = edge.inner or (
            is_near_end and not _is_exposed(s, obstacle, mover, face, at_end, size, time)
        )
        return (next_corner(piece, face) if at_end else face) if is_hidden else -1
    corner = next_corner(piece, face) if cross(edge.normal, back * outward) > 0.0 else face
    vertex = pose[0] + pose[1] * s.corners[corner].point
    return corner if _rises(s, obstacle, mover, vertex, outward, size, time) else -1


@inline
def _with_exposed_face(
    s: Space, obstacle: int, mover: int, m: Manifold, sign: float, corner: int,
    size: float, time: float,
) -> Manifold:  # fmt: skip
    """Of the two faces at that corner, take the exposed one that the mover is most outside of."""
    piece, other = s.pieces[obstacle], s.pieces[mover]
    pose, other_pose = pose_at(s.bodies[piece.body], time), pose_at(s.bodies[other.body], time)
    vertex = pose[0] + pose[1] * s.corners[corner].point
    best, least = apart_by(m.distance, m.normal), min(m.distance, 0.0) - tuning.DEEP * size
    for at_end in (False, True):
        face = corner
        if at_end:
            face = (corner if corner > piece.first else piece.first + piece.count) - 1
        normal = pose[1] * s.corners[face].normal
        gap = -extent(s.corners, other, other_pose, -normal) - dot(vertex, normal) - piece.radius
        if gap < least or s.corners[face].inner:
            continue
        if not _is_exposed(s, obstacle, mover, face, at_end, size, time):
            continue
        # In a hollow the face goes on behind its neighbour, or a wedge could slip between the two.
        more = tuning.ROUNDING * size
        if _rises(s, obstacle, mover, vertex, normal, size, time):
            more = tuning.DEEP * size
        before, after = (0.0, more) if at_end else (more, 0.0)
        best = collide_with_face(
            s.corners, piece, pose, face, other, other_pose, before, after, sign
        )
        least = gap
    return best


@inline
def _is_neighbour(s: Space, obstacle: int, link: int) -> bool:
    """Whether the other piece of one of the mover's pairs is of one solid with the obstacle."""
    other, pair = s.links[link].other, s.pairs[link // 2]
    own, beside = s.pieces[obstacle].body, s.pieces[other].body
    if other == obstacle or (own != beside and not _move_as_one(s.bodies[own], s.bodies[beside])):
        return False
    return not pair.is_sensor_pair and (pair.touching or not s.materials[other].one_way)


@inline
def _move_as_one(a: Body, b: Body) -> bool:
    if a.kind == DYNAMIC or b.kind == DYNAMIC:
        return False
    if not a.travel + b.travel:
        return True
    swing = times(left_of(b.centre - a.centre), a.path_spin)
    slip = length(b.path_velocity - a.path_velocity - swing)
    is_turning_alike = abs(a.path_spin - b.path_spin) <= tuning.LEVEL * abs(a.path_spin)
    most = tuning.LEVEL * length(a.path_velocity) + tuning.FLUSH * length(swing)
    return is_turning_alike and slip <= most


@helper
def _rises(
    s: Space, obstacle: int, mover: int, vertex: complex, direction: complex,
    size: float, time: float,
) -> bool:  # fmt: skip
    """Whether a neighbour meets the obstacle's vertex, and goes on from there in that direction."""
    link, radius = s.pieces[mover].first_link, s.pieces[obstacle].radius
    level = dot(vertex, direction) + radius + tuning.LEVEL * size
    while link:
        if _is_neighbour(s, obstacle, link):
            piece = s.pieces[s.links[link].other]
            pose = pose_at(s.bodies[piece.body], time)
            if extent(s.corners, piece, pose, direction) > level and (
                distance_to(s.corners, piece, pose, vertex) + radius < tuning.FLUSH * size
            ):
                return True
        link = s.links[link].next
    return False


@helper
def _is_exposed(
    s: Space, obstacle: int, mover: int, face: int, at_end: bool, size: float, time: float
) -> bool:
    """Whether the face can be seen from the middle of the mover, just inside one of its ends."""
    piece, other, edge = s.pieces[obstacle], s.pieces[mover], s.corners[face]
    width = face_width(s.corners, piece, face)
    inside = min(tuning.FLUSH * size, width / 2)
    spot = times(left_of(edge.normal), width - inside if at_end else inside)
    spot += edge.point + times(edge.normal, piece.radius + tuning.TOUCHING * size)
    pose, eye = pose_at(s.bodies[piece.body], time), 0j
    spot, pose = pose[0] + pose[1] * spot, pose_at(s.bodies[other.body], time)
    for corner in range(other.first, other.first + other.count):
        eye += s.corners[corner].point
    eye, link = pose[0] + pose[1] * times(eye, 1 / other.count), other.first_link
    while link:
        if _is_neighbour(s, obstacle, link):
            neighbour = s.pieces[s.links[link].other]
            if _is_between(s, neighbour, pose_at(s.bodies[neighbour.body], time), eye, spot):
                return False
        link = s.links[link].next
    return True


@inline
def _is_between(s: Space, piece: Piece, pose: Pose, start: complex, end: complex) -> bool:
    """Whether the line from `start` to `end` crosses the piece, leaving out its rounded corners."""
    start, end = pose[1].conjugate() * (start - pose[0]), pose[1].conjugate() * (end - pose[0])
    enter, leave = 0.0, 1.0 if piece.count > 1 else -math.inf
    for face in range(piece.first, piece.first + piece.count):
        edge = s.corners[face]
        for cap in range(2 if piece.count == 2 else 1):  # a segment has two ends as well
            normal, skin = (-left_of(edge.normal), 0.0) if cap else (edge.normal, piece.radius)
            first = dot(start - edge.point, normal) - skin
            last = dot(end - edge.point, normal) - skin
            if first > 0.0 and last > 0.0:
                return False
            if first > 0.0:
                enter = max(enter, first / (first - last))
            elif last > 0.0:
                leave = min(leave, first / (first - last))
    return enter <= leave + tuning.ROUNDING
