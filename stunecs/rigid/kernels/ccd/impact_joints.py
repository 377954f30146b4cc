"""The joints that an impact passes through. Their batches are the first in the pool."""

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import LIMIT, MOTOR, SPRING, Record, Space
from ..math2d import dot, times
from ..simd import Lanes, each, larger, smaller, spread, where
from ..solver.constraint_graph import colour_joints
from ..solver.joint_rows import load_joints, prepare_rows
from ..solver.joint_solver import add_load, is_unbounded
from ..solver.point_constraint import apply_point, impulse_for, point_velocity
from ..solver.velocities import apply_row, read, row_speed, write


@helper
def prepare_impact_joints(s: Space, first_joint: int) -> int:
    """Returns the count of batches."""
    count = colour_joints(s, first_joint, 0)
    load_joints(s, s.joint_batches[:count], False)
    for batch in s.joint_batches[:count]:
        prepare_rows(s, batch, s.header[0].now, False)
    return count


@inline
def _spring_hold(s: Space, row: Record) -> Lanes:
    """A spring's impulse in the rest of the step, per speed of stretching.

    So the impact pays for the energy that the new paths put into the spring.
    """
    rest = s.header[0].dt - s.header[0].now
    return where(is_unbounded(row), row.stiffness * (rest * rest), 0.0)


@inline
def _added_stretch(s: Space, row: Record) -> Lanes:
    """Of a spring at the end of the step, by the impulse that it has taken."""
    hold = _spring_hold(s, row)
    return where(hold > 0.0, -row.impulse / hold * (s.header[0].dt - s.header[0].now), 0.0)


@helper
def solve_impact_joints(s: Space, batches: Array) -> None:
    """One iteration that keeps the joints whole. Motors are too weak for an impact."""
    for batch in batches:
        a, b = each(s.states, batch.a), each(s.states, batch.b)
        v, first = read(a, b), batch.first
        if batch.pinned:
            change = times(impulse_for(batch, point_velocity(v, batch)), -1.0)
            v, batch.impulse = apply_point(v, batch, change), batch.impulse + change
        while first < batch.end:
            lead = s.rows[first]
            for index in range(first, lead.end):
                row, speed = s.rows[index], row_speed(v, lead)
                if row.kind == MOTOR:
                    continue
                impulse = row.impulse - lead.mass * speed
                if row.kind == LIMIT:
                    impulse = larger(impulse, 0.0) if row.sign > 0.0 else smaller(impulse, 0.0)
                    impulse = where(row.sign * row.error > 0.0, 0.0, impulse)
                elif row.kind == SPRING:
                    hold = where(lead.mass > 0.0, _spring_hold(s, row), 0.0)
                    change = (hold * speed + row.impulse) / (1.0 + hold * lead.inverse_mass)
                    impulse = row.impulse - change
                v = apply_row(v, batch, lead, impulse - row.impulse)
                lead.total += impulse - row.impulse
                row.impulse = impulse
            first = lead.end
        write(a, b, v)


@helper
def joint_energy(s: Space, batches: Array) -> tuple[float, float]:
    """The joints' terms of the energy that are linear and quadratic in their impulses."""
    linear = quadratic = 0.0
    for batch in batches:
        work = own = spread(0.0)
        if batch.pinned and batch.carried:
            work = dot(batch.impulse, batch.kinematic_velocity)
        for row in s.rows[batch.first : batch.end]:
            work += row.total * row.kinematic_speed
            if row.kind == SPRING:
                stretch = _added_stretch(s, row)
                work += row.stiffness * row.seen * stretch
                own += row.stiffness * stretch * stretch
        for lane in range(batch.count):
            linear, quadratic = linear + work[lane], quadratic + own[lane]
    return linear, quadratic


@inline
def scale_joint_impulses(s: Space, batches: Array, factor: float) -> None:
    for batch in batches:
        batch.impulse = times(batch.impulse, factor)
        for row in s.rows[batch.first : batch.end]:
            row.impulse, row.total = row.impulse * factor, row.total * factor


@helper
def finish_impact_joints(s: Space, batches: Array) -> None:
    """Add the impulses to the joints' loads, and let their springs expect the stretch."""
    per_step = 1 / s.header[0].dt
    for batch in batches:
        add_load(s, batch)
        joint = each(s.joints, batch.joint)
        joint.force += times(batch.force, per_step)
        joint.force_a += times(batch.force if batch.pinned else batch.force_a, per_step)
        joint.torque += batch.torque * per_step
        joint.impacts += 1.0
        for k in range(batch.end - batch.first):
            row, memory = s.rows[batch.first + k], each(s.row_memory[k:], batch.memory)
            if row.kind == SPRING:
                memory.seen += _added_stretch(s, row)
        for index in batch.joint:
            s.joints[index].gathered = False
