"""Contact manifolds of convex pieces, by the separating axis test and edge clipping."""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import Corner, Piece, Pool
from .. import tuning
from ..math2d import clamp, dot, highest, left_of, length, lowest, rotated, times, unit
from ..paths import Pose
from ..simd import LANES, each, first_true, four_from, largest, smaller, spread

_GOLDEN_ANGLE = 2.399963229728653


class Manifold(NamedTuple):
    """The pieces are `distance` apart along `normal`, which points from the first.

    Up to two points lie midway between the surfaces, each with its own gap.
    """

    distance: float
    normal: complex
    points: int
    point_1: complex
    gap_1: float
    point_2: complex
    gap_2: float
    side: float
    """1 if the normal is that of a face of the first piece, -1 of the second, and 0 of neither."""


@inline
def _single(normal: complex, point: complex, gap: float, side: float) -> Manifold:
    return Manifold(gap, normal, 1, point, gap, point, gap, side)


@inline
def apart_by(gap: float, normal: complex) -> Manifold:
    """A manifold with no points."""
    return Manifold(gap, normal, 0, 0j, gap, 0j, gap, 0.0)


@inline
def next_corner(piece: Piece, corner: int) -> int:
    following: int = corner + 1 if corner + 1 < piece.first + piece.count else piece.first
    return following


@inline
def _into(frame: Pose, pose: Pose) -> Pose:
    """`pose` as seen from `frame`."""
    back = frame[1].conjugate()
    return back * (pose[0] - frame[0]), back * pose[1]


@inline
def collide(
    corners: Pool[Corner],
    a: Piece,
    pose_a: Pose,
    b: Piece,
    pose_b: Pose,
    margin: float,
    bias: float,
) -> Manifold:
    """Beyond `margin` there may be no points. b's face is used if it is `bias` farther out."""
    if a.count > 1 or b.count > 1:
        return _with_edges(corners, a, pose_a, b, pose_b, margin, bias)
    start = pose_a[0] + pose_a[1] * corners[a.first].point
    between = pose_b[0] + pose_b[1] * corners[b.first].point - start
    if not dot(between, between):
        normal = _scatter(a.body, b.body)
        point = start + times(normal, (a.radius - b.radius) / 2)
        return _single(normal, point, -a.radius - b.radius, 0.0)
    return between_balls(start, a.radius, between, b.radius)


@inline
def between_balls(centre: complex, radius: float, to_other: complex, other: float) -> Manifold:
    span = length(to_other)
    normal, gap = times(to_other, 1.0 / span), span - radius - other
    return _single(normal, centre + times(normal, radius + gap / 2), gap, 0.0)


@helper
def _scatter(a: int, b: int) -> complex:
    """A normal for concentric balls, from their places on a Fermat spiral, so all pairs agree."""
    between = times(unit(b * _GOLDEN_ANGLE), math.sqrt(b))
    between -= times(unit(a * _GOLDEN_ANGLE), math.sqrt(a))
    return times(between, 1.0 / length(between)) if a != b else 1j


@helper
def _with_edges(
    corners: Pool[Corner],
    a: Piece,
    pose_a: Pose,
    b: Piece,
    pose_b: Pose,
    margin: float,
    bias: float,
) -> Manifold:
    """Work in the frame of the piece whose face separates best: the reference."""
    b_in_a = _into(pose_a, pose_b)
    apart, face = _best_face(corners, a, b, b_in_a)
    gap = apart - a.radius - b.radius
    if gap > margin:
        return apart_by(gap, pose_a[1] * corners[face].normal)
    a_in_b = _into(pose_b, pose_a)
    other_apart, other_face = _best_face(corners, b, a, a_in_b)
    frame, relative, sign = pose_a, b_in_a, 1.0
    if other_apart > apart + bias:
        a, b, frame, relative, sign = b, a, pose_b, a_in_b, -1.0
        apart, face = other_apart, other_face
    gap = apart - a.radius - b.radius
    if gap > margin:
        local = apart_by(gap, corners[face].normal)
    elif b.count == 1:
        local = _face_and_ball(corners, a, face, apart, b, relative)
    else:
        local = _face_and_edge(corners, a, face, apart, b, relative, False, 0.0, 0.0)
    return _placed(local, frame, sign)


@inline
def _placed(local: Manifold, frame: Pose, sign: float) -> Manifold:
    """Take a manifold out of the frame of its reference piece: the first, if `sign` is 1."""
    origin, turn = frame
    normal = times(turn * local.normal, sign)
    one, two = origin + turn * local.point_1, origin + turn * local.point_2
    gap_1, gap_2 = local.gap_1, local.gap_2
    if sign < 0.0:  # keep the points in order along left_of(normal), for warm starting
        one, two, gap_1, gap_2 = two, one, gap_2, gap_1
    return Manifold(local.distance, normal, local.points, one, gap_1, two, gap_2, local.side * sign)


@helper
def collide_with_face(
    corners: Pool[Corner], own: Piece, pose: Pose, face: int, other: Piece, other_pose: Pose,
    before: float, after: float, sign: float,
) -> Manifold:  # fmt: skip
    """The manifold with one face alone, made longer by `before` and `after` at its two ends.

    It has no points if the other piece is beside the face. `sign` is 1 if `own` is the first.
    """
    relative, start, normal = _into(pose, other_pose), corners[face].point, corners[face].normal
    apart = -extent(corners, other, relative, -normal) - dot(start, normal) + other.radius
    if other.count > 1:
        local = _face_and_edge(corners, own, face, apart, other, relative, True, before, after)
        return _placed(local, pose, sign)
    centre = relative[0] + relative[1] * corners[other.first].point
    gap, along = apart - own.radius - other.radius, dot(centre - start, left_of(normal))
    local = apart_by(gap, normal)
    if -before <= along <= face_width(corners, own, face) + after:
        local = _single(normal, centre - times(normal, other.radius + gap / 2), gap, 1.0)
    return _placed(local, pose, sign)


@inline
def face_width(corners: Pool[Corner], piece: Piece, face: int) -> float:
    end = corners[next_corner(piece, face)].point
    return dot(end - corners[face].point, left_of(corners[face].normal))


@inline
def nearest_face(corners: Pool[Corner], piece: Piece, direction: complex) -> int:
    """The face whose normal is most like a direction in the piece's own frame."""
    best = piece.first
    for face in range(piece.first + 1, piece.first + piece.count):
        if dot(corners[face].normal, direction) > dot(corners[best].normal, direction):
            best = face
    return best


@inline
def _best_face(corners: Pool[Corner], own: Piece, other: Piece, pose: Pose) -> tuple[float, int]:
    """The face of `own` that the other's vertices are farthest outside of, and how far."""
    best, best_face = -math.inf, own.first
    if own.count > 1:
        back = pose[1].conjugate()
        last = own.first + own.count - 1
        for first in range(own.first, last + 1, LANES):
            faces = each(corners, four_from(first, last))
            normal, nearest = rotated(faces.normal, back), spread(math.inf)
            for vertex in range(other.first, other.first + other.count):
                nearest = smaller(nearest, dot(normal, corners[vertex].point))
            apart = nearest + dot(faces.normal, pose[0] - faces.point)
            most = largest(apart)
            if most > best:
                best, best_face = most, first + first_true(apart == most)
    return best, best_face


@inline
def _nearest_on_edge(corners: Pool[Corner], piece: Piece, face: int, point: complex) -> complex:
    start: complex = corners[face].point
    along, end = left_of(corners[face].normal), face_width(corners, piece, face)
    return start + times(along, clamp(dot(point - start, along), 0.0, end))


@inline
def _face_and_ball(
    corners: Pool[Corner], own: Piece, face: int, apart: float, ball: Piece, pose: Pose
) -> Manifold:
    centre = pose[0] + pose[1] * corners[ball.first].point
    normal, side = corners[face].normal, 1.0
    if apart >= 0.0:
        between = centre - _nearest_on_edge(corners, own, face, centre)
        if abs(dot(between, left_of(normal))) > tuning.ROUNDING * own.size:  # past its end
            apart, side = length(between), 0.0
            normal = times(between, 1.0 / apart)
    gap = apart - own.radius - ball.radius
    return _single(normal, centre - times(normal, ball.radius + gap / 2), gap, side)


@inline
def _face_and_edge(
    corners: Pool[Corner], own: Piece, face: int, apart: float, other: Piece, pose: Pose,
    face_only: bool, before: float, after: float,
) -> Manifold:  # fmt: skip
    """Clip the other's most opposed edge to the width of the face."""
    start, normal = corners[face].point, corners[face].normal
    along = left_of(normal)
    start, width = start - times(along, before), before + face_width(corners, own, face) + after
    edge = nearest_face(corners, other, -pose[1].conjugate() * normal)
    # In these coordinates, real is along the face and imag is depth behind it.
    one = along.conjugate() * (pose[0] + pose[1] * corners[next_corner(other, edge)].point - start)
    two = along.conjugate() * (pose[0] + pose[1] * corners[edge].point - start)
    beside = one.real > width or two.real < 0.0
    slope = (two.imag - one.imag) / (two.real - one.real) if two.real > one.real else 0.0
    at_1, at_2 = clamp(one.real, 0.0, width), clamp(two.real, 0.0, width)
    height_1 = -one.imag - (0.0 if beside else slope * (at_1 - one.real))
    height_2 = -two.imag - (0.0 if beside else slope * (at_2 - two.real))

    radii, rounding = own.radius + other.radius, tuning.ROUNDING * own.size
    if face_only and beside:
        return apart_by(apart - radii, normal)
    at_corner = beside or (radii > 0 and min(height_1, height_2) > apart + rounding)
    if at_corner and apart > -rounding and not face_only:
        ours, theirs = _nearest_points(width, one, two)
        ours, theirs = start + along * ours, start + along * theirs
        span = length(theirs - ours)
        # The other's face may be the nearer one, since the choice of reference is biased.
        across = max(apart, dot(pose[1] * corners[edge].normal, ours - theirs))
        # Corner against corner.
        if span > rounding and (beside or across < tuning.SAME_FACE * span):
            normal, gap = times(theirs - ours, 1.0 / span), span - radii
            return _single(normal, ours + times(normal, own.radius + gap / 2), gap, 0.0)

    gap_1, gap_2 = height_1 - radii, height_2 - radii
    point_1 = start + times(along, at_1) + times(normal, own.radius + gap_1 / 2)
    point_2 = start + times(along, at_2) + times(normal, own.radius + gap_2 / 2)
    return Manifold(apart - radii, normal, 2, point_1, gap_1, point_2, gap_2, 1.0)


@inline
def _nearest_points(width: float, one: complex, two: complex) -> tuple[complex, complex]:
    """Between the face from 0 to `width` and an edge that does not cross it."""
    best, ours, theirs, edge = math.inf, 0j, 0j, two - one
    for end in (one, two):
        foot = complex(clamp(end.real, 0.0, width), 0.0)
        if dot(end - foot, end - foot) < best:
            best, ours, theirs = dot(end - foot, end - foot), foot, end
    for end in (0j, complex(width, 0.0)):
        foot = one + times(edge, clamp(dot(end - one, edge) / dot(edge, edge), 0.0, 1.0))
        if dot(end - foot, end - foot) < best:
            best, ours, theirs = dot(end - foot, end - foot), end, foot
    return ours, theirs


@helper
def distance_to(corners: Pool[Corner], piece: Piece, pose: Pose, point: complex) -> float:
    """From the piece's surface to a point. It is negative inside."""
    local = pose[1].conjugate() * (point - pose[0])
    apart, nearest = -math.inf, length(local - corners[piece.first].point)
    for face in range(piece.first, piece.first + piece.count * (piece.count > 1)):
        apart = max(apart, dot(corners[face].normal, local - corners[face].point))
        nearest = min(nearest, length(local - _nearest_on_edge(corners, piece, face, local)))
    return float((apart if piece.count > 2 and apart < 0.0 else nearest) - piece.radius)


@inline
def extent(corners: Pool[Corner], piece: Piece, pose: Pose, direction: complex) -> float:
    """How far the piece reaches along a unit direction."""
    local, farthest = pose[1].conjugate() * direction, -math.inf
    for vertex in range(piece.first, piece.first + piece.count):
        farthest = max(farthest, dot(corners[vertex].point, local))
    reach: float = dot(pose[0], direction) + farthest + piece.radius
    return reach


@inline
def bounds(corners: Pool[Corner], piece: Piece, pose: Pose) -> tuple[complex, complex]:
    """The corners of the smallest upright box around the piece."""
    low = high = pose[1] * corners[piece.first].point
    for vertex in range(piece.first + 1, piece.first + piece.count):
        point = pose[1] * corners[vertex].point
        low, high = lowest(low, point), highest(high, point)
    skin = complex(piece.radius, piece.radius)
    return pose[0] + low - skin, pose[0] + high + skin
