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

_STRANDS = 8
_SHORTEST_STRAND = 16
_STEADY = 1.25  # times the step's mean force
_DEEPEST = 0.5  # how far a body can be pressed into a wall, as a share of its core


@inline
def _carried(body: Record, arm: complex, dt: float) -> complex:
    """The mean velocity of a point of an immovable or kinematic body."""
    if body.kind == DYNAMIC:
        return 0j
    speed: complex = body.drift + times(body.curve, dt / 2) + times(left_of(arm), body.twirl)
    return speed


@helper
def prepare_points(s: Space, points: Array, index: int, h: float) -> None:
    """Fill `points` from a list of contacts.

    Neighbours in the list share a body, so each would wait for the one before. A long list
    is dealt out in strands, which the processor then works on side by side.
    """
    place, strand, total, dt = 0, 0, len(points), s.header[0].dt
    strands = _STRANDS if total >= _STRANDS * _SHORTEST_STRAND else 1
    while index >= 0:
        contact = s.contacts[index]
        pair = s.pairs[contact.pair]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        normal, along = pair.normal, left_of(pair.normal)
        masses = a.inverse_mass + b.inverse_mass
        weight = 0.0 if a.kind == DYNAMIC else -dot(b.acceleration, normal) / masses
        for k in range(2 * contact.pair, 2 * contact.pair + pair.count):
            p, touch = points[place], s.touches[k]
            place += strands
            if place >= total:
                place = strand = strand + 1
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
            set_overlap_aside(p, weight, pair.size, CONTACT_PHASE if p.a else FIRM_PHASE, h)
            p.coupling = (
                a.inverse_inertia * p.lever_a * p.slide_a
                + b.inverse_inertia * p.lever_b * p.slide_b
            )
            resistance = max(a.rolling_resistance, b.rolling_resistance)
            if resistance and a.inverse_inertia + b.inverse_inertia:
                radius_a = s.pieces[pair.a].radius if a.kind == DYNAMIC else 0.0
                p.rolling, p.roll = (
                    resistance * max(radius_a, s.pieces[pair.b].radius),
                    touch.roll * h,
                )
                p.roll_drift = 0.0 if a.kind == DYNAMIC else -a.twirl
        index = contact.next


@inline
def _apply(a: Record, b: Record, p: Record, load: float, grip: float) -> None:
    x, y = load * p.nx - grip * p.ny, load * p.ny + grip * p.nx
    twist_a, twist_b = load * p.lever_a + grip * p.slide_a, load * p.lever_b + grip * p.slide_b
    a.vx, a.vy, a.spin = (
        a.vx - a.inverse_mass * x,
        a.vy - a.inverse_mass * y,
        a.spin - a.inverse_inertia * twist_a,
    )
    b.vx, b.vy, b.spin = (
        b.vx + b.inverse_mass * x,
        b.vy + b.inverse_mass * y,
        b.spin + b.inverse_inertia * twist_b,
    )


@inline
def _twist(a: Record, b: Record, roll: float) -> None:
    a.spin -= a.inverse_inertia * roll
    b.spin += b.inverse_inertia * roll


@helper
def warm_start_points(points: Array, seats: Array, memory: float) -> None:
    for p in points:
        a, b = seats[p.a], seats[p.b]
        if memory < 1.0:
            p.load, p.grip = memory * p.load, memory * p.grip
        _apply(a, b, p, p.load, p.grip)
        if p.rolling:
            _twist(a, b, p.roll)


@inline
def _settle(
    a: Record, b: Record, p: Record, bias: float, mass_scale: float, impulse_scale: float
) -> None:
    """Correct one point's impulses so that it separates at `-bias`, and does not slide."""
    vx, vy = b.vx - a.vx, b.vy - a.vy
    speed = vx * p.nx + vy * p.ny + (b.spin * p.lever_b - a.spin * p.lever_a + p.drift)
    slide = vy * p.nx - vx * p.ny + (b.spin * p.slide_b - a.spin * p.slide_a + p.slide_drift)
    load = max(p.load - impulse_scale * p.load - p.mass * mass_scale * (speed + bias), 0.0)
    pushed, limit = load - p.load, p.friction * load
    # Friction sees the sliding that this push has just added by turning the bodies.
    grip = clamp(p.grip - p.slide_mass * (slide + pushed * p.coupling), -limit, limit)
    _apply(a, b, p, pushed, grip - p.grip)
    p.load, p.grip = load, grip
    if p.rolling:
        stop = (b.spin - a.spin + p.roll_drift) / (a.inverse_inertia + b.inverse_inertia)
        roll = clamp(p.roll - stop, -p.rolling * load, p.rolling * load)
        _twist(a, b, roll - p.roll)
        p.roll = roll


@helper
def solve_points(points: Array, seats: Array, h: float, soft: Softness, firm: Softness) -> None:
    """One sweep in which overlap pushes back. `firm` is for contacts with the immovable."""
    for p in points:
        rate, mass_scale, impulse_scale = soft if p.a else firm
        # A point that is apart may close its gap and no more. No branch: it is a coin toss.
        inside = (p.gap_now <= 0.0) * 1.0
        bias = rate * min(p.gap_now, 0.0) + max(p.gap_now, 0.0) * (1 / h)
        _settle(
            seats[p.a], seats[p.b], p, bias, 1 - inside * (1 - mass_scale), inside * impulse_scale
        )
        p.peak = max(p.peak, p.load)


@helper
def relax_points(points: Array, seats: Array, time: float, h: float) -> None:
    """One sweep without that push, which must not leave speed behind."""
    for p in points:
        a, b = seats[p.a], seats[p.b]
        p.gap_now = gap_of(a, b, p, time)
        _settle(a, b, p, max(p.gap_now, 0.0) * (1 / h), 1.0, 0.0)
        p.total += p.load


@helper
def finish_points(s: Space, points: Array, seats: Array, h: float, most: float) -> None:
    """Keep forces of up to `most` for the next step, and mark the bodies that took an impulse."""
    dt = s.header[0].dt
    for p in points:
        touch, pair = s.touches[p.touch], s.pairs[p.touch // 2]
        # A blow in the last substep is no force to start the next step with.
        lasting = min(p.load / h, _STEADY * p.total / dt, most) / p.load if p.load else 0.0
        touch.load, touch.grip, touch.roll = p.load * lasting, p.grip * lasting, p.roll * lasting
        if not (p.peak or p.total or p.shove):
            continue
        pair.impulse += p.total
        pair.pushed = True
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        a.supported = b.supported = True
        if p.shove:
            a.calm_time = b.calm_time = 0.0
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
