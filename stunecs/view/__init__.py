"""The window. Only this package imports pyglet, and only once a window opens."""

from .display import DisplayError
from .pictures import record_gif, screenshot
from .render import Render
from .running import run

__all__ = ["DisplayError", "Render", "record_gif", "run", "screenshot"]
