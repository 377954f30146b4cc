"""The solver's contact constraints: no overlap, Coulomb friction and rolling resistance.

Seat 0 stands for every immovable body. A kinematic body's motion enters as a point's `drift`.
"""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, STATIC, Record, Space
from .overlap import gap_of, set_overlap_aside
from .plane import clamp, cross, dot, left_of, times
from .softness import CONTACT_PHASE, FIRM_PHASE, Softness

_DEEPEST = 0.5  # how far a body can be pressed into a wall, as a share of its core


@inline
def _carried(body: Record, arm: complex, dt: float) -> complex:
    """The mean velocity of a point of an immovable or kinematic body."""
    if body.kind == DYNAMIC:
        return 0j
    speed: complex = body.drift + times(body.curve, dt / 2) + times(left_of(arm), body.twirl)
    return speed


@helper
def prepare_points(s: Space, points: Array, index: int, h: float) -> int:
    """Fill `points` from a list of pairs, and return how many there are."""
    count, dt = 0, s.header[0].dt
    while index:
        pair = s.pairs[index]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        normal, along = pair.normal, left_of(pair.normal)
        masses = a.inverse_mass + b.inverse_mass
        for k in range(2 * index, 2 * index + pair.count):
            p, touch = points[count], s.touches[k]
            count += 1
            p.a, p.b, p.touch, p.nx, p.ny = a.seat, b.seat, k, normal.real, normal.imag
            p.lever_a, p.lever_b = cross(touch.arm_a, normal), cross(touch.arm_b, normal)
            p.slide_a, p.slide_b = cross(touch.arm_a, along), cross(touch.arm_b, along)
            p.mass = 1 / (
                masses + a.inverse_inertia * p.lever_a**2 + b.inverse_inertia * p.lever_b**2
            )
            p.slide_mass = 1 / (
                masses + a.inverse_inertia * p.slide_a**2 + b.inverse_inertia * p.slide_b**2
            )
            carried = _carried(b, touch.arm_b, dt) - _carried(a, touch.arm_a, dt)
            p.gap, p.drift = touch.gap, dot(carried, normal)
            p.slide_drift = dot(carried, along) + a.surface_speed + b.surface_speed
            p.friction = math.sqrt(a.friction * b.friction)
            p.load, p.grip, p.roll = touch.load * h, touch.grip * h, 0.0
            p.total = p.peak = p.rolling = p.shove = 0.0
            set_overlap_aside(p, pair.size, CONTACT_PHASE if p.a else FIRM_PHASE, h)
            resistance = max(a.rolling_resistance, b.rolling_resistance)
            if resistance and a.inverse_inertia + b.inverse_inertia:
                radius_a = s.pieces[pair.a].radius if a.kind == DYNAMIC else 0.0
                p.rolling, p.roll = (
                    resistance * max(radius_a, s.pieces[pair.b].radius),
                    touch.roll * h,
                )
                p.roll_drift = 0.0 if a.kind == DYNAMIC else -a.twirl
        index = pair.next
    return count


@inline
def _apply(a: Record, b: Record, p: Record, load: float, grip: float, roll: float) -> None:
    x, y = load * p.nx - grip * p.ny, load * p.ny + grip * p.nx
    a.vx -= a.inverse_mass * x
    a.vy -= a.inverse_mass * y
    a.spin -= a.inverse_inertia * (load * p.lever_a + grip * p.slide_a + roll)
    b.vx += b.inverse_mass * x
    b.vy += b.inverse_mass * y
    b.spin += b.inverse_inertia * (load * p.lever_b + grip * p.slide_b + roll)


@helper
def warm_start_points(points: Array, count: int, seats: Array) -> None:
    for i in range(count):
        p = points[i]
        _apply(seats[p.a], seats[p.b], p, p.load, p.grip, p.roll)


@helper
def solve_points(
    points: Array, count: int, seats: Array, time: float, h: float, soft: Softness, firm: Softness
) -> None:
    """One sweep. `firm` is for contacts with the immovable. A rate of 0 is the relaxing sweep."""
    per_h, relaxing = 1 / h, soft.rate == 0.0
    for i in range(count):
        p = points[i]
        a, b = seats[p.a], seats[p.b]
        vx, vy = b.vx - a.vx, b.vy - a.vy
        speed = vx * p.nx + vy * p.ny + b.spin * p.lever_b - a.spin * p.lever_a + p.drift
        slide = vy * p.nx - vx * p.ny + b.spin * p.slide_b - a.spin * p.slide_a + p.slide_drift
        gap = gap_of(a, b, p, time)
        rate, mass_scale, impulse_scale = soft if p.a else firm
        if gap > 0.0:  # it may close the gap, and no more
            change = -p.mass * (speed + gap * per_h)
        else:
            change = -p.mass * mass_scale * (speed + rate * gap) - impulse_scale * p.load
        load = max(p.load + change, 0.0)
        pushed = load - p.load

        # Friction sees the sliding that this push has just added by turning the bodies.
        slide += pushed * (
            a.inverse_inertia * p.lever_a * p.slide_a + b.inverse_inertia * p.lever_b * p.slide_b
        )
        grip = clamp(p.grip - p.slide_mass * slide, -p.friction * load, p.friction * load)
        _apply(a, b, p, pushed, grip - p.grip, 0.0)
        p.load, p.grip = load, grip
        if p.rolling:
            stop = (b.spin - a.spin + p.roll_drift) / (a.inverse_inertia + b.inverse_inertia)
            roll = clamp(p.roll - stop, -p.rolling * load, p.rolling * load)
            _apply(a, b, p, 0.0, 0.0, roll - p.roll)
            p.roll = roll
        p.peak = max(p.peak, load)
        if relaxing:
            p.total += load


@helper
def finish_points(s: Space, points: Array, count: int, seats: Array, h: float) -> None:
    """Keep the forces for the next step, and mark the bodies that took an impulse."""
    dt = s.header[0].dt
    for i in range(count):
        p = points[i]
        touch, pair = s.touches[p.touch], s.pairs[p.touch // 2]
        touch.load, touch.grip, touch.roll = p.load / h, p.grip / h, p.roll / h
        if not (p.peak or p.shove):
            continue
        pair.impulse += p.total
        pair.pushed = True
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        a.supported = b.supported = True
        if a.kind == STATIC:
            _keep_out_of_wall(seats[p.a], seats[p.b], p, s.pieces[pair.b].core, dt)


@inline
def _keep_out_of_wall(wall: Record, seat: Record, p: Record, core: float, dt: float) -> None:
    """Contacts are soft, so a great enough weight could press a body through a thin wall."""
    excess = min(p.gap, p.hidden - _DEEPEST * core) - gap_of(wall, seat, p, dt)
    if excess > 0.0:
        inward = min(seat.vx * p.nx + seat.vy * p.ny, 0.0)
        seat.dx, seat.dy = seat.dx + excess * p.nx, seat.dy + excess * p.ny
        seat.vx, seat.vy = seat.vx - inward * p.nx, seat.vy - inward * p.ny
