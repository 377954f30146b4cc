"""Passes an impact on through the joints of the bodies that it strikes."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, LIMIT, RIGID, SPRING, Record, Space
from .joint_rows import aim_rows, push_seats, row_speed, rows_of
from .plane import centre_at
from .sleep import wake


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
def gather(s: Space, hits: Array, time: float) -> tuple[int, int]:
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


@inline
def _spring_hold(s: Space, row: Record) -> float:
    """A spring's impulse in the rest of the step, per speed of stretching.

    So the blow pays for the energy that the new paths put into the spring.
    """
    rest = s.header[0].dt - s.header[0].now
    if row.kind != SPRING or row.bound < math.inf or not row.mass:
        return 0.0
    return float(row.stiffness * rest * rest)


@inline
def added_stretch(s: Space, row: Record) -> float:
    """Of a spring at the end of the step, by the impulse that it has taken."""
    hold = _spring_hold(s, row)
    return -row.jolt / hold * (s.header[0].dt - s.header[0].now) if hold > 0.0 else 0.0


@helper
def pass_on(s: Space, joints: int) -> None:
    """One sweep that keeps the joints whole. Motors are too weak for a blow."""
    for index in s.cluster[:joints]:
        joint = s.joints[index]
        a, b = (
            s.seats[s.bodies[joint.body_a].seat],
            s.seats[s.bodies[joint.body_b].seat],
        )
        for row in s.rows[rows_of(s, index)]:
            hold = _spring_hold(s, row)
            if row.kind == RIGID or (row.kind == LIMIT and row.error <= 0.0):
                change = -row.mass * row_speed(a, b, row)
                if row.kind == LIMIT:
                    change = max(change, -row.jolt)
            elif hold > 0.0:
                change = -(hold * row_speed(a, b, row) + row.jolt) / (1 + hold / row.mass)
            else:
                continue
            row.jolt += change
            push_seats(a, b, row.along, row.lever_a, row.lever_b, change)
