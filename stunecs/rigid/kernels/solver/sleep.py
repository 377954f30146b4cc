"""Sleep. Bodies that fell asleep together are on one ring, and wake together.

`slept_steps` starts at 1 for those that fall asleep, and at 0 for those that are put to sleep.
"""

from ....kernels import helper, inline, kernel
from ...records import DYNAMIC, STATIC, Body, Columns, Pair, Pool, Space
from .. import tuning
from ..collision.narrow_phase import lasting_force
from ..math2d import length
from ..paths import path_velocity_at, redirect


@helper
def wake(bodies: Pool[Body], index: int) -> None:
    """Wake the body and all that fell asleep with it. In a step, they are an island at rest."""
    bodies[index].calm_time = 0.0
    while bodies[index].asleep:
        body = bodies[index]
        body.asleep, body.calm_time, body.solved, body.changed = False, 0.0, True, True
        body.velocity, body.gain, body.spin, body.spin_gain = 0j, 0j, 0.0, 0.0
        index = body.next_in_island = body.next_asleep


@helper
def disturb(s: Space, index: int) -> None:
    """The user changed this body: wake it and its neighbours, and look at its pairs again."""
    header, body = s.header[0], s.bodies[index]
    body.active_step, body.restraint = header.step + 1, 0.0
    wake(s.bodies, index)
    piece = body.first_piece
    while piece:
        link = s.pieces[piece].first_link
        while link:
            pair = s.pairs[link // 2]
            if pair.touching and not pair.is_sensor_pair:
                wake(s.bodies, pair.body_a + pair.body_b - index)
            link = s.links[link].next
        piece = s.pieces[piece].next
    wake_jointed(s, index)


@inline
def wake_jointed(s: Space, index: int) -> None:
    at = s.bodies[index].first_joint
    while at:
        joint = s.joints[at]
        wake(s.bodies, joint.body_a + joint.body_b - index)
        at = joint.next_a if joint.body_a == index else joint.next_b


@inline
def _is_force_new(body: Body, share: float, least: float) -> bool:
    change = length(body.acceleration - body.resting_acceleration)
    change += abs(body.spin_acceleration - body.resting_spin_acceleration) * body.size
    usual = length(body.resting_acceleration) + abs(body.resting_spin_acceleration) * body.size
    return change > share * usual + least * body.size


@inline
def remember_force(body: Body) -> None:
    body.resting_acceleration = body.acceleration
    body.resting_spin_acceleration = body.spin_acceleration


@inline
def feels_a_new_force(body: Body) -> bool:
    """Whether a sleeper's net force differs from what it fell asleep under."""
    body.slept_steps += 1
    if body.slept_steps > 2:
        return _is_force_new(body, tuning.ROUNDING, 0.0)
    # Stopping the body took away its last bit of drag, which is no reason to wake.
    is_new = _is_force_new(body, tuning.SETTLED_FORCE, tuning.TOUCHING)
    remember_force(body)
    return is_new and body.slept_steps == 2


@inline
def _speed(body: Body, velocity: complex, spin: float) -> float:
    """In sizes a second."""
    return (length(velocity) + abs(spin) * (body.size + body.reach)) / body.size


@inline
def _is_calm(body: Body, speed: float) -> bool:
    return speed <= (tuning.CALM_SPEED if body.soft else tuning.STILL_SPEED)


@inline
def note_calm(body: Body, dt: float) -> None:
    """Time how long it has been slow. The path counts too, as undoing overlap gives no velocity."""
    speed = _speed(body, body.velocity, body.spin)
    if _is_calm(body, speed):
        speed = max(speed, _speed(body, path_velocity_at(body, dt), body.path_spin))
    if not (_is_calm(body, speed) and (body.touched or body.supported)):
        body.calm_time = 0.0
        return
    if body.calm_time <= tuning.CALM_SECONDS / 2:
        body.calm_speed = speed
    body.calm_time += dt
    remember_force(body)


@helper
def fall_asleep(s: Space) -> bool:
    """Put the island to sleep if it has been slow for a while, and is still or getting slower."""
    members, speeds, earlier = s.members[1 : s.island[0].bodies + 1], 0.0, 0.0
    for member in members:
        body = s.bodies[member.body]
        if body.kind != DYNAMIC:
            if body.travel:
                return False
            continue
        speed = _speed(body, body.start_velocity, body.start_spin)
        if body.calm_time < tuning.CALM_SECONDS or not _is_calm(body, speed):
            return False
        if _is_force_new(body, tuning.SETTLED_FORCE, tuning.TOUCHING):
            return False
        speeds, earlier = speeds + speed, earlier + body.calm_speed
    sleeps = speeds <= max(tuning.SLOWING * earlier, tuning.STILL_SPEED * len(members))
    first = last = 0
    for member in members:
        body = s.bodies[member.body]
        body.calm_time = 0.0
        if sleeps and body.kind == DYNAMIC:
            redirect(body, 0.0, 0j, 0j, 0.0)
            body.asleep, body.velocity, body.spin, body.slept_steps = True, 0j, 0.0, 1
            body.next_asleep, last, first = last, member.body, first or member.body
            remember_force(body)
    if not sleeps:
        return False
    s.bodies[first].next_asleep = last
    for contact in s.contacts[: s.island[0].contacts]:  # they go on bearing what they bore
        pair, dt = s.pairs[contact.item], s.header[0].dt
        pair.impulse = lasting_force(s, contact.item) * dt
        pair.friction_impulse = pair.friction_force * dt
    return True


@kernel
def set_asleep(s: Space, columns: Columns, index: int, asleep: bool) -> None:
    """Wake a dynamic body, or stop it and all that are jointed to it."""
    if not asleep:
        wake(s.bodies, index)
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
def rest_together(s: Space, pair: Pair) -> bool:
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
