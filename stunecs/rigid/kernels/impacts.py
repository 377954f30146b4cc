"""Bounces, fast hits and sensor crossings, one by one in the order that they happen.

Each impact sends its bodies off on new paths, which are searched again. So a bullet cannot
tunnel even after a ricochet, and a blow travels down a row of balls as in Newton's cradle.
"""

import math

from ...kernels import helper, inline
from ..records import DYNAMIC, Record, Space
from .agenda import schedule
from .carrying import carry_on
from .hits import join_hits, note_hit
from .pairs import cover_path, find_pairs
from .plane import length, redirect
from .strike import strike
from .sweep import first_touch, manifold_at, reach_along

# A body squeezed between others could be hit without end. Past these counts in one step it
# waits where it is, keeping its velocity, until the next.
_IMPACTS_PER_BODY = 1024
_ELASTIC_IMPACTS_PER_BODY = 4096
_STRIDES_PER_MOVER = 48
_STRIDES_FOR_ALL = 40_000

_RATTLE = 4
_STEADY_TURN = 0.25  # sizes per step that a vertex may swing before the solver's plane misleads


@helper
def plan_impacts(s: Space) -> None:
    """Search the pairs that the solver has not dealt with."""
    header = s.header[0]
    dt = header.dt
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        if pair.step == header.step:
            # No branch on `solving` before this: in a pile it is a coin toss.
            room = max(pair.distance, pair.solving * _STEADY_TURN * pair.size)
            if a.travel + b.travel < room or (pair.ghost and pair.touching):
                continue
            speed, bend, swing = reach_along(s, pair, pair.axis, 0.0)
            if pair.solving and (pair.tracked or swing * dt <= _STEADY_TURN * pair.size):
                continue
            if pair.distance > max(0.0, (speed + swing + max(bend, 0.0) * dt / 2) * dt):
                continue
        elif max(a.active_step, b.active_step) != header.step:
            continue
        _plan(s, index)


@inline
def _plan(s: Space, index: int) -> None:
    header, pair = s.header[0], s.pairs[index]
    if pair.step != header.step:  # new, or asleep until now
        pair.step, pair.impulse, pair.met, pair.bounces = header.step, 0.0, 0.0, 0
        pair.solving = pair.forced = pair.hit = pair.pushed = False
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    waiting = (a.held or a.kind != DYNAMIC) and (b.held or b.kind != DYNAMIC)
    settled = pair.hit or pair.touching if pair.ghost else waiting
    time = math.inf if settled else first_touch(s, index, header.now, False)
    schedule(header, s.pairs, s.heap, index, time)


@helper
def run_impacts(s: Space) -> bool:
    """Work through the agenda. False if the pairs' pool is full: grow it and call again."""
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
        _meet(s, index)


@inline
def _meet(s: Space, index: int) -> None:
    header, pair = s.header[0], s.pairs[index]
    a, b, time = s.bodies[pair.body_a], s.bodies[pair.body_b], header.now
    m = manifold_at(s, pair, time, math.inf)
    header.impacts += 1
    exhausted = header.strides > _STRIDES_FOR_ALL + _STRIDES_PER_MOVER * header.movers
    if pair.ghost:
        if m.distance < 0.0:
            pair.hit, pair.met, pair.normal = True, time, m.normal
            pair.point = m.point_1 if m.gap_1 <= m.gap_2 else m.point_2
        elif not exhausted:  # the search ran out of strides
            _plan(s, index)
        return

    restitution, bounce = max(a.restitution, b.restitution), note_hit(s, 0, index, m)
    is_elastic = restitution == 1.0 and not b.first_joint
    most = _ELASTIC_IMPACTS_PER_BODY if is_elastic else _IMPACTS_PER_BODY
    stuck = exhausted or a.held or b.held or max(a.impacts, b.impacts) >= most
    if bounce >= 0.0:
        count = strike(s, 1 if stuck else join_hits(s, bounce), bounce)
    else:  # the search ran out of strides
        count = 0
        for body in (pair.body_a, pair.body_b):
            if s.bodies[body].kind == DYNAMIC:
                count += 1
                s.seated[count].body = body

    for i in range(1, count + 1):
        body = s.bodies[s.seated[i].body]
        body.impacts += 1
        # Many slow bounces in a step mean a heap, which the solver should take over.
        slow = length(body.velocity) < 2 * body.impacts * length(body.acceleration) * header.dt
        body.will_jam |= restitution < 1.0 and slow and body.impacts > _RATTLE
        if stuck or body.held:
            _hold(body, time, restitution)
        cover_path(s, body, time, False)
        s.replans[header.replans] = s.seated[i].body
        header.replans += 1
        if body.first_carried:
            carry_on(s, body, time)


@inline
def _hold(body: Record, time: float, restitution: float) -> None:
    redirect(body, time, 0j, 0j, 0.0)
    body.held = True
    # Endless dull impacts are really one lasting contact: next step, the solver takes them.
    body.will_jam = restitution < 1.0
