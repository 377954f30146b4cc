"""A body that walks, jumps and climbs as a player expects."""

from . import controller  # noqa: F401 (they declare themselves)
from .component import Character

__all__ = ["Character"]
