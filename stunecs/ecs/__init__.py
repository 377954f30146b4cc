"""Columns, the esper bridge and stages. Knows no physics."""

from .component import Component
from .declarations import saved_as, world_processor
from .errors import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    SimulationError,
    StateError,
    StunecsError,
)
from .processor import Processor, Stage
from .resources import Resource
from .vector import Vec2

__all__ = [
    "Component",
    "InvalidTypeError",
    "InvalidValueError",
    "NotFoundError",
    "Processor",
    "Resource",
    "SimulationError",
    "Stage",
    "StateError",
    "StunecsError",
    "Vec2",
    "saved_as",
    "world_processor",
]
