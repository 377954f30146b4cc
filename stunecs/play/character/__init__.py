"""A body that walks, jumps and climbs as a player expects."""

from . import controller  # noqa: F401 (its processors declare themselves)
from .component import Character

__all__ = ["Character"]
