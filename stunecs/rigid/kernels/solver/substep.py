"""One substep of one island, from gathering it to its bodies' new paths."""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, FOLLOWING, Space
from ..ccd.heap import schedule
from ..children import carry_on
from .forces import store_offset
from .island import gather_island, gather_lone_bodies, release_members
from .prefetching import prefetch_body
from .sleep import fall_asleep
from .solving import DECLINED, NO_ROOM, solve_rows
from .states import lead_in_flight, load_states, store_path
from .wide_lanes import solve_in_wide_lanes


@helper
def take_substep(s: Space, seed: int) -> bool:
    """Take the island of that body on from now. False if there is no room: grow the pools."""
    header, island, body = s.header[0], s.island[0], s.bodies[seed]
    is_first, has_room = header.stage < FOLLOWING, True
    if is_first and not (body.first_arc or body.solved or body.first_joint or body.first_carried):
        body.soft, body.lone, body.gathered_step = False, False, header.step  # it is free
        return True
    gather_island(s, seed, is_first)
    if not (island.contacts or island.joints or body.solved):  # it is free
        body.soft, body.lone = body.soft and not is_first, False
        _finish(s, is_first)
    elif is_first and header.may_sleep and fall_asleep(s):
        _finish(s, is_first)
    else:
        has_room = _solve(s, is_first)
    release_members(s)
    return has_room


@helper
def take_lone_substeps(s: Space) -> bool:
    """Take lone bodies through the whole step, in groups. False if there is no room."""
    mover, has_room = 0, True
    while has_room and mover < s.header[0].movers:
        mover = gather_lone_bodies(s, mover)
        if s.island[0].bodies > 1:
            has_room = _solve(s, True)
        release_members(s)
    return has_room


@helper
def _solve(s: Space, is_first: bool) -> bool:
    """False if there is no room. A shared island that needs several substeps is left as it was."""
    load_states(s)
    until = solve_in_wide_lanes(s, is_first)
    if until == DECLINED:
        until = solve_rows(s, is_first)
    if until > 0.0:
        _store(s, until)
        _finish(s, is_first)
    return until != NO_ROOM


@inline
def _store(s: Space, until: float) -> None:
    """A body that has taken no impulse keeps the integrator's path. The others go on a ring."""
    island, first, last, lead = s.island[0], 0, 0, lead_in_flight(s, until - s.header[0].now)
    are_lone = island.exact and (island.shared or (island.bodies == 1 and not island.joints))
    are_lone &= until - s.header[0].now == s.header[0].dt
    for index in range(1, island.bodies + 1):
        prefetch_body(s, index)
        member = s.members[index]
        body = s.bodies[member.body]
        if body.kind != DYNAMIC:
            continue
        body.soft, body.supported = not island.exact, member.pushed
        body.lone = are_lone and member.pushed and island.pace <= 1.0
        body.work, body.spent, body.pace = island.work, body.spent + island.work, island.pace
        if member.pushed or body.solved:
            store_path(s, body, member, s.states[index], until, lead)
            if s.header[0].forced:
                store_offset(s, member)
            body.next_in_island = member.body if island.shared else last
            last, first = member.body, first or member.body
    if first and not island.shared:
        s.bodies[first].next_in_island = last


@helper
def _finish(s: Space, is_first: bool) -> None:
    """Move the members' children, have their pairs searched, and book the next substep."""
    header, is_booked = s.header[0], False
    for member in s.members[1 : s.island[0].bodies + 1]:
        body = s.bodies[member.body]
        if body.kind != DYNAMIC:
            continue
        body.gathered_step, body.pending = header.step, False
        is_next = body.solved and body.due < header.dt and not is_booked
        if is_next or body.heap_place:
            schedule(s.island_queue, s.bodies, member.body, body.due if is_next else math.inf)
        is_booked |= is_next
        if body.first_carried:
            carry_on(s, body, header.now)
        if not is_first:
            s.replans[header.replans] = member.body
            header.replans += 1
