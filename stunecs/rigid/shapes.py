"""Shapes, in metres and in their entity's own frame. They are immutable, so share them freely."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, cast

import numpy as np

from ..ecs.checks import (
    Check,
    Range,
    boolean,
    finite,
    fraction,
    non_negative,
    optional,
    positive,
    vector,
    whole,
)
from ..ecs.declarations import immutable, saved_as
from ..ecs.errors import InvalidTypeError, InvalidValueError
from ..ecs.fields import Array
from ..ecs.vector import Vec2, VectorLike
from ..history.encoding import RECORD_CODECS, RecordCodec
from ..portable import unit
from .clipping import Trapezoids, ring_edges
from .decomposition import (
    MassProperties,
    Packed,
    Piece,
    convex_parts,
    edges,
    measure,
    pack,
    plain_polygons,
    require_simple,
    signed_area,
    unpack,
)

MAX_POLYGON_POINTS = 2_000
MAX_CHAIN_POINTS = 1_000_000

# Fourth powers of lengths appear in inertia, and must neither overflow nor vanish.
_size = Range(1e-30, 1e30, "positive and finite (1e-30 to 1e30)")
_thickness = Range(0.0, 1e30, "finite and at least 0")

MATERIAL_CHECKS: dict[str, Check] = {
    "friction": non_negative,
    "restitution": fraction,
    "rolling_resistance": non_negative,
    "surface_speed": finite,
    "layer": whole,
    "mask": whole,
    "sensor": boolean,
    "one_way": boolean,
}
"""What a `Fixture` may have in place of its collider's."""

_BEND = math.radians(2)
_sweep = Range(-math.tau - 1e-9, math.tau + 1e-9, "in radians, and at most one turn")


@immutable
@saved_as("Shape")
class Shape:
    """The base of all shapes. They are immutable, and in metres in their entity's frame."""

    _belongs = "inside Collider(...) or Look(shape=...)"

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        """The convex parts that make up the shape."""
        return self._outline

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        """Like `_pieces`, but with concave polygons left whole, for drawing."""
        raise NotImplementedError

    @cached_property
    def _packed(self) -> Packed:
        return pack(self._pieces, self._fixtures)

    @cached_property
    def _measured(self) -> tuple[Array, MassProperties]:
        is_common = isinstance(self, (Circle, _Oblong))
        return _measured_alike(self) if is_common else measure(self._packed)

    @property
    def _mass(self) -> MassProperties:
        return self._solid._measured[1]

    @property
    def _solid(self) -> Shape:
        """Without its sensor fixtures, unless it has nothing else."""
        return self

    @property
    def _fixtures(self) -> tuple[Fixture, ...]:
        """They are numbered from 1 in this order."""
        return ()

    @property
    def area(self) -> float:
        """In square metres."""
        return self._mass.area

    @property
    def centroid(self) -> Vec2:
        """The centre of mass."""
        return self._mass.centroid

    def minus(
        self, other: Shape | Sequence[Shape], at: VectorLike = (0.0, 0.0), *, angle: float = 0.0
    ) -> Region | None:
        """What is left when `other` is cut away, turned by `angle` and moved to `at`, or None.

        A round edge becomes 24 straight ones. Bare lines and fixtures' materials are dropped.

        >>> Box(4, 4).minus(Box(2, 2), at=(2, 2)).area
        15.0
        """
        turn, (x, y) = unit(finite("angle", angle)), vector("at", at)
        along, across = boundary_of(as_shape("other", other)).reshape(-1, 2).T
        cut = x + along * turn.real - across * turn.imag, y + along * turn.imag + across * turn.real
        edges = Trapezoids(boundary_of(self), np.column_stack(cut).reshape(-1, 4)).boundary()
        try:
            return Region(edges)
        except _NoAreaError:
            return None

    @cached_property
    def _boundary(self) -> Array:
        """(n, 4) edges with the solid on their left. A bare line is there in both directions."""
        return np.concatenate([ring_edges(_rounded(piece)) for piece in self._outline])

    @property
    def _table(self) -> Array | None:
        """The pieces as (n, 4, 2) corners, for a shape that has too many for Python's pace."""
        return None

    def _only_senses(self) -> bool:
        return False

    def _check(self, **checks: Any) -> None:
        for name, check in checks.items():
            value = check(f"{type(self).__name__}.{name}", getattr(self, name))
            object.__setattr__(self, name, value)


@lru_cache(256)
def _measured_alike(shape: Shape) -> tuple[Array, MassProperties]:
    """A game makes the same ball or box anew for each spawn."""
    points, rows = shape._packed
    return measure(Packed(points + 0j, rows))  # -0.0 equals 0.0, so it must give the same


def _points(label: str, points: Any, fewest: int, most: int, closed: bool) -> tuple[Vec2, ...]:
    """Checked points, without immediate repeats."""
    if not isinstance(points, Iterable):
        raise InvalidTypeError(f"{label} must be a list of (x, y) points, not {points!r}")
    kept: list[Vec2] = []
    for index, given in enumerate(points):
        if index >= most:
            raise InvalidValueError(f"{label} can have at most {most:,} points")
        point = vector(f"{label}[{index}]", given)
        if abs(point[0]) + abs(point[1]) > _thickness.high:
            _thickness(f"the distance of {label}[{index}]", point.length)
        if not kept or point != kept[-1]:
            kept.append(point)
    if closed and len(kept) > 1 and kept[0] == kept[-1]:
        kept.pop()
    if len(kept) < fewest:
        raise InvalidValueError(f"{label} needs {fewest} different points, not {len(kept)}")
    return tuple(kept)


def _placed(points: Iterable[VectorLike], offset: VectorLike, angle: float) -> tuple[Vec2, ...]:
    cos, sin, (dx, dy) = (turn := unit(angle)).real, turn.imag, offset
    return tuple(Vec2(cos * x - sin * y + dx, sin * x + cos * y + dy) for x, y in points)


@saved_as("Circle")
@dataclass(frozen=True)
class Circle(Shape):
    """A disc of `radius` about `offset`."""

    radius: float
    _: KW_ONLY
    offset: VectorLike = (0.0, 0.0)

    def __post_init__(self) -> None:
        self._check(radius=_size, offset=vector)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return (Piece((Vec2(*self.offset),), self.radius),)


@dataclass(frozen=True)
class _Oblong(Shape):
    width: float
    height: float
    _: KW_ONLY
    offset: VectorLike = (0.0, 0.0)
    angle: float = 0.0

    def __post_init__(self) -> None:
        self._check(width=_size, height=_size, offset=vector, angle=finite)


@saved_as("Box")
@dataclass(frozen=True)
class Box(_Oblong):
    """A rectangle of full `width` and `height`, centred on `offset` and turned by `angle`."""

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        x, y = self.width / 2, self.height / 2
        return (Piece(_placed([(-x, -y), (x, -y), (x, y), (-x, y)], self.offset, self.angle), 0.0),)


@saved_as("Capsule")
@dataclass(frozen=True)
class Capsule(_Oblong):
    """Like a `Box` of that `width`, `height`, `offset` and `angle`, with rounded short sides."""

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        radius = min(self.width, self.height) / 2
        end = Vec2(self.width / 2 - radius, self.height / 2 - radius)
        return (
            Piece(_placed([-end, end] if any(end) else [end], self.offset, self.angle), radius),
        )


@saved_as("Segment")
@dataclass(frozen=True)
class Segment(Shape):
    """A line from `start` to `end`, solid on both sides and thickened by `radius`."""

    start: VectorLike
    end: VectorLike
    _: KW_ONLY
    radius: float = 0.0

    def __post_init__(self) -> None:
        self._check(start=vector, end=vector, radius=_thickness)
        _size("a Segment's length", (Vec2(*self.end) - self.start).length)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return (Piece((Vec2(*self.start), Vec2(*self.end)), self.radius),)


@saved_as("Chain")
@dataclass(frozen=True)
class Chain(Shape):
    """Segments through `points`, thickened by `radius`, for terrain. If `closed`, a hollow loop."""

    points: Iterable[VectorLike]
    _: KW_ONLY
    closed: bool = False
    radius: float = 0.0

    def __post_init__(self) -> None:
        fewest = 3 if self.closed else 2
        self._check(
            points=lambda label, given: _points(
                label, given, fewest, MAX_CHAIN_POINTS, self.closed
            ),
            radius=_thickness,
        )

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        points = [Vec2(*point) for point in self.points]
        links = edges(points) if self.closed else pairwise(points)
        return tuple(Piece(link, self.radius) for link in links)


@saved_as("Polygon")
@dataclass(frozen=True)
class Polygon(Shape):
    """A solid outline through `points`: convex or concave, in either winding.

    Each of its `holes` is such an outline too, and is cut out of it. Raises `InvalidValueError` if
    one crosses itself or has over 2,000 points, or if nothing is left.
    """

    points: Iterable[VectorLike]
    _: KW_ONLY
    holes: Iterable[Iterable[VectorLike]] = ()

    def __post_init__(self) -> None:
        self._check(points=lambda label, given: _points(label, given, 3, MAX_POLYGON_POINTS, True))
        require_simple(self._ring)
        self._check(holes=_holes)
        self._pierced  # noqa: B018 (which refuses holes that leave nothing)

    @cached_property
    def _ring(self) -> tuple[Vec2, ...]:
        return cast(tuple[Vec2, ...], self.points)

    @cached_property
    def _pierced(self) -> Region | None:
        if not self.holes:
            return None
        if (left := Polygon(self.points).minus([*map(Polygon, self.holes)])) is None:
            raise InvalidValueError("a Polygon's holes leave nothing of it")
        return left

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return self._pierced._outline if self._pierced else (Piece(self._ring, 0.0),)

    @cached_property
    def _boundary(self) -> Array:
        return self._pierced._boundary if self._pierced else ring_edges(_rounded(self._outline[0]))

    @property
    def _table(self) -> Array | None:
        return self._pierced._table if self._pierced else None

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return unpack(self._packed)

    @cached_property
    def _packed(self) -> Packed:
        return self._pierced._packed if self._pierced else convex_parts(self._ring)


def _holes(label: str, given: Any) -> tuple[Any, ...]:
    if not isinstance(given, Iterable):
        raise InvalidTypeError(f"{label} must be a list of outlines, not {given!r}")
    return tuple(Polygon(hole).points for hole in given)


class _NoAreaError(InvalidValueError):
    pass


@saved_as("Region")
@dataclass(frozen=True, eq=False, repr=False)
class Region(Shape):
    """Any area, as `Shape.minus` gives it. It may have holes and islands.

    Its `edges` are rows of x0, y0, x1, y1. What they wind round is solid, and they may cross.
    Raises `InvalidValueError` if they enclose nothing.
    """

    edges: Any

    def __post_init__(self) -> None:
        self._check(edges=_edge_table)
        if not len(self.edges) or not len(self._table):
            raise _NoAreaError("a Region's edges enclose nothing")

    def __repr__(self) -> str:
        return f"<Region of {len(self.edges)} edges>"

    @cached_property
    def _trapezoids(self) -> Trapezoids:
        return Trapezoids(self.edges)

    @cached_property
    def _table(self) -> Array:
        corners = self._trapezoids.corners
        solid: Array = corners[
            (corners[:, 3, 1] > corners[:, 0, 1]) | (corners[:, 2, 1] > corners[:, 1, 1])
        ]
        return solid

    @cached_property
    def _boundary(self) -> Array:
        return self._trapezoids.boundary()

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return unpack(self._packed)

    @cached_property
    def _packed(self) -> Packed:
        points = np.ascontiguousarray(self._table).view(complex)[..., 0]
        is_corner = points != np.roll(points, -1, axis=1)  # two may lie together
        return plain_polygons(points[is_corner], is_corner.sum(axis=1))


def _edge_table(label: str, given: Any) -> Array:
    try:
        edges = np.array(given, float)
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{label} must be rows of four numbers") from None
    if edges.shape[1:] != (4,) or not (np.abs(edges) <= 1e30).all():
        raise InvalidValueError(f"{label} must be rows of four numbers, each within 1e30 of 0")
    edges.flags.writeable = False
    return edges


def _rounded(piece: Piece) -> Array:
    """Its outline, counter-clockwise."""
    points, radius = piece.points, piece.radius
    if not radius:
        return np.array(points if len(points) < 3 or signed_area(points) > 0 else points[::-1])
    if len(points) == 1:
        return np.array([points[0] + Vec2(radius, 0).rotated(math.tau * n / 24) for n in range(24)])
    out = (points[0] - points[1]).normalized().rotated(-math.pi / 2) * radius
    turns = [(end, math.pi * (end + n / 12)) for end in (0, 1) for n in range(13)]
    return np.array([points[end] + out.rotated(turn) for end, turn in turns])


def boundary_of(shape: Shape) -> Array:
    return shape._solid._boundary


def table_of_pieces(shape: Shape) -> Array | None:
    return shape._table


@saved_as("Compound")
@dataclass(frozen=True)
class Compound(Shape):
    """Several shapes as one. A list of shapes stands for it wherever a shape is wanted."""

    shapes: tuple[Shape, ...]

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return tuple(piece for shape in self._solid.shapes for piece in shape._outline)

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return tuple(piece for shape in self.shapes for piece in shape._pieces)

    @cached_property
    def _boundary(self) -> Array:
        return np.concatenate([shape._boundary for shape in self.shapes])

    @cached_property
    def _solid(self) -> Compound:
        solids = [shape._solid for shape in self.shapes]
        kept = tuple(shape for shape in solids if not shape._only_senses())
        return self if kept in ((), self.shapes) else Compound(kept)

    @cached_property
    def _fixtures(self) -> tuple[Fixture, ...]:
        return tuple(dict.fromkeys(one for shape in self.shapes for one in shape._fixtures))

    def _only_senses(self) -> bool:
        return all(shape._only_senses() for shape in self.shapes)


@saved_as("Fixture")
@dataclass(frozen=True)
class Fixture(Shape):
    """One of a collider's shapes, with a material, a filter and collision events of its own.

    It gives its `shape` a `friction`, `restitution`, `sensor`, `one_way`, `rolling_resistance`,
    `surface_speed`, `layer` or `mask`. What is left as None is the `Collider`'s. A sensor has no
    mass and is not drawn. Raises `InvalidValueError` if it holds another fixture.
    """

    shape: Shape | Sequence[Shape]
    _: KW_ONLY
    friction: float | None = None
    restitution: float | None = None
    sensor: bool | None = None
    one_way: bool | None = None
    rolling_resistance: float | None = None
    surface_speed: float | None = None
    layer: int | None = None
    mask: int | None = None
    relative_density: float = 1.0
    """Its density over that of the body's plain shapes."""

    def __post_init__(self) -> None:
        self._check(shape=as_shape, relative_density=_size)
        self._check(**{name: optional(check) for name, check in MATERIAL_CHECKS.items()})
        if self._inner._fixtures:
            raise InvalidValueError("Fixture.shape cannot hold another Fixture")

    @property
    def _inner(self) -> Shape:
        return cast(Shape, self.shape)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return self._inner._outline

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return tuple(piece._replace(fixture=self) for piece in self._inner._pieces)

    @property
    def _fixtures(self) -> tuple[Fixture, ...]:
        return (self,)

    def _only_senses(self) -> bool:
        return bool(self.sensor)


def members_of(shape: Compound | Fixture) -> tuple[Shape, ...]:
    """Those that are drawn."""
    return shape._solid.shapes if isinstance(shape, Compound) else (shape._inner,)


def pieces_of(shape: Shape) -> tuple[Piece, ...]:
    """Its convex pieces."""
    return shape._pieces


def reach_of(shape: Shape) -> float:
    """How far it reaches from the origin."""
    return max(point.length + piece.radius for piece in shape._pieces for point in piece.points)


def contains(shape: Shape, point: Vec2, margin: float = 0.0) -> bool:
    """Whether a point of its own frame lies in it. A bare line counts as `margin` thick."""
    for piece in shape._pieces:
        sides = [*pairwise((*piece.points, piece.points[0]))]
        if len(sides) > 2 and all((b - a).cross(point - a) >= 0 for a, b in sides):
            return True
        for a, b in sides:
            along = min(max((point - a).dot(b - a) / ((b - a).dot(b - a) or 1), 0), 1)
            if (point - a - (b - a) * along).length <= (piece.radius or margin * (len(sides) < 3)):
                return True
    return False


def fixture_of(shape: Shape, number: int) -> Fixture | None:
    """The one that the solver knows by that number."""
    return shape._fixtures[number - 1] if 0 < number <= len(shape._fixtures) else None


def as_shape(label: str, value: Any) -> Shape:
    """The check for a field that takes a shape or a list of shapes."""
    if isinstance(value, Shape):
        return value
    if isinstance(value, (list, tuple)) and value:
        return Compound(tuple(as_shape(label, part) for part in value))
    raise InvalidTypeError(
        f"{label} must be a shape, such as Circle(0.5), or a list, not {value!r}"
    )


RECORD_CODECS[Compound] = RecordCodec(
    lambda compound: {"shapes": compound.shapes}, lambda shapes: as_shape("shapes", list(shapes))
)


def arc(
    center: VectorLike, radius: float, start: float, end: float, *, segments: int | None = None
) -> list[Vec2]:
    """Points about `center`, at `radius`, from the angle `start` to `end`, for a chain or polygon.

    It runs clockwise if `end` is the smaller, and spans at most one turn. By default there are
    enough `segments` for each to span at most 2°.

    >>> [f"{point:.2f}" for point in arc((0, 0), 2, 0, math.pi / 2, segments=2)]
    ['(2.00, 0.00)', '(1.41, 1.41)', '(0.00, 2.00)']
    """
    center, radius = vector("center", center), positive("radius", radius)
    start = finite("start", start)
    sweep = _sweep("an arc's end - start", finite("end", end) - start)
    if segments is None:
        segments = max(math.ceil(abs(sweep) / _BEND - 1e-9), 1)
    count = whole("segments", segments, 1, MAX_CHAIN_POINTS - 1)
    points = [center + Vec2(radius, 0).rotated(start + sweep * k / count) for k in range(count + 1)]
    if math.isclose(abs(sweep), math.tau):
        points[-1] = points[0]  # exactly, so that a closed outline gets no sliver
    return points
