"""Solves a large soft island eight constraints at a time, in 32 bits.

The code is that of the four 64-bit lanes, compiled a second time. Soft constraints yield by far
more than 32 bits round by.
"""

from ....kernels import inline
from ....native.compiler.widening import in_wide_lanes, widened
from ...records import MOUSE, Pool, Space, State
from .. import tuning
from ..math2d import dot
from .joint_types import kind_of
from .rows import sweep_repeatedly
from .solving import DECLINED, solve_soft_rows

# An exact solve needs 64 bits, so the copy only ever sweeps.
_solve_wide_rows = in_wide_lanes(solve_soft_rows, iterate=sweep_repeatedly)


@inline
def solve_in_wide_lanes(s: Space, is_first: bool) -> float:
    """As `solve_soft_rows`, but it also declines an island that 32 bits would not suit."""
    if not (_is_large_and_soft(s) and _fits_32_bits(s)):
        return DECLINED
    _copy_states(s, s.states, s.wide_states)
    s.wide_corrections[0] = s.wide_states[0]
    until = _solve_wide_rows(widened(s), is_first)
    if until > 0.0:
        _copy_states(s, s.wide_states, s.states)
    return until


@inline
def _is_large_and_soft(s: Space) -> bool:
    island, body = s.island[0], s.bodies[s.members[1].body]
    was_exact = body.work and not body.soft
    return island.contacts + island.joints >= tuning.WIDE_CONSTRAINTS and not was_exact


@inline
def _fits_32_bits(s: Space) -> bool:
    """An island that nothing holds keeps its momentum to the rounding of 64 bits, so it does not.

    Nor do pulleys, gears and racks, whose rows hold places in the world and counts of turns.
    """
    island, fastest = s.island[0], tuning.WIDE_SPEED * s.island[0].size / s.header[0].dt
    fits = island.supports > 0 and island.size * tuning.WIDE_LENGTHS > 1.0
    fits &= island.extent < tuning.WIDE_LENGTHS and island.mass < tuning.WIDE_MASSES
    for state in s.states[1 : island.bodies + 1]:
        fits &= state.inverse_mass < tuning.WIDE_MASSES
        fits &= dot(state.velocity, state.velocity) < fastest * fastest
    for coupling in s.couplings[: island.joints]:
        fits &= kind_of(coupling) <= MOUSE
    return fits


@inline
def _copy_states(s: Space, sources: Pool[State], copies: Pool[State]) -> None:
    for index in range(s.island[0].bodies + 1):
        source, copy = sources[index], copies[index]
        copy.velocity, copy.spin = source.velocity, source.spin
        copy.delta_position, copy.delta_angle = source.delta_position, source.delta_angle
        copy.inverse_mass, copy.inverse_inertia = source.inverse_mass, source.inverse_inertia
