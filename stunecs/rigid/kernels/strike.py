"""One impact: the impulse between two bodies, passed on through their joints."""

import math

from ...kernels import helper, inline
from ..records import DYNAMIC, LIMIT, RIGID, Record, Space
from .joint_rows import add_load, aim_rows, push_seats, row_speed, rows_of
from .manifold import Manifold
from .plane import centre_at, clamp, cross, dot, left_of, times, true_velocity, unit
from .sleep import wake
from .sweep import TOUCHING

_MAX_SWEEPS = 32
_CONVERGED = 1e-9


@inline
def redirect(body: Record, time: float, velocity: complex, curve: complex, twirl: float) -> None:
    """From `time` on, the body follows a new path. Its start is extrapolated backwards."""
    centre = centre_at(body, time)
    body.angle += (body.twirl - twirl) * time
    body.turn, body.twirl, body.curve = unit(body.angle), twirl, curve
    body.drift = velocity - times(curve, time)
    body.centre = centre - times(body.drift + times(curve, time / 2), time)
    body.changed = True


@helper
def _seat(s: Space, index: int, count: int, time: float) -> int:
    """Seats hold the change of velocity here, so they start at rest."""
    body = s.bodies[index]
    if body.kind != DYNAMIC or body.seat:
        return count
    wake(s.header[0], s.bodies, index)
    count += 1
    seat = s.seats[count]
    body.seat, s.seated[count].body = count, index
    seat.velocity, seat.spin = 0j, 0.0
    seat.shift, seat.turned = centre_at(body, time) - body.centre, body.twirl * time
    seat.inverse_mass, seat.inverse_inertia = body.inverse_mass, body.inverse_inertia
    return count


@inline
def _gather(s: Space, pair: Record, time: float) -> tuple[int, int]:
    """Seat the two bodies and those jointed to them, nearest first. Gives (seats, joints)."""
    count = _seat(s, pair.body_b, _seat(s, pair.body_a, 0, time), time)
    joints = visited = 0
    while visited < count:
        visited += 1
        own = s.seated[visited].body
        index = s.bodies[own].first_joint
        while index and joints < len(s.cluster):
            joint = s.joints[index]
            if not joint.gathered:
                joint.gathered, s.cluster[joints] = True, index
                joints += 1
                count = _seat(s, joint.body_a + joint.body_b - own, count, time)
                aim_rows(s, index, s.seats, time)
                for row in s.rows[rows_of(s, index)]:
                    row.jolt = 0.0
            index = joint.next_a if joint.body_a == own else joint.next_b
    return count, joints


@helper
def _pass_on(s: Space, joints: int) -> None:
    """One sweep that keeps the joints whole. Motors and springs are too weak for a blow."""
    for index in s.cluster[:joints]:
        joint = s.joints[index]
        a, b = (
            s.seats[s.bodies[joint.body_a].seat],
            s.seats[s.bodies[joint.body_b].seat],
        )
        for row in s.rows[rows_of(s, index)]:
            if row.kind == RIGID or (row.kind == LIMIT and row.error <= 0.0):
                change = -row.mass * row_speed(a, b, row)
                if row.kind == LIMIT:
                    change = max(change, -row.jolt)
                row.jolt += change
                push_seats(a, b, row.along, row.lever_a, row.lever_b, change)


@helper
def _arrest(
    s: Space, pair: Record, point: complex, along: complex, time: float,
    bias: float, total: float, low: float, high: float,
) -> float:  # fmt: skip
    """Add the impulse that stops the motion along a direction, and return the new total."""
    a, b, dt = s.bodies[pair.body_a], s.bodies[pair.body_b], s.header[0].dt
    seat_a, seat_b = s.seats[a.seat], s.seats[b.seat]
    lever_a, lever_b = (
        cross(point - centre_at(a, time), along),
        cross(point - centre_at(b, time), along),
    )
    relative = true_velocity(b, time, dt) - true_velocity(a, time, dt)
    relative += seat_b.velocity - seat_a.velocity
    speed = (
        dot(relative, along) + (b.spin + seat_b.spin) * lever_b - (a.spin + seat_a.spin) * lever_a
    )
    give = a.inverse_mass + b.inverse_mass
    give += a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    impulse = clamp(total - (speed + bias) / give, low, high)
    push_seats(seat_a, seat_b, along, lever_a, lever_b, impulse - total)
    return impulse


@helper
def strike(s: Space, pair: Record, m: Manifold, time: float, restitution: float) -> int:
    """Resolve the impact and redirect the bodies. They are the first `result` of `seated`.

    Poisson's hypothesis: find the impulses that just stop the approach, then add
    `restitution` times as much. Friction comes after, so neither part can add energy.
    """
    a, b, dt, normal = s.bodies[pair.body_a], s.bodies[pair.body_b], s.header[0].dt, m.normal
    if not restitution:
        # They stay together, so what the forces add in the rest of the step is stopped too.
        for body in (a, b):
            if body.kind == DYNAMIC:
                redirect(body, time, body.velocity, 0j, body.twirl)
    count, joints = _gather(s, pair, time)

    near = max(min(m.gap_1, m.gap_2), 0.0) + 10 * TOUCHING * pair.size
    first = second = 0.0
    for _ in range(_MAX_SWEEPS if joints or m.points == 2 else 1):
        before = first, second
        if m.gap_1 <= near:
            first = _arrest(s, pair, m.point_1, normal, time, 0.0, first, 0.0, math.inf)
        if m.points == 2 and m.gap_2 <= near:
            second = _arrest(s, pair, m.point_2, normal, time, 0.0, second, 0.0, math.inf)
        _pass_on(s, joints)
        if abs(first - before[0]) + abs(second - before[1]) <= _CONVERGED * (first + second):
            break
    for seat in s.seats[1 : count + 1]:
        seat.velocity = times(seat.velocity, 1 + restitution)
        seat.spin *= 1 + restitution
    for index in s.cluster[:joints]:
        for row in s.rows[rows_of(s, index)]:
            row.jolt *= 1 + restitution

    impulse = (first + second) * (1 + restitution)
    point = m.point_1 + times(m.point_2 - m.point_1, second / (first + second) if second else 0.0)
    limit, grip = math.sqrt(a.friction * b.friction) * impulse, 0.0
    conveyor = a.surface_speed + b.surface_speed
    for _ in range(0 if not limit else _MAX_SWEEPS // 4 if joints else 1):
        grip = _arrest(s, pair, point, left_of(normal), time, conveyor, grip, -limit, limit)
        _pass_on(s, joints)

    if not pair.hit:
        pair.met, pair.point = time, point
    pair.hit, pair.normal, pair.impulse = True, normal, pair.impulse + impulse
    for index in s.cluster[:joints]:
        s.joints[index].gathered = False
        for row in s.rows[rows_of(s, index)]:
            add_load(s.joints[index], row, row.jolt / dt)
    for i in range(1, count + 1):
        body, seat = s.bodies[s.seated[i].body], s.seats[i]
        body.velocity += seat.velocity
        body.spin += seat.spin
        body.seat = 0
        redirect(body, time, true_velocity(body, time, dt), body.curve, body.spin)
    return count
