"""The broad phase: the pairs of pieces whose enlarged boxes overlap, kept from step to step."""

import math

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import DYNAMIC, ENDED, FOLLOWING, STATIC, Body, Header, Piece, Space
from .. import tuning
from ..math2d import dot, highest, length, lowest, overlaps, times
from ..paths import centre_at, farthest_travel, pose_at
from .contact_events import is_heard, report
from .dynamic_tree import Filter, find_beside, insert_leaf, move_leaf, remove_leaf
from .manifold import bounds

_STATIC_GROUP = 2**30  # in the tree, since static solids ignore each other too


@inline
def update_bounds(s: Space, body: Body, start: float) -> None:
    """Measure a new path, and cover it unless it is sure to stay within the body's boxes."""
    end = min(body.due, s.header[0].dt)
    body.travel = farthest_travel(body, start, end)
    first, last = centre_at(body, start), centre_at(body, end)
    turn = abs(body.angle + body.path_spin * start - body.boxed_angle)
    stray = _bulge(body, end - start) + (turn + abs(body.path_spin) * (end - start)) * body.reach
    room = lowest(lowest(first, last) - body.low, body.high - highest(first, last))
    may_shrink = s.header[0].stage < FOLLOWING  # once impacts are planned, no pair may be lost
    if not min(room.real, room.imag) > stray or (body.baggy and may_shrink):
        bound_path(s, body, start, may_shrink)


@inline
def _bulge(body: Body, duration: float) -> float:
    """How far its centre's arc strays from the chord."""
    return length(body.path_acceleration) * duration * duration / 8


@helper
def bound_path(s: Space, body: Body, start: float, may_shrink: bool) -> None:
    """Make the boxes of the body's pieces hold its path from `start` on."""
    header = s.header[0]
    end = max(min(body.due, header.dt), start)
    rest, first, last = end - start, pose_at(body, start), pose_at(body, end)
    bulge, swing = _bulge(body, rest), min((body.path_spin * rest) ** 2 / 8, 2.0)
    below = above = complex(math.inf, math.inf)
    body.baggy, index = False, body.first_piece
    while index:
        piece = s.pieces[index]
        low, high = bounds(s.corners, piece, first)
        end_low, end_high = bounds(s.corners, piece, last)
        stray = times(1 + 1j, bulge + swing * piece.reach)
        low, high = lowest(low, end_low) - stray, highest(high, end_high) + stray
        inside = lowest(low, piece.low) == piece.low and highest(high, piece.high) == piece.high
        share = tuning.STATIC_PADDING if body.kind == STATIC else 1.0
        padding = times(1 + 1j, share * tuning.PADDING * piece.size)
        ahead = times(last[0] - first[0], tuning.LOOK_AHEAD)
        ahead = times(ahead, min(1.0, piece.size / (length(ahead) + 1e-300)))
        low, high = lowest(low, low + ahead) - padding, highest(high, high + ahead) + padding
        if not (inside and piece.leaf) or (may_shrink and _is_baggy(piece, high - low)):
            if piece.leaf and not may_shrink:
                low, high = lowest(low, piece.low), highest(high, piece.high)
            _set_box(s, index, low, high)
            requery(header, s.requeries, piece, index)
        below, above = lowest(below, end_low - piece.low), lowest(above, piece.high - end_high)
        body.baggy |= _is_baggy(piece, end_high - end_low + times(padding, 2.0))
        index = piece.next
    body.low, body.high = centre_at(body, end) - below, centre_at(body, end) + above
    body.boxed_angle = body.angle + body.path_spin * end


@inline
def _is_baggy(piece: Piece, diagonal: complex) -> bool:
    """Whether its box is over twice as large as one with that diagonal."""
    return dot(piece.high - piece.low, piece.high - piece.low) > 4 * dot(diagonal, diagonal)


@inline
def _set_box(s: Space, index: int, low: complex, high: complex) -> None:
    header, piece = s.header[0], s.pieces[index]
    if piece.leaf and piece.moves < tuning.MOVES_IN_PLACE and overlaps(piece, low, high):
        move_leaf(s.nodes, piece.leaf, low, high)
        piece.moves += 1
    else:
        if piece.leaf:
            remove_leaf(header, s.nodes, piece.leaf)
        piece.leaf = insert_leaf(header, s.nodes, index, low, high, _filter(s, index))
        piece.moves = 0
    piece.low, piece.high = low, high


@inline
def requery(header: Header, requeries: Array, piece: Piece, index: int) -> None:
    if not piece.to_requery:
        piece.to_requery = True
        requeries[header.requeries] = index
        header.requeries += 1


@helper
def find_pairs(s: Space) -> bool:
    """Update the pairs of the pieces whose box or filter changed. False if the pool is full."""
    header = s.header[0]
    while header.requeries:
        index = s.requeries[header.requeries - 1]
        if s.pieces[index].leaf and not _pair_up(s, index):
            return False
        s.pieces[index].to_requery = False
        header.requeries -= 1
    return True


@inline
def _pair_up(s: Space, index: int) -> bool:
    header, piece = s.header[0], s.pieces[index]
    body = s.bodies[piece.body]
    header.searches += 1
    link = piece.first_link
    while link:
        following, other = s.links[link].next, s.pieces[s.links[link].other]
        if overlaps(other, piece.low, piece.high):
            other.seen_by = header.searches
        else:
            destroy_pair(s, link // 2)
        link = following
    for found in s.stack[: _find_neighbours(s, index)]:
        other = s.pieces[found]
        if other.seen_by != header.searches and may_collide(s, index, found):
            if not header.free_pair and header.pairs_used + 2 >= len(s.pairs):  # one is spare
                return False
            # The less mobile piece is `a`, whose faces the manifold prefers.
            swap = s.bodies[other.body].kind < body.kind
            _create_pair(s, found if swap else index, index if swap else found)
    return True


@inline
def _filter(s: Space, index: int) -> Filter:
    own, body = s.materials[index], s.bodies[s.pieces[index].body]
    group = body.group if -_STATIC_GROUP < body.group < _STATIC_GROUP else 0
    if body.kind == STATIC and not (group or own.sensor):
        group = _STATIC_GROUP
    return Filter(_folded(own.layer), _folded(own.mask), group)


@inline
def _folded(bits: int) -> int:
    return (bits | bits >> 31 | bits >> 62) & (2**31 - 1)


@inline
def _find_neighbours(s: Space, piece: int) -> int:
    header, count, low, high = s.header[0], 0, s.pieces[piece].low, s.pieces[piece].high
    if header.pieces_used > tuning.FEW_PIECES:
        return find_beside(s.nodes, s.pieces[piece].leaf, s.stack, _filter(s, piece))
    for index in range(1, header.pieces_used + 1):
        s.stack[count] = index
        count += overlaps(s.pieces[index], low, high) & (s.pieces[index].leaf != 0)
    return count


@inline
def may_collide(s: Space, piece_a: int, piece_b: int) -> bool:
    one, two = s.materials[piece_a], s.materials[piece_b]
    index_a, index_b = s.pieces[piece_a].body, s.pieces[piece_b].body
    if index_a == index_b or not (one.layer & two.mask and two.layer & one.mask):
        return False
    a, b, senses = s.bodies[index_a], s.bodies[index_b], one.sensor or two.sensor
    if (a.group and a.group == b.group) or (a.kind == STATIC and b.kind == STATIC and not senses):
        return False
    if min(a.kind, b.kind) != DYNAMIC and _ride_together(a, b) and not senses:
        return False
    own = index_a if a.kind > b.kind else index_b  # the ground may have very many joints
    index = s.bodies[own].first_joint
    while index:
        joint = s.joints[index]
        if not joint.collide and joint.body_a + joint.body_b == index_a + index_b:
            return False
        index = joint.next_a if joint.body_a == own else joint.next_b
    return True


@inline
def _ride_together(a: Body, b: Body) -> bool:
    return bool((a.carrier or a.entity) == (b.carrier or b.entity))


@inline
def _create_pair(s: Space, a: int, b: int) -> None:
    header = s.header[0]
    header.live_pairs += 1
    header.churn += 1
    index = header.free_pair
    if index:
        header.free_pair = s.pairs[index].next
    else:
        header.pairs_used += 1
        index = header.pairs_used
    pair = s.pairs[index]
    pair.a, pair.b, pair.body_a, pair.body_b = a, b, s.pieces[a].body, s.pieces[b].body
    pair.step = pair.count = pair.bounces = 0
    pair.leeway = 0.0
    pair.solving = pair.hit = pair.touching = pair.reported = pair.passing = False
    pair.impulse = pair.friction_impulse = 0.0
    body_a, body_b = s.bodies[pair.body_a], s.bodies[pair.body_b]
    senses = s.materials[a].sensor or s.materials[b].sensor
    pair.is_sensor_pair = senses or max(body_a.kind, body_b.kind) != DYNAMIC
    pair.curved = s.pieces[a].curved or s.pieces[b].curved
    pair.seamed = body_a.kind != DYNAMIC or body_a.compound or body_b.compound
    s.meetings[index].step = s.meetings[index].hit_step = 0
    pair.heard = is_heard(body_a, body_b)
    # How finely the ground is cut up does not matter to what rolls on it.
    pair.size, pair.distance = s.pieces[b].size, math.inf
    if pair.is_sensor_pair or body_a.kind == DYNAMIC:
        pair.size = min(pair.size, s.pieces[a].size)
    for side in range(2):
        piece, link = s.pieces[b if side else a], s.links[2 * index + side]
        link.other, link.previous, link.next = a if side else b, 0, piece.first_link
        s.links[piece.first_link].previous = piece.first_link = 2 * index + side


@helper
def destroy_pair(s: Space, index: int) -> None:
    pair = s.pairs[index]
    if pair.reported:
        report(s, index, ENDED)
    for side in range(2):
        link = s.links[2 * index + side]
        s.links[link.next].previous = link.previous
        if link.previous:
            s.links[link.previous].next = link.next
        else:
            s.pieces[pair.b if side else pair.a].first_link = link.next
    pair.body_a = pair.body_b = pair.step = 0
    s.header[0].live_pairs -= 1
    s.header[0].churn += 1
    pair.next, s.header[0].free_pair = s.header[0].free_pair, index


@helper
def compact_pairs(s: Space) -> None:
    """Sort the pairs by body, without holes, once their disorder has cost as much as that will."""
    header = s.header[0]
    if header.pairs_used <= 2 * tuning.FEW_PIECES:  # they fit the cache in any order
        header.churn = header.disorder = 0
        return
    header.disorder += header.churn
    if header.disorder < tuning.SORTING_COST * header.live_pairs:
        return
    _choose_places(s)
    _relink(s)
    spare = header.pairs_used + 1
    for start in range(1, spare):  # follow each cycle of the permutation
        if s.contacts[start].a == start:
            continue
        _copy(s, start, spare)
        place = start
        while place:
            source, s.contacts[place].a = s.contacts[place].a, place
            _copy(s, spare if source == start else source, place)
            place = 0 if source == start else source
    s.pairs[spare] = s.pairs[0]
    header.pairs_used = header.live_pairs
    header.free_pair = header.churn = header.disorder = 0


@inline
def _choose_places(s: Space) -> None:
    """The contacts are idle, so `item` holds each pair's new place and `a` each place's pair."""
    header, count = s.header[0], 0
    for contact in s.contacts[: header.pairs_used + 1]:
        contact.item = 0
    for body in s.movers[: header.movers]:
        piece = s.bodies[body].first_piece
        while piece:
            link = s.pieces[piece].first_link
            while link:
                count, link = _place(s, link // 2, count), s.links[link].next
            piece = s.pieces[piece].next
    for index in range(1, header.pairs_used + 1):  # static sensors on static bodies
        if s.pairs[index].body_a:
            count = _place(s, index, count)
    for index in range(1, header.pairs_used + 1):  # the holes
        count = _place(s, index, count)


@inline
def _place(s: Space, index: int, count: int) -> int:
    if s.contacts[index].item:
        return count
    s.contacts[index].item, s.contacts[count + 1].a = count + 1, index
    return count + 1


@inline
def _relink(s: Space) -> None:
    for index in range(1, s.header[0].pairs_used + 1):
        pair = s.pairs[index]
        for side in range(2 if pair.body_a else 0):
            link = s.links[2 * index + side]
            link.next, link.previous = _moved(s, link.next), _moved(s, link.previous)
            if not link.previous:
                s.pieces[pair.b if side else pair.a].first_link = _moved(s, 2 * index + side)


@inline
def _moved(s: Space, link: int) -> int:
    return int(2 * s.contacts[link // 2].item + link % 2)


@helper
def _copy(s: Space, source: int, place: int) -> None:
    s.pairs[place], s.firsts[place] = s.pairs[source], s.firsts[source]
    s.seconds[place] = s.seconds[source]
    s.links[2 * place], s.links[2 * place + 1] = s.links[2 * source], s.links[2 * source + 1]
