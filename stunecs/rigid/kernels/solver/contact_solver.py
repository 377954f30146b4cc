"""Sequential impulses for contacts: no overlap, Coulomb friction and rolling resistance.

State 0 stands for every immovable body, which is always a pair's first. A kinematic body's motion
enters as a point's `kinematic_speed`. A lane without a contact, or without a second point, has no
`mass` and so takes no impulse.
"""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline
from ....native.bundle import LANES
from ...records import DYNAMIC, STATIC, Record, Space
from .. import tuning
from ..math2d import cross, dot, left_of, times
from ..simd import Lanes, each, how_many, larger, prefetch, smaller, where
from .joint_solver import Softness
from .position_correction import Overlap, separation_at, split_overlap
from .velocities import Velocities, push, read, write


@helper
def prepare_points(s: Space, batches: Array, h: float) -> Overlap:
    """Fill the batches, which know only their pairs and states so far."""
    end = unexplained = deep = 0
    worst = total = 0.0
    for i, batch in enumerate(batches):
        _look_ahead(s, batches, i)
        pair = each(s.pairs, batch.pair)
        a, b = each(s.bodies, pair.body_a), each(s.bodies, pair.body_b)
        if s.header[0].fixtures:
            conveyor = _mix(batch, each(s.materials, pair.a), each(s.materials, pair.b))
        else:  # the bodies' copies are in the cache already
            conveyor = _mix(batch, a, b)
        batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
        batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia
        batch.normal, count, size = pair.normal, pair.count, pair.size
        grounded = where(batch.inverse_mass_a == 0.0, count, 0.0) > 0.0
        batch.grounded = how_many(grounded) > 0
        phase = where(grounded, tuning.STATIC_PHASE, tuning.CONTACT_PHASE)
        batch.first = end
        batch.end = end = end + 1 + (how_many(count > 1.0) > 0)
        for k in range(end - batch.first):
            p, touch = s.points[batch.first + k], each(s.seconds if k else s.firsts, batch.pair)
            present, arm_a, weight = count > float(k), touch.arm_a, 0.0
            _prepare_point(batch, p, present, arm_a, touch.arm_b)
            p.base_separation = where(present, touch.separation, 0.0)
            p.kinematic_speed = 0.0
            p.tangent_speed = conveyor
            p.normal_impulse = where(present, touch.normal_force * h, 0.0)
            p.tangent_impulse = where(present, touch.tangent_force * h, 0.0)
            p.total = p.peak = 0.0
            if batch.rolls:
                p.rolling_impulse = where(present, touch.rolling_torque * h, 0.0)
            if batch.grounded:
                carried = _carried(a, arm_a, s.header[0].dt)
                p.kinematic_speed = where(grounded, -dot(carried, batch.normal), 0.0)
                p.tangent_speed -= where(grounded, cross(batch.normal, carried), 0.0)
                pressing = -dot(b.acceleration, batch.normal) / batch.inverse_mass_b
                weight = where(grounded, pressing, 0.0)
            found = split_overlap(p, weight, size, phase, h)
            unexplained, deep = unexplained + found.unexplained, deep + found.deep
            worst, total = max(worst, found.worst), total + found.total
        if batch.rolls:
            _prepare_rolling(s, batch)
    return Overlap(unexplained, deep, worst, total)


@inline
def _mix(batch: Record, a: Record, b: Record) -> Lanes:
    """Combine two materials, and return the speed of their conveyors."""
    batch.friction = math.sqrt(a.friction * b.friction)
    batch.rolls = how_many(a.rolling_resistance + b.rolling_resistance > 0.0) > 0
    return a.surface_speed + b.surface_speed


@helper
def prepare_tracked_points(s: Space, batches: Array, time: float) -> None:
    """Take in what `track_contacts` has measured. Gaps go on being reckoned from time 0."""
    for batch in batches:
        pair = each(s.pairs, batch.pair)
        touch = each(s.firsts, batch.pair)
        p = s.points[batch.first]
        tracked = pair.tracked > 0.0
        if not how_many(tracked):
            continue
        batch.normal = pair.normal
        _prepare_point(batch, p, pair.count > 0.0, touch.arm_a, touch.arm_b)
        if batch.grounded:
            a, b = each(s.materials, pair.a), each(s.materials, pair.b)
            carried = _carried(each(s.bodies, pair.body_a), touch.arm_a, s.header[0].dt)
            grounded = where(batch.inverse_mass_a == 0.0, pair.count, 0.0) > 0.0
            p.kinematic_speed = where(grounded, -dot(carried, batch.normal), 0.0)
            conveyor = a.surface_speed + b.surface_speed
            p.tangent_speed = conveyor - where(grounded, cross(batch.normal, carried), 0.0)
        reckoned = separation_at(
            each(s.states, batch.a), each(s.states, batch.b), batch.normal, p, time
        )
        p.base_separation += where(tracked, touch.separation + p.hidden - reckoned, 0.0)


@inline
def _look_ahead(s: Space, batches: Array, index: int) -> None:
    """Colouring jumps about in the pairs, where the processor cannot foresee it."""
    if index + 2 * tuning.PREFETCH < len(batches) and len(batches) > tuning.CACHED_BATCHES:
        pairs = batches[index + 2 * tuning.PREFETCH].pair
        prefetch(each(s.pairs, pairs))
        prefetch(each(s.firsts, pairs))
        if batches[max(index - 1, 0)].end - batches[max(index - 1, 0)].first > 1:
            prefetch(each(s.seconds, pairs))
        pair = each(s.pairs, batches[index + tuning.PREFETCH].pair)
        prefetch(each(s.bodies, pair.body_a))
        prefetch(each(s.bodies, pair.body_b))


@inline
def _prepare_point(batch: Record, p: Record, present: Lanes, arm_a: Lanes, arm_b: Lanes) -> None:
    normal, masses = batch.normal, batch.inverse_mass_a + batch.inverse_mass_b
    inertia_a, inertia_b = batch.inverse_inertia_a, batch.inverse_inertia_b
    p.lever_a, p.lever_b = lever_a, lever_b = cross(arm_a, normal), cross(arm_b, normal)
    p.tangent_lever_a, p.tangent_lever_b = tangent_lever_a, tangent_lever_b = (
        dot(arm_a, normal),
        dot(arm_b, normal),
    )
    inverse_mass = masses + inertia_a * lever_a * lever_a + inertia_b * lever_b * lever_b
    inverse_tangent_mass = (
        masses
        + inertia_a * tangent_lever_a * tangent_lever_a
        + inertia_b * tangent_lever_b * tangent_lever_b
    )
    p.mass = where(present, 1.0 / inverse_mass, 0.0)
    p.tangent_mass = where(present, 1.0 / inverse_tangent_mass, 0.0)
    p.coupling = inertia_a * lever_a * tangent_lever_a + inertia_b * lever_b * tangent_lever_b


@inline
def _carried(body: Record, arm: Lanes, dt: float) -> Lanes:
    """The mean velocity of a point of an immovable or kinematic body."""
    return (
        body.path_velocity
        + times(body.path_acceleration, dt / 2)
        + times(left_of(arm), body.path_spin)
    )


@helper
def _prepare_rolling(s: Space, batch: Record) -> None:
    pair = each(s.pairs, batch.pair)
    a, b = each(s.bodies, pair.body_a), each(s.bodies, pair.body_b)
    movable, inverse_mass = a.kind == float(DYNAMIC), a.inverse_inertia + b.inverse_inertia
    radius_a, radius_b = each(s.pieces, pair.a).radius, each(s.pieces, pair.b).radius
    radius = larger(where(movable, radius_a, 0.0), radius_b)
    of_a, of_b = each(s.materials, pair.a), each(s.materials, pair.b)
    resistance = larger(of_a.rolling_resistance, of_b.rolling_resistance)
    batch.rolling = where(inverse_mass > 0.0, resistance * radius, 0.0)
    batch.roll_mass = where(inverse_mass > 0.0, 1.0 / inverse_mass, 0.0)
    batch.kinematic_spin = where(movable, 0.0, -a.path_spin)


@helper
def finish_points(s: Space, batches: Array, h: float, most: float, corrected: bool) -> None:
    """Keep forces of up to `most` for the next step, and mark the bodies that took an impulse."""
    dt = s.header[0].dt
    for i, batch in enumerate(batches):
        _look_ahead(s, batches, i)
        impulse = effort = split = 0.0
        for k in range(batch.end - batch.first):
            p, touch = s.points[batch.first + k], each(s.seconds if k else s.firsts, batch.pair)
            # A shock in the last substep is no force to start the next step with.
            lasting = smaller(
                smaller(p.normal_impulse * (1 / h), p.total * (tuning.STEADY_FORCE / dt)), most
            )
            loaded, share = p.normal_impulse > 0.0, lasting / p.normal_impulse
            touch.normal_force = where(loaded, lasting, 0.0)
            touch.tangent_force = where(loaded, p.tangent_impulse * share, 0.0)
            touch.rolling_torque = where(
                loaded, p.rolling_impulse * share if batch.rolls else 0.0, 0.0
            )
            impulse, effort = impulse + p.total, effort + p.peak
            if corrected:
                split += p.push
            if batch.grounded:
                _keep_out_of_walls(s, batch, p, dt, corrected)
        effort += impulse + split
        for lane in range(LANES):
            pair, pushed = s.pairs[batch.pair[lane]], effort[lane] > 0.0  # type: ignore[index]
            a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
            pair.impulse, pair.pushed = impulse[lane], pushed  # type: ignore[index]
            a.supported |= pushed
            b.supported |= pushed


@helper
def _keep_out_of_walls(s: Space, batch: Record, p: Record, dt: float, corrected: bool) -> None:
    """Contacts are soft, so a great enough weight could press a body through a thin wall."""
    pair, normal = each(s.pairs, batch.pair), batch.normal
    wall, state = each(s.states, batch.a), each(s.states, batch.b)
    deepest = smaller(p.base_separation, p.hidden - tuning.DEEPEST * each(s.pieces, pair.b).core)
    pressed = p.peak + p.total + (p.push if corrected else p.total)
    excess = where(pressed > 0.0, deepest - separation_at(wall, state, normal, p, dt), 0.0)
    excess = where(each(s.bodies, pair.body_a).kind == float(STATIC), excess, 0.0)
    if how_many(excess > 0.0):
        inward = where(excess > 0.0, smaller(dot(state.velocity, normal), 0.0), 0.0)
        state.delta_position += times(normal, larger(excess, 0.0))
        state.velocity -= times(normal, inward)


@inline
def _push(v: Velocities, batch: Record, p: Record, load: Lanes, friction: Lanes) -> Velocities:
    impulse = times(batch.normal, load) + times(left_of(batch.normal), friction)
    turn_a = load * p.lever_a + friction * p.tangent_lever_a
    return push(v, batch, impulse, impulse, turn_a, load * p.lever_b + friction * p.tangent_lever_b)


@inline
def _twist(v: Velocities, batch: Record, roll: Lanes) -> Velocities:
    spin_a = v.spin_a - batch.inverse_inertia_a * roll
    return Velocities(v.velocity_a, v.velocity_b, spin_a, v.spin_b + batch.inverse_inertia_b * roll)


@inline
def _within(value: Lanes, limit: Lanes) -> Lanes:
    return smaller(larger(value, -limit), limit)


@inline
def _solve_point(
    v: Velocities, batch: Record, p: Record, bias: Lanes, mass: Lanes, kept_load: Lanes
) -> Velocities:
    """Correct one point's impulses so that it separates at `-bias`, and does not slide."""
    relative = v.velocity_b - v.velocity_a
    speed = dot(relative, batch.normal) + (v.spin_b * p.lever_b - v.spin_a * p.lever_a)
    slide = cross(batch.normal, relative) + (
        v.spin_b * p.tangent_lever_b - v.spin_a * p.tangent_lever_a
    )
    load = larger(kept_load - mass * (p.kinematic_speed + bias) - mass * speed, 0.0)
    pushed = load - p.normal_impulse
    # Friction sees the sliding that this push has just added by turning the bodies.
    friction = (
        p.tangent_impulse
        - p.tangent_mass * (slide + p.tangent_speed)
        - p.tangent_mass * p.coupling * pushed
    )
    friction = _within(friction, batch.friction * load)
    v = _push(v, batch, p, pushed, friction - p.tangent_impulse)
    p.normal_impulse, p.tangent_impulse = load, friction
    if batch.rolls:
        stop = (v.spin_b - v.spin_a + batch.kinematic_spin) * batch.roll_mass
        roll = _within(p.rolling_impulse - stop, batch.rolling * load)
        v, p.rolling_impulse = _twist(v, batch, roll - p.rolling_impulse), roll
    return v


@helper
def warm_start_points(s: Space, batches: Array, warm_share: float) -> None:
    for batch in batches:
        a, b = each(s.states, batch.a), each(s.states, batch.b)
        v = read(a, b)
        for index in range(batch.first, batch.end):
            p = s.points[index]
            if warm_share < 1.0:
                p.normal_impulse = warm_share * p.normal_impulse
                p.tangent_impulse = warm_share * p.tangent_impulse
            v = _push(v, batch, p, p.normal_impulse, p.tangent_impulse)
            if batch.rolls:
                v = _twist(v, batch, p.rolling_impulse)
        write(a, b, v)


@helper
def solve_points(s: Space, batches: Array, h: float, soft: Softness, static: Softness) -> None:
    """One iteration in which overlap pushes back. `static` is for contacts with the immovable."""
    for batch in batches:
        a, b = each(s.states, batch.a), each(s.states, batch.b)
        v, movable = read(a, b), batch.inverse_mass_a > 0.0
        rate = where(movable, soft.rate, static.rate)
        scale = where(movable, soft.mass_scale, static.mass_scale)
        for index in range(batch.first, batch.end):
            p = s.points[index]
            apart = p.separation > 0.0  # then it may close its gap and no more
            bias, share = p.separation * where(apart, 1 / h, rate), where(apart, 1.0, scale)
            v = _solve_point(v, batch, p, bias, share * p.mass, share * p.normal_impulse)
            p.peak = larger(p.peak, p.normal_impulse)
        write(a, b, v)


@helper
def relax_points(s: Space, batches: Array, time: float, h: float) -> None:
    """One iteration without that push, which must not leave speed behind."""
    for batch in batches:
        a, b = each(s.states, batch.a), each(s.states, batch.b)
        v = read(a, b)
        for index in range(batch.first, batch.end):
            p = s.points[index]
            p.separation = separation_at(a, b, batch.normal, p, time)
            v = _solve_point(
                v, batch, p, larger(p.separation, 0.0) * (1 / h), p.mass, p.normal_impulse
            )
            p.total += p.normal_impulse
        write(a, b, v)
