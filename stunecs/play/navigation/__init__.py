"""Finding a way round walls."""

from .flow_field import FlowField
from .grid import NavGrid

__all__ = ["FlowField", "NavGrid"]
