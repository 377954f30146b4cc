"""Undoes errors that no load explains, by split impulses, which move bodies but give no speed."""

from ....kernels import helper, inline
from ...records import NORMAL, RIGID, Space
from .. import tuning
from ..math2d import dot, times
from ..simd import how_many, larger, largest, spread, where
from .direct import iterate
from .rows import aim, aim_rigidly


@helper
def separate(s: Space, duration: float) -> None:
    """Open the gaps that need it and shut the joints. Close no gap that is open."""
    island, wrong, exactly = s.island[0], 0, s.island[0].exact
    for batch in s.batches[: s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            if row.kind <= RIGID:
                slop = tuning.SLOP if row.kind == NORMAL else tuning.TOUCHING
                wrong += how_many(abs(row.hidden) > slop * batch.size)
    if not wrong:
        return
    # A crowd opens from its rim inwards, by one body in each sweep.
    sweeps = int(min(2 + tuning.MOST_ITERATIONS * wrong / island.rows, tuning.MOST_ITERATIONS))
    share = min(duration / s.header[0].dt, 1.0) / 2
    deepest = _deepest(s)
    _aim_rows(s, share / max(deepest, 1.0), 0.0 if exactly else 1 / sweeps)
    moves = s.corrections[1 : island.bodies + 1]
    for move in moves:
        move.velocity, move.spin = 0j, 0.0
    iterate(s, s.corrections, False, sweeps)

    # The rows are linear, which holds only for a small turn. All are scaled alike to keep balance.
    widest = tuning.DEEP
    for move in moves:
        widest = max(widest, abs(move.spin))
    scale = tuning.DEEP / widest
    if deepest > tuning.MARGIN and not island.shared:
        scale *= 1.0 - _restraint(s)
    for index, move in enumerate(moves):
        state = s.states[index + 1]
        state.delta_position += times(move.velocity, scale)
        state.delta_angle += move.spin * scale
        s.members[index + 1].pushed |= move.velocity != 0


@inline
def _deepest(s: Space) -> float:
    """In sizes."""
    deepest = spread(0.0)
    for batch in s.batches[s.island[0].joint_batches : s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            if row.kind == NORMAL:
                deepest = larger(deepest, -row.hidden / batch.size)
    return largest(deepest)


@inline
def _restraint(s: Space) -> float:
    """The share of the moves to hold back, which grows each time that they turn round.

    The push between overlapping corners changes abruptly, so a crowd with no room would otherwise
    step back and forth over its balance for ever.
    """
    agreement, share = 0.0, tuning.LEAST_SEPARATION
    for index in range(1, s.island[0].bodies + 1):
        body, move = s.bodies[s.members[index].body], s.corrections[index]
        if body.inverse_mass:
            agreement += dot(move.velocity, body.shift)
            share, body.shift = max(share, 1.0 - body.restraint), move.velocity
    share = share / 2 if agreement < 0.0 else min(share * tuning.SEPARATION_GROWTH, 1.0)
    for member in s.members[1 : s.island[0].bodies + 1]:
        s.bodies[member.body].restraint = 1.0 - share
    return 1.0 - share


@inline
def _aim_rows(s: Space, share: float, springiness: float) -> None:
    """Errors push as springs, so that a crowd with no room settles where they balance."""
    zero = spread(0.0)
    for batch in s.batches[: s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            row.impulse = zero
            if row.kind > RIGID:
                aim(row, zero, zero, zero, zero)
                continue
            error, room = row.hidden, zero if row.kind == RIGID else larger(row.gap, 0.0)
            if row.kind == NORMAL:
                error = where(error < -tuning.SLOP * batch.size, error * share, 0.0)
            # Where a linkage is straight, no small move mends an error: this damps the attempt.
            give = springiness if springiness else abs(row.hidden) / row.scale
            if springiness and row.kind == NORMAL:
                give = where(batch.inverse_mass_a > 0.0, 1.0, tuning.DEEP) * springiness
            compliance = where((abs(error) > 0.0) & (row.mass > 0.0), give / row.mass, 0.0)
            aim_rigidly(row, error + room, compliance, zero == 0.0)
