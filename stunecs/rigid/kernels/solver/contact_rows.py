"""A contact as rows: one for each point's gap, one for friction, and one for rolling resistance."""

import math

from ....kernels import helper, inline
from ...records import (
    DYNAMIC,
    FRICTION,
    NORMAL,
    ROLLING,
    Batch,
    Lanes,
    Pair,
    Pool,
    Row,
    Space,
)
from .. import tuning
from ..collision.contact_events import note_meeting
from ..math2d import cross, dot, left_of, length, rotated, times
from ..simd import each, how_many, larger, smaller, spread, turns_by, where, where_vector, within
from .rows import Jacobian, Velocities, jacobian_of, put_row, read, read_moves, speed_of


@inline
def _along(direction: Lanes, arm_a: Lanes, arm_b: Lanes) -> Jacobian:
    return Jacobian(direction, direction, cross(arm_a, direction), cross(arm_b, direction))


@inline
def load_contacts(s: Space, batch: Batch, first: int) -> None:
    """Lay out a batch's rows from that one on, with the forces that they last had."""
    pair = each(s.pairs, batch.item)
    of_a, of_b = each(s.materials, pair.a), each(s.materials, pair.b)
    batch.first, batch.size, batch.elasticity = first, pair.size, spread(0.0)
    points = 1 + (how_many(pair.count > 1.0) > 0)
    batch.end = first + points + 1
    measure_contacts(s, batch, s.rows, points, False)
    most = _most_lasting_force(s, batch)
    for k in range(points):
        force = smaller(each(s.seconds if k else s.firsts, batch.item).force, most)
        s.rows[first + k].force = where(pair.count > float(k), force, 0.0)
    friction = s.rows[first + points]
    friction.force = within(pair.friction_force, -most, most)
    friction.value = of_a.surface_speed + of_b.surface_speed
    batch.friction = math.sqrt(of_a.friction * of_b.friction)
    static = math.sqrt(of_a.static_friction * of_b.static_friction)
    batch.static_friction = where(static > batch.friction, static, 0.0)
    if how_many(static > batch.friction):
        slip = abs(speed_of(jacobian_of(friction), read(s.states, batch)) + friction.value)
        is_still = slip * s.header[0].dt < tuning.TOUCHING * batch.size
        batch.friction = where(is_still, larger(static, batch.friction), batch.friction)
    resistance = larger(of_a.rolling_resistance, of_b.rolling_resistance)
    if how_many(resistance > 0.0):
        is_movable = each(s.bodies, pair.body_a).kind == float(DYNAMIC)
        radius = where(is_movable, each(s.pieces, pair.a).radius, 0.0)
        batch.rolling = resistance * larger(radius, each(s.pieces, pair.b).radius)
        batch.end += 1
        _put_rolling(s.rows[batch.end - 1])
        s.rows[batch.end - 1].force = pair.rolling_torque


@inline
def _most_lasting_force(s: Space, batch: Batch) -> Lanes:
    """Contacts that jam each other can end with any force, since it cancels and does no work.

    To start from that would push out an overlap with energy that nobody put in.
    """
    island, dt = s.island[0], s.header[0].dt
    return batch.size * (tuning.JAM * island.mass / (dt * dt)) + 2 * island.weight


@inline
def _put_rolling(row: Row) -> None:
    nowhere, one = complex(spread(0.0), 0.0), spread(1.0)
    put_row(row, ROLLING, Jacobian(nowhere, nowhere, one, one), spread(0.0))


@inline
def count_points(s: Space, batch: Batch) -> int:
    return 1 + (s.rows[batch.first + 1].kind == NORMAL)


@inline
def measure_contacts(s: Space, batch: Batch, rows: Pool[Row], points: int, moved: bool) -> None:
    """Put the rows' directions and gaps in `rows`: at the start, or where the bodies have moved."""
    count, friction = each(s.pairs, batch.item).count, rows[batch.first + points]
    for k in range(points):
        point = each(s.seconds if k else s.firsts, batch.item)
        normal, arm_a, arm_b, gap = point.normal, point.arm_a, point.arm_b, point.gap
        if moved:
            normal, arm_a, arm_b, gap = _follow(point, read_moves(s.states, batch))
        j, rubbing = _along(normal, arm_a, arm_b), _along(left_of(normal), arm_a, arm_b)
        if k:
            is_there, none = count > 1.0, complex(spread(0.0), 0.0)
            j = _either(is_there, j, Jacobian(none, none, spread(0.0), spread(0.0)))
            gap = where(is_there, gap, batch.size)
            # Friction at two points of one face acts along one line, so one row serves both.
            is_deeper = is_there & (point.gap < each(s.firsts, batch.item).gap)
            rubbing = _either(is_deeper, rubbing, jacobian_of(friction))
        put_row(rows[batch.first + k], NORMAL, j, gap)
        put_row(friction, FRICTION, rubbing, s.rows[batch.first + points].value)
    if moved and batch.first + points + 1 < batch.end:
        _put_rolling(rows[batch.end - 1])


@inline
def _either(flags: Lanes, one: Jacobian, other: Jacobian) -> Jacobian:
    along = where_vector(flags, one.along, other.along)
    lever_a = where(flags, one.lever_a, other.lever_a)
    return Jacobian(along, along, lever_a, where(flags, one.lever_b, other.lever_b))


@inline
def _follow(point: Lanes, moves: Velocities) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The normal, the arms and the gap of a contact point after its bodies have moved."""
    normal, on_a, radius, curvature = point.normal, point.side > 0.0, point.radius, point.curvature
    turn_a, turn_b = turns_by(moves.spin_a), turns_by(moves.spin_b)
    # The reference carries a point of its surface, and the other the centre of its circle.
    arm_a = point.arm_a - times(normal, point.gap * 0.5 + where(on_a, 0.0, radius))
    arm_b = point.arm_b + times(normal, point.gap * 0.5 + where(on_a, radius, 0.0))
    arm_a, arm_b = rotated(arm_a, turn_a), rotated(arm_b, turn_b)
    centres = point.arm_a - point.arm_b + (moves.velocity_b - moves.velocity_a)
    between, normal = centres + (arm_b - arm_a), rotated(normal, where_vector(on_a, turn_a, turn_b))
    height, aside = dot(between, normal), cross(normal, between)
    # The distance from a circle, in a form that holds for a straight line too.
    slope = complex(1.0 + curvature * height, curvature * aside)
    steepness = length(slope)
    gap = (2.0 * height + curvature * dot(between, between)) / (1.0 + steepness) - radius
    normal = rotated(normal, times(slope, 1.0 / steepness))
    to_point = times(normal, radius + gap * 0.5)
    arm_b = where_vector(on_a, arm_b - to_point, arm_a + to_point - centres)
    return normal, arm_b + centres, arm_b, gap


@helper
def settle_friction(s: Space) -> bool:
    """Give static friction to what has stopped, and sliding friction to what has broken loose.

    Returns whether any has changed.
    """
    island, found = s.island[0], 0
    for batch in s.batches[island.joint_batches : island.batches]:
        if not how_many(batch.static_friction > 0.0):
            continue
        pair, row = each(s.pairs, batch.item), s.rows[batch.first + count_points(s, batch)]
        sliding = math.sqrt(each(s.materials, pair.a).friction * each(s.materials, pair.b).friction)
        slips = (batch.static_friction > 0.0) & (abs(row.impulse) > tuning.STICKING * row.high)
        breaks = slips & (batch.friction > sliding)
        stops = slips & (batch.friction == sliding) & (row.impulse * row.force < 0.0)
        grips = larger(batch.static_friction, batch.friction)
        unbroken = where(stops, grips, where(slips, batch.friction, grips))
        batch.friction = where(breaks, sliding, unbroken)
        batch.static_friction = where(breaks, 0.0, batch.static_friction)
        found += how_many(breaks | stops)
    return found > 0


@inline
def store_contacts(s: Space, batch: Batch, until: float) -> None:
    """Keep the forces for the next substep, credit the impulses, and mark who took one."""
    points, per_second = count_points(s, batch), 1 / (until - s.header[0].now)
    pairs, impulse = each(s.pairs, batch.item), spread(0.0)
    for k in range(points):
        each(s.seconds if k else s.firsts, batch.item).force = s.rows[batch.first + k].force
        impulse += s.rows[batch.first + k].total
    friction = s.rows[batch.first + points]
    pairs.friction_force = friction.force
    if batch.first + points + 1 < batch.end:
        pairs.rolling_torque = s.rows[batch.end - 1].force
    least = s.rows[batch.first].mass * batch.size * (tuning.ROUNDING * tuning.FLUSH * per_second)
    for lane in range(batch.count):
        pair, pushed = s.pairs[batch.item[lane]], abs(impulse[lane]) > least[lane]
        pair.impulse += impulse[lane]
        pair.friction_impulse += friction.total[lane]
        pair.substep_force = impulse[lane] * per_second
        pair.substep_friction, pair.until = friction.total[lane] * per_second, until
        if pushed & ~(pair.pushed | pair.touching):
            _note_landing(s, batch.item[lane])
        pair.pushed |= pushed
        if not batch.inverse_mass_a[lane]:
            pushed = pushed or _would_sink(s, pair, s.rows[batch.first].gap[lane])
        s.members[batch.a[lane]].pushed |= pushed
        s.members[batch.b[lane]].pushed |= pushed


@inline
def _would_sink(s: Space, pair: Pair, gap: float) -> bool:
    """Whether a body that is just leaving the ground would fall back on the integrator's path."""
    header, a, b = s.header[0], s.bodies[pair.body_a], s.bodies[pair.body_b]
    if a.kind == DYNAMIC or not b.supported:
        return False
    sinking = -dot(b.acceleration, pair.normal) * header.lag * header.dt * header.dt
    return sinking > max(gap, tuning.TOUCHING * pair.size)


@inline
def _note_landing(s: Space, index: int) -> None:
    speed = s.firsts[index].approach
    if s.pairs[index].count > 1:
        speed = max(speed, s.seconds[index].approach)
    note_meeting(s, index, speed)
