"""Sorts a shape's parts into islands: groups that touch each other and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array
from ..clipping import Bounds, bounds_of, connected_groups, grain_of
from .areas import Polygon, Region, region_of
from .base import Shape
from .compound import Fixture, as_one
from .lines import are_inside, are_within
from .primitives import Capsule, Chain, Circle, Segment, core_of

_SEAM = 8  # grains. Cuts round their corners, so parts that were flush may be this far apart.


class _Part(NamedTuple):
    """A shape that is all in one piece."""

    shape: Shape
    member: int
    """The number of the member of the whole shape that it comes from."""
    origin: tuple[int, int]
    """Numbers the plain shape that it is an island of. Two islands of one are known to be apart."""
    edges: Array
    """Its outline if it is `filled`, or else the line or point that `radius` thickens."""
    filled: bool
    radius: float
    bounds: Bounds


def islands_of(shape: Shape) -> list[Shape]:
    members = shape._flattened
    parts = [part for number, member in enumerate(members) for part in _parts_of(member, number)]
    seam = _SEAM * grain_of(np.array([part.bounds for part in parts]))
    senses = [member._only_senses() and not shape._only_senses() for member in members]
    solids = [part for part in parts if not senses[part.member]]
    numbers = connected_groups(len(solids), _touching_pairs(solids, seam))
    if len(numbers) == 1:
        return [shape]
    groups = [[solids[number] for number in group] for group in numbers]
    groups.sort(key=lambda group: -sum(part.shape.area for part in group))
    sensors: list[list[_Part]] = [[] for _ in groups]
    for part in parts:
        if senses[part.member]:
            sensors[_carrier_of(part, groups, seam)].append(part)
    counts = Counter(part.member for part in parts)
    return [
        _joined(group + own, members, counts) for group, own in zip(groups, sensors, strict=True)
    ]


def _parts_of(member: Shape, number: int) -> Iterator[_Part]:
    plains = member._inner._flattened if isinstance(member, Fixture) else (member,)
    for place, plain in enumerate(plains):
        for shape in _split(plain):
            if isinstance(shape, (Circle, Capsule, Segment, Chain)):
                (edges, radius), filled = core_of(shape), False
            else:
                edges, filled, radius = shape._boundary, True, 0.0
            bounds = bounds_of(edges).grown(radius)
            yield _Part(shape, number, (number, place), edges, filled, radius, bounds)


def _split(shape: Shape) -> list[Shape]:
    """Only a region, or a polygon with holes, can be in several pieces."""
    region = shape._pierced if isinstance(shape, Polygon) else shape
    if not isinstance(region, Region) or len(islands := region._trapezoids.islands()) == 1:
        return [shape]
    # A sliver that is no thicker than the rounding of a cut is no island.
    real = [one for one in islands if one.area() > one.grain * bounds_of(one.corners).girth]
    return [*filter(None, (region_of(one.boundary()) for one in real))] or [shape]


def _touching_pairs(parts: list[_Part], seam: float) -> Iterator[tuple[int, int]]:
    diagonals = np.array([part.bounds for part in parts])
    for a, part in enumerate(parts):
        for b in np.flatnonzero(part.bounds.grown(seam).may_meet(diagonals[:a])).tolist():
            if parts[b].origin != part.origin and _touch(part, parts[b], seam):
                yield a, b


def _touch(a: _Part, b: _Part, seam: float) -> bool:
    reach = a.radius + b.radius + seam
    near_a = a.edges[b.bounds.grown(a.radius + seam).may_meet(a.edges)]
    near_b = b.edges[a.bounds.grown(b.radius + seam).may_meet(b.edges)]
    return bool(are_within(near_a, near_b, reach).any()) or any(
        outer.filled and are_inside(inner.edges[:1, :2], outer.edges)[0]
        for inner, outer in ((a, b), (b, a))
    )


def _carrier_of(sensor: _Part, groups: list[list[_Part]], seam: float) -> int:
    """The number of the first group that it touches, or else of the nearest."""
    for number, group in enumerate(groups):
        if any(_touch(sensor, part, seam) for part in group):
            return number
    centre = sensor.shape.centroid
    gaps = [min((part.shape.centroid - centre).length for part in group) for group in groups]
    return gaps.index(min(gaps))


def _joined(parts: list[_Part], members: tuple[Shape, ...], counts: Counter[int]) -> Shape:
    """One shape of the parts. A member that has all its `counts` parts here stays as it is."""
    by_member: dict[int, list[Shape]] = {}
    for part in parts:
        by_member.setdefault(part.member, []).append(part.shape)
    shapes: list[Shape] = []
    for number, own in sorted(by_member.items()):
        member = members[number]
        if len(own) == counts[number]:
            shapes.append(member)
        elif isinstance(member, Fixture):
            shapes.append(replace(member, shape=as_one(own)))
        else:
            shapes += own
    return as_one(shapes)
