"""π, ln 2 and arctangents to many places, from whole numbers alone: the same on any machine."""

from fractions import Fraction

_ONE = 1 << 1400
"""Enough bits to reduce the largest float by π / 2."""


def arctangent(top: int, bottom: int) -> Fraction:
    """Of a ratio up to 1, by Euler's series."""
    squares = top * top + bottom * bottom
    term, total, n = _ONE * top * bottom // squares, 0, 0
    while term:
        total, n = total + term, n + 2
        term = term * n * top * top // ((n + 1) * squares)
    return Fraction(total, _ONE)


PI = 4 * arctangent(1, 1)
LN2 = Fraction(sum(_ONE // (n << n) for n in range(1, 1400)), _ONE)


def split(value: Fraction, *bits: int) -> tuple[float, ...]:
    """Floats that add up to the value: one ending at each of these binary places, and the rest."""
    parts = []
    for place in bits:
        parts.append(Fraction(round(value * 2**place), 2**place))
        value -= parts[-1]
    return tuple(map(float, (*parts, value)))


def pair(value: Fraction) -> tuple[float, float]:
    """The nearest float, and what that leaves."""
    return float(value), float(value - Fraction(float(value)))
