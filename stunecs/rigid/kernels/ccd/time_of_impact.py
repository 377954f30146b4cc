"""When, along their paths through the step, two pieces first touch."""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..collision.ghost_collisions import flushed
from ..collision.manifold import Manifold, collide
from ..math2d import centre_at, cross, dot, length, pose_at, times, unit


@inline
def closing_speed(a: Record, b: Record, point: complex, normal: complex, time: float) -> float:
    """How fast the two bodies' material at `point` approaches along the normal."""
    relative = b.drift - a.drift + times(b.curve - a.curve, time)
    turning = b.twirl * cross(point - centre_at(b, time), normal)
    turning -= a.twirl * cross(point - centre_at(a, time), normal)
    speed: float = -dot(relative, normal) - turning
    return speed


@inline
def pressing_force(s: Space, index: int) -> float:
    count: int = s.pairs[index].count
    first = s.firsts[index].load if count else 0.0
    return float(first + (s.seconds[index].load if count == 2 else 0.0))


@inline
def slowest_bounce(s: Space, index: int, acceleration: float) -> float:
    """Below this speed a rebound would be pressed back within a step or two: a resting contact."""
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    if a.jammed or b.jammed or a.will_jam or b.will_jam or not (a.restitution or b.restitution):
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
    up = 1j * unit(a.angle) if a.one_way else -1j * unit(b.angle)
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
    between, relative = centre_at(b, time) - centre_at(a, time), b.drift - a.drift
    apart = dot(between, between) - (a.ball + b.ball + gap) ** 2
    if apart <= 0.0:
        return 0.0
    return _time_to_close(apart / 2, -dot(between, relative), -dot(relative, relative))


@inline
def reach_along(s: Space, pair: Record, normal: complex, time: float) -> tuple[float, float, float]:
    """Closing speed of the centres, its rate of change, and the most that turning can add."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    bend = dot(a.curve - b.curve, normal)
    swing = abs(a.twirl) * s.pieces[pair.a].reach + abs(b.twirl) * s.pieces[pair.b].reach
    return dot(a.drift - b.drift, normal) + bend * time, bend, swing


@helper
def manifold_at(s: Space, pair: Record, time: float, margin: float) -> Manifold:
    pose_a, pose_b = pose_at(s.bodies[pair.body_a], time), pose_at(s.bodies[pair.body_b], time)
    a, b = s.pieces[pair.a], s.pieces[pair.b]
    return collide(s.corners, a, pose_a, b, pose_b, margin, tuning.FACE_BIAS * pair.size)


@inline
def _is_only_shoved(s: Space, index: int, slack: float) -> bool:
    """Paths include the undoing of overlap, which is no velocity and so makes no impact."""
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    speed = length(b.velocity - a.velocity) + length(b.curve - a.curve) * dt
    speed += abs(a.spin) * a.reach + abs(b.spin) * b.reach
    return bool(
        speed * dt < slack / 4 and speed < slowest_bounce(s, index, 0.0) and not pair.forced
    )


@helper
def first_touch(s: Space, index: int, time: float, eager: bool) -> float:
    """The next moment from `time` on that needs a look at the pair, or infinity.

    Conservative advancement: stride on by as much as cannot close the gap. Unless `eager`,
    touches that neither bounce nor go deep are passed over.
    """
    pair, dt = s.pairs[index], s.header[0].dt
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    near = tuning.TOUCHING * pair.size
    if a.ball * b.ball and not (a.reach + b.reach) and a.curve == b.curve:
        time += _time_to_meet(a, b, time, near / 2)
        if time >= dt:
            return math.inf
    slack = (tuning.SLACK if a.kind != DYNAMIC else tuning.DYNAMIC_SLACK) * pair.size
    slack = min(slack, (s.pieces[pair.a].core + s.pieces[pair.b].core) / 2)
    if a.kind == DYNAMIC and not (eager or pair.ghost) and _is_only_shoved(s, index, slack):
        return math.inf
    fastest = length(b.drift - a.drift) + length(b.curve - a.curve) * dt
    fastest += abs(a.twirl) * a.reach + abs(b.twirl) * b.reach
    for _ in range(tuning.TOI_ITERATIONS):
        s.header[0].strides += 1
        rest = dt - time
        m = manifold_at(s, pair, time, fastest * rest + near)
        speed, bend, swing = reach_along(s, pair, m.normal, time)
        if m.distance > max(0.0, (speed + swing + max(bend, 0.0) * rest / 2) * rest):
            return math.inf
        overshoot = min(tuning.OVERSHOOT * pair.size, slack) if swing or m.distance <= near else 0.0
        if pair.ghost:
            if m.distance < -near:
                return time
            stride = _time_to_close(m.distance + 2 * near + overshoot, speed + swing, bend)
        else:
            stride = _time_to_close(
                max(m.distance, 0.0) + max(overshoot, near / 2), speed + swing, bend
            )
            for k in range(m.points):
                point, gap = (m.point_2, m.gap_2) if k else (m.point_1, m.gap_1)
                closing = closing_speed(a, b, point, m.normal, time)
                if gap > near or closing < -near / dt:
                    stride = min(stride, _time_to_close(max(gap, 0.0), closing, bend))
                    continue
                if passes_one_way(s, pair, m.normal, gap, closing):
                    return math.inf
                if eager and max(closing, 0.0) + bend * rest / 2 > 0.0:
                    return time
                flush = flushed(s, pair, m, time)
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
        time += stride
        if time >= dt:
            return math.inf
    return time
