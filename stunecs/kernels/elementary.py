"""Elementary functions from + - * / alone, so the same on every machine.

Each brings its argument near 0 and sums a Taylor series there.
"""

import math
from fractions import Fraction

import numpy as np

from . import helper, inline, kernel
from .constants import LN2, PI, arctangent, pair, split
from .reduction import reduced, two_sum

# The series' coefficients, highest power first, without the leading terms.
_SINE = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(17, 1, -2))
_COSINE = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(18, 2, -2))
_ARCTANGENT = tuple((-1) ** (n // 2) / n for n in range(19, 1, -2))
_EXPONENTIAL = tuple(1 / math.factorial(n) for n in range(14, 1, -1))
_LOGARITHM = tuple(2 / n for n in range(25, 1, -2))

_NEGLIGIBLE = 2.0**-27  # an angle whose square is lost beside 1
_EIGHTHS = 8
# By octant and by eighths of the slope: the angle there, as a sum of two.
_ANGLES = np.array(
    [
        [pair(start * PI + sign * arctangent(i, _EIGHTHS)) for i in range(_EIGHTHS + 1)]
        for start, sign in ((0, 1), (Fraction(1, 2), -1), (1, -1), (Fraction(1, 2), 1))
    ]
)
_LN2_PARTS = split(LN2, 40)
_PER_LN2 = float(1 / LN2)


@inline
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[0]
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total


@kernel
def unit(angle: float) -> complex:
    """cos + i sin, each within one unit in the last place."""
    if abs(angle) < _NEGLIGIBLE:
        return complex(1.0, angle)
    if not math.isfinite(angle):
        return complex(math.nan, math.nan)
    quarters, x, tail = (0, abs(angle), 0.0) if abs(angle) < math.pi / 4 else reduced(abs(angle))
    square = x * x
    half = square / 2
    sin = x + (x * square * _polynomial(_SINE, square) + tail * (1 - half))
    rough = 1 - half
    small = square * square * _polynomial(_COSINE, square) - x * tail
    cos = rough + (((1 - rough) - half) + small)
    if quarters & 1:
        cos, sin = -sin, cos
    if quarters & 2:
        cos, sin = -cos, -sin
    return complex(cos, sin if angle > 0 else -sin)


@kernel
def sin(angle: float) -> float:
    return unit(angle).imag


@kernel
def cos(angle: float) -> float:
    return unit(angle).real


@kernel
def atan2(y: float, x: float) -> float:
    """Within two units in the last place. Zeros and infinities are as in `math.atan2`."""
    if math.isnan(x) or math.isnan(y):
        return math.nan
    steep, backward = abs(y) > abs(x), math.copysign(1.0, x) < 0
    short, long = (abs(x), abs(y)) if steep else (abs(y), abs(x))
    slope = 0.0 if long == 0 else 1.0 if short == long else short / long
    eighths = int(slope * _EIGHTHS)
    known = eighths / _EIGHTHS
    rest = (slope - known) / (1 + slope * known)  # the tangent of the angle between the two
    rest += rest * (rest * rest) * _polynomial(_ARCTANGENT, rest * rest)
    octant = 2 * backward + steep
    high, low = _ANGLES[octant, eighths, 0], _ANGLES[octant, eighths, 1]
    return math.copysign(high + (low + (rest if steep == backward else -rest)), y)


@kernel
def exp(x: float) -> float:
    """Within one unit in the last place. It overflows to infinity."""
    if not -746 < x < 710:
        return 0.0 if x < 0 else x + math.inf
    doublings = int(x * _PER_LN2 + math.copysign(0.5, x))
    rest, tail = two_sum(x - doublings * _LN2_PARTS[0], -doublings * _LN2_PARTS[1])
    rough, error = two_sum(1.0, rest)
    value = rough + (error + (tail * rough + rest * rest * _polynomial(_EXPONENTIAL, rest)))
    # In two steps, since 2 ** doublings itself may be out of range.
    return value * _power_of_two(doublings >> 1) * _power_of_two(doublings - (doublings >> 1))


@kernel
def log(x: float) -> float:
    """Within one unit in the last place. Of 0 it is minus infinity, and of less NaN."""
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else x if x > 0 else math.nan
    lift = 64 if x < 2.0**-1000 else 0  # a subnormal number has no exponent of its own
    x *= _power_of_two(lift)
    doublings = int(np.float64(x * math.sqrt(0.5)).view(np.int64) >> 52) - 1022
    f = x * _power_of_two(-(doublings >> 1)) * _power_of_two((doublings >> 1) - doublings) - 1
    # log(1 + f) = 2 artanh(s), in which 2 s = f - s f.
    s, half, k = f / (2 + f), f * f / 2, doublings - lift
    small = s * (half + s * s * _polynomial(_LOGARITHM, s * s)) + k * _LN2_PARTS[1]
    return float(k * _LN2_PARTS[0] - ((half - small) - f))


@helper
def _power_of_two(exponent: int) -> float:
    return float(np.int64((exponent + 1023) << 52).view(np.float64))
