"""Sleep. Bodies that fell asleep together are on one ring, and wake together.

`slept_steps` starts at 1 for those that fall asleep, and at 0 for those that are put to sleep.
"""

from ....ecs.fields import Array
from ....kernels import helper, inline, kernel
from ...records import DYNAMIC, STATIC, Columns, Record, Space
from .. import tuning
from ..math2d import length, times


@helper
def wake(header: Record, bodies: Array, index: int) -> None:
    """Wake the body and all that fell asleep with it."""
    bodies[index].calm_time, bodies[index].spot_time, bodies[index].stalled = 0.0, 0.0, 0
    while bodies[index].asleep:
        body = bodies[index]
        body.asleep, body.calm_time = False, 0.0
        header.woken += 1
        index = body.next_asleep


@helper
def disturb(s: Space, index: int) -> None:
    """The user changed this body: wake it and its neighbours, and look at its pairs again."""
    header, body = s.header[0], s.bodies[index]
    body.active_step = header.step + 1
    wake(header, s.bodies, index)
    piece = body.first_piece
    while piece:
        link = s.pieces[piece].first_link
        while link:
            pair = s.pairs[link // 2]
            if pair.touching and not pair.is_sensor_pair:
                wake(header, s.bodies, pair.body_a + pair.body_b - index)
            link = s.links[link].next
        piece = s.pieces[piece].next
    wake_jointed(s, index)


@inline
def wake_jointed(s: Space, index: int) -> None:
    at = s.bodies[index].first_joint
    while at:
        joint = s.joints[at]
        wake(s.header[0], s.bodies, joint.body_a + joint.body_b - index)
        at = joint.next_a if joint.body_a == index else joint.next_b


@inline
def feels_a_new_force(body: Record) -> bool:
    """Whether a sleeper's net force differs from what it fell asleep under."""
    change = length(body.acceleration - body.resting_acceleration)
    change += abs(body.spin_acceleration - body.resting_spin_acceleration) * body.size
    usual = length(body.resting_acceleration) + abs(body.resting_spin_acceleration) * body.size
    body.slept_steps += 1
    if body.slept_steps > 2:
        return bool(change > tuning.ROUNDING * usual)
    # Stopping the body took away its last bit of drag, which is no reason to wake.
    body.resting_acceleration = body.acceleration
    body.resting_spin_acceleration = body.spin_acceleration
    is_new = change > tuning.SETTLED_FORCE * usual + tuning.STILL_SPEED * body.size
    return bool(is_new and body.slept_steps == 2)


@inline
def _speed(header: Record, body: Record) -> float:
    """In sizes per second. The path counts too, since undoing overlap gives no velocity."""
    pace = max(
        length(body.velocity),
        length(body.path_velocity + times(body.path_acceleration, header.dt / 2)),
    )
    spin = max(abs(body.spin), abs(body.path_spin))
    return float(pace / body.size + spin * (1 + body.reach / body.size))


@inline
def update_sleep(header: Record, bodies: Array, island: Record) -> None:
    """Put the island to sleep if it has been slow for a while, and is getting slower."""
    ready, still, speeds, earlier = True, True, 0.0, 0.0
    index, calm = island.first_body, 0
    while index:
        body = bodies[index]
        speed = _speed(header, body)
        if speed > tuning.CALM_SPEED or not (body.touched or body.first_joint):
            body.calm_time = 0.0
        else:
            if body.calm_time <= tuning.CALM_SECONDS / 2:
                body.calm_speed = speed
            body.calm_time += header.dt
        body.spot_time += header.dt
        if length(body.centre - body.spot) > body.size:
            body.spot, body.spot_time = body.centre, 0.0
        calm += speed <= tuning.CALM_SPEED
        ready &= body.calm_time >= tuning.CALM_SECONDS
        still &= speed <= tuning.STILL_SPEED
        speeds, earlier = speeds + speed, earlier + body.calm_speed
        index = body.next_in_island
    if not ready:
        if calm >= max(tuning.PILE, tuning.MOSTLY_CALM * island.bodies) and island.supports:
            _damp_rocking(header, bodies, island, tuning.OUTLIER * speeds / island.bodies)
        return
    still |= island.bodies >= tuning.PILE and speeds < tuning.JITTER * island.bodies
    index = island.first_body
    while index:
        body = bodies[index]
        body.calm_time = 0.0
        if still or speeds < tuning.SLOWING * earlier:
            body.asleep = body.changed = True
            body.velocity, body.spin, body.slept_steps = 0j, 0.0, 1
            body.resting_acceleration = body.acceleration
            body.resting_spin_acceleration = body.spin_acceleration
            body.next_asleep = body.next_in_island if body.next_in_island else island.first_body
        index = body.next_in_island


@helper
def _damp_rocking(header: Record, bodies: Array, island: Record, slowest: float) -> None:
    """Rolling loses nothing, so one body could rock on a pile for ever and keep it all awake."""
    index, braking = island.first_body, tuning.ROCKING_BRAKE * length(header.gravity) * header.dt
    while index:
        body, index = bodies[index], bodies[index].next_in_island
        push = length(body.acceleration - header.gravity) + abs(body.spin_acceleration) * body.size
        is_idle = push <= tuning.ROUNDING * length(header.gravity) and not body.first_joint
        is_loose = body.supported and body.friction and _speed(header, body) > slowest
        if is_idle and is_loose and body.spot_time > tuning.ROCKING_SECONDS:
            speed = length(body.velocity) + abs(body.spin) * body.size
            kept = (
                (1 - braking / speed) / (1 + tuning.ROCKING_DAMPING * header.dt)
                if speed > braking
                else 0.0
            )
            body.velocity, body.spin = times(body.velocity, kept), body.spin * kept


@kernel
def set_asleep(s: Space, columns: Columns, index: int, asleep: bool) -> None:
    """Wake a dynamic body, or stop it and all that are jointed to it."""
    if not asleep:
        wake(s.header[0], s.bodies, index)
    elif not s.bodies[index].asleep:
        _put_to_sleep(s, columns, index, index)
        own = index
        while True:  # the ring grows just ahead
            at = s.bodies[own].first_joint
            while at:
                joint = s.joints[at]
                other = joint.body_a + joint.body_b - own
                if s.bodies[other].kind == DYNAMIC and not s.bodies[other].asleep:
                    _put_to_sleep(s, columns, other, own)
                at = joint.next_a if joint.body_a == own else joint.next_b
            own = s.bodies[own].next_asleep
            if own == index:
                break


@helper
def _put_to_sleep(s: Space, columns: Columns, index: int, after: int) -> None:
    body = s.bodies[index]
    body.next_asleep, s.bodies[after].next_asleep = s.bodies[after].next_asleep, index
    body.asleep, body.slept_steps, body.active_step = True, 0, s.header[0].step + 1
    body.inverse_mass = columns.inverse[0, body.row]
    body.inverse_inertia = columns.inverse[2, body.row]
    body.velocity, body.spin = 0j, 0.0
    for lane in range(3):
        columns.velocity[lane, body.row] = 0.0


@helper
def rest_together(s: Space, pair: Record) -> bool:
    """If the game has just put one of the two to sleep, and the other is still, they rest so."""
    a, b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    is_new = b.slept_steps == 1 or (a.asleep and a.slept_steps == 1)
    if not (is_new and b.asleep and (a.asleep or a.kind == STATIC)):
        return False
    pair.touching = True
    one, two = a.next_asleep, b.next_asleep
    # Join their rings, unless they prove to be one.
    while a.asleep and one != pair.body_b and two != pair.body_a:
        if one == pair.body_a or two == pair.body_b:
            a.next_asleep, b.next_asleep = b.next_asleep, a.next_asleep
            break
        one, two = s.bodies[one].next_asleep, s.bodies[two].next_asleep
    return True
