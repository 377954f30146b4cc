"""Draws a canvas into whichever framebuffer is bound.

It uses only what OpenGL 3.3 core and WebGL 2 share, through the host's `Gl`.
"""

from .renderer import Gpu
from .warming import warm_up

__all__ = ["Gpu", "warm_up"]
