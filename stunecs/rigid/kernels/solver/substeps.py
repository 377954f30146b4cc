"""How many substeps an island needs, and of which kind. This is why no scene needs tuning.

Each measure of error asks for a count of substeps to a step. An island whose work is well within
the budget gets what it asks for. Beyond that its share falls smoothly.
"""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import DISTANCE, MOTOR, RIGID, SPRING, Batch, Lanes, Row, Space
from .. import tuning
from ..math2d import dot, length
from ..simd import LANES, larger, largest, smaller, spread, total_of, where, within
from .contact_rows import count_points
from .direct import lay_out_matrix
from .joint_types import is_sprung, kind_of
from .quiver import measure_quiver
from .rows import Velocities, jacobian_of, read, speed_of, start_from_forces


class Needs(NamedTuple):
    """Counts of substeps to a step."""

    slip: float
    """So that no contact moves by more than `SLIP` in one."""
    usual_slip: float
    """The same for the root mean square."""
    swing: float
    """To follow the springs, and the joints that are open."""
    quiver: float
    """To be stable under tension."""
    sag: float
    """To be stiff enough, if the constraints are soft."""
    shock: float
    """The same for the blows that are about to land."""
    pace: float
    """What the last substep found that it needed."""
    bounded: int
    """Not a count of substeps, but of the rows that may reach a bound."""
    dissipates: bool
    """Whether it has friction or motors."""
    was_exact: bool
    is_soft: bool
    """Whether a part of it has already taken a soft substep in this step."""


@inline
def afforded(wanted: float, work: float) -> float:
    """The substeps that an island gets, if each costs that much."""
    return capped(wanted / (1 + wanted * work / (tuning.USUAL_BUDGETS * tuning.BUDGET)), work)


@inline
def capped(count: float, work: float) -> float:
    most = min(tuning.MOST_BUDGETS * tuning.BUDGET / work, float(tuning.MOST_SUBSTEPS))
    return count if count < most else most


@inline
def soft_work(s: Space, count: float) -> float:
    """Of a soft substep that is cut into that many short steps, each of three passes."""
    return (s.island[0].rows + 1) * (tuning.SETUP_WORK + 3 * count)


@inline
def short_step_work(s: Space) -> float:
    """A joint is measured anew in each short step, which costs as much as three rows."""
    return 3.0 * (s.island[0].rows + 1 + 3 * s.island[0].joints)


@inline
def collision_work(s: Space) -> float:
    """Of one more soft substep, which is mostly to find and measure the contacts again."""
    return 3.0 * soft_work(s, 1.0)


@inline
def may_be_exact(s: Space) -> bool:
    """False if the island is so large that its matrix is not worth laying out."""
    return soft_work(s, 8.0) < tuning.BUDGET


@inline
def exact_work(s: Space, needs: Needs) -> float:
    """Its matrix is factored once in each half, and again whenever a row reaches a bound."""
    island = s.island[0]
    return soft_work(s, 8.0) + (2 + needs.bounded / 8) * (2 * island.factoring + 5 * island.rows)


@inline
def is_exact_better(s: Space, needs: Needs) -> bool:
    """Exact is better if it is cheap, or hardly dearer than soft, or if soft would lose energy."""
    if not may_be_exact(s):
        return False
    lay_out_matrix(s)
    island, work = s.island[0], exact_work(s, needs)
    count = max(afforded(max(needs.slip, needs.swing), work), needs.quiver, 1.0)
    leeway = tuning.EXACT_PREFERENCE if needs.was_exact else 1.0
    if work <= leeway * tuning.BUDGET / 32:
        return True
    if needs.is_soft or count * work > leeway * 4 * tuning.BUDGET:
        return False
    if island.joints > island.contacts and not needs.dissipates:
        return True
    softly = max(needs.sag, needs.shock, needs.swing, needs.quiver, tuning.FEWEST_SUBSTEPS)
    return count * work <= leeway * tuning.EXACT_PREFERENCE * soft_work(s, softly)


@helper
def measure_needs(s: Space) -> Needs:
    """The rows must have their masses and their forces."""
    island, dt = s.island[0], s.header[0].dt
    pace, turning, is_new, was_exact, is_soft = 0.0, 0.0, False, True, False
    for member in s.members[1 : island.bodies + 1]:
        body = s.bodies[member.body]
        if member.inverse_mass:
            pace, turning = max(pace, body.pace), max(turning, abs(member.turning))
            is_new, was_exact = is_new or not body.work, was_exact and not body.soft
            is_soft |= body.soft and body.solved and body.due < math.inf
    # What is new has borne no load yet, and may come to bear its share of all the weight.
    expected = island.weight / max(island.supports, 1) if is_new else 0.0
    slip = slips = swing = sag = shock = friction = spread(0.0)
    bounded = 0
    if _has_springs(s):
        _find_accelerations(s)
    for index, batch in enumerate(s.batches[: s.island[0].batches]):
        if index < island.joint_batches:
            own_swing, own_sag = _for_joints(s, index, expected)
            swing = larger(swing, own_swing)
        else:
            own_slip, own_sag, own_shock = _for_contacts(s, batch, expected)
            slip, slips, shock = larger(slip, own_slip), slips + own_slip, larger(shock, own_shock)
            friction = larger(friction, batch.friction)
        sag = larger(sag, own_sag)
        for row in s.rows[batch.first : batch.end]:
            bounded += batch.count * (row.kind != RIGID and row.kind != SPRING)
            friction += 1.0 if row.kind == MOTOR else 0.0
    mean = total_of(slips) / (LANES * max(island.batches, 1))
    return Needs(
        math.sqrt(largest(slip)) * dt / tuning.SLIP,
        math.sqrt(mean) * dt / tuning.SLIP,
        max(math.sqrt(largest(swing)), turning) * dt / tuning.TURN,
        measure_quiver(s, 0.0, may_be_exact(s)),  # a soft contact's sag always asks for more
        math.sqrt(largest(sag)) * dt,
        math.sqrt(largest(shock)) * dt,
        pace,
        bounded,
        largest(friction) > 0.0,
        was_exact,
        is_soft,
    )


@inline
def _has_springs(s: Space) -> bool:
    found = False
    for batch in s.batches[: s.island[0].joint_batches]:
        found |= is_sprung(batch)
    return found


@inline
def _find_accelerations(s: Space) -> None:
    """Put in `corrections` what the forces and the rows' lasting forces give each body."""
    for index in range(1, s.island[0].bodies + 1):
        member, state = s.members[index], s.corrections[index]
        state.velocity, state.spin = member.acceleration, member.spin_acceleration
    start_from_forces(s, s.corrections, 1.0)


@inline
def _for_contacts(s: Space, batch: Batch, expected: float) -> tuple[Lanes, Lanes, Lanes]:
    """The square of its slip in sizes a second, and those of the rates of `sag` and `shock`."""
    v, first, points = read(s.states, batch), s.rows[batch.first], count_points(s, batch)
    friction, per_size = s.rows[batch.first + points], 1.0 / batch.size
    closing = smaller(speed_of(jacobian_of(first), v), 0.0)
    # A body that rolls does not slip, but it does get on along the ground.
    passing = dot(v.velocity_b - v.velocity_a, friction.along)
    rolling = where(batch.inverse_mass_a > 0.0, 0.0, passing)
    sideways = smaller(abs(rolling), length(v.velocity_b))
    sideways = larger(abs(speed_of(jacobian_of(friction), v)), sideways)
    force = first.force + s.rows[batch.first + 1].force if points > 1 else first.force
    force = smaller(larger(force, expected), s.island[0].weight)
    inverse_mass = batch.inverse_mass_a + batch.inverse_mass_b
    yielding = inverse_mass * per_size * (1 / (tuning.SAG * tuning.CONTACT_PHASE**2))
    # A column of n blocks on springs buckles once its base sags by about 4 / n² of a size.
    height = min(s.island[0].slenderness, s.island[0].bodies / max(s.island[0].supports, 1))
    yielding *= max(1.0, 2 * tuning.SAG * height * height)
    yielding *= where(batch.inverse_mass_a > 0.0, 1.0, 0.25)
    heavier = where(batch.inverse_mass_a > 0.0, batch.inverse_mass_a, math.inf)
    heavier = smaller(heavier, batch.inverse_mass_b)
    blow = closing * closing * per_size * (1 / tuning.SAG) / heavier
    slip = (sideways * sideways + closing * closing) * per_size * per_size
    return slip, force * yielding, blow * yielding


@inline
def _for_joints(s: Space, index: int, expected: float) -> tuple[Lanes, Lanes]:
    """The square of its swing in radians a second, and that of the rate of `sag`."""
    batch, frame = s.batches[index], s.frames[index]
    v, per_size, sag = read(s.states, batch), 1.0 / batch.size, spread(0.0)
    swing = larger(abs(v.spin_a) * length(frame.arm_a), abs(v.spin_b) * length(frame.arm_b))
    swing = smaller(swing * per_size, larger(abs(v.spin_a), abs(v.spin_b)))
    # Its swing is as quick as its weight makes it, even at the moment when it stands still.
    arms = where(batch.inverse_mass_a > 0.0, length(frame.arm_a), 0.0) + length(frame.arm_b)
    island = s.island[0]
    falling = (island.weight / island.mass if island.supports else 0.0) * per_size
    if kind_of(batch) != DISTANCE:
        falling *= smaller(arms * per_size, 1.0)
    swing = larger(swing * swing, falling)
    for row in s.rows[batch.first : batch.end]:
        inverse_mass = where(row.mass > 0.0, 1.0 / row.mass, 0.0)
        is_linear = dot(row.along, row.along) > 0.0
        per_scale = where(is_linear, per_size, 1.0)
        if row.kind <= RIGID:
            force = larger(abs(row.force), where(is_linear, expected, 0.0))
            stiffness = smaller(force * per_scale, tuning.STRETCH / batch.elasticity)
            sag = larger(sag, stiffness * inverse_mass)
            # An open joint is shut a little in each substep.
            error = abs(row.value) if row.kind == RIGID else larger(-row.value, 0.0)
            rate = error * per_scale * (tuning.TURN / tuning.DEEP / s.header[0].dt)
            swing = larger(swing, rate * rate)
        elif row.kind == SPRING:  # one that hardly moves need not be followed
            visible = _squared_peak_speed(s, batch, row, v) * per_scale * per_scale
            square = row.stiffness * inverse_mass
            swing = larger(swing, smaller(square, visible * (1 / tuning.SLOP**2)))
    return swing, sag * (1 / (tuning.STRETCH * tuning.JOINT_PHASE**2))


@inline
def _squared_peak_speed(s: Space, batch: Batch, row: Row, v: Velocities) -> Lanes:
    """Of a spring's swing about its point of balance. One that a load holds still has none."""
    speed, pull = speed_of(jacobian_of(row), v), -row.stiffness * row.value
    unbalanced = speed_of(jacobian_of(row), read(s.corrections, batch)) * row.mass
    unbalanced += within(pull, row.least, row.most) - row.force
    square = speed * speed + unbalanced * unbalanced / (row.stiffness * row.mass)
    is_slack = (row.most == 0.0) & (row.value + larger(speed, 0.0) * s.header[0].dt < 0.0)
    return where(is_slack | (row.stiffness * row.mass == 0.0), 0.0, square)
