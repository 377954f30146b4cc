"""Takes from a small change of velocity what an island's constraints would not let through."""

from ....kernels import helper, inline
from ...records import LIMIT, MOTOR, Record, Space
from .. import tuning
from ..math2d import cross, dot, left_of, times
from ..simd import each, spread, where
from .islands import batches_of
from .point_constraint import apply_point, impulse_for, point_velocity
from .velocities import apply_impulse, apply_row, read, row_speed, write


@helper
def project(s: Space, island: Record) -> None:
    """Gauss-Seidel on `corrections`, by the constraints that ended the step under load.

    It need not converge: it adds only impulses that the constraints would take back.
    """
    index = island.first_body
    while index:
        body = s.bodies[index]
        share, index = s.corrections[body.mover + 1], body.next_in_island
        share.inverse_mass, share.inverse_inertia = body.inverse_mass, body.inverse_inertia
    s.corrections[0].velocity, s.corrections[0].spin = 0j, 0.0
    constraints = island.points + island.joints
    for _ in range(
        max(1, min(tuning.PROJECTION_ITERATIONS, tuning.PROJECTION_WORK // constraints))
        if constraints > 1
        else 1
    ):
        for batch in s.joint_batches[batches_of(island)]:
            _project_joints(s, batch)
        index = island.first_contact
        while index >= 0:
            _project_contact(s, s.contacts[index])
            index = s.contacts[index].next


@inline
def _project_joints(s: Space, batch: Record) -> None:
    a, b = each(s.corrections, batch.a), each(s.corrections, batch.b)
    v, first = read(a, b), batch.first
    if batch.pinned:
        v = apply_point(v, batch, times(impulse_for(batch, point_velocity(v, batch)), -1.0))
    while first < batch.end:
        lead = s.rows[first]
        mass = lead.mass if first < batch.rigid else spread(0.0)
        for row in s.rows[first : lead.end]:
            if row.kind == MOTOR:
                mass = where(tuning.STICKING * row.bound > abs(row.impulse), lead.mass, mass)
            elif row.kind == LIMIT:
                mass = where(row.impulse == 0.0, mass, lead.mass)
        v, first = apply_row(v, batch, lead, -mass * row_speed(v, lead)), lead.end
    write(a, b, v)


@inline
def _project_contact(s: Space, contact: Record) -> None:
    pair = s.pairs[contact.pair]
    if pair.hit or not (pair.solving and pair.body_a):  # an impact has since turned or ended it
        return
    a, b = s.corrections[contact.a], s.corrections[contact.b]
    squared = tuning.STICKING * s.materials[pair.a].friction * s.materials[pair.b].friction
    for k in range(pair.count):
        touch = s.seconds[contact.pair] if k else s.firsts[contact.pair]
        if touch.normal_force > 0.0:
            _stop(a, b, touch, pair.normal)
            if (
                touch.tangent_force * touch.tangent_force
                < squared * touch.normal_force * touch.normal_force
            ):
                _stop(a, b, touch, left_of(pair.normal))


@helper
def _stop(a: Record, b: Record, touch: Record, along: complex) -> None:
    lever_a, lever_b = cross(touch.arm_a, along), cross(touch.arm_b, along)
    speed = dot(b.velocity - a.velocity, along) + b.spin * lever_b - a.spin * lever_a
    inverse_mass = a.inverse_mass + b.inverse_mass
    inverse_mass += a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    apply_impulse(a, b, along, lever_a, lever_b, -speed / inverse_mass)
