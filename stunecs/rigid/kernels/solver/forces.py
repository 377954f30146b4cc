"""Forces that vary with position, velocity or time, on bodies that touch or are jointed.

The solver holds each force constant for a step. That is exact for gravity, but any other force
lags its cause, which feeds or drains an oscillation. This module makes up the difference, so that
a constraint which does nothing changes nothing. docs/solver.md explains each term.
"""

import math

from ....kernels import helper, inline
from ....kernels.elementary import exp
from ...records import DYNAMIC, Columns, Record, Space
from .. import tuning
from ..math2d import centre_at, clamp, dot, left_of, length, times
from .projection import project

CONSTANT, SMOOTH, JUMP = range(3)


@inline
def forcing_of(s: Space, body: Record) -> Record:
    return s.forcing[s.movers[body.mover]]


@inline
def _vector(lanes: Record, first: int, row: int) -> complex:
    return complex(lanes[first, row], lanes[first + 1, row])


@inline
def _rotation(angle: float) -> complex:
    """Cayley's form, as in the Boris scheme: its length is exactly 1."""
    return times(complex(1 - angle * angle / 4, angle), 1 / (1 + angle * angle / 4))


@helper
def load_forces(s: Space, columns: Columns, index: int, chord: complex) -> complex:
    """Sort out a dynamic body's forces. Returns the acceleration that curves its path."""
    header, body, f = s.header[0], s.bodies[index], s.forcing[index]
    path_acceleration: complex = body.acceleration
    f.turning, f.deflection, f.factor, f.offset, f.jerk, f.spin_jerk = 0.0, 0j, 1 + 0j, 0j, 0j, 0.0
    if header.dragged:
        path_acceleration -= _split_off_drag(header, body, f, columns, chord)
    if header.order > 1:
        f.jerk = times(_vector(columns.change, 0, body.row), 1 / header.dt)
        f.spin_jerk = columns.change[2, body.row] / header.dt if header.spinning else 0.0
    if f.step != header.step - 1 or f.entity != body.entity:
        f.entity, f.lagging = body.entity, False
        f.last, f.last_spin = times(header.gravity, body.gravity_scale), 0.0
        f.reaction, f.spin_reaction, f.last_change, f.usual_change = 0j, 0.0, 0.0, 0.0
        f.moment, f.spin_moment, f.energy_error, f.solved = 0j, 0.0, 0.0, False
    if header.dragged and f.solved:
        _damp_reaction(header, body, f, columns)
    else:
        f.held, f.spin_held = 0j, 0.0
    _follow_change(header, body, f, path_acceleration)
    f.step, f.moment, f.spin_moment = header.step, 0j, 0.0
    f.third_moment, f.spin_third_moment, f.correction, f.solved = 0j, 0.0, 0j, False
    f.spin_offset = 0.0
    return path_acceleration


@inline
def _split_off_drag(
    header: Record, body: Record, f: Record, columns: Columns, chord: complex
) -> complex:
    """Damping and turning follow the velocity, so a bounce must not find them frozen.

    They become kicks at the ends of the step. `velocity` is then that before the second kick,
    and `factor` and `offset` give the stored one. Returns their mean acceleration.
    """
    dt, rate, end = header.dt, columns.drag[0, body.row], body.velocity
    mean = times(chord, 1 / dt) if header.order >= 4 else times(body.start_velocity + end, 0.5)
    damped = end if header.order == 1 or rate * dt > tuning.STIFF_DAMPING else mean
    damping = _vector(columns.drag, 1, body.row) - times(damped, rate)
    f.turning = columns.drag[3, body.row]
    f.deflection = times(left_of(mean), f.turning)
    time = (0.5 - header.lag) * dt
    rotation = _rotation(f.turning * time)
    body.velocity = (end - times(damping, time)) * rotation.conjugate()
    f.factor = times(rotation, 1 / (1 + rate * time))
    f.offset = end - f.factor * body.velocity
    acceleration: complex = damping + f.deflection
    return acceleration


@inline
def _damp_reaction(header: Record, body: Record, f: Record, columns: Columns) -> None:
    """Turn the constraints' last acceleration into the damping of the velocity that it adds.

    The integrator has damped the free velocity, which a held body never has.
    """
    f.held = times(f.held, -_damped_share(header, columns.drag[0, body.row]))
    f.spin_held *= -_damped_share(header, columns.drag[4, body.row])


@helper
def _damped_share(header: Record, rate: float) -> float:
    """What the integrator's damping takes from a constant acceleration. `"adaptive"` is exact."""
    z: float = rate * header.dt
    if header.order == 1 or (z > tuning.STIFF_DAMPING and header.order < 5):
        return z / (1 + z)
    if z > tuning.STIFF_DAMPING:
        return 1 - (1 - exp(-z)) / z
    return z / 2 if header.order == 2 else z / 2 * (1 - z / 3 * (1 - z / 4))


@inline
def _follow_change(header: Record, body: Record, f: Record, acceleration: complex) -> None:
    """Tell a force that changes smoothly, as with position, from one that the game switches."""
    spin = body.spin_acceleration
    gyration = math.sqrt(body.inverse_mass / body.inverse_inertia) if body.inverse_inertia else 0.0
    change = length(acceleration - f.last) + abs(spin - f.last_spin) * gyration
    if change <= tuning.ROUNDING * (length(acceleration) + abs(spin) * gyration):
        f.variation, change = CONSTANT, 0.0
    else:
        f.variation = SMOOTH if change <= tuning.SMOOTH_GROWTH * f.usual_change else JUMP
    if f.variation == SMOOTH and header.lag > 0.0:
        # The last step's bounces, had they felt this change, would have left this much less.
        work = dot(acceleration - f.last, f.moment)
        f.energy_error += (work + (spin - f.last_spin) * f.spin_moment) / 2
    f.usual_change = max(min(change, f.last_change), tuning.FADING * f.usual_change)
    f.last, f.last_spin, f.last_change = acceleration, spin, change


@inline
def note_bounce(s: Space, body: Record, state: Record) -> None:
    """Add the state's impulse to the body's moment in time, which says what the force missed."""
    header, f = s.header[0], forcing_of(s, body)
    weight = header.now if header.order == 1 else header.now * (header.dt - header.now)
    f.moment += times(state.velocity, weight / state.inverse_mass)
    rest = 1 - header.now / header.dt
    third = header.dt * rest * (rest * rest - (header.order == 2)) / 6
    f.third_moment += times(state.velocity, third)
    f.spin_third_moment += state.spin * third
    if state.inverse_inertia:
        f.spin_moment += state.spin * weight / state.inverse_inertia
    header.bounced = True


@helper
def repaying(s: Space, count: int, restitution: float, energy: float) -> float:
    """The restitution at which a bounce of that `energy` takes back earlier bounces' errors."""
    error = 0.0
    for member in s.members[1 : count + 1]:
        error += s.forcing[member.body].energy_error
    kept = restitution * restitution * energy
    if not (error and kept > 0.0):
        return restitution
    repaid = clamp(error, -tuning.MOST_REPAID * kept, tuning.MOST_REPAID * kept)
    for member in s.members[1 : count + 1]:
        s.forcing[member.body].energy_error *= 1 - repaid / error
    return restitution * math.sqrt(1 - repaid / kept)


@helper
def write_deviations(s: Space, columns: Columns) -> bool:
    """Twice each body's mean distance from its free path, and twice the mean of its rate.

    Returns whether any body has left its path.
    """
    header, strayed = s.header[0], False
    dt, deviation = header.dt, columns.deviation
    for index in s.movers[: header.movers]:
        body, f = s.bodies[index], s.forcing[index]
        if not (body.kind == DYNAMIC and body.changed and body.loaded_step == header.step):
            continue
        row, strayed = body.row, True
        shift, turned = centre_at(body, dt) - f.free_centre, body.angle + body.path_spin * dt
        turned = turned - columns.pose[2, row] if body.inverse_inertia else 0.0
        mean = shift - times(f.moment, body.inverse_mass / dt)
        deviation[0, row], deviation[1, row] = mean.real, mean.imag
        deviation[2, row] = turned - f.spin_moment * body.inverse_inertia / dt
        deviation[3, row], deviation[4, row] = 2 * shift.real / dt, 2 * shift.imag / dt
        deviation[5, row], deviation[8, row] = 2 * turned / dt, f.spin_third_moment
        deviation[6, row], deviation[7, row] = f.third_moment.real, f.third_moment.imag
    return strayed


@helper
def finish_forces(s: Space, columns: Columns, corrected: bool) -> None:
    """Give each body its second kick. If `corrected`, `columns.change` adds to that."""
    header = s.header[0]
    for index in s.movers[: header.movers]:
        body, f = s.bodies[index], s.forcing[index]
        if body.kind != DYNAMIC or body.loaded_step != header.step:
            continue
        if not f.solved:
            f.reaction, f.spin_reaction, f.lagging = 0j, 0.0, False
        if body.changed:
            body.velocity = f.factor * body.velocity + f.offset
            body.spin += f.spin_offset
        else:
            body.velocity = _vector(columns.velocity, 0, body.row)
    if corrected:
        _correct(s, columns, False)
        if header.bounced:
            _correct(s, columns, True)


@helper
def _correct(s: Space, columns: Columns, moving: bool) -> None:
    """Add as much of the change in velocity, or in pose, as the constraints let through."""
    header, lane = s.header[0], 3 * moving
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        share = s.corrections[body.mover + 1]
        share.velocity = _vector(columns.change, lane, body.row)
        share.spin = columns.change[lane + 2, body.row] if header.spinning else 0.0
        if not moving:
            s.forcing[index].correction = share.velocity
    if header.contacts or header.joints_used:
        for island in s.islands[1 : header.movers + 1]:
            if island.real:
                project(s, island)
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        share = s.corrections[body.mover + 1]
        if body.kind != DYNAMIC or body.loaded_step != header.step:
            continue
        if moving:
            body.centre, body.angle = body.centre + share.velocity, body.angle + share.spin
        else:
            body.velocity += share.velocity if body.changed else 0j
            body.spin += share.spin


@helper
def variation_of(s: Space, island: Record) -> int:
    """An island that has met a smooth force keeps its lag, since each switch costs energy."""
    variation = CONSTANT
    for member in s.members[: island.bodies]:
        f = s.forcing[member.body]
        variation = max(variation, f.variation, SMOOTH if f.lagging else CONSTANT)
        member.acceleration += f.held - f.deflection  # the substeps turn the velocity instead
        member.spin_acceleration += f.spin_held
    return variation


@inline
def _chord_share(header: Record) -> float:
    """A jerk j makes the integrator's step shorter by this share of j dt³."""
    return 1 / 4 if header.order == 2 else 1 / 12


@inline
def jerk_weight(header: Record, f: Record) -> float:
    """The true velocity now has this much of the jerk, beyond what a parabola gives."""
    lead = _chord_share(header) * header.dt**2 if f.solved and f.lagging else 0.0
    return float(header.now * (header.now - header.dt) / 2 + lead)


@helper
def add_lag(s: Space, island: Record, lag: float) -> None:
    """Turn the integrator's velocities into the substeps', which lag by `lag` steps less."""
    header = s.header[0]
    time, lead = lag * header.dt, -_chord_share(header) * header.dt * header.dt
    for member in s.members[: island.bodies]:
        f, state = s.forcing[member.body], s.states[member.state]
        state.velocity += times(member.acceleration + f.reaction, time) + times(f.jerk, lead)
        state.spin += (member.spin_acceleration + f.spin_reaction) * time + f.spin_jerk * lead
        member.first_velocity, member.first_spin = state.velocity, state.spin


@helper
def remove_lag(s: Space, island: Record, lag: float, variation: int) -> None:
    """The reverse, by the acceleration that the constraints have let through.

    It is left in `offset` until the impacts are over, so that a bounce does not reverse it.
    A force that has jumped has no history to start from. Moving the bodies comes to the same.
    """
    header = s.header[0]
    dt, members = header.dt, s.members[: island.bodies]
    lead = -_chord_share(header) * dt * dt
    if variation != CONSTANT or header.dragged:
        lasting = _lasting_share(s, island)
        for member in members:
            f = s.forcing[member.body]
            state = s.states[member.state]
            share = s.corrections[member.state]
            free = times(member.acceleration + f.deflection, dt)
            free_spin = member.spin_acceleration * dt
            held = times(state.velocity - member.first_velocity - free, lasting)
            spin_held = (state.spin - member.first_spin - free_spin) * lasting
            share.velocity = times(free + held, lag) + times(f.jerk, lead)
            share.spin = (free_spin + spin_held) * lag + f.spin_jerk * lead
            f.held, f.spin_held = times(held, 1 / dt), spin_held / dt
    if variation != CONSTANT:
        project(s, island)
    stray = _stray_reaction(s, island) if variation == SMOOTH else 0j
    for member in members:
        f = s.forcing[member.body]
        state = s.states[member.state]
        share = s.corrections[member.state]
        body = s.bodies[member.body]
        f.solved = body.supported or body.first_joint != 0
        f.reaction, f.spin_reaction = -member.acceleration, -member.spin_acceleration
        if f.solved:
            f.factor, f.offset = 1 + 0j, 0j
        if variation == CONSTANT or not f.solved:
            continue
        f.reaction += times(share.velocity - times(f.jerk, lead), 1 / (lag * dt))
        f.spin_reaction += (share.spin - f.spin_jerk * lead) / (lag * dt)
        if variation == SMOOTH:
            f.lagging, f.offset, f.spin_offset = True, -share.velocity, -share.spin
            f.offset -= times(stray, lag * dt)
        else:
            state.delta_position += times(share.velocity, dt)
            state.delta_angle += share.spin * dt


@inline
def _lasting_share(s: Space, island: Record) -> float:
    """Of the constraints' impulses. What is far more than the forces can explain was a shock."""
    dt, applied, answered = s.header[0].dt, 0.0, 0.0
    for member in s.members[: island.bodies]:
        state = s.states[member.state]
        free = times(member.acceleration + s.forcing[member.body].deflection, dt)
        rest = state.velocity - member.first_velocity - free
        free_spin = member.spin_acceleration * dt
        applied += dot(free, free) / state.inverse_mass
        answered += dot(rest, rest) / state.inverse_mass
        if state.inverse_inertia:
            spun = state.spin - member.first_spin - free_spin
            applied += free_spin * free_spin / state.inverse_inertia
            answered += spun * spun / state.inverse_inertia
    return (
        math.sqrt(tuning.SHOCK_ENERGY * applied / answered)
        if answered > tuning.SHOCK_ENERGY * applied
        else 1.0
    )


@inline
def _stray_reaction(s: Space, island: Record) -> complex:
    """The mean of a free island's last reactions, which is 0 unless a partner has left since."""
    total, mass = 0j, 0.0
    for member in s.members[: island.bodies]:
        body = s.bodies[member.body]
        if body.supported or body.first_joint:
            total += times(s.forcing[member.body].reaction, 1 / body.inverse_mass)
            mass += 1 / body.inverse_mass
    return 0j if island.supports or not mass or is_turning(s, island) else times(total, 1 / mass)


@helper
def is_turning(s: Space, island: Record) -> bool:
    turning = False
    for member in s.members[: island.bodies]:
        turning |= s.forcing[member.body].turning != 0.0
    return turning


@helper
def turn_velocities(s: Space, island: Record, h: float, before: bool) -> None:
    """The explicit half of Boris's rotation before a substep's impulses, or the implicit after."""
    for member in s.members[: island.bodies]:
        state, half = s.states[member.state], s.forcing[member.body].turning * h / 2
        state.velocity += times(left_of(state.velocity), half)
        if not before:
            state.velocity = times(state.velocity, 1 / (1 + half * half))
