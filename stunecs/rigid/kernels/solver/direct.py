"""Solves an island's rows all at once, which sweeps cannot do where light bodies hold heavy ones.

This is an active-set method. The rows that are not at a bound are held as equations, by one step of
the method of multipliers: (M + Jᵀ D J) dv = -Jᵀ D r, with their residuals r and a large penalty D.
That matrix has a block for each pair of linked bodies, whatever the rows, and it stays positive
definite when rows say the same thing twice. It is factored by Cholesky's method within its
envelope. The members came outwards from one body, so taken in reverse they keep that narrow, as in
the reverse Cuthill-McKee order.
"""

import math

from ....kernels import helper, inline
from ...records import Batch, Block, Constraint, Lanes, Member, Pool, Row, Space, State
from .. import tuning
from ..math2d import times
from ..simd import how_many, larger, largest, spread, where, with_lane, within
from .rows import Velocities, applied, jacobian_of, read, speed_of, sweep, sweep_repeatedly, write


@helper
def lay_out_matrix(s: Space) -> None:
    """Find each row's envelope, the count of blocks, and the cost of factoring them."""
    island = s.island[0]
    for state in range(1, island.bodies + 1):
        s.members[state].first_column = island.bodies - state
    _widen(s, s.couplings[: island.joints])
    _widen(s, s.contacts[: island.contacts])
    island.blocks, island.factoring = 0, 0.0
    for row in range(island.bodies):
        member = s.members[island.bodies - row]
        width = row - member.first_column + 1
        member.origin = island.blocks - member.first_column
        island.blocks += width
        island.factoring += width * (width + 1) / 2


@inline
def _widen(s: Space, constraints: Pool[Constraint]) -> None:
    for constraint in constraints:
        earlier, later = min(constraint.a, constraint.b), max(constraint.a, constraint.b)
        member = s.members[earlier]
        if member.inverse_mass and s.members[later].inverse_mass:
            member.first_column = min(member.first_column, s.island[0].bodies - later)


@helper
def solve_exactly(s: Space, states: Pool[State], frictional: bool, tolerance: float) -> None:
    """Solve the rows for what they are aimed at, to a tolerance in sizes a second."""
    s.island[0].factored = False
    for iteration in range(tuning.MOST_ITERATIONS):
        if not sweep(s, states, frictional) > tolerance:
            return
        improve(s, states, iteration, tolerance)


@inline
def iterate(s: Space, states: Pool[State], frictional: bool, sweeps: int) -> None:
    """Solve the rows exactly, or else by that many sweeps, as the island is solved."""
    if s.island[0].exact:
        solve_exactly(s, states, frictional, tuning.CONVERGED / s.header[0].dt)
    else:
        sweep_repeatedly(s, states, frictional, sweeps)


@helper
def improve(s: Space, states: Pool[State], iteration: int, tolerance: float) -> None:
    """Solve the rows that are not at a bound, and leave out in turn those that then reach one."""
    island = s.island[0]
    if island.batches == 1 and not iteration:  # the sweep may well have solved a lone constraint
        return
    for attempt in range(island.rows + 1):
        if _gather_residuals(s, states, attempt == 0, tolerance) or not island.factored:
            _factor(s)
            island.factored = True
        _substitute(s)
        # Dropping every row that overshoots is quick, but only one at a time is sure to end.
        share = _find_changes(s, tolerance)
        _apply_changes(s, states, share if 4 * iteration >= tuning.MOST_ITERATIONS else 1.0)
        if share == 1.0:
            return


@inline
def _gather_residuals(s: Space, states: Pool[State], may_free: bool, tolerance: float) -> bool:
    """Choose the free rows, and put -Jᵀ D r in `unknowns`. True if the choice has changed."""
    for unknown in s.unknowns[: s.island[0].bodies + 1]:
        unknown.velocity, unknown.spin = 0j, 0.0
    has_changed = False
    for batch in s.batches[: s.island[0].batches]:
        v, total = read(states, batch), read(s.unknowns, batch)
        for row in s.rows[batch.first : batch.end]:
            j = jacobian_of(row)
            residual = speed_of(j, v) + row.bias + row.compliance * row.impulse
            above, below = row.impulse > row.low, row.impulse < row.high
            if may_free:  # a row that only just touches will probably be needed
                above = above | (residual < tolerance * row.scale)
                below = below | (residual > -tolerance * row.scale)
                is_free = above & below & (row.high > row.low)
            else:
                is_free = (row.penalty > 0.0) & (above | (row.change > 0.0))
                is_free = is_free & (below | (row.change < 0.0))
            # A light body must not be so much lighter than the penalty that rounding swamps it.
            give = row.give + 1.0 / (row.mass * tuning.PENALTY)
            penalty = 1.0 / (row.compliance + give * (1 / tuning.PENALTY))
            penalty = where(is_free & (row.mass > 0.0), penalty, 0.0)
            has_changed |= how_many(abs(penalty - row.penalty) > 0.0) > 0
            row.penalty, row.change = penalty, where(penalty > 0.0, -penalty * residual, 0.0)
            total = Velocities(
                total.velocity_a - times(j.along_a, row.change),
                total.velocity_b + times(j.along, row.change),
                total.spin_a - j.lever_a * row.change,
                total.spin_b + j.lever_b * row.change,
            )
        write(s.unknowns, batch, total)
    return has_changed


@inline
def _column(x: float, y: float, angle: float) -> Lanes:
    return with_lane(with_lane(with_lane(spread(0.0), 0, x), 1, y), 2, angle)


@inline
def _add_product(block: Block, left: Lanes, right: Lanes) -> None:
    """Add the outer product of two columns."""
    block.x += left * right[0]
    block.y += left * right[1]
    block.angle += left * right[2]
    block.filled = True


@inline
def _block_of(s: Space, state: int, column_state: int) -> Block:
    return s.blocks[s.members[state].origin + s.island[0].bodies - column_state]


@inline
def _diagonal(state: State) -> Lanes:
    """An axis that cannot move has a row of its own with a 1 in it."""
    mass = 1 / state.inverse_mass if state.inverse_mass else 1.0
    return _column(mass, mass, 1 / state.inverse_inertia if state.inverse_inertia else 1.0)


@inline
def _assemble(s: Space, batch: Batch, row: Row) -> None:
    lever_a = where(batch.inverse_inertia_a > 0.0, row.lever_a, 0.0)
    lever_b = where(batch.inverse_inertia_b > 0.0, row.lever_b, 0.0)
    for lane in range(batch.count):
        penalty, a, b = row.penalty[lane], batch.a[lane], batch.b[lane]
        if not penalty:
            continue
        of_a = -_column(row.along_a.real[lane], row.along_a.imag[lane], lever_a[lane])
        of_b = _column(row.along.real[lane], row.along.imag[lane], lever_b[lane])
        moves_a, moves_b = batch.inverse_mass_a[lane] > 0.0, batch.inverse_mass_b[lane] > 0.0
        if moves_a:
            _add_product(_block_of(s, a, a), of_a, of_a * penalty)
        if moves_b:
            _add_product(_block_of(s, b, b), of_b, of_b * penalty)
        if moves_a and moves_b and a < b:
            _add_product(_block_of(s, a, b), of_a, of_b * penalty)
        elif moves_a and moves_b:
            _add_product(_block_of(s, b, a), of_b, of_a * penalty)


@helper
def _factor(s: Space) -> None:
    """Leave L of L Lᵀ in `blocks`, with the reciprocals of its diagonal."""
    count, zero = s.island[0].bodies, spread(0.0)
    for block in s.blocks[: s.island[0].blocks]:
        block.x, block.y, block.angle, block.filled = zero, zero, zero, False
    for batch in s.batches[: s.island[0].batches]:
        for row in s.rows[batch.first : batch.end]:
            _assemble(s, batch, row)
    for i in range(count):
        own = s.members[count - i]
        for j in range(own.first_column, i + 1):
            block, other = s.blocks[own.origin + j], s.members[count - j]
            _eliminate(s, block, own, other, j)
            if j == i:
                _factor_diagonal(block, _diagonal(s.states[count - i]))
            elif block.filled:
                pivot = s.blocks[other.origin + j]
                block.x = block.x * pivot.x[0]
                block.y = (block.y - block.x * pivot.x[1]) * pivot.y[1]
                rest = block.angle - block.x * pivot.x[2] - block.y * pivot.y[2]
                block.angle = rest * pivot.angle[2]


@inline
def _eliminate(s: Space, block: Block, own: Member, other: Member, column: int) -> None:
    for k in range(max(own.first_column, other.first_column), column):
        left, right = s.blocks[own.origin + k], s.blocks[other.origin + k]
        if left.filled and right.filled:
            _add_product(block, -left.x, right.x)
            _add_product(block, -left.y, right.y)
            _add_product(block, -left.angle, right.angle)


@inline
def _factor_diagonal(block: Block, masses: Lanes) -> None:
    """The masses are added last, so that rounding cannot make a pivot smaller than its mass."""
    inverse_x = 1 / math.sqrt(max(block.x[0], 0.0) + masses[0])
    x = block.x * inverse_x
    y = block.y - x * x[1]
    inverse_y = 1 / math.sqrt(max(y[1], 0.0) + masses[1])
    y = y * inverse_y
    inverse_angle = 1 / math.sqrt(max(block.angle[2] - x[2] * x[2] - y[2] * y[2], 0.0) + masses[2])
    block.x, block.y = with_lane(x, 0, inverse_x), with_lane(y, 1, inverse_y)
    block.angle = with_lane(block.angle, 2, inverse_angle)


@inline
def _dot(column: Lanes, x: float, y: float, angle: float) -> float:
    return float(column[0] * x + column[1] * y + column[2] * angle)


@helper
def _substitute(s: Space) -> None:
    """Turn the right-hand side in `unknowns` into the solution."""
    count = s.island[0].bodies
    s.unknowns[0].velocity, s.unknowns[0].spin = 0j, 0.0
    for i in range(count):
        own, unknown, state = s.members[count - i], s.unknowns[count - i], s.states[count - i]
        velocity = unknown.velocity if state.inverse_mass else 0j
        rest = _column(velocity.real, velocity.imag, unknown.spin if state.inverse_inertia else 0.0)
        for k in range(own.first_column, i):
            block, known = s.blocks[own.origin + k], s.unknowns[count - k]
            if block.filled:
                rest -= block.x * known.velocity.real + block.y * known.velocity.imag
                rest -= block.angle * known.spin
        pivot = s.blocks[own.origin + i]
        x = rest[0] * pivot.x[0]
        y = (rest[1] - x * pivot.x[1]) * pivot.y[1]
        unknown.velocity = complex(x, y)
        unknown.spin = (rest[2] - x * pivot.x[2] - y * pivot.y[2]) * pivot.angle[2]
    for i in range(count - 1, -1, -1):
        own, unknown = s.members[count - i], s.unknowns[count - i]
        pivot = s.blocks[own.origin + i]
        angle = unknown.spin * pivot.angle[2]
        y = (unknown.velocity.imag - angle * pivot.y[2]) * pivot.y[1]
        x = (unknown.velocity.real - y * pivot.x[1] - angle * pivot.x[2]) * pivot.x[0]
        unknown.velocity, unknown.spin = complex(x, y), angle
        for k in range(own.first_column, i):
            block, earlier = s.blocks[own.origin + k], s.unknowns[count - k]
            if block.filled:
                earlier.velocity -= complex(_dot(block.x, x, y, angle), _dot(block.y, x, y, angle))
                earlier.spin -= _dot(block.angle, x, y, angle)


@inline
def _find_changes(s: Space, tolerance: float) -> float:
    """Each row's change of impulse. Returns the share of them that passes no bound."""
    blocked = spread(0.0)
    for batch in s.batches[: s.island[0].batches]:
        change = read(s.unknowns, batch)
        for row in s.rows[batch.first : batch.end]:
            row.change -= row.penalty * speed_of(jacobian_of(row), change)
            wanted = row.impulse + row.change
            excess = abs(wanted - within(wanted, row.low, row.high))
            matters = excess > tolerance * row.scale * row.mass
            blocked = larger(blocked, where(matters, excess / abs(row.change), 0.0))
    return 1.0 - min(largest(blocked), 1.0)


@inline
def _apply_changes(s: Space, states: Pool[State], share: float) -> None:
    for batch in s.batches[: s.island[0].batches]:
        v = read(states, batch)
        for row in s.rows[batch.first : batch.end]:
            # A hair more, so that the row which set the share does reach its bound.
            step = row.change * min(share + tuning.ROUNDING, 1.0)
            impulse = within(row.impulse + step, row.low, row.high)
            v = applied(v, batch, jacobian_of(row), impulse - row.impulse)
            row.impulse = impulse
        write(states, batch, v)
