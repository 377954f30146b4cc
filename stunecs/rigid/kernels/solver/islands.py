"""Islands: the bodies that contacts and joints connect."""

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, GEAR, JOINTS_PER_IMPACT, PULLEY, Record, Space
from .. import tuning
from ..math2d import length


@inline
def _root(sets: Array, state: int) -> int:
    """Two hops nearly always get there, so they are taken without asking."""
    root: int = sets[sets[state].parent].parent
    while sets[root].parent != root:
        sets[root].parent = root = sets[sets[root].parent].parent
    sets[state].parent = root
    return root


@inline
def _unite(sets: Array, a: int, b: int) -> None:
    a, b = _root(sets, a), _root(sets, b)
    sets[max(a, b)].parent = min(a, b)


@inline
def _is_awake(body: Record) -> bool:
    return bool(body.kind == DYNAMIC and not body.asleep)


@helper
def build_islands(s: Space) -> bool:
    """Union-find. An island has the lowest index of its bodies. Returns whether any is real."""
    header, bodies, sets, real = s.header[0], s.bodies, s.sets, False
    header.joint_batches = JOINTS_PER_IMPACT  # those before are kept for impacts
    for state in range(1, header.movers + 1):
        island = s.islands[state]
        sets[state].parent = state
        island.first_body = island.first_joint = 0
        island.bodies = island.points = island.joints = island.supports = island.anchors = 0
        island.tension, island.slipping = 0.0, 0
        island.first_contact, island.real, island.solved = -1, False, False
    for contact in s.contacts[: header.contacts]:
        if contact.a and contact.points:
            _unite(sets, contact.a, contact.b)
    for joint in s.joints[1 : header.joints_used + 1]:
        a, b = bodies[joint.body_a], bodies[joint.body_b]
        joint.step = header.step if joint.kind and (_is_awake(a) or _is_awake(b)) else 0
        if joint.step and a.kind == DYNAMIC and b.kind == DYNAMIC:
            _unite(sets, a.mover + 1, b.mover + 1)
    for node in sets[1 : header.movers + 1]:  # a parent comes before its children
        node.parent = sets[node.parent].parent

    # Backwards, since each goes to the front of its list.
    for state in range(header.movers, 0, -1):
        index = s.movers[state - 1]
        if _is_awake(bodies[index]):
            island = s.islands[sets[state].parent]
            bodies[index].next_in_island, island.first_body = island.first_body, index
            island.bodies += 1
    for index in range(header.contacts - 1, -1, -1):
        contact = s.contacts[index]
        if contact.points:
            island = s.islands[sets[contact.b].parent]
            contact.next, island.first_contact = island.first_contact, index
            island.points += contact.points
            island.slipping += contact.points * contact.slips
            island.real |= contact.real
            real |= contact.real
            island.supports += contact.real & (contact.a == 0)
    for index in range(header.joints_used, 0, -1):
        joint = s.joints[index]
        if joint.step:
            a, b = bodies[joint.body_a], bodies[joint.body_b]
            island = s.islands[sets[(b if b.kind == DYNAMIC else a).mover + 1].parent]
            joint.next, island.first_joint = island.first_joint, index
            island.joints += 1
            island.real = real = True
            is_fixed = joint.kind == PULLEY or (joint.kind == GEAR and not joint.length)
            island.supports += a.kind != b.kind or is_fixed
            island.anchors += a.kind != b.kind or is_fixed
            island.tension += length(joint.force)
    return real


@inline
def batches_of(island: Record) -> slice:
    """Its joint batches, which are there from when the island is solved until the step ends."""
    return slice(island.first_batch, island.end_batch)


@inline
def is_linkage(island: Record) -> bool:
    """Whether its joints matter as much as its contacts, unlike the one axle of a full drum."""
    return bool(tuning.POINTS_PER_JOINT * island.joints > island.points)


@inline
def is_taut(island: Record) -> bool:
    """Whether its joints bear its weight, or soon will. A rope's over a peg do."""
    hangs = island.anchors or (island.supports and island.points < tuning.HANGING * island.joints)
    return bool(hangs or island.tension > tuning.TAUT * island.joints * island.weight)
