"""Shapes that hold other shapes: lists, and fixtures with their own material."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from ...ecs.checks import Check, boolean, finite, fraction, non_negative, optional, whole
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.fields import Array
from ...history.encoding import RECORD_CODECS, RecordCodec
from ..decomposition import Packed, Piece, pack
from .base import FEW_PARTS, Shape, size_check

MATERIAL_CHECKS: dict[str, Check] = {
    "friction": non_negative,
    "static_friction": non_negative,
    "restitution": fraction,
    "rolling_resistance": non_negative,
    "surface_speed": finite,
    "layer": whole,
    "mask": whole,
    "sensor": boolean,
    "one_way": boolean,
}
"""What a `Fixture` may have in place of its collider's."""


@saved_as("Compound")
@dataclass(frozen=True)
class Compound(Shape):
    """Several shapes as one. A list of shapes stands for it wherever a shape is wanted."""

    shapes: tuple[Shape, ...]

    @property
    def _is_small(self) -> bool:
        return len(self.shapes) <= FEW_PARTS and all(shape._is_small for shape in self.shapes)

    @cached_property
    def _outline(self) -> tuple[Piece, ...]:
        return tuple(piece for shape in self._solid.shapes for piece in shape._outline)

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return tuple(piece for shape in self.shapes for piece in shape._pieces)

    @cached_property
    def _flattened(self) -> tuple[Shape, ...]:
        return tuple(member for shape in self.shapes for member in shape._flattened)

    @cached_property
    def _packed(self) -> Packed:
        if all(member._table is None for member in self._flattened):
            return pack(self._pieces, self._fixtures)
        # A region has too many pieces to list in Python, so its arrays are joined as they are.
        points, rows = zip(*(member._packed for member in self._flattened), strict=True)
        numbers: dict[Shape, int] = {one: number for number, one in enumerate(self._fixtures, 1)}
        own = [numbers[member] if member._fixtures else 0 for member in self._flattened]
        joined = np.concatenate(rows)
        joined[:, 2] = np.repeat(own, [*map(len, rows)])
        return Packed(np.concatenate(points), joined)

    @cached_property
    def _table(self) -> Array | None:
        tables = [table for shape in self._solid.shapes if (table := shape._table) is not None]
        return np.concatenate(tables) if len(tables) == len(self._solid.shapes) else None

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

    It gives its `shape` a `friction`, `static_friction`, `restitution`, `sensor`, `one_way`,
    `rolling_resistance`, `surface_speed`, `layer` or `mask`. What is left as None is the
    `Collider`'s. A sensor has no mass and is not drawn. Raises `InvalidValueError` if it holds
    another fixture.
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
    static_friction: float | None = None

    def __post_init__(self) -> None:
        self._check(shape=as_shape, relative_density=size_check)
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

    @cached_property
    def _packed(self) -> Packed:
        points, rows = self._inner._packed
        rows = rows.copy()
        rows[:, 2:] = 1, self.relative_density
        return Packed(points, rows)

    @property
    def _table(self) -> Array | None:
        return self._inner._table

    @cached_property
    def _boundary(self) -> Array:
        return self._inner._boundary

    @property
    def _fixtures(self) -> tuple[Fixture, ...]:
        return (self,)

    def _only_senses(self) -> bool:
        return bool(self.sensor)


def as_one(shapes: Sequence[Shape]) -> Shape:
    """One or more shapes as a single one."""
    return shapes[0] if len(shapes) == 1 else Compound(tuple(shapes))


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
