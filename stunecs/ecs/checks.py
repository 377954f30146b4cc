"""Checks for numbers that users pass in. Errors name the field and the value."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from .errors import InvalidTypeError, InvalidValueError
from .vector import Vec2

Check: TypeAlias = Callable[[str, Any], Any]
"""Takes a label for errors and a value, and returns the value as it is to be kept."""

_LARGEST = sys.float_info.max
_PLAIN = (float, int)
_new = tuple.__new__  # half the cost of calling a NamedTuple


@dataclass(frozen=True, slots=True)
class Range:
    """A closed range of floats. Call it to check one: `positive("mass", value)`."""

    low: float
    high: float
    description: str

    def __call__(self, label: str, value: Any) -> float:
        if type(value) in _PLAIN and self.low <= value <= self.high:
            return float(value)
        if not isinstance(value, (float, int, Real)):
            raise InvalidTypeError(f"{label} must be a number, not {value!r}")
        if not self.low <= (value if isinstance(value, int) else float(value)) <= self.high:
            raise InvalidValueError(f"{label} must be {self.description}, not {value}")
        return float(value)


any_number = Range(-math.inf, math.inf, "a number")
finite = Range(-_LARGEST, _LARGEST, "finite")
# The smallest normal float: anything above it has a finite inverse.
positive = Range(sys.float_info.min, _LARGEST, "positive and finite")
non_negative = Range(0.0, _LARGEST, "finite and at least 0")
fraction = Range(0.0, 1.0, "between 0 and 1")


def coordinates(label: str, value: Any) -> tuple[float, float]:
    """`value` as two finite floats."""
    try:
        x, y = value
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{label} must be two numbers (x, y), not {value!r}") from None
    if type(x) is type(y) is float and x - x == y - y:  # false for NaN and infinity
        return x, y
    if type(x) in _PLAIN and type(y) in _PLAIN and abs(x) <= _LARGEST >= abs(y):
        return float(x), float(y)  # still without building the labels
    return finite(f"{label}.x", x), finite(f"{label}.y", y)


def vector(label: str, value: Any) -> Vec2:
    """`value` as a finite `Vec2`."""
    return _new(Vec2, coordinates(label, value))


def whole(label: str, value: Any, low: int = -(2**63), high: int = 2**63 - 1) -> int:
    """`value` as an int within the bounds, which default to what a column holds."""
    if not finite(label, value).is_integer():
        raise InvalidValueError(f"{label} must be a whole number, not {value}")
    if not low <= int(value) <= high:
        raise InvalidValueError(f"{label} must be between {low} and {high}, not {value}")
    return int(value)


def boolean(label: str, value: Any) -> bool:
    if not isinstance(value, (int, np.bool_)) or value not in (0, 1):
        raise InvalidTypeError(f"{label} must be True or False, not {value!r}")
    return bool(value)


def rectangle(label: str, edges: Any, edge: Range = finite) -> tuple[float, float, float, float]:
    """`edges` as left, bottom, right and top."""
    if not hasattr(edges, "__len__") or len(edges) != 4:
        raise InvalidTypeError(f"{label} must be (left, bottom, right, top), not {edges!r}")
    left, bottom, right, top = (edge(label, given) for given in edges)
    if left >= right or bottom >= top:
        raise InvalidValueError(f"{label} needs left < right and bottom < top, not {edges}")
    return left, bottom, right, top


def optional(check: Check) -> Check:
    """The same check, but it lets None pass."""
    return lambda label, value: None if value is None else check(label, value)


def instance(*kinds: type) -> Check:
    def check(label: str, value: Any) -> Any:
        if not isinstance(value, kinds):
            raise InvalidTypeError(f"{label} must be a {kinds[0].__name__}, not {value!r:.40}")
        return value

    return check


def each(check: Check) -> Check:
    """The check for a list of such values."""
    return lambda label, values: [check(label, value) for value in values]


flag = instance(bool, int)
