"""Replays each island's step in substeps, as Box2D's Soft Step solver does.

Each substep integrates velocities, warm starts, solves, integrates positions and relaxes.
"""

import math

from ....ecs.fields import Array
from ....kernels import inline, kernel
from ...records import Record, Space
from .. import tuning
from ..children import carry_all, is_on_a_carried_body
from ..collision.broad_phase import update_bounds
from ..collision.contact_prediction import choose_tracked, track_contacts
from ..math2d import dot, length, times
from .constraint_graph import colour_contacts, colour_joints
from .contact_solver import (
    finish_points,
    prepare_points,
    prepare_tracked_points,
    relax_points,
    solve_points,
    warm_start_points,
)
from .energy_clamp import clamp_energy, energy_less_work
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
from .islands import batches_of, is_linkage, is_taut
from .joint_rows import load_joints, prepare_rows, store_joints
from .joint_solver import (
    Softness,
    relax_joints,
    scale_to_substep,
    softness,
    solve_joints,
    warm_start_joints,
)
from .position_correction import correct_positions, has_stalled
from .substeps import choose_substeps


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
    header, states, joints = s.header[0], s.states, island.first_joint
    count = colour_contacts(s, island.first_contact)
    header.joint_batches_wanted = end = colour_joints(s, joints, header.joint_batches)
    if count < 0 or end > len(s.joint_batches):
        return False
    island.first_batch, island.end_batch, header.joint_batches = header.joint_batches, end, end
    joint_batches = s.joint_batches[batches_of(island)]
    batches, members = s.batches[:count], s.members[: island.bodies]
    _load_states(s, island)
    variation = variation_of(s, island) if header.forced else CONSTANT
    load_joints(s, joint_batches, True)
    for batch in joint_batches:
        prepare_rows(s, batch, 0.0, True)
    substeps, steady, warm_share = choose_substeps(s, island)
    h = header.dt / substeps
    lag = header.lag - 0.5 / substeps  # substeps are semi-implicit, so they lag by half of one
    if variation == SMOOTH:
        add_lag(s, island, lag)
    energy = energy_less_work(members, states) if joints else 0.0
    scale_to_substep(s, joint_batches, h)
    tracking = island.taut and is_linkage(island) and choose_tracked(s, island)
    if tracking:
        track_contacts(s, island.first_contact, 0.0)
    overlap = prepare_points(s, batches, h)
    soft = softness(tuning.CONTACT_PHASE, tuning.CONTACT_DAMPING, h)
    static = softness(tuning.STATIC_PHASE, tuning.CONTACT_DAMPING, h)
    jointed = softness(tuning.JOINT_PHASE * steady / substeps, tuning.JOINT_DAMPING, h)
    if warm_share < 1.0:  # a spring that a shock has squeezed would throw the heavy body back
        soft = static = Softness(0.0, 1.0)

    turning = header.dragged and is_turning(s, island)
    for substep in range(substeps):
        repeat = substep > 0 and not joints and warm_share == 1.0 and not turning
        if turning:
            turn_velocities(s, island, h, True)
        _accelerate(members, states, h, repeat)
        if not repeat:
            warm_start_joints(s, joint_batches)
            warm_start_points(s, batches, warm_share)
        if turning:
            turn_velocities(s, island, h, False)
        solve_joints(s, joint_batches, h, jointed)
        solve_points(s, batches, h, soft, static)
        for member in members:
            state = states[member.state]
            state.delta_position += times(state.velocity, h)
            state.delta_angle += state.spin * h
        if tracking:
            track_contacts(s, island.first_contact, (substep + 1) * h)
            prepare_tracked_points(s, batches, (substep + 1) * h)
        relax_joints(s, joint_batches, (substep + 1) * h, h)
        relax_points(s, batches, (substep + 1) * h, h)

    if joints:
        store_joints(s, joint_batches, h)
        clamp_energy(s, island, energy)
    correcting = overlap.unexplained > 0 and not has_stalled(s, island, overlap.total)
    if correcting:
        correct_positions(s, island, batches, overlap)
    most = island.weight if warm_share < 1.0 else math.inf
    finish_points(s, batches, h, most, correcting)
    ground = states[0]  # a runaway may have left it not finite
    ground.velocity = ground.delta_position = ground.spin = ground.delta_angle = 0.0
    if header.forced:
        remove_lag(s, island, lag, variation)
    for member in members:
        body = s.bodies[member.body]
        body.state, body.substeps = 0, steady
        if island.bodies >= tuning.CROWD:
            body.crowded = tuning.CROWD_STEPS
        if body.supported or body.first_joint:
            offset = s.forcing[member.body].offset if header.forced else 0j
            _write_back(header, body, states[member.state], offset)
            body.lag = header.lag if variation == JUMP else 0.5 / substeps
            update_bounds(s, body)
    return True


@inline
def _load_states(s: Space, island: Record) -> None:
    index, weight = island.first_body, 0.0
    for member in s.members[: island.bodies]:
        body = s.bodies[index]
        member.body = index
        member.state = body.state = body.mover + 1
        state = s.states[body.state]
        state.velocity, state.spin = body.start_velocity, body.start_spin
        state.delta_position, state.delta_angle = 0j, 0.0
        state.inverse_mass, state.inverse_inertia = body.inverse_mass, body.inverse_inertia
        member.acceleration, member.spin_acceleration = body.acceleration, body.spin_acceleration
        member.first_velocity, member.first_spin = state.velocity, state.spin
        weight += length(body.acceleration) / body.inverse_mass
        index = body.next_in_island
    island.weight = weight
    island.taut = is_taut(island)


@inline
def _accelerate(members: Array, states: Array, h: float, repeat: bool) -> None:
    """Add a substep's forces or, with `repeat`, all that the last substep added.

    Without joints, that is the forces and the warm start in one, and saves an iteration.
    """
    for member in members:
        state = states[member.state]
        velocity, spin = state.velocity, state.spin
        if repeat:
            state.velocity += velocity - member.last_velocity
            state.spin += spin - member.last_spin
        else:
            state.velocity += times(member.acceleration, h)
            state.spin += member.spin_acceleration * h
        member.last_velocity, member.last_spin = velocity, spin


@inline
def _write_back(header: Record, body: Record, state: Record, offset: complex) -> None:
    """Make the solver's result the body's path. Its stored velocity will have `offset` added."""
    dt = header.dt
    body.velocity, body.spin, body.changed = state.velocity, state.spin, True
    gained, most = body.velocity + offset - body.start_velocity, times(body.acceleration, 1.5 * dt)
    # A gain beyond what the forces can give is a shock, and does not curve the path.
    curved = not body.first_joint and dot(gained, gained) <= dot(most, most)
    body.path_acceleration = times(gained, 1 / dt) if curved else 0j
    body.path_velocity = times(state.delta_position, 1 / dt) - times(body.path_acceleration, dt / 2)
    body.path_spin = state.delta_angle / dt
