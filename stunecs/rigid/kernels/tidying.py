"""Keeps the pairs in the order of their bodies, without holes, so that a step streams through."""

from ...kernels import helper, inline
from ..records import Space

_FEW_PAIRS = 256
_PATIENCE = 8  # tidying costs about as much as this many steps with every pair out of place


@helper
def tidy_pairs(s: Space) -> None:
    """Tidy once the disorder has cost as much as tidying will."""
    header = s.header[0]
    if header.pairs_used <= _FEW_PAIRS:
        header.churn = header.disorder = 0
        return
    header.disorder += header.churn
    if header.disorder < _PATIENCE * header.live_pairs:
        return
    _choose_places(s)
    _relink(s)
    spare = header.pairs_used + 1
    for start in range(1, spare):  # follow each cycle of the permutation
        if s.contacts[start].next == start:
            continue
        _copy(s, start, spare)
        place = start
        while place:
            source, s.contacts[place].next = s.contacts[place].next, place
            _copy(s, spare if source == start else source, place)
            place = 0 if source == start else source
    s.pairs[spare] = s.pairs[0]
    header.pairs_used = header.live_pairs
    header.free_pair = header.churn = header.disorder = 0


@inline
def _choose_places(s: Space) -> None:
    """The contacts are idle, so `pair` holds each pair's new place and `next` each place's pair."""
    header, count = s.header[0], 0
    for contact in s.contacts[: header.pairs_used + 1]:
        contact.pair = 0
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
    if s.contacts[index].pair:
        return count
    s.contacts[index].pair, s.contacts[count + 1].next = count + 1, index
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
    return int(2 * s.contacts[link // 2].pair + link % 2)


@helper
def _copy(s: Space, source: int, place: int) -> None:
    s.pairs[place], s.firsts[place] = s.pairs[source], s.firsts[source]
    s.seconds[place] = s.seconds[source]
    s.links[2 * place], s.links[2 * place + 1] = s.links[2 * source], s.links[2 * source + 1]
