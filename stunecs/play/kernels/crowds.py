"""Keeps the members of a crowd from pressing on walls and on each other.

Bodies that all push towards a doorway form an arch, which friction holds for ever. So they choose
their velocities in turn, the one nearest the goal first, and each keeps out of the way of those
before it. One that is stuck all the same has pinned another to a wall, and eases off now and then.
"""

from ...ecs.fields import Array
from ...kernels import helper, kernel
from ...kernels.vectors import dot, length, times

_SWEEPS = 16  # over a body's contacts, enough for it to back out of a narrow wedge
_PARTING = 0.15  # of its speed, at which a body leaves a contact, so that no friction is left
_LEANING = 0.01  # of its speed, at which one that has arrived still heads into a contact
_STUCK = 0.1  # of its speed: with less headway than this, a body is stuck


@kernel
def give_way(
    directions: Array, velocities: Array, turns: Array, members: Array, others: Array,
    normals: Array, arrived: Array, easing: bool,
) -> None:  # fmt: skip
    """Turn `directions` as little as the contacts allow. Like `velocities`, 1 is the full speed.

    Each contact is of one of `members` with one of `others`, or with a wall if that is negative.
    They come in the order of the members' `turns`. A normal points out of the member. Those that
    have `arrived`, and all that come up against them, lean on each other and slide in close.
    """
    for is_second_round in range(1 + easing):
        first = 0
        while first < len(members):
            member, end = members[first], first
            while end < len(members) and members[end] == member:
                other, end = others[end], end + 1
                arrived[member] |= other >= 0 and turns[other] < turns[member] and arrived[other]
            is_stuck = dot(velocities[member], directions[member]) < _STUCK
            if not is_second_round or (is_stuck and not arrived[member]):
                before = len(turns) if is_second_round else turns[member]
                contacts = others[first:end], normals[first:end]
                parting = -_LEANING if arrived[member] else _PARTING
                _keep_clear(directions, velocities, turns, member, before, parting, *contacts)
            first = end


@helper
def _keep_clear(
    directions: Array, velocities: Array, turns: Array, member: int, before: int, parting: float,
    others: Array, normals: Array,
) -> None:  # fmt: skip
    """Make the member part from the walls, and from those whose turn is `before`."""
    way = directions[member]
    for _ in range(_SWEEPS):
        last = way
        for contact, other in enumerate(others):
            if other < 0 or turns[other] < before:
                normal, room = normals[contact], 0.0
                if parting > 0.0 and other >= 0 and turns[other] < turns[member]:
                    # One that means to move on may be held up.
                    room = min(dot(directions[other], normal), dot(velocities[other], normal))
                way -= times(normal, max(dot(way, normal) - room + parting, 0.0))
        if way == last:
            break
    directions[member] = times(way, 1 / max(length(way), 1.0))
