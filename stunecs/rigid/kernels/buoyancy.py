"""The area of a shape below a line, and its first moments, by Green's theorem.

With the line as y = 0, the integrals of -y dx, -x y dx and -y² / 2 dx round the outline vanish
along it. So only the parts of the outline that lie under it count.
"""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...kernels.elementary import atan2
from .math2d import cross, dot, times, unit


@kernel
def measure_submerged(corners: Array, poses: Array, moments: Array) -> None:
    """For each (depth of the origin, angle), the area and its moments about the point above it."""
    for body in range(len(poses)):
        origin, turn, total = complex(0.0, -poses[body, 0]), unit(poses[body, 1]), moments[body]
        first = 0
        while first < len(corners):
            count, radius = corners[first].count, corners[first].radius
            for k in range(count):
                own, following = corners[first + k], corners[first + (k + 1) % count]
                start, end = origin + turn * own.point, origin + turn * following.point
                normal, onward = turn * own.normal, turn * following.normal
                _add_edge(total, start + times(normal, radius), end + times(normal, radius))
                if radius:
                    bend = abs(atan2(cross(normal, onward), dot(normal, onward)))
                    heading = atan2(normal.imag, normal.real)
                    _add_arc(total, end, radius, heading, bend if count > 1 else math.tau)
            first += count


@inline
def _add_edge(total: Array, a: complex, b: complex) -> None:
    if a.imag >= 0.0 and b.imag >= 0.0:
        return
    if a.imag > 0.0 or b.imag > 0.0:
        crossing = complex(a.real + (b.real - a.real) * a.imag / (a.imag - b.imag), 0.0)
        a, b = (crossing, b) if a.imag > 0.0 else (a, crossing)
    dx = b.real - a.real
    total[0] -= dx * (a.imag + b.imag) / 2
    total[1] -= dx * (a.real * (2 * a.imag + b.imag) + b.real * (a.imag + 2 * b.imag)) / 6
    total[2] -= dx * (a.imag * a.imag + a.imag * b.imag + b.imag * b.imag) / 6


@helper
def _add_arc(total: Array, centre: complex, r: float, start: float, sweep: float) -> None:
    """The circle is under for the angles within `half` of straight down."""
    x, y = centre.real, centre.imag
    half = atan2(math.sqrt(max(r * r - y * y, 0.0)), y)
    for turns in range(3):
        down = turns * math.tau - math.pi / 2
        low, high = max(start, down - half), min(start + sweep, down + half)
        for sign, angle in ((1.0, high), (-1.0, low)):
            if low < high:
                c, s = unit(angle).real, unit(angle).imag
                of_sine_squared = (angle - s * c) / 2
                area = r * (r * of_sine_squared - y * c)
                cubed = r * r * (c * c * c / 3 - c)
                total[0] += sign * area
                total[1] += sign * (x * area + r * r * s * s * (y / 2 + r * s / 3))
                total[2] += sign * r / 2 * (2 * y * r * of_sine_squared - y * y * c + cubed)
