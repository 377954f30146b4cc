"""One impact: the impulses of its hits, passed on through the bodies' joints."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, LIMIT, RIGID, Record, Space
from .joint_rows import add_load, aim_rows, push_seats, row_speed, rows_of
from .plane import centre_at, clamp, cross, dot, left_of, times, true_velocity, unit
from .sleep import wake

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
def _gather(s: Space, hits: Array, time: float) -> tuple[int, int]:
    """Seat the bodies hit and those jointed to them, nearest first. Gives (seats, joints)."""
    count = 0
    for hit in hits:
        pair = s.pairs[hit.pair]
        count = _seat(s, pair.body_b, _seat(s, pair.body_a, count, time), time)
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
                aim_rows(s, index, s.seats, time, False)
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
def _parting(s: Space, pair: Record, point: complex, along: complex) -> tuple[float, float, float]:
    """The speed at which the bodies now part in a direction, and its lever on each."""
    a, b, time, dt = s.bodies[pair.body_a], s.bodies[pair.body_b], s.header[0].now, s.header[0].dt
    seat_a, seat_b = s.seats[a.seat], s.seats[b.seat]
    lever_a = cross(point - centre_at(a, time), along)
    lever_b = cross(point - centre_at(b, time), along)
    relative = true_velocity(b, time, dt) - true_velocity(a, time, dt)
    speed = dot(relative + (seat_b.velocity - seat_a.velocity), along)
    speed += (b.spin + seat_b.spin) * lever_b
    return speed - (a.spin + seat_a.spin) * lever_a, lever_a, lever_b


@helper
def _arrest(
    s: Space, pair: Record, point: complex, along: complex,
    bias: float, total: float, low: float, high: float,
) -> float:  # fmt: skip
    """Add the impulse that stops the motion along a direction, and return the new total."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    speed, lever_a, lever_b = _parting(s, pair, point, along)
    give = a.inverse_mass + b.inverse_mass
    give += a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    impulse = clamp(total - (speed + bias) / give, low, high)
    push_seats(s.seats[a.seat], s.seats[b.seat], along, lever_a, lever_b, impulse - total)
    return impulse


@inline
def _stop(s: Space, hits: Array, joints: int) -> None:
    """Find the impulses that just stop the approach."""
    for _ in range(_MAX_SWEEPS if joints or len(hits) > 1 or hits[0].flat else 1):
        change = total = 0.0
        for hit in hits:
            pair, first, second = s.pairs[hit.pair], hit.first, hit.second
            hit.first = _arrest(s, pair, hit.point, hit.normal, 0.0, first, 0.0, math.inf)
            if hit.flat:
                point = hit.other_point
                hit.second = _arrest(s, pair, point, hit.normal, 0.0, second, 0.0, math.inf)
            change += abs(hit.first - first) + abs(hit.second - second)
            total += hit.first + hit.second
        _pass_on(s, joints)
        if change <= _CONVERGED * total:
            break
    for hit in hits:  # two impulses along one normal act as one between them
        if hit.second:
            hit.first += hit.second
            hit.point += times(hit.other_point - hit.point, hit.second / hit.first)


@inline
def _shortfall(s: Space, hits: Array, seats: Array, joints: int) -> float:
    """The factor on unconverged impulses with which they take out the most energy.

    With x times them the energy changes by x (left - own) + x² own / 2, which is least at
    x = 1 - left / own, and is back to zero at twice that.
    """
    left = own = 0.0
    for hit in hits:
        left += hit.first * _parting(s, s.pairs[hit.pair], hit.point, hit.normal)[0]
    for index in s.cluster[:joints]:
        a, b = s.bodies[s.joints[index].body_a], s.bodies[s.joints[index].body_b]
        for row in s.rows[rows_of(s, index)]:
            speed = row_speed(a, b, row) + row_speed(s.seats[a.seat], s.seats[b.seat], row)
            left += row.jolt * speed
    for seat in seats:
        own += dot(seat.velocity, seat.velocity) / seat.inverse_mass
        own += seat.spin * seat.spin / seat.inverse_inertia if seat.spin else 0.0
    return max(1 - left / own, 0.0) if own else 1.0


@inline
def _rub(s: Space, hits: Array, joints: int) -> None:
    for _ in range(_MAX_SWEEPS // 4 if joints or len(hits) > 1 else 1):
        for hit in hits:
            pair = s.pairs[hit.pair]
            a, b, along = s.bodies[pair.body_a], s.bodies[pair.body_b], left_of(hit.normal)
            limit = math.sqrt(a.friction * b.friction) * hit.first
            if limit:
                conveyor = a.surface_speed + b.surface_speed
                hit.grip = _arrest(s, pair, hit.point, along, conveyor, hit.grip, -limit, limit)
                _pass_on(s, joints)


@helper
def strike(s: Space, pairs: int, restitution: float) -> int:
    """Resolve that many `hits`, and redirect the bodies. They are the first `result` of `seated`.

    Poisson's hypothesis: find the impulses that just stop the approach, then add
    `restitution` times as much. Friction comes after, so neither part can add energy.
    """
    hits, time, dt = s.hits[:pairs], s.header[0].now, s.header[0].dt
    if not restitution:
        # They stay together, so what the forces add in the rest of the step is stopped too.
        pair = s.pairs[hits[0].pair]
        for body in (s.bodies[pair.body_a], s.bodies[pair.body_b]):
            if body.kind == DYNAMIC:
                redirect(body, time, body.velocity, 0j, body.twirl)
    count, joints = _gather(s, hits, time)
    seats = s.seats[1 : count + 1]

    _stop(s, hits, joints)
    factor = 1 + restitution
    if restitution and (pairs > 1 or joints):
        factor = max(factor * _shortfall(s, hits, seats, joints), 1.0 if joints else 0.0)
    for seat in seats:
        seat.velocity, seat.spin = times(seat.velocity, factor), seat.spin * factor
    for index in s.cluster[:joints]:
        for row in s.rows[rows_of(s, index)]:
            row.jolt *= factor
    for place, hit in enumerate(hits):
        pair, hit.first = s.pairs[hit.pair], hit.first * factor
        pair.forced = False
        if hit.first or not place:
            if not pair.hit:
                pair.met, pair.point = time, hit.point
            pair.hit, pair.normal, pair.impulse = True, hit.normal, pair.impulse + hit.first
    _rub(s, hits, joints)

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
