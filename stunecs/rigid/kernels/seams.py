"""Why nothing snags where two flush pieces meet.

A body on one piece is held outside that piece's plane. A neighbour that lies wholly behind
the same plane cannot be reached, so its corner or side, which the body seems about to hit
because it has sunk in a hair, is no obstacle.
"""

from ...kernels import helper, inline
from ..records import DYNAMIC, Record, Space
from .manifold import extent
from .plane import dot, pose_at, times

_FLUSH = 0.01  # steps lower than this share of the pair's size count as flush
_SUNK = 0.25  # a body deeper than this below a plane has left it


@inline
def _move_as_one(s: Space, index_a: int, index_b: int) -> bool:
    a, b = s.bodies[index_a], s.bodies[index_b]
    if index_a == index_b:
        return True
    if a.kind == DYNAMIC or b.kind == DYNAMIC:
        return False
    return bool(a.drift == b.drift and a.twirl == 0.0 and b.twirl == 0.0)


@helper
def _extent(s: Space, index: int, time: float, direction: complex) -> float:
    piece = s.pieces[index]
    return extent(s.corners, piece, pose_at(s.bodies[piece.body], time), direction)


@helper
def flush_normal(s: Space, pair: Record, normal: complex, flat: bool, time: float) -> complex:
    """The pair's `normal` or, if it comes from a seam, that of the surface the seam is in."""
    step = s.header[0].step
    for side in range(2):
        mover, obstacle = (pair.a, pair.b) if side else (pair.b, pair.a)
        sign, ground = -1.0 if side else 1.0, s.pieces[obstacle].body
        if s.bodies[s.pieces[mover].body].kind != DYNAMIC:
            continue
        if s.bodies[ground].kind == DYNAMIC and not s.bodies[ground].compound:
            continue
        outward = times(normal, sign)
        link = s.pieces[mover].first_link
        while link:
            held, support = s.pairs[link // 2], s.links[link].other
            plane = times(held.normal, 1.0 if link % 2 else -1.0)
            link = s.links[link].next
            if held.step != step or not (held.solving or held.hit) or held.ghost:
                continue
            # Flat contacts that roughly agree share the load of a body that spans both.
            if support == obstacle or dot(plane, outward) > (0.99 if flat else 1 - 1e-15):
                continue
            if not _move_as_one(s, ground, s.pieces[support].body):
                continue
            level = _extent(s, support, time, plane)
            jut = _extent(s, obstacle, time, plane) - level
            if (
                jut > _FLUSH * pair.size
                or level + _extent(s, mover, time, -plane) > _SUNK * pair.size
            ):
                continue
            # Near the seam each is nearly behind the other's plane. The truer plane wins.
            if jut < _extent(s, support, time, outward) - _extent(s, obstacle, time, outward):
                return times(plane, sign)
    return normal
