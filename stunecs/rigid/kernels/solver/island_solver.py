"""Replays each island's step in substeps, with its contacts and joints."""

import math

from ....ecs.fields import Array
from ....kernels import inline, kernel
from ...records import Record, Space
from .. import tuning
from ..children import carry_all, is_on_a_carried_body
from ..collision.broad_phase import keep_covered
from ..collision.contact_prediction import choose_tracked, track_contacts
from ..math2d import dot, length, times
from .constraint_graph import deal
from .contact_solver import (
    aim_tracked_points,
    finish_points,
    prepare_points,
    relax_points,
    solve_points,
    warm_start_points,
)
from .energy_clamp import shed_surplus, spare_energy
from .forces import (
    CONSTANT,
    JUMP,
    SMOOTH,
    add_lag,
    is_turning,
    remove_lag,
    turn_velocities,
    variation_of,
)
from .joint_solver import Softness, aim_rows, rows_of, softness, solve_joints, warm_start_joints
from .position_correction import has_stalled, undo_overlap
from .substeps import choose_pace


@kernel
def solve_islands(s: Space) -> bool:
    """False if there is no room for an island's batches: grow the pools and call again."""
    header = s.header[0]
    for later in range(1 + (header.carried > 0)):
        if later:
            carry_all(s, True)
        for island in s.islands[1 : header.movers + 1]:
            if not island.real or island.solved:
                continue
            if later or not (header.carried and is_on_a_carried_body(s, island)):
                island.solved = _solve_island(s, island)
                if not island.solved:
                    return False
    return True


@inline
def _solve_island(s: Space, island: Record) -> bool:
    count = deal(s, island.first_contact)
    if count < 0:
        return False
    header, seats, joints = s.header[0], s.seats, island.first_joint
    batches, seated = s.batches[:count], s.seated[: island.bodies]
    _seat_bodies(s, island)
    variation = variation_of(s, island) if header.forced else CONSTANT
    _aim_joints(s, joints, seats, 0.0)
    substeps, steady, memory = choose_pace(s, island)
    h = header.dt / substeps
    lag = header.lag - 0.5 / substeps  # substeps are semi-implicit, so they lag by half of one
    if variation == SMOOTH:
        add_lag(s, island, lag)
    energy = spare_energy(seated, seats) if joints else 0.0
    _rescale_joints(s, joints, h)
    tracking = joints != 0 and choose_tracked(s, island)
    if tracking:
        track_contacts(s, island.first_contact, 0.0)
    overlap = prepare_points(s, batches, h)
    soft = softness(tuning.CONTACT_PHASE, tuning.CONTACT_DAMPING, h)
    firm = softness(tuning.STATIC_PHASE, tuning.CONTACT_DAMPING, h)
    jointed = softness(tuning.JOINT_PHASE * steady / substeps, tuning.JOINT_DAMPING, h)
    rigid = Softness(0.0, 1.0)
    if memory < 1.0:  # a spring that a blow has squeezed would throw the heavy body back
        soft = firm = rigid

    turning = header.dragged and is_turning(s, island)
    for substep in range(substeps):
        echo = substep > 0 and not joints and memory == 1.0 and not turning
        if turning:
            turn_velocities(s, island, h, True)
        _accelerate(seated, seats, h, echo)
        if not echo:
            warm_start_joints(s, joints, seats)
            warm_start_points(s, batches, memory)
        if turning:
            turn_velocities(s, island, h, False)
        solve_joints(s, joints, seats, h, jointed)
        solve_points(s, batches, h, soft, firm)
        for member in seated:
            seat = seats[member.seat]
            seat.shift += times(seat.velocity, h)
            seat.turned += seat.spin * h
        _aim_joints(s, joints, seats, (substep + 1) * h)
        if tracking:
            track_contacts(s, island.first_contact, (substep + 1) * h)
            aim_tracked_points(s, batches, (substep + 1) * h)
        solve_joints(s, joints, seats, h, rigid)
        relax_points(s, batches, (substep + 1) * h, h)

    if joints:
        shed_surplus(s, island, energy)
    shoving = overlap.unexplained > 0 and not has_stalled(s, island, overlap.total)
    if shoving:
        undo_overlap(s, island, batches, overlap)
    most = island.weight if memory < 1.0 else math.inf
    finish_points(s, batches, h, most, shoving)
    seats[0].velocity = seats[0].shift = seats[0].spin = seats[0].turned = 0.0  # after a runaway
    if header.forced:
        remove_lag(s, island, lag, variation)
    for member in seated:
        body = s.bodies[member.body]
        body.seat, body.substeps = 0, steady
        if body.supported or body.first_joint:
            offset = s.forcing[member.body].offset if header.forced else 0j
            _adopt(header, body, seats[member.seat], offset)
            body.lag = header.lag if variation == JUMP else 0.5 / substeps
            keep_covered(s, body)
    return True


@inline
def _seat_bodies(s: Space, island: Record) -> None:
    index, weight = island.first_body, 0.0
    for member in s.seated[: island.bodies]:
        body = s.bodies[index]
        member.body = index
        member.seat = body.seat = body.mover + 1
        seat = s.seats[body.seat]
        seat.velocity, seat.spin, seat.shift, seat.turned = (
            body.start_velocity,
            body.start_spin,
            0j,
            0.0,
        )
        seat.inverse_mass, seat.inverse_inertia = body.inverse_mass, body.inverse_inertia
        member.acceleration, member.spin_acceleration = body.acceleration, body.spin_acceleration
        member.first_velocity, member.first_spin = seat.velocity, seat.spin
        weight += length(body.acceleration) / body.inverse_mass
        index = body.next_in_island
    island.weight = weight


@inline
def _accelerate(seated: Array, seats: Array, h: float, echo: bool) -> None:
    """Add a substep's forces or, with `echo`, all that the last substep added.

    Without joints, that is the forces and the warm start in one, and saves a sweep.
    """
    for member in seated:
        seat = seats[member.seat]
        velocity, spin = seat.velocity, seat.spin
        if echo:
            seat.velocity += velocity - member.last_velocity
            seat.spin += spin - member.last_spin
        else:
            seat.velocity += times(member.acceleration, h)
            seat.spin += member.spin_acceleration * h
        member.last_velocity, member.last_spin = velocity, spin


@inline
def _aim_joints(s: Space, index: int, seats: Array, time: float) -> None:
    while index:
        aim_rows(s, index, seats, time, True)
        index = s.joints[index].next


@inline
def _rescale_joints(s: Space, index: int, h: float) -> None:
    """Warm starts are impulses per substep. The load is summed anew."""
    while index:
        joint = s.joints[index]
        for row in s.rows[rows_of(s, index)]:
            row.impulse *= h / joint.substep if joint.substep else 0.0
        joint.substep, joint.force, joint.torque, joint.struck = h, 0j, 0.0, False
        index = joint.next


@inline
def _adopt(header: Record, body: Record, seat: Record, offset: complex) -> None:
    """Make the solver's result the body's path. Its stored velocity will have `offset` added."""
    dt = header.dt
    body.velocity, body.spin, body.changed = seat.velocity, seat.spin, True
    gained, most = body.velocity + offset - body.start_velocity, times(body.acceleration, 1.5 * dt)
    # A gain beyond what the forces can give is a blow, and says nothing about the path's curve.
    curved = not body.first_joint and dot(gained, gained) <= dot(most, most)
    body.curve = times(gained, 1 / dt) if curved else 0j
    body.drift = times(seat.shift, 1 / dt) - times(body.curve, dt / 2)
    body.twirl = seat.turned / dt
