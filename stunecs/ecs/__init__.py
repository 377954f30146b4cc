"""Columns, the esper bridge and stages. Knows no physics."""

from .component import Component
from .errors import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    SimulationError,
    StateError,
    StunecsError,
)
from .processor import Processor, Stage
from .vector import Vec2

__all__ = [
    "Component",
    "InvalidTypeError",
    "InvalidValueError",
    "NotFoundError",
    "Processor",
    "SimulationError",
    "Stage",
    "StateError",
    "StunecsError",
    "Vec2",
]
