"""Sorts an island's constraints into batches that share no movable body.

This is greedy graph colouring: a constraint takes the first colour that neither of its bodies has,
and each colour fills its own batches. It goes block by block, so that the solver finds the bodies
of one colour still in the cache from the last.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from ....kernels import helper, inline
from ....native.bundle import LANES
from ...records import COLOURS, Constraint, Pool, Space
from .. import tuning


@helper
def fill_batches(s: Space) -> bool:
    """False if there is no room for them."""
    island = s.island[0]
    island.joint_batches = _colour(s, s.couplings[: island.joints], 0)
    island.batches = _colour(s, s.contacts[: island.contacts], island.joint_batches)
    s.header[0].batches_wanted = island.batches
    return island.batches <= len(s.batches)


@helper
def _colour(s: Space, constraints: Pool[Constraint], batches: int) -> int:
    """Fill the batches from that one on, if they fit. Returns where they end."""
    first = 0
    while first < len(constraints):
        end, colours = _colour_block(s, constraints, first)
        for colour in s.colours[:colours]:
            count, colour.count = colour.count, batches * LANES
            batches += (count + LANES - 1) // LANES
        for constraint in constraints[first:end]:
            s.members[constraint.a].colours = s.members[constraint.b].colours = 0
            if batches <= len(s.batches):
                _place(s, constraint)
        first = end
    return batches


@inline
def _colour_block(s: Space, constraints: Pool[Constraint], first: int) -> tuple[int, int]:
    """Returns where the block ends, and the count of colours. A colour takes one layout only."""
    colours, end = 0, first
    while end < min(first + tuning.COLOURING_BLOCK, len(constraints)):
        constraint = constraints[end]
        a, b, layout = s.members[constraint.a], s.members[constraint.b], constraint.layout
        free = ~(a.colours | b.colours)
        while trailing_zeros(free) < colours and s.colours[trailing_zeros(free)].layout != layout:
            free &= free - 1
        colour = trailing_zeros(free)
        if colour == COLOURS:
            break
        if colour == colours:
            s.colours[colour].count, s.colours[colour].layout, colours = 0, layout, colours + 1
        s.colours[colour].count += 1
        a.colours |= (a.inverse_mass > 0.0) << colour
        b.colours |= (b.inverse_mass > 0.0) << colour
        constraint.colour, end = colour, end + 1
    return end, colours


@inline
def _place(s: Space, constraint: Constraint) -> None:
    place = s.colours[constraint.colour].count
    s.colours[constraint.colour].count = place + 1
    batch, lane = s.batches[place // LANES], place % LANES
    batch.count, batch.layout = lane + 1, constraint.layout
    for own in range(lane, lane + 1 if lane else LANES):
        batch.item[own], batch.a[own], batch.b[own] = constraint.item, constraint.a, constraint.b
