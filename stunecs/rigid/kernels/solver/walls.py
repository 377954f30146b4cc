"""Soft contacts yield, so a great enough load could press a body through a thin wall."""

from ....kernels import helper, inline
from ...records import Batch, Lanes, Row, Space
from ..math2d import dot, times
from ..simd import each, how_many, larger, smaller, spread, where
from .contact_rows import count_points
from .rows import Velocities, jacobian_of, read_moves, speed_of


@helper
def keep_out_of_walls(s: Space, duration: float) -> None:
    """At the end of a soft substep, move back the bodies that are too far into the immovable."""
    for batch in s.batches[s.island[0].joint_batches : s.island[0].batches]:
        if how_many(batch.inverse_mass_a == 0.0):
            for row in s.rows[batch.first : batch.first + count_points(s, batch)]:
                _move_back(s, batch, row, _excess_depth(s, batch, row, duration))


@inline
def _move_back(s: Space, batch: Batch, row: Row, excess: Lanes) -> None:
    is_crushed = (batch.inverse_mass_a == 0.0) & (row.mass > 0.0) & (excess > 0.0)
    if how_many(is_crushed):
        wall, state = each(s.states, batch.a), each(s.states, batch.b)
        parting = dot(state.velocity - wall.velocity, row.along) - wall.spin * row.lever_a
        inward = smaller(parting, 0.0)
        state.delta_position += times(row.along, where(is_crushed, excess, 0.0))
        state.velocity -= times(row.along, where(is_crushed, inward, 0.0))
        row.total -= where(is_crushed, inward / batch.inverse_mass_b, 0.0)


@inline
def _excess_depth(s: Space, batch: Batch, row: Row, duration: float) -> Lanes:
    """The contact point may sink in by half the piece's core, and the centre must stay as far out.

    A row is linear in the turn, so the first test alone would miss a body that tumbles.
    """
    pair, point = each(s.pairs, batch.item), each(s.firsts, batch.item)
    j, moves = jacobian_of(row), read_moves(s.states, batch)
    most = each(s.pieces, pair.b).core * 0.5
    # What starts deeper comes back by degrees. Left there, it would creep on along a hollow wall.
    recovery = most * (duration / s.header[0].dt)
    at_point = smaller(recovery, -most - row.value) - speed_of(j, moves)
    height = point.gap * 0.5 - dot(point.arm_b, row.along)
    unturned = Velocities(moves.velocity_a, moves.velocity_b, moves.spin_a, spread(0.0))
    at_centre = smaller(recovery, most - height) - speed_of(j, unturned)
    is_convex = each(s.bodies, pair.body_b).compound == 0.0  # a hook's centre may hang below
    return larger(at_point, where(is_convex, at_centre, 0.0))
