"""The GLSL programs. They make a quad per instance and write premultiplied colour.

Each vertex fetches its own instance from a data texture. For instances of only four vertices,
that is quicker than OpenGL's instanced draw calls. After one of the two preludes, each is valid
both for OpenGL 3.3 core and for WebGL 2.
"""

from . import lights, quads, shapes
from .common import DESKTOP, ROW, WEB

__all__ = ["BUILT_IN", "DESKTOP", "ROW", "WEB"]

BUILT_IN = {
    "shapes": (shapes.SHAPE_VERTEX, shapes.SHAPE_FRAGMENT),
    "textured": (shapes.TEXTURED + shapes.SHAPE_VERTEX, shapes.TEXTURED + shapes.SHAPE_FRAGMENT),
    "crisp": (quads.QUAD_VERTEX, quads.CRISP_FRAGMENT),
    "smooth": (quads.QUAD_VERTEX, quads.SMOOTH_FRAGMENT),
    "blended": (quads.QUAD_VERTEX, quads.BLENDED_FRAGMENT),
    "lights": (lights.LIGHT_VERTEX, lights.LIGHT_FRAGMENT),
    "cover": (quads.COVER_VERTEX, quads.COVER_FRAGMENT),
}
"""The vertex and the fragment shader of each program."""
