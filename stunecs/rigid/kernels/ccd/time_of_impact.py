"""When, along their paths, two pieces first meet."""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Body, Pair, Piece, Space
from .. import tuning
from ..collision.curves import Touch, touch_of
from ..collision.manifold import Manifold, extent
from ..collision.narrow_phase import manifold_at, passes_one_way, slowest_followed_bounce
from ..collision.seams import without_ghosts
from ..math2d import cross, dot, left_of, length, times
from ..paths import centre_at, path_velocity_at, pose_at


@inline
def closing_speed(a: Body, b: Body, point: complex, normal: complex, time: float) -> float:
    """How fast the two bodies' material at `point` approaches along the normal."""
    turning = a.path_spin * cross(point - centre_at(a, time), normal)
    turning -= b.path_spin * cross(point - centre_at(b, time), normal)
    return turning - dot(path_velocity_at(b, time) - path_velocity_at(a, time), normal)


@inline
def reach_along(s: Space, pair: Pair, normal: complex, time: float) -> tuple[float, float, float]:
    """Closing speed of the centres, its rate of change, and the most that turning can add."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    bend = dot(a.path_acceleration - b.path_acceleration, normal)
    swing = abs(a.path_spin) * s.pieces[pair.a].reach + abs(b.path_spin) * s.pieces[pair.b].reach
    return dot(a.path_velocity - b.path_velocity, normal) + bend * time, bend, swing


@inline
def _swing(s: Space, body: Body, piece: Piece, towards: complex, time: float, rest: float) -> float:
    """The most speed that turning gives any of a piece's corners in a direction, for that long."""
    spin = abs(body.path_spin)
    if not spin * piece.reach:
        return 0.0
    origin, turn = pose_at(body, time)
    lever = times(left_of(towards), -1.0 if body.path_spin > 0.0 else 1.0)
    arm = extent(s.corners, piece, (origin - centre_at(body, time), turn), lever) - piece.radius
    return spin * min(max(arm, 0.0) + spin * rest * piece.reach, piece.reach)


@inline
def is_steered(s: Space, pair: Pair) -> bool:
    """Whether the pair is on the paths that the solver has found for it."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    is_a = a.kind != DYNAMIC or (a.solved and not a.deflected)
    return pair.solving and is_a and b.solved and not b.deflected


@inline
def slack_of(s: Space, pair: Pair) -> float:
    """The overlap that a hit without a bounce may leave to the next substep."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    if a.pending or b.pending:
        return math.inf
    cores = s.pieces[pair.a].core + s.pieces[pair.b].core
    if not (a.soft or b.soft or is_steered(s, pair)):
        return min(10 * tuning.TOUCHING * pair.size, cores / 2)
    return cores if a.kind == DYNAMIC else min(tuning.DEEP * pair.size, cores / 2)


@inline
def _time_to_close(gap: float, speed: float, acceleration: float) -> float:
    """The first t > 0 with speed t + acceleration t² / 2 = gap."""
    square = speed * speed + 2 * acceleration * gap
    if speed > 0.0 and square >= 0.0:
        return 2 * gap / (speed + math.sqrt(square))
    return (math.sqrt(square) - speed) / acceleration if acceleration > 0.0 else math.inf


@inline
def _time_to_meet(a: Body, b: Body, time: float, gap: float) -> float:
    """For balls that fall alike, and so move straight against each other: until `gap` is left."""
    between, relative = centre_at(b, time) - centre_at(a, time), b.path_velocity - a.path_velocity
    apart = dot(between, between) - (a.ball + b.ball + gap) ** 2
    if apart <= 0.0:
        return 0.0
    return _time_to_close(apart / 2, -dot(between, relative), -dot(relative, relative))


@helper
def time_of_impact(s: Space, index: int) -> float:
    """The next moment that needs a look at the pair, or infinity if its paths end before any.

    Mirtich's conservative advancement: go on by as much as cannot close the gap. Touches that
    neither bounce nor go deep are passed over.
    """
    header, pair = s.header[0], s.pairs[index]
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    time, end, near = header.now, min(a.due, b.due, header.dt), tuning.TOUCHING * pair.size
    if a.ball * b.ball and not (a.reach + b.reach) and a.path_acceleration == b.path_acceleration:
        time += _time_to_meet(a, b, time, near / 2)
    fastest = length(path_velocity_at(b, header.now) - path_velocity_at(a, header.now))
    fastest += length(b.path_acceleration - a.path_acceleration) * (end - header.now)
    fastest += abs(a.path_spin) * a.reach + abs(b.path_spin) * b.reach
    # One advance may cause this much overlap, or a pair that turns would never quite meet.
    deepest = (s.pieces[pair.a].core + s.pieces[pair.b].core) / 2
    overshoot = min(tuning.FLUSH * pair.size, deepest)
    for _ in range(tuning.CAST_ITERATIONS):
        if not time < end:
            return math.inf
        rest = end - time
        m = manifold_at(s, pair, time, fastest * rest + near, tuning.TOUCHING)
        if m.distance <= near and pair.seamed and not pair.is_sensor_pair:
            m = without_ghosts(s, pair, m, time)
            if not m.points:  # it is crossing a seam, and may still run into the face beyond
                time += _time_to_close(min(tuning.DEEP * pair.size, deepest), fastest, 0.0)
                continue
        speed, bend, _ = reach_along(s, pair, m.normal, time)
        swing = _swing(s, a, s.pieces[pair.a], m.normal, time, rest)
        swing += _swing(s, b, s.pieces[pair.b], -m.normal, time, rest)
        if m.distance > max(0.0, (speed + swing + max(bend, 0.0) * rest / 2) * rest):
            return math.inf
        room = overshoot if swing or m.distance <= near else near / 2
        if not pair.is_sensor_pair:
            advance = _time_to_close(max(m.distance, 0.0) + room, speed + swing, bend)
            wait = _wait_for_points(s, index, m, time, rest)
            if wait < 0.0:
                return math.inf
            if not wait:
                return time
            time += min(advance, wait)
        elif m.distance < -near:
            return time
        else:  # the last advance could hide a shallow overlap, so the end is looked at too
            advance = _time_to_close(m.distance + 2 * near + room, speed + swing, bend)
            last = end - tuning.LEVEL * header.dt
            time = min(time + advance, last) if time < last else end
    return time if time < end else math.inf


@inline
def _wait_for_points(s: Space, index: int, m: Manifold, time: float, rest: float) -> float:
    """How long until one of the points may hit: 0 if it does now, and -1 if they pass through."""
    pair, wait = s.pairs[index], math.inf
    a, b, near = s.bodies[pair.body_a], s.bodies[pair.body_b], tuning.TOUCHING * pair.size
    for k in range(m.points):
        point, gap = (m.point_2, m.gap_2) if k else (m.point_1, m.gap_1)
        normal, curving = m.normal, 0.0
        if m.distance <= near and pair.curved:
            touch = touch_of(s, pair, m, k == 1, time)
            point, gap, normal = touch.point, touch.gap, touch.normal
            curving = _curving(a, b, touch, time)
            if gap == math.inf:
                continue
        closing = closing_speed(a, b, point, normal, time)
        bend = dot(a.path_acceleration - b.path_acceleration, normal) - curving
        if gap > near or closing < -near / s.header[0].dt:
            wait = min(wait, _time_to_close(max(gap, 0.0), closing, bend))
            continue
        if (a.one_way or b.one_way) and passes_one_way(s, pair, normal, gap, closing):
            return -1.0
        travel, slack = (closing + bend * rest / 2) * rest, slack_of(s, pair)
        if travel > slack / 4 and gap - travel < -slack:
            return 0.0
        if not is_steered(s, pair) and closing > slowest_followed_bounce(s, index, normal):
            return 0.0
    return wait


@inline
def _curving(a: Body, b: Body, touch: Touch, time: float) -> float:
    """How fast the gap's rate grows as the circle's centre passes along a curved surface."""
    centre = touch.point + times(touch.normal, touch.side * touch.radius)
    passing = closing_speed(a, b, centre, left_of(touch.normal), time)
    bending = touch.curvature / (1 + touch.curvature * touch.radius) * passing
    coriolis = 2 * (a.path_spin if touch.side > 0.0 else b.path_spin)
    swing = a.path_spin * a.path_spin * dot(centre - centre_at(a, time), touch.normal)
    swing -= b.path_spin * b.path_spin * dot(centre - centre_at(b, time), touch.normal)
    return (bending - coriolis) * passing + swing
