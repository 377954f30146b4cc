"""The pairs that take part in one impact.

A table lands on both feet at once, and a cue ball can meet two balls at once. Taken one after
the other, such hits would break the symmetry. Pairs that are not approaching stay out, so a
blow still travels down a row ball by ball.
"""

import math

from ...kernels import helper, inline
from ..records import DYNAMIC, Record, Space
from .agenda import schedule
from .manifold import Manifold
from .plane import dot
from .seams import flushed
from .sweep import TOUCHING, closing_speed, manifold_at, slowest_bounce

_AT_ONCE = 1e-6  # in steps
_ALIKE = 10.0  # the widest ratio of closing speeds


@helper
def note_hit(s: Space, place: int, index: int, m: Manifold) -> float:
    """Fill in that place of `hits`. Returns its restitution, or -1 if they do not collide now."""
    pair, hit, time = s.pairs[index], s.hits[place], s.header[0].now
    a, b, m = s.bodies[pair.body_a], s.bodies[pair.body_b], flushed(s, pair, m, time)
    near = TOUCHING * pair.size
    closing = closing_speed(a, b, m.point_1, m.normal, time) if m.gap_1 <= near else -math.inf
    if m.gap_2 <= near:
        closing = max(closing, closing_speed(a, b, m.point_2, m.normal, time))
    if closing <= 0.0:
        return -1.0
    gap = max(min(m.gap_1, m.gap_2), 0.0) + 10 * near
    hit.pair, hit.normal, hit.flat = index, m.normal, m.points == 2 and max(m.gap_1, m.gap_2) <= gap
    hit.point, hit.other_point = m.point_1 if m.gap_1 <= gap else m.point_2, m.point_2
    hit.first = hit.second = hit.grip = 0.0
    hit.closing = closing
    bounces = closing > slowest_bounce(s, index, dot(a.curve - b.curve, m.normal))
    return float(max(a.restitution, b.restitution) if bounces else 0.0)


@inline
def join_hits(s: Space, restitution: float) -> int:
    """Add the pairs that are linked to the first hit and bounce with it. Returns the count."""
    header, count, end = s.header[0], 1, 0
    latest = header.now + _AT_ONCE * header.dt
    while restitution and end < 2 * count and header.queued and s.heap[1].time <= latest:
        pair = s.pairs[s.hits[end // 2].pair]
        body, end = s.bodies[pair.body_b if end % 2 else pair.body_a], end + 1
        piece = body.first_piece if body.kind == DYNAMIC else 0
        while piece:
            link, piece = s.pieces[piece].first_link, s.pieces[piece].next
            while link and count < len(s.hits):
                index, link = link // 2, s.links[link].next
                if not _is_due(s, s.pairs[index], latest):
                    continue
                m = manifold_at(s, s.pairs[index], header.now, math.inf)
                # Scaled by two restitutions, the impulses together could add energy.
                if note_hit(s, count, index, m) == restitution and _are_alike(s, count):
                    schedule(header, s.pairs, s.heap, index, math.inf)
                    count += 1
    return count


@inline
def _are_alike(s: Space, place: int) -> bool:
    """Or two balls that barely creep together would take a blow as one."""
    return bool(1 / _ALIKE < s.hits[place].closing / s.hits[0].closing < _ALIKE)


@inline
def _is_due(s: Space, pair: Record, latest: float) -> bool:
    if not pair.heap_place or s.heap[pair.heap_place].time > latest:
        return False
    return not (pair.ghost or s.bodies[pair.body_a].held or s.bodies[pair.body_b].held)
