"""Decides which pairs touch at the end of a step, and reports the changes that are heard."""

from ....kernels import helper, inline, kernel
from ...records import BEGAN, BOUNCED, ENDED, Record, Space
from .. import tuning
from ..ccd.time_of_impact import manifold_at
from .broad_phase import is_heard, report


@helper
def update_touching(s: Space) -> None:
    header = s.header[0]
    for pair in s.pairs[1 : header.pairs_used + 1]:
        if header.reheard and pair.body_a:
            pair.heard = is_heard(s.bodies[pair.body_a], s.bodies[pair.body_b])
        elif pair.step != header.step:
            continue
        _update(s, pair)
    header.reheard = False


@inline
def _update(s: Space, pair: Record) -> None:
    header = s.header[0]
    met = False
    if pair.step == header.step:
        met = pair.hit | pair.pushed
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
        report(s, pair, BEGAN if lasts else BOUNCED)
    elif pair.heard and met and pair.bounces:
        report(s, pair, BOUNCED)
    if pair.reported and not (pair.heard and pair.touching):
        report(s, pair, ENDED)


@kernel
def hand_over_events(s: Space) -> tuple[int, bool]:
    """How many events wait, each now with `a < b`, and whether a joint or a body is in trouble."""
    header = s.header[0]
    count, header.events = header.events, 0
    for event in s.events[:count]:
        if event.b < event.a:
            event.a, event.b, event.normal = event.b, event.a, -event.normal
    return count, bool(header.broken_joints or header.runaway)
