"""Groups the awake bodies that contacts and joints connect, and picks each group's substeps."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, SPRING, Record, Space
from .joint_rows import rows_of
from .plane import cross, dot, length
from .softness import CONTACT_PHASE, JOINT_PHASE

_FEWEST_SUBSTEPS = 4
_MOST_SUBSTEPS = 64
_WORK_LIMIT = 24_000  # points times substeps, past which an island gives up stiffness for speed
_SAG = 0.04  # of a pair's size, under the island's weight
_STRETCH = 0.01  # of a jointed body's size and reach
_SWING_ANGLE = 0.01  # radians per substep
_SPRING_PHASE = 0.25


@inline
def _root(bodies: Array, index: int) -> int:
    while bodies[index].parent != index:
        bodies[index].parent = index = bodies[bodies[index].parent].parent
    return index


@inline
def _unite(bodies: Array, a: int, b: int) -> None:
    if bodies[a].kind == DYNAMIC and bodies[b].kind == DYNAMIC:
        a, b = _root(bodies, a), _root(bodies, b)
        bodies[max(a, b)].parent = min(a, b)


@inline
def _is_awake(body: Record) -> bool:
    return bool(body.kind == DYNAMIC and not body.asleep)


@inline
def _island_of(s: Space, islands: Array, a: int, b: int) -> Record:
    """An island is filed under its root body's place among the movers."""
    root = _root(s.bodies, a if s.bodies[a].kind == DYNAMIC else b)
    return islands[s.bodies[root].mover]


@helper
def build_islands(s: Space, islands: Array) -> None:
    header, bodies = s.header[0], s.bodies
    for mover in range(header.movers):
        island = islands[mover]
        bodies[s.movers[mover]].parent = s.movers[mover]
        island.first_body = island.first_pair = island.first_joint = 0
        island.bodies = island.points = island.supports = 0
        island.weight, island.real = 0.0, False
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        if pair.solving and pair.step == header.step:
            _unite(bodies, pair.body_a, pair.body_b)
    for index in range(1, header.joints_used + 1):
        joint = s.joints[index]
        if joint.kind and (_is_awake(bodies[joint.body_a]) or _is_awake(bodies[joint.body_b])):
            joint.step = header.step
            _unite(bodies, joint.body_a, joint.body_b)

    for mover in range(header.movers - 1, -1, -1):
        index = s.movers[mover]
        body = bodies[index]
        if _is_awake(body):
            island = _island_of(s, islands, index, index)
            body.next_in_island, island.first_body = island.first_body, index
            island.bodies += 1
            island.weight += length(body.acceleration) / body.inverse_mass
    for index in range(header.pairs_used, 0, -1):
        pair = s.pairs[index]
        if pair.solving and pair.step == header.step:
            island = _island_of(s, islands, pair.body_a, pair.body_b)
            pair.next, island.first_pair = island.first_pair, index
            island.points += pair.count
            island.real |= pair.real
            island.supports += pair.real and bodies[pair.body_a].kind != DYNAMIC
    for index in range(header.joints_used, 0, -1):
        joint = s.joints[index]
        if joint.kind and joint.step == header.step:
            island = _island_of(s, islands, joint.body_a, joint.body_b)
            joint.next, island.first_joint = island.first_joint, index
            island.points += 4
            island.real = True
            island.supports += min(bodies[joint.body_a].kind, bodies[joint.body_b].kind) != DYNAMIC


@inline
def _give(a: Record, b: Record, lever_a: float, lever_b: float) -> float:
    """The acceleration of a constraint per unit of its force."""
    turning = a.inverse_inertia * lever_a * lever_a + b.inverse_inertia * lever_b * lever_b
    return float(a.inverse_mass + b.inverse_mass + turning)


@helper
def choose_substeps(s: Space, island: Record) -> int:
    """Enough that the island's weight neither squashes, stretches nor buckles it.

    A constraint of frequency w gives way by force * give / w².
    """
    dt = s.header[0].dt
    most = min(_MOST_SUBSTEPS, _WORK_LIMIT // island.points)
    if most <= _FEWEST_SUBSTEPS:
        return _FEWEST_SUBSTEPS
    supports = max(island.supports, 1)
    load, height = island.weight / supports, island.bodies / supports
    # A column of n blocks on springs buckles once its base sags by about 4 / n² of a size.
    flat_sag = min(_SAG, 1.0 / (height * height))
    needed = 0.0  # squared
    index = island.first_pair
    while index:
        pair, touch = s.pairs[index], s.touches[2 * index]
        levers = cross(touch.arm_a, pair.normal), cross(touch.arm_b, pair.normal)
        give = _give(s.bodies[pair.body_a], s.bodies[pair.body_b], levers[0], levers[1])
        sag = (2 * flat_sag if pair.count == 2 else _SAG) * pair.size
        needed = max(needed, load * give / sag * (dt / CONTACT_PHASE) ** 2)
        index = pair.next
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
