"""The members' states: read from their bodies, kicked by forces, and written back as paths."""

import math

from ....kernels import helper, inline
from ....kernels.elementary import exp
from ...records import DYNAMIC, Body, Member, Space, State
from .. import tuning
from ..collision.broad_phase import update_bounds
from ..math2d import dot, highest, length, lowest, times
from ..paths import centre_at, has_forcing, motion_at, redirect
from .rows import load_masses, weigh


@helper
def load_states(s: Space) -> None:
    """Start each member as it is now, and take the island's measure."""
    header, island = s.header[0], s.island[0]
    mass, weight, smallest = 0.0, 0.0, math.inf
    low, high, size = complex(math.inf, math.inf), complex(-math.inf, -math.inf), 0.0
    for ground in (s.states[0], s.corrections[0]):  # a runaway may have left it not finite
        ground.velocity = ground.delta_position = 0j
        ground.spin = ground.delta_angle = 0.0
    for index in range(1, island.bodies + 1):
        member, state = s.members[index], s.states[index]
        body = s.bodies[member.body]
        member.first_velocity, member.first_spin = motion_at(s, body, header.now)
        state.velocity, state.spin = member.first_velocity, member.first_spin
        state.delta_position, state.delta_angle = 0j, 0.0
        state.inverse_mass = member.inverse_mass = body.inverse_mass
        state.inverse_inertia = member.inverse_inertia = body.inverse_inertia
        member.acceleration, member.spin_acceleration = body.acceleration, body.spin_acceleration
        member.damping = member.spin_damping = member.turning = 0.0
        member.pushed = False
        if body.kind != DYNAMIC:
            member.acceleration, member.spin_acceleration = body.path_acceleration, 0.0
            continue
        if header.dragged and has_forcing(s, body):
            forcing = s.forcing[member.body]
            member.acceleration = forcing.acceleration + forcing.pull
            member.spin_acceleration, member.turning = forcing.spin_acceleration, forcing.turning
            member.damping, member.spin_damping = forcing.damping, forcing.spin_damping
        own = 1 / body.inverse_mass
        centre = centre_at(body, header.now) if header.now else body.centre
        mass, weight = mass + own, weight + own * length(body.acceleration)
        low = lowest(low, centre)
        high = highest(high, centre)
        size, smallest = max(size, body.size, body.reach), min(smallest, body.size)
    width, height = high.real - low.real + 2 * size, high.imag - low.imag + 2 * size
    island.mass, island.weight, island.extent = mass, weight, max(width, height) / 2
    island.size, island.slenderness = smallest, max(width, height) / min(width, height)


@inline
def _undamped_share(rate: float, duration: float) -> float:
    """What damping leaves of the velocity that a steady force gives in that time."""
    z = rate * duration
    return (1 - exp(-z)) / z if z > tuning.TOUCHING else 1 - z / 2


@helper
def set_responses(s: Space, duration: float, quivering: float) -> None:
    """Give each state its response to an impulse that is spread over that time.

    Damping lowers it. So does a vibration under tension that a substep of `quivering` is too long
    to follow: the body is given the inertia at which the substep is stable.
    """
    has_changed = False
    for index in range(1, s.island[0].bodies + 1):
        member, state = s.members[index], s.states[index]
        sliding = max(1.0, member.stiffness * member.inverse_mass * quivering * quivering)
        turning = max(1.0, member.spin_stiffness * member.inverse_inertia * quivering * quivering)
        if member.damping + member.spin_damping:
            sliding /= _undamped_share(member.damping, duration)
            turning /= _undamped_share(member.spin_damping, duration)
        member.response, member.spin_response = 1 / sliding, 1 / turning
        sliding = member.inverse_mass * member.response
        turning = member.inverse_inertia * member.spin_response
        has_changed |= sliding != state.inverse_mass or turning != state.inverse_inertia
        state.inverse_mass, state.inverse_inertia = sliding, turning
    if has_changed:
        for batch in s.batches[: s.island[0].batches]:
            load_masses(s, batch)
            weigh(s, batch)


@inline
def kick(member: Member, state: State, duration: float) -> None:
    """Add what the forces and the damping give in that time."""
    sliding, turning = duration * member.response, duration * member.spin_response
    state.velocity += times(member.acceleration - times(state.velocity, member.damping), sliding)
    state.spin += (member.spin_acceleration - state.spin * member.spin_damping) * turning


@inline
def lead_in_flight(s: Space, duration: float) -> complex:
    """What an island that nothing holds must add to its velocity to fall as a free body does."""
    header, island, momentum = s.header[0], s.island[0], 0j
    if island.supports or island.lagging or island.jumped:
        return 0j
    for index in range(1, island.bodies + 1):
        member = s.members[index]
        momentum += times(s.states[index].velocity - member.first_velocity, 1 / member.inverse_mass)
    # Short steps that are soft have a lag of their own.
    lag = header.lag * header.dt - (0.0 if island.exact else duration / island.steps / 2)
    return times(momentum, lag / (island.mass * duration))


@inline
def store_path(
    s: Space, body: Body, member: Member, state: State, until: float, lead: complex
) -> None:
    """Make the substep's result the body's path until then."""
    now = s.header[0].now
    per_second = 1 / (until - now)
    mean = times(state.delta_position, per_second)
    # A shock changes the velocity in one half of the substep only, and does not curve the path.
    early, late = mean - member.first_velocity, state.velocity - mean
    bend = early if dot(early, early) < dot(late, late) else late
    bend = bend if dot(early, late) > 0.0 else 0j
    acceleration = times(bend, 2 * per_second)
    redirect(body, now, mean - bend + lead, acceleration, state.delta_angle * per_second)
    body.velocity, body.spin, body.lead = state.velocity, state.spin, lead
    body.gain = times(state.velocity - member.first_velocity, per_second)
    body.spin_gain = (state.spin - member.first_spin) * per_second
    body.due, body.active_step = until, s.header[0].step
    body.solved, body.deflected, body.held = True, False, False
    if math.isfinite(dot(mean, mean) + state.delta_angle):
        update_bounds(s, body, now)
