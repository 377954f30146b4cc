"""The window. Only this package imports pyglet, and only once a window opens."""

from .display import DisplayError
from .render import Render
from .running import run

__all__ = ["DisplayError", "Render", "run"]
