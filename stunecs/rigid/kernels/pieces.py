"""Measures a shape's convex pieces: their corner records, and the shape's mass properties."""

import math
from typing import NamedTuple

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...kernels.reduction import two_sum
from . import tuning
from .math2d import cross, dot, length, times


class _Part(NamedTuple):
    area: float
    centroid: complex
    gyration: float


@kernel
def measure_pieces(
    points: Array, pieces: Array, corners: Array
) -> tuple[float, float, float, float, float]:
    """Fill `corners`. Returns the area, the centroid's x and y, the gyration, and the weight.

    A row of `pieces` has the count of its points, its radius, its fixture and its density.
    """
    first, area, rest = 0, 0.0, 0.0
    for k in range(len(pieces)):
        count = int(pieces[k, 0])
        _describe(points[first : first + count], pieces[k, 1], int(pieces[k, 2]), corners[first:])
        area, rest = _add(area, rest, _part(points[first : first + count], pieces[k, 1]).area)
        first += count
    total, centroid, gyration = 0.0, 0j, 0.0
    for stage in range(3):
        first, high, low = 0, 0.0, 0.0
        for k in range(len(pieces)):
            own, first = points[first : first + int(pieces[k, 0])], first + int(pieces[k, 0])
            part = _part(own, pieces[k, 1])
            # A shape of bare segments is a wire, weighed by length.
            weight = (part.area if area else length(own[len(own) - 1] - own[0])) * pieces[k, 3]
            high, low, centroid = _gather(stage, part, weight, total, high, low, centroid)
        total, gyration = total if stage else high + low, high + low
    # A symmetric shape must spin about its Position exactly, not about a rounding error.
    if length(centroid) < 1e-12 * math.sqrt(gyration):
        centroid = 0j
    return area + rest, centroid.real, centroid.imag, gyration, total


@inline
def _describe(points: Array, radius: float, fixture: int, corners: Array) -> None:
    count, middle, inside, reach = len(points), 0j, math.inf, 0.0
    for point in points:
        middle += point
    middle = _over(middle, count)
    for k in range(count):
        side, corner = points[(k + 1) % count] - points[k], corners[k]
        corner.point, corner.normal = points[k], 1j
        if length(side):
            corner.normal = _over(complex(side.imag, -side.real), length(side))
        inside = min(inside, dot(points[k] - middle, corner.normal))
        reach = max(reach, length(points[k] - middle))
    core = radius + (inside if count > 2 else 0.0)
    for k in range(count):
        corner = corners[k]
        corner.radius, corner.count, corner.fixture = radius, count, fixture
        corner.core, corner.size = core, max(core, tuning.SMALLEST_SIZE * reach)


@inline
def _over(v: complex, divisor: float) -> complex:
    return complex(v.real / divisor, v.imag / divisor)


@inline
def _add(high: float, low: float, term: float) -> tuple[float, float]:
    """A sum that keeps its rounding errors in `low`."""
    high, error = two_sum(high, term)
    return high, low + error


@helper
def _gather(
    stage: int, part: _Part, weight: float, total: float, high: float, low: float, centroid: complex
) -> tuple[float, float, complex]:
    """Add a part's term to the total weight, then to the centroid, and then to the gyration."""
    if stage == 1:
        return high, low, centroid + times(part.centroid, weight / total)
    arm = part.centroid - centroid
    high, low = _add(
        high, low, weight / total * (part.gyration + dot(arm, arm)) if stage else weight
    )
    return high, low, centroid


@helper
def _part(points: Array, radius: float) -> _Part:
    """A polygon is a fan of triangles."""
    apex = points[0]
    if len(points) < 3:
        return _capsule(apex, points[len(points) - 1], radius)
    area, centroid, gyration = 0.0, 0j, 0.0
    for stage in range(3):
        high = low = 0.0
        for k in range(1, len(points) - 1):
            a, b = points[k], points[k + 1]
            squares, rest = _add(dot(a - apex, a - apex), 0.0, dot(b - a, b - a))
            squares, rest = _add(squares, rest, dot(apex - b, apex - b))
            part = _Part(cross(a - apex, b - a) / 2, _over(apex + a + b, 3), (squares + rest) / 36)
            high, low, centroid = _gather(stage, part, part.area, area, high, low, centroid)
        area, gyration = area if stage else high + low, high + low
    return _Part(area, centroid, gyration) if area > 0.0 else _Part(0.0, apex, 0.0)


@inline
def _capsule(start: complex, end: complex, r: float) -> _Part:
    span = length(end - start)
    box, caps = 2 * r * span, math.pi * r * r
    gyration = (span * span + 4 * r * r) / 12
    if r:
        # Each cap's centroid lies 4r / 3pi beyond the end of the segment.
        of_caps = r * r / 2 + span * span / 4 + span * 4 * r / (3 * math.pi)
        gyration = (box * gyration + caps * of_caps) / (box + caps)
    return _Part(box + caps, _over(start + end, 2), gyration)
