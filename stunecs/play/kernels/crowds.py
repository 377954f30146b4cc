"""Keeps the members of a crowd from pressing on walls and on each other.

Bodies that all push towards a doorway form an arch, which friction holds for ever. So they choose
their velocities in turn, the one nearest the goal first, and each keeps out of the way of those
before it. One that is stuck all the same has pinned another to a wall, and eases off now and then.
"""

from ...ecs.fields import Array
from ...kernels import helper, kernel
from .geometry import dot, length, times

_SWEEPS = 16  # over a body's contacts, enough for it to back out of a narrow wedge
_PARTING = 0.15  # of its speed, at which a body leaves a contact, so that no friction is left
_STUCK = 0.1  # of its speed: with less headway than this, a body is stuck


@kernel
def give_way(
    directions: Array, velocities: Array, turns: Array, members: Array, others: Array,
    normals: Array, easing: bool,
) -> None:  # fmt: skip
    """Turn `directions` as little as the contacts allow. Like `velocities`, 1 is the full speed.

    Each contact is of one of `members` with one of `others`, or with a wall if that is negative.
    They come in the order of the members' `turns`. A normal points out of the member.
    """
    for is_second_round in range(1 + easing):
        first = 0
        while first < len(members):
            member, end = members[first], first
            while end < len(members) and members[end] == member:
                end += 1
            if not is_second_round or dot(velocities[member], directions[member]) < _STUCK:
                before = len(turns) if is_second_round else turns[member]
                contacts = others[first:end], normals[first:end]
                _keep_clear(directions, velocities, turns, member, before, *contacts)
            first = end


@helper
def _keep_clear(
    directions: Array, velocities: Array, turns: Array, member: int, before: int, others: Array,
    normals: Array,
) -> None:  # fmt: skip
    """Make the member part from the walls, and from those whose turn is `before`."""
    way = directions[member]
    for _ in range(_SWEEPS):
        last = way
        for contact, other in enumerate(others):
            if other < 0 or turns[other] < before:
                normal, room = normals[contact], 0.0
                if other >= 0:  # one that means to move on may be held up
                    room = min(dot(directions[other], normal), dot(velocities[other], normal))
                way -= times(normal, max(dot(way, normal) - room + _PARTING, 0.0))
        if way == last:
            break
    directions[member] = times(way, 1 / max(length(way), 1.0))
