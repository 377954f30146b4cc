"""The shape of the two surfaces at a contact point.

Whoever samples a curve means the curve. So an edge that has gentle bends at its ends stands for a
cubic through both ends, which meets its neighbours' without a corner.
"""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import Pair, Piece, Space
from .. import tuning
from ..math2d import clamp, cross, dot, left_of, times
from ..paths import Pose, pose_at
from .manifold import Manifold, face_width, nearest_face


class Touch(NamedTuple):
    """A contact point, with the fields of a `ManifoldPoint`. An infinite gap means none."""

    point: complex
    normal: complex
    gap: float
    radius: float
    curvature: float
    side: float


class _Chord(NamedTuple):
    """An edge's chord in the world. Its curve is a height above it, at each distance along it."""

    start: complex
    normal: complex
    length: float
    start_slope: float
    end_slope: float
    begins: bool
    """With `ends`, whether the curve stops at that end."""
    ends: bool
    highest: float
    """How far the curve may stray from it."""


@inline
def touch_of(s: Space, pair: Pair, m: Manifold, second: bool, time: float) -> Touch:
    point, gap = (m.point_2, m.gap_2) if second else (m.point_1, m.gap_1)
    radius_a = s.bodies[pair.body_a].ball or s.pieces[pair.a].radius  # the body is in the cache
    radius_b = s.bodies[pair.body_b].ball or s.pieces[pair.b].radius
    side, curvature = m.side, 0.0
    if not side:  # of two corners, the rounder is the reference
        side = 1.0 if radius_a >= radius_b else -1.0
        curvature = 1 / max(radius_a, radius_b) if radius_a + radius_b else 0.0
    touch = Touch(point, m.normal, gap, radius_b if side > 0.0 else radius_a, curvature, side)
    return _on_curves(s, pair, touch, time) if pair.curved else touch


@helper
def _on_curves(s: Space, pair: Pair, touch: Touch, time: float) -> Touch:
    """Put a curve in place of the corners that touch a face, and then bend that face too."""
    a, b = s.pieces[pair.a], s.pieces[pair.b]
    if s.bodies[a.body].walks or s.bodies[b.body].walks:
        return touch
    pose_a, pose_b = pose_at(s.bodies[a.body], time), pose_at(s.bodies[b.body], time)
    only = 0.0
    for side in (1.0, -1.0):
        own, pose = (a, pose_a) if side > 0 else (b, pose_b)
        other, other_pose = (b, pose_b) if side > 0 else (a, pose_a)
        if other.curved and own.count > 1 and not only:
            touch, rounded = _rounded(s, own, pose, other, other_pose, touch, side, pair.size)
            only = side * rounded
    for side in (1.0, -1.0):
        own, pose, radius = (a, pose_a, b.radius) if side > 0.0 else (b, pose_b, a.radius)
        if own.curved and only != -side:
            return _bent(s, own, pose, touch, touch.radius if only else radius, side, pair.size)
    return touch


@helper
def _chord_facing(s: Space, piece: Piece, pose: Pose, direction: complex, size: float) -> _Chord:
    edge = s.corners[nearest_face(s.corners, piece, pose[1].conjugate() * direction)]
    normal = pose[1] * edge.normal
    start = pose[0] + pose[1] * edge.point - times(left_of(normal), edge.along_chord)
    slopes, ends = (edge.start_slope, edge.end_slope), (not edge.smooth_start, not edge.smooth_end)
    return _Chord(start, normal, edge.chord, *slopes, *ends, tuning.DEEP * size / 2)


@inline
def _bump(x: float, slope: float, chord: _Chord) -> tuple[float, float, float]:
    """One end's share of the height and of its two derivatives, at a distance from that end.

    It is slope x (1 - x / reach)², whose peak is 4/27 of slope times reach.
    """
    reach = min(chord.length, 27 / 4 * chord.highest / abs(slope)) if slope else 0.0
    if not x <= reach or not reach:
        return 0.0, 0.0, 0.0
    rest = 1 - x / reach
    return slope * x * rest * rest, slope * rest * (3 * rest - 2), slope * (2 - 6 * rest) / reach


@helper
def _curve_at(chord: _Chord, x: float) -> tuple[float, float, float]:
    """The height of the curve, and its first and second derivatives."""
    one, two = _bump(x, chord.start_slope, chord), _bump(chord.length - x, chord.end_slope, chord)
    return one[0] + two[0], one[1] - two[1], one[2] + two[2]


@inline
def _frame_at(chord: _Chord, x: float) -> tuple[complex, complex, float]:
    """The curve's point, its outward normal, and its curvature, which is positive if convex."""
    height, slope, bend = _curve_at(chord, x)
    stretch = math.sqrt(1 + slope * slope)
    normal = chord.normal * complex(1 / stretch, -slope / stretch)
    point = chord.start + chord.normal * complex(height, x)
    return point, normal, -bend / (stretch * stretch * stretch)


@inline
def _rounded(
    s: Space, own: Piece, pose: Pose, other: Piece, other_pose: Pose,
    touch: Touch, side: float, size: float,
) -> tuple[Touch, bool]:  # fmt: skip
    """The contact of a face of `own` with a convex curve of the other, if they face each other."""
    face = nearest_face(s.corners, own, pose[1].conjugate() * times(touch.normal, side))
    edge = s.corners[face]
    normal, start = pose[1] * edge.normal, pose[0] + pose[1] * edge.point
    chord = _chord_facing(s, other, other_pose, -normal, size)
    if min(side * dot(normal, touch.normal), -dot(normal, chord.normal)) < tuning.GENTLE_BEND:
        return touch, False
    # Newton's method finds where the curve is parallel to the face.
    wanted, x = -cross(chord.normal, normal) / dot(chord.normal, normal), chord.length / 2
    for _ in range(3):
        _, slope, bend = _curve_at(chord, x)
        if not bend < 0.0:
            return touch, False
        x += (wanted - slope) / bend
        if abs(x - chord.length / 2) > chord.length:
            return touch, False
        x = clamp(x, 0.0, chord.length)
    point, outward, curvature = _frame_at(chord, x)
    centre = point - times(outward, 1 / curvature)
    along = dot(centre - start, left_of(normal))
    is_beside = not 0.0 <= along <= face_width(s.corners, own, face)
    if not curvature > 0.0 or (is_beside and not (edge.start_slope or edge.end_slope)):
        return touch, False
    radius = 1 / curvature + other.radius
    gap = dot(centre - start, normal) - radius - own.radius
    point = centre - times(normal, radius + gap / 2)
    return Touch(point, times(normal, side), gap, radius, 0.0, side), True


@inline
def _bent(
    s: Space, own: Piece, pose: Pose, touch: Touch, radius: float, side: float, size: float
) -> Touch:
    """The contact of the other's circle of that radius with the curve of `own`, if it has one."""
    outward = times(touch.normal, side)
    centre = touch.point + times(outward, radius + touch.gap / 2)
    chord = _chord_facing(s, own, pose, outward, size)
    is_curved = chord.start_slope != 0.0 or chord.end_slope != 0.0
    if not is_curved or dot(outward, chord.normal) < tuning.GENTLE_BEND:
        return touch
    # Newton's method finds the nearest point of the curve.
    local = (centre - chord.start) * chord.normal.conjugate()
    x = free = clamp(local.imag, 0.0, chord.length)
    for _ in range(3):
        height, slope, bend = _curve_at(chord, x)
        firmness = 1 + slope * slope + (height - local.real) * bend
        if firmness < tuning.MARGIN:  # the hollow is too tight for the circle to enter
            return touch
        free = x - (x - local.imag + (height - local.real) * slope) / firmness
        x = clamp(free, 0.0, chord.length)
    if abs(free - x) > tuning.LEVEL * chord.length:
        if chord.ends if free > x else chord.begins:  # it is at the corner where the curve stops
            return touch
        return Touch(touch.point, touch.normal, math.inf, radius, 0.0, side)
    point, normal, curvature = _frame_at(chord, x)
    gap = dot(centre - point, normal) - own.radius - radius
    point = centre - times(normal, radius + gap / 2)
    curvature /= 1 + curvature * own.radius
    return Touch(point, times(normal, side), gap, radius, curvature, side)
