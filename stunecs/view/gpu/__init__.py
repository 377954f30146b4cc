"""Draws a canvas into whichever framebuffer is bound.

It uses only what OpenGL 3.3 core and WebGL 2 share, through the host's `Gl`.
"""

from .renderer import Gpu

__all__ = ["Gpu"]
