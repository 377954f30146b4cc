"""Levels from text, Tiled and LDtk. Reading gives plain data; spawning makes entities."""

from .ascii import Tile
from .files import LevelError
from .level import Level
from .objects import LevelObject

__all__ = ["Level", "LevelError", "LevelObject", "Tile"]
