"""Reads the bodies' free paths from the table's columns, and writes back where they really went."""

import math

from ...kernels import helper, inline
from ..records import DYNAMIC, Body, Columns, Space
from .children import is_carried, store_carried
from .collision.broad_phase import update_bounds
from .math2d import dot, times, unit
from .paths import centre_at, has_forcing
from .solver.forces import load_forces, vector_at
from .solver.sleep import feels_a_new_force, note_calm, wake, wake_jointed


@inline
def load_body(s: Space, columns: Columns, index: int) -> None:
    """Fit the body's path to the integrator's step, unless it sleeps on."""
    header, body = s.header[0], s.bodies[index]
    row, dt = body.row, header.dt
    body.start_velocity = vector_at(columns.start_velocity, 0, row)
    body.acceleration = vector_at(columns.acceleration, 0, row)
    turns = header.spinning and columns.free[2, row]  # without a Rotation, a spin turns nothing
    body.start_spin = columns.start_velocity[2, row] if turns else 0.0
    body.spin_acceleration = columns.acceleration[2, row] if header.spinning else 0.0
    inverse_mass, inverse_inertia = columns.inverse[0, row], columns.inverse[2, row]
    if body.asleep:
        altered = inverse_mass != body.inverse_mass or inverse_inertia != body.inverse_inertia
        corrected = body.start_velocity != 0 or body.start_spin != 0
        if header.may_sleep and not (altered or corrected or feels_a_new_force(body)):
            return
        wake(s.bodies, index)

    body.inverse_mass, body.inverse_inertia = inverse_mass, inverse_inertia
    body.gravity_scale = columns.gravitational_mass[0, row] * inverse_mass
    body.velocity = vector_at(columns.velocity, 0, row)
    body.spin = columns.velocity[2, row] if turns else 0.0
    body.loaded_step, body.solved, body.changed = header.step, False, False
    chord = vector_at(columns.pose, 0, row) - body.position
    body.path_spin = (columns.pose[2, row] - body.angle) / dt
    body.path_acceleration = body.acceleration
    if has_forcing(s, body):
        body.path_acceleration = load_forces(s, columns, index, chord)
    body.path_velocity = times(chord, 1 / dt) - times(body.path_acceleration, dt / 2)
    if body.kind == DYNAMIC or chord or body.path_acceleration or body.path_spin:
        body.active_step = header.step
        update_bounds(s, body, 0.0)
        if body.kind != DYNAMIC:
            wake_jointed(s, index)


@inline
def add_last_kick(s: Space, columns: Columns, index: int) -> None:
    """Turn a body's velocity into the one that is to be stored."""
    body, forcing = s.bodies[index], s.forcing[index]
    if not body.changed:
        body.velocity = vector_at(columns.velocity, 0, body.row)
    elif not body.asleep:
        body.velocity = forcing.factor * body.velocity + forcing.offset
        body.spin += forcing.spin_offset


@helper
def store_body(s: Space, columns: Columns, index: int) -> None:
    header, body = s.header[0], s.bodies[index]
    row, dt = body.row, header.dt
    body.push, body.first_carried, body.first_arc = 0j, 0, 0
    if body.loaded_step != header.step and not body.changed:  # it has slept through the step
        body.velocity, body.spin = 0j, 0.0
        _write(body, columns, dt)
        return
    if is_carried(body):
        store_carried(body, columns, dt)
    elif body.changed or (body.path_spin and body.local_centre):
        # The integrator moved the origin as if it were the centre of mass.
        angle, position = body.angle + body.path_spin * dt, centre_at(body, dt)
        if body.local_centre:
            position -= unit(angle) * body.local_centre
        squares = dot(position, position) + dot(body.velocity, body.velocity)
        if math.isfinite(squares + angle + body.spin):
            body.position, body.angle = position, angle
        else:
            header.runaway, body.velocity, body.spin = body.entity, 0j, 0.0
            body.angle = columns.start_pose[2, row] if header.spinning else columns.pose[2, row]
        _write(body, columns, dt)
        # That share is the forces', not the contacts'.
        if header.order > 1 and has_forcing(s, body):
            body.push -= times(s.forcing[index].correction, 1 / dt)
    else:
        body.position, body.angle = vector_at(columns.pose, 0, row), columns.pose[2, row]
    body.supported &= body.solved or body.asleep
    if header.may_sleep and body.kind == DYNAMIC and not body.asleep:
        note_calm(body, dt)
    if body.reach or body.first_joint or body.holder:
        body.turn = unit(body.angle)
    body.centre = body.position + body.turn * body.local_centre
    body.path_velocity = body.path_acceleration = body.lead = 0j
    body.path_spin = body.travel = body.spent = 0.0
    body.changed = body.solved = body.touched = body.held = body.deflected = body.pending = False
    body.impacts, body.due = 0, math.inf


@inline
def _write(body: Body, columns: Columns, dt: float) -> None:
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
