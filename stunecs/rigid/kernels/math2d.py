"""Vector algebra on complex numbers. The functions that do not branch serve lanes too."""

from ...kernels import inline
from ...kernels.elementary import unit as unit
from ...kernels.vectors import cross as cross
from ...kernels.vectors import dot as dot
from ...kernels.vectors import length as length
from ...kernels.vectors import times as times
from ..records import Node, Piece

SMALL_ANGLE = 0.25
"""Up to this many radians, `small_turn` is exact to rounding."""


@inline
def left_of(v: complex) -> complex:
    return complex(-v.imag, v.real)


@inline
def rotated(v: complex, turn: complex) -> complex:
    """`v * turn`, for lanes too."""
    return times(v, turn.real) + times(left_of(v), turn.imag)


@inline
def small_turn(angle: float) -> complex:
    """`unit` of up to `SMALL_ANGLE`, for lanes too: Taylor's series, by Estrin's scheme."""
    x = angle * angle
    cos = (-1 / 2 + x * (1 / 24)) + x * x * (-1 / 720 + x * (1 / 40320) - x * x * (1 / 3628800))
    sin = (-1 / 6 + x * (1 / 120)) + x * x * (-1 / 5040 + x * (1 / 362880) - x * x * (1 / 39916800))
    return complex(1.0 + x * cos, angle + angle * x * sin)


@inline
def lowest(a: complex, b: complex) -> complex:
    return complex(min(a.real, b.real), min(a.imag, b.imag))


@inline
def highest(a: complex, b: complex) -> complex:
    return complex(max(a.real, b.real), max(a.imag, b.imag))


@inline
def overlaps(box: Node | Piece, low: complex, high: complex) -> bool:
    return bool(
        (box.low.real <= high.real)
        & (low.real <= box.high.real)
        & (box.low.imag <= high.imag)
        & (low.imag <= box.high.imag)
    )


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def turn_by(angle: float) -> complex:
    return small_turn(angle) if abs(angle) <= SMALL_ANGLE else unit(angle)


@inline
def in_last(rate: complex, time: float) -> float:
    """The energy of a substep's last `time`, whose mean power is rate.real + rate.imag * time."""
    return (rate.real + rate.imag * time) * time
