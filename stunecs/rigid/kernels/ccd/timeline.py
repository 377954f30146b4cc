"""Takes the step's impacts, sensor crossings and substeps one by one, in the order of their times.

Each sends its bodies off on new paths, which are searched again. So a bullet cannot tunnel even
after a ricochet, and each island takes as many substeps as it alone needs.
"""

import math

from ....kernels import helper, inline
from ...records import DYNAMIC, Space
from .. import tuning
from ..collision.broad_phase import find_pairs
from ..collision.contact_events import note_meeting
from ..collision.narrow_phase import manifold_at, open_pair, slowest_followed_bounce
from ..solver.substep import take_substep
from .heap import next_time, schedule
from .impact import handle_impact
from .time_of_impact import closing_speed, is_steered, reach_along, slack_of, time_of_impact


@helper
def plan_all(s: Space) -> None:
    """Search the paths of every pair in which something moves."""
    header = s.header[0]
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        if pair.step == header.step:
            # No branch on `solving` before this: a pile would mispredict it.
            if a.travel + b.travel >= max(pair.distance, pair.solving * tuning.SLOP * pair.size):
                _plan(s, index)
        elif max(a.active_step, b.active_step) == header.step:
            _plan(s, index)


@helper
def _plan(s: Space, index: int) -> None:
    pair, time = s.pairs[index], math.inf
    open_pair(s, pair)
    if _may_meet(s, index):
        time = time_of_impact(s, index)
    if pair.heap_place or time < math.inf:
        schedule(s.impact_queue, s.pairs, index, time)


@inline
def _may_meet(s: Space, index: int) -> bool:
    """Quick tests that rule out nearly every pair."""
    header, pair = s.header[0], s.pairs[index]
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    rest = min(a.due, b.due, header.dt) - header.now
    if pair.is_sensor_pair:
        return not (pair.hit or pair.touching)
    if (a.held or a.kind != DYNAMIC) and (b.held or b.kind != DYNAMIC):
        return False
    if is_steered(s, pair):
        # Only after a wide swing can another corner than the solver's be the one that touches.
        swing = abs(a.path_spin) * s.pieces[pair.a].reach
        swing += abs(b.path_spin) * s.pieces[pair.b].reach
        return swing * rest > slack_of(s, pair) * 2
    if pair.measured < 0.0 or (pair.measured != header.now and not (a.soft or b.soft)):
        return True
    speed, bend, swing = reach_along(s, pair, pair.axis, header.now)
    closing = speed + swing + max(bend, 0.0) * rest
    if pair.measured != header.now:  # a soft pair need not be measured to know that it is slow
        depth = closing * rest if pair.solving else math.inf
    else:
        depth = closing * rest - max(pair.distance, 0.0)
    if depth < 0.0:
        return False
    return depth > slack_of(s, pair) / 4 or closing > slowest_followed_bounce(s, index, pair.axis)


@helper
def follow_timeline(s: Space) -> bool:
    """Go on to the end of the step. False if there is no room: grow the pools and call again."""
    header = s.header[0]
    while True:
        if not find_pairs(s):
            return False
        _replan(s)
        meeting, substep = next_time(s.impact_queue), next_time(s.island_queue)
        if min(meeting, substep) == math.inf:
            return True
        if meeting > substep + tuning.LEVEL * header.dt:
            header.now = max(header.now, substep)
            if not take_substep(s, s.island_queue[1].item):
                return False
            continue
        index, header.now = s.impact_queue[1].item, max(header.now, meeting)
        if s.pairs[index].is_sensor_pair:
            _cross_sensor(s, index)
        elif not handle_impact(s, index):
            return False


@inline
def _replan(s: Space) -> None:
    header = s.header[0]
    while header.replans:
        header.replans -= 1
        piece = s.bodies[s.replans[header.replans]].first_piece
        while piece:
            link, piece = s.pieces[piece].first_link, s.pieces[piece].next
            while link:
                _plan(s, link // 2)
                link = s.links[link].next


@inline
def _cross_sensor(s: Space, index: int) -> None:
    header, pair = s.header[0], s.pairs[index]
    m = manifold_at(s, pair, header.now, math.inf, tuning.TOUCHING)
    header.impacts += 1
    if m.distance < 0.0:
        pair.hit, pair.normal = True, m.normal
        pair.point = m.point_1 if m.gap_1 <= m.gap_2 else m.point_2
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        note_meeting(s, index, closing_speed(a, b, pair.point, m.normal, header.now))
    if header.impacts > tuning.RATTLE * (tuning.IMPACTS_PER_BODY + tuning.RATTLE * header.movers):
        schedule(s.impact_queue, s.pairs, index, math.inf)
    else:  # which searches on, if the search has only run out of iterations
        _plan(s, index)
