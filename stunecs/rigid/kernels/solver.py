"""Replays one island's step in substeps, with its contacts and joints."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline
from ..records import Record, Space
from .contact_points import (
    finish_points,
    prepare_points,
    relax_points,
    solve_points,
    warm_start_points,
)
from .joint_rows import aim_rows, rows_of, solve_joints, warm_start_joints
from .overlap import undo_overlap
from .plane import clamp, dot, length, times
from .softness import CONTACT_PHASE, FIRM_PHASE, JOINT_PHASE, Softness, softness
from .substeps import choose_pace

_CONTACT_DAMPING = 10.0
_JOINT_DAMPING = 2.0


@helper
def solve_island(s: Space, island: Record) -> None:
    header, seats, points = s.header[0], s.seats, s.points[: island.points]
    count = _seat_bodies(s, island)
    _aim_joints(s, island.first_joint, seats, 0.0)
    substeps, steady, memory = choose_pace(s, island)
    h = header.dt / substeps
    _rescale_joints(s, island.first_joint, h)
    prepare_points(s, points, island.first_contact, h)
    soft, firm = (
        softness(CONTACT_PHASE, _CONTACT_DAMPING, h),
        softness(FIRM_PHASE, _CONTACT_DAMPING, h),
    )
    jointed, rigid = (
        softness(JOINT_PHASE * steady / substeps, _JOINT_DAMPING, h),
        Softness(0.0, 1.0, 0.0),
    )

    if memory < 1.0:  # a spring that a blow has squeezed would throw the heavy body back
        soft = firm = rigid

    for substep in range(substeps):
        for i in range(1, count + 1):
            seat, pull = seats[i], s.seated[i]
            seat.vx += pull.ax * h
            seat.vy += pull.ay * h
            seat.spin += pull.spin_acceleration * h
        warm_start_joints(s, island.first_joint, seats)
        warm_start_points(points, seats, memory)
        solve_joints(s, island.first_joint, seats, h, jointed)
        solve_points(points, seats, h, soft, firm)
        for i in range(1, count + 1):
            seat = seats[i]
            seat.dx += seat.vx * h
            seat.dy += seat.vy * h
            seat.turned += seat.spin * h
        _aim_joints(s, island.first_joint, seats, (substep + 1) * h)
        solve_joints(s, island.first_joint, seats, h, rigid)
        relax_points(points, seats, (substep + 1) * h, h)

    undo_overlap(points, seats, header.dt)
    finish_points(s, points, seats, h, island.weight if memory < 1.0 else math.inf)
    for i in range(1, count + 1):
        body = s.bodies[s.seated[i].body]
        body.seat, body.substeps = 0, steady
        if body.supported or body.first_joint:
            _adopt(header, body, seats[i], substeps)


@inline
def _seat_bodies(s: Space, island: Record) -> int:
    header = s.header[0]
    count, index = 0, island.first_body
    while index:
        count += 1
        body, seat, pull = s.bodies[index], s.seats[count], s.seated[count]
        velocity, spin = body.start_velocity, body.start_spin
        acceleration, spin_acceleration = body.acceleration, body.spin_acceleration
        if body.first_joint and header.lag > 0.0:
            # A force held over the substeps lags its cause, which feeds an oscillation.
            # One kick does not. Gravity never changes, so it can be spread.
            steady = times(header.gravity, body.gravity_scale)
            velocity += times(acceleration - steady, header.dt)
            spin += spin_acceleration * header.dt
            acceleration, spin_acceleration = steady, 0.0
        body.seat, pull.body = count, index
        pull.ax, pull.ay, pull.spin_acceleration = (
            acceleration.real,
            acceleration.imag,
            spin_acceleration,
        )
        seat.vx, seat.vy, seat.spin = velocity.real, velocity.imag, spin
        seat.dx = seat.dy = seat.turned = 0.0
        seat.inverse_mass, seat.inverse_inertia = body.inverse_mass, body.inverse_inertia
        index = body.next_in_island
    return count


@inline
def _aim_joints(s: Space, index: int, seats: Array, time: float) -> None:
    while index:
        aim_rows(s, index, seats, time)
        index = s.joints[index].next


@inline
def _rescale_joints(s: Space, index: int, h: float) -> None:
    """Warm starts are impulses per substep. The load is summed anew."""
    while index:
        joint = s.joints[index]
        for row in s.rows[rows_of(s, index)]:
            row.impulse *= h / joint.substep if joint.substep else 0.0
        joint.substep, joint.force, joint.torque = h, 0j, 0.0
        index = joint.next


@inline
def _share_of_users_forces(header: Record, body: Record, gained: complex) -> float:
    varying = body.acceleration - times(header.gravity, body.gravity_scale)
    whole = dot(body.acceleration, gained)
    if not whole:
        return 0.0
    most = length(varying) * header.dt / length(gained)
    return clamp(dot(varying, gained) / whole, -most, most)


@inline
def _adopt(header: Record, body: Record, seat: Record, substeps: int) -> None:
    """Make the solver's result the body's path."""
    dt = header.dt
    shift, turned = complex(seat.dx, seat.dy), seat.turned
    body.velocity, body.spin, body.changed = complex(seat.vx, seat.vy), seat.spin, True
    gained, body.curve, body.lag = body.velocity - body.start_velocity, 0j, 0.0
    # A gain beyond what the forces can give is a blow, and says nothing about the path's curve.
    if not body.first_joint and length(gained) <= 1.5 * length(body.acceleration) * dt:
        # Substeps move a body by (n + 1) / 2n of its gain in velocity, the world's integrator
        # by 1/2 + lag. The difference would feed any oscillation that a user's force drives,
        # so make it up for that force's share. For gravity's it would drain a ball in a bowl.
        behind = _share_of_users_forces(header, body, gained) * (header.lag - 0.5 / substeps)
        shift += times(gained, behind * dt)
        turned += (body.spin - body.start_spin) * behind * dt
        body.curve, body.lag = times(gained, 1 / dt), 0.5 / substeps + behind
    body.drift = times(shift, 1 / dt) - times(body.curve, dt / 2)
    body.twirl = turned / dt
