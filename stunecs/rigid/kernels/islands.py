"""Groups the awake bodies that contacts and joints connect, by union-find."""

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, Record, Space


@inline
def _root(ties: Array, seat: int) -> int:
    """Two hops nearly always get there, so they are taken without asking."""
    root: int = ties[ties[seat].parent].parent
    while ties[root].parent != root:
        ties[root].parent = root = ties[ties[root].parent].parent
    ties[seat].parent = root
    return root


@inline
def _unite(ties: Array, a: int, b: int) -> None:
    a, b = _root(ties, a), _root(ties, b)
    ties[max(a, b)].parent = min(a, b)


@inline
def _is_awake(body: Record) -> bool:
    return bool(body.kind == DYNAMIC and not body.asleep)


@helper
def build_islands(s: Space) -> bool:
    """File each island under the lowest seat of its bodies. Returns whether any is real."""
    header, bodies, ties, real = s.header[0], s.bodies, s.ties, False
    for seat in range(1, header.movers + 1):
        island = s.islands[seat]
        ties[seat].parent = seat
        island.first_body = island.first_joint = 0
        island.bodies = island.points = island.joints = island.supports = 0
        island.first_contact, island.real, island.solved = -1, False, False
    for contact in s.contacts[: header.contacts]:
        if contact.a and contact.points:
            _unite(ties, contact.a, contact.b)
    for joint in s.joints[1 : header.joints_used + 1]:
        a, b = bodies[joint.body_a], bodies[joint.body_b]
        joint.step = header.step if joint.kind and (_is_awake(a) or _is_awake(b)) else 0
        if joint.step and a.kind == DYNAMIC and b.kind == DYNAMIC:
            _unite(ties, a.mover + 1, b.mover + 1)
    for tie in ties[1 : header.movers + 1]:  # a parent comes before its children
        tie.parent = ties[tie.parent].parent

    # Backwards, since each goes to the front of its list.
    for seat in range(header.movers, 0, -1):
        index = s.movers[seat - 1]
        if _is_awake(bodies[index]):
            island = s.islands[ties[seat].parent]
            bodies[index].next_in_island, island.first_body = island.first_body, index
            island.bodies += 1
    for index in range(header.contacts - 1, -1, -1):
        contact = s.contacts[index]
        if contact.points:
            island = s.islands[ties[contact.b].parent]
            contact.next, island.first_contact = island.first_contact, index
            island.points += contact.points
            island.real |= contact.real
            real |= contact.real
            island.supports += contact.real & (contact.a == 0)
    for index in range(header.joints_used, 0, -1):
        joint = s.joints[index]
        if joint.step:
            a, b = bodies[joint.body_a], bodies[joint.body_b]
            island = s.islands[ties[(b if b.kind == DYNAMIC else a).mover + 1].parent]
            joint.next, island.first_joint = island.first_joint, index
            island.joints += 1
            island.real = real = True
            island.supports += a.kind != b.kind
    return real
