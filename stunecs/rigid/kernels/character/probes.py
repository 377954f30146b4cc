"""What a character feels around it.

Vectors are in the character's own frame, where gravity points along -1j. The one that is being
moved is `s.walker[0]`.
"""

import math
from typing import NamedTuple

from ....kernels import helper, inline
from ...records import STATIC, Characters, Foothold, Piece, Space, Walker
from .. import tuning
from ..collision.manifold import bounds, collide
from ..collision.queries import cast_piece, start_cast
from ..math2d import dot, highest, left_of, length, lowest, times
from ..paths import Pose, pose_at

UP = 1j


class Touch(NamedTuple):
    """A place where the character meets a piece, or would after moving by `distance`."""

    piece: int
    """0 if it meets nothing."""
    point: complex
    normal: complex
    """Out of the piece, towards the character."""
    distance: float
    face: complex
    """The normal of the surface just beyond the point. On a corner it differs from `normal`."""


@inline
def nothing() -> Touch:
    return Touch(0, 0j, 0j, 0.0, 0j)


@inline
def is_corner(touch: Touch) -> bool:
    return dot(touch.face, touch.normal) < tuning.SAME_FACE


@inline
def local(me: Walker, vector: complex) -> complex:
    return complex(vector * me.right.conjugate())


@inline
def is_gentle(me: Walker, normal: complex) -> bool:
    return bool(normal.imag >= me.slope.real - tuning.LEVEL)


@inline
def entity_of(s: Space, piece: int) -> int:
    return int(s.bodies[s.pieces[piece].body].entity)


@helper
def feel(s: Space) -> None:
    """Measure its shape, and list the solid things that it touched in the last solve."""
    me = s.walker[0]
    low, high = complex(math.inf, math.inf), complex(-math.inf, -math.inf)
    piece, me.solid = s.bodies[me.body].first_piece, 0
    s.bodies[me.body].walks |= me.body != 0 and me.gravity != 0.0
    while piece:
        if not s.materials[piece].sensor:
            corners = bounds(s.corners, s.pieces[piece], (0j, 1 + 0j))
            low, high, me.solid = lowest(low, corners[0]), highest(high, corners[1]), piece
            link = s.pieces[piece].first_link
            while link:
                _list_contact(s, link)
                link = s.links[link].next
        piece = s.pieces[piece].next
    me.skin = tuning.SKIN * min((high - low).real, (high - low).imag) if me.solid else 0.0
    me.lift = times(UP, 0.1 * me.skin)
    for contact in s.footholds[: me.contacts]:
        contact.wall = not (
            is_gentle(me, contact.normal)
            or (me.gravity != 0.0 and is_step(s, _touch_of(s, contact)))
        )
        me.walled |= contact.wall


@inline
def _list_contact(s: Space, link: int) -> None:
    """In order of entity."""
    me, pair, other = s.walker[0], s.pairs[link // 2], s.links[link].other
    if not pair.touching or s.materials[other].sensor or me.contacts == len(s.footholds):
        return
    place, me.contacts = me.contacts, me.contacts + 1
    while place and entity_of(s, s.footholds[place - 1].piece) > entity_of(s, other):
        s.footholds[place], place = s.footholds[place - 1], place - 1
    contact = s.footholds[place]
    contact.piece, contact.point, contact.pushed = other, local(me, pair.point), pair.impulse > 0
    contact.normal = local(me, pair.normal if link % 2 else -pair.normal)


@inline
def _touch_of(s: Space, contact: Foothold) -> Touch:
    return _with_face(s, contact.piece, contact.point, contact.normal, 0.0)


@helper
def touches(s: Space, piece: int) -> bool:
    """Whether it is in contact with that piece's body."""
    found = False
    for contact in s.footholds[: s.walker[0].contacts]:
        found |= s.pieces[contact.piece].body == s.pieces[piece].body
    return found


@helper
def _cast(s: Space, start: complex, travel: complex, is_ray: bool) -> Touch:
    me, probe = s.walker[0], s.probe[0]
    body = s.bodies[me.body]
    probe.origin, probe.turn, probe.sensors = start * me.right, body.turn, False
    probe.ignored, probe.group = body.entity, body.group
    start_cast(probe, travel * me.right)
    piece = me.solid if is_ray else body.first_piece
    while piece:
        own = s.materials[piece]
        if not own.sensor:
            probe.mask, probe.layer = own.mask, own.layer
            cast_piece(s, me.point if is_ray else s.pieces[piece].first, s.findings[:0])
        piece = 0 if is_ray else s.pieces[piece].next
    if not probe.entity:
        return nothing()
    point, normal = local(me, probe.point), local(me, probe.normal)
    return Touch(int(probe.piece), point, normal, length(travel) * probe.fraction, normal)


@helper
def _with_face(s: Space, piece: int, point: complex, normal: complex, distance: float) -> Touch:
    skin, face = s.walker[0].skin, normal
    if abs(normal.real) > tuning.SHEER and normal.imag > tuning.SHEER:
        beyond = point - math.copysign(skin / 2, normal.real)
        top = _cast(s, beyond + times(UP, 2 * skin), times(UP, -4 * skin), True)
        face = top.normal if top.piece else face
    return Touch(piece, point, normal, distance, face)


@helper
def sweep(s: Space, offset: complex, travel: complex) -> Touch:
    """What the character would run into, starting `offset` from where it is."""
    hit = _cast(s, s.walker[0].position + offset, travel, False)
    return _with_face(s, hit.piece, hit.point, hit.normal, hit.distance)


@helper
def is_step(s: Space, touch: Touch) -> bool:
    """Whether this is the edge of a gentle surface, with a floor not far below."""
    me = s.walker[0]
    if not (is_corner(touch) and is_gentle(me, touch.face)):
        return False
    before = touch.point + math.copysign(me.skin / 2, touch.normal.real)
    floor = _cast(s, before, times(UP, -me.step_height) - times(me.lift, 2.0), True)
    return floor.piece != 0 and is_gentle(me, floor.normal)


@inline
def is_footing(s: Space, touch: Touch) -> bool:
    return touch.piece != 0 and (is_gentle(s.walker[0], touch.normal) or is_step(s, touch))


@helper
def is_snagged(s: Space, ground: Touch) -> bool:
    """Whether all that holds it back is a vertex in the ground, at the level of its sole."""
    held, low = False, True
    for contact in s.footholds[: s.walker[0].contacts]:
        if contact.wall and contact.pushed:
            is_low = dot(contact.point - ground.point, ground.normal) < s.walker[0].skin
            held, low = True, low and is_low and contact.normal.imag < tuning.SHEER
    return held and low


@helper
def ground_within(s: Space, reach: float) -> Touch:
    """What it stands on, or would stand on within `reach` below."""
    me, below = s.walker[0], _below(s, reach)
    if below.piece and (not is_corner(below) or abs(below.distance) >= me.skin):
        return below
    for contact in s.footholds[: me.contacts]:
        if contact.pushed and is_gentle(me, contact.normal):
            borne = _touch_of(s, contact)
            if below.piece and not is_corner(borne):  # leaning on a corner, it stays on its floor
                return below if is_step(s, below) else borne
            if not below.piece and is_within_skin(s, borne):
                return borne
    return below if below.piece else _wedge(s)


@inline
def _below(s: Space, reach: float) -> Touch:
    # Keep clear of walls, or the seam between two of their tiles would pass for a ledge.
    skin, leftward, rightward = s.walker[0].skin, False, False
    for contact in s.footholds[: s.walker[0].contacts]:
        if contact.wall and contact.normal.imag > -0.5:
            leftward |= contact.normal.real < 0.0
            rightward |= contact.normal.real >= 0.0
    aside = int(rightward) - int(leftward)
    hit = sweep(s, times(aside + UP, skin), times(UP, -(reach + skin)))
    if not is_footing(s, hit):
        return nothing()
    is_inside = hit.distance - skin < -0.01 * skin and not touches(s, hit.piece)
    if is_inside and s.materials[hit.piece].one_way:
        return nothing()
    return Touch(hit.piece, hit.point, hit.normal, hit.distance - skin, hit.face)


@inline
def is_within_skin(s: Space, contact: Touch) -> bool:
    """Contacts date from before the last move, so check that it has not left this one."""
    me = s.walker[0]
    pose = (me.position - times(contact.normal, me.skin)) * me.right, s.bodies[me.body].turn
    return own_gap(s, s.pieces[contact.piece], pose) <= 0.0


@helper
def own_gap(s: Space, other: Piece, pose: Pose) -> float:
    """From a piece to the character's solid shape, were that at `pose`."""
    gap, piece = math.inf, s.bodies[s.walker[0].body].first_piece
    while piece:
        if not s.materials[piece].sensor:
            gap = min(gap, gap_between(s, other, s.pieces[piece], pose))
        piece = s.pieces[piece].next
    return gap


@helper
def gap_between(s: Space, other: Piece, own: Piece, pose: Pose) -> float:
    theirs = pose_at(s.bodies[other.body], 0.0)
    return collide(s.corners, other, theirs, own, pose, math.inf, 0.0).distance


@inline
def _wedge(s: Space) -> Touch:
    """Two steep slopes that hold it between them count as level ground."""
    first, leftward, rightward = nothing(), False, False
    for contact in s.footholds[: s.walker[0].contacts]:
        if contact.wall and contact.pushed and contact.normal.imag > tuning.SHEER:
            first = first if first.piece else Touch(int(contact.piece), contact.point, UP, 0.0, UP)
            leftward |= contact.normal.real <= 0.0
            rightward |= contact.normal.real > 0.0
    return first if leftward and rightward else nothing()


@helper
def velocity_of(s: Space, c: Characters, touch: Touch) -> complex:
    """How the surface moves at that point, as a platform, a wheel or a conveyor."""
    me, body = s.walker[0], s.bodies[s.pieces[touch.piece].body]
    belt = times(left_of(touch.normal), -s.materials[touch.piece].surface_speed)
    if body.kind == STATIC:
        return belt
    point = touch.point * me.right
    if body.carrier:
        if body.pivot_row != body.row:  # it is upright
            point = complex(c.pose[0, body.pivot_row], c.pose[1, body.pivot_row])
        body = s.bodies[c.slot[body.carrier_row]]
    swing = times(left_of(point - body.centre), c.velocity[2, body.row])
    return belt + local(me, complex(c.velocity[0, body.row], c.velocity[1, body.row]) + swing)
