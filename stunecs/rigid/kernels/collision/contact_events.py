"""Decides which pairs touch at the end of a step, and reports the changes that are heard."""

import math

from ....kernels import helper, inline, kernel
from ...records import BEGAN, BOUNCED, ENDED, FIXTURES, Record, Space
from .. import tuning
from ..ccd.time_of_impact import manifold_at
from ..math2d import cross, dot
from .broad_phase import is_heard, note_meeting, report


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
def _update(s: Space, index: int, pair: Record) -> None:
    header = s.header[0]
    met = False
    if pair.step == header.step:
        met = pair.hit | pair.pushed
        if pair.pushed > pair.touching:
            note_meeting(s, index, _landing_speed(s, index))
        if not pair.is_sensor_pair:  # without branches, which a pile mispredicts
            stays = (
                pair.touching & (pair.distance < tuning.STILL_TOUCHING * pair.size) & ~pair.passing
            )
            pair.touching = met | stays | (pair.solving & (pair.distance <= 0))
            if header.may_sleep:
                s.bodies[pair.body_a].touched |= pair.touching
                s.bodies[pair.body_b].touched |= pair.touching
        elif met or pair.touching:
            m = manifold_at(s, pair, header.dt, 0.0, True)
            pair.touching = m.distance < (0.0 if pair.touching else -tuning.TOUCHING * pair.size)
    if pair.heard and (met or pair.touching) and not pair.reported:
        lasts = pair.touching or s.bodies[pair.body_a].compound or s.bodies[pair.body_b].compound
        report(s, index, BEGAN if lasts else BOUNCED)
    elif pair.heard and met and pair.bounces:
        report(s, index, BOUNCED)
    if pair.reported and not (pair.heard and pair.touching):
        report(s, index, ENDED)


@helper
def _landing_speed(s: Space, index: int) -> float:
    """At which the solver's pair has met: its speed at the start, and what the gap has added."""
    header, pair = s.header[0], s.pairs[index]
    a, b, fastest = s.bodies[pair.body_a], s.bodies[pair.body_b], 0.0
    fall_a = 0j if a.was_supported else a.acceleration
    press = dot(fall_a - (0j if b.was_supported else b.acceleration), pair.normal)
    nearest = s.firsts[index].separation
    if pair.count > 1:
        nearest = min(nearest, s.seconds[index].separation)
    for k in range(pair.count):
        touch = s.seconds[index] if k else s.firsts[index]
        speed = dot(a.start_velocity - b.start_velocity, pair.normal)
        speed += a.start_spin * cross(touch.arm_a, pair.normal) + header.lag * header.dt * press
        speed -= b.start_spin * cross(touch.arm_b, pair.normal)
        if touch.normal_force or touch.separation <= nearest:
            fastest = max(fastest, speed * abs(speed) + 2 * press * max(touch.separation, 0.0))
    return math.sqrt(fastest)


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
