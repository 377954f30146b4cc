"""A character's wall and ceiling, the joints that it hangs from, and its room to stand up."""

import math

from ....kernels import helper, inline
from ...records import Characters, Foothold, Space
from .. import tuning
from ..collision.dynamic_tree import find_pieces
from ..collision.manifold import bounds
from ..collision.queries import is_wanted, load_piece
from ..math2d import dot
from ..paths import Pose
from .probes import Touch, gap_between, is_within_skin, local, nothing, own_gap

_OVERHEAD = -math.sqrt(0.5)  # a normal within 45 degrees of straight down is a ceiling's


@helper
def wall_and_ceiling(s: Space, ground: Touch, move: complex, top_down: bool) -> tuple[Touch, Touch]:
    """Of several walls, the one that `move` heads into. Seen from above, everything is a wall."""
    me, wall, ceiling = s.walker[0], nothing(), nothing()
    for contact in s.footholds[: me.contacts]:
        touch = Touch(int(contact.piece), contact.point, contact.normal, 0.0, contact.normal)
        if not top_down and contact.normal.imag <= _OVERHEAD:
            # The step in which it bumps its head counts, though it has already dropped away.
            is_nearer = not ceiling.piece or touch.normal.imag < ceiling.normal.imag
            if is_nearer and (contact.pushed or is_within_skin(s, touch)):
                ceiling = touch
        elif top_down or (contact.wall and not _is_seam(s, contact, ground)):
            is_faced = not wall.piece or dot(touch.normal, move) < dot(wall.normal, move)
            if is_faced and is_within_skin(s, touch):
                wall = touch
    return wall, ceiling


@inline
def _is_seam(s: Space, contact: Foothold, ground: Touch) -> bool:
    """Whether it is the side of a floor tile, which a sole that has sunk in a little can meet."""
    is_low = dot(contact.point - ground.point, ground.normal) < s.walker[0].skin
    return bool(ground.piece != 0 and is_low and contact.normal.imag < tuning.SHEER)


@helper
def lift_of_joints(s: Space) -> float:
    """The newtons with which its joints held it up in the last step."""
    me, force = s.walker[0], 0j
    at = s.bodies[me.body].first_joint
    while at:
        joint = s.joints[at]
        force += -joint.force_a if joint.body_a == me.body else joint.force
        at = joint.next_a if joint.body_a == me.body else joint.next_b
    return local(me, force).imag


@helper
def has_room(s: Space, c: Characters) -> bool:
    """Whether its standing shape would be no deeper in anything solid than it is now."""
    me, probe = s.walker[0], s.probe[0]
    body, own = s.bodies[me.body], s.materials[me.solid]
    probe.mask, probe.layer, probe.sensors = own.mask, own.layer, False
    probe.ignored, probe.group = body.entity, body.group
    pose: Pose = me.position * me.right, body.turn
    corner = c.standing[0, me.row]
    while corner < c.standing[1, me.row] and me.solid:
        tall = load_piece(s, corner)
        low, high = bounds(s.corners, tall, pose)
        for index in s.stack[: find_pieces(s.nodes, s.header[0].root, s.stack, low, high)]:
            other = s.pieces[index]
            is_solid = is_wanted(s, index, probe) and not s.materials[index].one_way
            if is_solid and s.bodies[other.body].carrier != body.entity:
                deepest = min(own_gap(s, other, pose), 0.0) - me.skin
                if gap_between(s, other, tall, pose) < deepest:
                    return False
        corner += tall.count
    return True
