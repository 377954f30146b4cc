"""Bodies that ride on another, as a child does on its parent.

Each is kinematic, and takes its path from its carrier's whenever that changes.
"""

from ...kernels import helper, inline
from ..records import DYNAMIC, KINEMATIC, Columns, Record, Space
from .collision.broad_phase import bound_path, update_bounds
from .math2d import centre_at, left_of, redirect, times, unit
from .solver.sleep import wake_jointed


@inline
def is_carried(body: Record) -> bool:
    return bool(body.kind == KINEMATIC and body.carrier)


@helper
def load_carried(s: Space, columns: Columns, index: int) -> None:
    """List the body with its carrier, once in a step. The pivot is from the carrier's centre."""
    header, body = s.header[0], s.bodies[index]
    carrier = s.bodies[columns.slot[0, body.carrier_row]]
    body.loaded_step = header.step
    if carrier.entity != body.carrier:
        return
    header.carried += 1
    body.next_carried, carrier.first_carried = carrier.first_carried, index
    pivot = complex(columns.pose[0, body.pivot_row], columns.pose[1, body.pivot_row])
    if body.pivot_row in (body.row, carrier.row):
        pivot = body.position if body.pivot_row == body.row else carrier.position
    body.pivot = (pivot - carrier.centre) * unit(-carrier.angle)


@helper
def carry_all(s: Space, guessing: bool) -> None:
    """If `guessing`, a carrier that is held up goes on as it came, until it has been solved."""
    header = s.header[0]
    for index in s.movers[: header.movers * (header.carried > 0)]:
        carrier = s.bodies[index]
        if not carrier.first_carried or carrier.loaded_step != header.step:
            continue
        is_held = carrier.kind == DYNAMIC and (carrier.was_supported or carrier.first_joint)
        if guessing and is_held and not carrier.changed:
            _carry(s, carrier, 0.0, carrier.start_velocity, 0j, carrier.start_spin)
        else:
            _carry(
                s, carrier, 0.0, carrier.path_velocity, carrier.path_acceleration, carrier.path_spin
            )


@inline
def carry_on(s: Space, carrier: Record, time: float) -> None:
    """After an impact has redirected the carrier."""
    _carry(s, carrier, time, carrier.path_velocity, carrier.path_acceleration, carrier.path_spin)
    index = carrier.first_carried
    while index:
        bound_path(s, s.bodies[index], time, False)
        s.replans[s.header[0].replans], index = index, s.bodies[index].next_carried
        s.header[0].replans += 1


@helper
def _carry(
    s: Space,
    carrier: Record,
    time: float,
    path_velocity: complex,
    path_acceleration: complex,
    path_spin: float,
) -> None:
    """The pivot's arc becomes a parabola through its ends, curved by its mean acceleration."""
    header, index = s.header[0], carrier.first_carried
    dt, rest = header.dt, header.dt - time
    first, last = unit(carrier.angle + path_spin * time), unit(carrier.angle + path_spin * dt)
    while index:
        body = s.bodies[index]
        arm, turns = first * body.pivot, body.pivot_row == body.row
        bend = times(arm + last * body.pivot, -path_spin * path_spin / 2)
        swing = times(last * body.pivot - arm, 1 / rest) if rest > 0.0 else 0j
        velocity = path_velocity + times(path_acceleration, time) + swing - times(bend, rest / 2)
        redirect(body, time, velocity, path_acceleration + bend, path_spin * turns)
        body.velocity = body.path_velocity + times(body.path_acceleration, dt - header.lag * dt)
        body.spin, body.lag = body.path_spin, header.lag
        if not time:
            body.start_spin = carrier.start_spin * turns
            body.start_velocity = carrier.start_velocity + times(left_of(arm), carrier.start_spin)
        if body.path_velocity or body.path_acceleration or body.path_spin:
            body.active_step = header.step
            if not time:
                update_bounds(s, body)
                wake_jointed(s, index)
        index = body.next_carried


@inline
def store_carried(body: Record, columns: Columns, dt: float) -> None:
    """Only its pose is written, since it has no velocity of its own."""
    body.position, body.angle = centre_at(body, dt), body.angle + body.path_spin * dt
    columns.pose[0, body.row], columns.pose[1, body.row] = body.position.real, body.position.imag
    columns.pose[2, body.row], body.next_carried = body.angle, 0
    body.velocity = body.start_velocity = 0j
    body.spin = body.start_spin = 0.0


@helper
def is_on_a_carried_body(s: Space, island: Record) -> bool:
    """Then it is solved after the others, among which the carrier probably is."""
    found, index = False, island.first_joint
    while index:
        joint, index = s.joints[index], s.joints[index].next
        found |= is_carried(s.bodies[joint.body_a]) or is_carried(s.bodies[joint.body_b])
    index = island.first_contact
    while index >= 0:
        found |= is_carried(s.bodies[s.pairs[s.contacts[index].pair].body_a])
        index = s.contacts[index].next
    return found
