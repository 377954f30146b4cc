"""How characters move. Vectors are in a character's frame: real is right, and imaginary is up."""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline, kernel
from ...records import DYNAMIC, HELD_UP, SHIFTED, Characters, Space, Walker
from ...records.queries import HAS_ROOM
from .. import tuning
from ..math2d import clamp, dot, left_of, length, times, unit
from .probes import (
    UP,
    Touch,
    entity_of,
    feel,
    ground_within,
    is_corner,
    is_footing,
    is_gentle,
    is_snagged,
    is_step,
    local,
    nothing,
    sweep,
    touches,
    velocity_of,
)
from .surroundings import has_room, lift_of_joints, wall_and_ceiling

_HANGING = 1e-3  # of its weight: joints that bear more are holding it up, not being carried
_PUMPING = 0.25  # of gravity: how hard it can swing itself while it hangs


@kernel
def move_characters(
    s: Space, c: Characters, rows: Array, point: int, gravity: complex, dt: float, lag: float,
    steering: bool,
) -> int:  # fmt: skip
    """Steer them before the physics, or settle them after it. `point` is a bare point's corner.

    Each row's `changes` say what else was written. Returns those of all the rows together.
    """
    me, changes = s.walker[0], 0
    me.point, me.dt, me.lag = point, dt, lag
    for row in rows:
        _load(s, c, row, gravity)
        ground = _steer(s, c) if steering else _settle(s, c)
        _report(s, c.ground, c.ground_normal, ground)
        if not steering:
            move = complex(c.move[0, row], c.move[1, row])
            wall, ceiling = wall_and_ceiling(s, ground, move, not gravity)
            _report(s, c.wall, c.wall_normal, wall)
            _report(s, c.ceiling, c.ceiling_normal, ceiling)
        elif c.standing[1, row] and has_room(s, c):
            c.changes[row] |= HAS_ROOM
        _write(c.last_velocity, me, me.velocity)
        _write(c.velocity, me, me.velocity)
        changes |= c.changes[row]
    return changes


@inline
def _read(lanes: Array, me: Walker) -> complex:
    return local(me, complex(lanes[0, me.row], lanes[1, me.row]))


@inline
def _write(lanes: Array, me: Walker, vector: complex) -> None:
    vector *= me.right
    lanes[0, me.row], lanes[1, me.row] = vector.real + 0.0, vector.imag + 0.0  # no -0.0


@inline
def _report(s: Space, entities: Array, normals: Array, touch: Touch) -> None:
    entities[s.walker[0].row] = entity_of(s, touch.piece) if touch.piece else 0
    _write(normals, s.walker[0], touch.normal)


@inline
def _load(s: Space, c: Characters, row: int, gravity: complex) -> None:
    me = s.walker[0]
    me.row, me.body, me.contacts, me.walled, c.changes[row] = row, c.slot[row], 0, False, 0
    pull = times(gravity, c.gravitational_mass[row] / c.mass[row])
    down = pull if pull else gravity
    me.right = times(left_of(down), 1 / length(down)) if down else 1 + 0j
    me.gravity, me.slope, me.step_height = length(pull), unit(c.max_slope[row]), c.step_height[row]
    me.position, me.velocity = _read(c.pose, me), _read(c.velocity, me)
    me.last_velocity, me.was_on_ground = _read(c.last_velocity, me), c.ground[row] != 0
    feel(s)


@inline
def _steer(s: Space, c: Characters) -> Touch:
    me, row = s.walker[0], s.walker[0].row
    c.jumped[row], ground = False, _find_ground(s, c, False)
    if me.gravity:
        carried = velocity_of(s, c, ground) if ground.piece else 0j
        _walk(s, c, ground.piece != 0, carried.real)
        if _jump(me, c, ground.piece != 0, carried.imag):
            ground = nothing()
        elif ground.piece:
            _follow(s, c, ground, carried)
    else:
        _glide(me, c)
    c.jump_was_down[row] = c.jump[row]
    c.coast[row] = c.coast[row] - me.dt if c.coast[row] > me.dt * (1 + tuning.LEVEL) else 0.0
    return ground


@inline
def _settle(s: Space, c: Characters) -> Touch:
    me, deflected = s.walker[0], False
    for contact in s.footholds[: me.contacts]:
        deflected |= contact.pushed and contact.normal.imag > tuning.SHEER
    ground = _find_ground(s, c, deflected)
    # Without friction, landing on a slope turns the fall into a slide.
    slid = ground.normal.real != 0.0 and not (me.was_on_ground or me.walled)
    if ground.piece and (slid or is_snagged(s, ground)):
        me.velocity -= times(_along(ground.normal), me.velocity.real - me.last_velocity.real)
    gained = abs(me.velocity.real) - abs(me.last_velocity.real)
    if not (ground.piece or deflected) and gained > c.air_acceleration[me.row] * me.dt:
        c.thrown[me.row] = True  # by a blow, or by a force that its legs cannot undo
    c.air_time[me.row] = 0.0 if ground.piece or not me.gravity else c.air_time[me.row] + me.dt
    return ground


@helper
def _find_ground(s: Space, c: Characters, deflected: bool) -> Touch:
    """`deflected` says that any upward speed it has gained came from running over things."""
    me = s.walker[0]
    if not me.gravity:
        return nothing()
    last, reach, tick = me.last_velocity, me.skin, me.gravity * me.dt
    if me.was_on_ground:
        run = abs(last.real - c.carried_speed[me.row]) * me.slope.imag / me.slope.real
        reach += me.step_height + (run + max(last.imag, 0.0)) * me.dt
    ground = ground_within(s, reach)
    if not ground.piece:
        return ground
    leaving = dot(me.velocity - velocity_of(s, c, ground), ground.normal)
    if not me.was_on_ground:
        has_arrived = ground.distance < 0.1 * me.skin or touches(s, ground.piece)
        stays = leaving <= (tuning.REBOUND if deflected else tuning.LIFT_OFF) * tick
        return ground if has_arrived and stays else nothing()
    if not deflected and min(leaving, (me.velocity - last).imag) > tuning.LIFT_OFF * tick:
        return nothing()  # thrown, by a force or by the game
    if ground.distance > me.skin * (0.1 + me.walled):
        _shift(me, c, times(UP, -ground.distance))
    return ground


@inline
def _shift(me: Walker, c: Characters, offset: complex) -> None:
    me.position += offset
    _write(c.pose, me, me.position)
    c.changes[me.row] |= SHIFTED


@inline
def _glide(me: Walker, c: Characters) -> None:
    row, move = me.row, _read(c.move, me)
    change = times(move, c.speed[row] / max(length(move), 1.0)) - me.velocity
    if change and not c.coast[row]:
        me.velocity += times(change, min(c.acceleration[row] * me.dt / length(change), 1.0))
    c.thrown[row], c.hanging[row] = c.coast[row] > 0.0, False
    c.carried_speed[row] = c.coyote_left[row] = c.buffer_left[row] = 0.0
    c.rising[row] = False


@inline
def _walk(s: Space, c: Characters, on_ground: bool, ground_speed: float) -> None:
    me, row = s.walker[0], s.walker[0].row
    speed, wanted = me.velocity.real, clamp(c.move[0, row], -1.0, 1.0) * c.speed[row]
    if on_ground:
        # Feet do not slip, so a change in the ground's speed is taken over at once.
        taken_over = speed + ground_speed - c.carried_speed[row]
        speed = clamp(wanted + ground_speed, min(speed, taken_over), max(speed, taken_over))
        c.carried_speed[row] = ground_speed
    most = (c.acceleration[row] if on_ground else c.air_acceleration[row]) * me.dt
    own_speed = speed - c.carried_speed[row]
    change = clamp(wanted - own_speed, -most, most)
    hangs = not on_ground and lift_of_joints(s) > _HANGING * c.mass[row] * me.gravity
    if _keeps_momentum(me, c, on_ground, hangs, wanted, own_speed) and change * wanted <= 0.0:
        change = 0.0  # it slows down only if it is steered the other way
    if hangs:
        change = clamp(change, -_PUMPING * me.gravity * me.dt, _PUMPING * me.gravity * me.dt)
    if c.coast[row]:
        change = 0.0
    for contact in s.footholds[: me.contacts]:
        is_steep = contact.wall and contact.normal.imag > tuning.SHEER
        if is_steep and not on_ground and contact.normal.real * change < 0.0:
            change = 0.0  # pressing on it would wedge the character upwards
    me.velocity = complex(speed + change, me.velocity.imag)


@inline
def _keeps_momentum(
    me: Walker, c: Characters, on_ground: bool, hangs: bool, wanted: float, own_speed: float
) -> bool:
    """Whether it is in the air with a speed that its legs did not give it.

    That lasts until it is no faster than it walks, and either stands or is steered.
    """
    row = me.row
    is_pushed = abs(me.velocity.real - me.last_velocity.real) > c.air_acceleration[row] * me.dt
    swings = hangs and c.hanging[row]  # a load that it carries can tug it upwards for one step
    if is_pushed or swings or c.coast[row]:
        c.thrown[row] = True
    elif (on_ground or wanted) and abs(own_speed) <= c.speed[row]:
        c.thrown[row] = False
    c.hanging[row] = hangs
    return bool(hangs or (c.thrown[row] and not on_ground))


@inline
def _jump(me: Walker, c: Characters, on_ground: bool, ground_rise: float) -> bool:
    """Take off if it may, cut a jump short, and run down the two periods of grace."""
    row, rise = me.row, me.velocity.imag
    if on_ground:
        c.coyote_left[row] = c.coyote_time[row] + tuning.ROUNDING
    elif rise - me.last_velocity.imag > me.gravity * me.dt:  # something else has thrown it
        c.coyote_left[row], c.rising[row] = 0.0, False
    if c.jump[row] and not c.jump_was_down[row]:
        c.buffer_left[row] = c.jump_buffer[row] + tuning.ROUNDING
    if c.buffer_left[row] > 0.0 and c.coyote_left[row] > 0.0 and c.jump_height[row]:
        rise = math.sqrt(2 * me.gravity * c.jump_height[row]) + me.lag * me.gravity * me.dt
        rise += max(ground_rise, 0.0)
        c.buffer_left[row] = c.coyote_left[row] = 0.0
        c.jumped[row] = c.rising[row] = True
    elif c.rising[row] and (on_ground or rise <= 0.0 or not c.jump[row]):
        rise, c.rising[row] = min(rise, rise * c.jump_cut[row]), False
    c.coyote_left[row] = max(c.coyote_left[row] - me.dt, 0.0)
    c.buffer_left[row] = max(c.buffer_left[row] - me.dt, 0.0)
    me.velocity = complex(me.velocity.real, rise)
    return bool(c.jumped[row])


@inline
def _follow(s: Space, c: Characters, ground: Touch, carried: complex) -> None:
    """Aim along the ground, and up whatever lies ahead that it can climb."""
    me, ahead = s.walker[0], nothing()
    face = ground.face if is_gentle(me, ground.face) else ground.normal
    travel = times(_along(face), (me.velocity - carried).real * me.dt)
    # The ground bears the weight across it, and the legs bear the rest.
    borne = times(ground.normal, ground.normal.imag)
    if length(travel):
        ahead = sweep(s, me.lift, travel + times(travel, me.skin / length(travel)))
    if not ahead.piece or _runs_onto(me, ground, ahead, travel.real):
        if ahead.piece:
            clear = times(travel, min(ahead.distance / length(travel), 1.0))
            travel = clear + times(_along(ahead.normal), (travel - clear).real)
        if travel and is_snagged(s, ground):
            _shift(me, c, me.lift)
            borne = 0j
    else:
        top = _step_up(s, ground, ahead, travel.real)
        if top:
            travel, borne = complex(travel.real), 0j
            _shift(me, c, times(UP, top.imag) if is_corner(ground) else top - travel)
        elif ahead.normal.imag > tuning.SHEER and not _gives_way(s, ahead):
            travel = _stop_at(me, ahead, travel)
    me.velocity = carried + times(travel, 1 / me.dt)
    if borne != UP:
        _write(c.force, me, _read(c.force, me) + times(UP - borne, c.mass[me.row] * me.gravity))
        c.changes[me.row] |= HELD_UP


@inline
def _gives_way(s: Space, touch: Touch) -> bool:
    return bool(s.bodies[s.pieces[touch.piece].body].kind == DYNAMIC)


@inline
def _runs_onto(me: Walker, ground: Touch, ahead: Touch, run: float) -> bool:
    """Whether it is a gentle slope or a low crest, behind which a step up finds no floor."""
    falls_away = max(ahead.face.real * run, ahead.normal.real * run) > tuning.SHEER * abs(run)
    is_low = (ahead.point - ground.point).imag <= me.step_height
    return is_gentle(me, ahead.normal) and (not is_corner(ahead) or (falls_away and is_low))


@inline
def _stop_at(me: Walker, slope: Touch, travel: complex) -> complex:
    """The travel that just reaches a slope, up which its speed would otherwise carry it."""
    way = times(travel, 1 / length(travel))
    room = slope.distance + dot(me.lift, slope.normal) / dot(way, slope.normal)
    if is_gentle(me, slope.normal):  # a corner that it would stand on, once it leans on it
        room -= me.skin
    else:  # enough to count as touching, and too little to beat gravity
        room += 0.05 * me.gravity * (me.dt * me.dt)
    return times(way, clamp(room, 0.0, length(travel)))


@inline
def _step_up(s: Space, ground: Touch, ahead: Touch, run: float) -> complex:
    """Feel up, forward and down for a place on top of what is ahead. Gives the way there, or 0."""
    me, skin = s.walker[0], s.walker[0].skin
    height = me.step_height + 0.1 * skin
    ceiling = sweep(s, complex(-math.copysign(skin, run)), times(UP, height))
    if ceiling.piece:
        height = ceiling.distance - 0.1 * skin
    run = math.copysign(max(abs(run), ahead.distance + skin), run)  # well onto it
    if height <= 0.0 or sweep(s, times(UP, height), complex(run)).piece:
        return 0j
    top = sweep(s, complex(run, height), times(UP, -(height + skin)))
    is_low = (top.point - ground.point).imag <= me.step_height
    # A round shape would roll over a corner that is too high.
    if not is_footing(s, top) or (is_corner(top) and not (is_low or is_step(s, top))):
        return 0j
    return complex(run, height - top.distance + 0.05 * skin)


@inline
def _along(normal: complex) -> complex:
    """The way along a surface that goes one metre to the right."""
    return complex(1.0, -normal.real / normal.imag)
