"""Gathers an island: the bodies that contacts and joints connect, outwards from one of them."""

from ....kernels import helper, inline
from ...records import DYNAMIC, GEAR, PULLEY, STATIC, Body, Constraint, Space
from .. import tuning
from ..collision.narrow_phase import classify_pair
from ..paths import has_forcing
from .joint_types import layout_of
from .prefetching import prefetch_body, prefetch_links
from .sleep import wake


@inline
def begin_island(s: Space) -> None:
    island = s.island[0]
    island.bodies = island.contacts = island.joints = island.supports = 0
    island.rebounds = island.lagging = island.jumped = island.shared = False


@inline
def add_member(s: Space, index: int) -> int:
    """Returns its state. State 0 stands for every static body."""
    body, island = s.bodies[index], s.island[0]
    if not body.state and body.kind != STATIC:
        island.bodies += 1
        body.state, s.members[island.bodies].body = island.bodies, index
    return body.state


@inline
def _connect(s: Space, constraint: Constraint, item: int, a: int, b: int, layout: int) -> None:
    constraint.item, constraint.layout = item, layout
    constraint.a, constraint.b = add_member(s, a), add_member(s, b)
    s.island[0].supports += min(s.bodies[a].kind, s.bodies[b].kind) != DYNAMIC


@inline
def add_contact(s: Space, index: int) -> None:
    _add_contact(s, index, s.pairs[index].body_a, s.pairs[index].body_b)


@inline
def _add_contact(s: Space, index: int, a: int, b: int) -> None:
    island = s.island[0]
    _connect(s, s.contacts[island.contacts], index, a, b, 0)
    island.contacts += 1
    island.rebounds |= s.bodies[a].bouncy | s.bodies[b].bouncy


@inline
def list_contact(s: Space, index: int, arcs: int) -> int:
    """Put a pair in its bodies' lists, with the two arcs after that many. Returns their count."""
    pair = s.pairs[index]
    for own in (pair.body_a, pair.body_b):
        arcs += 1
        arc, body = s.arcs[arcs], s.bodies[own]
        arc.pair, arc.a, arc.b, arc.next = index, pair.body_a, pair.body_b, body.first_arc
        body.first_arc = arcs if body.kind == DYNAMIC else 0
    return arcs


@inline
def is_new_link(own: Body, other: Body) -> bool:
    """Whether a link between the two has not been seen from the other's side already."""
    return (other.state == 0) | (other.state > own.state) | (other.kind != DYNAMIC)


@inline
def holder_of(s: Space, index: int) -> int:
    """The body on which a joint to this one acts."""
    return s.bodies[index].holder or index


@helper
def add_joints(s: Space, own: int, most: int) -> None:
    """Add those of a body and of its children, until the island has that many constraints."""
    island, index, child = s.island[0], own, s.bodies[own].first_carried
    while index:
        at = s.bodies[index].first_joint
        while at and island.joints + island.contacts < most:
            joint = s.joints[at]
            a, b = holder_of(s, joint.body_a), holder_of(s, joint.body_b)
            if a != b and is_new_link(s.bodies[own], s.bodies[a + b - own]):
                _connect(s, s.couplings[island.joints], at, a, b, layout_of(joint))
                island.joints += 1
                island.supports += joint.kind == PULLEY or (joint.kind == GEAR and not joint.length)
            at = joint.next_a if joint.body_a == index else joint.next_b
        index, child = child, s.bodies[child].next_carried


@inline
def can_afford_substep(body: Body) -> bool:
    """Whether its island may take one that it had not planned."""
    return body.spent + 2 * body.work <= tuning.BUDGET


@helper
def gather_island(s: Space, seed: int, is_classified: bool) -> None:
    """Fill `members`, `contacts` and `couplings`. `release_members` must follow.

    Bodies that are in the midst of a substep together must end it together, so they all join.
    """
    island, expanded, rings = s.island[0], 0, 0
    begin_island(s)
    add_member(s, seed)
    while rings < island.bodies:
        if expanded < island.bodies:
            expanded += 1
            prefetch_body(s, expanded)
            prefetch_links(s, expanded)
            index = s.members[expanded].body
            if s.bodies[index].kind == DYNAMIC:
                _expand(s, index, is_classified)
        else:
            rings += 1
            body = s.bodies[s.members[rings].body]
            if body.solved:
                add_member(s, body.next_in_island)


@helper
def gather_lone_bodies(s: Space, first: int) -> int:
    """Gather lone bodies from that mover on, as one island. Returns the next mover.

    They fill the lanes of a batch, where each would have one to itself.
    """
    header, island = s.header[0], s.island[0]
    begin_island(s)
    island.shared = True
    while first < header.movers and island.bodies < tuning.LONE_BODIES:
        index, first = s.movers[first], first + 1
        if s.bodies[index].lone and _is_undisturbed(s, index):
            add_member(s, index)
            _expand(s, index, True)
    return first


@inline
def _is_undisturbed(s: Space, index: int) -> bool:
    """Whether nothing is about to happen to it that concerns a whole island."""
    body = s.bodies[index]
    if body.kind != DYNAMIC or body.gathered_step == s.header[0].step:
        return False
    if body.asleep or body.solved or body.first_joint or body.first_carried:
        return False
    if s.header[0].may_sleep and body.calm_time >= tuning.CALM_SECONDS:
        return False
    return not (has_forcing(s, body) and (s.forcing[index].lagging or s.forcing[index].jumped))


@inline
def _expand(s: Space, own: int, is_classified: bool) -> None:
    body = s.bodies[own]
    if body.asleep:
        wake(s.bodies, own)
    if body.first_joint or body.first_carried:
        add_joints(s, own, len(s.couplings) + len(s.contacts))
    if is_classified and not body.solved:
        _add_listed_contacts(s, own)
    else:  # it has just woken, or the step has gone on since the lists were made
        _find_contacts(s, own, is_classified)


@inline
def _add_listed_contacts(s: Space, own: int) -> None:
    body, found = s.bodies[own], s.island[0].contacts
    index = body.first_arc
    while index:  # without a branch, which a pile would mispredict
        arc, s.contacts[found].item = s.arcs[index], index
        found, index = found + is_new_link(body, s.bodies[arc.a + arc.b - own]), arc.next
    for contact in s.contacts[s.island[0].contacts : found]:
        arc = s.arcs[contact.item]
        _add_contact(s, arc.pair, arc.a, arc.b)


@inline
def _find_contacts(s: Space, own: int, is_classified: bool) -> None:
    header, body = s.header[0], s.bodies[own]
    piece, found = body.first_piece, s.island[0].contacts
    while piece:
        link, piece = s.pieces[piece].first_link, s.pieces[piece].next
        while link:
            index, link = link // 2, s.links[link].next
            pair = s.pairs[index]
            other = s.bodies[pair.body_a + pair.body_b - own]
            is_new = is_new_link(body, other)
            is_known = is_classified and pair.step == header.step
            if not is_known and is_new and not pair.is_sensor_pair:
                classify_pair(s, index)
                pair.solving &= other.state != 0 or _may_join(s, body, other)
            # Without a branch, which a pile would mispredict.
            s.contacts[found].item = index
            found += is_new & pair.solving
    for contact in s.contacts[s.island[0].contacts : found]:
        add_contact(s, contact.item)


@inline
def _may_join(s: Space, own: Body, other: Body) -> bool:
    """A costly island is not made to start its substep again for the sake of a cheaper one."""
    is_busy = other.solved and other.due > s.header[0].now and other.work > own.work
    return not is_busy or can_afford_substep(other)


@inline
def release_members(s: Space) -> None:
    for member in s.members[1 : s.island[0].bodies + 1]:
        s.bodies[member.body].state = 0
