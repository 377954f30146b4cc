"""Drawing: painters, the inspector, pictures and the window."""

from .canvas import Pen
from .desktop.display import DisplayError
from .painters.text import measure_text
from .pictures import film, record_gif, screenshot
from .render import Render
from .running import run

__all__ = [
    "DisplayError",
    "Pen",
    "Render",
    "film",
    "measure_text",
    "record_gif",
    "run",
    "screenshot",
]
