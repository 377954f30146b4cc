"""Reads each body's path from the table's columns, and writes back what has changed."""

import math

from ...kernels import helper, inline
from ..records import DYNAMIC, Columns, Record, Space
from .carrying import is_carried, store_carried
from .forcing import load_forces
from .pairs import keep_covered
from .plane import centre_at, dot, times, unit
from .sleep import feels_a_new_force, wake, wake_jointed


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
        shoved = body.start_velocity != 0 or body.start_spin != 0
        if header.may_sleep and not (altered or shoved or feels_a_new_force(body)):
            return
        wake(header, s.bodies, index)

    body.inverse_mass, body.inverse_inertia = inverse_mass, inverse_inertia
    body.gravity_scale = columns.heavy[0, row] * inverse_mass
    body.velocity = complex(columns.velocity[0, row], columns.velocity[1, row])
    body.spin, body.lag = columns.velocity[2, row] if turns else 0.0, header.lag
    chord = complex(columns.pose[0, row], columns.pose[1, row]) - body.position
    body.curve = body.acceleration
    if header.forced and body.kind == DYNAMIC:
        body.curve = load_forces(s, columns, index, chord)
        s.forcing[index].free_centre = body.centre + chord
    body.drift = times(chord, 1 / dt) - times(body.curve, dt / 2)
    body.twirl = (columns.pose[2, row] - body.angle) / dt
    body.loaded_step = header.step
    if body.kind == DYNAMIC or chord or body.curve or body.twirl:
        body.active_step = header.step
        keep_covered(s, body)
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
    elif body.changed or (body.twirl and body.local_centre):
        # The integrator moved the origin as if it were the centre of mass.
        angle = body.angle + body.twirl * dt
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
    if body.reach:
        body.turn = unit(body.angle)
    body.centre = body.position + body.turn * body.local_centre
    body.drift = body.curve = 0j
    body.twirl = body.travel = 0.0
    body.was_supported, body.jammed = body.supported, body.will_jam
    body.substeps *= body.supported or body.first_joint != 0
    body.changed = body.supported = body.touched = False
    body.held = body.will_jam = False
    body.impacts = 0


@inline
def _write(body: Record, columns: Columns, dt: float) -> None:
    row = body.row
    acceleration = times(body.velocity - body.start_velocity, 1 / dt)
    body.push = acceleration - body.acceleration
    columns.pose[0, row], columns.pose[1, row] = body.position.real, body.position.imag
    columns.velocity[0, row], columns.velocity[1, row] = body.velocity.real, body.velocity.imag
    columns.acceleration[0, row], columns.acceleration[1, row] = (
        acceleration.real,
        acceleration.imag,
    )
    if body.inverse_inertia:  # else nothing has changed its spin
        columns.velocity[2, row] = body.spin
        columns.acceleration[2, row] = (body.spin - body.start_spin) / dt
    columns.pose[2, row] = body.angle
