"""Makes an island's substeps follow the integrator's own path under forces that vary.

docs/solver.md gives the reason for each term.
"""

import math

from ...kernels import helper, inline
from ..records import Record, Space
from .forcing import CONSTANT, SMOOTH
from .plane import dot, left_of, times
from .projection import project

_BLOW = 4.0  # times the energy that the forces alone would give


@helper
def variation_of(s: Space, island: Record) -> int:
    """An island that has met a smooth force keeps its lag, since each switch costs energy."""
    variation = CONSTANT
    for member in s.seated[: island.bodies]:
        f = s.forcing[member.body]
        variation = max(variation, f.variation, SMOOTH if f.lagging else CONSTANT)
        member.acceleration -= f.turned  # the substeps turn the velocity instead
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
    for member in s.seated[: island.bodies]:
        f, seat = s.forcing[member.body], s.seats[member.seat]
        seat.velocity += times(member.acceleration + f.reaction, time) + times(f.jerk, lead)
        seat.spin += (member.spin_acceleration + f.spin_reaction) * time + f.spin_jerk * lead
        member.first_velocity, member.first_spin = seat.velocity, seat.spin


@helper
def remove_lag(s: Space, island: Record, lag: float, variation: int) -> None:
    """The reverse, by the acceleration that the constraints have let through.

    It is left in `offset` until the impacts are over, so that a bounce does not reverse it.
    A force that has jumped has no history to start from. Moving the bodies comes to the same.
    """
    header = s.header[0]
    dt, seated = header.dt, s.seated[: island.bodies]
    lead = -_chord_share(header) * dt * dt
    if variation != CONSTANT:
        lasting = _lasting_share(s, island)
        for member in seated:
            f, seat, share = s.forcing[member.body], s.seats[member.seat], s.shares[member.seat]
            free, free_spin = (
                times(member.acceleration + f.turned, dt),
                member.spin_acceleration * dt,
            )
            gained = free + times(seat.velocity - member.first_velocity - free, lasting)
            spun = free_spin + (seat.spin - member.first_spin - free_spin) * lasting
            share.velocity = times(gained, lag) + times(f.jerk, lead)
            share.spin = spun * lag + f.spin_jerk * lead
        project(s, island)
    stray = _stray_reaction(s, island) if variation == SMOOTH else 0j
    for member in seated:
        f, seat, share = s.forcing[member.body], s.seats[member.seat], s.shares[member.seat]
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
            seat.shift += times(share.velocity, dt)
            seat.turned += share.spin * dt


@inline
def _lasting_share(s: Space, island: Record) -> float:
    """Of the constraints' impulses. What is far more than the forces can explain was a blow."""
    dt, applied, answered = s.header[0].dt, 0.0, 0.0
    for member in s.seated[: island.bodies]:
        seat = s.seats[member.seat]
        free = times(member.acceleration + s.forcing[member.body].turned, dt)
        rest, free_spin = (
            seat.velocity - member.first_velocity - free,
            member.spin_acceleration * dt,
        )
        applied += dot(free, free) / seat.inverse_mass
        answered += dot(rest, rest) / seat.inverse_mass
        if seat.inverse_inertia:
            spun = seat.spin - member.first_spin - free_spin
            applied += free_spin * free_spin / seat.inverse_inertia
            answered += spun * spun / seat.inverse_inertia
    return math.sqrt(_BLOW * applied / answered) if answered > _BLOW * applied else 1.0


@inline
def _stray_reaction(s: Space, island: Record) -> complex:
    """The mean of a free island's last reactions, which is 0 unless a partner has left since."""
    total, mass = 0j, 0.0
    for member in s.seated[: island.bodies]:
        body = s.bodies[member.body]
        if body.supported or body.first_joint:
            total += times(s.forcing[member.body].reaction, 1 / body.inverse_mass)
            mass += 1 / body.inverse_mass
    return 0j if island.supports or not mass or is_turning(s, island) else times(total, 1 / mass)


@helper
def is_turning(s: Space, island: Record) -> bool:
    turning = False
    for member in s.seated[: island.bodies]:
        turning |= s.forcing[member.body].turning != 0.0
    return turning


@helper
def turn_velocities(s: Space, island: Record, h: float, before: bool) -> None:
    """The explicit half of Boris's rotation before a substep's impulses, or the implicit after."""
    for member in s.seated[: island.bodies]:
        seat, half = s.seats[member.seat], s.forcing[member.body].turning * h / 2
        seat.velocity += times(left_of(seat.velocity), half)
        if not before:
            seat.velocity = times(seat.velocity, 1 / (1 + half * half))
