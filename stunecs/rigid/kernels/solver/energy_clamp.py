"""Takes back the energy that an island with joints has gained from nowhere.

A limb that whirls through a step, or a linkage that jams, is more than the substeps can follow.
Left alone, the error would throw a rag doll across the room.
"""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..math2d import cross, dot, left_of, times


@helper
def energy_less_work(members: Array, states: Array) -> float:
    """The kinetic energy, less the work that the forces have done in this step."""
    energy = 0.0
    for member in members:
        state = states[member.state]
        moving = dot(state.velocity, state.velocity) / 2 - dot(
            member.acceleration, state.delta_position
        )
        energy += moving / state.inverse_mass
        if state.inverse_inertia:
            turning = state.spin * state.spin / 2 - member.spin_acceleration * state.delta_angle
            energy += turning / state.inverse_inertia
    return energy


@inline
def _drives(body: Record) -> bool:
    return bool(
        body.surface_speed or (body.kind != DYNAMIC and (body.path_velocity or body.path_spin))
    )


@inline
def _is_driven(s: Space, island: Record) -> bool:
    """Whether a motor, a spring, a conveyor or a kinematic body may have done work."""
    driven, index = False, island.first_joint
    while index:
        joint, index = s.joints[index], s.joints[index].next
        driven |= joint.motor_limit + joint.stiffness > 0.0
        driven |= _drives(s.bodies[joint.body_a]) or _drives(s.bodies[joint.body_b])
    index = island.first_contact
    while index >= 0:
        pair, index = s.pairs[s.contacts[index].pair], s.contacts[index].next
        driven |= _drives(s.bodies[pair.body_a]) or _drives(s.bodies[pair.body_b])
    return driven


@inline
def _is_grounded(s: Space, island: Record) -> bool:
    """A speculative contact counts too: a limb that snaps back can push off from it."""
    grounded, index = island.supports > 0, island.first_contact
    while index >= 0:
        grounded |= s.bodies[s.pairs[s.contacts[index].pair].body_a].kind != DYNAMIC
        index = s.contacts[index].next
    return bool(grounded)


@inline
def _rigid_motion(s: Space, members: Array) -> tuple[complex, complex, float]:
    """The centre of mass, its velocity, and the spin that has the same angular momentum."""
    mass, centre, velocity = 0.0, 0j, 0j
    for member in members:
        state = s.states[member.state]
        mass += 1 / state.inverse_mass
        centre += times(s.bodies[member.body].centre + state.delta_position, 1 / state.inverse_mass)
        velocity += times(state.velocity, 1 / state.inverse_mass)
    centre, velocity = times(centre, 1 / mass), times(velocity, 1 / mass)
    inertia, momentum = 0.0, 0.0
    for member in members:
        state = s.states[member.state]
        arm = s.bodies[member.body].centre + state.delta_position - centre
        own = 1 / state.inverse_inertia if state.inverse_inertia else 0.0
        inertia += own + dot(arm, arm) / state.inverse_mass
        momentum += own * state.spin + cross(arm, state.velocity - velocity) / state.inverse_mass
    return centre, velocity, momentum / inertia if inertia else 0.0


@helper
def clamp_energy(s: Space, island: Record, before: float) -> None:
    """Slow the bodies against the ground or, with none, against their motion as one."""
    members, states, mass = s.members[: island.bodies], s.states, 0.0
    for member in members:
        mass += 1 / states[member.state].inverse_mass
    surplus, kick = energy_less_work(members, states) - before, island.weight * s.header[0].dt
    if not surplus > tuning.ENERGY_LEEWAY * before + kick * kick / mass or _is_driven(s, island):
        return
    centre, velocity, spin = (0j, 0j, 0.0) if _is_grounded(s, island) else _rigid_motion(s, members)
    inner = kept = 0.0
    for slowing in (False, True):
        for member in members:
            state = states[member.state]
            arm = s.bodies[member.body].centre + state.delta_position - centre
            own = state.velocity - velocity - times(left_of(arm), spin)
            own_spin = state.spin - spin if state.inverse_inertia else 0.0
            if slowing:
                state.velocity -= times(own, 1 - kept)
                state.spin -= own_spin * (1 - kept)
            else:
                inner += dot(own, own) / state.inverse_mass
                inner += own_spin * own_spin / state.inverse_inertia if own_spin else 0.0
        kept = math.sqrt(1 - 2 * surplus / inner) if inner > 2 * surplus else 0.0
