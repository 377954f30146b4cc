"""The narrow phase: sorts each pair into lasting contact, impact, or nothing.

Lasting contacts go to the substepping solver. Bounces and fast hits are left out of it, and
are found later along the bodies' paths, at the moment they happen.
"""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..ccd.time_of_impact import (
    closing_speed,
    manifold_at,
    passes_one_way,
    pressing_force,
    restitution_of,
    slowest_bounce,
    time_of_impact,
)
from ..math2d import centre_at, cross, dot, left_of, length, times
from ..solver.sleep import rest_together, wake
from .contact_prediction import predict_contact
from .ghost_collisions import (
    is_buried,
    rest_on_face,
    roll_onto_face,
    slide_round,
    surface_normal,
)
from .manifold import Manifold, between_balls, collide


@helper
def classify_pairs(s: Space) -> None:
    """Look at each pair with an active body once per step, and wake the sleepers touched."""
    header = s.header[0]
    step = header.step
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        if pair.step == step or max(a.active_step, b.active_step) != step:
            continue
        if header.woken and (_was_just_woken(a, step) or _was_just_woken(b, step)):
            continue
        _classify_pair(s, index, pair, a, b)
        if pair.solving and (a.asleep or b.asleep):
            pair.solving = False
            if not rest_together(s, pair) and pair.real:
                wake(header, s.bodies, pair.body_a if a.asleep else pair.body_b)
                continue
        pair.step = step
        if pair.solving:
            contact = s.contacts[header.contacts]
            header.contacts += 1
            contact.pair, contact.points, contact.real = index, pair.count, pair.real
            contact.a, contact.b = a.mover + 1 if a.kind == DYNAMIC else 0, b.mover + 1
            has_seams = (a.compound or b.compound) and not (a.crowded and b.crowded)
            contact.near_seams = a.kind != DYNAMIC or has_seams
            contact.smoothed = False
            slip, most = (
                times(b.path_velocity - a.path_velocity, header.dt),
                tuning.SLIP * pair.size,
            )
            contact.slips = dot(slip, slip) > most * most
            plain = b.ball and (a.ball or not (a.kind == DYNAMIC or a.start_spin))
            plain = plain or (contact.slips and a.crowded and b.crowded)
            contact.rocking = not plain and pair.real and pair.count == 1


@inline
def _was_just_woken(body: Record, step: int) -> bool:
    """Its path is not known yet, so its pairs wait for the next round."""
    return bool(body.kind == DYNAMIC and not body.asleep and body.loaded_step != step)


@inline
def _classify_pair(s: Space, index: int, pair: Record, a: Record, b: Record) -> None:
    dt = s.header[0].dt
    pair.solving = pair.real = pair.forced = pair.hit = pair.pushed = pair.tracked = False
    pair.impulse = pair.met = time = 0.0
    pair.bounces = 0
    margin = tuning.SPECULATIVE_MARGIN * pair.size + a.travel + b.travel
    if margin > tuning.CROWD_MARGIN * pair.size and a.crowded and b.crowded:
        # Most of a stream's travel is shared.
        own = length(b.path_velocity - a.path_velocity) + abs(a.path_spin) * a.reach
        margin = min(
            margin, tuning.CROWD_MARGIN * pair.size + (own + abs(b.path_spin) * b.reach) * dt
        )
    between = b.position - a.position
    if a.ball * b.ball * dot(between, between):  # spares the cache their pieces
        m = between_balls(a.position, a.ball, between, b.ball)
    else:
        m = _manifold_within(s, pair, a, b, margin)
    pair.distance, pair.axis = m.distance, m.normal
    pair.passing &= m.distance < tuning.SPECULATIVE_MARGIN * pair.size
    if pair.is_sensor_pair or m.distance > margin or not m.points:
        pair.count = 0
        return

    pair.real = m.distance <= 0.0
    if not pair.real and _may_close(s, pair, a, b, m):
        # The gap now says little about a passing corner. What counts is how they would meet.
        time = 0.0 if a.crowded and b.crowded else time_of_impact(s, index, 0.0, True)
        if time == math.inf:
            pair.count = 0
            return
        pair.real = True
        if time:
            m = manifold_at(s, pair, time, margin, True)
    plain = margin < pair.size and not (restitution_of(s, pair) + a.one_way + b.one_way)
    if (
        not m.points
        or _only_grazes(pair, a, b, m, dt)
        or (not plain and _is_left_to_impacts(s, index, a, b, m, time))
    ):
        pair.count = 0
        return
    pair.solving = True
    _store_points(s, index, m, time, margin)


@inline
def _manifold_within(s: Space, pair: Record, a: Record, b: Record, margin: float) -> Manifold:
    """At time 0, and with no points if even the circles round the two pieces are farther apart."""
    one, two, between = s.pieces[pair.a], s.pieces[pair.b], b.centre - a.centre
    radii = one.reach + one.radius + two.reach + two.radius
    if dot(between, between) > (radii + margin) * (radii + margin):
        gap = length(between) - radii
        return Manifold(gap, times(between, 1.0 / length(between)), 0, 0j, gap, 0j, gap)
    pose_a = a.centre - a.turn * a.local_centre, a.turn
    pose_b = b.centre - b.turn * b.local_centre, b.turn
    return collide(s.corners, one, pose_a, two, pose_b, margin, tuning.FACE_BIAS * pair.size)


@inline
def _may_close(s: Space, pair: Record, a: Record, b: Record, m: Manifold) -> bool:
    dt = s.header[0].dt
    bend = max(dot(a.path_acceleration - b.path_acceleration, m.normal), 0.0) * dt / 2
    first = (closing_speed(a, b, m.point_1, m.normal, 0.0) + bend) * dt > m.gap_1
    return bool(first or (closing_speed(a, b, m.point_2, m.normal, 0.0) + bend) * dt > m.gap_2)


@inline
def _only_grazes(pair: Record, a: Record, b: Record, m: Manifold, dt: float) -> bool:
    """Past something round, a speculative contact would soon lie across the way."""
    sideways = abs(cross(b.path_velocity - a.path_velocity, m.normal)) * dt
    return bool(not pair.real and m.points == 1 and sideways > tuning.GRAZING * pair.size)


@inline
def _is_left_to_impacts(
    s: Space, index: int, a: Record, b: Record, m: Manifold, time: float
) -> bool:
    pair, dt = s.pairs[index], s.header[0].dt
    # What rests on something does not fall, whatever its free path says.
    fall_a = 0j if a.was_supported else a.path_acceleration
    fall_b = 0j if b.was_supported else b.path_acceleration
    press = dot(fall_a - fall_b, m.normal)
    closing = -math.inf
    for k in range(m.points):
        point, gap = (m.point_2, m.gap_2) if k else (m.point_1, m.gap_1)
        speed = dot(a.start_velocity - b.start_velocity, m.normal) + press * time
        speed += a.start_spin * cross(point - centre_at(a, time), m.normal)
        speed -= b.start_spin * cross(point - centre_at(b, time), m.normal)
        if gap <= max(m.distance, 0.0) + tuning.SPECULATIVE_MARGIN * pair.size:
            closing = max(closing, speed)
    if passes_one_way(s, pair, m.normal, min(m.gap_1, m.gap_2), closing + press * dt):
        return True
    if m.distance < -tuning.EMBEDDED * pair.size and closing * dt < tuning.SUDDEN * pair.size:
        return False
    sudden = closing * dt > tuning.SUDDEN * pair.size and not (a.jammed or b.jammed)
    if closing > slowest_bounce(s, index, press) or (sudden and not pressing_force(s, index)):
        pair.forced = True
        return True
    # A plane that is far off is a poor guess at what a deflected body would meet.
    reach = (
        tuning.SUDDEN * pair.size
        + (length(a.path_acceleration) + length(b.path_acceleration)) * dt * dt
    )
    return bool(pair.distance > reach + tuning.TOUCHING * pair.size)


@inline
def _store_points(s: Space, index: int, m: Manifold, time: float, margin: float) -> None:
    """Keep the points, each starting from the forces of the old point that it continues."""
    pair = s.pairs[index]
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    first, second = s.firsts[index], s.seconds[index]
    centre_a, centre_b = (centre_at(a, time), centre_at(b, time)) if time else (a.centre, b.centre)
    along = left_of(m.normal)
    both = m.points == 2 and max(m.gap_1, m.gap_2) <= margin
    both = both and dot(m.point_2 - m.point_1, along) > tuning.TOUCHING * pair.size
    point, gap = (m.point_1, m.gap_1) if both or m.gap_1 <= m.gap_2 else (m.point_2, m.gap_2)

    if not pair.count or dot(pair.normal, m.normal) < tuning.SAME_NORMAL:
        first.normal_force = first.tangent_force = first.rolling_torque = 0.0
        second.normal_force = second.tangent_force = second.rolling_torque = 0.0
    elif pair.count == 2 and not both:
        first.normal_force += second.normal_force
        first.tangent_force += second.tangent_force
    elif pair.count == 1 and both:
        second.normal_force = second.tangent_force = second.rolling_torque = 0.0
        if dot(first.arm_b + centre_b - (m.point_1 + m.point_2) * 0.5, along) > 0.0:
            second.normal_force, second.tangent_force = first.normal_force, first.tangent_force
            first.normal_force = first.tangent_force = 0.0

    pair.count, pair.normal = 2 if both else 1, m.normal
    pair.point = times(m.point_1 + m.point_2, 0.5) if both else point
    for k in range(pair.count):
        touch = second if k else first
        if k:
            point, gap = m.point_2, m.gap_2
        touch.arm_a, touch.arm_b, touch.separation = point - centre_a, point - centre_b, gap
        if time:  # the solver starts at time 0, so take back what the paths closed since
            moved = dot(centre_b - b.centre - centre_a + a.centre, m.normal)
            turned = b.path_spin * cross(touch.arm_b, m.normal) - a.path_spin * cross(
                touch.arm_a, m.normal
            )
            touch.separation -= moved + turned * time


@helper
def refine_contacts(s: Space) -> None:
    """Smooth the seams, and lead the contacts that rock."""
    for contact in s.contacts[: s.header[0].contacts]:
        if not (contact.near_seams or contact.rocking):
            continue
        pair = s.pairs[contact.pair]
        normal = pair.normal
        if contact.near_seams:
            normal = surface_normal(s, pair, normal, pair.count == 2, 0.0)
        if normal == pair.normal:
            # Its plane would stand out of the solid. Impacts still find whatever is really hit.
            if contact.near_seams and pair.real and pair.distance > 0.0 and is_buried(s, pair):
                pair.solving, pair.count, contact.points = False, 0, 0
            elif contact.rocking:
                predict_contact(s, contact.pair)
            continue
        contact.smoothed = True
        if pair.count == 1 and slide_round(s, pair, pair.normal, normal):
            roll_onto_face(s, contact.pair, normal)
        else:
            pair.solving = pair.distance < 0.0 and rest_on_face(s, contact.pair, normal)
            pair.count = contact.points = int(pair.solving)
