"""A body that walks, jumps and climbs as a player expects."""

from .component import Character

__all__ = ["Character"]
