"""One step, after the integrator has moved every body as if it were free."""

import math

from ...kernels import helper, kernel
from ..records import (
    DONE,
    DRAGGED,
    DYNAMIC,
    FOLLOWING,
    FORCED,
    NEEDS_FORCES,
    NEEDS_PYTHON,
    NEEDS_ROOM,
    PAIRING,
    PLANNING,
    RESPONDING,
    STARTING,
    STATIC,
    Columns,
    Space,
)
from .bodies import add_last_kick, load_body, store_body
from .ccd.heap import schedule
from .ccd.timeline import follow_timeline, plan_all
from .children import carry_all, is_carried, load_carried
from .collision.broad_phase import compact_pairs, find_pairs
from .collision.contact_events import update_touching
from .collision.narrow_phase import classify_pair
from .math2d import length, unit
from .paths import has_forcing
from .solver.island import list_contact
from .solver.response import add_responses, write_deviations
from .solver.sleep import rest_together, wake
from .solver.substep import take_lone_substeps, take_substep


@kernel
def take_step(
    s: Space, columns: Columns, dt: float, lag: float, gravity: complex,
    sleep: bool, spinning: bool, forces: int, order: int,
) -> int:  # fmt: skip
    """`NEEDS_PYTHON` is done, but with reports, broken joints or a runaway.

    A kernel cannot allocate, so after `NEEDS_ROOM` grow the pools and call again: it goes on from
    the same stage. After `NEEDS_FORCES` evaluate the forces again, and call `finish_step`.
    """
    header = s.header[0]
    if not header.stage:
        header.dt, header.lag, header.gravity, header.order = dt, lag, gravity, order
        header.may_sleep, header.spinning = sleep, spinning
        header.forced, header.dragged = forces & FORCED != 0, forces & DRAGGED != 0
        _load_bodies(s, columns)
    if header.stage == PAIRING and find_pairs(s):
        _find_contacts(s)
        header.stage = STARTING
    if header.stage == STARTING and _start_islands(s):
        header.stage = PLANNING
    if header.stage == PLANNING and find_pairs(s):
        plan_all(s)
        header.stage = FOLLOWING
    if not (header.stage == FOLLOWING and follow_timeline(s)):
        return NEEDS_ROOM
    if header.forced and header.order > 1 and write_deviations(s, columns):
        return NEEDS_FORCES
    return finish_step(s, columns, False)


@helper
def _load_bodies(s: Space, columns: Columns) -> None:
    header = s.header[0]
    header.step, header.stage, header.now, header.accuracy = header.step + 1, PAIRING, 0.0, 1.0
    header.bounced, header.carried, header.seeded, header.impacts = False, 0, 0, 0
    if header.forced:
        header.forcing_used = header.bodies_used
    compact_pairs(s)
    header.any_lone = False
    for index in s.movers[: header.movers]:
        if is_carried(s.bodies[index]):
            load_carried(s, columns, index)
        else:
            load_body(s, columns, index)
            header.any_lone |= s.bodies[index].lone & ~s.bodies[index].asleep
    carry_all(s)


@helper
def _find_contacts(s: Space) -> None:
    """Measure each pair in which something moves, and wake the sleepers that are touched."""
    header, arcs = s.header[0], 0
    for index in range(1, header.pairs_used + 1):
        pair = s.pairs[index]
        a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
        if max(a.active_step, b.active_step) == header.step:
            classify_pair(s, index)
            if not pair.solving:
                continue
            arcs = list_contact(s, index, arcs)
            if (a.lone or b.lone) and a.kind != STATIC:
                a.lone = b.lone = False
            if (a.asleep or b.asleep) and not rest_together(s, pair):
                wake(s.bodies, pair.body_a)
                wake(s.bodies, pair.body_b)


@helper
def _start_islands(s: Space) -> bool:
    """Give each island its first substep. Carriers go first, since others may ride on a child."""
    header = s.header[0]
    if header.any_lone and not (header.seeded or take_lone_substeps(s)):
        return False
    while header.seeded < header.movers * (2 if header.carried else 1):
        index = s.movers[header.seeded % header.movers]
        body, may_wait = s.bodies[index], header.carried > 0 and header.seeded < header.movers
        is_due = body.kind == DYNAMIC and not body.asleep and body.gathered_step != header.step
        if is_due and (body.first_carried or not may_wait) and not take_substep(s, index):
            return False
        header.seeded += 1
    return True


@kernel
def finish_step(s: Space, columns: Columns, has_responses: bool) -> int:
    """Write back the bodies that took an impulse, and report who touches and what has broken."""
    header = s.header[0]
    if header.stage != RESPONDING:
        update_touching(s)
        for index in s.movers[: header.movers if header.forced else 0]:
            if has_forcing(s, s.bodies[index]):
                add_last_kick(s, columns, index)
        header.stage = RESPONDING
    if has_responses and not add_responses(s, columns):
        return NEEDS_ROOM
    for index in s.movers[: header.movers]:
        store_body(s, columns, index)
    header.stage = header.broken_joints = 0
    for joint in s.joints[1 : header.joints_used + 1]:
        strained = length(joint.force) > joint.break_force or abs(joint.torque) > joint.break_torque
        joint.broken = strained and joint.kind != 0
        header.broken_joints += joint.broken
    return NEEDS_PYTHON if header.events or header.broken_joints or header.runaway else DONE


@kernel
def abandon_step(s: Space, columns: Columns) -> None:
    """Put the bodies back where the step began, rather than let them through each other."""
    header = s.header[0]
    while s.impact_queue[0].item:
        schedule(s.impact_queue, s.pairs, s.impact_queue[1].item, math.inf)
    while s.island_queue[0].item:
        schedule(s.island_queue, s.bodies, s.island_queue[1].item, math.inf)
    header.replans = header.stage = 0
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        if is_carried(body):
            body.loaded_step, body.centre = header.step, body.position
        elif body.loaded_step == header.step or body.changed:
            turned = columns.start_pose if header.spinning else columns.pose
            body.angle, body.spin = turned[2, body.row], body.start_spin
            body.centre = body.position + unit(body.angle) * body.local_centre
            body.velocity, body.changed = body.start_velocity, True
        body.path_velocity, body.path_acceleration, body.path_spin = 0j, 0j, 0.0
        store_body(s, columns, index)
