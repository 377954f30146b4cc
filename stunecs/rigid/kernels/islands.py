"""Groups the awake bodies that contacts and joints connect, by union-find."""

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import DYNAMIC, Record, Space
from .plane import length


@inline
def _root(parents: Array, index: int) -> int:
    while parents[index] != index:
        parents[index] = index = parents[parents[index]]
    return index


@inline
def _unite(parents: Array, a: int, b: int) -> None:
    a, b = _root(parents, a), _root(parents, b)
    parents[max(a, b)] = min(a, b)


@inline
def _is_awake(body: Record) -> bool:
    return bool(body.kind == DYNAMIC and not body.asleep)


@helper
def build_islands(s: Space) -> None:
    """An island is filed under its root body's place among the movers."""
    header, bodies, parents = s.header[0], s.bodies, s.parents
    for mover in range(header.movers):
        island = s.islands[mover]
        parents[s.movers[mover]] = s.movers[mover]
        island.first_body = island.first_joint = 0
        island.bodies = island.points = island.joints = island.supports = 0
        island.first_contact, island.weight, island.real = -1, 0.0, False
    for contact in s.contacts[: header.contacts]:
        if contact.a and contact.points:
            _unite(parents, contact.a, contact.b)
    for joint in s.joints[1 : header.joints_used + 1]:
        a, b = bodies[joint.body_a], bodies[joint.body_b]
        joint.step = header.step if joint.kind and (_is_awake(a) or _is_awake(b)) else 0
        if joint.step and a.kind == DYNAMIC and b.kind == DYNAMIC:
            _unite(parents, joint.body_a, joint.body_b)

    # Backwards, since each goes to the front of its list.
    for mover in range(header.movers - 1, -1, -1):
        index = s.movers[mover]
        body = bodies[index]
        if _is_awake(body):
            island = s.islands[bodies[_root(parents, index)].mover]
            body.next_in_island, island.first_body = island.first_body, index
            island.bodies += 1
            island.weight += length(body.acceleration) / body.inverse_mass
    for index in range(header.contacts - 1, -1, -1):
        contact = s.contacts[index]
        if contact.points:
            island = s.islands[bodies[_root(parents, contact.b)].mover]
            contact.next, island.first_contact = island.first_contact, index
            island.points += contact.points
            island.real |= contact.real
            island.supports += contact.real & (contact.a == 0)
    for index in range(header.joints_used, 0, -1):
        joint = s.joints[index]
        if joint.step:
            kind_a, kind_b = bodies[joint.body_a].kind, bodies[joint.body_b].kind
            own = joint.body_b if kind_b == DYNAMIC else joint.body_a
            island = s.islands[bodies[_root(parents, own)].mover]
            joint.next, island.first_joint = island.first_joint, index
            island.joints += 1
            island.real = True
            island.supports += kind_a != kind_b
