"""Takes back the energy that an island with joints has gained from nowhere.

A limb that whirls through a step, or a linkage that jams, is more than the substeps can follow.
Left alone, the error would throw a rag doll across the room.
"""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, Record, Space
from .plane import dot, times

_LEEWAY = 0.05  # of the energy, since a loaded joint stores and returns a little


@helper
def spare_energy(seated: Array, seats: Array) -> float:
    """The kinetic energy, less the work that the forces have done in this step."""
    energy = 0.0
    for member in seated:
        seat = seats[member.seat]
        moving = dot(seat.velocity, seat.velocity) / 2 - dot(member.acceleration, seat.shift)
        energy += moving / seat.inverse_mass
        if seat.inverse_inertia:
            turning = seat.spin * seat.spin / 2 - member.spin_acceleration * seat.turned
            energy += turning / seat.inverse_inertia
    return energy


@inline
def _drives(body: Record) -> bool:
    return bool(body.surface_speed or (body.kind != DYNAMIC and (body.drift or body.twirl)))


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


@helper
def shed_surplus(s: Space, island: Record, before: float) -> None:
    """Slow the bodies against the ground or, with none, against their centre of mass."""
    seated, seats = s.seated[: island.bodies], s.seats
    mass, momentum = 0.0, 0j
    for member in seated:
        mass += 1 / seats[member.seat].inverse_mass
        momentum += times(seats[member.seat].velocity, 1 / seats[member.seat].inverse_mass)
    surplus, kick = spare_energy(seated, seats) - before, island.weight * s.header[0].dt
    if not surplus > _LEEWAY * before + kick * kick / mass or _is_driven(s, island):
        return
    common, inner = 0j if island.supports else times(momentum, 1 / mass), 0.0
    for member in seated:
        seat = seats[member.seat]
        inner += dot(seat.velocity - common, seat.velocity - common) / seat.inverse_mass
        inner += seat.spin * seat.spin / seat.inverse_inertia if seat.inverse_inertia else 0.0
    kept = math.sqrt(1 - 2 * surplus / inner) if inner > 2 * surplus else 0.0
    for member in seated:
        seat = seats[member.seat]
        seat.velocity, seat.spin = common + times(seat.velocity - common, kept), seat.spin * kept
