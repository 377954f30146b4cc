"""How many substeps an island needs. This is why no scene needs tuning.

A constraint of frequency w yields by force / (effective mass * w²), and substeps raise w.
"""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import DYNAMIC, FEWEST_SUBSTEPS, LIMIT, RIGID, SPRING, Record, Space
from .. import tuning
from ..math2d import clamp, cross, dot, length
from .joint_solver import rows_of
from .shock_detection import strongest_shock


class Substeps(NamedTuple):
    substeps: int
    steady: int
    """The count without shocks, and without jerks that have stretched a joint. Joints take
    their stiffness from it, since stiffening a stretched joint would put energy in."""
    warm_share: float
    """The share of its contact impulses that each substep starts from."""


@inline
def _inverse_mass(a: Record, b: Record, lever_a: float, lever_b: float) -> float:
    """The acceleration of a constraint per unit of its force."""
    turning = a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    return float(a.inverse_mass + b.inverse_mass + turning)


@helper
def choose_substeps(s: Space, island: Record) -> Substeps:
    most = min(
        tuning.MOST_SUBSTEPS,
        tuning.WORK_LIMIT // (island.points + tuning.JOINT_WORK * island.joints),
    )
    if (
        tuning.JOINT_WORK * island.joints > island.points
    ):  # a net shows its stretch more than a pile
        most = max(most, tuning.NET_SUBSTEPS)
    elif most < 2 * FEWEST_SUBSTEPS:
        return Substeps(FEWEST_SUBSTEPS, FEWEST_SUBSTEPS, 1.0)
    load = island.weight / max(island.supports, 1)
    for_joints, for_tension, drive = _for_joints(s, island, load)
    load = max(load, drive)  # a piston presses as a weight does
    for_contacts, for_shocks, warm_share = _for_contacts(
        s, island, load, min(most, tuning.SHOCK_SUBSTEPS)
    )
    steady = int(clamp(math.sqrt(max(for_contacts, for_joints)) + 1, FEWEST_SUBSTEPS, most))

    # Changing the stiffness shakes a stack, so keep the last count while it is near enough.
    previous, index = 0, island.first_body
    while index:
        previous, index = max(previous, s.bodies[index].substeps), s.bodies[index].next_in_island
    if steady <= previous <= min(3 * steady, most):
        steady = previous
    return Substeps(
        int(clamp(math.sqrt(max(for_shocks, for_tension)), steady, most)), steady, warm_share
    )


@inline
def _for_contacts(s: Space, island: Record, load: float, fewest: int) -> tuple[float, float, float]:
    """Squared counts, for the weight, and for shocks and bends, and `warm_share`."""
    dt = s.header[0].dt
    height = island.bodies / max(island.supports, 1)
    # A column of n blocks on springs buckles once its base sags by about 4 / n² of a size.
    flat_sag = 2 * min(tuning.SAG, 1.0 / (height * height))
    weakest = bend = 0.0
    index = island.first_contact
    while index >= 0:
        pair, touch = s.pairs[s.contacts[index].pair], s.firsts[s.contacts[index].pair]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        inverse_mass = _inverse_mass(
            a, b, cross(touch.arm_a, pair.normal), cross(touch.arm_b, pair.normal)
        )
        weakest = max(
            weakest, inverse_mass / ((flat_sag if pair.count == 2 else tuning.SAG) * pair.size)
        )
        if a.kind != DYNAMIC and b.travel > tuning.SWIFT * pair.size:
            bend = max(bend, _bend_ahead(pair, touch, b.start_velocity - a.start_velocity))
        index = s.contacts[index].next
    weakest *= (dt / tuning.CONTACT_PHASE) ** 2
    shock, warm_share = strongest_shock(s, island, fewest)
    passing = max(shock * weakest, fewest * fewest) if shock else 0.0
    return load * weakest, max(passing, (bend / tuning.BEND_ANGLE) ** 2), warm_share


@inline
def _bend_ahead(pair: Record, touch: Record, velocity: complex) -> float:
    """The angle by which a curved track is about to turn a body, or 0.

    Several bends taken in one substep cost more speed than they do one by one.
    """
    angle = -dot(velocity, pair.normal) / length(velocity) if velocity else 0.0
    return angle if pair.real and touch.separation > 0.0 and angle < tuning.STEEPEST_BEND else 0.0


@inline
def _for_joints(s: Space, island: Record, load: float) -> tuple[float, float, float]:
    """Squared counts: for weight, swings and springs, and for the present tension.

    Then the greatest force in a joint that has a motor or a spring.
    """
    dt = s.header[0].dt
    steady = passing = stretch = drive = 0.0
    crowded = island.joints + island.points > 1  # one joint by itself is solved exactly
    index = island.first_joint
    while index:
        joint = s.joints[index]
        a, b = s.bodies[joint.body_a], s.bodies[joint.body_b]
        arm_a = length(joint.anchor_a - a.local_centre)
        arm_b = length(joint.anchor_b - b.local_centre)
        span = arm_a + arm_b + joint.length + b.size
        inverse_mass = _inverse_mass(a, b, 0.0, 0.0)
        # A small body yields to a far anchor by turning. At its end, a rod has 1/4 of its mass.
        weakest = (
            max(inverse_mass, _inverse_mass(a, b, arm_a, arm_b) / 4) if crowded else inverse_mass
        )
        steady = max(
            steady, load * weakest / (tuning.STRETCH * span) * (dt / tuning.JOINT_PHASE) ** 2
        )
        # Tension makes a light link quiver sideways, at a frequency the substeps must follow.
        quiver = a.inverse_inertia * arm_a + b.inverse_inertia * arm_b + inverse_mass / span
        passing = max(passing, length(joint.force) * quiver * (dt / tuning.SPRING_PHASE) ** 2)
        # A swing keeps its energy only if it is cut into small angles.
        whirl = b.start_velocity - a.start_velocity
        swing = (dt / tuning.SWING_ANGLE) ** 2 / span
        if joint.motor_limit or joint.stiffness:
            drive = max(drive, length(joint.force))
        phase = (
            tuning.PRELOADED_PHASE
            if joint.lower > 0.0 or joint.upper < 0.0
            else tuning.SPRING_PHASE
        )
        for row in s.rows[rows_of(s, index)]:
            if row.kind != SPRING:
                if row.kind == RIGID or (row.kind == LIMIT and row.error < 0.0):
                    stretch = max(stretch, abs(row.error) / span)
                steady = max(steady, swing * length(b.acceleration))
                passing = max(passing, swing * dot(whirl, whirl) / span)
            elif row.mass and row.bound == math.inf:
                steady = max(steady, row.stiffness / row.mass * (dt / phase) ** 2)
        index = joint.next
    return max(steady, passing) if stretch < tuning.STRETCH else steady, passing, drive
