"""Bounces, fast hits and sensor crossings, one by one in the order that they happen.

Each impact sends its bodies off on new paths, which are searched again. So a bullet cannot
tunnel even after a ricochet, and an impact travels down a row of balls as in Newton's cradle.
"""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..children import carry_on
from ..collision.broad_phase import bound_path, find_pairs, note_meeting
from ..collision.ghost_collisions import smoothed_manifold
from ..collision.manifold import Manifold
from ..math2d import dot, length, redirect
from .impact_solver import solve_impact
from .time_of_impact import (
    closing_speed,
    fastest_approach,
    manifold_at,
    reach_along,
    restitution_of,
    slowest_bounce,
    time_of_impact,
)


@helper
def schedule(header: Record, pairs: Array, heap: Array, index: int, time: float) -> None:
    """Put a pair in the binary heap, move it, or take it out with a time of infinity."""
    place = pairs[index].heap_place
    if time == math.inf:
        if not place:
            return
        pairs[index].heap_place, last = 0, heap[header.queued]
        header.queued -= 1
        if last.pair == index:
            return
        index, time = last.pair, last.time
    elif not place:
        header.queued += 1
        place = header.queued
    while True:
        source = place // 2
        if not source or heap[source].time <= time:
            source = 2 * place
            if source < header.queued and heap[source + 1].time < heap[source].time:
                source += 1
            if source > header.queued or heap[source].time >= time:
                break
        heap[place] = heap[source]
        pairs[heap[place].pair].heap_place = place
        place = source
    heap[place].pair, heap[place].time, pairs[index].heap_place = index, time, place


@helper
def plan_impacts(s: Space) -> None:
    """Search the pairs that the solver has not dealt with."""
    header = s.header[0]
    dt = header.dt
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        if pair.step == header.step:
            # No branch on `solving` before this: a pile would mispredict it.
            room = max(pair.distance, pair.solving * tuning.STEADY_TURN * pair.size)
            if a.travel + b.travel < room or (pair.is_sensor_pair and pair.touching):
                continue
            speed, bend, swing = reach_along(s, pair, pair.axis, 0.0)
            if pair.solving and (pair.tracked or swing * dt <= tuning.STEADY_TURN * pair.size):
                continue
            closing = (speed + swing + max(bend, 0.0) * dt / 2) * dt
            if pair.distance > max(0.0, closing):
                continue
            gap = tuning.SUDDEN * pair.size if pair.solving else pair.distance
            if a.crowded and b.crowded and _can_wait(s, pair, closing - gap):
                continue
        elif max(a.active_step, b.active_step) != header.step:
            continue
        _plan(s, index)


@inline
def _can_wait(s: Space, pair: Record, depth: float) -> bool:
    """Whether this pair of a crowd, overlapping by at most so much, can go to the next solve."""
    if pair.forced or pair.is_sensor_pair or restitution_of(s, pair):
        return False
    return bool(depth < s.pieces[pair.a].core + s.pieces[pair.b].core)


@inline
def _plan(s: Space, index: int) -> None:
    header, pair = s.header[0], s.pairs[index]
    if pair.step != header.step:  # new, or asleep until now
        pair.step, pair.impulse, pair.met, pair.bounces = header.step, 0.0, 0.0, 0
        pair.solving = pair.forced = pair.hit = pair.pushed = False
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    waiting = (a.held or a.kind != DYNAMIC) and (b.held or b.kind != DYNAMIC)
    settled = pair.hit or pair.touching if pair.is_sensor_pair else waiting
    if a.crowded and b.crowded and not settled:
        settled = _can_wait(s, pair, fastest_approach(a, b, header.dt) * (header.dt - header.now))
    time = math.inf if settled else time_of_impact(s, index, header.now, False)
    schedule(header, s.pairs, s.heap, index, time)


@helper
def run_impacts(s: Space) -> bool:
    """Work through the queue. False if the pairs' pool is full: grow it and call again."""
    header = s.header[0]
    while True:
        if not find_pairs(s):
            return False
        while header.replans:
            header.replans -= 1
            piece = s.bodies[s.replans[header.replans]].first_piece
            while piece:
                link = s.pieces[piece].first_link
                while link:
                    _plan(s, link // 2)
                    link = s.links[link].next
                piece = s.pieces[piece].next
        if not header.queued:
            return True
        index, header.now = s.heap[1].pair, s.heap[1].time
        schedule(header, s.pairs, s.heap, index, math.inf)
        _handle_impact(s, index)


@inline
def _handle_impact(s: Space, index: int) -> None:
    header, pair = s.header[0], s.pairs[index]
    a, b, time = s.bodies[pair.body_a], s.bodies[pair.body_b], header.now
    m = manifold_at(s, pair, time, math.inf, False)
    header.impacts += 1
    exhausted = (
        header.toi_iterations > tuning.TOI_BUDGET + tuning.TOI_BUDGET_PER_MOVER * header.movers
    )
    if pair.is_sensor_pair:
        if m.distance < 0.0:
            pair.hit, pair.met, pair.normal = True, time, m.normal
            pair.point = m.point_1 if m.gap_1 <= m.gap_2 else m.point_2
            note_meeting(s, index, closing_speed(a, b, pair.point, m.normal, time))
        elif not exhausted:  # the search ran out of iterations
            _plan(s, index)
        return

    restitution, bounce = restitution_of(s, pair), note_hit(s, 0, index, m)
    is_elastic = restitution == 1.0 and not b.first_joint
    most = tuning.ELASTIC_IMPACTS_PER_BODY if is_elastic else tuning.IMPACTS_PER_BODY
    most = tuning.FEW_IMPACTS if exhausted else most
    stuck = a.held or b.held or max(a.impacts, b.impacts) >= most
    if bounce == 0.0 and (a.first_joint or b.first_joint) and pair.hit:
        s.meetings[index].impacts += 1
        stuck |= s.meetings[index].impacts >= tuning.JOINTED_IMPACTS
    if bounce >= 0.0:
        count = solve_impact(s, 1 if stuck else join_hits(s, bounce), bounce)
    else:  # the search ran out of iterations
        count = 0
        for body in (pair.body_a, pair.body_b):
            if s.bodies[body].kind == DYNAMIC:
                count += 1
                s.members[count].body = body

    if restitution <= tuning.WEAK_BOUNCE and a.kind == DYNAMIC:  # who hits a crowd joins it
        a.crowded = b.crowded = max(a.crowded, b.crowded)
    for i in range(1, count + 1):
        body = s.bodies[s.members[i].body]
        body.impacts += 1
        # Many slow bounces in a step mean a heap, which the solver should take over.
        slow = length(body.velocity) < 2 * body.impacts * length(body.acceleration) * header.dt
        body.will_jam |= restitution < 1.0 and slow and body.impacts > tuning.RATTLE
        if stuck or body.held:
            _hold(body, time, restitution)
        bound_path(s, body, time, False)
        s.replans[header.replans] = s.members[i].body
        header.replans += 1
        if body.first_carried:
            carry_on(s, body, time)


@inline
def _hold(body: Record, time: float, restitution: float) -> None:
    redirect(body, time, 0j, 0j, 0.0)
    body.held = True
    # Endless inelastic impacts are one lasting contact, which the next step solves.
    body.will_jam = restitution < 1.0


@helper
def note_hit(s: Space, place: int, index: int, m: Manifold) -> float:
    """Fill in that place of `hits`. Returns its restitution, or -1 if they do not collide now."""
    pair, hit, time = s.pairs[index], s.hits[place], s.header[0].now
    a, b, m = s.bodies[pair.body_a], s.bodies[pair.body_b], smoothed_manifold(s, pair, m, time)
    near = tuning.TOUCHING * pair.size
    closing = closing_speed(a, b, m.point_1, m.normal, time) if m.gap_1 <= near else -math.inf
    if m.gap_2 <= near:
        closing = max(closing, closing_speed(a, b, m.point_2, m.normal, time))
    if closing <= 0.0:
        return -1.0
    gap = max(min(m.gap_1, m.gap_2), 0.0) + 10 * near
    hit.pair, hit.normal, hit.flat = index, m.normal, m.points == 2 and max(m.gap_1, m.gap_2) <= gap
    hit.point, hit.other_point = m.point_1 if m.gap_1 <= gap else m.point_2, m.point_2
    hit.first = hit.second = hit.tangent_impulse = 0.0
    hit.closing = closing
    bounces = closing > slowest_bounce(
        s, index, dot(a.path_acceleration - b.path_acceleration, m.normal)
    )
    return restitution_of(s, pair) if bounces else 0.0


@inline
def join_hits(s: Space, restitution: float) -> int:
    """Add the pairs that are linked to the first hit and bounce with it. Returns the count.

    A table lands on both feet at once. Taken in turn, such hits would break the symmetry.
    """
    header, count, end = s.header[0], 1, 0
    latest = header.now + tuning.AT_ONCE * header.dt
    while restitution and end < 2 * count and header.queued and s.heap[1].time <= latest:
        pair = s.pairs[s.hits[end // 2].pair]
        body, end = s.bodies[pair.body_b if end % 2 else pair.body_a], end + 1
        piece = body.first_piece if body.kind == DYNAMIC else 0
        while piece:
            link, piece = s.pieces[piece].first_link, s.pieces[piece].next
            while link and count < len(s.hits):
                index, link = link // 2, s.links[link].next
                if not _is_due(s, s.pairs[index], latest):
                    continue
                m = manifold_at(s, s.pairs[index], header.now, math.inf, False)
                # Scaled by two restitutions, the impulses together could add energy.
                if note_hit(s, count, index, m) == restitution and _are_alike(s, count):
                    schedule(header, s.pairs, s.heap, index, math.inf)
                    count += 1
    return count


@inline
def _are_alike(s: Space, place: int) -> bool:
    """A pair that barely closes must not share a fast impact, which would move both as one."""
    return bool(
        1 / tuning.ALIKE_SPEEDS < s.hits[place].closing / s.hits[0].closing < tuning.ALIKE_SPEEDS
    )


@inline
def _is_due(s: Space, pair: Record, latest: float) -> bool:
    if not pair.heap_place or s.heap[pair.heap_place].time > latest:
        return False
    return not (pair.is_sensor_pair or s.bodies[pair.body_a].held or s.bodies[pair.body_b].held)
