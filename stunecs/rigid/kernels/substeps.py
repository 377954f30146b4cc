"""How many substeps an island needs. This is why no scene needs tuning."""

import math

from ...kernels import helper, inline
from ..records import SPRING, Record, Space
from .joint_rows import rows_of
from .plane import cross, dot, length
from .softness import CONTACT_PHASE, JOINT_PHASE

_FEWEST_SUBSTEPS = 4
_MOST_SUBSTEPS = 64
_WORK_LIMIT = 24_000  # points times substeps, past which an island gives up stiffness for speed
_JOINT_WORK = 6  # in points
_SAG = 0.04  # of a pair's size, under the island's weight
_STRETCH = 0.01  # of a jointed body's size and reach
_OUTWEIGHS = 3.0
_SWING_ANGLE = 0.01  # radians per substep
_SPRING_PHASE = 0.25


@inline
def _give(a: Record, b: Record, lever_a: float, lever_b: float) -> float:
    """The acceleration of a constraint per unit of its force."""
    turning = a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    return float(a.inverse_mass + b.inverse_mass + turning)


@inline
def _crushing_force(s: Space, island: Record) -> float:
    """What it takes to stop, within a step, the heavy bodies that run into much lighter ones."""
    force, index = 0.0, island.first_contact if island.points > 1 else -1
    while index >= 0:
        pair = s.pairs[s.contacts[index].pair]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        heavy, light = min(a.inverse_mass, b.inverse_mass), max(a.inverse_mass, b.inverse_mass)
        if pair.real and light > _OUTWEIGHS * heavy > 0.0:
            closing = dot(a.start_velocity - b.start_velocity, pair.normal)
            force = max(force, closing / (heavy * s.header[0].dt))
        index = s.contacts[index].next
    return force


@helper
def choose_substeps(s: Space, island: Record) -> int:
    """Enough that the island's weight neither squashes, stretches nor buckles it.

    A constraint of frequency w gives way by force * give / w².
    """
    dt = s.header[0].dt
    most = min(_MOST_SUBSTEPS, _WORK_LIMIT // (island.points + _JOINT_WORK * island.joints))
    if most < 2 * _FEWEST_SUBSTEPS:
        return _FEWEST_SUBSTEPS
    supports = max(island.supports, 1)
    load, height = island.weight / supports + _crushing_force(s, island), island.bodies / supports
    # A column of n blocks on springs buckles once its base sags by about 4 / n² of a size.
    flat_sag = min(_SAG, 1.0 / (height * height))
    needed = 0.0  # squared
    index = island.first_contact
    while index >= 0:
        pair, touch = s.pairs[s.contacts[index].pair], s.touches[2 * s.contacts[index].pair]
        levers = cross(touch.arm_a, pair.normal), cross(touch.arm_b, pair.normal)
        give = _give(s.bodies[pair.body_a], s.bodies[pair.body_b], levers[0], levers[1])
        sag = (2 * flat_sag if pair.count == 2 else _SAG) * pair.size
        needed = max(needed, load * give / sag * (dt / CONTACT_PHASE) ** 2)
        index = s.contacts[index].next
    index = island.first_joint
    while index:
        joint = s.joints[index]
        a, b = s.bodies[joint.body_a], s.bodies[joint.body_b]
        arm_a, arm_b = (
            length(joint.anchor_a - a.local_centre),
            length(joint.anchor_b - b.local_centre),
        )
        span = arm_a + arm_b + joint.length + b.size
        pull = max(load, length(joint.force))
        # Tension makes a light link quiver sideways, at a frequency the substeps must follow.
        quiver = pull * (a.inverse_inertia * arm_a + b.inverse_inertia * arm_b)
        stretch = pull * _give(a, b, 0.0, 0.0) / (_STRETCH * span)
        needed = max(needed, max(stretch, 4 * quiver) * (dt / JOINT_PHASE) ** 2)
        # A swing keeps its energy only if it is cut into small angles.
        whirl = b.start_velocity - a.start_velocity
        swing = max(dot(whirl, whirl) / span, length(b.acceleration)) / span
        for row in s.rows[rows_of(s, index)]:
            if row.kind != SPRING:
                needed = max(needed, swing * (dt / _SWING_ANGLE) ** 2)
            elif row.mass and row.bound == math.inf:
                needed = max(needed, row.stiffness / row.mass * (dt / _SPRING_PHASE) ** 2)
        index = joint.next
    substeps = math.ceil(min(math.sqrt(needed), most))

    # Changing the stiffness shakes a stack, so keep the last count while it is near enough.
    previous, index = 0, island.first_body
    while index:
        previous, index = max(previous, s.bodies[index].substeps), s.bodies[index].next_in_island
    if substeps <= previous <= min(3 * substeps, most):
        substeps = previous
    return max(substeps, _FEWEST_SUBSTEPS)
