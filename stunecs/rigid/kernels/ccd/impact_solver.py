"""One impact: the impulses at its hits and through their joints, and the new paths."""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, JOINTS_PER_IMPACT, Record, Space
from .. import tuning
from ..collision.broad_phase import note_meeting
from ..math2d import centre_at, clamp, cross, dot, left_of, redirect, times, true_velocity
from ..solver.forces import forcing_of, jerk_weight, note_bounce, repaying
from ..solver.sleep import wake
from ..solver.velocities import apply_impulse
from .impact_joints import (
    finish_impact_joints,
    joint_energy,
    prepare_impact_joints,
    scale_joint_impulses,
    solve_impact_joints,
)


@helper
def _add_state(s: Space, index: int, count: int, time: float) -> int:
    """States hold the change of velocity here, so they start at rest."""
    body = s.bodies[index]
    if body.kind != DYNAMIC or body.state:
        return count
    wake(s.header[0], s.bodies, index)
    count += 1
    state = s.states[count]
    body.state, s.members[count].body = count, index
    state.velocity, state.spin = 0j, 0.0
    state.delta_position = centre_at(body, time) - body.centre
    state.delta_angle = body.path_spin * time
    state.inverse_mass, state.inverse_inertia = body.inverse_mass, body.inverse_inertia
    return count


@inline
def gather_cluster(s: Space, hits: Array, time: float) -> tuple[int, int]:
    """Collect the bodies hit and those jointed to them, nearest first.

    Returns their count, and that of the joints' batches.
    """
    count = 0
    for hit in hits:
        pair = s.pairs[hit.pair]
        count = _add_state(s, pair.body_b, _add_state(s, pair.body_a, count, time), time)
    joints = visited = first = last = 0
    while visited < count:
        visited += 1
        own = s.members[visited].body
        index = s.bodies[own].first_joint
        while index and joints < JOINTS_PER_IMPACT:
            joint = s.joints[index]
            if not joint.gathered:
                if last:
                    s.joints[last].next = index
                joint.gathered, joint.next = True, 0
                first, last, joints = first or index, index, joints + 1
                count = _add_state(s, joint.body_a + joint.body_b - own, count, time)
            index = joint.next_a if joint.body_a == own else joint.next_b
    return count, prepare_impact_joints(s, first) if first else 0


@inline
def _true_motion(s: Space, body: Record) -> tuple[complex, float]:
    """The velocity and spin now. A bounce that reverses these keeps the energy exactly."""
    header = s.header[0]
    time, dt = header.now, header.dt
    velocity, spin = true_velocity(body, time, dt), body.spin
    if header.bouncing and body.kind == DYNAMIC and body.loaded_step == header.step:
        since = time - dt + body.lag * dt
        if body.first_joint:  # its path is straight, and its joints do no work
            velocity += times(body.acceleration, since)
        if body.first_joint or not body.supported:
            spin += body.spin_acceleration * since
        if header.order > 1:
            f = forcing_of(s, body)
            weight = jerk_weight(header, f)
            velocity, spin = velocity + times(f.jerk, weight), spin + f.spin_jerk * weight
    return velocity, spin


@inline
def _motion(s: Space, body: Record) -> tuple[complex, float]:
    """The velocity and spin that an impact changes.

    A jointed body goes by its path, which the solver has made to end with the joints whole.
    """
    if body.first_joint and body.kind == DYNAMIC:
        return body.path_velocity + times(body.path_acceleration, s.header[0].now), body.path_spin
    return _true_motion(s, body)


@helper
def _solve_direction(
    s: Space, pair: Record, point: complex, along: complex,
    bias: float, total: float, low: float, high: float,
) -> float:  # fmt: skip
    """Add the impulse that stops the motion along a direction, and return the new total."""
    a, b, time = s.bodies[pair.body_a], s.bodies[pair.body_b], s.header[0].now
    state_a, state_b = s.states[a.state], s.states[b.state]
    lever_a = cross(point - centre_at(a, time), along)
    lever_b = cross(point - centre_at(b, time), along)
    (velocity_a, spin_a), (velocity_b, spin_b) = _motion(s, a), _motion(s, b)
    speed = dot(velocity_b - velocity_a + (state_b.velocity - state_a.velocity), along)
    speed += (spin_b + state_b.spin) * lever_b - (spin_a + state_a.spin) * lever_a
    inverse_mass = a.inverse_mass + b.inverse_mass
    inverse_mass += a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    impulse = clamp(total - (speed + bias) / inverse_mass, low, high)
    apply_impulse(state_a, state_b, along, lever_a, lever_b, impulse - total)
    return impulse


@inline
def _stop(s: Space, hits: Array, joints: int) -> None:
    """Find the impulses that just stop the approach."""
    for _ in range(tuning.IMPACT_ITERATIONS if joints or len(hits) > 1 or hits[0].flat else 1):
        change = total = 0.0
        for hit in hits:
            pair, first, second = s.pairs[hit.pair], hit.first, hit.second
            hit.first = _solve_direction(s, pair, hit.point, hit.normal, 0.0, first, 0.0, math.inf)
            if hit.flat:
                point = hit.other_point
                hit.second = _solve_direction(
                    s, pair, point, hit.normal, 0.0, second, 0.0, math.inf
                )
            change += abs(hit.first - first) + abs(hit.second - second)
            total += hit.first + hit.second
        solve_impact_joints(s, s.joint_batches[:joints])
        if change <= tuning.CONVERGED * total:
            break
    for hit in hits:  # two impulses along one normal act as one between them
        if hit.second:
            hit.first += hit.second
            hit.point += times(hit.other_point - hit.point, hit.second / hit.first)


@inline
def _conveyor(s: Space, pair: Record) -> float:
    return float(s.materials[pair.a].surface_speed + s.materials[pair.b].surface_speed)


@helper
def _best_factor(
    s: Space, hits: Array, count: int, joints: int, of_paths: bool
) -> tuple[float, float]:
    """The factor on the impulses with which they take out the most energy, and that energy.

    With x times them it changes by x work + x² own / 2. That is least at x = -work / own, which
    is 1 if the iterations have converged, and is back to zero at twice that.
    """
    time, dt, work, own = s.header[0].now, s.header[0].dt, 0.0, 0.0
    for i in range(1, count + 1):
        body, state = s.bodies[s.members[i].body], s.states[i]
        momentum = times(state.velocity, 1 / state.inverse_mass)
        turning = state.spin / state.inverse_inertia if state.spin else 0.0
        velocity, spin = _motion(s, body) if of_paths else _true_motion(s, body)
        work += dot(momentum, velocity) + turning * spin
        own += dot(momentum, state.velocity) + turning * state.spin
    for hit in hits:  # what a conveyor or a kinematic body puts in does not count
        a = s.bodies[s.pairs[hit.pair].body_a]
        work += hit.tangent_impulse * _conveyor(s, s.pairs[hit.pair])
        if a.kind != DYNAMIC:
            swing = times(left_of(hit.point - centre_at(a, time)), a.spin)
            work -= dot(
                true_velocity(a, time, dt) + swing,
                hit.normal * complex(hit.first, hit.tangent_impulse),
            )
    linear, quadratic = joint_energy(s, s.joint_batches[:joints])
    work, own = work + linear, own + quadratic
    return (-work / own, work * work / (2 * own)) if own else (1.0, 0.0)


@inline
def _solve_friction(s: Space, hits: Array, joints: int) -> None:
    for _ in range(tuning.IMPACT_ITERATIONS // 4 if joints or len(hits) > 1 else 1):
        for hit in hits:
            pair = s.pairs[hit.pair]
            a, b, along = s.materials[pair.a], s.materials[pair.b], left_of(hit.normal)
            limit = math.sqrt(a.friction * b.friction) * hit.first
            if limit:
                conveyor = _conveyor(s, pair)
                hit.tangent_impulse = _solve_direction(
                    s, pair, hit.point, along, conveyor, hit.tangent_impulse, -limit, limit
                )
                solve_impact_joints(s, s.joint_batches[:joints])


@inline
def _is_first_of_its_bodies(s: Space, hits: Array, place: int) -> bool:
    """Two bodies that meet with several pieces at once have one bounce."""
    own, is_first = s.pairs[hits[place].pair], True
    for hit in hits[:place]:
        pair = s.pairs[hit.pair]
        shares_a = own.body_a in (pair.body_a, pair.body_b)
        is_first &= not (hit.first and shares_a and own.body_b in (pair.body_a, pair.body_b))
    return is_first


@helper
def solve_impact(s: Space, pairs: int, restitution: float) -> int:
    """Resolve that many `hits`, and redirect the bodies. They are the first `result` of `members`.

    Poisson's hypothesis: find the impulses that just stop the approach, then add
    `restitution` times as much. Friction comes after, so neither part can add energy.
    """
    header = s.header[0]
    hits, time = s.hits[:pairs], header.now
    header.bouncing = restitution > 0.0
    if not restitution:
        # They stay together, so what the forces add in the rest of the step is stopped too.
        pair = s.pairs[hits[0].pair]
        for body in (s.bodies[pair.body_a], s.bodies[pair.body_b]):
            if body.kind == DYNAMIC and not body.first_joint:
                redirect(body, time, body.velocity, 0j, body.path_spin)
    count, joints = gather_cluster(s, hits, time)
    states = s.states[1 : count + 1]

    _stop(s, hits, joints)
    factor, widest = 1 + restitution, 2.0
    if restitution and (pairs > 1 or joints or header.forced):
        best, energy = _best_factor(s, hits, count, joints, False)
        if header.forced:
            factor = 1 + repaying(s, count, restitution, energy)
            widest = max(widest, factor)
        factor *= max(best, 0.0)
        if joints:  # their paths must part, and not much faster than they met
            factor = clamp(factor, 1.0, tuning.MOST_JOINTED_FACTOR)
    if joints and s.bodies[s.pairs[hits[0].pair].body_b].impacts > 1:
        # Joints may forbid the parting. Each further try would then add energy to the paths.
        factor = clamp(2 * _best_factor(s, hits, count, joints, True)[0], 0.0, factor)
    for state in states:
        state.velocity, state.spin = times(state.velocity, factor), state.spin * factor
    scale_joint_impulses(s, s.joint_batches[:joints], factor)
    for place, hit in enumerate(hits):
        pair, hit.first = s.pairs[hit.pair], hit.first * factor
        pair.forced = False
        if hit.first or not place:
            if not pair.hit:
                pair.met, pair.point = time, hit.point
                note_meeting(s, hit.pair, hit.closing)
            pair.hit, pair.normal, pair.impulse = True, hit.normal, pair.impulse + hit.first
            pair.bounces += restitution > 0.0 and _is_first_of_its_bodies(s, hits, place)
    _solve_friction(s, hits, joints)
    # What turns a jointed body's path aside can be too much for its velocity at the step's end.
    share = 1.0
    if joints:
        share = clamp(widest * _best_factor(s, hits, count, joints, False)[0], 0.0, 1.0)

    finish_impact_joints(s, s.joint_batches[:joints])
    for i in range(1, count + 1):
        body, state = s.bodies[s.members[i].body], s.states[i]
        body.velocity += times(state.velocity, share)
        body.spin += state.spin * share
        body.state = 0
        if restitution and header.forced and body.loaded_step == header.step:
            note_bounce(s, body, state)
        # Adding to the path keeps the energy. But a path that differs a little from the true
        # velocity may then still approach, so after another try it is replaced.
        if body.first_joint or (restitution and header.forced and body.impacts < 2):
            velocity = body.path_velocity + times(body.path_acceleration, time) + state.velocity
            spin = body.path_spin + state.spin
        else:
            velocity, spin = _true_motion(s, body)
        redirect(body, time, velocity, body.path_acceleration, spin)
    return count
