"""What a shape overlaps, and what it would hit first. A ray is a moving point."""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline, kernel
from ...records import STATIC, Finding, Material, Node, Piece, Pool, Probe, Space
from .. import tuning
from ..math2d import dot, highest, left_of, length, lowest, overlaps, times, unit
from ..paths import Pose, pose_at
from .dynamic_tree import find_pieces
from .manifold import Manifold, bounds, collide, distance_to


@kernel
def aim(
    s: Space, origin: complex, turn: complex, first_corner: int, last_corner: int,
    mask: int, layer: int, ignored: int, group: int, sensors: bool,
) -> None:  # fmt: skip
    """Give the probe its shape, pose and filter."""
    probe = s.probe[0]
    probe.origin, probe.turn, probe.group, probe.sensors = origin, turn, group, sensors
    probe.first_corner, probe.last_corner = first_corner, last_corner
    probe.mask, probe.layer, probe.ignored = mask, layer, ignored


@inline
def is_wanted(s: Space, index: int, probe: Probe) -> bool:
    own = s.materials[index]
    if not (own.layer & probe.mask and (probe.sensors or not own.sensor)):
        return False
    body = s.bodies[s.pieces[index].body]
    is_kin = body.entity == probe.ignored or (probe.group and body.group == probe.group)
    return bool((not probe.layer or own.mask & probe.layer) and not is_kin)


@inline
def _note(
    s: Space, index: int, point: complex, normal: complex, fraction: float, found: Pool[Finding]
) -> None:  # fmt: skip
    """Add a finding to `found` or, if that is empty, make it the best so far."""
    probe, entity = s.probe[0], s.bodies[s.pieces[index].body].entity
    if not len(found):
        probe.point, probe.normal, probe.fraction = point, normal, fraction
        probe.entity, probe.fixture, probe.piece = entity, s.materials[index].fixture, index
    elif probe.found < len(found):
        one = found[probe.found]
        one.point, one.normal, one.fraction = point, normal, fraction
        one.entity, one.fixture = entity, s.materials[index].fixture
    probe.found += 1


@inline
def _measure(s: Space, other: Piece, probe: Probe, own: Piece, shift: complex) -> Manifold:
    pose: Pose = probe.origin + shift, probe.turn
    return collide(s.corners, other, pose_at(s.bodies[other.body], 0.0), own, pose, math.inf, 0.0)


@inline
def load_piece(s: Space, corner: int) -> Piece:
    """The probe borrows piece 0, which no body has."""
    own, model = s.pieces[0], s.corners[corner]
    own.first, own.count, own.radius, own.size = corner, model.count, model.radius, model.size
    return own


@kernel
def find_overlaps(s: Space, found: Array) -> int:
    """Write the entity of each piece that the probe overlaps, and return how many there are."""
    probe, count = s.probe[0], 0
    corner = probe.first_corner
    while corner < probe.last_corner and s.header[0].root:
        own = load_piece(s, corner)
        low, high = bounds(s.corners, own, (probe.origin, probe.turn))
        near = find_pieces(s.nodes, s.header[0].root, s.stack, low, high)
        for index in s.stack[:near]:
            other = s.pieces[index]
            body = s.bodies[other.body]
            if is_wanted(s, index, probe) and _measure(s, other, probe, own, 0j).distance <= 0.0:
                if count < len(found):
                    found[count] = body.entity
                count += 1
        corner += own.count
    return count


@kernel
def find_nearest(s: Space, within: float, found: Pool[Finding]) -> int:
    """Note the pieces within a distance of the probe, which is a point, and return the count."""
    probe = s.probe[0]
    own, point = load_piece(s, probe.first_corner), probe.origin
    probe.fraction, probe.entity, probe.found = within, 0, 0
    s.stack[0], depth = s.header[0].root, int(s.header[0].root != 0)
    while depth:
        depth -= 1
        node = s.nodes[s.stack[depth]]
        if _distance_to_box(node, point) > probe.fraction:
            continue
        if node.left:
            left, right = s.nodes[node.left], s.nodes[node.right]
            swap = _distance_to_box(left, point) < _distance_to_box(right, point)
            s.stack[depth + swap], s.stack[depth + 1 - swap] = node.left, node.right
            depth += 2
        elif is_wanted(s, node.piece, probe):
            m = _measure(s, s.pieces[node.piece], probe, own, 0j)
            gap = max(m.distance, 0.0)
            if gap <= probe.fraction:
                _note(s, node.piece, point - times(m.normal, gap), m.normal, gap, found)
    return int(probe.found)


@inline
def _distance_to_box(node: Node, point: complex) -> float:
    return length(point - highest(node.low, lowest(point, node.high)))


@kernel
def cast_first(
    s: Space, x: float, y: float, dx: float, dy: float, angle: float, first: int, last: int,
    mask: int, layer: int, ignored: int, group: int, sensors: bool,
) -> tuple[int, float, float, float, float, float, float, int]:  # fmt: skip
    """`aim` and `cast` in one call, which gives the fields of a `Hit`."""
    p, travel = s.probe[0], complex(dx, dy)
    aim(s, complex(x, y), unit(angle), first, last, mask, layer, ignored, group, sensors)
    cast(s, travel, s.findings[:0])
    point, normal, way = p.point, p.normal, length(travel) * p.fraction
    return p.entity, point.real, point.imag, normal.real, normal.imag, way, p.fraction, p.fixture


@kernel
def cast_rays(s: Space, starts: Array, ends: Array, found: Pool[Finding]) -> None:
    probe = s.probe[0]
    for k, one in enumerate(found):
        probe.origin = starts[k]
        if not cast(s, ends[k] - starts[k], found[:0]):
            probe.point, probe.normal = ends[k], 0j
        one.point, one.normal = probe.point, probe.normal
        one.fraction, one.entity = probe.fraction, probe.entity


@kernel
def cast(s: Space, travel: complex, found: Pool[Finding]) -> int:
    """Move the probe, note what it meets, and return the count."""
    probe = s.probe[0]
    start_cast(probe, travel)
    corner = probe.first_corner
    while corner < probe.last_corner:
        cast_piece(s, corner, found)
        corner += s.corners[corner].count
    return int(probe.found)


@inline
def start_cast(probe: Probe, travel: complex) -> None:
    probe.travel, probe.fraction, probe.entity, probe.found = travel, 1.0, 0, 0


@helper
def cast_piece(s: Space, corner: int, found: Pool[Finding]) -> None:
    """One convex piece of the probe, given by its first corner."""
    probe, own, travel = s.probe[0], load_piece(s, corner), s.probe[0].travel
    low, high = bounds(s.corners, own, (probe.origin, probe.turn))
    s.stack[0], depth = s.header[0].root, int(s.header[0].root != 0)
    way = times(travel, probe.fraction)
    while depth:
        depth -= 1
        node = s.nodes[s.stack[depth]]
        if node.left:  # the nearer child last, so that it is first to shorten the way
            left, right = s.nodes[node.left], s.nodes[node.right]
            swap = dot(left.low + left.high - right.low - right.high, travel) < 0.0
            has_left = _is_on_the_way(left, low, high, way)
            has_right = _is_on_the_way(right, low, high, way)
            # With no branch to mispredict, and with neither test waiting for the other.
            first, second = (node.right, node.left) if swap else (node.left, node.right)
            s.stack[depth], s.stack[depth + (has_right if swap else has_left)] = first, second
            depth += has_left + has_right
        elif _is_on_the_way(node, low, high, way) and is_wanted(s, node.piece, probe):
            _cast_at(s, node.piece, own, depth, found)
            way = times(travel, probe.fraction)


@inline
def _is_on_the_way(node: Node, low: complex, high: complex, travel: complex) -> bool:
    """Whether a moving box can meet the node's: no axis, nor the path's normal, parts them."""
    is_near = overlaps(node, lowest(low, low + travel), highest(high, high + travel))
    between, span = node.low + node.high - low - high, node.high - node.low + high - low
    aside = abs(between.real * travel.imag - between.imag * travel.real)
    return bool(is_near & (aside <= span.real * abs(travel.imag) + span.imag * abs(travel.real)))


@inline
def _cast_at(s: Space, index: int, own: Piece, depth: int, found: Pool[Finding]) -> None:
    """Newton's method on the gap, which is convex in the distance moved: it never overshoots."""
    other, probe = s.pieces[index], s.probe[0]
    near = 1e-10 * other.size + 1e-14 * (length(probe.origin) + length(probe.travel))
    m = _measure(s, other, probe, own, 0j)
    if m.distance < -near and not own.size:  # a ray sees out of the shape that it starts in
        return
    fraction, normal = 0.0, m.normal
    for _ in range(tuning.CAST_ITERATIONS):
        if m.distance > near or own.radius + other.radius:  # at no gap, sharp shapes have no side
            normal = m.normal
        closing = -dot(probe.travel, normal)
        if closing <= 1e-12 * length(probe.travel):
            return
        if m.distance <= near:
            break
        if own.count + other.count == 2:  # for balls the gap is the root of a quadratic
            radii = own.radius + other.radius
            along, excess = closing * (radii + m.distance), m.distance * (m.distance + 2 * radii)
            square = along * along - dot(probe.travel, probe.travel) * excess
            closing *= (1 + math.sqrt(max(square, 0.0)) / along) * (radii + m.distance)
            closing /= m.distance + 2 * radii
        fraction += m.distance / closing
        if fraction > probe.fraction:
            return
        m = _measure(s, other, probe, own, times(probe.travel, fraction))
    if s.materials[index].one_way:
        up = 1j * pose_at(s.bodies[other.body], 0.0)[1]
        if dot(normal, up) < 0.5 or m.distance < -tuning.DEEP * min(own.size, other.size) - near:
            return
    point = m.point_1 if m.gap_1 < m.gap_2 else m.point_2
    is_flat = abs(m.gap_1 - m.gap_2) <= near
    if _is_hidden(s, index, m.point_1 if is_flat else point, normal, depth) and (
        not is_flat or _is_hidden(s, index, m.point_2, normal, depth)
    ):
        return
    if is_flat:
        point = times(m.point_1 + m.point_2, 0.5)
    _note(s, index, point, normal, fraction, found)


@helper
def _is_hidden(s: Space, index: int, point: complex, normal: complex, depth: int) -> bool:
    """Whether the probe could reach that part of a piece only through a neighbour of the piece.

    A point on the rim of the seam is hidden, unless the face goes on past it, as a step's does.
    """
    piece, travel = s.pieces[index], s.probe[0].travel
    body, hair = s.bodies[piece.body], tuning.TOUCHING * piece.size
    if not (body.compound or body.kind == STATIC):
        return False
    ahead, aside = times(travel, hair / length(travel)), times(left_of(normal), hair / 2)
    for side in (0.0, 1.0, -1.0):
        spot = point + times(aside, side)
        is_on = not side or _distance(s, index, spot) <= tuning.PROBE_FLUSH * hair
        if is_on and not _is_covered(s, index, spot, ahead, depth):
            return False
    return True


@inline
def _distance(s: Space, index: int, point: complex) -> float:
    piece = s.pieces[index]
    return distance_to(s.corners, piece, pose_at(s.bodies[piece.body], 0.0), point)


@helper
def _is_covered(s: Space, index: int, point: complex, ahead: complex, bottom: int) -> bool:
    """Whether the place just before a point is in the same body, or in one flush with it."""
    piece, before, flush = s.pieces[index], point - ahead, tuning.PROBE_FLUSH * length(ahead)
    body = s.bodies[piece.body]
    s.stack[bottom], depth = s.header[0].root, bottom + 1
    while depth > bottom:
        depth -= 1
        node = s.nodes[s.stack[depth]]
        if not overlaps(node, before, before):
            continue
        if node.left:
            s.stack[depth], s.stack[depth + 1] = node.left, node.right
            depth += 2
        elif node.piece != index and _distance(s, node.piece, before) <= flush:
            other = s.bodies[s.pieces[node.piece].body]
            is_alike = _are_alike(s.materials[index], s.materials[node.piece])
            if (is_alike and is_wanted(s, node.piece, s.probe[0])) and (
                other.entity == body.entity
                or (
                    body.kind == STATIC
                    and other.kind == STATIC
                    and _distance(s, node.piece, point + ahead) >= -flush
                )
            ):
                return True
    return False


@inline
def _are_alike(a: Material, b: Material) -> bool:
    return bool(a.layer == b.layer and a.sensor == b.sensor and a.one_way == b.one_way)


@kernel
def find_touching(s: Space, index: int, found: Array) -> int:
    """Write the pairs in which a body is touching, and return how many there are."""
    count, piece = 0, s.bodies[index].first_piece
    while piece:
        link = s.pieces[piece].first_link
        while link:
            if s.pairs[link // 2].touching:
                if count < len(found):
                    found[count] = link
                count += 1
            link = s.links[link].next
        piece = s.pieces[piece].next
    return count
