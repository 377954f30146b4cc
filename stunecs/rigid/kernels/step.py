"""One step, after the integrator has moved every body as if it were free."""

from ...kernels import helper, inline, kernel
from ..records import (
    DONE,
    DRAGGED,
    FORCED,
    NEEDS_FORCES,
    NEEDS_PYTHON,
    NEEDS_ROOM,
    NEEDS_SOLVING,
    Columns,
    Record,
    Space,
)
from .carrying import carry_all, is_carried, load_carried
from .columns import load_body, store_body
from .forcing import finish_forces, write_deviations
from .impacts import plan_impacts, run_impacts
from .islands import build_islands
from .narrow import refine_contacts, sort_pairs
from .pairs import find_pairs
from .plane import length, times, unit
from .sleep import settle
from .tidying import tidy_pairs
from .touching import update_touching

_FINDING, _SOLVING, _FOLLOWING, _CORRECTING = range(1, 5)


@kernel
def take_step(
    s: Space, columns: Columns, dt: float, lag: float, gravity: complex,
    sleep: bool, spinning: bool, forces: int, order: int,
) -> int:  # fmt: skip
    """`NEEDS_PYTHON` is done, but with reports, broken joints or a runaway.

    After `NEEDS_ROOM` grow the pools, after `NEEDS_SOLVING` call `solve_islands`, after
    `NEEDS_FORCES` evaluate the forces again, and then call again: it resumes.
    """
    header = s.header[0]
    if not header.phase:
        header.dt, header.lag, header.gravity = dt, lag, gravity
        header.may_sleep, header.spinning = sleep, spinning
        header.forced, header.dragged = forces & FORCED != 0, forces & DRAGGED != 0
        header.order, header.bounced, header.carried = order, False, 0
        if header.forced:
            header.forcing_used = header.bodies_used
        header.step, header.phase, header.contacts = header.step + 1, _FINDING, 0
        tidy_pairs(s)

    # Read each body's free path, and find what it touches.
    if header.phase == _FINDING:
        if not _find_contacts(s, columns):
            return NEEDS_ROOM
        header.phase = _SOLVING

        # Replay the bodies in lasting contact, or with joints, in substeps.
        if _has_islands(header) and build_islands(s):
            return NEEDS_SOLVING

    # Follow the paths through the step, bounce by bounce.
    if header.phase == _SOLVING:
        carry_all(s, False)
        if not find_pairs(s):
            return NEEDS_ROOM
        header.phase, header.now = _FOLLOWING, 0.0
        header.impacts = header.strides = 0
        plan_impacts(s)
    if header.phase == _FOLLOWING and not run_impacts(s):
        return NEEDS_ROOM

    # Let the forces answer to where the bodies really went.
    if header.forced:
        if header.phase == _FOLLOWING and header.order > 1 and write_deviations(s, columns):
            header.phase = _CORRECTING
            return NEEDS_FORCES
        finish_forces(s, columns, header.phase == _CORRECTING)

    # Write back the bodies that took an impulse, and no others.
    header.phase = 0
    return NEEDS_PYTHON if _store_results(s, columns) else DONE


@inline
def _has_islands(header: Record) -> bool:
    return bool(header.contacts or header.joints_used)


@helper
def _find_contacts(s: Space, columns: Columns) -> bool:
    header = s.header[0]
    while True:  # once more for each wave of sleepers that is woken
        header.woken = 0
        for index in s.movers[: header.movers]:
            if s.bodies[index].loaded_step != header.step:
                if is_carried(s.bodies[index]):
                    load_carried(s, columns, index)
                else:
                    load_body(s, columns, index)
        carry_all(s, True)
        if header.woken:
            continue
        if not find_pairs(s):
            return False
        sort_pairs(s)
        if not header.woken:
            refine_contacts(s)
            return True


@helper
def _store_results(s: Space, columns: Columns) -> bool:
    header = s.header[0]
    update_touching(s)
    if header.may_sleep and _has_islands(header):
        for island in s.islands[1 : header.movers + 1]:
            if island.real:
                settle(header, s.bodies, island)
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        is_corrected = header.order > 1 and body.changed and body.loaded_step == header.step
        store_body(header, body, columns)
        if is_corrected:  # that share is the forces', not the contacts'
            body.push -= times(s.forcing[index].correction, 1 / header.dt)
    header.broken_joints = 0
    for joint in s.joints[1 : header.joints_used + 1]:
        strained = length(joint.force) > joint.break_force or abs(joint.torque) > joint.break_torque
        joint.broken = strained and joint.kind != 0
        header.broken_joints += joint.broken
    return bool(header.events or header.broken_joints or header.runaway)


@kernel
def abandon_step(s: Space, columns: Columns) -> None:
    """Put the bodies back where the step began, rather than let them through each other."""
    header = s.header[0]
    for appointment in s.heap[1 : header.queued + 1]:
        s.pairs[appointment.pair].heap_place = 0
    header.queued = header.replans = header.phase = 0
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        if is_carried(body):
            body.loaded_step, body.centre = header.step, body.position
            body.drift, body.curve, body.twirl = 0j, 0j, 0.0
        elif body.loaded_step == header.step:
            turned = columns.start_pose if header.spinning else columns.pose
            body.angle, body.spin = turned[2, body.row], body.start_spin
            body.centre = body.position + unit(body.angle) * body.local_centre
            body.drift, body.curve, body.twirl = 0j, 0j, 0.0
            body.velocity, body.changed = body.start_velocity, True
        store_body(header, body, columns)
