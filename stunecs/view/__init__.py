"""Drawing: painters, the inspector, pictures and the window."""

from .canvas import Pen
from .desktop.display import DisplayError
from .desktop.running import run
from .pictures import record_gif, screenshot
from .render import Render

__all__ = ["DisplayError", "Pen", "Render", "record_gif", "run", "screenshot"]
