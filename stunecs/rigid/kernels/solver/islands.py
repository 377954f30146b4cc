"""Islands: the bodies that contacts and joints connect. They fall asleep and wake together."""

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, Record, Space
from .. import tuning
from ..math2d import length, times


@inline
def _root(sets: Array, state: int) -> int:
    """Two hops nearly always get there, so they are taken without asking."""
    root: int = sets[sets[state].parent].parent
    while sets[root].parent != root:
        sets[root].parent = root = sets[sets[root].parent].parent
    sets[state].parent = root
    return root


@inline
def _unite(sets: Array, a: int, b: int) -> None:
    a, b = _root(sets, a), _root(sets, b)
    sets[max(a, b)].parent = min(a, b)


@inline
def _is_awake(body: Record) -> bool:
    return bool(body.kind == DYNAMIC and not body.asleep)


@helper
def build_islands(s: Space) -> bool:
    """Union-find. An island has the lowest index of its bodies. Returns whether any is real."""
    header, bodies, sets, real = s.header[0], s.bodies, s.sets, False
    for state in range(1, header.movers + 1):
        island = s.islands[state]
        sets[state].parent = state
        island.first_body = island.first_joint = 0
        island.bodies = island.points = island.joints = island.supports = 0
        island.first_contact, island.real, island.solved = -1, False, False
    for contact in s.contacts[: header.contacts]:
        if contact.a and contact.points:
            _unite(sets, contact.a, contact.b)
    for joint in s.joints[1 : header.joints_used + 1]:
        a, b = bodies[joint.body_a], bodies[joint.body_b]
        joint.step = header.step if joint.kind and (_is_awake(a) or _is_awake(b)) else 0
        if joint.step and a.kind == DYNAMIC and b.kind == DYNAMIC:
            _unite(sets, a.mover + 1, b.mover + 1)
    for node in sets[1 : header.movers + 1]:  # a parent comes before its children
        node.parent = sets[node.parent].parent

    # Backwards, since each goes to the front of its list.
    for state in range(header.movers, 0, -1):
        index = s.movers[state - 1]
        if _is_awake(bodies[index]):
            island = s.islands[sets[state].parent]
            bodies[index].next_in_island, island.first_body = island.first_body, index
            island.bodies += 1
    for index in range(header.contacts - 1, -1, -1):
        contact = s.contacts[index]
        if contact.points:
            island = s.islands[sets[contact.b].parent]
            contact.next, island.first_contact = island.first_contact, index
            island.points += contact.points
            island.real |= contact.real
            real |= contact.real
            island.supports += contact.real & (contact.a == 0)
    for index in range(header.joints_used, 0, -1):
        joint = s.joints[index]
        if joint.step:
            a, b = bodies[joint.body_a], bodies[joint.body_b]
            island = s.islands[sets[(b if b.kind == DYNAMIC else a).mover + 1].parent]
            joint.next, island.first_joint = island.first_joint, index
            island.joints += 1
            island.real = real = True
            island.supports += a.kind != b.kind
    return real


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
    if body.slept_steps > 1:
        return bool(change > tuning.ROUNDING * usual)
    # Stopping the body took away its last bit of drag, which is no reason to wake.
    body.resting_acceleration = body.acceleration
    body.resting_spin_acceleration = body.spin_acceleration
    return bool(change > tuning.SETTLED_FORCE * usual + tuning.STILL_SPEED * body.size)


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
            body.velocity, body.spin, body.slept_steps = 0j, 0.0, 0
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
