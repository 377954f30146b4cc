"""Forces that vary with position, velocity or time, on bodies that touch or are jointed.

Forces are called once for a step, and the solver holds them constant. That is exact for gravity.
Any other force would lag its cause, which feeds or drains an oscillation. This module makes up the
difference, so that a constraint which does nothing changes nothing.
"""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import (
    DYNAMIC,
    FRICTION,
    LIMIT,
    MOTOR,
    NORMAL,
    RIGID,
    Body,
    Columns,
    Forcing,
    Header,
    Member,
    Space,
)
from .. import tuning
from ..math2d import clamp, dot, left_of, length, times
from ..paths import Motion, has_forcing, motion_at
from ..simd import spread, where
from .direct import iterate
from .rows import aim, friction_limit, start_from_forces, tally
from .states import set_responses


@inline
def vector_at(lanes: Array, first: int, row: int) -> complex:
    return complex(lanes[first, row], lanes[first + 1, row])


@helper
def load_forces(s: Space, columns: Columns, index: int, chord: complex) -> complex:
    """Sort out a dynamic body's forces. Returns the acceleration that curves its path."""
    header, body, f = s.header[0], s.bodies[index], s.forcing[index]
    last, last_spin = f.acceleration, f.spin_acceleration
    if f.step != header.step - 1 or f.entity != body.entity:
        s.forcing[index] = s.forcing[0]
        f.entity, last, last_spin = body.entity, times(header.gravity, body.gravity_scale), 0.0
    f.acceleration, f.spin_acceleration = body.acceleration, body.spin_acceleration
    f.factor, f.offset, f.spin_offset, f.jerk, f.spin_jerk = 1 + 0j, 0j, 0.0, 0j, 0.0
    if header.dragged:
        _split_off_drag(header, body, f, columns, chord)
    if header.order > 1:
        f.jerk = times(vector_at(columns.change, 0, body.row), 1 / header.dt)
        f.spin_jerk = columns.change[2, body.row] / header.dt if header.spinning else 0.0
    _follow_change(header, body, f, f.acceleration - last, f.spin_acceleration - last_spin)
    f.step, f.free_centre, f.shifted = header.step, body.centre + chord, False
    f.moment, f.third_moment, f.correction = 0j, 0j, 0j
    f.spin_moment = f.spin_third_moment = 0.0
    return f.acceleration


@inline
def _damps_the_end(header: Header, rate: float) -> bool:
    """Whether the integrator has damped the final velocity, rather than the mean one."""
    return header.order == 1 or (rate * header.dt > tuning.STIFF_DAMPING and header.order < 5)


@inline
def _split_off_drag(
    header: Header, body: Body, f: Forcing, columns: Columns, chord: complex
) -> None:
    """Damping and turning follow the velocity, so a bounce must not find them frozen.

    In flight they become kicks at the two ends of the step. The body's `velocity` is then that
    before the second kick, and `factor` and `offset` give the stored one.
    """
    dt, end, row = header.dt, body.velocity, body.row
    f.damping, f.pull = columns.drag[0, row], vector_at(columns.drag, 1, row)
    f.turning, f.spin_damping = columns.drag[3, row], columns.drag[4, row]
    along = times(chord, 1 / dt)
    mean = along if header.order >= 4 else times(body.start_velocity + end, 0.5)
    drag = f.pull - times(end if _damps_the_end(header, f.damping) else along, f.damping)
    f.acceleration -= drag + times(left_of(mean), f.turning)
    damped_spin = body.spin if _damps_the_end(header, f.spin_damping) else body.path_spin
    f.spin_acceleration += f.spin_damping * damped_spin
    time = (0.5 - header.lag) * dt
    half = complex(1.0, f.turning * time / 2)  # Cayley's form of a rotation
    rotation = times(half * half, 1 / dot(half, half))
    body.velocity = (end - times(drag, time)) * rotation.conjugate()
    f.factor = times(rotation, 1 / (1 + f.damping * time))
    f.offset = end - f.factor * body.velocity


@inline
def _follow_change(header: Header, body: Body, f: Forcing, change: complex, spun: float) -> None:
    """Tell a force that changes smoothly, as with position, from one that the game switches."""
    gyration = math.sqrt(body.inverse_mass / body.inverse_inertia) if body.inverse_inertia else 0.0
    size = length(change) + abs(spun) * gyration
    whole = length(body.acceleration) + abs(body.spin_acceleration) * gyration
    if size <= tuning.ROUNDING * whole:
        size = 0.0
    is_settling = f.jumped and size < f.last_change / 4  # a new force, which then varies smoothly
    f.jumped = size > tuning.SMOOTH_GROWTH * f.usual_change and not is_settling
    is_smooth = size > 0.0 and not f.jumped
    # A held body keeps its lag once it has one, since each switch costs energy.
    f.lagging = is_smooth or (f.lagging and body.supported)
    if is_smooth and header.lag > 0.0:
        # The last step's bounces, had they felt this change, would have left this much less.
        f.energy_error += (dot(change, f.moment) + spun * f.spin_moment) / 2
    f.usual_change, f.last_change = max(min(size, f.last_change), f.usual_change / 2), size


@inline
def _jerk_lead(header: Header) -> float:
    """A jerk j makes the integrator's step shorter than a parabola's by this times j dt."""
    return header.dt * header.dt * (1 / 4 if header.order == 2 else 1 / 12)


@inline
def true_motion(s: Space, body: Body) -> Motion:
    """The velocity and spin now. A bounce that reverses these keeps the energy exactly.

    In flight that is on the parabola through the stored positions.
    """
    header = s.header[0]
    if body.solved or body.asleep or body.kind != DYNAMIC:
        velocity, spin = motion_at(s, body, header.now)
        velocity += body.lead
    else:
        since = header.now - header.dt + header.lag * header.dt
        velocity = body.velocity + times(body.path_acceleration, since)
        spin = body.spin + body.spin_acceleration * since
    if header.order > 1 and has_forcing(s, body):
        f = s.forcing[s.movers[body.mover]]
        weight = header.now * (header.now - header.dt) / 2
        weight += _jerk_lead(header) if body.solved and f.shifted else 0.0
        velocity, spin = velocity + times(f.jerk, weight), spin + f.spin_jerk * weight
    return velocity, spin


@helper
def add_lag(s: Space, is_first: bool) -> None:
    """Give the bodies that the solver takes over their true velocities, if their forces vary.

    A free body's stored velocity lags its true one. If a held body's does too, then each step
    starts by making up for how its force has changed, and holding that constant is Verlet's method.
    """
    island = s.island[0]
    for member in s.members[1 : island.bodies + 1]:
        if has_forcing(s, s.bodies[member.body]):
            island.lagging |= s.forcing[member.body].lagging
            island.jumped |= s.forcing[member.body].jumped
    is_wanted, island.lagging = island.lagging and not island.jumped, False
    for member in s.members[1 : island.bodies + 1]:
        body, f = s.bodies[member.body], s.forcing[member.body]
        member.shifts = is_wanted and has_forcing(s, body) and not body.solved
        if has_forcing(s, body):
            f.shifted = f.shifted if body.solved else member.shifts
            f.lagging |= member.shifts
            island.lagging |= f.shifted
    if is_wanted:
        _find_leads(s, 1.0, is_first)
        if is_first:
            tally(s, False)
        for index in range(1, island.bodies + 1):
            member, state, lead = s.members[index], s.states[index], s.corrections[index]
            member.first_velocity = state.velocity = state.velocity + lead.velocity
            member.first_spin = state.spin = state.spin + lead.spin


@helper
def remove_lag(s: Space, is_last: bool) -> None:
    """The reverse, at the end of the step. It waits in `offset`, or a bounce would reverse it.

    A force that has jumped has no history to start from. Moving the bodies comes to the same.
    """
    island, dt = s.island[0], s.header[0].dt
    for member in s.members[1 : island.bodies + 1]:
        member.shifts = has_forcing(s, s.bodies[member.body])
        member.shifts &= s.forcing[member.body].shifted or not island.lagging
        member.offset, member.spin_offset = 0j, 0.0
    if not (is_last and (island.lagging or island.jumped)):
        return
    _find_leads(s, -1.0, True)
    if island.lagging:
        tally(s, False)
    for index in range(1, island.bodies + 1):
        member, state, lead = s.members[index], s.states[index], s.corrections[index]
        if island.lagging:
            member.offset, member.spin_offset = lead.velocity, lead.spin
        else:
            state.delta_position -= times(lead.velocity, dt)
            state.delta_angle -= lead.spin * dt


@inline
def store_offset(s: Space, member: Member) -> None:
    f = s.forcing[member.body]
    f.factor, f.offset, f.spin_offset = 1 + 0j, member.offset, member.spin_offset


@helper
def _find_leads(s: Space, sign: float, is_held: bool) -> None:
    """Leave in `corrections` what the members gain during the lag, times `sign`."""
    header = s.header[0]
    time, jerked = sign * header.lag * header.dt, -sign * _jerk_lead(header)
    set_responses(s, header.dt, 0.0)
    for index in range(1, s.island[0].bodies + 1):
        member, state, lead = s.members[index], s.states[index], s.corrections[index]
        lead.velocity, lead.spin = 0j, 0.0
        if member.shifts:
            f = s.forcing[member.body]
            net = member.acceleration - times(state.velocity, member.damping)
            lead.velocity = times(net, time * member.response)
            lead.velocity += times(f.jerk, jerked)
            if member.inverse_inertia:
                net_spin = member.spin_acceleration - state.spin * member.spin_damping
                lead.spin = net_spin * time * member.spin_response
                lead.spin += f.spin_jerk * jerked
    if is_held:
        project(s, time)


@helper
def project(s: Space, duration: float) -> None:
    """Add to `corrections` what the constraints give in that time, less what they do not allow."""
    zero = spread(0.0)
    start_from_forces(s, s.corrections, duration)
    for batch in s.batches[: s.island[0].batches]:
        load = zero
        for row in s.rows[batch.first : batch.end]:
            most = spread(math.inf if row.kind == RIGID else 0.0)
            if row.kind <= LIMIT:
                most = where(row.force > 0.0, math.inf, 0.0)
                load += row.force if row.kind == NORMAL else zero
            elif row.kind == MOTOR or row.kind >= FRICTION:
                most = row.most if row.kind == MOTOR else friction_limit(batch, row, load)
            holds = abs(row.force) < tuning.STICKING * most
            low, high = where(holds, -math.inf, row.impulse), where(holds, math.inf, row.impulse)
            aim(row, zero, zero, low, high)
    iterate(s, s.corrections, False, 1)


@inline
def note_bounce(s: Space, body: Body, change: complex, spin_change: float) -> None:
    """Add an impulse to the body's moments in time, which say what its forces have missed."""
    if not has_forcing(s, body):
        return
    header, f = s.header[0], s.forcing[s.movers[body.mover]]
    weight = header.now if header.order == 1 else header.now * (header.dt - header.now)
    rest = 1 - header.now / header.dt
    third = header.dt * rest * (rest * rest - (header.order == 2)) / 6
    f.moment += times(change, weight / body.inverse_mass)
    f.third_moment += times(change, third)
    f.spin_third_moment += spin_change * third
    if body.inverse_inertia:
        f.spin_moment += spin_change * weight / body.inverse_inertia
    header.bounced = True


@helper
def repaying(s: Space) -> float:
    """The restitution at which this bounce takes back the energy errors of earlier ones."""
    island, error, energy = s.island[0], 0.0, 0.0
    for index in range(1, island.bodies + 1):
        member, state = s.members[index], s.states[index]
        if member.inverse_mass:  # by Carnot's theorem, the stop has taken this much
            change, spun = state.velocity - member.first_velocity, state.spin - member.first_spin
            energy += dot(change, change) / member.inverse_mass / 2
            energy += spun * spun / member.inverse_inertia / 2 if spun else 0.0
            error += s.forcing[member.body].energy_error
    kept = island.restitution * island.restitution * energy
    if not (error and kept > 0.0):
        return island.restitution
    repaid = clamp(error, -tuning.MOST_REPAID * kept, tuning.MOST_REPAID * kept)
    for member in s.members[1 : island.bodies + 1]:
        if member.inverse_mass:
            s.forcing[member.body].energy_error *= 1 - repaid / error
    return island.restitution * math.sqrt(1 - repaid / kept)
