"""One substep of one island, from gathering it to its bodies' new paths."""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, FOLLOWING, Space
from .. import tuning
from ..ccd.heap import schedule
from ..ccd.restitution import rebound
from ..children import carry_on
from .contact_rows import store_contacts
from .exact_substep import hold_positions, hold_velocities
from .forces import add_lag, remove_lag, store_offset
from .island import gather_island, gather_lone_bodies, release_members
from .joint_rows import store_joints
from .loading import load_rows, prepare_direct_solve
from .prefetching import prefetch_batch, prefetch_body
from .quiver import measure_quiver
from .separation import separate
from .sleep import fall_asleep
from .soft_substep import forget_shocks, take_soft_substep
from .states import lead_in_flight, load_states, store_path
from .substeps import (
    Needs,
    afforded,
    capped,
    collision_work,
    exact_work,
    is_exact_better,
    measure_needs,
    short_step_work,
    soft_work,
)
from .walls import keep_out_of_walls
from .work import book_work, mark_rows


@helper
def take_substep(s: Space, seed: int) -> bool:
    """Take the island of that body on from now. False if there is no room: grow the pools."""
    header, island, body = s.header[0], s.island[0], s.bodies[seed]
    is_first, has_room = header.stage < FOLLOWING, True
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
    if not load_rows(s):
        return False
    island, needs = s.island[0], measure_needs(s)
    island.exact = island.shared or is_exact_better(s, needs)
    if island.exact and not prepare_direct_solve(s):
        return False
    if s.header[0].forced:
        add_lag(s, is_first)
    accounting = s.header[0].accounting
    if accounting:
        mark_rows(s, False)
    until = _solve_exactly(s, needs) if island.exact else 0.0
    if not until and island.shared:
        return True
    if not until:
        island.exact, until = False, _solve_softly(s, needs)
    if accounting:
        book_work(s, until - s.header[0].now, False)
    if s.header[0].forced:
        remove_lag(s, until == s.header[0].dt)
    if accounting:
        mark_rows(s, False)
    if island.rebounds:
        rebound(s)
    separate(s, until - s.header[0].now)
    if not island.exact:
        keep_out_of_walls(s, until - s.header[0].now)
    if accounting:
        book_work(s, 0.0, False)
    _store(s, until)
    _finish(s, is_first)
    return True


@inline
def _end_of_substep(s: Space, count: float) -> float:
    """Cut the rest of the step evenly, into substeps of which a whole step would have `count`."""
    header = s.header[0]
    rest = header.dt - header.now
    parts = math.ceil(count * rest / header.dt - tuning.LEVEL)
    return header.now + rest / parts if parts > 1 else header.dt


@inline
def _note_accuracy(s: Space, wanted: float, given: float) -> None:
    if wanted > given:
        s.header[0].accuracy = min(s.header[0].accuracy, given / wanted)


@helper
def _solve_exactly(s: Space, needs: Needs) -> float:
    """Returns when the substep ends, or 0 if its constraints turn too fast for the budget."""
    header, island = s.header[0], s.island[0]
    island.work = work = exact_work(s, needs) / (island.bodies if island.shared else 1)
    wanted = max(needs.slip, needs.swing, needs.pace * needs.was_exact)
    most = capped(math.inf, work)
    count = max(afforded(wanted, work), capped(needs.quiver, work), 1.0)
    while True:
        until = _end_of_substep(s, count)
        if island.shared and until < header.dt:
            return 0.0
        h = until - header.now
        # The turn that this count is meant for, with some room so that a second try is rare.
        widest = 1.5 * tuning.TURN * count / afforded(count, work)
        turn = hold_positions(s, h, widest if count < most else 2 * tuning.DEEP)
        island.pace = turn / h * header.dt / tuning.TURN
        if count >= most:
            if turn <= 2 * tuning.DEEP:
                break
            return 0.0
        needed = afforded(island.pace, work)
        if turn <= widest:  # a rope that snaps taut has a tension that no earlier force foretold
            needed = measure_quiver(s, h / 2, True) if island.joints else 0.0
            if needed * h <= 1.5 * header.dt:
                break
        count = capped(max(needed, 1.25 * header.dt / h), work)
    _note_accuracy(s, max(needs.slip, needs.swing, needs.quiver, island.pace), 1.5 * header.dt / h)
    # Each change in the length of the substeps costs a little energy, so it needs a good reason.
    present = max(island.pace, needs.slip, needs.swing)
    island.pace = wanted if present <= wanted <= 2.5 * present else present
    hold_velocities(s, h)
    return until


@helper
def _solve_softly(s: Space, needs: Needs) -> float:
    """Returns when the substep ends."""
    header, island = s.header[0], s.island[0]
    wanted = max(needs.sag, needs.swing / 2, needs.quiver / 2)
    count = max(afforded(wanted, short_step_work(s)), tuning.FEWEST_SUBSTEPS)
    # A change of stiffness shakes a stack, so keep the last count while it is near enough.
    island.pace = needs.pace if count <= needs.pace <= 1.5 * count else float(math.ceil(count))
    until = _end_of_substep(s, afforded(needs.usual_slip, collision_work(s)))
    duration = until - header.now
    steps = max(math.ceil(island.pace * duration / header.dt - tuning.LEVEL), 2)
    island.steps, island.work = steps, soft_work(s, steps)
    _note_accuracy(s, wanted, island.pace)
    _note_accuracy(s, needs.usual_slip, header.dt / duration)
    if needs.was_exact:
        forget_shocks(s)
    take_soft_substep(s, duration, steps)
    return until


@inline
def _store(s: Space, until: float) -> None:
    """A body that has taken no impulse keeps the integrator's path. The others go on a ring."""
    island, first, last, lead = s.island[0], 0, 0, lead_in_flight(s, until - s.header[0].now)
    are_lone = island.exact and (island.shared or (island.bodies == 1 and not island.joints))
    are_lone &= until - s.header[0].now == s.header[0].dt
    for index in range(island.batches):
        prefetch_batch(s, index)
        if index < island.joint_batches:
            store_joints(s, index, until)
        else:
            store_contacts(s, s.batches[index], until)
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
