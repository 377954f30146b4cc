"""Vector algebra on complex numbers, and where a body is at a moment of the step."""

import math

from ...kernels import inline
from ...kernels.elementary import unit as unit
from ..records import Record
from .tuning import SMALL_ANGLE


@inline
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inline
def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@inline
def times(v: complex, factor: float) -> complex:
    """Half the work of `v * factor`, which would promote the factor to a complex number."""
    return complex(v.real * factor, v.imag * factor)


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
def length(v: complex) -> float:
    return math.sqrt(dot(v, v))


@inline
def lowest(a: complex, b: complex) -> complex:
    return complex(min(a.real, b.real), min(a.imag, b.imag))


@inline
def highest(a: complex, b: complex) -> complex:
    return complex(max(a.real, b.real), max(a.imag, b.imag))


@inline
def overlaps(box: Record, low: complex, high: complex) -> bool:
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
def centre_at(body: Record, time: float) -> complex:
    centre: complex = body.centre + times(
        body.path_velocity + times(body.path_acceleration, time / 2), time
    )
    return centre


@inline
def farthest_travel(body: Record, dt: float) -> float:
    """No point of the body gets farther than this from where it began the step."""
    chord = body.path_velocity + times(body.path_acceleration, dt / 2)
    bulge = length(body.path_acceleration) * (dt / 8)
    return float((length(chord) + bulge + abs(body.path_spin) * body.reach) * dt)


@inline
def pose_at(body: Record, time: float) -> tuple[complex, complex]:
    """The origin and the turn of the body's frame."""
    turn = body.turn
    if body.path_spin * time != 0.0 and body.reach > 0.0:  # a plain ball looks the same all round
        angle = body.path_spin * time
        turn *= small_turn(angle) if abs(angle) <= SMALL_ANGLE else unit(angle)
    return centre_at(body, time) - turn * body.local_centre, turn


@inline
def redirect(
    body: Record, time: float, velocity: complex, path_acceleration: complex, path_spin: float
) -> None:
    """From `time` on, the body follows a new path. Its start is extrapolated backwards."""
    centre = centre_at(body, time)
    body.angle += (body.path_spin - path_spin) * time
    body.turn = unit(body.angle)
    body.path_spin = path_spin
    body.path_acceleration = path_acceleration
    body.path_velocity = velocity - times(path_acceleration, time)
    body.centre = centre - times(body.path_velocity + times(path_acceleration, time / 2), time)
    body.changed = True


@inline
def true_velocity(body: Record, time: float, dt: float) -> complex:
    """On the parabola through the stored positions. Bouncing on it keeps energy exactly."""
    velocity: complex = body.velocity + times(body.path_acceleration, time - dt + body.lag * dt)
    return velocity
