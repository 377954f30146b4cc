"""One step, after the integrator has moved every body as if it were free."""

import math

from ...kernels import helper, inline, kernel
from ..records import (
    DONE,
    DRAGGED,
    DYNAMIC,
    FORCED,
    NEEDS_FORCES,
    NEEDS_PYTHON,
    NEEDS_ROOM,
    NEEDS_SOLVING,
    Columns,
    Record,
    Space,
)
from .ccd.impact_queue import plan_impacts, run_impacts
from .children import carry_all, is_carried, load_carried, store_carried
from .collision.broad_phase import compact_pairs, find_pairs, update_bounds
from .collision.contact_events import update_touching
from .collision.narrow_phase import classify_pairs, refine_contacts
from .math2d import centre_at, dot, length, times, unit
from .solver.forces import finish_forces, load_forces, write_deviations
from .solver.islands import build_islands
from .solver.sleep import feels_a_new_force, update_sleep, wake, wake_jointed

_FINDING, _SOLVING, _FOLLOWING, _CORRECTING = range(1, 5)


@inline
def load_body(s: Space, columns: Columns, index: int) -> None:
    """Fit the body's path to the integrator's step, unless it sleeps on."""
    header, body = s.header[0], s.bodies[index]
    row, dt = body.row, header.dt
    body.start_velocity = complex(columns.start_velocity[0, row], columns.start_velocity[1, row])
    body.acceleration = complex(columns.acceleration[0, row], columns.acceleration[1, row])
    turns = header.spinning and columns.free[2, row]  # without a Rotation, a spin turns nothing
    body.start_spin = columns.start_velocity[2, row] if turns else 0.0
    body.spin_acceleration = columns.acceleration[2, row] if header.spinning else 0.0
    inverse_mass, inverse_inertia = columns.inverse[0, row], columns.inverse[2, row]
    if body.asleep:
        if body.checked_step == header.step:
            return
        body.checked_step = header.step
        altered = inverse_mass != body.inverse_mass or inverse_inertia != body.inverse_inertia
        corrected = body.start_velocity != 0 or body.start_spin != 0
        if header.may_sleep and not (altered or corrected or feels_a_new_force(body)):
            return
        wake(header, s.bodies, index)

    body.inverse_mass, body.inverse_inertia = inverse_mass, inverse_inertia
    body.gravity_scale = columns.gravitational_mass[0, row] * inverse_mass
    body.velocity = complex(columns.velocity[0, row], columns.velocity[1, row])
    body.spin, body.lag = columns.velocity[2, row] if turns else 0.0, header.lag
    chord = complex(columns.pose[0, row], columns.pose[1, row]) - body.position
    body.path_acceleration = body.acceleration
    if header.forced and body.kind == DYNAMIC:
        body.path_acceleration = load_forces(s, columns, index, chord)
        s.forcing[index].free_centre = body.centre + chord
    body.path_velocity = times(chord, 1 / dt) - times(body.path_acceleration, dt / 2)
    body.path_spin = (columns.pose[2, row] - body.angle) / dt
    body.loaded_step = header.step
    if body.kind == DYNAMIC or chord or body.path_acceleration or body.path_spin:
        body.active_step = header.step
        update_bounds(s, body)
        if body.kind != DYNAMIC:
            wake_jointed(s, index)


@helper
def store_body(header: Record, body: Record, columns: Columns) -> None:
    row, dt = body.row, header.dt
    body.push = 0j
    body.first_carried = 0
    if body.loaded_step != header.step and not body.changed:  # asleep, or only just woken
        body.velocity, body.spin = 0j, 0.0
        _write(body, columns, dt)
        return
    if is_carried(body):
        store_carried(body, columns, dt)
    elif body.changed or (body.path_spin and body.local_centre):
        # The integrator moved the origin as if it were the centre of mass.
        angle = body.angle + body.path_spin * dt
        position = centre_at(body, dt)
        if body.local_centre:
            position -= unit(angle) * body.local_centre
        squares = dot(position, position) + dot(body.velocity, body.velocity)
        if math.isfinite(squares + angle + body.spin):
            body.position, body.angle = position, angle
        else:
            header.runaway, body.velocity, body.spin = body.entity, 0j, 0.0
            body.angle = columns.start_pose[2, row] if header.spinning else columns.pose[2, row]
        _write(body, columns, dt)
    else:
        body.position = complex(columns.pose[0, row], columns.pose[1, row])
        body.angle = columns.pose[2, row]
    if body.reach or body.first_joint:
        body.turn = unit(body.angle)
    body.centre = body.position + body.turn * body.local_centre
    body.path_velocity = body.path_acceleration = 0j
    body.path_spin = body.travel = 0.0
    body.was_supported, body.jammed = body.supported, body.will_jam
    body.substeps *= body.supported or body.first_joint != 0
    body.changed = body.supported = body.touched = False
    body.held = body.will_jam = False
    body.impacts, body.crowded = 0, max(body.crowded - 1, 0)


@inline
def _write(body: Record, columns: Columns, dt: float) -> None:
    row = body.row
    acceleration = times(body.velocity - body.start_velocity, 1 / dt)
    body.push = acceleration - body.acceleration
    columns.pose[0, row], columns.pose[1, row] = body.position.real, body.position.imag
    columns.velocity[0, row], columns.velocity[1, row] = body.velocity.real, body.velocity.imag
    columns.acceleration[0, row] = acceleration.real
    columns.acceleration[1, row] = acceleration.imag
    if body.inverse_inertia:  # else nothing has changed its spin
        columns.velocity[2, row] = body.spin
        columns.acceleration[2, row] = (body.spin - body.start_spin) / dt
    columns.pose[2, row] = body.angle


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
        compact_pairs(s)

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
        header.impacts = header.toi_iterations = 0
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
        classify_pairs(s)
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
                update_sleep(header, s.bodies, island)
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
    for event in s.heap[1 : header.queued + 1]:
        s.pairs[event.pair].heap_place = 0
    header.queued = header.replans = header.phase = 0
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        if is_carried(body):
            body.loaded_step, body.centre = header.step, body.position
            body.path_velocity, body.path_acceleration, body.path_spin = 0j, 0j, 0.0
        elif body.loaded_step == header.step:
            turned = columns.start_pose if header.spinning else columns.pose
            body.angle, body.spin = turned[2, body.row], body.start_spin
            body.centre = body.position + unit(body.angle) * body.local_centre
            body.path_velocity, body.path_acceleration, body.path_spin = 0j, 0j, 0.0
            body.velocity, body.changed = body.start_velocity, True
        store_body(header, body, columns)
