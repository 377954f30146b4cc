"""When, along their paths through the step, two pieces first touch."""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..collision.ghost_collisions import smoothed_manifold
from ..collision.manifold import Manifold, collide
from ..math2d import centre_at, cross, dot, length, pose_at, times, unit


@inline
def closing_speed(a: Record, b: Record, point: complex, normal: complex, time: float) -> float:
    """How fast the two bodies' material at `point` approaches along the normal."""
    relative = (
        b.path_velocity - a.path_velocity + times(b.path_acceleration - a.path_acceleration, time)
    )
    turning = b.path_spin * cross(point - centre_at(b, time), normal)
    turning -= a.path_spin * cross(point - centre_at(a, time), normal)
    speed: float = -dot(relative, normal) - turning
    return speed


@inline
def pressing_force(s: Space, index: int) -> float:
    count: int = s.pairs[index].count
    first = s.firsts[index].normal_force if count else 0.0
    return float(first + (s.seconds[index].normal_force if count == 2 else 0.0))


@inline
def restitution_of(s: Space, pair: Record) -> float:
    """Within a crowd, weak bounces die among the neighbours at once: inelastic collapse."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    restitution: float = max(a.restitution, b.restitution)
    if s.header[0].fixtures:
        restitution = max(s.materials[pair.a].restitution, s.materials[pair.b].restitution)
    in_crowd = b.crowded and (a.crowded or a.kind != DYNAMIC)
    return 0.0 if in_crowd and restitution <= tuning.WEAK_BOUNCE else restitution


@inline
def slowest_bounce(s: Space, index: int, acceleration: float) -> float:
    """Below this speed a rebound would be pressed back within a step or two: a resting contact."""
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    if a.jammed or b.jammed or a.will_jam or b.will_jam or not restitution_of(s, pair):
        return math.inf
    pressed = max(abs(acceleration), pressing_force(s, index) * (a.inverse_mass + b.inverse_mass))
    speed: float = 2 * pressed * dt + tuning.SLOWEST_BOUNCE * pair.size / dt
    return speed


@inline
def passes_one_way(s: Space, pair: Record, normal: complex, gap: float, closing: float) -> bool:
    """Whether a one-way piece lets the other through: all but what comes down on its top."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    if not (a.one_way or b.one_way):
        return False
    if not (s.materials[pair.a].one_way or s.materials[pair.b].one_way):
        return False
    up = 1j * unit(a.angle) if s.materials[pair.a].one_way else -1j * unit(b.angle)
    if pair.passing or dot(normal, up) < 0.5:
        return True
    rising = closing * s.header[0].dt < -tuning.TOUCHING * pair.size
    return not pair.touching and (rising or gap < -tuning.PLATFORM_DEPTH * pair.size)


@inline
def _time_to_close(gap: float, speed: float, acceleration: float) -> float:
    """The first t > 0 with speed t + acceleration t² / 2 = gap."""
    square = speed * speed + 2 * acceleration * gap
    if speed > 0.0 and square >= 0.0:
        return 2 * gap / (speed + math.sqrt(square))
    return (math.sqrt(square) - speed) / acceleration if acceleration > 0.0 else math.inf


@inline
def _time_to_meet(a: Record, b: Record, time: float, gap: float) -> float:
    """For balls that fall alike, and so move straight against each other: until `gap` is left."""
    between, relative = centre_at(b, time) - centre_at(a, time), b.path_velocity - a.path_velocity
    apart = dot(between, between) - (a.ball + b.ball + gap) ** 2
    if apart <= 0.0:
        return 0.0
    return _time_to_close(apart / 2, -dot(between, relative), -dot(relative, relative))


@inline
def reach_along(s: Space, pair: Record, normal: complex, time: float) -> tuple[float, float, float]:
    """Closing speed of the centres, its rate of change, and the most that turning can add."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    bend = dot(a.path_acceleration - b.path_acceleration, normal)
    swing = abs(a.path_spin) * s.pieces[pair.a].reach + abs(b.path_spin) * s.pieces[pair.b].reach
    return dot(a.path_velocity - b.path_velocity, normal) + bend * time, bend, swing


@inline
def fastest_approach(a: Record, b: Record, dt: float) -> float:
    """No two points of the bodies close faster than this during the step."""
    gained = length(b.path_acceleration - a.path_acceleration) * dt
    swing: float = abs(a.path_spin) * a.reach + abs(b.path_spin) * b.reach
    return length(b.path_velocity - a.path_velocity) + gained + swing


@helper
def manifold_at(s: Space, pair: Record, time: float, margin: float, lasting: bool) -> Manifold:
    """An impact has no flicker to avoid, so it takes the face that is really hit."""
    bias = tuning.FACE_BIAS if lasting else tuning.TOUCHING
    pose_a, pose_b = pose_at(s.bodies[pair.body_a], time), pose_at(s.bodies[pair.body_b], time)
    a, b = s.pieces[pair.a], s.pieces[pair.b]
    return collide(s.corners, a, pose_a, b, pose_b, margin, bias * pair.size)


@inline
def _moves_only_by_correction(s: Space, index: int, slack: float) -> bool:
    """Paths include the undoing of overlap, which is no velocity and so makes no impact."""
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    speed = length(b.velocity - a.velocity) + length(b.path_acceleration - a.path_acceleration) * dt
    speed += abs(a.spin) * a.reach + abs(b.spin) * b.reach
    return bool(
        speed * dt < slack / 4 and speed < slowest_bounce(s, index, 0.0) and not pair.forced
    )


@helper
def time_of_impact(s: Space, index: int, time: float, eager: bool) -> float:
    """The next moment from `time` on that needs a look at the pair, or infinity.

    Mirtich's conservative advancement: go on by as much as cannot close the gap. Unless `eager`,
    touches that neither bounce nor go deep are passed over.
    """
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    near = tuning.TOUCHING * pair.size
    if a.ball * b.ball and not (a.reach + b.reach) and a.path_acceleration == b.path_acceleration:
        time += _time_to_meet(a, b, time, near / 2)
        if time >= dt:
            return math.inf
    slack = (tuning.SLACK if a.kind != DYNAMIC else tuning.DYNAMIC_SLACK) * pair.size
    slack = min(slack, (s.pieces[pair.a].core + s.pieces[pair.b].core) / 2)
    if (
        a.kind == DYNAMIC
        and not (eager or pair.is_sensor_pair)
        and _moves_only_by_correction(s, index, slack)
    ):
        return math.inf
    fastest = fastest_approach(a, b, dt)
    for _ in range(tuning.TOI_ITERATIONS):
        s.header[0].toi_iterations += 1
        rest = dt - time
        m = manifold_at(s, pair, time, fastest * rest + near, eager)
        speed, bend, swing = reach_along(s, pair, m.normal, time)
        if m.distance > max(0.0, (speed + swing + max(bend, 0.0) * rest / 2) * rest):
            return math.inf
        overshoot = min(tuning.OVERSHOOT * pair.size, slack) if swing or m.distance <= near else 0.0
        if pair.is_sensor_pair:
            if m.distance < -near:
                return time
            advance = _time_to_close(m.distance + 2 * near + overshoot, speed + swing, bend)
        else:
            advance = _time_to_close(
                max(m.distance, 0.0) + max(overshoot, near / 2), speed + swing, bend
            )
            for k in range(m.points):
                point, gap = (m.point_2, m.gap_2) if k else (m.point_1, m.gap_1)
                closing = closing_speed(a, b, point, m.normal, time)
                if gap > near or closing < -near / dt:
                    advance = min(advance, _time_to_close(max(gap, 0.0), closing, bend))
                    continue
                if passes_one_way(s, pair, m.normal, gap, closing):
                    return math.inf
                if eager and max(closing, 0.0) + bend * rest / 2 > 0.0:
                    return time
                flush = smoothed_manifold(s, pair, m, time)
                seam, point = flush.normal != m.normal, flush.point_2 if k else flush.point_1
                closing = closing_speed(a, b, point, flush.normal, time)
                travel = closing * rest
                deep = travel > slack / 4 and (flush.distance if seam else gap) - travel < -slack
                if (
                    deep
                    or closing > slowest_bounce(s, index, bend)
                    or (pair.forced and travel > near)
                ):
                    return time
                if seam:
                    return math.inf
        time += advance
        if time >= dt:
            return math.inf
    return time
