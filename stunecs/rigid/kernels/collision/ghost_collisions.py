"""Removes ghost collisions, where a body would snag on the seam between two flush pieces.

A body on one piece is held outside that piece's plane. A neighbour that lies wholly behind
the same plane cannot be reached, so its corner or side, which the body seems about to hit
because it has sunk in a hair, is no obstacle. Where two pieces meet in a hollow, as in a bowl
of segments, their shared corner cannot be touched at all, and the face stands in for it.
"""

from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..math2d import dot, left_of, length, pose_at, times
from .manifold import Manifold, distance_to, extent


@helper
def nearest_face(s: Space, index: int, time: float, normal: complex) -> tuple[complex, complex]:
    """The piece's face normal that is most like `normal`, and its vertex farthest that way."""
    piece = s.pieces[index]
    origin, turn = pose_at(s.bodies[piece.body], time)
    local = turn.conjugate() * normal
    face, vertex = 0j, s.corners[piece.first].point
    for corner in s.corners[piece.first : piece.first + piece.count]:
        if piece.count > 1 and dot(corner.normal, local) > dot(face, local):
            face = corner.normal
        if dot(corner.point, local) > dot(vertex, local):
            vertex = corner.point
    return turn * face, origin + turn * vertex


@inline
def _move_as_one(s: Space, index_a: int, index_b: int) -> bool:
    a, b = s.bodies[index_a], s.bodies[index_b]
    if index_a == index_b:
        return True
    if a.kind == DYNAMIC or b.kind == DYNAMIC:
        return False
    swing = times(left_of(b.centre - a.centre), a.path_spin)
    slip = length(b.path_velocity - a.path_velocity - swing)
    is_turning_alike = abs(a.path_spin - b.path_spin) <= tuning.LEVEL * abs(a.path_spin)
    return bool(
        is_turning_alike
        and slip <= tuning.LEVEL * length(a.path_velocity) + tuning.FLUSH * length(swing)
    )


@helper
def _extent(s: Space, index: int, time: float, direction: complex) -> float:
    piece = s.pieces[index]
    return extent(s.corners, piece, pose_at(s.bodies[piece.body], time), direction)


@helper
def smoothed_manifold(s: Space, pair: Record, m: Manifold, time: float) -> Manifold:
    """The manifold or, if it comes from a seam, that with the surface the seam is in."""
    normal = surface_normal(s, pair, m.normal, m.points == 2, time)
    if normal == m.normal:
        return m
    distance, shift = separation_along(s, pair, normal, time), 0j
    if m.points == 1:
        shift = slide_round(s, pair, m.normal, normal)
    return Manifold(distance, normal, m.points, m.point_1 + shift, m.gap_1, m.point_2, m.gap_2)


@inline
def separation_along(s: Space, pair: Record, normal: complex, time: float) -> float:
    return -_extent(s, pair.a, time, normal) - _extent(s, pair.b, time, -normal)


@inline
def slide_round(s: Space, pair: Record, old: complex, new: complex) -> complex:
    """How far the point of contact moves with the normal: a ball is pushed through its centre."""
    radius = s.pieces[pair.b].radius
    if s.bodies[pair.body_a].kind == DYNAMIC:
        radius -= s.pieces[pair.a].radius
    return times(old - new, radius)


@inline
def roll_onto_face(s: Space, index: int, normal: complex) -> None:
    """Make the contact that of a ball, at the nearest point of the round piece, with this plane."""
    pair, touch = s.pairs[index], s.firsts[index]
    shift, gap = slide_round(s, pair, pair.normal, normal), separation_along(s, pair, normal, 0.0)
    is_b = dot(shift, pair.normal - normal) > 0.0
    side, ball = (1.0, s.pieces[pair.b]) if is_b else (-1.0, s.pieces[pair.a])
    apart = 0.0 if pair.real else pair.distance / 2
    if ball.count > 1:  # a capsule's deepest end may be far from here
        point = s.bodies[ball.body].centre + (touch.arm_b if is_b else touch.arm_a)
        height = side * dot(point, normal) + (ball.radius + apart) * dot(pair.normal, normal)
        level = _extent(s, pair.a if is_b else pair.b, 0.0, times(normal, side))
        gap = max(gap, height - ball.radius - level)
    if apart:  # the point lay midway to the corner
        shift += times(times(pair.normal, apart) - times(normal, gap / 2), side)
    touch.arm_a, touch.arm_b = touch.arm_a + shift, touch.arm_b + shift
    pair.normal, touch.separation = normal, gap


@inline
def rest_on_face(s: Space, index: int, normal: complex) -> bool:
    """Make the contact that of a corner behind a face with this normal, if there is one.

    A wedge pressed into a hollow has nothing else to hold it.
    """
    pair, touch = s.pairs[index], s.firsts[index]
    gap, along = separation_along(s, pair, normal, 0.0), left_of(normal)
    if gap >= 0.0:
        return False
    for side in range(2):
        faced, pointed = (pair.b, pair.a) if side else (pair.a, pair.b)
        outward = -normal if side else normal
        if dot(nearest_face(s, faced, 0.0, outward)[0], outward) < tuning.PARALLEL:
            continue
        point = nearest_face(s, pointed, 0.0, -outward)[1]
        point -= times(outward, s.pieces[pointed].radius)
        beyond = max(
            dot(point, along) - _extent(s, faced, 0.0, along),
            -dot(point, along) - _extent(s, faced, 0.0, -along),
        )
        if beyond < tuning.SUNK * pair.size - gap:
            pair.normal, pair.point, touch.separation = normal, point, gap
            touch.arm_a = point - s.bodies[pair.body_a].centre
            touch.arm_b = point - s.bodies[pair.body_b].centre
            return True
    return False


@helper
def is_buried(s: Space, pair: Record) -> bool:
    """Whether the pair's normal is that of a face which a neighbouring piece covers."""
    buried = False
    for side in range(2):
        mover, obstacle = (pair.a, pair.b) if side else (pair.b, pair.a)
        own, outward = s.pieces[obstacle].body, -pair.normal if side else pair.normal
        if s.bodies[own].kind == DYNAMIC and not s.bodies[own].compound:
            continue
        face = nearest_face(s, obstacle, 0.0, outward)[0]
        if (
            not face
            or length(face - outward) > abs(s.bodies[own].path_spin) * s.header[0].dt + tuning.LEVEL
        ):
            continue
        aside, link = times(left_of(face), tuning.LEVEL), s.pieces[mover].first_link
        start = nearest_face(s, obstacle, 0.0, face + aside)[1]
        end = nearest_face(s, obstacle, 0.0, face - aside)[1]
        above = times(start + end, 0.5) + times(
            face, s.pieces[obstacle].radius + tuning.FLUSH * pair.size
        )
        while link and not buried:
            other, link = s.links[link].other, s.links[link].next
            piece = s.pieces[other]
            if other == obstacle or s.materials[other].sensor or s.materials[other].one_way:
                continue
            if _move_as_one(s, own, piece.body):
                pose, buried = pose_at(s.bodies[piece.body], 0.0), True
                for point in (above, start, end):
                    buried = (
                        buried
                        and distance_to(s.corners, piece, pose, point) < tuning.LEVEL * pair.size
                    )
    return buried


@helper
def surface_normal(s: Space, pair: Record, normal: complex, flat: bool, time: float) -> complex:
    """The pair's `normal` or, if it comes from a seam, that of the surface the seam is in."""
    for side in range(2):
        mover, obstacle = (pair.a, pair.b) if side else (pair.b, pair.a)
        sign, ground = -1.0 if side else 1.0, s.bodies[s.pieces[obstacle].body]
        if s.bodies[s.pieces[mover].body].kind == DYNAMIC and (
            ground.kind != DYNAMIC or ground.compound
        ):
            surface = _surface(s, mover, obstacle, times(normal, sign), flat, time, pair.size)
            if surface:
                return times(surface, sign)
    return normal


@inline
def _surface(
    s: Space, mover: int, obstacle: int, outward: complex, flat: bool, time: float, size: float
) -> complex:
    """The normal to use in place of `outward`, or 0."""
    face, vertex = nearest_face(s, obstacle, time, outward)
    on_face = dot(face, outward) > tuning.PARALLEL
    surface, hollow, link = 0j, False, s.pieces[mover].first_link
    while link:
        held, other = s.pairs[link // 2], s.links[link].other
        plane = times(held.normal, 1.0 if link % 2 else -1.0)
        link = s.links[link].next
        if other == obstacle or held.is_sensor_pair:
            continue
        if not _move_as_one(s, s.pieces[obstacle].body, s.pieces[other].body):
            continue
        if not (hollow or on_face):
            hollow = _meet_in_a_hollow(s, obstacle, other, time, vertex, face, outward, size)
        if hollow and not flat:
            return face
        if surface or held.step != s.header[0].step or not (held.solving or held.hit):
            continue
        if dot(plane, outward) > (
            tuning.PARALLEL if on_face else tuning.NEARLY_PARALLEL if flat else 1 - 1e-15
        ):
            continue
        level = _extent(s, other, time, plane)
        jut = _extent(s, obstacle, time, plane) - level
        if (
            jut > tuning.FLUSH * size
            or level + _extent(s, mover, time, -plane) > tuning.SUNK * size
        ):
            continue
        rise = _extent(s, other, time, outward) - _extent(s, obstacle, time, outward)
        # Faces that roughly agree share the load of a body that spans both, unless one is buried.
        if (
            on_face
            and dot(plane, outward) > tuning.GENTLE_BEND
            and not jut < tuning.LEVEL * size < rise
        ):
            continue
        if jut < rise:  # near the seam each is nearly behind the other's plane: the truer wins
            surface = plane
    return (
        face if hollow and not surface and dot(face, outward) < tuning.NEARLY_PARALLEL else surface
    )


@inline
def _meet_in_a_hollow(
    s: Space, one: int, other: int, time: float,
    vertex: complex, face: complex, outward: complex, size: float,
) -> bool:  # fmt: skip
    """In a hollow each piece rises from the other's face. Over a sharp edge, only one may."""
    if not _rises_from(s, other, time, vertex, face, size):
        return False
    return _rises_from(s, one, time, vertex, nearest_face(s, other, time, outward)[0], size)


@helper
def _rises_from(
    s: Space, index: int, time: float, vertex: complex, face: complex, size: float
) -> bool:
    """Whether the piece has that vertex too, and stands out from the plane through it."""
    piece = s.pieces[index]
    origin, turn = pose_at(s.bodies[piece.body], time)
    shared, rise = False, 0.0
    for corner in s.corners[piece.first : piece.first + piece.count]:
        offset = origin + turn * corner.point - vertex
        shared |= length(offset) < tuning.LEVEL * size
        rise = max(rise, dot(offset, face))
    return shared and rise > tuning.LEVEL * size
