"""One impact, by Poisson's law, together with the joints and resting contacts that it presses on.

So a crate on the floor is as hard as the floor, and a hinged rod answers with its true inertia.
An elastic contact that is not closing takes no part. The shock reaches it in an impact of its own,
which is what carries a blow down a Newton's cradle.
"""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, FRICTION, LIMIT, MOTOR, NORMAL, RIGID, Body, Pair, Space
from .. import tuning
from ..children import carry_on
from ..collision.broad_phase import bound_path
from ..collision.contact_events import note_meeting
from ..collision.narrow_phase import (
    closing_at,
    lasting_force,
    measure_pair,
    open_pair,
    point_of,
    restitution_of,
    slowest_bounce,
)
from ..paths import has_forcing, motion_at, path_velocity_at, redirect
from ..simd import LANES, spread, where, with_lane
from ..solver.direct import solve_exactly
from ..solver.forces import note_bounce, repaying, true_motion
from ..solver.island import (
    add_contact,
    add_joints,
    add_member,
    begin_island,
    can_afford_substep,
    is_new_link,
    release_members,
)
from ..solver.joint_rows import store_joints
from ..solver.loading import load_rows, prepare_direct_solve
from ..solver.rows import (
    aim,
    aim_rigidly,
    jacobian_of,
    read,
    speed_of,
    tally,
    warm_start,
)
from ..solver.sleep import wake
from ..solver.states import load_states
from ..solver.work import book_work, mark_rows
from .heap import schedule


@helper
def handle_impact(s: Space, index: int) -> bool:
    """Resolve the pair's meeting now. False if there is no room: grow the pools."""
    island, pair = s.island[0], s.pairs[index]
    island.closing = _measure_closing(s, index)
    is_bounce = island.closing > slowest_bounce(s, index, pair.normal)
    island.restitution = restitution_of(s, pair) if is_bounce else 0.0
    _gather(s, index)
    is_local = _load_motions(s)
    has_room = load_rows(s) and prepare_direct_solve(s)
    if has_room:
        if pair.count:  # or else the search has only run out of iterations
            _apply_law(s, index, is_local)
            _credit_contacts(s)
        _redirect_members(s, is_local, _count_impact(s, index))
    release_members(s)
    return has_room


@helper
def _measure_closing(s: Space, index: int) -> float:
    """How fast the pair closes now, or minus infinity if it does not touch."""
    pair, closing = s.pairs[index], -math.inf
    open_pair(s, pair)
    # An impact has no flicker to avoid, so it takes the face that is really hit.
    measure_pair(s, index, _near(pair), tuning.TOUCHING)
    pair.leeway = 0.0
    velocity_a, spin_a = true_motion(s, s.bodies[pair.body_a])
    velocity_b, spin_b = true_motion(s, s.bodies[pair.body_b])
    for k in range(pair.count):
        point = point_of(s, index, k)
        if point.gap <= _near(pair):
            closing = max(closing, closing_at(point, velocity_b - velocity_a, spin_a, spin_b))
    s.firsts[index].approach = 0.0
    return closing


@inline
def _near(pair: Pair) -> float:
    return 10 * tuning.TOUCHING * pair.size


@inline
def _gather(s: Space, first: int) -> None:
    island, expanded, pair = s.island[0], 0, s.pairs[first]
    begin_island(s)
    s.firsts[first].approach = max(island.closing, 0.0)
    if pair.count:
        add_contact(s, first)
    else:
        add_member(s, pair.body_a)
        add_member(s, pair.body_b)
    # Soft contacts are springs, which yield to a dull blow before they pass it on.
    is_soft = s.bodies[pair.body_a].soft or s.bodies[pair.body_b].soft
    presses = island.restitution > 0.0 or not is_soft
    while expanded < island.bodies and pair.count:
        expanded += 1
        own = s.members[expanded].body
        if s.bodies[own].kind != DYNAMIC:
            continue
        add_joints(s, own, tuning.IMPACT_CONSTRAINTS)
        piece = s.bodies[own].first_piece if presses else 0
        while piece:
            link, piece = s.pieces[piece].first_link, s.pieces[piece].next
            while link and island.joints + island.contacts < tuning.IMPACT_CONSTRAINTS:
                index, link = link // 2, s.links[link].next
                other = s.bodies[s.pairs[index].body_a + s.pairs[index].body_b - own]
                if index != first and is_new_link(s.bodies[own], other) and _takes_part(s, index):
                    add_contact(s, index)


@inline
def _takes_part(s: Space, index: int) -> bool:
    header, island, pair = s.header[0], s.island[0], s.pairs[index]
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    latest = header.now + tuning.LEVEL * header.dt
    is_due = pair.heap_place != 0 and s.impact_queue[pair.heap_place].time <= latest
    rests = pair.touching or (pair.solving and pair.step == header.step)
    if pair.is_sensor_pair or not (is_due or rests) or a.held or b.held:
        return False
    restitution = restitution_of(s, pair)
    is_firm = rests and (not restitution or (a.kind != DYNAMIC and lasting_force(s, index) > 0.0))
    if not (is_firm or is_due):
        return False
    closing = _measure_closing(s, index)
    if not (is_due and closing > slowest_bounce(s, index, pair.normal)):
        return closing > -math.inf and (is_firm or not restitution)
    # A table lands on both feet at once. But scaled by two restitutions, the impulses together
    # could add energy, and a pair that barely closes would be moved as one by a fast impact.
    s.firsts[index].approach = closing
    is_alike = 1 / tuning.ALIKE_SPEEDS < closing / island.closing < tuning.ALIKE_SPEEDS
    return restitution == island.restitution and (is_alike or not restitution)


@inline
def _lags(s: Space, index: int) -> bool:
    """Whether the body is free, and needs its lag added when the solver takes it over."""
    body = s.bodies[index]
    is_free = has_forcing(s, body) and not body.solved and s.header[0].lag > 0.0
    return is_free and s.forcing[index].lagging and not s.forcing[index].jumped


@inline
def _load_motions(s: Space) -> bool:
    """Returns whether the members' islands cannot afford to start their substeps anew."""
    header, island, is_local = s.header[0], s.island[0], False
    for member in s.members[1 : island.bodies + 1]:
        body = s.bodies[member.body]
        if body.asleep:
            wake(s.bodies, member.body)
        is_local |= not can_afford_substep(body)
    is_local |= header.dt - header.now < tuning.TOUCHING * header.dt
    load_states(s)
    for index in range(1, island.bodies + 1):
        member, state = s.members[index], s.states[index]
        body = s.bodies[member.body]
        if island.restitution or (not is_local and _lags(s, member.body)):
            state.velocity, state.spin = true_motion(s, body)
        elif is_local:  # they stay together, so what the forces have yet to add is stopped too
            state.velocity, state.spin = motion_at(s, body, min(body.due, header.dt))
        member.first_velocity, member.first_spin = state.velocity, state.spin
    return is_local


@inline
def _apply_law(s: Space, first: int, is_local: bool) -> None:
    """Find the impulses that just stop the approach, and add `restitution` times as much.

    Friction comes after, so that neither part can add energy.
    """
    island, zero = s.island[0], spread(0.0)
    tolerance = tuning.CONVERGED / s.header[0].dt
    for index, batch in enumerate(s.batches[: s.island[0].batches]):
        v = read(s.states, batch)
        for row in s.rows[batch.first : batch.end]:
            row.impulse = zero
            if row.kind <= RIGID:
                aim_rigidly(row, zero, zero, row.value < 10 * tuning.TOUCHING * row.scale)
            elif row.kind == MOTOR:  # only one of unlimited strength can give an impulse
                most = where(row.most == math.inf, math.inf, 0.0)
                aim(row, -speed_of(jacobian_of(row), v), zero, -most, most)
            else:
                aim(row, row.value if index >= island.joint_batches else zero, zero, zero, zero)
    accounting = s.header[0].accounting
    if accounting:
        mark_rows(s, False)
    if island.restitution:
        solve_exactly(s, s.states, False, tolerance)
        restitution = repaying(s) if s.header[0].forced else island.restitution
        warm_start(s, s.states, restitution)
        for batch in s.batches[: s.island[0].batches]:
            for row in s.rows[batch.first : batch.end]:
                row.impulse *= 1 + restitution
                if row.kind <= LIMIT:
                    row.low = row.impulse
        if accounting:  # the bounce and the friction after it each have their own heat
            book_work(s, 0.0, True)
            mark_rows(s, True)
    elif not is_local:
        _allow_for_lag(s, first)
    solve_exactly(s, s.states, True, tolerance)
    tally(s, False)
    if accounting:
        book_work(s, 0.0, False)


@inline
def _allow_for_lag(s: Space, first: int) -> None:
    """A free body's stored velocity lags its true one, so it may still be rising as it lands."""
    for batch in s.batches[s.island[0].joint_batches : s.island[0].batches]:
        row, v = s.rows[batch.first], read(s.states, batch)
        parting = speed_of(jacobian_of(row), v)
        for lane in range(LANES):
            if batch.item[lane] == first and s.island[0].closing > 0.0:
                row.low = with_lane(row.low, lane, min(-parting[lane] * row.mass[lane], 0.0))


@inline
def _credit_contacts(s: Space) -> None:
    island, now = s.island[0], s.header[0].now
    for index in range(island.joint_batches):
        store_joints(s, index, now)
    for batch in s.batches[island.joint_batches : island.batches]:
        for row in s.rows[batch.first : batch.end]:
            for lane in range(batch.count):
                pair = s.pairs[batch.item[lane]]
                pair.impulse += row.total[lane] if row.kind == NORMAL else 0.0
                pair.friction_impulse += row.total[lane] if row.kind == FRICTION else 0.0
    for place, contact in enumerate(s.contacts[: island.contacts]):
        pair, closing = s.pairs[contact.item], s.firsts[contact.item].approach
        if closing > 0.0:
            note_meeting(s, contact.item, closing)
            pair.hit = True
            pair.bounces += island.restitution > 0.0 and _is_first_of_its_bodies(s, place)
        s.firsts[contact.item].approach = 0.0


@inline
def _is_first_of_its_bodies(s: Space, place: int) -> bool:
    """Two bodies that meet with several pieces at once have one bounce."""
    own, is_first = s.pairs[s.contacts[place].item], True
    for contact in s.contacts[:place]:
        pair = s.pairs[contact.item]
        shares_a = own.body_a in (pair.body_a, pair.body_b)
        is_first &= not (pair.bounces and shares_a and own.body_b in (pair.body_a, pair.body_b))
    return is_first


@inline
def _count_impact(s: Space, index: int) -> bool:
    """Returns whether the pair has had so many that its bodies must wait where they are."""
    header, island, pair, meeting = s.header[0], s.island[0], s.pairs[index], s.meetings[index]
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    header.impacts += 1
    has_parted = island.closing * (header.now - meeting.time) > tuning.SLOP * pair.size
    if meeting.hit_step != header.step or (has_parted and island.restitution):
        meeting.hit_step, meeting.repeats = header.step, 0
    meeting.time, meeting.repeats = header.now, meeting.repeats + 1
    # Endless bounces that lose energy are one lasting contact: inelastic collapse.
    pair.jammed |= island.restitution < 1.0 and meeting.repeats > tuning.RATTLE
    pair.jammed |= pair.count != 0 and island.closing <= 0.0
    most = tuning.IMPACTS_PER_BODY
    if header.impacts > tuning.RATTLE * (tuning.IMPACTS_PER_BODY + tuning.RATTLE * header.movers):
        most = tuning.RATTLE  # so that one jam does not stop the bodies elsewhere
    is_endless = not island.restitution and meeting.repeats > 2 * tuning.RATTLE
    return is_endless or a.held or b.held or max(a.impacts, b.impacts) >= most


@inline
def _redirect_members(s: Space, is_local: bool, must_wait: bool) -> None:
    header, island = s.header[0], s.island[0]
    for index in range(1, island.bodies + 1):
        member = s.members[index]
        body = s.bodies[member.body]
        if body.kind != DYNAMIC:
            continue
        if island.contacts:
            _redirect(s, body, index, is_local)
        body.impacts, body.spent = body.impacts + 1, body.spent + tuning.SETUP_WORK * island.rows
        body.deflected, body.active_step = True, header.step
        body.soft |= island.restitution < 1.0 and body.impacts > 2 * tuning.RATTLE
        if (must_wait and index <= 2) or body.held:
            redirect(body, header.now, 0j, 0j, 0.0)
            body.held, header.accuracy = True, 0.0
        elif not is_local and island.contacts and body.solved:
            body.pending = True
            schedule(s.island_queue, s.bodies, member.body, header.now)
        bound_path(s, body, header.now, False)
        s.replans[header.replans] = member.body
        header.replans += 1
        if body.first_carried:
            carry_on(s, body, header.now)


@inline
def _redirect(s: Space, body: Body, index: int, is_local: bool) -> None:
    member, state, now = s.members[index], s.states[index], s.header[0].now
    change, spin_change = state.velocity - member.first_velocity, state.spin - member.first_spin
    body.velocity, body.spin = body.velocity + change, body.spin + spin_change
    if not s.island[0].restitution:
        if not (is_local or body.solved):  # the solver is about to take it over
            lags = _lags(s, member.body)
            body.solved, body.next_in_island = True, member.body
            if has_forcing(s, body):
                s.forcing[member.body].shifted = lags
        if body.solved:
            body.velocity, body.spin = state.velocity, state.spin
        body.gain, body.lead, body.spin_gain = 0j, 0j, 0.0
        redirect(body, now, state.velocity, 0j, state.spin)
        return
    note_bounce(s, body, change, spin_change)
    # Adding to the integrator's path keeps the energy. But a path that differs a little from the
    # true motion may then still approach, so after another try it is replaced.
    if body.solved or body.impacts > 1:
        redirect(body, now, state.velocity, body.path_acceleration, state.spin)
    else:
        velocity = path_velocity_at(body, now) + change
        redirect(body, now, velocity, body.path_acceleration, body.path_spin + spin_change)
