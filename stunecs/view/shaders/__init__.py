"""The GLSL programs. They make a quad per instance and write premultiplied colour.

Each vertex fetches its own instance from two data textures. For instances of only four vertices,
that is quicker than OpenGL's instanced draw calls. After one of the two preludes, each is valid
both for OpenGL 3.3 core and for WebGL 2.
"""

from .common import *
from .lights import *
from .quads import *
from .shapes import *
