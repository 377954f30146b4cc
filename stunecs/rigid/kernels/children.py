"""Bodies that ride on another, as a child does on its parent.

Each is kinematic, and takes its path from its carrier's whenever that changes.
"""

from ...kernels import helper, inline
from ..records import DYNAMIC, FOLLOWING, KINEMATIC, Body, Columns, Space
from .collision.broad_phase import update_bounds
from .math2d import times, unit
from .paths import centre_at, redirect
from .solver.sleep import wake_jointed


@inline
def is_carried(body: Body) -> bool:
    return bool(body.kind == KINEMATIC and body.carrier)


@helper
def load_carried(s: Space, columns: Columns, index: int) -> None:
    """List the body with its carrier, once in a step. The pivot is from the carrier's centre."""
    header, body = s.header[0], s.bodies[index]
    carrier = s.bodies[columns.slot[0, body.carrier_row]]
    body.loaded_step, body.holder = header.step, 0
    if carrier.entity != body.carrier:
        return
    body.holder = columns.slot[0, body.carrier_row] if carrier.kind == DYNAMIC else 0
    header.carried += 1
    body.next_carried, carrier.first_carried = carrier.first_carried, index
    pivot = complex(columns.pose[0, body.pivot_row], columns.pose[1, body.pivot_row])
    if body.pivot_row in (body.row, carrier.row):
        pivot = body.position if body.pivot_row == body.row else carrier.position
    body.pivot = (pivot - carrier.centre) * unit(-carrier.angle)


@helper
def carry_all(s: Space) -> None:
    """A carrier that is held up goes on as it came, until it has been solved."""
    header = s.header[0]
    for index in s.movers[: header.movers * (header.carried > 0)]:
        carrier = s.bodies[index]
        if not carrier.first_carried or carrier.loaded_step != header.step:
            continue
        if carrier.kind == DYNAMIC and (carrier.supported or carrier.first_joint):
            _carry(s, carrier, 0.0, carrier.start_velocity, 0j, carrier.start_spin)
        else:
            carry_on(s, carrier, 0.0)


@inline
def carry_on(s: Space, carrier: Body, time: float) -> None:
    """After the carrier has been given a new path."""
    _carry(s, carrier, time, carrier.path_velocity, carrier.path_acceleration, carrier.path_spin)


@helper
def _carry(
    s: Space,
    carrier: Body,
    time: float,
    path_velocity: complex,
    path_acceleration: complex,
    path_spin: float,
) -> None:
    """The pivot's arc becomes a parabola through its ends, curved by its mean acceleration."""
    header, index = s.header[0], carrier.first_carried
    end = min(carrier.due, header.dt)
    rest = end - time
    first, last = unit(carrier.angle + path_spin * time), unit(carrier.angle + path_spin * end)
    while index:
        body = s.bodies[index]
        arm, turns = first * body.pivot, body.pivot_row == body.row
        bend = times(arm + last * body.pivot, -path_spin * path_spin / 2)
        swing = times(last * body.pivot - arm, 1 / rest) if rest > 0.0 else 0j
        velocity = path_velocity + times(path_acceleration, time) + swing - times(bend, rest / 2)
        redirect(body, time, velocity, path_acceleration + bend, path_spin * turns)
        body.due = carrier.due
        if body.path_velocity or body.path_acceleration or body.path_spin or body.travel:
            body.active_step = header.step
            update_bounds(s, body, time)
            if header.stage < FOLLOWING:
                wake_jointed(s, index)
            else:
                s.replans[header.replans] = index
                header.replans += 1
        index = body.next_carried


@inline
def store_carried(body: Body, columns: Columns, dt: float) -> None:
    """Only its pose is written, since it has no velocity of its own."""
    body.position, body.angle = centre_at(body, dt), body.angle + body.path_spin * dt
    columns.pose[0, body.row], columns.pose[1, body.row] = body.position.real, body.position.imag
    columns.pose[2, body.row], body.next_carried = body.angle, 0
