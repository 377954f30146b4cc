"""Brings the user's changes into the solver's records, in O(changes)."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ..records import (
    DYNAMIC,
    ROWS_PER_JOINT,
    STATIC,
    Body,
    Columns,
    Edit,
    Joint,
    Material,
    Pool,
    Space,
)
from . import tuning
from .collision.broad_phase import bound_path, destroy_pair, requery
from .collision.dynamic_tree import remove_leaf
from .math2d import length, unit
from .solver.joint_types import layout_of
from .solver.sleep import disturb, wake


@helper
def edit_body(
    s: Space, columns: Columns, edit: Edit, materials: Pool[Material], mid_step: bool
) -> None:
    """Create, change or remove a row's body. The collider's material precedes its fixtures'."""
    index = columns.slot[0, edit.row]
    if index and s.bodies[index].entity != edit.entity:
        _remove_body(s, index)
        index = columns.slot[0, edit.row] = 0
    if not edit.entity:
        return
    fresh = not index
    if fresh:
        index = columns.slot[0, edit.row] = _new_body(s, edit)
    body = s.bodies[index]
    if body.hears_first != edit.hears_first or body.hears_second != edit.hears_second:
        body.hears_first, body.hears_second = edit.hears_first, edit.hears_second
        s.header[0].reheard |= not fresh
    rebuilt = fresh or (
        body.kind != edit.kind
        or body.shape != edit.shape
        or body.group != edit.group
        or body.carrier != edit.carrier
        or _has_new_filter(s, body, materials)
    )
    body.carrier, body.carrier_row, body.pivot_row = edit.carrier, edit.carrier_row, edit.pivot_row
    if rebuilt or _set_materials(s, body, materials):
        disturb(s, index)
    if rebuilt:
        _remove_pieces(s, body)
        _set_kind(s, index, edit.kind)
        body.shape, body.group = edit.shape, edit.group
        body.local_centre = edit.centroid if edit.kind == DYNAMIC else 0j
        _add_pieces(s, index, edit.first_corner, edit.last_corner, materials)
        _set_materials(s, body, materials)
        _follow(s, columns, index, mid_step, rebuilt)


@kernel
def follow_rows(s: Space, columns: Columns, rows: Array, mid_step: bool) -> None:
    """Move the bodies whose poses the game has written."""
    for row in rows:
        if columns.slot[0, row]:
            _follow(s, columns, columns.slot[0, row], mid_step, False)


@helper
def _follow(s: Space, columns: Columns, index: int, mid_step: bool, always: bool) -> None:
    """Put the body where its row is or, after the integrator's turn, where that began."""
    body = s.bodies[index]
    row = body.row
    place = columns.start_pose if mid_step and columns.free[0, row] else columns.pose
    turned = columns.start_pose if mid_step and columns.free[2, row] else columns.pose
    position, angle = complex(place[0, row], place[1, row]), turned[2, row]
    if always or position != body.position or angle != body.angle:
        disturb(s, index)
        body.position, body.angle, body.turn = position, angle, unit(angle)
        body.centre = position + body.turn * body.local_centre
        bound_path(s, body, 0.0, True)


@inline
def _has_new_filter(s: Space, body: Body, materials: Pool[Material]) -> bool:
    differs, index = False, body.first_piece
    while index:
        old, index = s.materials[index], s.pieces[index].next
        new = materials[old.fixture]
        differs |= old.sensor != new.sensor or old.layer != new.layer or old.mask != new.mask
    return differs


@inline
def _set_materials(s: Space, body: Body, materials: Pool[Material]) -> bool:
    """True if anything differed."""
    differs, index = False, body.first_piece
    body.bouncy = body.one_way = False
    while index:
        old = s.materials[index]
        new = materials[old.fixture]
        differs |= (
            old.friction != new.friction
            or old.static_friction != new.static_friction
            or old.restitution != new.restitution
            or old.rolling_resistance != new.rolling_resistance
            or old.surface_speed != new.surface_speed
            or old.one_way != new.one_way
        )
        s.materials[index], index = new, s.pieces[index].next
        body.bouncy |= new.restitution > 0.0
        body.one_way |= new.one_way
    return differs


@inline
def _new_body(s: Space, edit: Edit) -> int:
    header = s.header[0]
    index: int = header.free_body
    if index:
        header.free_body = s.bodies[index].next_free
    else:
        header.bodies_used += 1
        index = header.bodies_used
    s.bodies[index] = s.bodies[0]
    body = s.bodies[index]
    body.entity, body.row, body.size, body.due = edit.entity, edit.row, math.inf, math.inf
    header.live_bodies += 1
    return index


@inline
def _remove_body(s: Space, index: int) -> None:
    body = s.bodies[index]
    disturb(s, index)
    while body.first_joint:
        _remove_joint(s, body.first_joint)
    _remove_pieces(s, body)
    _set_kind(s, index, STATIC)
    body.entity = 0
    s.header[0].live_bodies -= 1
    body.next_free, s.header[0].free_body = s.header[0].free_body, index


@inline
def _set_kind(s: Space, index: int, kind: int) -> None:
    """Keep the list of movers, so that a step never visits a static body."""
    header, body = s.header[0], s.bodies[index]
    if body.kind == STATIC and kind != STATIC:
        body.mover, s.movers[header.movers] = header.movers, index
        header.movers += 1
    elif body.kind != STATIC and kind == STATIC:
        header.movers -= 1
        s.movers[body.mover] = last = s.movers[header.movers]
        s.bodies[last].mover = body.mover
    body.kind, body.state = kind, 0
    body.velocity = body.start_velocity = body.acceleration = body.push = 0j
    body.spin = body.start_spin = body.inverse_mass = body.inverse_inertia = body.travel = 0.0
    body.supported = body.soft = body.solved = body.changed = False
    body.holder, body.work, body.pace, body.spin_acceleration = 0, 0.0, 0.0, 0.0


@inline
def _add_pieces(s: Space, index: int, corner: int, end: int, materials: Pool[Material]) -> None:
    header, body = s.header[0], s.bodies[index]
    body.reach = solid_reach = length(body.local_centre)
    body.compound = corner < end and corner + s.corners[corner].count < end
    body.size = math.inf if corner < end or not body.first_joint else body.size
    while corner < end:
        at = header.free_piece
        if at:
            header.free_piece = s.pieces[at].next
        else:
            header.pieces_used += 1
            at = header.pieces_used
        header.live_pieces += 1
        piece, model = s.pieces[at], s.corners[corner]
        piece.body, piece.first, piece.count = index, corner, model.count
        s.materials[at] = materials[model.fixture]
        piece.radius, piece.size, piece.core = model.radius, model.size, model.core
        if body.kind == DYNAMIC and not piece.core:
            piece.radius = piece.core = tuning.SMALLEST_SIZE * piece.size  # to have an inside
        piece.reach, piece.curved = 0.0, False
        for vertex in range(corner, corner + model.count):
            piece.reach = max(piece.reach, length(s.corners[vertex].point - body.local_centre))
            edge = s.corners[vertex]
            piece.curved |= edge.start_slope != 0.0 or edge.end_slope != 0.0
        body.reach = max(body.reach, piece.reach)
        if not (model.fixture and s.materials[at].sensor):
            solid_reach = max(solid_reach, piece.reach)
        piece.next, body.first_piece = body.first_piece, at
        corner += model.count
    at = body.first_piece
    while at:
        piece = s.pieces[at]
        if body.kind == DYNAMIC:  # a sliver of a large body does not make the body small
            piece.size = max(piece.size, tuning.SMALLEST_SIZE * solid_reach)
        body.size, at = min(body.size, piece.size), piece.next
    piece = s.pieces[body.first_piece]
    is_ball = body.first_piece and not body.compound and piece.count == 1
    body.ball = piece.radius if is_ball and not s.corners[piece.first].point else 0.0


@helper
def _remove_pieces(s: Space, body: Body) -> None:
    header = s.header[0]
    while body.first_piece:
        index = body.first_piece
        piece = s.pieces[index]
        while piece.first_link:
            destroy_pair(s, piece.first_link // 2)
        remove_leaf(header, s.nodes, piece.leaf)
        body.first_piece = piece.next
        piece.leaf = piece.body = 0
        piece.next, header.free_piece = header.free_piece, index
        header.live_pieces -= 1


@kernel
def edit_joints(s: Space, edits: Pool[Joint], places: Array) -> None:
    """Create, change or remove joints. `places` gives each one's index, and gets the new ones."""
    header = s.header[0]
    for i in range(len(edits)):
        edit, index = edits[i], places[i]
        joint = s.joints[index]
        if joint.kind and (
            joint.kind != edit.kind
            or joint.body_a != edit.body_a
            or joint.body_b != edit.body_b
            or joint.collide != edit.collide
        ):
            _remove_joint(s, index)
        if not edit.kind:
            continue
        if layout_of(joint) != layout_of(edit):
            for row in s.row_memory[index * ROWS_PER_JOINT : (index + 1) * ROWS_PER_JOINT]:
                row.force = row.stretch = 0.0
        if joint.kind:
            edit.next_a, edit.next_b = joint.next_a, joint.next_b
            edit.force, edit.force_a = joint.force, joint.force_a
            edit.torque = joint.torque
        else:
            a, b = s.bodies[edit.body_a], s.bodies[edit.body_b]
            edit.next_a, edit.next_b = a.first_joint, b.first_joint
            b.first_joint = index
            if edit.body_a:
                a.first_joint = index
            if not edit.collide:
                _drop_pairs(s, edit.body_b, edit.body_a)
            # A body without a shape takes its sense of scale from its joints.
            span = max(length(a.centre - b.centre) if edit.body_a else 0.0, edit.length)
            for body in (a, b):
                if body.entity:  # a ball's is not kept up until it has a joint
                    body.turn = unit(body.angle)
                if body.entity and not body.first_piece:
                    body.size = min(body.size, tuning.SMALLEST_SIZE * span if span else 1.0)
        s.joints[index] = edit
        header.joints_used = max(header.joints_used, index)
        wake(s.bodies, edit.body_a)
        wake(s.bodies, edit.body_b)


@inline
def _drop_pairs(s: Space, index: int, other: int) -> None:
    """Drop the pairs between two bodies."""
    piece = s.bodies[index].first_piece
    while piece:
        link = s.pieces[piece].first_link
        while link:
            following = s.links[link].next
            if s.pieces[s.links[link].other].body == other:
                destroy_pair(s, link // 2)
            link = following
        piece = s.pieces[piece].next


@helper
def _remove_joint(s: Space, index: int) -> None:
    header, joint = s.header[0], s.joints[index]
    for side in range(0 if joint.body_a else 1, 2):
        own = joint.body_b if side else joint.body_a
        after = joint.next_b if side else joint.next_a
        wake(s.bodies, own)
        at = s.bodies[own].first_joint
        if at == index:
            s.bodies[own].first_joint = after
            continue
        while True:
            earlier = s.joints[at]
            at = earlier.next_a if earlier.body_a == own else earlier.next_b
            if at == index:
                break
        if earlier.body_a == own:
            earlier.next_a = after
        else:
            earlier.next_b = after
    piece = s.bodies[joint.body_b].first_piece
    while piece:  # the two may collide again
        requery(header, s.requeries, s.pieces[piece], piece)
        piece = s.pieces[piece].next
    joint.kind = 0


@kernel
def pass_through_platforms(s: Space, index: int) -> None:
    """Let the body sink through the one-way pieces that it is near."""
    disturb(s, index)
    piece = s.bodies[index].first_piece
    while piece:
        link = s.pieces[piece].first_link
        while link:
            if s.materials[s.links[link].other].one_way:
                s.pairs[link // 2].passing = True
            link = s.links[link].next
        piece = s.pieces[piece].next
