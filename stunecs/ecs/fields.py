"""Fields: how one annotated attribute of a `Component` is checked and where it is stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeAlias, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from . import checks
from .checks import Check
from .declarations import immutable
from .errors import InvalidTypeError, InvalidValueError
from .vector import Vec2

Array: TypeAlias = NDArray[Any]

REQUIRED: Any = object()


@immutable
@dataclass(frozen=True, eq=False)
class Column:
    """Names an array of shape (lanes, rows) that a table makes on first use, zeroed."""

    name: str
    lanes: int = 1
    dtype: type = float

    @property
    def storage(self) -> type:
        """The array's dtype. To NumPy, `int` has only 32 bits in a browser."""
        return np.int64 if self.dtype is int else self.dtype


@dataclass(frozen=True)
class Lane:
    """In `Annotated`, puts a field in a shared column, so one NumPy call covers several."""

    column: Column
    index: int = 0


@dataclass(frozen=True)
class Field:
    """One attribute of a component class."""

    name: str
    label: str
    default: Any
    check: Check
    column: Column
    lanes: slice

    @cached_property
    def width(self) -> int:
        """2 for a vector, else 1."""
        return int(self.lanes.stop - self.lanes.start)

    @cached_property
    def blank(self) -> Any:
        """What the field's cells hold in a row without the component."""
        if self.column.dtype is object:
            return None
        return (0.0, 0.0) if self.width == 2 else self.column.dtype()

    def rows(self, values: Any) -> Any:
        """Lets a check with a `for_rows` see a whole table of numbers first, as colours need."""
        for_rows = getattr(self.check, "for_rows", None)
        is_table = isinstance(values, np.ndarray) and values.ndim == 2
        return for_rows(values) if for_rows and is_table else values

    def check_many(self, values: Any) -> Array:
        """One value, or one per entity, as a checked array of shape (width, 1 or n)."""
        if self.column.dtype is object:
            items = self.rows(values) if isinstance(values, (list, np.ndarray)) else [values]
            return np.fromiter((self.check(self.label, item) for item in items), object)[None]
        array = np.ascontiguousarray(self._numbers(values))  # or its extremes take long to find
        if array.size and array.dtype.kind != "b":
            # The extremes decide for a range, and either is NaN if any value is.
            suspects = [array.min(axis=1), array.max(axis=1)]
            if self.column.dtype is not float:
                suspects += list(array.T[array[0] != np.round(array[0])][:1])
            for suspect in suspects:
                self.check(self.label, suspect if self.width == 2 else suspect[0])
        return array.astype(self.column.storage)

    def _numbers(self, values: Any) -> Array:
        try:
            array = np.asarray(values)
        except ValueError:
            raise InvalidValueError(f"the rows of {self.label} differ in length") from None
        if array.dtype.kind not in "biuf":
            raise InvalidTypeError(f"{self.label} must be numbers, not {array.dtype.name}")
        flat = self.width == 1 and array.ndim < 2
        if not flat and (array.ndim > 2 or array.shape[-1:] != (self.width,)):
            wanted = "(n, 2)" if self.width == 2 else "(n,) or (n, 1)"
            raise InvalidValueError(f"{self.label} must have shape {wanted}, not {array.shape}")
        return array.reshape(-1, self.width).T


def _immutable(label: str, value: Any) -> Any:
    try:
        hash(value)
    except TypeError:
        raise InvalidTypeError(
            f"{label} must be immutable, not {value!r}; keep lists and the like in a dataclass"
        ) from None
    return value


# Annotation -> dtype, lanes, check.
_LAYOUTS: dict[Any, tuple[type, int, Check]] = {
    float: (float, 1, checks.finite),
    int: (int, 1, checks.whole),
    bool: (bool, 1, checks.boolean),
    Vec2: (float, 2, checks.vector),
    tuple[float, float]: (float, 2, checks.vector),
}


def declare(owner: str, name: str, annotation: Any, default: Any) -> Field:
    """The field for `name: annotation = default`. `Annotated` may add a check and a `Lane`."""
    kind, *extras = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    label = f"{owner}.{name}"
    dtype, width, check = _LAYOUTS.get(kind, (object, 1, _immutable))
    lane = Lane(Column(label, width, dtype))
    for extra in extras:
        if isinstance(extra, Lane):
            lane = extra
        elif callable(extra):
            check = extra
    if default is not REQUIRED:
        default = check(label, default)
    return Field(name, label, default, check, lane.column, slice(lane.index, lane.index + width))
