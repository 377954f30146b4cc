"""How many substeps an island needs. This is why no scene needs tuning.

A constraint of frequency w yields by force / (effective mass * w²), and substeps raise w.
"""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import DYNAMIC, FEWEST_SUBSTEPS, MOTOR, RIGID, SPRING, Record, Space
from .. import tuning
from ..ccd.time_of_impact import pressing_force
from ..math2d import clamp, cross, dot, length
from ..simd import Lanes, each, how_many, larger, largest, smaller, spread, where
from .islands import batches_of
from .joint_solver import is_unbounded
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
    if tuning.JOINT_WORK * island.joints > island.points:
        most = max(most, tuning.NET_SUBSTEPS)
    elif most < 2 * FEWEST_SUBSTEPS:
        return Substeps(FEWEST_SUBSTEPS, FEWEST_SUBSTEPS, 1.0)
    elif island.bodies >= tuning.CROWD and island.slipping > tuning.FLOWING * island.points:
        most = min(most, tuning.FLOW_SUBSTEPS)
    load = island.weight / max(island.supports, 1)
    previous, fresh, index = 0, False, island.first_body
    while index:
        body, index = s.bodies[index], s.bodies[index].next_in_island
        previous, fresh = max(previous, body.substeps), fresh or not body.substeps
    # What is taut will come to bear all the weight, and so may what is new.
    measured = not (island.taut or fresh) and (island.joints > 0 or not island.supports)
    for_joints, for_tension, drive = _for_joints(s, island, load, measured)
    load = max(load, drive)  # a piston presses as a weight does
    for_contacts, for_shocks, warm_share = _for_contacts(s, island, load, measured, most)
    steady = int(clamp(math.sqrt(max(for_contacts, for_joints)) + 1, FEWEST_SUBSTEPS, most))

    # Changing the stiffness shakes a stack, so keep the last count while it is near enough.
    if steady <= previous <= min((1.25 if measured else 3.0) * steady, most):
        steady = previous
    return Substeps(
        int(clamp(math.sqrt(max(for_shocks, for_tension)), steady, most)), steady, warm_share
    )


@inline
def _for_contacts(
    s: Space, island: Record, load: float, measured: bool, most: int
) -> tuple[float, float, float]:
    """Squared counts, for the weight, and for shocks and bends, and `warm_share`."""
    dt = s.header[0].dt
    blocks = island.bodies if island.taut else max(island.bodies - island.joints, 1)
    height = blocks / island.supports if island.supports else 1.0
    # A column of n blocks on springs buckles once its base sags by about 4 / n² of a size.
    flat_sag = 2 * min(tuning.SAG, 1.0 / (height * height))
    weakest = loaded = bend = 0.0
    scale, index = (dt / tuning.CONTACT_PHASE) ** 2, island.first_contact
    while index >= 0 and loaded * scale < most * most:
        pair, touch = s.pairs[s.contacts[index].pair], s.firsts[s.contacts[index].pair]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        inverse_mass = _inverse_mass(
            a, b, cross(touch.arm_a, pair.normal), cross(touch.arm_b, pair.normal)
        )
        yielding = inverse_mass / ((flat_sag if pair.count == 2 else tuning.SAG) * pair.size)
        force = load
        if measured:
            own = length(b.acceleration) / b.inverse_mass
            force = min(load, own + pressing_force(s, s.contacts[index].pair))
        weakest, loaded = max(weakest, yielding), max(loaded, force * yielding)
        if a.kind != DYNAMIC and b.travel > tuning.SWIFT * pair.size:
            bend = max(bend, _bend_ahead(pair, touch, b.start_velocity - a.start_velocity))
        index = s.contacts[index].next
    fewest = min(most, tuning.SHOCK_SUBSTEPS)
    shock, warm_share = strongest_shock(s, island, fewest)
    passing = max(shock * weakest * scale, fewest * fewest) if shock else 0.0
    return loaded * scale, max(passing, (bend / tuning.BEND_ANGLE) ** 2), warm_share


@inline
def _bend_ahead(pair: Record, touch: Record, velocity: complex) -> float:
    """The angle by which a curved track is about to turn a body, or 0.

    Several bends taken in one substep cost more speed than they do one by one.
    """
    angle = -dot(velocity, pair.normal) / length(velocity) if velocity else 0.0
    return angle if pair.real and touch.separation > 0.0 and angle < tuning.STEEPEST_BEND else 0.0


@inline
def _for_joints(
    s: Space, island: Record, load: float, measured: bool
) -> tuple[float, float, float]:
    """Squared counts: for weight, swings and springs, and for the present tension.

    Then the greatest force in a joint that has a motor or a spring.
    """
    dt = s.header[0].dt
    steady = passing = stretch = drive = spread(0.0)
    crowded = island.joints + island.points > 1  # one joint by itself is solved exactly
    allowed, swings = tuning.STRETCH, math.inf
    if not island.taut:
        allowed, swings = tuning.SLACK_STRETCH, (tuning.SWING_WORK / max(island.joints, 1)) ** 2
    for batch in s.joint_batches[batches_of(island)]:
        joint = each(s.joints, batch.joint)
        a, b = each(s.bodies, batch.body_a), each(s.bodies, batch.body_b)
        arm_a, arm_b, force = length(batch.arm_a), length(batch.arm_b), length(joint.force)
        per_span = 1.0 / (arm_a + arm_b + joint.length + b.size)
        weakest = inverse_mass = batch.inverse_mass_a + batch.inverse_mass_b
        turning_a, turning_b = batch.inverse_inertia_a * arm_a, batch.inverse_inertia_b * arm_b
        if crowded:
            # A small body yields to a far anchor by turning. At its end, a rod has 1/4 of its mass.
            weakest = larger(weakest, (weakest + turning_a * arm_a + turning_b * arm_b) / 4)
        borne = smaller(force, load) if measured else spread(load)
        stiffening = (dt / tuning.JOINT_PHASE) ** 2 / allowed
        steady = larger(steady, stiffening * borne * weakest * per_span)
        # Tension makes a light link quiver sideways, at a frequency the substeps must follow.
        quiver = turning_a + turning_b + inverse_mass * per_span
        passing = larger(passing, force * quiver * (dt / tuning.SPRING_PHASE) ** 2)
        drive = larger(drive, where(abs(joint.motor_speed) + joint.stiffness > 0.0, force, 0.0))
        holds, first = batch.pinned, batch.first
        if batch.pinned:
            stretch = larger(
                stretch, larger(abs(batch.error.real), abs(batch.error.imag)) * per_span
            )
        while first < batch.end:
            lead = s.rows[first]
            for row in s.rows[first : lead.end]:
                holds |= row.kind != SPRING
                if row.kind == SPRING:
                    steady = larger(steady, _for_spring(joint, lead, row, dt))
                elif row.kind != MOTOR:
                    error = abs(row.error) if row.kind == RIGID else -row.sign * row.error
                    stretch = larger(stretch, error * per_span)
            first = lead.end
        if holds:  # a swing keeps its energy only if it is cut into small angles
            whirl = b.start_velocity - a.start_velocity
            swing = (dt / tuning.SWING_ANGLE) ** 2 * per_span
            pull = length(b.acceleration)
            if measured:  # in free fall, nothing swings it
                pull = smaller(pull, force * inverse_mass)
            steady = larger(steady, smaller(swing * pull, swings))
            passing = larger(passing, smaller(swing * dot(whirl, whirl) * per_span, swings))
    if not how_many(stretch > allowed):
        steady = larger(steady, passing)
    return largest(steady), largest(passing), largest(drive)


@inline
def _for_spring(joint: Record, lead: Record, row: Record, dt: float) -> Lanes:
    is_preloaded = larger(joint.lower, -joint.upper) > 0.0
    count = where(is_preloaded, dt / tuning.PRELOADED_PHASE, dt / tuning.SPRING_PHASE)
    return where(is_unbounded(row), row.stiffness * lead.inverse_mass * count * count, 0.0)
