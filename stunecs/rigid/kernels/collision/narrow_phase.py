"""The narrow phase: measures a pair, and decides whether it is a constraint of the next substep.

Contacts that last go to the solver. Bounces are left out of it, and are found along the bodies'
paths at the moment they happen.
"""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Body, ManifoldPoint, Pair, Space
from .. import tuning
from ..math2d import cross, dot, in_last, left_of, length, times, unit
from ..paths import centre_at, motion_at, path_velocity_at, pose_at
from .curves import Touch, touch_of
from .manifold import Manifold, apart_by, between_balls, collide
from .seams import without_ghosts


@inline
def open_pair(s: Space, pair: Pair) -> None:
    """Clear what the pair has from an earlier step."""
    if pair.step != s.header[0].step:
        pair.step, pair.measured = s.header[0].step, -1.0
        pair.solving = pair.closed = pair.hit = pair.pushed = pair.jammed = False
        pair.impulse = pair.friction_impulse = pair.until = 0.0
        pair.bounces = 0


@inline
def manifold_at(s: Space, pair: Pair, time: float, margin: float, bias: float) -> Manifold:
    """With no points if they are over `margin` apart. b's face must be `bias` sizes better."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    start = centre_at(a, time) if time else a.centre
    between = (centre_at(b, time) if time else b.centre) - start
    if a.ball * b.ball * dot(between, between):  # this spares the cache their pieces
        return between_balls(start, a.ball, between, b.ball)
    one, two = s.pieces[pair.a], s.pieces[pair.b]
    radii = one.reach + one.radius + two.reach + two.radius
    if dot(between, between) > (radii + margin) * (radii + margin):
        return apart_by(length(between) - radii, times(between, 1.0 / length(between)))
    pose_a, pose_b = pose_at(a, time), pose_at(b, time)
    return collide(s.corners, one, pose_a, two, pose_b, margin, bias * pair.size)


@inline
def measure_pair(s: Space, index: int, margin: float, bias: float) -> None:
    """Store the points that are within `margin` now."""
    pair, now = s.pairs[index], s.header[0].now
    reach = margin + tuning.DEEP * pair.size if pair.curved else margin
    m = manifold_at(s, pair, now, reach, bias)
    pair.distance, pair.axis, pair.measured = m.distance, m.normal, now
    if pair.is_sensor_pair or m.distance > reach or not m.points:
        pair.count, pair.closed = 0, False
        return
    if pair.seamed:
        m = without_ghosts(s, pair, m, now)
    one = two = touch_of(s, pair, m, False, now)
    if m.points == 2:
        two = touch_of(s, pair, m, True, now)
    gap = min(one.gap, two.gap) if m.points else math.inf
    pair.closed = gap <= tuning.TOUCHING * pair.size
    if gap > margin:
        pair.count = 0
    else:
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        swing = (abs(a.path_spin) * a.reach + abs(b.path_spin) * b.reach) * s.header[0].dt
        _store_points(s, index, one, two, margin + swing + tuning.MARGIN * pair.size)


@inline
def _store_points(s: Space, index: int, one: Touch, two: Touch, margin: float) -> None:
    """Keep the points, each with the force of the old point that it continues."""
    pair, first, second, now = s.pairs[index], s.firsts[index], s.seconds[index], s.header[0].now
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    centre_a, centre_b = (centre_at(a, now), centre_at(b, now)) if now else (a.centre, b.centre)
    along = left_of(one.normal)
    both = max(one.gap, two.gap) <= margin
    both &= dot(two.point - one.point, along) > tuning.TOUCHING * pair.size
    if not both and two.gap < one.gap:
        one = two
    middle = times(one.point + two.point, 0.5) if both else one.point

    if not pair.count or dot(first.normal, one.normal) < tuning.GENTLE_BEND:
        first.force = pair.friction_force = pair.rolling_torque = 0.0
        if both:
            second.force = 0.0
    elif pair.count == 2 and not both:
        first.force += second.force
    elif pair.count == 1 and both:
        second.force = 0.0
        if dot(first.arm_b + centre_b - middle, along) > 0.0:
            first.force, second.force = 0.0, first.force

    pair.count, pair.normal, pair.point = 2 if both else 1, one.normal, middle
    _store_point(first, one, centre_a, centre_b)
    if both:
        _store_point(second, two, centre_a, centre_b)


@inline
def _store_point(point: ManifoldPoint, touch: Touch, centre_a: complex, centre_b: complex) -> None:
    point.arm_a, point.arm_b = touch.point - centre_a, touch.point - centre_b
    point.normal, point.gap, point.radius = touch.normal, touch.gap, touch.radius
    point.curvature, point.side = touch.curvature, touch.side


@inline
def point_of(s: Space, index: int, k: int) -> ManifoldPoint:
    return s.seconds[index] if k else s.firsts[index]


@inline
def closing_at(point: ManifoldPoint, relative: complex, spin_a: float, spin_b: float) -> float:
    """How fast the point's gap closes, if b's centre moves at `relative` to a's."""
    turning = spin_a * cross(point.arm_a, point.normal) - spin_b * cross(point.arm_b, point.normal)
    return turning - dot(relative, point.normal)


@helper
def classify_pair(s: Space, index: int) -> None:
    """Measure the pair now, and set `solving` if it belongs to the substep that starts now."""
    header, pair = s.header[0], s.pairs[index]
    a, b, now = s.bodies[pair.body_a], s.bodies[pair.body_b], header.now
    open_pair(s, pair)
    if pair.until > now:  # the rest of its last substep will not happen
        pair.impulse -= pair.substep_force * (pair.until - now)
        pair.friction_impulse -= pair.substep_friction * (pair.until - now)
        if header.accounting:
            meeting, lost = s.meetings[index], pair.until - now
            header.friction_heat -= in_last(meeting.friction_rate, lost)
            header.impact_heat -= in_last(meeting.impact_rate, lost)
            header.kinematic_work -= in_last(meeting.kinematic_rate, lost)
        pair.until = now
    pair.solving = False
    # The bias keeps the reference face from flickering.
    margin = _speculative_margin(s, pair, a, b)
    are_balls = a.ball * b.ball != 0.0  # which are as quick to measure as to carry over
    if are_balls or not _carry_over(s, index, margin):
        measure_pair(s, index, margin, tuning.SLOP)
        if not are_balls:
            pair.leeway = tuning.SLOP * pair.size
    pair.passing &= pair.distance < tuning.MARGIN * pair.size
    if not pair.count or (not pair.closed and (a.asleep or b.asleep)):
        return
    if pair.closed & pair.touching and not (a.bouncy | b.bouncy | a.one_way | b.one_way):
        pair.solving = True  # however they move
        return

    (velocity_a, spin_a), (velocity_b, spin_b) = motion_at(s, a, now), motion_at(s, b, now)
    # What rests on something does not fall, whatever its free path says.
    fall = (0j if a.supported else a.acceleration) - (0j if b.supported else b.acceleration)
    press, rest = dot(fall, pair.normal), header.dt - now
    slowest = math.inf
    if (a.bouncy or b.bouncy) and pair.distance > -tuning.MARGIN * pair.size:
        slowest = slowest_followed_bounce(s, index, pair.normal)
    closing, gap = -math.inf, math.inf
    for k in range(pair.count):
        point = point_of(s, index, k)
        speed = closing_at(point, velocity_b - velocity_a, spin_a, spin_b)
        closing, gap, falls = max(closing, speed), min(gap, point.gap), press * max(point.gap, 0.0)
        arrival = math.sqrt(max(speed * speed + 2 * falls, 0.0)) if falls else abs(speed)
        point.approach = arrival if speed > 0.0 or falls > 0.0 else 0.0
        reach = tuning.MARGIN * pair.size + max(speed + press * rest, 0.0) * rest
        pair.solving |= point.gap <= reach and arrival <= slowest
    if a.one_way or b.one_way:
        pair.solving &= not passes_one_way(s, pair, pair.normal, gap, closing + press * header.dt)


@inline
def _carry_over(s: Space, index: int, margin: float) -> bool:
    """Update the last measurement by how the bodies have moved. False if that will not do.

    It does for pieces that are still too far apart to touch, for those that have moved only by
    rounding, and for a soft contact that has hardly moved, whose gaps change as in a substep.
    """
    pair, now = s.pairs[index], s.header[0].now
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    centre_a, centre_b = (centre_at(a, now), centre_at(b, now)) if now else (a.centre, b.centre)
    angle_a, angle_b = a.angle + a.path_spin * now, b.angle + b.path_spin * now
    move_a, move_b = centre_a - pair.centre_a, centre_b - pair.centre_b
    turn_a, turn_b = angle_a - pair.angle_a, angle_b - pair.angle_b
    shift, swing = move_b - move_a, abs(turn_a) * a.reach + abs(turn_b) * b.reach
    pair.centre_a, pair.centre_b, pair.angle_a, pair.angle_b = centre_a, centre_b, angle_a, angle_b
    pair.measured = now
    if not pair.count:
        pair.distance += dot(shift, pair.axis) - swing
        least = margin + (tuning.DEEP if pair.curved else tuning.MARGIN) * pair.size
        return pair.leeway > 0.0 and pair.distance > least
    pair.leeway -= abs(shift.real) + abs(shift.imag) + swing
    is_still = pair.leeway > (tuning.SLOP - tuning.ROUNDING) * pair.size
    is_plain = (a.soft or b.soft) and not (pair.seamed or pair.curved)
    if not (is_still or (is_plain and pair.leeway > 0.0)):
        return False
    before = after = math.inf
    for k in range(pair.count):
        point = point_of(s, index, k)
        before = min(before, point.gap)
        point.gap -= closing_at(point, shift, turn_a, turn_b)
        point.arm_a += shift
        after = min(after, point.gap)
    pair.point, pair.distance = pair.point + move_b, pair.distance + (after - before)
    pair.closed = after <= tuning.TOUCHING * pair.size
    return True


@inline
def _speculative_margin(s: Space, pair: Pair, a: Body, b: Body) -> float:
    """The widest gap that the solver may close. Bodies that meet from farther have an impact."""
    near, narrow = tuning.TOUCHING * pair.size, tuning.MARGIN * pair.size
    if not (a.soft or b.soft):
        return near + (min(a.travel + b.travel, narrow) if a.supported or b.supported else 0.0)
    if a.travel + b.travel < narrow:
        return narrow + a.travel + b.travel
    header = s.header[0]
    speed = length(path_velocity_at(b, header.now) - path_velocity_at(a, header.now))
    speed += abs(a.path_spin) * a.reach + abs(b.path_spin) * b.reach
    return 2 * narrow + min(speed * (header.dt - header.now), pair.size / tuning.SLIP)


@inline
def lasting_force(s: Space, index: int) -> float:
    count = s.pairs[index].count
    first = s.firsts[index].force if count else 0.0
    return first + (s.seconds[index].force if count == 2 else 0.0)


@inline
def restitution_of(s: Space, pair: Pair) -> float:
    if pair.jammed or not (s.bodies[pair.body_a].bouncy or s.bodies[pair.body_b].bouncy):
        return 0.0
    return max(s.materials[pair.a].restitution, s.materials[pair.b].restitution)


@inline
def slowest_bounce(s: Space, index: int, normal: complex) -> float:
    """Below this speed a rebound would be pressed back almost at once, so the pair rests."""
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    press_a, press_b = dot(a.acceleration, normal), dot(b.acceleration, normal)
    is_supported = a.supported or b.supported
    press = max(abs(press_a), abs(press_b)) if is_supported else abs(press_a - press_b)
    press = max(press, lasting_force(s, index) * (a.inverse_mass + b.inverse_mass))
    hop = tuning.SHORTEST_SOFT_HOP if a.soft or b.soft else tuning.SHORTEST_HOP
    return press * hop * dt / 2 + tuning.TOUCHING * pair.size / dt


@inline
def slowest_followed_bounce(s: Space, index: int, normal: complex) -> float:
    """From this speed on, a bounce is followed to its own moment.

    In a soft island, a bounce whose rebounds add up to under a size waits for the substep's end.
    """
    pair = s.pairs[index]
    restitution = restitution_of(s, pair)
    if not restitution:
        return math.inf
    speed = slowest_bounce(s, index, normal)
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    if a.kind == DYNAMIC and (a.soft or b.soft):
        return max(speed, pair.size / s.header[0].dt * (1 - restitution) / restitution)
    return speed


@helper
def passes_one_way(s: Space, pair: Pair, normal: complex, gap: float, closing: float) -> bool:
    """Whether a one-way piece lets the other through: all but what comes down on its top."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    if not (s.materials[pair.a].one_way or s.materials[pair.b].one_way):
        return False
    up = 1j * unit(a.angle) if s.materials[pair.a].one_way else -1j * unit(b.angle)
    if pair.passing or dot(normal, up) < 0.5:
        return True
    rising = closing * s.header[0].dt < -tuning.TOUCHING * pair.size
    return not pair.touching and (rising or gap < -tuning.DEEP * pair.size)
