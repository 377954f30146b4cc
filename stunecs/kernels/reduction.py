"""Takes the nearest multiple of π / 2 from an angle, however large, without losing precision."""

import numpy as np

from . import helper, inline
from .constants import PI, pair, split

_PER_RADIAN = float(2 / PI)
_HALF_PI = pair(PI / 2)
# The first two have 33 bits, so their products with a count of up to 20 bits are exact.
_HALF_PI_PARTS = split(PI / 2, 32, 65)
_SHORT_ANGLE = 2.0**20
_LEAST_REMAINDER = 2.0**-30  # under this, the three parts leave too few bits

_BITS = 28
_BASE = 1 << _BITS
_FRACTION_DIGITS = 8
_ZEROS = 4
# 2 / π in that base. Index `_ZEROS` is its whole part, and the zeros before it serve small angles.
_DIGITS = np.array([0] * _ZEROS + [int(2 / PI * _BASE**i) % _BASE for i in range(46)], np.int64)


@inline
def two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and its error (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


@inline
def two_product(a: float, b: float) -> tuple[float, float]:
    """The rounded product, and its error (Dekker)."""
    product = a * b
    a_high, a_low = _halves(a)
    b_high, b_low = _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


@inline
def _halves(value: float) -> tuple[float, float]:
    scaled = value * (2.0**27 + 1)
    high = scaled - (scaled - value)
    return high, value - high


@inline
def reduced(angle: float) -> tuple[int, float, float]:
    """For a finite angle over π / 4: the quarter turns in it, and the rest as a sum of two."""
    if angle < _SHORT_ANGLE:  # Cody and Waite's method
        quarters = int(angle * _PER_RADIAN + 0.5)
        first, second, third = _HALF_PI_PARTS
        high, low = two_sum(angle - quarters * first, -quarters * second)
        if abs(high) > _LEAST_REMAINDER:
            high, low = two_sum(high, low - quarters * third)
            return quarters, high, low
    return _reduced_exactly(angle)


@helper
def _reduced_exactly(angle: float) -> tuple[int, float, float]:
    """Payne and Hanek's method: a long multiplication by those digits of 2 / π that matter."""
    base, units = float(_BASE), _ZEROS
    while angle >= base * base * base:
        angle, units = angle / base, units + 1
    while angle < base * base:
        angle, units = angle * base, units - 1
    # It is now a whole number of three digits.
    top = int(angle / (base * base))
    rest = int(angle - top * (base * base))
    middle, bottom = rest >> _BITS, rest & (_BASE - 1)

    carry, high, low = 0, 0.0, 0.0
    for place in range(units + _FRACTION_DIGITS, units - 1, -1):
        carry += bottom * _DIGITS[place] + middle * _DIGITS[place + 1] + top * _DIGITS[place + 2]
        if place > units:
            # Digits of either sign give the distance to the nearest whole number, not the last.
            digit = ((carry + _BASE // 2) & (_BASE - 1)) - _BASE // 2
            carry = (carry - digit) >> _BITS
            high, error = two_sum(float(digit), high)
            high, low = high / base, (low + error) / base
    product, error = two_product(high, _HALF_PI[0])
    high, low = two_sum(product, error + (high * _HALF_PI[1] + low * _HALF_PI[0]))
    return carry & 3, high, low
