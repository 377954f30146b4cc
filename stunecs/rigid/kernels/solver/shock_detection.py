"""Detects a shock that is about to pass through an island.

Contacts are springs, so those behind a shock would be squeezed and throw it back, even with no
restitution. For that step the solver makes them rigid, and scales its warm starts down.
"""

import math

from ....kernels import inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..math2d import dot, times


@inline
def strongest_shock(s: Space, island: Record, substeps: int) -> tuple[float, float]:
    """Its force, or 0, and the share of its impulses that each substep should start from."""
    shock, warm_share = 0.0, 1.0
    if island.points < 2 or island.bodies < 2:
        return shock, warm_share
    mass, momentum, lightest = _totals(s, island)
    index, least = island.first_contact, island.weight * tuning.SHOCK_FORCE * s.header[0].dt
    while index >= 0:
        pair, index = s.pairs[s.contacts[index].pair], s.contacts[index].next
        if not pair.real:
            continue
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        closing = dot(a.start_velocity - b.start_velocity, pair.normal)
        if a.kind == DYNAMIC and _is_too_slow(a, b, pair.normal, least):
            continue
        if a.kind != DYNAMIC:  # the whole island may be behind it
            heavy, light = mass, lightest
            closing = min(closing, dot(a.start_velocity - times(momentum, 1 / mass), pair.normal))
        else:
            heavy = 1 / min(a.inverse_mass, b.inverse_mass)
            light = 1 / max(a.inverse_mass, b.inverse_mass)
            if heavy <= tuning.OUTWEIGHS * light:  # it matters only if the ground is behind them
                closing, light = closing if island.supports else 0.0, lightest
            elif island.supports:  # the light one may already be moving with it, into the ground
                own = a.start_velocity if a.inverse_mass < b.inverse_mass else -b.start_velocity
                closing = max(closing, dot(own, pair.normal))
        force = closing * heavy / s.header[0].dt
        # Less warm starting lets a body creep under its weight, which must not pass for a shock.
        creep = 6 * math.sqrt(heavy / light) / substeps
        if force > max(shock, island.weight * max(tuning.SHOCK_FORCE, creep)):
            # Each iteration passes light / heavy of a shock through the light body. With warm
            # starts that is a spring, which this share damps critically.
            shock, warm_share = force, max(0.5, 1 - 2 * math.sqrt(2 * light / heavy))
    return shock, warm_share


@inline
def _is_too_slow(a: Record, b: Record, normal: complex, impulse: float) -> bool:
    """A quick test that rules out nearly every contact, with no division."""
    speeds = abs(dot(a.start_velocity, normal)) + abs(dot(b.start_velocity, normal))
    return bool(speeds < impulse * min(a.inverse_mass, b.inverse_mass))


@inline
def _totals(s: Space, island: Record) -> tuple[float, complex, float]:
    """The island's mass, its momentum, and its lightest body's mass."""
    total, momentum, lightest, index = 0.0, 0j, math.inf, island.first_body
    while index:
        body = s.bodies[index]
        mass, index = 1 / body.inverse_mass, body.next_in_island
        total, momentum = total + mass, momentum + times(body.start_velocity, mass)
        lightest = min(lightest, mass)
    return total, momentum, lightest
