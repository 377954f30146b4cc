"""Messages that name the cure for a beginner's slip."""

from __future__ import annotations

import contextlib
import math
import os
import sys
import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from .errors import InvalidTypeError, NotFoundError
from .required_components import bringers_of
from .vector import Vec2

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def warn(message: str) -> None:
    """At the line that called stunecs. Before 3.12, only counting frames can name that line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith((_PACKAGE, contextlib.__file__)):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, level)


def warn_of_degrees(component: object, *names: str) -> None:
    """Any angle is valid, but a whole number of radians past a full turn is hardly ever meant."""
    for name in names:
        if math.tau < abs(angle := getattr(component, name)) <= 720 and angle.is_integer():
            warn(
                f"{type(component).__name__}.{name} is in radians, so {angle:g} is "
                f"{abs(angle) / math.tau:.1f} turns; for degrees, write math.radians({angle:g})"
            )


def _is_point(value: Any) -> bool:
    is_pair = type(value) in (tuple, list, Vec2) and len(value) == 2
    return is_pair and all(isinstance(part, Real) for part in value)


def refuse_bare_points(components: Sequence[Any]) -> None:
    """Any object may be a component, but these would only leave the entity without a place."""
    numbers = [one for one in components if type(one) in (int, float)]
    for given in (*components, numbers):
        if _is_point(given):
            x, y = given
            raise InvalidTypeError(
                f"bare numbers are not a component; say what they are, as in Position({x}, {y})"
            )


def refuse_bare_arrays(parts: Sequence[Any]) -> None:
    """The same for `spawn_many`."""
    for part in parts:
        is_array = type(part).__name__ == "ndarray" and part.ndim == 2 and part.shape[1] == 2
        if is_array or (type(part) in (tuple, list) and part and all(map(_is_point, part))):
            raise InvalidTypeError(
                "bare points are not components; say what they are, as in Position.many(points)"
            )


def no_such_entity(entity: object) -> NotFoundError:
    if isinstance(entity, Integral):
        return NotFoundError(f"entity {entity!r} does not exist")
    if isinstance(entity, tuple) and len(entity) == 2 and isinstance(entity[1], tuple):
        cure = "unpack a query's match, as in `for entity, (position,) in world.query(Position)`"
    else:
        cure = "the first argument is the number that world.spawn returned"
    return NotFoundError(f"entity {entity!r:.80} does not exist; {cure}")


def no_such_component(entity: int, kind: type, present: Sequence[Any]) -> NotFoundError:
    """`present` are the types that the entity has."""
    name = kind.__name__
    if other := next((one for one in present if getattr(one, "__name__", "") == name), None):
        cure = f"its {name} is another class, from {other.__module__}, so import that one"
    else:
        cure = f"spawn it with {name}(...), or world.add({entity}, {name}(...))"
        if bringers := [one.__name__ for one in bringers_of(kind, present)]:
            cure += f". {' or '.join(bringers)} would bring one too"
    return NotFoundError(f"entity {entity} has no {name}; {cure}")
