"""Two-dimensional vectors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias

from ..portable import atan2, hypot, unit
from .declarations import saved_as

VectorLike: TypeAlias = Iterable[float]

_new = tuple.__new__  # half the cost of calling a NamedTuple


class VectorMath:
    """Arithmetic for anything that unpacks to x and y. Results are plain `Vec2`s."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[float]: ...

    @property
    def length(self) -> float:
        """The vector's magnitude."""
        x, y = self
        return hypot(x, y)

    @property
    def angle(self) -> float:
        """The direction in radians, counter-clockwise from the x axis."""
        x, y = self
        return atan2(y, x)

    def normalized(self) -> Vec2:
        """The same direction at length 1. The zero vector stays zero."""
        x, y = self
        length = hypot(x, y) or 1.0
        return _new(Vec2, (x / length, y / length))

    def rotated(self, angle: float) -> Vec2:
        """The vector turned counter-clockwise by `angle` radians."""
        x, y = self
        turn = unit(angle)
        cos, sin = turn.real, turn.imag
        return _new(Vec2, (cos * x - sin * y, sin * x + cos * y))

    def dot(self, other: VectorLike) -> float:
        """The scalar product with `other`."""
        (x, y), (other_x, other_y) = self, other
        return x * other_x + y * other_y

    def cross(self, other: VectorLike) -> float:
        """The z part of the vector product: positive if `other` points to the left."""
        (x, y), (other_x, other_y) = self, other
        return x * other_y - y * other_x

    def __add__(self, other: VectorLike) -> Vec2:
        if type(other) is not Vec2 and _is_many(other):
            return NotImplemented
        (x, y), (other_x, other_y) = self, other
        return _new(Vec2, (x + other_x, y + other_y))

    def __radd__(self, other: VectorLike | Literal[0]) -> Vec2:
        if isinstance(other, int) and other == 0:  # what sum() starts from
            return Vec2(*self)
        return self + other

    def __sub__(self, other: VectorLike) -> Vec2:
        if type(other) is not Vec2 and _is_many(other):
            return NotImplemented
        (x, y), (other_x, other_y) = self, other
        return _new(Vec2, (x - other_x, y - other_y))

    def __rsub__(self, other: VectorLike) -> Vec2:
        return -self + other

    def __mul__(self, factor: float) -> Vec2:
        if not isinstance(factor, (float, int, Real)):
            return NotImplemented
        x, y = self
        return _new(Vec2, (x * factor, y * factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Vec2:
        if not isinstance(divisor, (float, int, Real)):
            return NotImplemented
        x, y = self
        return _new(Vec2, (x / divisor, y / divisor))

    def __neg__(self) -> Vec2:
        x, y = self
        return _new(Vec2, (-x, -y))

    def __format__(self, spec: str) -> str:
        x, y = self
        return f"({x:{spec}}, {y:{spec}})" if spec else str(self)

    def __abs__(self) -> float:
        return self.length


def _is_many(operand: Any) -> bool:
    """Whether this is an (n, 2) array, which NumPy should broadcast over."""
    return getattr(operand, "ndim", 1) > 1


if TYPE_CHECKING:  # mypy applies no descriptor to a tuple of fixed length

    class _Pair(tuple[Any, ...]):
        def __new__(cls, x: float = 0.0, y: float = 0.0) -> Self: ...
        @property
        def x(self) -> float: ...
        @property
        def y(self) -> float: ...
        def __iter__(self) -> Iterator[float]: ...
        def _replace(self, **parts: float) -> Self: ...

else:

    class _Pair(NamedTuple):
        x: float = 0.0
        y: float = 0.0


@saved_as("Vec2")
class Vec2(VectorMath, _Pair):  # type: ignore[misc]  # + and * are arithmetic, unlike a tuple's
    """An immutable vector: a tuple of `x` and `y`, with arithmetic.

    >>> (Vec2(1, 2) * 2 + (1, 0)).length
    5.0
    """

    __slots__ = ()

    if TYPE_CHECKING:  # as a component's field, it takes any pair and reads back a Vec2

        def __get__(self, instance: object, owner: type | None = None) -> Vec2: ...
        def __set__(self, instance: object, value: VectorLike) -> None: ...
