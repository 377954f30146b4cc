"""How fast bodies vibrate sideways under the constraints' forces, which limits a substep."""

import math

from ....kernels import helper, inline
from ...records import DISTANCE, Batch, Lanes, Space
from .. import tuning
from ..math2d import dot, length, times
from ..simd import each, larger, spread, where
from .contact_rows import count_points
from .joint_types import kind_of


@helper
def measure_quiver(s: Space, duration: float, with_contacts: bool) -> float:
    """The substeps to a step that the bodies' fastest vibration under load asks for.

    A force that turns as a body moves acts as a spring, as a string's tension does on a bead. With
    a `duration`, the joints' forces come from the impulses that they have just given in that time.
    """
    island, fastest = s.island[0], 0.0
    for member in s.members[1 : island.bodies + 1]:
        member.stiffness = member.spin_stiffness = 0.0
    batches = island.batches if with_contacts else island.joint_batches
    for index, batch in enumerate(s.batches[:batches]):
        if index < island.joint_batches:
            sliding, turning_a, turning_b = _joint_stiffness(s, index, duration)
        else:
            sliding, turning_a, turning_b = _contact_stiffness(s, batch)
        a, b = each(s.members, batch.a), each(s.members, batch.b)
        a.stiffness, a.spin_stiffness = a.stiffness + sliding, a.spin_stiffness + turning_a
        b.stiffness, b.spin_stiffness = b.stiffness + sliding, b.spin_stiffness + turning_b
    for member in s.members[1 : island.bodies + 1]:
        fastest = max(fastest, member.stiffness * member.inverse_mass)
        fastest = max(fastest, member.spin_stiffness * member.inverse_inertia)
    return math.sqrt(fastest) * s.header[0].dt / tuning.QUIVER


@inline
def _joint_stiffness(s: Space, index: int, duration: float) -> tuple[Lanes, Lanes, Lanes]:
    batch, frame, force = s.batches[index], s.frames[index], complex(spread(0.0), 0.0)
    for row in s.rows[batch.first : batch.end]:
        force += times(row.along, row.impulse * (1 / duration) if duration else row.force)
    tension, sliding = length(force), spread(0.0)
    if kind_of(batch) == DISTANCE:
        span = length(frame.offset + frame.arm_b - frame.arm_a)
        sliding = tension / larger(span, batch.size * tuning.SMALLEST_SIZE)
    about_a = _about_pin(tension, frame.arm_a, batch.inverse_mass_a, batch.inverse_inertia_a)
    about_b = _about_pin(tension, frame.arm_b, batch.inverse_mass_b, batch.inverse_inertia_b)
    return sliding, about_a, about_b


@inline
def _about_pin(force: Lanes, to_pin: Lanes, inverse_mass: Lanes, inverse_inertia: Lanes) -> Lanes:
    """A body that turns about a pin takes its centre of mass with it, which slows the vibration."""
    arm = length(to_pin)
    carried = where(inverse_mass > 0.0, inverse_inertia * arm * arm / (8.0 * inverse_mass), 0.0)
    return force * arm / (1.0 + carried)


@inline
def _contact_stiffness(s: Space, batch: Batch) -> tuple[Lanes, Lanes, Lanes]:
    sliding = turning_a = turning_b = spread(0.0)
    for k in range(count_points(s, batch)):
        point, force = each(s.seconds if k else s.firsts, batch.item), s.rows[batch.first + k].force
        force = where(s.rows[batch.first + k].mass > 0.0, force, 0.0)
        bent = abs(point.curvature / (1.0 + point.curvature * point.radius))
        sliding += where(force > 0.0, force * bent, 0.0)
        # The force goes through the centre of the circle that touches.
        centre = point.side * point.radius
        lever_a = abs(dot(point.arm_a, point.normal) + centre)
        lever_b = abs(dot(point.arm_b, point.normal) + centre)
        turning_a += where(force > 0.0, force * lever_a, 0.0)
        turning_b += where(force > 0.0, force * lever_b, 0.0)
    pair = each(s.pairs, batch.item)
    turning_a = where(each(s.bodies, pair.body_a).reach > 0.0, turning_a, 0.0)
    return sliding, turning_a, where(each(s.bodies, pair.body_b).reach > 0.0, turning_b, 0.0)
