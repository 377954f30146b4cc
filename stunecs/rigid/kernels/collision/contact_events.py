"""Decides which pairs touch at the end of a step, and reports the changes that are heard."""

import math

from ....kernels import helper, inline, kernel
from ...records import BEGAN, BOUNCED, ENDED, FIXTURES, Body, Pair, Space
from .. import tuning
from .narrow_phase import manifold_at


@inline
def is_heard(a: Body, b: Body) -> bool:
    return (a.hears_first & b.hears_second) | (b.hears_first & a.hears_second) != 0


@inline
def note_meeting(s: Space, index: int, speed: float) -> None:
    """The first in a step counts."""
    header, meeting = s.header[0], s.meetings[index]
    if meeting.step != header.step:
        meeting.step, meeting.speed, meeting.began = header.step, max(speed, 0.0), header.now


@helper
def report(s: Space, index: int, kind: int) -> None:
    """Leave an event for Python."""
    header, pair, meeting = s.header[0], s.pairs[index], s.meetings[index]
    event = s.events[header.events]
    header.events += 1
    event.kind, began = kind, kind != ENDED
    if kind != BOUNCED:
        pair.reported = began
    event.a, event.b = s.bodies[pair.body_a].entity, s.bodies[pair.body_b].entity
    event.fixtures = s.materials[pair.a].fixture * FIXTURES + s.materials[pair.b].fixture
    event.point, event.normal = pair.point, pair.normal
    event.time, event.hits = math.inf, 0
    event.speed = event.impulse = event.friction_impulse = 0.0
    if began:
        is_new = meeting.step == header.step
        event.time, event.speed = (meeting.began, meeting.speed) if is_new else (0.0, 0.0)
        event.impulse, event.friction_impulse = pair.impulse, pair.friction_impulse
        event.hits = pair.bounces


@helper
def update_touching(s: Space) -> None:
    header = s.header[0]
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        if header.reheard and pair.body_a:
            pair.heard = is_heard(s.bodies[pair.body_a], s.bodies[pair.body_b])
        elif pair.step != header.step:
            continue
        _update(s, index, pair)
    header.reheard = False


@inline
def _update(s: Space, index: int, pair: Pair) -> None:
    header = s.header[0]
    met = False
    if pair.step == header.step:
        met = pair.hit | pair.pushed
        if not pair.is_sensor_pair:  # without branches, which a pile mispredicts
            stays = pair.touching & (pair.distance < tuning.MARGIN * pair.size) & (not pair.passing)
            pair.touching = met | stays | (pair.solving & (pair.distance <= 0))
            if header.may_sleep:
                s.bodies[pair.body_a].touched |= pair.touching
                s.bodies[pair.body_b].touched |= pair.touching
        elif met or pair.touching:
            m = manifold_at(s, pair, header.dt, 0.0, tuning.SLOP)
            pair.touching = m.distance < (0.0 if pair.touching else -tuning.TOUCHING * pair.size)
    if pair.heard and (met or pair.touching) and not pair.reported:
        lasts = pair.touching or s.bodies[pair.body_a].compound or s.bodies[pair.body_b].compound
        report(s, index, BEGAN if lasts else BOUNCED)
    elif pair.heard and met and pair.bounces:
        report(s, index, BOUNCED)
    if pair.reported and not (pair.heard and pair.touching):
        report(s, index, ENDED)


@kernel
def hand_over_events(s: Space) -> tuple[int, bool]:
    """How many events wait, each now with `a < b`, and whether a joint or a body is in trouble."""
    header = s.header[0]
    count, header.events = header.events, 0
    for event in s.events[:count]:
        if event.b < event.a:
            event.a, event.b, event.normal = event.b, event.a, -event.normal
            event.fixtures = event.fixtures % FIXTURES * FIXTURES + event.fixtures // FIXTURES
    return count, bool(header.broken_joints or header.runaway)
