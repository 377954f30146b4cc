"""Cuts one shape out of another, member by member, so that each keeps its material."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...ecs.checks import finite, vector
from ...ecs.fields import Array
from ...ecs.vector import Vec2, VectorLike
from ...portable import unit
from ..clipping import Bounds, Trapezoids, bounds_of, grain_of
from .areas import Region, region_of, unchecked_region
from .base import Shape
from .compound import Fixture, as_one, as_shape
from .geometry import boundary_of
from .lines import Span, are_inside, are_within, spans_inside
from .primitives import Capsule, Chain, Circle, Segment, core_of


def subtract(
    shape: Shape, other: Shape | Sequence[Shape], at: VectorLike, angle: float
) -> Shape | None:
    turn, (x, y) = unit(finite("angle", angle)), vector("at", at)
    if not (other := as_shape("other", other)).area:
        return shape
    along, across = boundary_of(other).reshape(-1, 2).T
    cut = x + along * turn.real - across * turn.imag, y + along * turn.imag + across * turn.real
    left = _Cutter(np.column_stack(cut).reshape(-1, 4)).cut(shape)
    has_lost_all_solids = left is not None and left._only_senses() and not shape._only_senses()
    return None if has_lost_all_solids else left


class _Cutter:
    """The area that is taken away, as edges in the frame of the shape that is cut."""

    def __init__(self, edges: Array) -> None:
        self.edges, self.bounds = edges, bounds_of(edges)

    def cut(self, shape: Shape) -> Shape | None:
        """The same object if the cut does not reach it.

        Its plain solids are cut together and become one `Region`, which keeps later cuts quick.
        The round ones that are out of reach stay beside that, with the lines and the fixtures.
        """
        straight: list[Shape] = []
        rounded: list[Shape] = []
        others: list[Shape] = []
        for member in shape._flattened:
            if isinstance(member, Fixture):
                others += self._cut_fixture(member)
            elif isinstance(member, (Segment, Chain)):
                lines, thick_links = self._cut_line(member)
                others += lines
                rounded += thick_links
            elif isinstance(member, (Circle, Capsule)):
                (rounded if self._reached_links(member) else others).append(member)
            else:
                straight.append(member)
        left = self._cut_solids(straight, rounded) + others
        if {*map(id, left)} == {*map(id, shape._flattened)}:
            return shape
        return as_one(left) if left else None

    def _cut_solids(self, straight: list[Shape], rounded: list[Shape]) -> list[Shape]:
        """The `rounded` ones are known to be reached. Whether the others are shows in the area."""
        if not rounded and not any(self.bounds.meets(one._bounding_box) for one in straight):
            return straight
        whole = as_one(straight + rounded)
        edges = whole.edges if isinstance(whole, Region) else whole._boundary
        # Of a region, only the edges above and below the cut are swept, so a cut costs little more
        # after a thousand others. Any other shape may have edges inside it, and is swept whole.
        grain, slab, kept = grain_of(np.array(whole._bounding_box)), None, edges[:0]
        if isinstance(whole, Region):
            slab, edges, kept = _slab_of(edges, self.bounds, grain)
        after = Trapezoids(edges, self.edges, slab, grain)
        left = after.area()
        if not rounded:
            rounding = grain * min(self.bounds.girth, whole._bounding_box.girth)
            if Trapezoids(edges, None, slab, grain).area() - left <= rounding:
                return straight
        edges = np.concatenate([kept, after.boundary()])
        is_more_than_a_sliver = left > 4 * grain * whole._bounding_box.girth
        region = unchecked_region(edges) if is_more_than_a_sliver else region_of(edges)
        return [region] if region else []

    def _cut_fixture(self, fixture: Fixture) -> list[Shape]:
        left = self.cut(fixture._inner)
        if left is fixture._inner:
            return [fixture]
        return [replace(fixture, shape=left)] if left else []

    def _cut_line(self, line: Segment | Chain) -> tuple[list[Shape], list[Shape]]:
        """The lines that are left, and the links of a thick line that are to be cut as solids."""
        if not self.bounds.meets(line._bounding_box):
            return [line], []
        links, radius = core_of(line)
        if not radius:
            grain = grain_of(links)
            return _without(line, spans_inside(links, self.edges, grain), grain), []
        reached = self._reached_links(line)
        solids = [Segment(link[:2], link[2:], radius=radius) for link in links[reached].tolist()]
        return _without(line, {number: [(0, 1)] for number in reached}, 0), [*solids]

    def _reached_links(self, shape: Circle | Capsule | Segment | Chain) -> list[int]:
        """The numbers of those that the cut overlaps. A circle or a capsule has just one link."""
        if not self.bounds.meets(shape._bounding_box):
            return []
        links, radius = core_of(shape)
        near = np.flatnonzero(self.bounds.grown(radius).may_meet(links))
        are_close = are_within(links[near], self.edges, max(radius - grain_of(links), 0))
        return [*near[are_close | are_inside(links[near, :2], self.edges)].tolist()]


def _slab_of(edges: Array, cut: Bounds, grain: float) -> tuple[tuple[float, float], Array, Array]:
    """Two values of x just outside the cut, the edges that reach between them, and the others."""
    left, right = (round(cut.left / grain) - 2) * grain, (round(cut.right / grain) + 2) * grain
    # An edge's ends are rounded to the grain, so it is between them only if it is by half a grain.
    x0, x1, low, high = edges[:, 0], edges[:, 2], left + grain / 2, right - grain / 2
    is_near = ((x0 > low) | (x1 > low)) & ((x0 < high) | (x1 < high))
    return (left, right), edges.compress(is_near, axis=0), edges.compress(~is_near, axis=0)


def _without(line: Segment | Chain, gaps: dict[int, list[Span]], grain: float) -> list[Shape]:
    """The line in parts. `gaps` has the spans to leave out, for the number of each link."""
    if not gaps:
        return [line]
    links, _ = core_of(line)
    points = [*links[:, :2].tolist(), links[-1, 2:].tolist()]
    parts: list[list[Sequence[float]]] = [[]]
    taken = 0
    for number, spans in gaps.items():
        parts[-1] += points[taken : number + 1]
        taken = number + 1
        a, b = Vec2(*points[number]), Vec2(*points[number + 1])
        for start, end in spans:
            if (b - a).length * start > grain:
                parts[-1].append(a + (b - a) * start)
            parts.append([a + (b - a) * end] if (b - a).length * (1 - end) > grain else [])
    parts[-1] += points[taken:]
    if isinstance(line, Chain) and line.closed:  # its last part runs on into its first
        parts[0] = parts.pop() + parts[0]
    parts = [part for part in parts if len(part) > 1 and np.ptp(part, axis=0).max() > grain]
    if isinstance(line, Segment):
        return [Segment(*part, radius=line.radius) for part in parts]
    return [Chain(part, radius=line.radius) for part in parts]
