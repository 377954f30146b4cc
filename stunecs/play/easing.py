"""Curves from (0, 0) to (1, 1), for tweens."""

import math
from collections.abc import Callable
from typing import Any

from ..ecs.errors import InvalidValueError, suggestion
from ..portable import cos, exp


def _back(t: float) -> float:
    """Overshoots by a tenth."""
    return 1 + (t - 1) * (t - 1) * (2.7 * t - 1)


def _elastic(t: float) -> float:
    return 1 - (1 - t) * exp(-5 * t) * cos(7 * math.pi * t)


def _bounce(t: float) -> float:
    """A ball that keeps half its speed: a fall of 1, then flights of 1, 1/2 and 1/4 as long."""
    t *= 2.75
    for apex, half in ((0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)):
        if t <= apex + half:
            return 1 - half * half + (t - apex) * (t - apex)
    return 1.0


CURVES: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in_out": lambda t: t * t * (3 - 2 * t),
    "back": _back,
    "elastic": _elastic,
    "bounce": _bounce,
}


def known_curve(label: str, name: Any) -> str:
    if not isinstance(name, str) or name not in CURVES:
        raise InvalidValueError(f"{label}: unknown curve {name!r}{suggestion(name, CURVES)}")
    return name
